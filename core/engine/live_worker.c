#include "audio/stream.h"
#include "engine/live_private.h"

constexpr int BLOCK_SAMPLES = DESCANT_OUTPUT_BLOCK_SAMPLES;
constexpr int BLOCK_US = G_USEC_PER_SEC / DESCANT_TRANSFERS_PER_S;
constexpr int OUTPUT_QUEUE_SAMPLES = 6 * BLOCK_SAMPLES;     /* target fill level of the output queue */
constexpr int OUTPUT_IDLE_TIMEOUT_US = 10 * G_USEC_PER_SEC; /* avoids reopening the device for the next cue */
constexpr int MAX_CATCH_UP_US = G_USEC_PER_SEC / 2;
constexpr double idle_timeout_s = 0.25;

typedef struct {
    DescantLive *live;
    WorkerRequest request;
    DescantTransport transport;
    DescantCaptureAligner *aligner;
    gint64 next_sample_index; /* the end of the last block */
    size_t lost_sample_count;
    gint64 next_block_us, output_close_time_us;
    bool is_output_open;
    DescantEchoCanceller *canceller;
    float canceled[DESCANT_MAX_INPUT_BLOCK_SAMPLES + DESCANT_ECHO_MAX_LAG_SAMPLES];
} Worker;

static const float silence[DESCANT_MAX_INPUT_BLOCK_SAMPLES];

/* Advances the analyzer's clock over the samples by which the canceller lags. */
static void flush_canceller(Worker *worker)
{
    DescantLive *live = worker->live;
    const size_t count = descant_echo_canceller_flush(worker->canceller, worker->canceled);
    if (count == 0)
        return;
    pthread_mutex_lock(&live->analyzer_lock);
    descant_queued_analyzer_push(live->analyzer, worker->canceled, count, worker->request.tuning);
    pthread_mutex_unlock(&live->analyzer_lock);
}

/* Assigns @block its position on the clock, and passes it to the taps and the analyzer, which is
 * @lag_samples behind the block's start. */
static void analyze_block(Worker *worker, DescantLiveBlock *block, size_t lag_samples)
{
    DescantLive *live = worker->live;
    pthread_mutex_lock(&live->analyzer_lock);
    if (block->gap_sample_count > 0)
        descant_queued_analyzer_skip_to(live->analyzer,
                                        worker->next_sample_index + (gint64)block->gap_sample_count,
                                        worker->request.tuning);
    block->first_sample_index =
        llround(descant_queued_analyzer_get_clock_s(live->analyzer) * DESCANT_RATE_HZ) + (gint64)lag_samples;
    for (guint i = 0; i < live->taps->len; i++) {
        const Tap *tap = &g_array_index(live->taps, Tap, i);
        tap->func(tap->data, block);
    }
    if (block->analyzed_sample_count > 0)
        descant_queued_analyzer_push(live->analyzer, block->analyzed, block->analyzed_sample_count,
                                     worker->request.tuning);
    pthread_mutex_unlock(&live->analyzer_lock);
    worker->next_sample_index = block->first_sample_index + (gint64)block->sample_count;
    worker->lost_sample_count += block->gap_sample_count;
}

static void analyze_source_samples(Worker *worker, const float *samples, size_t count, const float *playback,
                                   double source_position_s)
{
    DescantLiveBlock block = {.sample_count = count,
                              .mono = samples,
                              .playback = playback,
                              .round_trip_s = NAN,
                              .analyzed = samples,
                              .analyzed_sample_count = count,
                              .source_position_s = source_position_s};
    analyze_block(worker, &block, 0);
}

static void analyze_captured_block(Worker *worker, DescantLiveBlock *block)
{
    if (block->gap_sample_count > 0)
        flush_canceller(worker);
    const size_t lag_samples = descant_echo_canceller_get_lag_samples(worker->canceller);
    block->analyzed = worker->canceled;
    block->analyzed_sample_count = descant_echo_canceller_process(
        worker->canceller, block->mono, worker->request.headphones ? silence : block->playback,
        block->sample_count, worker->canceled);
    block->round_trip_s = descant_echo_canceller_get_estimate(worker->canceller).delay_s;
    analyze_block(worker, block, lag_samples);
}

static void restart_analysis(Worker *worker)
{
    DescantLive *live = worker->live;
    flush_canceller(worker);
    descant_echo_canceller_reset(worker->canceller);
    pthread_mutex_lock(&live->analyzer_lock);
    descant_queued_analyzer_restart(live->analyzer);
    pthread_mutex_unlock(&live->analyzer_lock);
}

static void process_input(Worker *worker)
{
    if (worker->request.mode != ANALYZE_INPUT)
        return;
    DescantLiveBlock *block;
    while ((block = descant_capture_aligner_read(worker->aligner, worker->request.input_count)))
        analyze_captured_block(worker, block);
    if (descant_devices_get_status(worker->live->devices).input == DESCANT_DEVICE_LOST)
        restart_analysis(worker);
}

static void play_block(Worker *worker, bool is_output_open)
{
    DescantOutputBlock mix;
    float source_samples[BLOCK_SAMPLES];
    const bool is_source_analyzed =
        worker->request.mode == ANALYZE_SOURCE && descant_transport_is_source_running(&worker->transport);
    const size_t source_count = descant_transport_render(&worker->transport, &mix, source_samples);
    if (is_source_analyzed && source_count > 0)
        analyze_source_samples(worker, source_samples, source_count, mix.samples, mix.source_position_s);
    if (is_source_analyzed && worker->transport.ended)
        restart_analysis(worker);
    if (is_output_open)
        descant_devices_write_output(worker->live->devices, &mix);
}

