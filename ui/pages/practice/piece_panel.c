#include <glib/gi18n.h>

#include "practice/part_choice.h"
#include "report/text/piece_text.h"
#include "ui/pages/practice/piece_dialogs.h"
#include "ui/pages/practice/piece_panel_private.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/file_dialog.h"

G_DEFINE_FINAL_TYPE(DescantPiecePanel, descant_piece_panel, GTK_TYPE_BOX)

void descant_piece_panel_update_score(DescantPiecePanel *self)
{
    if (!self->piece)
        return;
    const DescantRunOptions options = descant_piece_controls_get_options(self->controls);
    const DescantPieceMeasure *last = descant_piece_get_measure(self->piece, options.last_measure);
    const DescantPieceRunner *runner = descant_piece_run_get_runner(self->run);
    const guint verse_offset = gtk_drop_down_get_selected(self->verse_chooser);
    DescantPieceView view = {
        .piece = self->piece,
        .part_index = self->part_index,
        .kind = g_settings_get_boolean(self->page_settings, "piano-roll") ? DESCANT_PIECE_VIEW_ROLL
                                                                          : DESCANT_PIECE_VIEW_STAFF,
        .transposition = options.transposition,
        .verse_offset = verse_offset == GTK_INVALID_LIST_POSITION ? 0 : verse_offset,
        .annotations = self->entry->annotations,
    };
    if (descant_piece_run_is_active(self->run)) {
        view.trace = runner ? descant_piece_runner_get_trace(runner) : nullptr;
        view.marks = runner ? descant_piece_runner_get_marks(runner) : nullptr;
    } else if (self->assessment && self->assessment->transposition == options.transposition) {
        view.trace = self->trace;
        view.marks = self->marks;
    }
    if (options.first_measure > 0 || options.last_measure + 1 < self->piece->measures->len) {
        view.selection_start_quarters =
            descant_piece_get_measure(self->piece, options.first_measure)->start_quarters;
        view.selection_end_quarters = last->start_quarters + last->duration_quarters;
    }
    descant_piece_score_set_view(self->score, &view);
}

void descant_piece_panel_update_controls(DescantPiecePanel *self)
{
    const bool is_running = descant_piece_run_is_active(self->run);
    gtk_button_set_label(self->start_button, is_running ? _("_Stop") : _("_Start"));
    (is_running ? gtk_widget_remove_css_class : gtk_widget_add_css_class)(GTK_WIDGET(self->start_button),
                                                                          "suggested-action");
    gtk_widget_set_sensitive(self->choosers, !is_running);
    gtk_widget_set_visible(GTK_WIDGET(self->controls), !is_running);
    gtk_widget_set_visible(GTK_WIDGET(self->result_bin),
                           !is_running && gtk_widget_get_visible(GTK_WIDGET(self->result)));
    descant_piece_score_set_following(self->score, is_running);
    if (!is_running)
        gtk_label_set_text(self->status, "");
    descant_set_action_enabled(self->actions, "annotate", self->piece && !is_running);
    descant_set_action_enabled(self->actions, "correct-part", self->piece && !is_running);
    descant_set_action_enabled(self->actions, "remove", self->entry && self->entry->has_score && !is_running);
    descant_set_action_enabled(self->actions, "export-report",
                               self->assessment && self->assessment->pitches->sung_count > 0 && !is_running);
    descant_piece_panel_update_score(self);
    g_signal_emit_by_name(self, "running-changed");
}

void descant_piece_panel_scroll_to_measure(DescantPiecePanel *self, guint measure_index)
{
    descant_piece_score_set_position(self->score,
                                     descant_piece_get_measure(self->piece, measure_index)->start_quarters);
}

static DescantVoiceRange get_singer_range(DescantPiecePanel *self)
{
    const DescantSinger *singer =
        descant_library_get_singer(descant_profile_get_library(self->services.profile));
    return (DescantVoiceRange){singer->low_midi, singer->high_midi};
}

static void update_subtitle(DescantPiecePanel *self)
{
    if (!self->piece)
        return;
    const DescantNotation notation = descant_settings_get_notation(self->services.settings);
    g_autofree char *range =
        descant_part_format_range(descant_piece_get_part(self->piece, self->part_index), &notation);
    g_autoptr(GString) text = g_string_new(range);
    const DescantVoiceRange singer_range = get_singer_range(self);
    if (self->listed_parts->len > 1 && !isnan(singer_range.low_midi))
        g_string_append_printf(
            g_string_append(text, " · "), _("%s suits your range best"),
            descant_piece_get_part(self->piece, descant_suggest_part(self->piece, singer_range))->name);
    if (*self->piece->composer)
        g_string_append_printf(text, " · %s", self->piece->composer);
    gtk_label_set_text(self->subtitle, text->str);
}

