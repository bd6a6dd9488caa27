#include "engine/live.h"

#include "audio/stream.h"
#include "engine/live_private.h"

DescantLive *descant_live_new(void)
{
    DescantLive *live = g_new0(DescantLive, 1);
    live->devices = descant_devices_new();
    live->analyzer = descant_queued_analyzer_new();
    live->taps = g_array_new(FALSE, FALSE, sizeof(Tap));
    live->request.tuning = DESCANT_TUNING_DEFAULT;
    live->worker_status.round_trip_s = NAN;
    pthread_mutex_init(&live->lock, nullptr);
    pthread_mutex_init(&live->analyzer_lock, nullptr);
    if (pthread_create(&live->thread, nullptr, descant_live_run_worker, live) != 0)
        g_error("pthread_create() failed for the live worker thread");
    pthread_setname_np(live->thread, "descant-worker");
    return live;
}

/* Returns: (transfer none): writable until unlock_request(). */
static WorkerRequest *lock_request(DescantLive *live)
{
    pthread_mutex_lock(&live->lock);
    return &live->request;
}

static void unlock_request(DescantLive *live)
{
    pthread_mutex_unlock(&live->lock);
    descant_streams_wake();
}

void descant_live_free(DescantLive *live)
{
    lock_request(live)->quit = true;
    unlock_request(live);
    pthread_join(live->thread, nullptr);
    descant_devices_free(live->devices);
    descant_queued_analyzer_free(live->analyzer);
    g_array_unref(live->taps);
    g_free(live);
}

void descant_live_poll(DescantLive *live, const DescantSink *sink)
{
    g_return_if_fail(live != nullptr);
    descant_queued_analyzer_poll(live->analyzer, sink);
}

static DescantLiveState compute_live_state(const WorkerRequest *request, const WorkerStatus *worker_status,
                                           DescantDeviceState input)
{
    static const DescantLiveState state_by_input[] = {
        [DESCANT_DEVICE_CLOSED] = DESCANT_LIVE_CONNECTING,
        [DESCANT_DEVICE_OPENING] = DESCANT_LIVE_CONNECTING,
        [DESCANT_DEVICE_OPEN] = DESCANT_LIVE_CAPTURING,
        [DESCANT_DEVICE_MISSING] = DESCANT_LIVE_NO_MICROPHONE,
        [DESCANT_DEVICE_LOST] = DESCANT_LIVE_INPUT_LOST,
    };
    if (request->mode == ANALYZE_SOURCE)
        return request->controls.paused || worker_status->ended ? DESCANT_LIVE_PAUSED : DESCANT_LIVE_PLAYING;
    return request->mode == ANALYZE_INPUT ? state_by_input[input] : DESCANT_LIVE_IDLE;
}

DescantLiveStatus descant_live_get_status(DescantLive *live)
{
    g_return_val_if_fail(live != nullptr, (DescantLiveStatus){});
    const DescantDeviceStatus device_status = descant_devices_get_status(live->devices);
    pthread_mutex_lock(&live->lock);
    const DescantEchoMode echo_mode =
        live->request.mode == ANALYZE_INPUT ? live->worker_status.echo_mode : DESCANT_ECHO_BYPASSED;
    DescantLiveStatus status = {
        .state = compute_live_state(&live->request, &live->worker_status, device_status.input),
        .input_is_fallback = device_status.input_is_fallback,
        .input_rate_hz = device_status.input_rate_hz,
        .input_channel_count = device_status.input_channel_count,
        .inputs_serial = device_status.inputs_serial,
        .overrun_count = device_status.overrun_count,
        .clock_s = live->worker_status.clock_s,
        .lost_input_s = live->worker_status.lost_input_s,
        .output_latency_s = device_status.output_latency_s,
        .source_playing =
            live->worker_status.has_source && !live->request.controls.paused && !live->worker_status.ended,
        .position_s = live->worker_status.position_s,
        .length_s = live->worker_status.length_s,
        .cue_playing = live->worker_status.cue_playing,
        .input_muted = echo_mode == DESCANT_ECHO_MUTED,
        .echo_expected = echo_mode != DESCANT_ECHO_BYPASSED,
        .round_trip_s = live->worker_status.round_trip_s,
        .output_unavailable =
            device_status.output == DESCANT_DEVICE_MISSING || device_status.output == DESCANT_DEVICE_LOST,
    };
    pthread_mutex_unlock(&live->lock);
    g_strlcpy(status.input_label, device_status.input_label, sizeof status.input_label);
    return status;
}

GPtrArray *descant_live_dup_inputs(DescantLive *live)
{
    g_return_val_if_fail(live != nullptr, nullptr);
    return descant_devices_dup_inputs(live->devices);
}

static void request_seek(DescantLive *live, double position_s)
{
    live->request.seek_pending = true;
    live->worker_status.position_s = live->request.position_s = MAX(position_s, 0);
    live->worker_status.ended = false;
}

/* The caller holds the lock. @source: (transfer full) (nullable) */
static void request_source(DescantLive *live, DescantSource *source, double start_s, bool audible)
{
    WorkerRequest *request = &live->request;
    g_clear_pointer(&request->source, descant_source_free);
    request->source = source;
    request->source_pending = true;
    request->controls = (DescantTransportControls){.audible = audible};
    live->worker_status.has_source = source != nullptr;
    live->worker_status.length_s = source ? source->length_s : 0;
    request_seek(live, start_s);
}

