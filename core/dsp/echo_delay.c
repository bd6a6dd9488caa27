#include "dsp/echo_delay.h"

#include <math.h>
#include <string.h>

#include "dsp/vector.h"

constexpr int WINDOW_SAMPLES = 2 * DESCANT_ECHO_DELAY_INTERVAL_SAMPLES;
constexpr int FFT_SIZE = 3 * WINDOW_SAMPLES;
constexpr int TAPER_SAMPLES = 256;
constexpr int FIRST_BIN = 150 * FFT_SIZE / DESCANT_ECHO_RATE_HZ;
constexpr int END_BIN = 5000 * FFT_SIZE / DESCANT_ECHO_RATE_HZ;
constexpr int PEAK_TOLERANCE_SAMPLES = 3;
/* One coincidence, such as the singer's onset near a note's, is in at most two windows. */
constexpr int MIN_EVIDENCE_COUNT = 3;
constexpr float forgetting_factor = 0.8f;
/* In units of the correlation's RMS. Unrelated signals and steady tones reach about 6. */
constexpr float min_peak_ratio = 9;

struct DescantEchoDelay {
    DescantFft *fft;
    int peak_lag; /* -1 if the last update had no significant peak */
    float peak;
    int evidence_count;            /* the updates that reinforced the peak */
    double weight_sum, mean_index; /* of the accumulated windows */
    double anchor_index, anchor_delay_samples, previous_delay_samples;
    float window[WINDOW_SAMPLES];
    float samples[FFT_SIZE];
    DescantBin reference[END_BIN], cross_spectrum[END_BIN];
};

DescantEchoDelay *descant_echo_delay_new(void)
{
    DescantEchoDelay *estimator = g_new0(DescantEchoDelay, 1);
    estimator->fft = descant_fft_new(FFT_SIZE, FFT_SIZE, DESCANT_WINDOW_NONE);
    descant_fft_plan_inverse(estimator->fft);
    descant_window_fill(DESCANT_WINDOW_HANN, estimator->window, WINDOW_SAMPLES);
    descant_echo_delay_reset(estimator);
    return estimator;
}

void descant_echo_delay_free(DescantEchoDelay *estimator)
{
    descant_fft_free(estimator->fft);
    g_free(estimator);
}

void descant_echo_delay_reset(DescantEchoDelay *estimator)
{
    g_return_if_fail(estimator != nullptr);
    memset(estimator->cross_spectrum, 0, sizeof estimator->cross_spectrum);
    estimator->peak_lag = -1;
    estimator->weight_sum = 0;
}

/* Normalizes each bin's magnitude, except that bins 40 dB under the mean power are attenuated. */
DESCANT_VECTORIZED static DescantBin *compute_whitened_spectrum(DescantEchoDelay *estimator)
{
    DescantBin *bins = descant_fft_compute_forward(estimator->fft, estimator->samples);
    const float power_floor =
        1e-4f * descant_compute_mean_power(&bins[FIRST_BIN].re, 2 * (END_BIN - FIRST_BIN)) + 1e-12f;
    for (int k = FIRST_BIN; k < END_BIN; k++) {
        const float scale = 1 / sqrtf(descant_bin_get_power(bins[k]) + power_floor);
        bins[k] = (DescantBin){scale * bins[k].re, scale * bins[k].im};
    }
    return bins;
}

/* Leaves the magnitude of the accumulated correlation in estimator->samples, indexed by lag. */
static void compute_correlation(DescantEchoDelay *estimator, const DescantEchoSignals *signals,
                                gint64 end_index)
{
    float *samples = estimator->samples;
    memcpy(samples, descant_echo_history_get_span(&signals->reference, end_index - FFT_SIZE),
           sizeof estimator->samples);
    for (int i = 0; i < TAPER_SAMPLES; i++) {
        const float weight = estimator->window[i * (WINDOW_SAMPLES / 2 / TAPER_SAMPLES)];
        samples[i] *= weight;
        samples[FFT_SIZE - 1 - i] *= weight;
    }
    memcpy(estimator->reference, compute_whitened_spectrum(estimator), sizeof estimator->reference);

    const float *microphone = descant_echo_history_get_span(&signals->microphone, end_index - WINDOW_SAMPLES);
    memset(samples, 0, sizeof estimator->samples);
    for (int i = 0; i < WINDOW_SAMPLES; i++)
        samples[FFT_SIZE - WINDOW_SAMPLES + i] = estimator->window[i] * microphone[i];
    DescantBin *bins = compute_whitened_spectrum(estimator);
    for (int k = FIRST_BIN; k < END_BIN; k++) {
        const DescantBin product = descant_bin_multiply_conjugate(bins[k], estimator->reference[k]);
        DescantBin *sum = &estimator->cross_spectrum[k];
        *sum =
            (DescantBin){forgetting_factor * sum->re + product.re, forgetting_factor * sum->im + product.im};
    }
    memset(bins, 0, (FFT_SIZE / 2 + 1) * sizeof *bins);
    memcpy(bins, estimator->cross_spectrum, sizeof estimator->cross_spectrum);
    descant_fft_compute_inverse(estimator->fft, samples);
    for (int lag = 0; lag < FFT_SIZE; lag++)
        samples[lag] = fabsf(samples[lag]);
}