/* Verses that the repeats already reach are not offered. */
static void update_verse_chooser(DescantPiecePanel *self)
{
    const DescantPart *part = descant_piece_get_part(self->piece, self->part_index);
    int verse_count = 0, last_sung_verse = 0;
    for (guint i = 0; i < part->notes->len; i++) {
        verse_count = MAX(verse_count, descant_part_get_note(part, i)->verse_count);
        last_sung_verse = MAX(last_sung_verse, descant_part_get_note(part, i)->verse_index);
    }
    g_autoptr(GtkStringList) names = gtk_string_list_new(nullptr);
    for (int verse = 1; verse <= verse_count - last_sung_verse; verse++)
        gtk_string_list_take(names, g_strdup_printf(_("Verse %d"), verse));
    gtk_drop_down_set_model(self->verse_chooser, G_LIST_MODEL(names));
    gtk_widget_set_visible(GTK_WIDGET(self->verse_chooser), verse_count - last_sung_verse > 1);
}

static void show_part(DescantPiecePanel *self)
{
    update_subtitle(self);
    update_verse_chooser(self);
    descant_piece_mixer_set_piece(self->mixer, self->piece, self->part_index);
    descant_piece_panel_clear_result(self);
    descant_piece_panel_update_controls(self);
}

static void update_part_chooser(DescantPiecePanel *self)
{
    constexpr long max_name_chars = 18;
    const int stored_index = self->entry->part_index;
    const bool is_stored_valid =
        stored_index >= 0 && (guint)stored_index < self->piece->parts->len &&
        descant_piece_get_part(self->piece, stored_index)->kind != DESCANT_PART_ACCOMPANIMENT;
    self->part_index =
        is_stored_valid ? (guint)stored_index : descant_suggest_part(self->piece, get_singer_range(self));
    g_autoptr(GtkStringList) names = gtk_string_list_new(nullptr);
    g_array_set_size(self->listed_parts, 0);
    guint selected_row = 0;
    for (guint i = 0; i < self->piece->parts->len; i++) {
        const DescantPart *part = descant_piece_get_part(self->piece, i);
        if (part->kind == DESCANT_PART_ACCOMPANIMENT)
            continue;
        if (i == self->part_index)
            selected_row = self->listed_parts->len;
        g_array_append_val(self->listed_parts, i);
        /* The end of a name tells divided parts apart. */
        const long length = g_utf8_strlen(part->name, -1);
        g_autofree char *start = g_utf8_substring(part->name, 0, MIN(length, max_name_chars - 6));
        gtk_string_list_take(
            names, length <= max_name_chars
                       ? g_strdup(part->name)
                       : g_strconcat(start, "…", g_utf8_offset_to_pointer(part->name, length - 5), nullptr));
    }
    self->is_updating = true;
    gtk_drop_down_set_model(self->part_chooser, G_LIST_MODEL(names));
    gtk_drop_down_set_selected(self->part_chooser, selected_row);
    self->is_updating = false;
    gtk_widget_set_visible(GTK_WIDGET(self->part_chooser), self->listed_parts->len > 1);
}

static void on_part_chosen(DescantPiecePanel *self)
{
    const guint row = gtk_drop_down_get_selected(self->part_chooser);
    if (self->is_updating || !self->piece || row >= self->listed_parts->len)
        return;
    self->part_index = g_array_index(self->listed_parts, guint, row);
    self->entry->part_index = (int)self->part_index;
    descant_repertoire_model_save_entry(self->model);
    show_part(self);
}

static void on_model_changed(DescantPiecePanel *self)
{
    const DescantRepertoireState *state = self->state;
    const bool is_same_piece = self->piece && self->entry == state->entry;
    descant_piece_run_stop(self->run);
    descant_piece_score_set_view(self->score, &(DescantPieceView){});
    g_clear_pointer(&self->piece, descant_piece_unref);
    self->entry = state->entry;
    g_settings_set_string(self->page_settings, "piece",
                          g_utf8_validate(state->entry->id, -1, nullptr) ? state->entry->id : "");
    gtk_stack_set_visible_child_name(self->pages, state->piece ? "piece" : "error");
    if (!state->piece) {
        g_autofree char *description = g_markup_escape_text(state->load_error, -1);
        adw_status_page_set_description(self->error_page, description);
        descant_piece_panel_update_controls(self);
        return;
    }
    descant_piece_controls_show_piece(self->controls, self->model, is_same_piece);
    self->piece = descant_piece_ref(state->piece);
    gtk_label_set_text(self->title, self->piece->title);
    gtk_widget_set_visible(self->missing_audio_bar, self->piece->audio_name && !state->audio_path);
    if (self->piece->audio_name) {
        g_autofree char *text = g_strdup_printf(_("The recording “%s” is missing"), self->piece->audio_name);
        gtk_label_set_text(self->missing_audio_label, text);
    }
    update_part_chooser(self);
    show_part(self);
    if (!is_same_piece) {
        gtk_toggle_button_set_active(self->loop_button, FALSE);
        descant_piece_panel_scroll_to_measure(self, 0);
    }
}

