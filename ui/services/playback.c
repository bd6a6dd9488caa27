#include "ui/services/playback.h"

#include "ui/services/playback_private.h"

constexpr int ACTIVE_POLL_INTERVAL_MS = 5;
constexpr int IDLE_POLL_INTERVAL_MS = 50;

G_DEFINE_FINAL_TYPE(DescantPlayback, descant_playback, G_TYPE_OBJECT)

enum {
    PROP_AUDIBLE = 1
};

static guint poll_signal, updated_signal, status_changed_signal;

static bool has_status_changed(const DescantLiveStatus *a, const DescantLiveStatus *b)
{
    return a->state != b->state || !g_str_equal(a->input_label, b->input_label) ||
           a->input_is_fallback != b->input_is_fallback || a->input_rate_hz != b->input_rate_hz ||
           a->input_channel_count != b->input_channel_count || a->inputs_serial != b->inputs_serial ||
           a->overrun_count != b->overrun_count || a->length_s != b->length_s ||
           a->cue_playing != b->cue_playing || a->input_muted != b->input_muted ||
           a->output_unavailable != b->output_unavailable;
}

static gboolean on_poll_timeout(void *data)
{
    g_autoptr(DescantPlayback) self = g_object_ref(data);
    descant_playback_poll_engine(self);
    return G_SOURCE_CONTINUE;
}

void descant_playback_refresh_status(DescantPlayback *self)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    const DescantLiveStatus previous_status = self->status;
    self->status = descant_live_get_status(self->engine);
    const bool is_active =
        self->status.state == DESCANT_LIVE_CAPTURING || self->status.state == DESCANT_LIVE_PLAYING;
    const guint poll_interval_ms = is_active ? ACTIVE_POLL_INTERVAL_MS : IDLE_POLL_INTERVAL_MS;
    if (poll_interval_ms != self->poll_interval_ms) {
        g_clear_handle_id(&self->poll_timeout_id, g_source_remove);
        self->poll_interval_ms = poll_interval_ms;
        self->poll_timeout_id = g_timeout_add(poll_interval_ms, on_poll_timeout, self);
    }
    if (has_status_changed(&previous_status, &self->status))
        g_signal_emit(self, status_changed_signal, 0);
    if (self->has_new_results || previous_status.position_s != self->status.position_s) {
        self->has_new_results = false;
        g_signal_emit(self, updated_signal, 0);
    }
}

void descant_playback_poll_engine(DescantPlayback *self)
{
    g_return_if_fail(DESCANT_IS_PLAYBACK(self));
    gboolean has_new_results = FALSE;
    g_signal_emit(self, poll_signal, 0, &has_new_results);
    self->has_new_results |= has_new_results;
    descant_playback_refresh_status(self);
}

DescantLive *descant_playback_get_engine(DescantPlayback *self)
{
    g_return_val_if_fail(DESCANT_IS_PLAYBACK(self), nullptr);
    return self->engine;
}

const DescantLiveStatus *descant_playback_get_status(DescantPlayback *self)
{
    g_return_val_if_fail(DESCANT_IS_PLAYBACK(self), nullptr);
    return &self->status;
}

static void apply_tuning(DescantPlayback *self)
{
    descant_live_set_tuning(self->engine, descant_settings_get_tuning(self->settings));
}

static void apply_headphones(DescantPlayback *self)
{
    descant_live_set_headphones(self->engine, descant_settings_get_headphones(self->settings));
}

static void on_setting_changed(DescantPlayback *self, const char *key)
{
    if (g_str_equal(key, "headphones"))
        apply_headphones(self);
    else if (g_str_has_prefix(key, "input-") && self->source == DESCANT_PLAYBACK_SOURCE_MICROPHONE &&
             self->status.state != DESCANT_LIVE_IDLE)
        descant_playback_open_input(self);
}

static void stop_engine(DescantPlayback *self)
{
    descant_cancel_and_clear(&self->file_cancellable);
    descant_live_play_cue(self->engine, nullptr);
    descant_live_stop(self->engine);
}

static void descant_playback_get_property(GObject *object, guint id [[maybe_unused]], GValue *value,
                                          GParamSpec *spec [[maybe_unused]])
{
    g_value_set_boolean(value, DESCANT_PLAYBACK(object)->audible);
}

static void descant_playback_set_property(GObject *object, guint id [[maybe_unused]], const GValue *value,
                                          GParamSpec *spec [[maybe_unused]])
{
    DescantPlayback *self = DESCANT_PLAYBACK(object);
    self->audible = g_value_get_boolean(value);
    descant_live_set_audible(self->engine, self->audible);
}

static void descant_playback_finalize(GObject *object)
{
    DescantPlayback *self = DESCANT_PLAYBACK(object);
    g_clear_handle_id(&self->poll_timeout_id, g_source_remove);
    descant_live_free(self->engine);
    g_free(self->path);
    g_free(self->title);
    g_strfreev(self->track_names);
    g_clear_object(&self->file_cancellable);
    descant_synth_control_unref(self->demo_control);
    g_object_unref(self->messages);
    g_object_unref(self->settings);
    G_OBJECT_CLASS(descant_playback_parent_class)->finalize(object);
}

static void descant_playback_class_init(DescantPlaybackClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->get_property = descant_playback_get_property;
    object_class->set_property = descant_playback_set_property;
    object_class->finalize = descant_playback_finalize;
    g_object_class_install_property(
        object_class, PROP_AUDIBLE,
        g_param_spec_boolean("audible", nullptr, nullptr, TRUE, G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS));
    poll_signal = g_signal_new("poll", DESCANT_TYPE_PLAYBACK, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr,
                               G_TYPE_BOOLEAN, 0);
    updated_signal = descant_register_signal(class, "updated", G_TYPE_NONE);
    status_changed_signal = descant_register_signal(class, "status-changed", G_TYPE_NONE);
    descant_register_signal(class, "source-changed", G_TYPE_NONE);
    descant_register_signal(class, "loop-changed", G_TYPE_NONE);
}

static void descant_playback_init(DescantPlayback *self)
{
    const DescantVoice voice = descant_get_demo_voice();
    self->demo_control = descant_synth_control_new(&voice);
    self->audible = true;
    self->engine = descant_live_new();
}

DescantPlayback *descant_playback_new(DescantSettings *settings, DescantMessages *messages,
                                      DescantShutdown *shutdown)
{
    DescantPlayback *self = g_object_new(DESCANT_TYPE_PLAYBACK, nullptr);
    self->settings = g_object_ref(settings);
    self->messages = g_object_ref(messages);
    g_signal_connect_object(settings, "notation-changed", G_CALLBACK(apply_tuning), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(descant_settings_get_gsettings(settings), "changed",
                            G_CALLBACK(on_setting_changed), self, G_CONNECT_SWAPPED);
    /* Runs after the pages' handlers, which may still use the engine. */
    g_signal_connect_object(shutdown, "started", G_CALLBACK(stop_engine), self,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
    apply_tuning(self);
    apply_headphones(self);
    descant_playback_refresh_status(self);
    return self;
}
