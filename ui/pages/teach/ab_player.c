#include "ui/pages/teach/ab_player.h"

#include <glib/gi18n.h>

#include "audio/ab_source.h"
#include "audio/decoder.h"
#include "report/plot/performance_plot.h"
#include "ui/pages/teach/tool_window.h"
#include "ui/widgets/shortcuts.h"

constexpr int POLL_INTERVAL_MS = 40;

struct _DescantAbPlayer {
    GtkBox parent_instance;
    DescantMessages *messages;
    DescantPlayback *playback;
    DescantPerformance *performances[2];
    DescantAbControl *control; /* nullptr unless playing */
    GCancellable *open_cancellable;
    guint poll_id;
    double position_s;
    GtkButton *play_button;
    GtkToggleButton *side_a_button, *side_b_button;
    GtkLabel *caption;
};

G_DEFINE_FINAL_TYPE(DescantAbPlayer, descant_ab_player, GTK_TYPE_BOX)

static guint position_changed_signal;

static const DescantShortcut shortcuts[] = {
    {"<Control>space|p", "ab.play", N_("Play or pause")},
    {"a", "ab.select-side(0)", N_("Hear A")},
    {"b", "ab.select-side(1)", N_("Hear B")},
    {"<Alt>Left", "ab.skip(-5)", N_("Back five seconds")},
    {"<Alt>Right", "ab.skip(5)", N_("Forward five seconds")},
};

typedef struct {
    DescantPerformance *performances[2];
    DescantAbControl *control;
    double position_s;
} OpenRequest;

static void open_request_free(void *data)
{
    OpenRequest *request = data;
    descant_performance_unref(request->performances[0]);
    descant_performance_unref(request->performances[1]);
    descant_ab_control_unref(request->control);
    g_free(request);
}

static void compute_gains(DescantPerformance *const performances[2], float gains[2])
{
    descant_match_loudness((DescantLoudness[]){performances[0]->loudness, performances[1]->loudness}, gains);
}

static void open_in_thread(GTask *task, void *self [[maybe_unused]], void *data,
                           GCancellable *cancellable [[maybe_unused]])
{
    const OpenRequest *request = data;
    GError *error = nullptr;
    g_autoptr(DescantSource) source_a = descant_decoder_open(request->performances[0]->path, &error);
    DescantSource *source_b =
        source_a ? descant_decoder_open(request->performances[1]->path, &error) : nullptr;
    if (!source_b) {
        g_prefix_error(&error, _("Cannot open “%s”: "), request->performances[source_a != nullptr]->title);
        g_task_return_error(task, error);
        return;
    }
    float gains[2];
    compute_gains(request->performances, gains);
    const DescantAbSide inputs[] = {{g_steal_pointer(&source_a), request->performances[0]->start_s, gains[0]},
                                    {source_b, request->performances[1]->start_s, gains[1]}};
    g_task_return_pointer(task, descant_ab_source_new(inputs, request->position_s, request->control),
                          (GDestroyNotify)descant_source_free);
}

static void update_play_button(DescantAbPlayer *self)
{
    const char *label = self->control ? _("Pause") : _("Play");
    gtk_button_set_icon_name(self->play_button, self->control ? "media-playback-pause-symbolic"
                                                              : "media-playback-start-symbolic");
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->play_button), label);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->play_button), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                   -1);
}

static void stop_playback(DescantAbPlayer *self)
{
    if (self->poll_id && !descant_ab_control_is_finished(self->control))
        descant_live_play_cue(descant_playback_get_engine(self->playback), nullptr);
    g_cancellable_cancel(self->open_cancellable);
    g_clear_object(&self->open_cancellable);
    g_clear_handle_id(&self->poll_id, g_source_remove);
    g_clear_pointer(&self->control, descant_ab_control_unref);
    update_play_button(self);
}

static void set_position(DescantAbPlayer *self, double position_s)
{
    self->position_s = position_s;
    g_signal_emit(self, position_changed_signal, 0);
}

static gboolean poll_position(void *data)
{
    DescantAbPlayer *self = data;
    const bool finished = descant_ab_control_is_finished(self->control);
    set_position(self, finished ? NAN : descant_ab_control_get_position_s(self->control));
    if (finished)
        stop_playback(self);
    return G_SOURCE_CONTINUE;
}

static void on_opened(GObject *object, GAsyncResult *result, void *data [[maybe_unused]])
{
    DescantAbPlayer *self = DESCANT_AB_PLAYER(object);
    g_autoptr(GError) error = nullptr;
    DescantSource *source = g_task_propagate_pointer(G_TASK(result), &error);
    if (source) {
        if (descant_playback_get_source(self->playback) != DESCANT_PLAYBACK_SOURCE_MICROPHONE)
            descant_playback_set_paused(self->playback, true);
        descant_live_play_cue(descant_playback_get_engine(self->playback), source);
        self->poll_id = g_timeout_add(POLL_INTERVAL_MS, poll_position, self);
    } else if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
        stop_playback(self);
        descant_show_tool_window_toast(gtk_widget_get_root(GTK_WIDGET(self)), self->messages, error->message);
    }
}

static void on_side_toggled(DescantAbPlayer *self)
{
    if (self->control)
        descant_ab_control_select_side(self->control, gtk_toggle_button_get_active(self->side_b_button));
}

