#include "ui/pages/library/record_button.h"

#include <glib/gi18n.h>

#include "library/recorder.h"
#include "report/plot/style.h"
#include "ui/widgets/shortcuts.h"

struct _DescantRecordButton {
    AdwBin parent_instance;
    DescantMessages *messages;
    DescantShutdown *shutdown;
    DescantPlayback *playback;
    DescantProfile *profile;
    DescantLibrary *library; /* (unowned) */
    DescantRecorder *recorder;
    bool is_tap_installed;
    bool is_start_pending;       /* recording was requested and the input device is still opening */
    char *input_label;           /* (nullable): the device that last supplied samples to the recorder */
    char *singer_id;             /* (nullable): the singer whose samples the recorder has buffered */
    guint initial_overrun_count; /* at the start of the recording */
    bool has_gap, was_input_lost;
    GtkWidget *button;
    GtkImage *icon;
    GtkStack *caption_stack; /* homogeneous, so that the header bar layout is stable */
    GtkLabel *duration_label;
};

G_DEFINE_FINAL_TYPE(DescantRecordButton, descant_record_button, ADW_TYPE_BIN)

static const DescantShortcut shortcuts[] = {
    {"<Control>r", "record.toggle", N_("Start or stop recording")},
    {"<Control><Shift>r", "record.save-recent", N_("Keep the last 30 seconds")},
};

static bool is_active(DescantRecordButton *self)
{
    return self->is_start_pending || descant_recorder_is_recording(self->recorder);
}

static void update_duration_label(DescantRecordButton *self)
{
    const DescantLabel duration = descant_format_time_label(descant_recorder_get_duration_s(self->recorder));
    if (!g_str_equal(duration.text, gtk_label_get_text(self->duration_label)))
        gtk_label_set_text(self->duration_label, duration.text);
}

static void update_button(DescantRecordButton *self)
{
    const bool active = is_active(self);
    const char *name = active ? _("Stop Recording") : _("Record");
    gtk_image_set_from_icon_name(self->icon,
                                 active ? "media-playback-stop-symbolic" : "media-record-symbolic");
    gtk_stack_set_visible_child_name(self->caption_stack, active ? "duration" : "idle");
    gtk_widget_set_tooltip_text(self->button, name);
    gtk_accessible_update_property(
        GTK_ACCESSIBLE(gtk_widget_get_parent(gtk_widget_get_parent(GTK_WIDGET(self->icon)))),
        GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
    (active ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(self->button, "destructive-action");
    update_duration_label(self);
}

static void stop_recording(DescantRecordButton *self)
{
    self->is_start_pending = false;
    self->has_gap = descant_playback_get_status(self->playback)->overrun_count != self->initial_overrun_count;
    descant_recorder_stop(self->recorder);
    update_button(self);
}

/* Uses a dialog because a toast can time out unnoticed. */
static void report_failure(DescantRecordButton *self, double saved_duration_s, const GError *error)
{
    GtkWindow *window = GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self)));
    if (!window || !gtk_widget_get_visible(GTK_WIDGET(window))) {
        g_printerr("%s: %s\n", _("Recording Stopped"), error->message);
        return;
    }
    AdwMessageDialog *dialog =
        ADW_MESSAGE_DIALOG(adw_message_dialog_new(window, _("Recording Stopped"), nullptr));
    if (saved_duration_s > 0)
        adw_message_dialog_format_body(dialog,
                                       _("No more could be written: %s.\nThe first %s is in the Library."),
                                       error->message, descant_format_time_label(saved_duration_s).text);
    else
        adw_message_dialog_format_body(dialog, _("Nothing could be written: %s."), error->message);
    adw_message_dialog_add_response(dialog, "close", _("_Close"));
    gtk_window_present(GTK_WINDOW(dialog));
}

