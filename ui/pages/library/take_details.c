#include "ui/pages/library/take_details.h"

#include <glib/gi18n.h>

#include "library/transfer.h"
#include "library/trend.h"
#include "report/plot/style.h"
#include "report/text/take_text.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/file_dialog.h"
#include "ui/widgets/shortcuts.h"
#include "ui/widgets/take_row.h"

constexpr int SAVE_DELAY_MS = 700;

struct _DescantTakeDetails {
    AdwBin parent_instance;
    DescantSettings *settings;
    DescantMessages *messages;
    DescantPlayback *playback;
    DescantProfile *profile;
    DescantLibrary *library;        /* (unowned) */
    GActionMap *actions;            /* (unowned) */
    DescantTake *take;              /* (nullable) */
    DescantTake *populated_take;    /* (nullable): the version of @take that the text fields started from */
    DescantTake *export_take;       /* (nullable): the take for which the export dialog is open */
    DescantTakeFields dirty_fields; /* edited and not yet saved */
    guint save_timeout_id;
    GtkWidget *content, *title, *playback_controls, *notes_view;
    GtkLabel *subtitle, *error_label, *metrics_caption, *metadata_label;
    GtkFlowBox *metrics;
    GtkTextBuffer *notes;
    GtkLabel *value_labels[DESCANT_TREND_KIND_COUNT];
};

G_DEFINE_FINAL_TYPE(DescantTakeDetails, descant_take_details, ADW_TYPE_BIN)

static const DescantShortcut shortcuts[] = {
    {"<Control>p", "take.play", N_("Play the take")},
    {"<Control><Shift>l", "take.loop", N_("Loop the take")},
    {"<Control><Shift>p", "take.play-live", N_("Play the take on the Live page")},
    {"F2", "take.rename", N_("Rename the take")},
    {"<Control>e", "take.export", N_("Export the take’s sound")},
    {"Delete", "take.delete", N_("Delete the take")},
};

static void save_edits(void *data)
{
    DescantTakeDetails *self = data;
    g_autofree char *notes = nullptr;
    g_object_get(self->notes, "text", &notes, nullptr);
    if (self->take && self->dirty_fields & DESCANT_TAKE_FIELD_TITLE)
        descant_library_rename_take(self->library, self->take,
                                    gtk_editable_get_text(GTK_EDITABLE(self->title)));
    if (self->take && self->dirty_fields & DESCANT_TAKE_FIELD_NOTES)
        descant_library_annotate_take(self->library, self->populated_take, notes);
    self->dirty_fields = 0;
    g_clear_handle_id(&self->save_timeout_id, g_source_remove);
}

static void on_field_changed(DescantTakeDetails *self, void *field)
{
    self->dirty_fields |= field == self->notes ? DESCANT_TAKE_FIELD_NOTES : DESCANT_TAKE_FIELD_TITLE;
    if (!self->save_timeout_id)
        self->save_timeout_id = g_timeout_add_once(SAVE_DELAY_MS, save_edits, self);
}

static void on_notes_insert_text(DescantTakeDetails *self, [[maybe_unused]] GtkTextIter *location,
                                 const char *text, int length)
{
    if (gtk_text_buffer_get_char_count(self->notes) + g_utf8_strlen(text, length) <= DESCANT_MAX_NOTES_CHARS)
        return;
    g_signal_stop_emission_by_name(self->notes, "insert-text");
    descant_messages_show_toast(self->messages, _("Notes can be at most %d characters long"),
                                DESCANT_MAX_NOTES_CHARS);
}

static void populate_fields(DescantTakeDetails *self)
{
    g_set_object(&self->populated_take, self->take);
    g_signal_handlers_block_matched(self->notes, G_SIGNAL_MATCH_DATA, 0, 0, nullptr, nullptr, self);
    g_signal_handlers_block_by_func(self->title, on_field_changed, self);
    gtk_editable_set_text(GTK_EDITABLE(self->title), descant_take_get_title(self->take));
    gtk_text_buffer_set_text(self->notes, self->take->notes ? self->take->notes : "", -1);
    g_signal_handlers_unblock_by_func(self->title, on_field_changed, self);
    g_signal_handlers_unblock_matched(self->notes, G_SIGNAL_MATCH_DATA, 0, 0, nullptr, nullptr, self);
}