static void start_playback(DescantAbPlayer *self)
{
    stop_playback(self);
    if (!self->performances[1])
        return;
    self->control = descant_ab_control_new();
    self->open_cancellable = g_cancellable_new();
    on_side_toggled(self);
    update_play_button(self);
    const OpenRequest request = {
        {descant_performance_ref(self->performances[0]), descant_performance_ref(self->performances[1])},
        descant_ab_control_ref(self->control),
        fmax(self->position_s, 0)};
    g_autoptr(GTask) task = g_task_new(self, self->open_cancellable, on_opened, nullptr);
    g_task_set_task_data(task, g_memdup2(&request, sizeof request), open_request_free);
    g_task_run_in_thread(task, open_in_thread);
}

double descant_ab_player_get_position_s(DescantAbPlayer *self)
{
    g_return_val_if_fail(DESCANT_IS_AB_PLAYER(self), 0);
    return self->position_s;
}

void descant_ab_player_seek(DescantAbPlayer *self, double position_s)
{
    g_return_if_fail(DESCANT_IS_AB_PLAYER(self));
    if (!self->performances[1])
        return;
    set_position(self, fmin(fmax(position_s, 0),
                            descant_compute_melody_span(self->performances[0], self->performances[1]).end_s));
    if (self->control)
        start_playback(self);
}

static void on_play_action(GtkWidget *widget, const char *action [[maybe_unused]],
                           GVariant *parameter [[maybe_unused]])
{
    DescantAbPlayer *self = DESCANT_AB_PLAYER(widget);
    (self->control ? stop_playback : start_playback)(self);
}

static void on_select_side_action(GtkWidget *widget, const char *action [[maybe_unused]], GVariant *side)
{
    DescantAbPlayer *self = DESCANT_AB_PLAYER(widget);
    gtk_toggle_button_set_active(g_variant_get_int32(side) ? self->side_b_button : self->side_a_button, TRUE);
    if (!self->control)
        start_playback(self);
}

static void on_skip_action(GtkWidget *widget, const char *action [[maybe_unused]], GVariant *seconds)
{
    DescantAbPlayer *self = DESCANT_AB_PLAYER(widget);
    descant_ab_player_seek(self, fmax(self->position_s, 0) + g_variant_get_int32(seconds));
}

static void clear_performances(DescantAbPlayer *self)
{
    g_clear_pointer(&self->performances[0], descant_performance_unref);
    g_clear_pointer(&self->performances[1], descant_performance_unref);
}

void descant_ab_player_set_performances(DescantAbPlayer *self, DescantMessages *messages,
                                        DescantPlayback *playback, DescantPerformance *const performances[2])
{
    g_return_if_fail(DESCANT_IS_AB_PLAYER(self));
    stop_playback(self);
    clear_performances(self);
    g_set_object(&self->messages, messages);
    g_set_object(&self->playback, playback);
    set_position(self, NAN);
    gtk_widget_set_visible(GTK_WIDGET(self), performances[0] && performances[1]);
    if (!performances[0] || !performances[1])
        return;
    self->performances[0] = descant_performance_ref(performances[0]);
    self->performances[1] = descant_performance_ref(performances[1]);
    float gains[2];
    compute_gains(performances, gains);
    const double gain_difference_db = 20 * log10f(gains[1] / gains[0]);
    g_autofree char *caption =
        fabs(gain_difference_db) < 0.5
            ? g_strdup(_("The two are equally loud."))
            : g_strdup_printf(_("Played at matched loudness: %s was recorded %.0f dB quieter than %s."),
                              gain_difference_db > 0 ? "B" : "A", fabs(gain_difference_db),
                              gain_difference_db > 0 ? "A" : "B");
    gtk_label_set_text(self->caption, caption);
}

static void descant_ab_player_unmap(GtkWidget *widget)
{
    stop_playback(DESCANT_AB_PLAYER(widget));
    GTK_WIDGET_CLASS(descant_ab_player_parent_class)->unmap(widget);
}

static void descant_ab_player_finalize(GObject *object)
{
    clear_performances(DESCANT_AB_PLAYER(object));
    g_clear_object(&DESCANT_AB_PLAYER(object)->playback);
    g_clear_object(&DESCANT_AB_PLAYER(object)->messages);
    G_OBJECT_CLASS(descant_ab_player_parent_class)->finalize(object);
}

static void descant_ab_player_class_init(DescantAbPlayerClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_ab_player_finalize;
    widget_class->unmap = descant_ab_player_unmap;
    position_changed_signal = g_signal_new("position-changed", DESCANT_TYPE_AB_PLAYER, G_SIGNAL_RUN_LAST, 0,
                                           nullptr, nullptr, nullptr, G_TYPE_NONE, 0);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/ab_player.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantAbPlayer, play_button);
    gtk_widget_class_bind_template_child(widget_class, DescantAbPlayer, side_a_button);
    gtk_widget_class_bind_template_child(widget_class, DescantAbPlayer, side_b_button);
    gtk_widget_class_bind_template_child(widget_class, DescantAbPlayer, caption);
    gtk_widget_class_bind_template_callback(widget_class, on_side_toggled);
    gtk_widget_class_install_action(widget_class, "ab.play", nullptr, on_play_action);
    gtk_widget_class_install_action(widget_class, "ab.select-side", "i", on_select_side_action);
    gtk_widget_class_install_action(widget_class, "ab.skip", "i", on_skip_action);
}

static void descant_ab_player_init(DescantAbPlayer *self)
{
    self->position_s = NAN;
    gtk_widget_init_template(GTK_WIDGET(self));
    descant_add_shortcuts(GTK_WIDGET(self), N_("Compare"), shortcuts, G_N_ELEMENTS(shortcuts));
}