static void report_success(DescantRecordButton *self, DescantLabel duration)
{
    g_autofree char *title = g_markup_printf_escaped(_("Take saved (%s)"), duration.text);
    AdwToast *toast = adw_toast_new(title);
    adw_toast_set_button_label(toast, _("Show in Library"));
    adw_toast_set_detailed_action_name(toast, "win.page::library");
    descant_messages_add_toast(self->messages, toast);
}

static void on_recording_finished(void *data, double saved_duration_s, const GError *error)
{
    DescantRecordButton *self = data;
    const DescantLabel duration = descant_format_time_label(saved_duration_s);
    if (error)
        report_failure(self, saved_duration_s, error);
    else if (saved_duration_s == 0)
        descant_messages_show_toast(self->messages, _("No sound arrived, so nothing was saved"));
    else if (self->was_input_lost)
        descant_messages_show_toast(self->messages,
                                    _("The microphone went away. The take so far, %s, is in the Library."),
                                    duration.text);
    else if (self->has_gap)
        descant_messages_show_toast(
            self->messages,
            _("The take is in the Library, but the computer was too busy to catch all of it"));
    else
        report_success(self, duration);
    descant_library_refresh(self->library);
    update_button(self);
}

/* Returns: (transfer full) */
static DescantTake *prepare_take(DescantRecordButton *self)
{
    descant_recorder_select_channel(self->recorder, descant_playback_get_input_channel(self->playback));
    return descant_library_create_take(self->library, self->input_label);
}

static void start_recording(DescantRecordButton *self)
{
    g_autoptr(DescantTake) take = prepare_take(self);
    self->initial_overrun_count = descant_playback_get_status(self->playback)->overrun_count;
    self->is_start_pending = self->was_input_lost = false;
    descant_recorder_start(self->recorder, take);
}

static void set_tap_installed(DescantRecordButton *self, bool installed)
{
    if (installed != self->is_tap_installed)
        (installed ? descant_live_add_tap : descant_live_remove_tap)(
            descant_playback_get_engine(self->playback), descant_recorder_push_block, self->recorder);
    self->is_tap_installed = installed;
}

/* Only microphone input is recorded. A change of input device ends the take. */
static void on_playback_changed(DescantRecordButton *self)
{
    const DescantLiveStatus *status = descant_playback_get_status(self->playback);
    const bool source_is_microphone =
        descant_playback_get_source(self->playback) == DESCANT_PLAYBACK_SOURCE_MICROPHONE;
    const bool is_capturing = source_is_microphone && status->state == DESCANT_LIVE_CAPTURING;
    const bool is_same_input = g_strcmp0(self->input_label, status->input_label) == 0;
    if (descant_recorder_is_recording(self->recorder) && !(is_capturing && is_same_input)) {
        self->was_input_lost =
            source_is_microphone && (status->state == DESCANT_LIVE_INPUT_LOST || status->input_is_fallback ||
                                     status->state == DESCANT_LIVE_NO_MICROPHONE);
        stop_recording(self);
    }
    set_tap_installed(self, is_capturing);
    if (is_capturing && !is_same_input) {
        g_free(self->input_label);
        self->input_label = g_strdup(status->input_label);
    }
    if (self->is_start_pending && is_capturing) {
        start_recording(self);
    } else if (self->is_start_pending && status->state != DESCANT_LIVE_CONNECTING) {
        self->is_start_pending = false;
        descant_messages_show_toast(self->messages, _("There is no microphone to record from"));
    }
    update_button(self);
}

/* Stops recording and clears the buffer, so that samples are never saved under a different singer. */
static void on_singer_changed(DescantRecordButton *self)
{
    const char *id = descant_library_get_singer(self->library)->id;
    if (self->singer_id && g_strcmp0(self->singer_id, id) != 0) {
        if (descant_recorder_is_recording(self->recorder))
            stop_recording(self);
        descant_recorder_clear_recent(self->recorder);
    }
    g_free(self->singer_id);
    self->singer_id = g_strdup(id);
}