static void on_measure_selected(DescantPiecePanel *self, guint measure_index)
{
    const guint last_measure = descant_piece_controls_get_options(self->controls).last_measure;
    descant_piece_controls_set_range(self->controls, measure_index,
                                     last_measure < measure_index ? G_MAXUINT : last_measure);
}

static void on_selection_extended(DescantPiecePanel *self, guint measure_index)
{
    const guint first_measure = descant_piece_controls_get_options(self->controls).first_measure;
    descant_piece_controls_set_range(self->controls, MIN(first_measure, measure_index),
                                     MAX(first_measure, measure_index));
}

static void annotate_measure(DescantPiecePanel *self, guint measure_index)
{
    g_signal_connect_object(descant_show_annotation_dialog(GTK_WIDGET(self), self->model, measure_index),
                            "response", G_CALLBACK(descant_piece_panel_update_score), self,
                            G_CONNECT_SWAPPED);
}

static void annotate_first_measure(DescantPiecePanel *self)
{
    annotate_measure(self, descant_piece_controls_get_options(self->controls).first_measure);
}

static void correct_part(DescantPiecePanel *self)
{
    /* A corrected octave must not change the suggested part. */
    self->entry->part_index = (int)self->part_index;
    descant_show_part_correction_dialog(GTK_WIDGET(self), self->model, self->part_index);
}

static void remove_piece(DescantPiecePanel *self)
{
    descant_show_piece_removal_dialog(GTK_WIDGET(self), self->model);
}

static void import_audio(void *widget, const char *path)
{
    descant_repertoire_model_import_audio(DESCANT_PIECE_PANEL(widget)->model, path);
}

static void choose_audio(DescantPiecePanel *self)
{
    descant_show_file_dialog(GTK_WIDGET(self),
                             &(DescantFileDialog){.title = _("Choose the Song’s Recording"),
                                                  .filter = descant_create_media_file_filter()},
                             import_audio);
}

static void add_actions(DescantPiecePanel *self)
{
    static const DescantAction actions[] = {
        {"toggle-run", G_CALLBACK(descant_piece_panel_toggle_run)},
        {"annotate", G_CALLBACK(annotate_first_measure)},
        {"correct-part", G_CALLBACK(correct_part)},
        {"remove", G_CALLBACK(remove_piece)},
        {"choose-audio", G_CALLBACK(choose_audio)},
        {"export-tracks", G_CALLBACK(descant_piece_panel_export_tracks)},
        {"export-report", G_CALLBACK(descant_piece_panel_export_report)},
    };
    static const char *const setting_keys[] = {"own-part",  "starting-note", "count-in",  "metronome",
                                               "wait-mode", "speed-up",      "piano-roll"};
    self->actions = descant_add_action_group(GTK_WIDGET(self), "piece", actions, G_N_ELEMENTS(actions));
    for (size_t i = 0; i < G_N_ELEMENTS(setting_keys); i++) {
        g_autoptr(GAction) action = g_settings_create_action(self->page_settings, setting_keys[i]);
        g_action_map_add_action(self->actions, action);
    }
}

static void descant_piece_panel_dispose(GObject *object)
{
    DescantPiecePanel *self = DESCANT_PIECE_PANEL(object);
    if (self->run)
        g_signal_handlers_disconnect_by_data(self->run, self);
    g_clear_object(&self->run);
    g_clear_pointer(&self->piece, descant_piece_unref);
    G_OBJECT_CLASS(descant_piece_panel_parent_class)->dispose(object);
}

static void descant_piece_panel_finalize(GObject *object)
{
    DescantPiecePanel *self = DESCANT_PIECE_PANEL(object);
    g_clear_pointer(&self->assessment, descant_piece_assessment_free);
    g_clear_pointer(&self->trace, g_array_unref);
    g_clear_pointer(&self->marks, g_array_unref);
    g_array_unref(self->listed_parts);
    g_object_unref(self->model);
    g_object_unref(self->page_settings);
    descant_services_clear(&self->services);
    G_OBJECT_CLASS(descant_piece_panel_parent_class)->finalize(object);
}

