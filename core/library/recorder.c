#include "library/recorder.h"

#include <glib/gi18n-lib.h>
#include <stdatomic.h>

#include "base/error.h"
#include "dsp/units.h"
#include "library/take_writer.h"
#include "library/worker.h"

/* 44 s: covers DESCANT_RECENT_S and is the longest tolerated disk stall. */
constexpr int CAPACITY_SAMPLES = 1 << 21;
constexpr int BLOCK_SAMPLES = DESCANT_RATE_HZ / 10;
constexpr int POLL_INTERVAL_US = 40000;

typedef struct {
    DescantRecorder *recorder; /* (unowned) */
    DescantTake *take;
    guint64 start_position;
    atomic_uint_fast64_t end_position; /* G_MAXUINT64 until stopped */
    int selected_channel;
    double saved_s;
    GError *error;
} Recording;

/* The ring buffer overwrites the oldest samples whether or not they have been read. */
struct DescantRecorder {
    _Atomic float *ring_buffer;          /* one plane per channel; unused planes never become resident */
    _Atomic guint8 *channel_counts;      /* for each position in the ring buffer */
    atomic_uint_fast64_t write_position; /* total samples pushed; all positions use this origin */
    guint64 recent_start_position;
    int selected_channel;
    /* (nullable): recent input has its own worker, because a take in progress occupies the other. */
    DescantWorker *worker, *recent_worker;
    Recording *current_recording; /* (nullable) (unowned) */
    DescantRecordedFunc on_recorded;
    void *data;
};

static _Atomic float *get_slot(const DescantRecorder *recorder, int channel, guint64 position)
{
    return &recorder->ring_buffer[(size_t)channel * CAPACITY_SAMPLES + position % CAPACITY_SAMPLES];
}

static int get_channel_count(const DescantRecorder *recorder, guint64 position)
{
    return atomic_load_explicit(&recorder->channel_counts[position % CAPACITY_SAMPLES], memory_order_relaxed);
}

void descant_recorder_push_block(void *recorder, const DescantLiveBlock *block)
{
    DescantRecorder *self = recorder;
    const float *channels[DESCANT_MAX_CHANNELS];
    int channel_count = 0;
    for (size_t input = 0; input < block->input_count; input++)
        for (int c = 0; c < block->inputs[input].channel_count && channel_count < DESCANT_MAX_CHANNELS; c++)
            channels[channel_count++] = block->inputs[input].channels[c];
    if (channel_count <= 1) {
        channels[0] = block->mono;
        channel_count = 1;
    }
    const guint64 position = atomic_load(&self->write_position);
    for (int c = 0; c < channel_count; c++)
        for (size_t i = 0; i < block->sample_count; i++)
            atomic_store_explicit(get_slot(self, c, position + i), channels[c][i], memory_order_relaxed);
    for (size_t i = 0; i < block->sample_count; i++)
        atomic_store_explicit(&self->channel_counts[(position + i) % CAPACITY_SAMPLES], (guint8)channel_count,
                              memory_order_relaxed);
    atomic_store(&self->write_position, position + block->sample_count);
}

static int find_max_channel_count(const DescantRecorder *recorder, guint64 position, guint64 end_position)
{
    int channel_count = 1;
    for (; position < end_position; position++)
        channel_count = MAX(channel_count, get_channel_count(recorder, position));
    return channel_count;
}

/* Fills @channel_count planes of BLOCK_SAMPLES in @planes, with silence where the input had fewer channels.
 */
static bool read_ring_buffer(const DescantRecorder *recorder, guint64 position, size_t sample_count,
                             int channel_count, float *planes, GError **error)
{
    const guint64 max_push_samples = DESCANT_RATE_HZ;
    for (int c = 0; c < channel_count; c++)
        for (size_t i = 0; i < sample_count; i++)
            planes[(size_t)c * BLOCK_SAMPLES + i] =
                c < get_channel_count(recorder, position + i)
                    ? atomic_load_explicit(get_slot(recorder, c, position + i), memory_order_relaxed)
                    : 0;
    if (atomic_load(&recorder->write_position) + max_push_samples > position + CAPACITY_SAMPLES)
        return descant_set_error(error, DESCANT_ERROR_FILE, _("the disk could not keep up"));
    return find_max_channel_count(recorder, position, position + sample_count) <= channel_count ||
           descant_set_error(error, DESCANT_ERROR_DEVICE, _("the number of channels changed"));
}

/* Returns the end of the available samples, which is @position only if the take ends there. */
static guint64 wait_for_samples(const Recording *recording, guint64 position)
{
    for (;; g_usleep(POLL_INTERVAL_US)) {
        const guint64 write_position = atomic_load(&recording->recorder->write_position),
                      end_position = atomic_load(&recording->end_position);
        if (write_position > position || end_position <= position)
            return MAX(MIN(write_position, end_position), position);
    }
}

static bool write_until_stopped(Recording *recording, DescantTakeWriter *writer, int channel_count,
                                GError **error)
{
    g_autofree float *planes = g_new(float, (size_t)channel_count *BLOCK_SAMPLES);
    const float *channels[DESCANT_MAX_CHANNELS];
    for (int c = 0; c < channel_count; c++)
        channels[c] = planes + (size_t)c * BLOCK_SAMPLES;
    for (guint64 position = recording->start_position;;) {
        const guint64 available_count = wait_for_samples(recording, position) - position;
        const size_t sample_count = MIN(available_count, BLOCK_SAMPLES);
        if (sample_count == 0)
            return true;
        if (!read_ring_buffer(recording->recorder, position, sample_count, channel_count, planes, error) ||
            !descant_take_writer_append_channels(writer, channels, sample_count, error))
            return false;
        position += sample_count;
    }
}

