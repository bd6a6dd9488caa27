#include "ui/shell/transport_bar.h"

#include <glib/gi18n.h>

#include "audio/synth_source.h"
#include "report/plot/style.h"
#include "ui/widgets/shortcuts.h"
#include "ui/widgets/timeline.h"

#define DESCANT_TYPE_TRANSPORT_BAR (descant_transport_bar_get_type())
G_DECLARE_FINAL_TYPE(DescantTransportBar, descant_transport_bar, DESCANT, TRANSPORT_BAR, GtkBox)

struct _DescantTransportBar {
    GtkBox parent_instance;
    DescantPlayback *playback;
    GtkButton *play_button;
    GtkToggleButton *mute_button;
    GtkLabel *title, *time_label;
    AdwBin *timeline;
    GtkMenuButton *track_button;
    GSimpleAction *track_action; /* (unowned) */
    GtkWidget *singers_formant_box, *spacer;
    GtkAdjustment *singers_formant;
};

G_DEFINE_FINAL_TYPE(DescantTransportBar, descant_transport_bar, GTK_TYPE_BOX)

static const DescantShortcut shortcuts[] = {
    {"<Control>space", "transport.play", N_("Play or pause")},
    {"<Alt>Left", "transport.skip(-5)", N_("Back five seconds")},
    {"<Alt>Right", "transport.skip(5)", N_("Forward five seconds")},
};

static void on_play_action(GtkWidget *widget, const char *action [[maybe_unused]],
                           GVariant *parameter [[maybe_unused]])
{
    DescantTransportBar *self = DESCANT_TRANSPORT_BAR(widget);
    descant_playback_set_paused(self->playback,
                                descant_playback_get_status(self->playback)->state == DESCANT_LIVE_PLAYING);
}

static void on_skip_action(GtkWidget *widget, const char *action [[maybe_unused]], GVariant *offset_s)
{
    DescantTransportBar *self = DESCANT_TRANSPORT_BAR(widget);
    descant_playback_seek(self->playback, descant_playback_get_status(self->playback)->position_s +
                                              g_variant_get_int32(offset_s));
}

static void update_time_label(DescantTransportBar *self)
{
    const DescantLiveStatus *status = descant_playback_get_status(self->playback);
    char text[80];
    g_snprintf(text, sizeof text, "%s / %s", descant_format_time_label(status->position_s).text,
               descant_format_time_label(status->length_s).text);
    if (status->length_s > 0 && !g_str_equal(text, gtk_label_get_text(self->time_label)))
        gtk_label_set_text(self->time_label, text);
}

static void update_track_button(DescantTransportBar *self)
{
    int track;
    const char *const *names = descant_playback_get_track_names(self->playback, &track);
    const bool has_several_tracks = names && names[0] && names[1];
    gtk_widget_set_visible(GTK_WIDGET(self->track_button), has_several_tracks);
    if (!has_several_tracks)
        return;
    g_autoptr(GMenu) menu = g_menu_new();
    for (int i = 0; names[i]; i++) {
        constexpr long MAX_NAME_CHARS = 40;
        g_autofree char *name =
            g_utf8_substring(names[i], 0, MIN(g_utf8_strlen(names[i], -1), MAX_NAME_CHARS));
        g_autofree char *number = g_strdup_printf(_("Track %d"), i + 1);
        /* An underscore would be a mnemonic. */
        g_autofree char *label =
            g_strconcat(number, *name ? ": " : "", g_strdelimit(name, "_\n", ' '), nullptr);
        g_autofree char *action = g_strdup_printf("file.track(%d)", i);
        g_menu_append(menu, label, action);
        if (i == track)
            gtk_menu_button_set_label(self->track_button, number);
    }
    gtk_menu_button_set_menu_model(self->track_button, G_MENU_MODEL(menu));
    g_simple_action_set_state(self->track_action, g_variant_new_int32(track));
}

static void on_track_action(DescantTransportBar *self, GVariant *track)
{
    if (descant_playback_get_path(self->playback))
        descant_playback_select_track(self->playback, g_variant_get_int32(track));
}

