#include "engine/aligned_buffer.h"

constexpr int CLOCK_WINDOW_SAMPLES = DESCANT_RATE_HZ;
/* Streams are appended on demand, so the buffer holds little more than one block. */
constexpr gint64 CAPACITY_SAMPLES = 8192;

struct DescantAlignedBuffer {
    DescantStreamClock clock;
    int channel_count, max_channel_count;
    gint64 start_index; /* the first sample after the latest gap */
    gint64 read_index;
    bool has_read_index;
    float channels[][CAPACITY_SAMPLES]; /* circular */
};

/* Scheduling only delays a transfer, so the minimum estimate is the most accurate. The windows let the
 * estimate follow clock drift and unreported losses. */
void descant_stream_clock_update(DescantStreamClock *clock, const DescantTransfer *transfer)
{
    g_return_if_fail(clock != nullptr && transfer != nullptr);
    if (transfer->is_discontinuous || !clock->is_valid)
        *clock = (DescantStreamClock){true, 0, {INFINITY, INFINITY}, CLOCK_WINDOW_SAMPLES};
    else
        clock->end_index += (gint64)transfer->gap_sample_count;
    clock->end_index += (gint64)transfer->sample_count;
    if (clock->end_index > clock->window_end_index) {
        clock->min_origin_s[1] = clock->min_origin_s[0];
        clock->min_origin_s[0] = INFINITY;
        clock->window_end_index = clock->end_index + CLOCK_WINDOW_SAMPLES;
    }
    const double origin_s =
        (double)transfer->end_time_us / G_USEC_PER_SEC - (double)clock->end_index / DESCANT_RATE_HZ;
    clock->min_origin_s[0] = fmin(clock->min_origin_s[0], origin_s);
}

double descant_stream_clock_get_time_s(const DescantStreamClock *clock, gint64 sample_index)
{
    g_return_val_if_fail(clock != nullptr && clock->is_valid, 0);
    return fmin(clock->min_origin_s[0], clock->min_origin_s[1]) + (double)sample_index / DESCANT_RATE_HZ;
}

DescantAlignedBuffer *descant_aligned_buffer_new(int max_channel_count)
{
    g_return_val_if_fail(max_channel_count > 0 && max_channel_count <= DESCANT_MAX_CHANNELS, nullptr);
    DescantAlignedBuffer *buffer =
        g_malloc0(sizeof *buffer + (size_t)max_channel_count * sizeof *buffer->channels);
    buffer->max_channel_count = max_channel_count;
    return buffer;
}

void descant_aligned_buffer_free(DescantAlignedBuffer *buffer)
{
    g_free(buffer);
}

gint64 descant_aligned_buffer_append(DescantAlignedBuffer *buffer, const DescantTransfer *transfer,
                                     const float *const *channels, int channel_count)
{
    g_return_val_if_fail(buffer != nullptr && channel_count <= buffer->max_channel_count, 0);
    descant_stream_clock_update(&buffer->clock, transfer);
    const gint64 first_index = buffer->clock.end_index - (gint64)transfer->sample_count;
    if (transfer->is_discontinuous || transfer->gap_sample_count > 0)
        buffer->start_index = first_index;
    buffer->has_read_index &= !transfer->is_discontinuous;
    buffer->channel_count = channel_count;
    for (int channel = 0; channel < channel_count; channel++)
        for (size_t i = 0; i < transfer->sample_count; i++)
            buffer->channels[channel][((size_t)first_index + i) % CAPACITY_SAMPLES] = channels[channel][i];
    return first_index;
}

gint64 descant_aligned_buffer_seek(DescantAlignedBuffer *buffer, double time_s)
{
    g_return_val_if_fail(buffer != nullptr, G_MININT64);
    if (!buffer->clock.is_valid)
        return G_MININT64;
    const gint64 index =
        llround((time_s - descant_stream_clock_get_time_s(&buffer->clock, 0)) * DESCANT_RATE_HZ);
    if (!buffer->has_read_index || ABS(index - buffer->read_index) > DESCANT_ALIGNMENT_TOLERANCE_SAMPLES)
        buffer->read_index = index;
    buffer->has_read_index = true;
    return buffer->clock.end_index - buffer->read_index;
}

gint64 descant_aligned_buffer_get_read_index(const DescantAlignedBuffer *buffer)
{
    g_return_val_if_fail(buffer != nullptr, 0);
    return buffer->read_index;
}

int descant_aligned_buffer_get_channel_count(const DescantAlignedBuffer *buffer)
{
    g_return_val_if_fail(buffer != nullptr, 0);
    return buffer->channel_count;
}

size_t descant_aligned_buffer_read(DescantAlignedBuffer *buffer, float *const *channels, size_t sample_count)
{
    g_return_val_if_fail(buffer != nullptr && channels != nullptr, 0);
    const gint64 end_index = MIN(buffer->clock.end_index, buffer->read_index + (gint64)sample_count),
                 oldest_index = MAX(buffer->start_index, buffer->clock.end_index - CAPACITY_SAMPLES),
                 start_index = MAX(oldest_index, buffer->read_index);
    for (int channel = 0; channel < buffer->channel_count; channel++) {
        memset(channels[channel], 0, sample_count * sizeof(float));
        for (gint64 index = start_index; index < end_index; index++)
            channels[channel][index - buffer->read_index] =
                buffer->channels[channel][index % CAPACITY_SAMPLES];
    }
    buffer->read_index += (gint64)sample_count;
    return sample_count - (size_t)MAX(end_index - start_index, 0);
}

void descant_aligned_buffer_skip(DescantAlignedBuffer *buffer, size_t sample_count)
{
    g_return_if_fail(buffer != nullptr);
    buffer->read_index += (gint64)sample_count;
}

void descant_aligned_buffer_rewind(DescantAlignedBuffer *buffer, size_t sample_count)
{
    g_return_if_fail(buffer != nullptr);
    buffer->read_index -= (gint64)sample_count;
}
