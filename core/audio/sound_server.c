#include "audio/sound_server.h"

#include <math.h>
#include <pulse/pulseaudio.h>

#include "dsp/units.h"

constexpr int RESPONSE_TIMEOUT_US = 3 * G_USEC_PER_SEC;

struct DescantSoundServer {
    pa_mainloop *loop;
    pa_context *context;
    bool changed;
    /* Valid only during descant_sound_server_list_inputs(). */
    char *default_name;
    GPtrArray *inputs;
};

/* Runs one main loop iteration. Returns false if the connection failed or @deadline_us has passed. */
static bool dispatch_next_event(DescantSoundServer *server, gint64 deadline_us)
{
    const gint64 remaining_us = deadline_us - g_get_monotonic_time();
    return remaining_us > 0 && pa_mainloop_prepare(server->loop, (int)remaining_us) >= 0 &&
           pa_mainloop_poll(server->loop) >= 0 && pa_mainloop_dispatch(server->loop) >= 0 &&
           PA_CONTEXT_IS_GOOD(pa_context_get_state(server->context));
}

/* @operation: (transfer full) (nullable) */
static bool wait_for_operation(DescantSoundServer *server, pa_operation *operation)
{
    if (!operation)
        return false;
    const gint64 deadline_us = g_get_monotonic_time() + RESPONSE_TIMEOUT_US;
    while (pa_operation_get_state(operation) == PA_OPERATION_RUNNING)
        if (!dispatch_next_event(server, deadline_us))
            pa_operation_cancel(operation);
    const bool done = pa_operation_get_state(operation) == PA_OPERATION_DONE;
    pa_operation_unref(operation);
    return done;
}

static void on_subscription_event([[maybe_unused]] pa_context *context,
                                  [[maybe_unused]] pa_subscription_event_type_t event,
                                  [[maybe_unused]] uint32_t index, void *data)
{
    ((DescantSoundServer *)data)->changed = true;
}

DescantSoundServer *descant_sound_server_connect(bool *timed_out)
{
    g_return_val_if_fail(timed_out != nullptr, nullptr);
    *timed_out = false;
    g_autoptr(DescantSoundServer) server = g_new0(DescantSoundServer, 1);
    server->changed = true;
    server->loop = pa_mainloop_new();
    server->context = pa_context_new(pa_mainloop_get_api(server->loop), "Descant");
    if (!server->context || pa_context_connect(server->context, nullptr, PA_CONTEXT_NOAUTOSPAWN, nullptr) < 0)
        return nullptr;
    const gint64 deadline_us = g_get_monotonic_time() + RESPONSE_TIMEOUT_US;
    while (pa_context_get_state(server->context) != PA_CONTEXT_READY) {
        if (!dispatch_next_event(server, deadline_us)) {
            *timed_out = PA_CONTEXT_IS_GOOD(pa_context_get_state(server->context));
            return nullptr;
        }
    }
    pa_context_set_subscribe_callback(server->context, on_subscription_event, server);
    const pa_subscription_mask_t subscription_mask =
        PA_SUBSCRIPTION_MASK_SOURCE | PA_SUBSCRIPTION_MASK_SERVER;
    return wait_for_operation(server,
                              pa_context_subscribe(server->context, subscription_mask, nullptr, nullptr))
               ? g_steal_pointer(&server)
               : nullptr;
}

void descant_sound_server_free(DescantSoundServer *server)
{
    if (server->context) {
        pa_context_disconnect(server->context);
        pa_context_unref(server->context);
    }
    pa_mainloop_free(server->loop);
    g_free(server);
}

bool descant_sound_server_has_changes(DescantSoundServer *server)
{
    g_return_val_if_fail(server != nullptr, false);
    while (pa_mainloop_iterate(server->loop, false, nullptr) > 0)
        continue;
    return server->changed || pa_context_get_state(server->context) != PA_CONTEXT_READY;
}

static void on_server_info([[maybe_unused]] pa_context *context, const pa_server_info *info, void *data)
{
    ((DescantSoundServer *)data)->default_name = g_strdup(info ? info->default_source_name : nullptr);
}

/* Without a microphone the server defaults to an output's monitor source, which would capture Descant's
 * playback. Monitors of virtual sinks are not excluded, because users create them to route audio into
 * applications. */
