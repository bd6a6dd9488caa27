/* The sample rate, block sizes and signal history that the parts of the echo canceller share. */
#pragma once

#include <glib.h>

#include "dsp/fft.h"

constexpr int DESCANT_ECHO_RATE_HZ = 16000;
/* The adaptive filter's block. Spectra are of two blocks. */
constexpr int DESCANT_ECHO_BLOCK_SAMPLES = 512;
constexpr int DESCANT_ECHO_FFT_SIZE = 2 * DESCANT_ECHO_BLOCK_SAMPLES;
constexpr int DESCANT_ECHO_BIN_COUNT = DESCANT_ECHO_BLOCK_SAMPLES + 1;
/* The suppressor's hop, which determines the latency. */
constexpr int DESCANT_ECHO_HOP_SAMPLES = 64;
constexpr int DESCANT_ECHO_HISTORY_SAMPLES = 1 << 16;

/* A circular buffer that stores each sample twice, so that every span is contiguous. Zero-initialize. */
typedef struct {
    float samples[2 * DESCANT_ECHO_HISTORY_SAMPLES];
} DescantEchoHistory;

static inline void descant_echo_history_set_sample(DescantEchoHistory *history, gint64 index, float sample)
{
    const gint64 offset = index & (DESCANT_ECHO_HISTORY_SAMPLES - 1);
    history->samples[offset] = history->samples[offset + DESCANT_ECHO_HISTORY_SAMPLES] = sample;
}

/* Returns: (transfer none): the samples from @start_index, which may be negative. */
static inline const float *descant_echo_history_get_span(const DescantEchoHistory *history,
                                                         gint64 start_index)
{
    return history->samples + (start_index & (DESCANT_ECHO_HISTORY_SAMPLES - 1));
}

/* All at DESCANT_ECHO_RATE_HZ, with common indices. */
typedef struct {
    DescantEchoHistory microphone, reference;
    DescantEchoHistory echo; /* the adaptive filter's estimate */
} DescantEchoSignals;

static inline float descant_bin_get_power(DescantBin bin)
{
    return bin.re * bin.re + bin.im * bin.im;
}

/* Returns @a times the complex conjugate of @b. */
static inline DescantBin descant_bin_multiply_conjugate(DescantBin a, DescantBin b)
{
    return (DescantBin){a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im};
}
