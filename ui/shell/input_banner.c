#include "ui/shell/input_banner.h"

#include <glib/gi18n.h>

#define DESCANT_TYPE_INPUT_BANNER (descant_input_banner_get_type())
G_DECLARE_FINAL_TYPE(DescantInputBanner, descant_input_banner, DESCANT, INPUT_BANNER, AdwBin)

struct _DescantInputBanner {
    AdwBin parent_instance;
    DescantMessages *messages; /* (unowned) */
    GtkRevealer *revealer;
    GtkLabel *message;
    GtkWidget *demo_button;
    char input_label[sizeof((DescantLiveStatus){}.input_label)]; /* of the last working input device */
    bool input_missing;
};

G_DEFINE_FINAL_TYPE(DescantInputBanner, descant_input_banner, ADW_TYPE_BIN)

/* Returns: (transfer full) (nullable) */
static char *format_warning(DescantInputBanner *self, const DescantLiveStatus *status)
{
    if (self->input_missing && *self->input_label)
        return g_strdup_printf(_("“%s” has stopped. Descant will listen again as soon as it is back."),
                               self->input_label);
    if (self->input_missing)
        return g_strdup(_("No microphone was found. Plug one in, and Descant will start listening."));
    if (status->state == DESCANT_LIVE_CAPTURING && status->input_is_fallback)
        return g_strdup_printf(_("The microphone you chose is not connected, so “%s” is used."),
                               status->input_label);
    if (status->output_unavailable && (status->state == DESCANT_LIVE_PLAYING || status->cue_playing))
        return g_strdup(_("No loudspeakers or headphones were found, so this plays in silence."));
    return nullptr;
}

static void on_status_changed(DescantInputBanner *self, DescantPlayback *playback)
{
    const DescantLiveStatus *status = descant_playback_get_status(playback);
    const bool input_missing =
        status->state == DESCANT_LIVE_NO_MICROPHONE || status->state == DESCANT_LIVE_INPUT_LOST;
    if (status->state == DESCANT_LIVE_CAPTURING) {
        const bool input_changed = *self->input_label && !g_str_equal(self->input_label, status->input_label);
        if ((self->input_missing || input_changed) && !status->input_is_fallback)
            descant_messages_show_toast(self->messages, _("Listening to “%s”"), status->input_label);
        g_strlcpy(self->input_label, status->input_label, sizeof self->input_label);
    }
    if (status->state == DESCANT_LIVE_CONNECTING)
        return;
    self->input_missing = input_missing;
    g_autofree char *warning = format_warning(self, status);
    gtk_revealer_set_reveal_child(self->revealer, warning != nullptr);
    if (warning) {
        gtk_label_set_text(self->message, warning);
        gtk_widget_set_visible(self->demo_button, input_missing);
    }
}

static void descant_input_banner_class_init(DescantInputBannerClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/input_banner.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantInputBanner, revealer);
    gtk_widget_class_bind_template_child(widget_class, DescantInputBanner, message);
    gtk_widget_class_bind_template_child(widget_class, DescantInputBanner, demo_button);
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_ALERT);
}

static void descant_input_banner_init(DescantInputBanner *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *descant_input_banner_new(DescantMessages *messages, DescantPlayback *playback)
{
    DescantInputBanner *self = g_object_new(DESCANT_TYPE_INPUT_BANNER, nullptr);
    self->messages = messages;
    g_signal_connect_object(playback, "status-changed", G_CALLBACK(on_status_changed), self,
                            G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}