static bool is_output_monitor(const pa_source_info *info)
{
    return info->monitor_of_sink != PA_INVALID_INDEX &&
           (info->card != PA_INVALID_INDEX || g_strcmp0(info->monitor_of_sink_name, "auto_null") == 0);
}

static void on_source_info([[maybe_unused]] pa_context *context, const pa_source_info *info, int end_of_list,
                           void *data)
{
    DescantSoundServer *server = data;
    if (end_of_list || is_output_monitor(info))
        return;
    const char *serial = pa_proplist_gets(info->proplist, "object.serial");
    DescantInput input = {
        .name = (char *)info->name,
        .label = (char *)info->description,
        .rate_hz = (int)info->sample_spec.rate,
        .channel_count = info->sample_spec.channels,
        .is_default = g_strcmp0(info->name, server->default_name) == 0,
        .pipewire_serial = serial ? g_ascii_strtoull(serial, nullptr, 10) : 0,
    };
    static_assert(PA_CHANNELS_MAX <= DESCANT_MAX_CHANNELS);
    for (guint channel = 0; channel < info->channel_map.channels; channel++)
        input.channel_positions[channel] = (gint8)info->channel_map.map[channel];
    /* PipeWire lists a node before its format is known. */
    if (input.channel_count > 0)
        descant_inputs_add(server->inputs, input);
}

GPtrArray *descant_sound_server_list_inputs(DescantSoundServer *server)
{
    g_return_val_if_fail(server != nullptr, nullptr);
    g_autoptr(GPtrArray) inputs = server->inputs = descant_inputs_new();
    server->changed = false;
    const bool succeeded =
        wait_for_operation(server, pa_context_get_server_info(server->context, on_server_info, server)) &&
        wait_for_operation(server, pa_context_get_source_info_list(server->context, on_source_info, server));
    g_clear_pointer(&server->default_name, g_free);
    return succeeded ? g_steal_pointer(&inputs) : nullptr;
}

/* Waits until the server has read from @stream, because PipeWire reports no latency before that. */
static double query_sink_latency_s(DescantSoundServer *server, pa_stream *stream)
{
    constexpr int QUERY_INTERVAL_US = 10000;
    static const float silence[DESCANT_RATE_HZ / 10];
    const gint64 deadline_us = g_get_monotonic_time() + RESPONSE_TIMEOUT_US;
    while (pa_stream_get_state(stream) == PA_STREAM_CREATING)
        if (!dispatch_next_event(server, deadline_us))
            return NAN;
    if (pa_stream_write(stream, silence, sizeof silence, nullptr, 0, PA_SEEK_RELATIVE) < 0)
        return NAN;
    while (g_get_monotonic_time() < deadline_us &&
           wait_for_operation(server, pa_stream_update_timing_info(stream, nullptr, nullptr))) {
        const pa_timing_info *timing = pa_stream_get_timing_info(stream);
        if (timing && timing->read_index > 0)
            return (double)timing->sink_usec / G_USEC_PER_SEC;
        g_usleep(QUERY_INTERVAL_US);
    }
    return NAN;
}

/* PortAudio does not expose its stream's timing, and PipeWire reports a latency of 0 in the sink information,
 * so this opens a temporary, silent stream. */
double descant_sound_server_measure_output_latency_s(DescantSoundServer *server)
{
    g_return_val_if_fail(server != nullptr, NAN);
    const pa_sample_spec format = {PA_SAMPLE_FLOAT32NE, DESCANT_RATE_HZ, 1};
    const pa_buffer_attr buffering = {.maxlength = UINT32_MAX,
                                      .tlength = UINT32_MAX,
                                      .prebuf = 0,
                                      .minreq = UINT32_MAX,
                                      .fragsize = UINT32_MAX};
    pa_stream *stream = pa_stream_new(server->context, "Latency measurement", &format, nullptr);
    if (!stream)
        return NAN;
    double latency_s = NAN;
    if (pa_stream_connect_playback(stream, nullptr, &buffering, PA_STREAM_NOFLAGS, nullptr, nullptr) == 0) {
        latency_s = query_sink_latency_s(server, stream);
        pa_stream_disconnect(stream);
    }
    pa_stream_unref(stream);
    return latency_s;
}