static void on_toggle_action(GtkWidget *widget, [[maybe_unused]] const char *action,
                             [[maybe_unused]] GVariant *target)
{
    DescantRecordButton *self = DESCANT_RECORD_BUTTON(widget);
    if (is_active(self)) {
        stop_recording(self);
        return;
    }
    descant_playback_start_capture(self->playback);
    self->is_start_pending = true;
    on_playback_changed(self);
}

static void on_save_recent_action(GtkWidget *widget, [[maybe_unused]] const char *action,
                                  [[maybe_unused]] GVariant *target)
{
    DescantRecordButton *self = DESCANT_RECORD_BUTTON(widget);
    g_autoptr(DescantTake) take = prepare_take(self);
    self->was_input_lost = self->has_gap = false;
    if (!descant_recorder_save_recent(self->recorder, take))
        descant_messages_show_toast(self->messages, _("Nothing has been heard from the microphone yet"));
}

/* May block: the window is already hidden. */
static void finish_recording(DescantRecordButton *self)
{
    stop_recording(self);
    set_tap_installed(self, false);
    descant_recorder_finish(self->recorder);
}

static void descant_record_button_dispose(GObject *object)
{
    DescantRecordButton *self = DESCANT_RECORD_BUTTON(object);
    if (self->playback) {
        finish_recording(self);
        g_signal_handlers_disconnect_by_data(self->playback, self);
        g_signal_handlers_disconnect_by_data(self->shutdown, self);
    }
    g_clear_pointer(&self->recorder, descant_recorder_free);
    g_clear_pointer(&self->input_label, g_free);
    g_clear_pointer(&self->singer_id, g_free);
    G_OBJECT_CLASS(descant_record_button_parent_class)->dispose(object);
    g_clear_object(&self->profile);
    g_clear_object(&self->playback);
    g_clear_object(&self->shutdown);
    g_clear_object(&self->messages);
}

static void descant_record_button_class_init(DescantRecordButtonClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_record_button_dispose;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/library/record_button.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantRecordButton, button);
    gtk_widget_class_bind_template_child(widget_class, DescantRecordButton, icon);
    gtk_widget_class_bind_template_child(widget_class, DescantRecordButton, caption_stack);
    gtk_widget_class_bind_template_child(widget_class, DescantRecordButton, duration_label);
    gtk_widget_class_install_action(widget_class, "record.toggle", nullptr, on_toggle_action);
    gtk_widget_class_install_action(widget_class, "record.save-recent", nullptr, on_save_recent_action);
}

static void descant_record_button_init(DescantRecordButton *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->recorder = descant_recorder_new(on_recording_finished, self);
    descant_add_shortcuts(GTK_WIDGET(self), N_("Recording"), shortcuts, G_N_ELEMENTS(shortcuts));
}

GtkWidget *descant_record_button_new(DescantMessages *messages, DescantShutdown *shutdown,
                                     DescantPlayback *playback, DescantProfile *profile)
{
    DescantRecordButton *self = g_object_new(DESCANT_TYPE_RECORD_BUTTON, nullptr);
    self->messages = g_object_ref(messages);
    self->shutdown = g_object_ref(shutdown);
    self->playback = g_object_ref(playback);
    self->profile = g_object_ref(profile);
    self->library = descant_profile_get_library(profile);
    g_signal_connect_swapped(playback, "status-changed", G_CALLBACK(on_playback_changed), self);
    g_signal_connect_swapped(playback, "source-changed", G_CALLBACK(on_playback_changed), self);
    g_signal_connect_swapped(playback, "updated", G_CALLBACK(update_duration_label), self);
    g_signal_connect_swapped(shutdown, "started", G_CALLBACK(finish_recording), self);
    g_signal_connect_object(self->library, "singer-changed", G_CALLBACK(on_singer_changed), self,
                            G_CONNECT_SWAPPED);
    on_singer_changed(self);
    on_playback_changed(self);
    return GTK_WIDGET(self);
}
