/* Maps audio streams that have independent clocks onto one clock. */
#pragma once

#include "audio/transfer.h"

/* A stream's alignment is kept, sample for sample, until its error exceeds this. */
constexpr int DESCANT_ALIGNMENT_TOLERANCE_SAMPLES = DESCANT_RATE_HZ / 50;

/* Estimates the monotonic time of a stream's samples from its transfers. Zero-initialize. */
typedef struct {
    bool is_valid;
    gint64 end_index; /* the index after the last sample; gaps are counted */
    /* The minimum estimates of the time of sample 0, in the current and the previous window. */
    double min_origin_s[2];
    gint64 window_end_index;
} DescantStreamClock;

/* A discontinuous @transfer restarts the clock at index 0. */
void descant_stream_clock_update(DescantStreamClock *clock, const DescantTransfer *transfer);
double descant_stream_clock_get_time_s(const DescantStreamClock *clock, gint64 sample_index);

/* The recent samples of one stream, read at the times of another stream's blocks. */
typedef struct DescantAlignedBuffer DescantAlignedBuffer;

/* Returns: (transfer full) */
[[nodiscard]] DescantAlignedBuffer *descant_aligned_buffer_new(int max_channel_count);
void descant_aligned_buffer_free(DescantAlignedBuffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantAlignedBuffer, descant_aligned_buffer_free)

/* Returns the stream index of the first appended sample. */
gint64 descant_aligned_buffer_append(DescantAlignedBuffer *buffer, const DescantTransfer *transfer,
                                     const float *const *channels, int channel_count);

/* How far the buffered samples extend past @time_s; negative if they end before it, and G_MININT64 if there
 * are none. Moves the read position to @time_s if it is off by more than the tolerance. */
gint64 descant_aligned_buffer_seek(DescantAlignedBuffer *buffer, double time_s);
gint64 descant_aligned_buffer_get_read_index(const DescantAlignedBuffer *buffer);
int descant_aligned_buffer_get_channel_count(const DescantAlignedBuffer *buffer);

/* Copies @sample_count samples of each channel from the read position, and advances it. Samples that are not
 * buffered are zero. Returns their count. */
size_t descant_aligned_buffer_read(DescantAlignedBuffer *buffer, float *const *channels, size_t sample_count);
void descant_aligned_buffer_skip(DescantAlignedBuffer *buffer, size_t sample_count);
void descant_aligned_buffer_rewind(DescantAlignedBuffer *buffer, size_t sample_count);