static void update_metrics(DescantTakeDetails *self)
{
    const DescantTake *take = self->take;
    if (!take)
        return;
    const DescantNotation notation = descant_settings_get_notation(self->settings);
    bool has_metrics = false;
    for (DescantTrendKind kind = 0; kind < DESCANT_TREND_KIND_COUNT; kind++) {
        g_autofree char *value = descant_result_format_metric(&take->result, kind, &notation);
        const bool visible = value != nullptr;
        gtk_label_set_text(self->value_labels[kind], visible ? value : "");
        gtk_widget_set_visible(GTK_WIDGET(gtk_flow_box_get_child_at_index(self->metrics, (int)kind)),
                               visible);
        has_metrics |= visible;
    }
    gtk_widget_set_visible(GTK_WIDGET(self->metrics), has_metrics);
    g_autofree char *tuning_text = descant_take_describe_tuning(take);
    const char *caption = has_metrics || take->load_error ? tuning_text
                          : take->has_metrics || take->length_s == 0
                              ? _("There were no sung notes to measure.")
                          : take->has_audio ? _("Measuring…")
                                            : "";
    gtk_label_set_text(self->metrics_caption, caption);
    gtk_widget_set_visible(GTK_WIDGET(self->metrics_caption), *caption != '\0');
}

static void append_field(GString *text, const char *separator, const char *format, const char *value)
{
    if (value)
        g_string_append_printf(g_string_append(text, text->len ? separator : ""), format, value);
}

static void update_metadata(DescantTakeDetails *self)
{
    const DescantTake *take = self->take;
    const DescantLabel duration = descant_format_time_label(take->length_s);
    const char *const origin_labels[DESCANT_ORIGIN_COUNT] = {nullptr, _("imported"),
                                                             _("recovered after an interruption")};
    g_autofree char *time_text = descant_take_format_time(take);
    g_autoptr(GString) text = g_string_new(time_text);
    append_field(text, " · ", "%s",
                 take->length_s > 0 || take->has_audio ? duration.text
                 : take->recording_path                ? _("part of a longer take")
                                                       : _("result only, without sound"));
    append_field(text, " · ", "%s", take->title ? take->result.exercise_title : nullptr);
    append_field(text, " · ", _("on “%s”"), take->result.vowel);
    append_field(text, " · ", "%s", origin_labels[take->origin]);
    gtk_label_set_text(self->subtitle, text->str);

    append_field(g_string_truncate(text, 0), "\n", _("Microphone: %s"), take->result.microphone);
    append_field(text, "\n", _("Model version: %s"), take->result.model_version);
    g_autofree char *a4_text =
        take->result.run.note_count > 0 ? g_strdup_printf("%g", take->result.run.a4_hz) : nullptr;
    append_field(text, "\n", _("A4: %s Hz"), a4_text);
    gtk_label_set_text(self->metadata_label, text->str);

    append_field(g_string_truncate(text, 0), "",
                 _("This take’s record could not be read: %s. It is kept as it is."), take->load_error);
    append_field(text, "\n", _("The sound file is missing. Restore “%s” from a backup to play it."),
                 descant_take_is_audio_missing(take) ? take->id : nullptr);
    append_field(text, "\n", "%s",
                 take->is_unsaved ? _("Not saved yet. Check that the disk has free space before you quit.")
                                  : nullptr);
    gtk_label_set_text(self->error_label, text->str);
    gtk_widget_set_visible(GTK_WIDGET(self->error_label), text->len > 0);
}

void descant_take_details_set_take(DescantTakeDetails *self, DescantTake *take)
{
    g_return_if_fail(DESCANT_IS_TAKE_DETAILS(self));
    const bool is_same_take = take && self->take && g_str_equal(take->id, self->take->id);
    const bool is_editing = self->dirty_fields || gtk_widget_get_focus_child(self->content);
    if (!is_same_take)
        save_edits(self);
    g_set_object(&self->take, take);

    static const char *const playback_actions[] = {"play", "loop", "play-live"};
    static const char *const audio_actions[] = {"export", "compare", "pin", "report"};
    const bool is_playable = take && (take->has_audio || take->recording_path);
    for (size_t i = 0; i < G_N_ELEMENTS(playback_actions); i++)
        descant_set_action_enabled(self->actions, playback_actions[i], is_playable);
    for (size_t i = 0; i < G_N_ELEMENTS(audio_actions); i++)
        descant_set_action_enabled(self->actions, audio_actions[i], take && take->has_audio);
    descant_set_action_enabled(self->actions, "rename", take && !take->is_newer_version);
    descant_set_action_enabled(self->actions, "delete", take != nullptr);
    gtk_widget_set_visible(self->content, take != nullptr);
    if (!take)
        return;
    if (!is_same_take || !is_editing)
        populate_fields(self);
    gtk_widget_set_visible(self->playback_controls, is_playable);
    gtk_editable_set_editable(GTK_EDITABLE(self->title), !take->is_newer_version);
    gtk_widget_set_sensitive(self->notes_view, !take->is_newer_version);
    update_metadata(self);
    update_metrics(self);
}