static void set_mode(DescantLive *live, AnalysisMode mode, DescantSource *source, double start_s,
                     bool audible)
{
    WorkerRequest *request = lock_request(live);
    if (mode != ANALYZE_INPUT || request->mode != ANALYZE_INPUT) {
        request->mode = mode;
        request->restart_pending = true;
        request_source(live, source, start_s, audible);
    }
    unlock_request(live);
}

void descant_live_stop(DescantLive *live)
{
    g_return_if_fail(live != nullptr);
    descant_devices_request_inputs(live->devices, nullptr, 0);
    set_mode(live, ANALYZE_NOTHING, nullptr, 0, false);
}

void descant_live_start_capture(DescantLive *live, const char *input_name, int channel)
{
    descant_live_start_capture_from(live, &(DescantInputRequest){.name = input_name, .channel = channel}, 1);
}

void descant_live_start_capture_from(DescantLive *live, const DescantInputRequest *requests,
                                     size_t request_count)
{
    g_return_if_fail(live != nullptr && requests != nullptr);
    g_return_if_fail(request_count > 0 && request_count <= DESCANT_MAX_INPUT_DEVICES);
    descant_devices_request_inputs(live->devices, requests, request_count);
    lock_request(live)->input_count = request_count;
    unlock_request(live);
    set_mode(live, ANALYZE_INPUT, nullptr, 0, false);
}

void descant_live_play_source(DescantLive *live, DescantSource *source, double start_s, bool audible)
{
    g_return_if_fail(live != nullptr);
    descant_devices_request_inputs(live->devices, nullptr, 0);
    set_mode(live, ANALYZE_SOURCE, source, start_s, audible);
}

void descant_live_play_accompaniment(DescantLive *live, DescantSource *source, double start_s)
{
    g_return_if_fail(live != nullptr);
    WorkerRequest *request = lock_request(live);
    if (request->mode == ANALYZE_SOURCE) {
        request->mode = ANALYZE_NOTHING;
        request->restart_pending = true;
    }
    request_source(live, source, start_s, true);
    unlock_request(live);
}

void descant_live_set_paused(DescantLive *live, bool paused)
{
    g_return_if_fail(live != nullptr);
    lock_request(live)->controls.paused = paused;
    if (!paused && live->worker_status.ended)
        request_seek(live, live->request.controls.loop.start_s);
    unlock_request(live);
}

void descant_live_set_audible(DescantLive *live, bool audible)
{
    g_return_if_fail(live != nullptr);
    lock_request(live)->controls.audible = audible;
    unlock_request(live);
}

void descant_live_seek(DescantLive *live, double position_s)
{
    g_return_if_fail(live != nullptr);
    WorkerRequest *request = lock_request(live);
    request->controls.paused |= live->worker_status.ended;
    request_seek(live, position_s);
    unlock_request(live);
}

void descant_live_set_loop(DescantLive *live, DescantSpan loop)
{
    g_return_if_fail(live != nullptr);
    lock_request(live)->controls.loop = loop;
    unlock_request(live);
}

void descant_live_play_cue(DescantLive *live, DescantSource *cue)
{
    g_return_if_fail(live != nullptr);
    WorkerRequest *request = lock_request(live);
    g_clear_pointer(&request->cue, descant_source_free);
    request->cue = cue;
    request->cue_pending = true;
    live->worker_status.cue_playing = cue != nullptr;
    unlock_request(live);
}

void descant_live_set_headphones(DescantLive *live, bool headphones)
{
    g_return_if_fail(live != nullptr);
    lock_request(live)->headphones = headphones;
    unlock_request(live);
}

void descant_live_set_tuning(DescantLive *live, DescantTuning tuning)
{
    g_return_if_fail(live != nullptr);
    lock_request(live)->tuning = tuning;
    unlock_request(live);
}

void descant_live_set_user_model(DescantLive *live, const DescantModel *user_model)
{
    g_return_if_fail(live != nullptr);
    pthread_mutex_lock(&live->analyzer_lock);
    descant_queued_analyzer_set_user_model(live->analyzer, user_model);
    pthread_mutex_unlock(&live->analyzer_lock);
}

void descant_live_add_tap(DescantLive *live, DescantTapFunc func, void *data)
{
    g_return_if_fail(live != nullptr);
    pthread_mutex_lock(&live->analyzer_lock);
    g_array_append_vals(live->taps, &(Tap){func, data}, 1);
    pthread_mutex_unlock(&live->analyzer_lock);
}

void descant_live_remove_tap(DescantLive *live, DescantTapFunc func, void *data)
{
    g_return_if_fail(live != nullptr);
    pthread_mutex_lock(&live->analyzer_lock);
    for (guint i = live->taps->len; i-- > 0;) {
        const Tap *tap = &g_array_index(live->taps, Tap, i);
        if (tap->func == func && tap->data == data)
            g_array_remove_index(live->taps, i);
    }
    pthread_mutex_unlock(&live->analyzer_lock);
}
