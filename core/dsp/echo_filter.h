/* Predicts the echo from the reference: a partitioned-block frequency-domain Kalman filter, behind a
 * fractional delay that follows the skew between the playback and capture clocks. */
#pragma once

#include "dsp/echo_history.h"

constexpr int DESCANT_ECHO_PARTITION_COUNT = 24;
constexpr int DESCANT_ECHO_TAIL_SAMPLES = DESCANT_ECHO_PARTITION_COUNT * DESCANT_ECHO_BLOCK_SAMPLES;

typedef struct DescantEchoFilter DescantEchoFilter;

/* Reads the microphone and the reference of @signals (transfer none), and writes its echo.
 * Returns: (transfer full) */
[[nodiscard]] DescantEchoFilter *descant_echo_filter_new(DescantEchoSignals *signals);
void descant_echo_filter_free(DescantEchoFilter *filter);

/* Discards the echo path, and restarts at @start_index. The direct sound is expected from @delay_samples to
 * @spread_samples later, with a power of at most about @power_gain times the reference's. */
void descant_echo_filter_restart(DescantEchoFilter *filter, gint64 start_index, double delay_samples,
                                 int spread_samples, float power_gain);

/* Keeps the echo path, adds @shift_samples to its delay, and continues at @start_index. */
void descant_echo_filter_seek(DescantEchoFilter *filter, gint64 start_index, double shift_samples);

/* Limits the skew to @skew plus or minus @tolerance. On tonal music the filter's own estimate is slow, since
 * the weights absorb the drift. */
void descant_echo_filter_limit_skew(DescantEchoFilter *filter, double skew, double tolerance);

/* Multiplies the echo path by @gain. */
void descant_echo_filter_scale(DescantEchoFilter *filter, float gain);

/* Consumes the signals before @end_index. Returns the end index of the predicted echo, at most @end_index:
 * it is less only if the delay is shorter than a block. */
gint64 descant_echo_filter_advance(DescantEchoFilter *filter, gint64 end_index, bool should_adapt);

double descant_echo_filter_get_delay_samples(const DescantEchoFilter *filter);
/* Returns: (transfer none): the expected power of the prediction's error in each bin, for an FFT of
 * DESCANT_ECHO_FFT_SIZE samples without a window. */
const float *descant_echo_filter_get_uncertainty(const DescantEchoFilter *filter);