static void play_take(DescantTakeDetails *self, bool looped)
{
    const DescantTake *take = self->take;
    g_autofree char *path =
        take->has_audio ? descant_take_dup_audio_path(take) : g_strdup(take->recording_path);
    g_autofree char *title = descant_take_dup_full_title(take);
    const DescantSpan span =
        take->has_audio
            ? (DescantSpan){0, take->length_s}
            : (DescantSpan){take->recording_start_s, take->recording_start_s + take->result.run.duration_s};
    descant_playback_play_file(self->playback, path, title, span, looped);
}

static void on_play_action(DescantTakeDetails *self)
{
    play_take(self, false);
}

static void on_loop_action(DescantTakeDetails *self)
{
    play_take(self, true);
}

static void on_play_live_action(DescantTakeDetails *self)
{
    on_play_action(self);
    gtk_widget_activate_action(GTK_WIDGET(self), "win.page", "s", "live");
}

static void begin_rename(DescantTakeDetails *self)
{
    gtk_widget_grab_focus(self->title);
}

static void end_rename(DescantTakeDetails *self)
{
    save_edits(self);
    gtk_widget_activate_action(GTK_WIDGET(self), "takes.focus-list", nullptr);
}

static void on_export_path_selected(void *data, const char *path)
{
    DescantTakeDetails *self = data;
    const char *extension = strrchr(path, '.');
    if (extension &&
        (g_ascii_strcasecmp(extension, ".flac") == 0 || g_ascii_strcasecmp(extension, ".wav") == 0))
        descant_library_export_take(self->library, self->export_take, path);
    else
        descant_messages_show_toast(self->messages,
                                    _("Nothing was exported: the name must end in .flac or .wav"));
}

static void export_audio(DescantTakeDetails *self)
{
    g_autofree char *stem = descant_sanitize_file_name(gtk_editable_get_text(GTK_EDITABLE(self->title)));
    g_autofree char *name =
        g_strconcat(stem, self->take->container == DESCANT_TAKE_CONTAINER_FLAC ? ".flac" : ".wav", nullptr);
    g_set_object(&self->export_take, self->take);
    descant_show_file_dialog(
        GTK_WIDGET(self),
        &(DescantFileDialog){GTK_FILE_CHOOSER_ACTION_SAVE, _("Export as FLAC or WAV"), name, nullptr},
        on_export_path_selected);
}

/* @action: a window action whose parameter is a recording's path and title. */
static void activate_recording_action(DescantTakeDetails *self, const char *action)
{
    g_autofree char *path = descant_take_dup_audio_path(self->take);
    g_autofree char *title = descant_take_dup_full_title(self->take);
    gtk_widget_activate_action(GTK_WIDGET(self), action, "(^ays)", path, title);
}

static void compare_take(DescantTakeDetails *self)
{
    activate_recording_action(self, "win.compare-recording");
}

static void pin_reference(DescantTakeDetails *self)
{
    activate_recording_action(self, "win.pin-recording");
}

static void export_report(DescantTakeDetails *self)
{
    save_edits(self);
    activate_recording_action(self, "win.export-recording-report");
}

static void delete_take(DescantTakeDetails *self)
{
    g_autoptr(DescantTake) take = g_object_ref(self->take);
    g_autofree char *path = descant_take_dup_audio_path(take);
    if (g_strcmp0(path, descant_playback_get_path(self->playback)) == 0)
        descant_playback_start_capture(self->playback);
    descant_profile_show_undo_toast(self->profile, descant_library_delete_take(self->library, take),
                                    descant_take_get_title(take));
}