static bool is_playing(const Worker *worker)
{
    return worker->transport.cue || descant_transport_is_source_running(&worker->transport);
}

/* Playback is clocked by the output device if it is open, otherwise by the monotonic clock. */
static void process_output(Worker *worker)
{
    const gint64 now_us = g_get_monotonic_time();
    const bool playing = is_playing(worker);
    if (worker->transport.cue || (playing && worker->transport.controls.audible))
        worker->output_close_time_us = now_us + OUTPUT_IDLE_TIMEOUT_US;
    descant_devices_request_output(worker->live->devices, now_us < worker->output_close_time_us);

    const DescantDeviceStatus status = descant_devices_get_status(worker->live->devices);
    const bool is_open = status.output == DESCANT_DEVICE_OPEN;
    /* The next stream has another delay, and may reach other loudspeakers. */
    if (worker->is_output_open && !is_open)
        descant_echo_canceller_reset(worker->canceller);
    worker->is_output_open = is_open;
    descant_echo_canceller_set_output_latency(worker->canceller, fmax(status.output_latency_s, 0));
    if (!playing || is_open || status.output == DESCANT_DEVICE_OPENING)
        worker->next_block_us = now_us;
    if (playing && is_open)
        for (size_t queued_count = status.output_queued_samples; queued_count < OUTPUT_QUEUE_SAMPLES;
             queued_count += BLOCK_SAMPLES)
            play_block(worker, true);
    worker->next_block_us = MAX(worker->next_block_us, now_us - MAX_CATCH_UP_US);
    for (; worker->next_block_us < now_us; worker->next_block_us += BLOCK_US)
        play_block(worker, false);
}

/* The requesting functions publish their own effect, which the worker must not overwrite before it has
 * consumed the request. The caller holds the lock. */
static void publish_status(const Worker *worker, const WorkerRequest *request, WorkerStatus *status)
{
    const DescantTransport *transport = &worker->transport;
    status->clock_s = (double)worker->next_sample_index / DESCANT_RATE_HZ;
    status->lost_input_s = descant_samples_to_seconds(worker->lost_sample_count);
    status->echo_mode = descant_echo_canceller_get_mode(worker->canceller);
    status->round_trip_s = descant_echo_canceller_get_estimate(worker->canceller).delay_s;
    if (!request->cue_pending)
        status->cue_playing = transport->cue != nullptr;
    if (!request->seek_pending) {
        status->position_s = transport->position_s;
        status->length_s = transport->source ? transport->source->length_s : 0;
        status->ended = transport->ended;
    }
}

/* Analyzes the audio that precedes the position of a paused source, so that the views show that position. */
static void analyze_seek_preview(Worker *worker)
{
    constexpr size_t preview_samples = 3 * DESCANT_RATE_HZ / 2; /* the gate's delay plus 10 predictions */
    DescantSource *source = worker->transport.source;
    const double position_s = worker->transport.position_s;
    const size_t available_count = MIN(descant_seconds_to_samples(position_s), preview_samples);
    restart_analysis(worker);
    source->seek(source, MAX(position_s - descant_samples_to_seconds(available_count), 0));
    for (size_t remaining_count = preview_samples, count; remaining_count > 0; remaining_count -= count) {
        float samples[BLOCK_SAMPLES] = {};
        const bool is_before_start = remaining_count > available_count;
        count =
            MIN(is_before_start ? remaining_count - available_count : remaining_count, (size_t)BLOCK_SAMPLES);
        if (!is_before_start)
            source->read(source, samples, count);
        analyze_source_samples(worker, samples, count, silence, NAN);
    }
}

static void sync_worker_state(Worker *worker)
{
    DescantLive *live = worker->live;
    WorkerRequest *request = &live->request;
    pthread_mutex_lock(&live->lock);
    publish_status(worker, request, &live->worker_status);
    const bool has_headphones_changed = request->headphones != worker->request.headphones;
    worker->request = *request;
    request->restart_pending = request->source_pending = request->cue_pending = request->seek_pending = false;
    request->source = request->cue = nullptr;
    pthread_mutex_unlock(&live->lock);

    worker->transport.controls = worker->request.controls;
    if (has_headphones_changed)
        descant_echo_canceller_reset(worker->canceller);
    if (worker->request.restart_pending) {
        restart_analysis(worker);
        descant_capture_aligner_reset(worker->aligner);
    }
    if (worker->request.cue_pending)
        descant_transport_set_cue(&worker->transport, worker->request.cue);
    if (worker->request.source_pending)
        descant_transport_set_source(&worker->transport, worker->request.source);
    if (!worker->request.seek_pending)
        return;
    descant_transport_seek(&worker->transport, worker->request.position_s);
    const DescantSource *source = worker->transport.source;
    if (worker->request.mode == ANALYZE_SOURCE && worker->request.controls.paused && source && source->seek)
        analyze_seek_preview(worker);
}

void *descant_live_run_worker(void *data)
{
    DescantLive *live = data;
    Worker worker = {.live = live,
                     .aligner = descant_capture_aligner_new(live->devices),
                     .canceller = descant_echo_canceller_new(nullptr)};
    for (sync_worker_state(&worker); !worker.request.quit; sync_worker_state(&worker)) {
        process_input(&worker);
        process_output(&worker);
        sync_worker_state(&worker);
        descant_streams_wait(is_playing(&worker) ? 1.0 / DESCANT_TRANSFERS_PER_S : idle_timeout_s);
    }
    descant_transport_clear(&worker.transport);
    descant_echo_canceller_free(worker.canceller);
    descant_capture_aligner_free(worker.aligner);
    return nullptr;
}