static void run_recording(void *job)
{
    Recording *recording = job;
    const int channel_count = find_max_channel_count(recording->recorder, recording->start_position,
                                                     wait_for_samples(recording, recording->start_position));
    const DescantTakeWriterOptions options = {
        .channel_count = channel_count,
        .selected_channel =
            recording->selected_channel < channel_count ? recording->selected_channel : DESCANT_ANY_CHANNEL,
    };
    g_autoptr(DescantTakeWriter) writer =
        descant_take_writer_open_full(recording->take, options, &recording->error);
    if (!writer)
        return;
    const bool write_ok = write_until_stopped(recording, writer, channel_count, &recording->error);
    (void)descant_take_writer_finish(writer, &recording->saved_s, write_ok ? &recording->error : nullptr);
}

static void on_recording_finished(void *job)
{
    Recording *recording = job;
    DescantRecorder *recorder = recording->recorder;
    if (recorder->current_recording == recording)
        recorder->current_recording = nullptr;
    recorder->on_recorded(recorder->data, recording->saved_s, recording->error);
    g_clear_error(&recording->error);
    g_object_unref(recording->take);
    g_free(recording);
}

DescantRecorder *descant_recorder_new(DescantRecordedFunc on_recorded, void *data)
{
    DescantRecorder *recorder = g_new0(DescantRecorder, 1);
    recorder->ring_buffer =
        g_malloc0_n((size_t)DESCANT_MAX_CHANNELS * CAPACITY_SAMPLES, sizeof *recorder->ring_buffer);
    recorder->channel_counts = g_malloc0_n(CAPACITY_SAMPLES, sizeof *recorder->channel_counts);
    recorder->selected_channel = DESCANT_ANY_CHANNEL;
    recorder->on_recorded = on_recorded;
    recorder->data = data;
    return recorder;
}

void descant_recorder_free(DescantRecorder *recorder)
{
    descant_recorder_finish(recorder);
    g_clear_pointer(&recorder->worker, descant_worker_free);
    g_clear_pointer(&recorder->recent_worker, descant_worker_free);
    g_free(recorder->channel_counts);
    g_free(recorder->ring_buffer);
    g_free(recorder);
}

void descant_recorder_select_channel(DescantRecorder *recorder, int channel)
{
    g_return_if_fail(recorder != nullptr && channel >= DESCANT_ANY_CHANNEL);
    recorder->selected_channel = channel;
}

static Recording *create_recording(DescantRecorder *recorder, const DescantTake *take, guint64 start_position,
                                   guint64 end_position)
{
    Recording *recording = g_new0(Recording, 1);
    recording->recorder = recorder;
    recording->take = descant_take_copy(take);
    recording->selected_channel = recorder->selected_channel;
    recording->start_position = start_position;
    atomic_init(&recording->end_position, end_position);
    return recording;
}

static void queue_recording(DescantWorker **worker, Recording *recording)
{
    if (!*worker)
        *worker = descant_worker_new(run_recording, on_recording_finished);
    descant_worker_push(*worker, recording);
}

void descant_recorder_start(DescantRecorder *recorder, const DescantTake *take)
{
    g_return_if_fail(recorder != nullptr && take != nullptr);
    descant_recorder_stop(recorder);
    recorder->current_recording =
        create_recording(recorder, take, atomic_load(&recorder->write_position), G_MAXUINT64);
    queue_recording(&recorder->worker, recorder->current_recording);
}

void descant_recorder_stop(DescantRecorder *recorder)
{
    g_return_if_fail(recorder != nullptr);
    if (recorder->current_recording)
        atomic_store(&recorder->current_recording->end_position, atomic_load(&recorder->write_position));
    recorder->current_recording = nullptr;
}

void descant_recorder_finish(DescantRecorder *recorder)
{
    g_return_if_fail(recorder != nullptr);
    descant_recorder_stop(recorder);
    if (recorder->worker)
        descant_worker_flush(recorder->worker);
    if (recorder->recent_worker)
        descant_worker_flush(recorder->recent_worker);
}

bool descant_recorder_is_recording(const DescantRecorder *recorder)
{
    g_return_val_if_fail(recorder != nullptr, false);
    return recorder->current_recording != nullptr;
}

double descant_recorder_get_duration_s(const DescantRecorder *recorder)
{
    g_return_val_if_fail(recorder != nullptr, 0);
    return recorder->current_recording
               ? descant_samples_to_seconds(atomic_load(&recorder->write_position) -
                                            recorder->current_recording->start_position)
               : 0;
}

void descant_recorder_clear_recent(DescantRecorder *recorder)
{
    g_return_if_fail(recorder != nullptr);
    recorder->recent_start_position = atomic_load(&recorder->write_position);
}

bool descant_recorder_save_recent(DescantRecorder *recorder, const DescantTake *take)
{
    g_return_val_if_fail(recorder != nullptr && take != nullptr, false);
    const guint64 write_position = atomic_load(&recorder->write_position);
    const size_t sample_count =
        MIN(write_position - recorder->recent_start_position, (guint64)DESCANT_RECENT_S * DESCANT_RATE_HZ);
    if (sample_count == 0)
        return false;
    Recording *recording = create_recording(recorder, take, write_position - sample_count, write_position);
    recording->take->time_us -= llround(descant_samples_to_seconds(sample_count) * G_USEC_PER_SEC);
    queue_recording(&recorder->recent_worker, recording);
    return true;
}
