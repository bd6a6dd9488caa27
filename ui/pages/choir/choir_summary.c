#include "ui/pages/choir/choir_summary.h"

#include <glib/gi18n.h>

#include "report/plot/style.h"
#include "report/text/rehearsal_text.h"

typedef struct {
    AdwActionRow *row; /* (unowned) */
    GtkWidget *icon;   /* (unowned) */
    DescantSpan excerpt;
} RowEntry;

struct _DescantChoirSummary {
    GtkBox parent_instance;
    DescantSettings *settings; /* (unowned) */
    DescantChoirModel *model;
    GArray *entries; /* (element-type RowEntry): rows are reused to preserve the keyboard focus */
    GtkStack *state_stack;
    GtkListBox *list;
    GtkProgressBar *progress_bar;
    GtkWidget *export_button, *clear_button;
};

G_DEFINE_FINAL_TYPE(DescantChoirSummary, descant_choir_summary, GTK_TYPE_BOX)

/* @title, @subtitle: (transfer full). @excerpt: empty for a heading. */
static void set_row(DescantChoirSummary *self, guint index, char *title, char *subtitle, DescantSpan excerpt)
{
    if (index == self->entries->len) {
        const RowEntry new_entry = {.row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, nullptr),
                                    .icon = gtk_image_new_from_icon_name("media-playback-start-symbolic")};
        adw_action_row_add_suffix(new_entry.row, new_entry.icon);
        gtk_list_box_append(self->list, GTK_WIDGET(new_entry.row));
        g_array_append_val(self->entries, new_entry);
    }
    RowEntry *entry = &g_array_index(self->entries, RowEntry, index);
    const bool playable = excerpt.end_s > excerpt.start_s;
    entry->excerpt = excerpt;
    adw_preferences_row_set_title(ADW_PREFERENCES_ROW(entry->row), title);
    adw_action_row_set_subtitle(entry->row, subtitle);
    gtk_list_box_row_set_activatable(GTK_LIST_BOX_ROW(entry->row), playable);
    gtk_widget_set_visible(entry->icon, playable);
    (playable ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(GTK_WIDGET(entry->row),
                                                                        "run-through");
    g_free(title);
    g_free(subtitle);
}

/* Returns the row count. */
static guint fill_list(DescantChoirSummary *self, const GArray *run_throughs, DescantTemperament temperament)
{
    const GArray *passages = descant_choir_model_get_passages(self->model);
    const DescantNotation notation = descant_settings_get_notation(self->settings);
    guint row_count = 0;
    for (guint run_through_index = 0, passage_index = 0, run_through_number = 0;
         run_through_index < run_throughs->len || passage_index < passages->len;) {
        const DescantRunThrough *run_through =
            run_through_index < run_throughs->len
                ? &g_array_index(run_throughs, DescantRunThrough, run_through_index)
                : nullptr;
        const DescantPassage *passage =
            passage_index < passages->len ? &g_array_index(passages, DescantPassage, passage_index) : nullptr;
        if (passage && (!run_through || passage->span.end_s < run_through->span.start_s)) {
            set_row(self, row_count++, descant_passage_format_title(passage, temperament, &notation),
                    g_strdup(descant_format_time_label(passage->span.start_s).text),
                    descant_passage_get_playback_span(passage));
            passage_index++;
        } else if (run_through) {
            if (run_through->state != DESCANT_DRIFT_TOO_SHORT)
                set_row(self, row_count++,
                        g_strdup_printf(_("Run-through %u, from %s"), ++run_through_number,
                                        descant_format_time_label(run_through->span.start_s).text),
                        descant_run_through_format_drift(run_through), (DescantSpan){0, 0});
            run_through_index++;
        }
    }
    return row_count;
}

void descant_choir_summary_update(DescantChoirSummary *self, DescantSettings *settings,
                                  DescantChoirModel *model, DescantTemperament temperament)
{
    g_return_if_fail(DESCANT_IS_CHOIR_SUMMARY(self));
    self->settings = settings;
    self->model = model;
    const DescantRehearsalSummary *summary = descant_choir_model_get_summary(model);
    const guint row_count = summary ? fill_list(self, summary->run_throughs, temperament) : 0;
    for (guint i = row_count; i < self->entries->len; i++)
        gtk_list_box_remove(self->list, GTK_WIDGET(g_array_index(self->entries, RowEntry, i).row));
    g_array_set_size(self->entries, row_count);

    const double fraction = descant_choir_model_get_progress(model);
    const bool has_file_source = descant_choir_model_has_file_source(model);
    if (!isnan(fraction))
        gtk_progress_bar_set_fraction(self->progress_bar, fraction);
    gtk_stack_set_visible_child_name(self->state_stack, !isnan(fraction)  ? "analyzing"
                                                        : row_count       ? "list"
                                                        : has_file_source ? "no-singing"
                                                                          : "empty");
    gtk_widget_set_visible(self->export_button, has_file_source && row_count > 0);
    gtk_widget_set_visible(self->clear_button, !has_file_source && row_count > 0);
}

static void on_row_activated(DescantChoirSummary *self, GtkListBoxRow *row)
{
    descant_choir_model_play_span(
        self->model, g_array_index(self->entries, RowEntry, gtk_list_box_row_get_index(row)).excerpt);
}

static void on_clear_confirmed(DescantChoirSummary *self)
{
    descant_choir_model_clear(self->model);
}

static void on_clear_clicked(DescantChoirSummary *self)
{
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
        adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), _("Start a New Rehearsal?"),
                               _("This one’s run-throughs, marks and passages will be forgotten.")));
    adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "clear", _("_Start Afresh"), nullptr);
    adw_message_dialog_set_response_appearance(dialog, "clear", ADW_RESPONSE_DESTRUCTIVE);
    g_signal_connect_object(dialog, "response::clear", G_CALLBACK(on_clear_confirmed), self,
                            G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

static void descant_choir_summary_finalize(GObject *object)
{
    g_array_unref(DESCANT_CHOIR_SUMMARY(object)->entries);
    G_OBJECT_CLASS(descant_choir_summary_parent_class)->finalize(object);
}

static void descant_choir_summary_class_init(DescantChoirSummaryClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_choir_summary_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/choir_summary.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantChoirSummary, state_stack);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirSummary, list);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirSummary, progress_bar);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirSummary, export_button);
    gtk_widget_class_bind_template_child(widget_class, DescantChoirSummary, clear_button);
    gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_clear_clicked);
}

static void descant_choir_summary_init(DescantChoirSummary *self)
{
    self->entries = g_array_new(FALSE, FALSE, sizeof(RowEntry));
    gtk_widget_init_template(GTK_WIDGET(self));
}
