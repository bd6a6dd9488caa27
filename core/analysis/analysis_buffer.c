#include "analysis/analysis_buffer.h"

#include <string.h>

#include "analysis/clipping.h"
#include "base/parallel.h"
#include "dsp/vector.h"

constexpr int WIDEBAND_HOP = DESCANT_HOP_SAMPLES;
constexpr int NARROWBAND_HOP = DESCANT_NARROWBAND_HOP_SAMPLES;
constexpr int DECIMATION = WIDEBAND_HOP / NARROWBAND_HOP;
constexpr int TAPS_PER_PHASE = 31;
constexpr int FILTER_RADIUS = DECIMATION * (TAPS_PER_PHASE / 2); /* wideband samples before the center tap */
constexpr int FRAMES_PER_CHUNK = 50;

struct DescantAnalysisBuffer {
    size_t max_batch, capacity_frames;
    guint thread_count;
    float *wideband, *narrowband;
    DescantAnalysisFrame *frames;
    gint64 origin_frame; /* frame index at the start of all three arrays */
    gint64 sample_count; /* wideband samples appended so far */
    gint64 next_frame;   /* the first uninitialized frame; initially negative, to fill the lookahead */
    float taps[DECIMATION][TAPS_PER_PHASE];
    float dc_offset; /* the running mean subtracted from the narrowband signal */
};

/* A Blackman-windowed sinc with its -6 dB point at 8 kHz: aliases fall above 6.7 kHz. */
static void design_filter(DescantAnalysisBuffer *buffer)
{
    for (int phase = 0; phase < DECIMATION; phase++) {
        for (int k = 0; k < TAPS_PER_PHASE; k++) {
            const double n = k * DECIMATION + phase - FILTER_RADIUS, x = G_PI * n / DECIMATION;
            const double angle = G_PI * n / (FILTER_RADIUS + DECIMATION);
            const double window = 0.42 + 0.5 * cos(angle) + 0.08 * cos(2 * angle);
            buffer->taps[phase][k] = (float)((n == 0 ? 1 : sin(x) / x) * window / DECIMATION);
        }
    }
}

DescantAnalysisBuffer *descant_analysis_buffer_new(size_t max_batch_frames, guint thread_count)
{
    DescantAnalysisBuffer *buffer = g_new0(DescantAnalysisBuffer, 1);
    buffer->max_batch = max_batch_frames;
    buffer->thread_count = thread_count;
    /* The extra capacity amortizes the cost of compaction over several small batches. */
    buffer->capacity_frames =
        DESCANT_HISTORY_FRAMES + 2 * DESCANT_LOOKAHEAD_FRAMES + MAX(max_batch_frames, 100) + 1;
    buffer->wideband = g_new0(float, buffer->capacity_frames *WIDEBAND_HOP);
    buffer->narrowband = g_new0(float, buffer->capacity_frames *NARROWBAND_HOP);
    buffer->frames = g_new0(DescantAnalysisFrame, buffer->capacity_frames);
    buffer->origin_frame = -DESCANT_HISTORY_FRAMES;
    buffer->next_frame = 1 - DESCANT_LOOKAHEAD_FRAMES;
    for (gint64 index = buffer->origin_frame; index < 0; index++)
        *descant_analysis_buffer_get_frame(buffer, index) =
            (DescantAnalysisFrame){.index = index, .level_db = DESCANT_SILENCE_DB};
    design_filter(buffer);
    return buffer;
}

void descant_analysis_buffer_free(DescantAnalysisBuffer *buffer)
{
    g_free(buffer->wideband);
    g_free(buffer->narrowband);
    g_free(buffer->frames);
    g_free(buffer);
}

size_t descant_analysis_buffer_get_max_batch(const DescantAnalysisBuffer *buffer)
{
    g_return_val_if_fail(buffer != nullptr, 0);
    return buffer->max_batch;
}

guint descant_analysis_buffer_get_thread_count(const DescantAnalysisBuffer *buffer)
{
    g_return_val_if_fail(buffer != nullptr, 0);
    return buffer->thread_count;
}

const float *descant_analysis_buffer_get_wideband(const DescantAnalysisBuffer *buffer, gint64 index)
{
    g_return_val_if_fail(buffer != nullptr, nullptr);
    return buffer->wideband + (index - buffer->origin_frame) * WIDEBAND_HOP;
}

const float *descant_analysis_buffer_get_narrowband(const DescantAnalysisBuffer *buffer, gint64 index)
{
    g_return_val_if_fail(buffer != nullptr, nullptr);
    return buffer->narrowband + (index - buffer->origin_frame) * NARROWBAND_HOP;
}

DescantAnalysisFrame *descant_analysis_buffer_get_frame(const DescantAnalysisBuffer *buffer, gint64 index)
{
    g_return_val_if_fail(buffer != nullptr, nullptr);
    return buffer->frames + (index - buffer->origin_frame);
}

static void discard_old_frames(DescantAnalysisBuffer *buffer)
{
    const gint64 origin_frame = MAX(buffer->next_frame, 0) - DESCANT_HISTORY_FRAMES;
    const size_t retained_frames = DESCANT_HISTORY_FRAMES + DESCANT_LOOKAHEAD_FRAMES;
    memmove(buffer->wideband, descant_analysis_buffer_get_wideband(buffer, origin_frame),
            retained_frames * WIDEBAND_HOP * sizeof(float));
    memmove(buffer->narrowband, descant_analysis_buffer_get_narrowband(buffer, origin_frame),
            retained_frames * NARROWBAND_HOP * sizeof(float));
    memmove(buffer->frames, descant_analysis_buffer_get_frame(buffer, origin_frame),
            retained_frames * sizeof(DescantAnalysisFrame));
    buffer->origin_frame = origin_frame;
}