static void add_metric_tiles(DescantTakeDetails *self)
{
    for (DescantTrendKind kind = 0; kind < DESCANT_TREND_KIND_COUNT; kind++) {
        GtkWidget *tile = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "css-classes",
                                       (const char *const[]){"plot-panel", "metric-tile", nullptr},
                                       "tooltip-text", descant_trend_get_explanation(kind), nullptr);
        self->value_labels[kind] =
            g_object_new(GTK_TYPE_LABEL, "xalign", 0.0, "css-classes",
                         (const char *const[]){"title-4", "numeric", nullptr}, nullptr);
        gtk_box_append(GTK_BOX(tile),
                       g_object_new(GTK_TYPE_LABEL, "label", descant_trend_get_title(kind), "xalign", 0.0,
                                    "css-classes", (const char *const[]){"dim-label", nullptr}, nullptr));
        gtk_box_append(GTK_BOX(tile), GTK_WIDGET(self->value_labels[kind]));
        gtk_flow_box_append(
            self->metrics, g_object_new(GTK_TYPE_FLOW_BOX_CHILD, "child", tile, "focusable", FALSE, nullptr));
    }
}

static void descant_take_details_dispose(GObject *object)
{
    DescantTakeDetails *self = DESCANT_TAKE_DETAILS(object);
    g_clear_handle_id(&self->save_timeout_id, g_source_remove);
    g_clear_object(&self->take);
    g_clear_object(&self->populated_take);
    g_clear_object(&self->export_take);
    G_OBJECT_CLASS(descant_take_details_parent_class)->dispose(object);
    g_clear_object(&self->profile);
    g_clear_object(&self->playback);
    g_clear_object(&self->messages);
    g_clear_object(&self->settings);
}

static void descant_take_details_class_init(DescantTakeDetailsClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_take_details_dispose;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/library/take_details.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantTakeDetails, content);
    gtk_widget_class_bind_template_child(widget_class, DescantTakeDetails, title);
    gtk_widget_class_bind_template_child(widget_class, DescantTakeDetails, subtitle);
    gtk_widget_class_bind_template_child(widget_class, DescantTakeDetails, error_label);
    gtk_widget_class_bind_template_child(widget_class, DescantTakeDetails, playback_controls);
    gtk_widget_class_bind_template_child(widget_class, DescantTakeDetails, metrics);
    gtk_widget_class_bind_template_child(widget_class, DescantTakeDetails, metrics_caption);
    gtk_widget_class_bind_template_child(widget_class, DescantTakeDetails, notes_view);
    gtk_widget_class_bind_template_child(widget_class, DescantTakeDetails, metadata_label);
}

static void descant_take_details_init(DescantTakeDetails *self)
{
    static const DescantAction actions[] = {
        {"play", G_CALLBACK(on_play_action)},
        {"loop", G_CALLBACK(on_loop_action)},
        {"play-live", G_CALLBACK(on_play_live_action)},
        {"rename", G_CALLBACK(begin_rename)},
        {"export", G_CALLBACK(export_audio)},
        {"compare", G_CALLBACK(compare_take)},
        {"pin", G_CALLBACK(pin_reference)},
        {"report", G_CALLBACK(export_report)},
        {"delete", G_CALLBACK(delete_take)},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    self->actions = descant_add_action_group(GTK_WIDGET(self), "take", actions, G_N_ELEMENTS(actions));
    self->notes = gtk_text_view_get_buffer(GTK_TEXT_VIEW(self->notes_view));
    gtk_entry_set_max_length(GTK_ENTRY(self->title), DESCANT_MAX_TITLE_CHARS);
    g_signal_connect_object(self->title, "changed", G_CALLBACK(on_field_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->title, "activate", G_CALLBACK(end_rename), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->notes, "changed", G_CALLBACK(on_field_changed), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(self->notes, "insert-text", G_CALLBACK(on_notes_insert_text), self,
                            G_CONNECT_SWAPPED);
    add_metric_tiles(self);
    descant_add_shortcuts(GTK_WIDGET(self), N_("Takes"), shortcuts, G_N_ELEMENTS(shortcuts));
}

GtkWidget *descant_take_details_new(DescantSettings *settings, DescantMessages *messages,
                                    DescantShutdown *shutdown, DescantPlayback *playback,
                                    DescantProfile *profile)
{
    DescantTakeDetails *self = g_object_new(DESCANT_TYPE_TAKE_DETAILS, nullptr);
    self->settings = g_object_ref(settings);
    self->messages = g_object_ref(messages);
    self->playback = g_object_ref(playback);
    self->profile = g_object_ref(profile);
    self->library = descant_profile_get_library(profile);
    g_signal_connect_object(shutdown, "started", G_CALLBACK(save_edits), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(settings, "notation-changed", G_CALLBACK(update_metrics), self,
                            G_CONNECT_SWAPPED);
    descant_take_details_set_take(self, nullptr);
    return GTK_WIDGET(self);
}
