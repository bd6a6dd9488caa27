#include "ui/pages/practice/piece_dialogs.h"

#include <glib/gi18n.h>

typedef struct {
    DescantRepertoireModel *model;
    char *id;    /* of the edited entry */
    guint index; /* of the part, or of the printed measure */
    GtkWidget *text_entry, *option;
} Edit;

static void free_edit(void *data, [[maybe_unused]] GClosure *closure)
{
    Edit *edit = data;
    g_object_unref(edit->model);
    g_free(edit->id);
    g_free(edit);
}

/* Returns: (nullable): nullptr if another piece was opened meanwhile. */
static DescantRepertoireEntry *get_edited_entry(const Edit *edit)
{
    DescantRepertoireEntry *entry = descant_repertoire_model_get_state(edit->model)->entry;
    return g_str_equal(entry->id, edit->id) ? entry : nullptr;
}

static AdwMessageDialog *create_dialog(GtkWidget *parent, const char *heading, const char *accept_label,
                                       Edit edit, void (*apply)(Edit *edit))
{
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(parent)), heading, nullptr));
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "accept", accept_label, nullptr);
    adw_message_dialog_set_response_appearance(
        dialog, "accept", edit.text_entry ? ADW_RESPONSE_SUGGESTED : ADW_RESPONSE_DESTRUCTIVE);
    if (edit.text_entry) {
        GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 12);
        gtk_box_append(GTK_BOX(box), edit.text_entry);
        gtk_box_append(GTK_BOX(box), edit.option);
        adw_message_dialog_set_extra_child(dialog, box);
        adw_message_dialog_set_default_response(dialog, "accept");
        gtk_window_set_focus(GTK_WINDOW(dialog), edit.text_entry);
    }
    edit.id = g_strdup(descant_repertoire_model_get_state(g_object_ref(edit.model))->entry->id);
    g_signal_connect_data(dialog, "response::accept", G_CALLBACK(apply), g_memdup2(&edit, sizeof edit),
                          free_edit, G_CONNECT_SWAPPED);
    return dialog;
}

static GtkWidget *create_text_entry(const char *label, const char *text)
{
    GtkWidget *entry =
        g_object_new(GTK_TYPE_ENTRY, "text", text ? text : "", "placeholder-text", label, "max-length",
                     DESCANT_MAX_ANNOTATION_CHARS, "activates-default", TRUE, nullptr);
    gtk_accessible_update_property(GTK_ACCESSIBLE(entry), GTK_ACCESSIBLE_PROPERTY_LABEL, label, -1);
    return entry;
}

static void apply_annotation(Edit *edit)
{
    DescantRepertoireEntry *entry = get_edited_entry(edit);
    if (!entry)
        return;
    descant_repertoire_entry_set_annotation(entry, edit->index,
                                            gtk_check_button_get_active(GTK_CHECK_BUTTON(edit->option)),
                                            gtk_editable_get_text(GTK_EDITABLE(edit->text_entry)));
    descant_repertoire_model_save_entry(edit->model);
}

GtkWidget *descant_show_annotation_dialog(GtkWidget *parent, DescantRepertoireModel *model,
                                          guint measure_index)
{
    const DescantRepertoireState *state = descant_repertoire_model_get_state(model);
    g_return_val_if_fail(state->piece != nullptr && measure_index < state->piece->measures->len, nullptr);
    const DescantPieceMeasure *measure = descant_piece_get_measure(state->piece, measure_index);
    const DescantMeasureAnnotation annotation =
        descant_repertoire_entry_get_annotation(state->entry, measure->printed_index);
    g_autofree char *heading = g_strdup_printf(_("Measure %s"), measure->number);
    const Edit edit = {
        .model = model,
        .index = measure->printed_index,
        .text_entry = create_text_entry(_("Remark"), annotation.remark),
        .option = g_object_new(GTK_TYPE_CHECK_BUTTON, "label", _("_Breathe at the end"), "use-underline",
                               TRUE, "active", (gboolean)annotation.has_breath, nullptr),
    };
    GtkWidget *dialog = GTK_WIDGET(create_dialog(parent, heading, _("_Save"), edit, apply_annotation));
    gtk_window_present(GTK_WINDOW(dialog));
    return dialog;
}

static void apply_correction(Edit *edit)
{
    DescantRepertoireEntry *entry = get_edited_entry(edit);
    if (!entry)
        return;
    descant_repertoire_entry_set_correction(
        entry, edit->index, gtk_editable_get_text(GTK_EDITABLE(edit->text_entry)),
        DESCANT_MAX_OCTAVE_CORRECTION - (int)gtk_drop_down_get_selected(GTK_DROP_DOWN(edit->option)));
    descant_repertoire_model_save_entry(edit->model);
    descant_repertoire_model_select_piece(edit->model, edit->id);
}

void descant_show_part_correction_dialog(GtkWidget *parent, DescantRepertoireModel *model, guint part_index)
{
    const DescantRepertoireState *state = descant_repertoire_model_get_state(model);
    g_return_if_fail(state->piece != nullptr && part_index < state->piece->parts->len);
    const char *const octave_names[2 * DESCANT_MAX_OCTAVE_CORRECTION + 2] = {
        _("Two octaves higher"), _("An octave higher"), _("In the file’s octave"), _("An octave lower"),
        _("Two octaves lower")};
    const Edit edit = {
        .model = model,
        .index = part_index,
        .text_entry = create_text_entry(_("Name"), descant_piece_get_part(state->piece, part_index)->name),
        .option = gtk_drop_down_new_from_strings(octave_names),
    };
    gtk_accessible_update_property(GTK_ACCESSIBLE(edit.option), GTK_ACCESSIBLE_PROPERTY_LABEL, _("Octave"),
                                   -1);
    gtk_drop_down_set_selected(
        GTK_DROP_DOWN(edit.option),
        DESCANT_MAX_OCTAVE_CORRECTION -
            descant_repertoire_entry_get_correction(state->entry, part_index).octave_offset);
    gtk_window_present(
        GTK_WINDOW(create_dialog(parent, _("Correct This Part"), _("_Save"), edit, apply_correction)));
}

static void apply_removal(Edit *edit)
{
    if (get_edited_entry(edit))
        descant_repertoire_model_remove_entry(edit->model);
}

void descant_show_piece_removal_dialog(GtkWidget *parent, DescantRepertoireModel *model)
{
    g_return_if_fail(descant_repertoire_model_get_state(model)->entry != nullptr);
    AdwMessageDialog *dialog =
        create_dialog(parent, _("Remove This Piece?"), _("_Remove"), (Edit){.model = model}, apply_removal);
    adw_message_dialog_set_body(dialog,
                                _("Descant’s copy and your pencil marks will be deleted. The file that "
                                  "you opened stays where it is."));
    gtk_window_present(GTK_WINDOW(dialog));
}