size_t descant_analysis_buffer_append(DescantAnalysisBuffer *buffer, const float *samples, size_t count)
{
    g_return_val_if_fail(buffer != nullptr, 0);
    count = MIN(count, buffer->max_batch * WIDEBAND_HOP);
    /* The last frame of capacity is reserved for the incomplete frame, which is moved whole. */
    if ((size_t)(buffer->sample_count - buffer->origin_frame * WIDEBAND_HOP) + count >
        (buffer->capacity_frames - 1) * WIDEBAND_HOP)
        discard_old_frames(buffer);
    float *end = buffer->wideband + (buffer->sample_count - buffer->origin_frame * WIDEBAND_HOP);
    if (samples)
        descant_copy_finite(end, samples, count);
    else
        memset(end, 0, count * sizeof *end);
    buffer->sample_count += (gint64)count;
    return count;
}

/* Returns the narrowband hop that first becomes available with frame @index. */
static float *get_newest_narrowband_hop(const DescantAnalysisBuffer *buffer, gint64 index)
{
    return buffer->narrowband + (index - buffer->origin_frame - 1) * NARROWBAND_HOP +
           DESCANT_NARROWBAND_LOOKAHEAD_SAMPLES;
}

DESCANT_VECTORIZED static void decimate_frame(const DescantAnalysisBuffer *buffer, gint64 index)
{
    const float *wideband = descant_analysis_buffer_get_wideband(buffer, index - 1) +
                            DECIMATION * DESCANT_NARROWBAND_LOOKAHEAD_SAMPLES - FILTER_RADIUS;
    float phases[DECIMATION][NARROWBAND_HOP + TAPS_PER_PHASE - 1];
    for (int i = 0; i < NARROWBAND_HOP + TAPS_PER_PHASE - 1; i++)
        for (int phase = 0; phase < DECIMATION; phase++)
            phases[phase][i] = wideband[i * DECIMATION + phase];

    /* With the cutoff at a third of the band, only the center tap of phase 0 is nonzero. */
    float sum[NARROWBAND_HOP];
    for (int i = 0; i < NARROWBAND_HOP; i++)
        sum[i] = buffer->taps[0][TAPS_PER_PHASE / 2] * phases[0][i + TAPS_PER_PHASE / 2];
    for (int k = 0; k < TAPS_PER_PHASE; k++)
        for (int i = 0; i < NARROWBAND_HOP; i++)
            sum[i] += buffer->taps[1][k] * phases[1][i + k] + buffer->taps[2][k] * phases[2][i + k];
    memcpy(get_newest_narrowband_hop(buffer, index), sum, sizeof sum);
}

static void prepare_frames(void *data, [[maybe_unused]] guint thread, size_t begin, size_t end)
{
    const DescantAnalysisBuffer *buffer = data;
    for (gint64 index = buffer->next_frame + (gint64)begin; index < buffer->next_frame + (gint64)end;
         index++) {
        decimate_frame(buffer, index);
        *descant_analysis_buffer_get_frame(buffer, index) =
            (DescantAnalysisFrame){.index = index,
                                   .level_db = DESCANT_SILENCE_DB,
                                   .clipped_fraction = descant_measure_clipped_fraction(
                                       descant_analysis_buffer_get_wideband(buffer, index))};
    }
}

/* A one-pole high-pass near 10 Hz, updated every few samples so that it vectorizes. */
DESCANT_VECTORIZED static void remove_dc_offset(DescantAnalysisBuffer *buffer, float *samples)
{
    constexpr float rate = 0.004f;
    float dc_offset = buffer->dc_offset;
    for (int start = 0; start < NARROWBAND_HOP; start += DESCANT_LANES) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < DESCANT_LANES; i++)
            sum += samples[start + i];
        const float step = rate * (sum / DESCANT_LANES - dc_offset);
        for (int i = 0; i < DESCANT_LANES; i++)
            samples[start + i] -= dc_offset + step * (float)i;
        dc_offset += step * DESCANT_LANES;
    }
    buffer->dc_offset = dc_offset;
}

DescantFrameRange descant_analysis_buffer_advance(DescantAnalysisBuffer *buffer)
{
    g_return_val_if_fail(buffer != nullptr, (DescantFrameRange){});
    const gint64 end = buffer->sample_count / WIDEBAND_HOP - DESCANT_LOOKAHEAD_FRAMES + 1,
                 first = MAX(buffer->next_frame, 0);
    descant_parallel_for(buffer->thread_count, (size_t)(end - buffer->next_frame), FRAMES_PER_CHUNK,
                         prepare_frames, buffer);
    for (; buffer->next_frame < end; buffer->next_frame++) {
        remove_dc_offset(buffer, get_newest_narrowband_hop(buffer, buffer->next_frame));
        if (buffer->next_frame >= 0)
            descant_analysis_buffer_get_frame(buffer, buffer->next_frame)->level_db =
                descant_power_to_db(descant_compute_mean_power(
                    descant_analysis_buffer_get_narrowband(buffer, buffer->next_frame - 1),
                    2 * (size_t)NARROWBAND_HOP));
    }
    return (DescantFrameRange){first, (size_t)MAX(end - first, 0)};
}
