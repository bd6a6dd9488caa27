#include "ui/shell/sound_check_dialog.h"

#include <glib/gi18n.h>

#include "analysis/voice/sound_check.h"
#include "report/text/sound_check_text.h"

#define DESCANT_TYPE_SOUND_CHECK_DIALOG (descant_sound_check_dialog_get_type())
G_DECLARE_FINAL_TYPE(DescantSoundCheckDialog, descant_sound_check_dialog, DESCANT, SOUND_CHECK_DIALOG,
                     AdwWindow)

struct _DescantSoundCheckDialog {
    AdwWindow parent_instance;
    DescantPlayback *playback;
    DescantSoundCheck *check; /* (nullable): non-nullptr while a check is running */
    AdwStatusPage *page;
    GtkProgressBar *progress;
    GtkListBox *fault_list;
    GtkButton *start_button;
};

G_DEFINE_FINAL_TYPE(DescantSoundCheckDialog, descant_sound_check_dialog, ADW_TYPE_WINDOW)

static void set_status_page(DescantSoundCheckDialog *self, const char *icon, const char *title,
                            const char *description)
{
    adw_status_page_set_icon_name(self->page, icon);
    adw_status_page_set_title(self->page, title);
    adw_status_page_set_description(self->page, description);
    gtk_widget_set_visible(GTK_WIDGET(self->progress), self->check != nullptr);
    gtk_widget_set_visible(GTK_WIDGET(self->start_button), self->check == nullptr);
    gtk_widget_set_visible(GTK_WIDGET(self->fault_list),
                           gtk_list_box_get_row_at_index(self->fault_list, 0) != nullptr);
}

static void show_detected_faults(DescantSoundCheckDialog *self)
{
    g_autoptr(DescantSoundCheck) check = g_steal_pointer(&self->check);
    for (DescantInputFault fault = 0; fault < DESCANT_FAULT_COUNT; fault++)
        if (descant_sound_check_has_fault(check, fault))
            gtk_list_box_append(self->fault_list,
                                g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title",
                                             descant_input_fault_get_title(fault), "subtitle",
                                             descant_input_fault_get_advice(fault), "icon-name",
                                             "dialog-warning-symbolic", nullptr));
    gtk_button_set_label(self->start_button, _("Check _Again"));
    if (gtk_list_box_get_row_at_index(self->fault_list, 0))
        set_status_page(self, nullptr, _("This Could Be Better"), nullptr);
    else
        set_status_page(self, "emblem-ok-symbolic", _("Ready to Sing"),
                        _("No clipping, noise suppression, automatic gain or missing treble was found."));
    gtk_widget_grab_focus(GTK_WIDGET(self->start_button));
}

static void update_step(DescantSoundCheckDialog *self)
{
    static const char *const prompts[DESCANT_CHECK_DONE][2] = {
        {N_("Stay Quiet"), N_("Listening to the room.")},
        {N_("Sing “Ah”"), N_("On any easy note, as loudly as you usually sing.")},
        {N_("Hold It"), N_("Keep the same loudness.")},
        {N_("Stop, and Stay Quiet"), N_("Listening to the room again.")},
    };
    if (!self->check)
        return;
    const DescantLiveState state = descant_playback_get_status(self->playback)->state;
    double fraction;
    const DescantCheckStep step = descant_sound_check_get_step(self->check, &fraction);
    if (state == DESCANT_LIVE_NO_MICROPHONE || state == DESCANT_LIVE_INPUT_LOST) {
        g_clear_pointer(&self->check, descant_sound_check_free);
        set_status_page(self, "microphone-disabled-symbolic", _("No Microphone"),
                        _("Plug one in, then start again."));
    } else if (step == DESCANT_CHECK_DONE) {
        show_detected_faults(self);
    } else {
        set_status_page(self, "audio-input-microphone-symbolic", _(prompts[step][0]), _(prompts[step][1]));
        gtk_progress_bar_set_fraction(self->progress, step == DESCANT_CHECK_AWAIT_NOTE ? 0 : fraction);
    }
}

static void on_frame(DescantSoundCheckDialog *self, const DescantAnalysisFrame *frame)
{
    if (self->check && !descant_playback_get_status(self->playback)->echo_expected)
        descant_sound_check_add_frame(self->check, frame);
}

static void on_spectrum(DescantSoundCheckDialog *self, const DescantSpectrum *spectrum)
{
    if (self->check)
        descant_sound_check_add_spectrum(self->check, spectrum);
}

static void on_start_clicked(DescantSoundCheckDialog *self)
{
    GtkListBoxRow *row;
    while ((row = gtk_list_box_get_row_at_index(self->fault_list, 0)))
        gtk_list_box_remove(self->fault_list, GTK_WIDGET(row));
    g_clear_pointer(&self->check, descant_sound_check_free);
    self->check = descant_sound_check_new();
    update_step(self);
}

static void descant_sound_check_dialog_dispose(GObject *object)
{
    DescantSoundCheckDialog *self = DESCANT_SOUND_CHECK_DIALOG(object);
    g_clear_pointer(&self->check, descant_sound_check_free);
    g_clear_object(&self->playback);
    G_OBJECT_CLASS(descant_sound_check_dialog_parent_class)->dispose(object);
}

static void descant_sound_check_dialog_class_init(DescantSoundCheckDialogClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_sound_check_dialog_dispose;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/sound_check_dialog.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantSoundCheckDialog, page);
    gtk_widget_class_bind_template_child(widget_class, DescantSoundCheckDialog, progress);
    gtk_widget_class_bind_template_child(widget_class, DescantSoundCheckDialog, fault_list);
    gtk_widget_class_bind_template_child(widget_class, DescantSoundCheckDialog, start_button);
    gtk_widget_class_bind_template_callback(widget_class, on_start_clicked);
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", nullptr);
}

static void descant_sound_check_dialog_init(DescantSoundCheckDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

void descant_show_sound_check_dialog(GtkWindow *parent, DescantPlayback *playback, DescantResults *results)
{
    DescantSoundCheckDialog *self =
        g_object_new(DESCANT_TYPE_SOUND_CHECK_DIALOG, "transient-for", parent, nullptr);
    self->playback = g_object_ref(playback);
    descant_playback_start_capture(playback);
    g_signal_connect_object(results, "frame", G_CALLBACK(on_frame), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "spectrum", G_CALLBACK(on_spectrum), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "updated", G_CALLBACK(update_step), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "status-changed", G_CALLBACK(update_step), self, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(self));
}