static int find_peak_lag(const float *correlation, int first_lag, int last_lag)
{
    first_lag = MAX(first_lag, 1);
    last_lag = MIN(last_lag, DESCANT_ECHO_MAX_DELAY_SAMPLES);
    return first_lag +
           (int)descant_find_max_index(correlation + first_lag, (size_t)last_lag + 1 - (size_t)first_lag);
}

/* The slope from an earlier estimate to @delay_samples. */
static DescantEchoDelayEstimate estimate_skew(DescantEchoDelay *estimator, double delay_samples)
{
    constexpr double delay_tolerance_samples = 0.4;
    constexpr double min_skew_tolerance = 3e-6;
    constexpr double max_span_samples = 30 * DESCANT_ECHO_RATE_HZ;
    const double span_samples = estimator->mean_index - estimator->anchor_index;
    const bool has_jumped = fabs(delay_samples - estimator->previous_delay_samples) > 1.5;
    estimator->previous_delay_samples = delay_samples;
    if (has_jumped || isnan(span_samples) || span_samples <= 0 || span_samples > max_span_samples) {
        estimator->anchor_index = estimator->mean_index;
        estimator->anchor_delay_samples = delay_samples;
        return (DescantEchoDelayEstimate){delay_samples, 0, INFINITY};
    }
    return (DescantEchoDelayEstimate){delay_samples,
                                      (delay_samples - estimator->anchor_delay_samples) / span_samples,
                                      fmax(delay_tolerance_samples / span_samples, min_skew_tolerance)};
}

DescantEchoDelayEstimate descant_echo_delay_update(DescantEchoDelay *estimator,
                                                   const DescantEchoSignals *signals, gint64 end_index)
{
    const DescantEchoDelayEstimate no_estimate = {NAN, 0, INFINITY};
    g_return_val_if_fail(estimator != nullptr && signals != nullptr, no_estimate);
    estimator->weight_sum = forgetting_factor * estimator->weight_sum + 1;
    estimator->mean_index += ((double)end_index - estimator->mean_index) / estimator->weight_sum;
    compute_correlation(estimator, signals, end_index);
    const float *correlation = estimator->samples;
    const int previous_lag = estimator->peak_lag;
    int lag = find_peak_lag(correlation, 0, DESCANT_ECHO_MAX_DELAY_SAMPLES);
    const float peak = correlation[lag];
    /* Hysteresis between paths of similar strength, such as two loudspeakers. */
    const int tracked_lag = find_peak_lag(correlation, previous_lag - PEAK_TOLERANCE_SAMPLES,
                                          previous_lag + PEAK_TOLERANCE_SAMPLES);
    const bool is_tracked = previous_lag >= 0 && correlation[tracked_lag] > 0.6f * peak;
    if (is_tracked)
        lag = tracked_lag;
    const float rms = sqrtf(descant_compute_mean_power(correlation, DESCANT_ECHO_MAX_DELAY_SAMPLES));
    const bool is_significant = peak > min_peak_ratio * rms;
    if (!is_tracked) {
        estimator->evidence_count = 1;
        estimator->anchor_index = NAN;
    } else if (correlation[lag] - forgetting_factor * estimator->peak > 3 * rms)
        estimator->evidence_count = MIN(estimator->evidence_count + 1, MIN_EVIDENCE_COUNT);
    estimator->peak = correlation[lag];
    estimator->peak_lag = is_significant ? lag : -1;
    if (!is_significant || estimator->evidence_count < MIN_EVIDENCE_COUNT)
        return no_estimate;
    const double before = correlation[lag - 1], after = correlation[lag + 1],
                 curvature = before - 2 * correlation[lag] + after;
    return estimate_skew(estimator,
                         lag + (curvature < 0 ? CLAMP((before - after) / (2 * curvature), -0.5, 0.5) : 0));
}