static void update_controls(DescantTransportBar *self)
{
    const DescantPlaybackSource source = descant_playback_get_source(self->playback);
    const DescantLiveStatus *status = descant_playback_get_status(self->playback);
    gtk_widget_set_visible(GTK_WIDGET(self), source != DESCANT_PLAYBACK_SOURCE_MICROPHONE);
    if (source == DESCANT_PLAYBACK_SOURCE_MICROPHONE)
        return;
    const bool playing = status->state == DESCANT_LIVE_PLAYING;
    gtk_button_set_icon_name(self->play_button,
                             playing ? "media-playback-pause-symbolic" : "media-playback-start-symbolic");
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->play_button), playing ? _("Pause") : _("Play"));
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->play_button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   playing ? _("Pause") : _("Play"), -1);
    gtk_label_set_text(self->title, descant_playback_get_title(self->playback));
    gtk_label_set_max_width_chars(self->title, source == DESCANT_PLAYBACK_SOURCE_FILE ? 18 : -1);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->title), descant_playback_get_title(self->playback));
    gtk_widget_set_visible(GTK_WIDGET(self->time_label), status->length_s > 0);
    gtk_widget_set_visible(GTK_WIDGET(self->timeline), source == DESCANT_PLAYBACK_SOURCE_FILE);
    gtk_widget_set_visible(self->spacer, source != DESCANT_PLAYBACK_SOURCE_FILE);
    gtk_widget_set_visible(self->singers_formant_box, source == DESCANT_PLAYBACK_SOURCE_DEMO);
    update_time_label(self);
}

static void update_mute_icon(GtkToggleButton *mute_button)
{
    gtk_button_set_icon_name(GTK_BUTTON(mute_button), gtk_toggle_button_get_active(mute_button)
                                                          ? "audio-volume-muted-symbolic"
                                                          : "audio-volume-high-symbolic");
}

static void on_singers_formant_changed(DescantTransportBar *self)
{
    descant_playback_set_demo_singers_formant(self->playback,
                                              gtk_adjustment_get_value(self->singers_formant));
}

static void descant_transport_bar_finalize(GObject *object)
{
    g_object_unref(DESCANT_TRANSPORT_BAR(object)->playback);
    G_OBJECT_CLASS(descant_transport_bar_parent_class)->finalize(object);
}

static void descant_transport_bar_class_init(DescantTransportBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_transport_bar_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/transport_bar.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantTransportBar, play_button);
    gtk_widget_class_bind_template_child(widget_class, DescantTransportBar, mute_button);
    gtk_widget_class_bind_template_child(widget_class, DescantTransportBar, title);
    gtk_widget_class_bind_template_child(widget_class, DescantTransportBar, time_label);
    gtk_widget_class_bind_template_child(widget_class, DescantTransportBar, timeline);
    gtk_widget_class_bind_template_child(widget_class, DescantTransportBar, track_button);
    gtk_widget_class_bind_template_child(widget_class, DescantTransportBar, singers_formant_box);
    gtk_widget_class_bind_template_child(widget_class, DescantTransportBar, spacer);
    gtk_widget_class_bind_template_child(widget_class, DescantTransportBar, singers_formant);
    gtk_widget_class_install_action(widget_class, "transport.play", nullptr, on_play_action);
    gtk_widget_class_install_action(widget_class, "transport.skip", "i", on_skip_action);
}

static void descant_transport_bar_init(DescantTransportBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    g_autoptr(GSimpleAction) action =
        g_simple_action_new_stateful("track", G_VARIANT_TYPE_INT32, g_variant_new_int32(0));
    self->track_action = action;
    g_signal_connect_swapped(action, "activate", G_CALLBACK(on_track_action), self);
    g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(action));
    gtk_widget_insert_action_group(GTK_WIDGET(self), "file", G_ACTION_GROUP(actions));
    descant_add_shortcuts(GTK_WIDGET(self), N_("Playback"), shortcuts, G_N_ELEMENTS(shortcuts));
}

GtkWidget *descant_transport_bar_new(DescantSettings *settings, DescantShutdown *shutdown,
                                     DescantPlayback *playback, DescantResults *results)
{
    DescantTransportBar *self = g_object_new(DESCANT_TYPE_TRANSPORT_BAR, nullptr);
    self->playback = g_object_ref(playback);

    adw_bin_set_child(self->timeline, descant_timeline_new(settings, shutdown, playback, results));
    gtk_adjustment_set_value(self->singers_formant, descant_get_demo_voice().singers_formant);
    g_signal_connect_object(self->singers_formant, "value-changed", G_CALLBACK(on_singers_formant_changed),
                            self, G_CONNECT_SWAPPED);
    g_signal_connect(self->mute_button, "toggled", G_CALLBACK(update_mute_icon), nullptr);
    g_object_bind_property(playback, "audible", self->mute_button, "active",
                           G_BINDING_BIDIRECTIONAL | G_BINDING_INVERT_BOOLEAN | G_BINDING_SYNC_CREATE);
    g_signal_connect_object(playback, "source-changed", G_CALLBACK(update_track_button), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "source-changed", G_CALLBACK(update_controls), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "status-changed", G_CALLBACK(update_controls), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "updated", G_CALLBACK(update_time_label), self, G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}