static void descant_piece_panel_class_init(DescantPiecePanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_piece_panel_dispose;
    G_OBJECT_CLASS(class)->finalize = descant_piece_panel_finalize;
    g_signal_new("running-changed", DESCANT_TYPE_PIECE_PANEL, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                 G_TYPE_NONE, 0);
    g_type_ensure(DESCANT_TYPE_PIECE_CONTROLS);
    g_type_ensure(DESCANT_TYPE_PIECE_MIXER);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/piece_panel.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, pages);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, error_page);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, title);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, subtitle);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, status);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, missing_audio_label);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, missing_audio_bar);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, choosers);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, part_chooser);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, verse_chooser);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, score_bin);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, result_bin);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, loop_button);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, start_button);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, controls);
    gtk_widget_class_bind_template_child(widget_class, DescantPiecePanel, mixer);
}

static gboolean clear_focus(void *widget)
{
    if (gtk_widget_get_mapped(widget))
        gtk_root_set_focus(gtk_widget_get_root(widget), nullptr);
    return G_SOURCE_REMOVE;
}

static void queue_focus_reset(DescantPiecePanel *self)
{
    g_idle_add_full(G_PRIORITY_DEFAULT_IDLE, clear_focus, g_object_ref(self), g_object_unref);
}

/* A closing popover would focus its button, which would then consume Space. */
static void clear_focus_after_popovers(DescantPiecePanel *self, GtkWidget *widget)
{
    if (GTK_IS_POPOVER(widget))
        g_signal_connect_object(widget, "closed", G_CALLBACK(queue_focus_reset), self, G_CONNECT_SWAPPED);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        clear_focus_after_popovers(self, child);
}

static void descant_piece_panel_init(DescantPiecePanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    clear_focus_after_popovers(self, GTK_WIDGET(self));
    self->listed_parts = g_array_new(FALSE, FALSE, sizeof(guint));
}

static void connect_signal(DescantPiecePanel *self, void *source, const char *signal, GCallback handler)
{
    g_signal_connect_object(source, signal, handler, self, G_CONNECT_SWAPPED);
}

DescantPiecePanel *descant_piece_panel_new(const DescantServices *services, DescantRepertoireModel *model,
                                           GSettings *page_settings)
{
    DescantPiecePanel *self = g_object_new(DESCANT_TYPE_PIECE_PANEL, nullptr);
    self->services = descant_services_copy(services);
    self->model = g_object_ref(model);
    self->state = descant_repertoire_model_get_state(model);
    self->page_settings = g_object_ref(page_settings);
    self->run = descant_piece_run_new(services);
    adw_bin_set_child(self->score_bin, GTK_WIDGET(self->score = descant_piece_score_new(services->settings)));
    adw_bin_set_child(self->result_bin,
                      GTK_WIDGET(self->result = descant_piece_result_new(services->settings)));
    add_actions(self);
    descant_piece_panel_connect_run(self);
    descant_piece_panel_update_controls(self);

    connect_signal(self, model, "changed", G_CALLBACK(on_model_changed));
    connect_signal(self, services->settings, "notation-changed", G_CALLBACK(update_subtitle));
    connect_signal(self, descant_profile_get_library(services->profile), "singer-changed",
                   G_CALLBACK(update_subtitle));
    connect_signal(self, page_settings, "changed::piano-roll", G_CALLBACK(descant_piece_panel_update_score));
    connect_signal(self, self->part_chooser, "notify::selected", G_CALLBACK(on_part_chosen));
    connect_signal(self, self->verse_chooser, "notify::selected",
                   G_CALLBACK(descant_piece_panel_update_score));
    connect_signal(self, self->controls, "changed", G_CALLBACK(descant_piece_panel_update_score));
    connect_signal(self, self->controls, "measure-entered",
                   G_CALLBACK(descant_piece_panel_scroll_to_measure));
    connect_signal(self, self->result, "measure-selected", G_CALLBACK(descant_piece_panel_scroll_to_measure));
    connect_signal(self, self->score, "measure-selected", G_CALLBACK(on_measure_selected));
    connect_signal(self, self->score, "selection-extended", G_CALLBACK(on_selection_extended));
    connect_signal(self, self->score, "annotation-requested", G_CALLBACK(annotate_measure));
    return self;
}
