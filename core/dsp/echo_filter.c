#include "dsp/echo_filter.h"

#include <math.h>
#include <string.h>

#include "dsp/random.h"
#include "dsp/vector.h"

constexpr int BLOCK_SAMPLES = DESCANT_ECHO_BLOCK_SAMPLES;
constexpr int FFT_SIZE = DESCANT_ECHO_FFT_SIZE;
constexpr int BIN_COUNT = DESCANT_ECHO_BIN_COUNT;
constexpr int PARTITION_COUNT = DESCANT_ECHO_PARTITION_COUNT;
constexpr int MAX_REUSE_AGE = 96; /* in blocks */
constexpr int SPECTRUM_COUNT = PARTITION_COUNT + MAX_REUSE_AGE;
constexpr int PRECURSOR_SAMPLES = 160; /* taps before the direct sound */
constexpr int SINC_RADIUS = 12;
constexpr int SINC_UPDATE_SAMPLES = 64;
constexpr double max_skew = 1e-3;
constexpr double delay_process_noise = 1e-5; /* squared samples per block */
constexpr double drift_process_noise = 2e-7;
constexpr double typical_skew = 1e-4;
constexpr float prior_margin = 1.5f; /* relative to the measured power gain */
constexpr float prior_reverberation_ratio = 0.15f;
constexpr float prior_decay = 0.75f; /* per partition */
constexpr float onset_weight = 0.05f;
constexpr float path_process_noise = 1e-4f; /* per block */
constexpr float variance_contraction = 0.5f;
constexpr float leakage_weight = 0.4f; /* of spectral leakage in the contraction */
constexpr float conservative_contraction = 0.5f;
constexpr float error_smoothing = 0.4f;
constexpr float noise_weight = 1.5f;
constexpr float reuse_noise_weight = 6;
constexpr int REUSE_COUNT = 4; /* per block */

/* A two-state Kalman filter of the delay, in samples, and of its change per block. */
typedef struct {
    double delay, drift;
    double delay_variance, covariance, drift_variance;
} ClockTracker;

struct DescantEchoFilter {
    DescantEchoSignals *signals;
    DescantFft *fft;
    DescantBin *bins; /* the buffer of fft, which its inverse transform reads */
    ClockTracker clock;
    gint64 block_index; /* of the current block's first sample */
    bool is_predicted;  /* the current block's echo has been written */
    int newest_spectrum_index;
    int reusable_block_count;
    DescantRandom random;
    float delayed_reference[FFT_SIZE];
    DescantBin spectra[SPECTRUM_COUNT][BIN_COUNT]; /* of the delayed reference; circular */
    float excitations[PARTITION_COUNT][BIN_COUNT]; /* by age */
    DescantBin weights[PARTITION_COUNT][BIN_COUNT];
    float variances[PARTITION_COUNT][BIN_COUNT];
    /* Reduced only by the excitation within a bin, so that they stay high for a note that has not sounded.
     * The weights would diverge with them. */
    float conservative_variances[PARTITION_COUNT][BIN_COUNT];
    float prior_variances[PARTITION_COUNT];
    float uncertainty[BIN_COUNT], error_power[BIN_COUNT];
    float residual_power[BIN_COUNT]; /* the uncertainty without spectral leakage */
};

DescantEchoFilter *descant_echo_filter_new(DescantEchoSignals *signals)
{
    g_return_val_if_fail(signals != nullptr, nullptr);
    DescantEchoFilter *filter = g_new0(DescantEchoFilter, 1);
    filter->signals = signals;
    filter->fft = descant_fft_new(FFT_SIZE, FFT_SIZE, DESCANT_WINDOW_NONE);
    descant_fft_plan_inverse(filter->fft);
    filter->bins = descant_fft_compute_forward(filter->fft, filter->delayed_reference);
    return filter;
}

void descant_echo_filter_free(DescantEchoFilter *filter)
{
    descant_fft_free(filter->fft);
    g_free(filter);
}

static void advance_clock(ClockTracker *clock, double block_count)
{
    clock->delay += block_count * clock->drift;
    clock->delay_variance += block_count * (2 * clock->covariance + block_count * clock->drift_variance) +
                             fabs(block_count) * delay_process_noise;
    clock->covariance += block_count * clock->drift_variance;
    clock->drift_variance += fabs(block_count) * drift_process_noise;
}

static void correct_clock(ClockTracker *clock, double error_samples, double error_variance)
{
    const double total_variance = clock->delay_variance + error_variance,
                 delay_gain = clock->delay_variance / total_variance,
                 drift_gain = clock->covariance / total_variance;
    clock->delay = CLAMP(clock->delay + delay_gain * error_samples, 0, 1.25 * DESCANT_ECHO_RATE_HZ);
    clock->drift =
        CLAMP(clock->drift + drift_gain * error_samples, -max_skew * BLOCK_SAMPLES, max_skew * BLOCK_SAMPLES);
    clock->drift_variance -= drift_gain * clock->covariance;
    clock->covariance *= 1 - delay_gain;
    clock->delay_variance *= 1 - delay_gain;
}

/* The delay of the first tap. The interpolation must not read past the end of the block. */
static double get_bulk_delay(const DescantEchoFilter *filter)
{
    return fmax(filter->clock.delay - PRECURSOR_SAMPLES, SINC_RADIUS + 2);
}

/* Appends the spectrum of the delayed reference for the block at @block_index. */
static void push_reference_block(DescantEchoFilter *filter, gint64 block_index)
{
    float *block = filter->delayed_reference + BLOCK_SAMPLES;
    memcpy(filter->delayed_reference, block, BLOCK_SAMPLES * sizeof *block);
    memset(block, 0, BLOCK_SAMPLES * sizeof *block);
    for (int start = 0; start < BLOCK_SAMPLES; start += SINC_UPDATE_SAMPLES) {
        const double position =
            (double)(block_index + start) - get_bulk_delay(filter) -
            filter->clock.drift / BLOCK_SAMPLES * (double)(block_index + start - filter->block_index);
        const gint64 index = (gint64)floor(position);
        for (int tap = 1 - SINC_RADIUS; tap <= SINC_RADIUS; tap++) {
            const float phase = (float)(G_PI * ((double)(index + tap) - position));
            const float sinc = fabsf(phase) < 1e-6f ? 1 : sinf(phase) / phase;
            descant_add_scaled(block + start,
                               descant_echo_history_get_span(&filter->signals->reference, index + tap),
                               sinc * (0.5f + 0.5f * cosf(phase / SINC_RADIUS)), SINC_UPDATE_SAMPLES);
        }
    }
    filter->newest_spectrum_index = (filter->newest_spectrum_index + SPECTRUM_COUNT - 1) % SPECTRUM_COUNT;
    memcpy(filter->spectra[filter->newest_spectrum_index],
           descant_fft_compute_forward(filter->fft, filter->delayed_reference), sizeof *filter->spectra);

    /* Spectral leakage carries no information on a bin's weights; a Hann window excludes it. */
    const DescantBin *bins = filter->bins;
    memmove(filter->excitations[1], filter->excitations[0],
            (PARTITION_COUNT - 1) * sizeof *filter->excitations);
    for (int k = 1; k < BIN_COUNT - 1; k++) {
        const DescantBin windowed = {bins[k].re - 0.5f * (bins[k - 1].re + bins[k + 1].re),
                                     bins[k].im - 0.5f * (bins[k - 1].im + bins[k + 1].im)};
        filter->excitations[0][k] = MIN(descant_bin_get_power(windowed), descant_bin_get_power(bins[k]));
    }
}

static const DescantBin *get_spectrum(const DescantEchoFilter *filter, int age)
{
    return filter->spectra[(filter->newest_spectrum_index + age) % SPECTRUM_COUNT];
}

void descant_echo_filter_seek(DescantEchoFilter *filter, gint64 start_index, double shift_samples)
{
    g_return_if_fail(filter != nullptr && isfinite(shift_samples));
    advance_clock(&filter->clock, (double)(start_index - filter->block_index) / BLOCK_SAMPLES);
    filter->clock.delay += shift_samples;
    filter->clock.delay_variance += shift_samples != 0;
    filter->block_index = start_index;
    filter->is_predicted = false;
    filter->reusable_block_count = 0;
    for (int age = PARTITION_COUNT; age > 0; age--)
        push_reference_block(filter, start_index - age * BLOCK_SAMPLES);
}

void descant_echo_filter_restart(DescantEchoFilter *filter, gint64 start_index, double delay_samples,
                                 int spread_samples, float power_gain)
{
    g_return_if_fail(filter != nullptr && delay_samples >= 0 && spread_samples >= 0 && power_gain >= 0);
    filter->clock = (ClockTracker){.delay = delay_samples,
                                   .drift = filter->clock.drift,
                                   .drift_variance = pow(typical_skew * BLOCK_SAMPLES, 2)};
    filter->block_index = start_index;
    memset(filter->weights, 0, sizeof filter->weights);
    memset(filter->error_power, 0, sizeof filter->error_power);
    for (int partition = 0; partition < PARTITION_COUNT; partition++) {
        const int tail_index = partition - spread_samples / BLOCK_SAMPLES;
        filter->prior_variances[partition] =
            prior_margin * power_gain *
            (tail_index <= 0 ? 1 : prior_reverberation_ratio * powf(prior_decay, (float)tail_index));
        for (int k = 0; k < BIN_COUNT; k++)
            filter->variances[partition][k] = filter->conservative_variances[partition][k] =
                filter->prior_variances[partition];
    }
    descant_echo_filter_seek(filter, start_index, 0);
}

/* Writes the echo of the block that is @age blocks old to the second half of @samples. */
DESCANT_VECTORIZED static void compute_echo(DescantEchoFilter *filter, int age, float *samples,
                                            float *restrict uncertainty)
{
    DescantBin *echo = filter->bins;
    memset(echo, 0, BIN_COUNT * sizeof *echo);
    memset(uncertainty, 0, BIN_COUNT * sizeof *uncertainty);
    for (int partition = 0; partition < PARTITION_COUNT; partition++) {
        const DescantBin *spectrum = get_spectrum(filter, age + partition),
                         *weights = filter->weights[partition];
#pragma omp simd
        for (int k = 0; k < BIN_COUNT; k++) {
            echo[k].re += spectrum[k].re * weights[k].re - spectrum[k].im * weights[k].im;
            echo[k].im += spectrum[k].re * weights[k].im + spectrum[k].im * weights[k].re;
            uncertainty[k] += filter->variances[partition][k] * descant_bin_get_power(spectrum[k]);
        }
    }
    descant_fft_compute_inverse(filter->fft, samples);
}

DESCANT_VECTORIZED static void predict_block(DescantEchoFilter *filter)
{
    float samples[FFT_SIZE];
    push_reference_block(filter, filter->block_index);
    compute_echo(filter, 0, samples, filter->uncertainty);
    /* The Hann window hides an onset at the end of the newest block. */
    const DescantBin *newest = get_spectrum(filter, 0);
    for (int k = 0; k < BIN_COUNT; k++)
        filter->residual_power[k] =
            onset_weight * filter->conservative_variances[0][k] * descant_bin_get_power(newest[k]);
    for (int partition = 0; partition < PARTITION_COUNT; partition++)
        for (int k = 0; k < BIN_COUNT; k++)
            filter->residual_power[k] +=
                filter->conservative_variances[partition][k] * filter->excitations[partition][k];
    for (int i = 0; i < BLOCK_SAMPLES; i++)
        descant_echo_history_set_sample(&filter->signals->echo, filter->block_index + i,
                                        samples[BLOCK_SAMPLES + i]);
}

static void compute_block_spectrum(DescantEchoFilter *filter, const float *block, DescantBin *spectrum)
{
    float samples[FFT_SIZE] = {};
    memcpy(samples + BLOCK_SAMPLES, block, BLOCK_SAMPLES * sizeof *samples);
    memcpy(spectrum, descant_fft_compute_forward(filter->fft, samples), BIN_COUNT * sizeof *spectrum);
}

static void compute_error_spectrum(DescantEchoFilter *filter, int age, const float *echo, DescantBin *error)
{
    const float *microphone = descant_echo_history_get_span(&filter->signals->microphone,
                                                            filter->block_index - age * BLOCK_SAMPLES);
    float samples[BLOCK_SAMPLES];
    for (int i = 0; i < BLOCK_SAMPLES; i++)
        samples[i] = microphone[i] - echo[i];
    compute_block_spectrum(filter, samples, error);
}

/* A timing error makes the error proportional to the echo's derivative; fits it by weighted least squares. */
static void track_clock(DescantEchoFilter *filter, const DescantBin *echo, const DescantBin *error,
                        const float *precision)
{
    double correlation = 0, information = 1e-9;
    for (int k = 1; k < BIN_COUNT * 3 / 4; k++) {
        const double frequency = 2 * G_PI * k / FFT_SIZE;
        correlation -= frequency * precision[k] * descant_bin_multiply_conjugate(error[k], echo[k]).im;
        information += frequency * frequency * precision[k] * descant_bin_get_power(echo[k]);
    }
    correct_clock(&filter->clock, CLAMP(correlation / information, -1, 1), 1 / information + 1e-4);
}

DESCANT_VECTORIZED static void update_weights(DescantEchoFilter *filter, int age, const DescantBin *error,
                                              const float *precision)
{
    for (int partition = 0; partition < PARTITION_COUNT; partition++) {
        const DescantBin *spectrum = get_spectrum(filter, age + partition);
        DescantBin *weights = filter->weights[partition];
#pragma omp simd
        for (int k = 0; k < BIN_COUNT; k++) {
            const float gain = filter->variances[partition][k] * precision[k];
            weights[k].re += gain * (error[k].re * spectrum[k].re + error[k].im * spectrum[k].im);
            weights[k].im += gain * (error[k].im * spectrum[k].re - error[k].re * spectrum[k].im);
        }
    }
}

DESCANT_VECTORIZED static void update_variances(DescantEchoFilter *filter, const float *precision)
{
    for (int partition = 0; partition < PARTITION_COUNT; partition++) {
        const DescantBin *spectrum = get_spectrum(filter, partition), *weights = filter->weights[partition];
        const float *excitations = filter->excitations[partition];
        float *variances = filter->variances[partition],
              *conservative_variances = filter->conservative_variances[partition];
        const float variance_floor = 0.01f * filter->prior_variances[partition];
#pragma omp simd
        for (int k = 0; k < BIN_COUNT; k++) {
            const float gain = variances[k] * precision[k],
                        growth = path_process_noise * (descant_bin_get_power(weights[k]) + variance_floor),
                        power = MAX(excitations[k], leakage_weight * descant_bin_get_power(spectrum[k]));
            variances[k] =
                variances[k] * (1 - path_process_noise - variance_contraction * gain * power) + growth;
            conservative_variances[k] =
                conservative_variances[k] *
                    (1 - path_process_noise - conservative_contraction * gain * excitations[k]) +
                growth;
        }
    }
}

/* Overlap-save requires the second half of each partition's impulse response to be zero. */
static void constrain_weights(DescantEchoFilter *filter)
{
    for (int partition = 0; partition < PARTITION_COUNT; partition++) {
        float taps[FFT_SIZE];
        memcpy(filter->bins, filter->weights[partition], sizeof *filter->weights);
        descant_fft_compute_inverse(filter->fft, taps);
        memset(taps + BLOCK_SAMPLES, 0, BLOCK_SAMPLES * sizeof *taps);
        memcpy(filter->weights[partition], descant_fft_compute_forward(filter->fft, taps),
               sizeof *filter->weights);
    }
}

/* Music correlates the partitions, which a diagonal covariance ignores. Adapting to past blocks again moves
 * the weights toward the least-squares solution that a full covariance would give. */
static void reuse_past_block(DescantEchoFilter *filter)
{
    const int age = (int)descant_random_draw_index(&filter->random, (size_t)filter->reusable_block_count);
    float samples[FFT_SIZE], uncertainty[BIN_COUNT], power[BIN_COUNT], precision[BIN_COUNT] = {};
    DescantBin error[BIN_COUNT];
    compute_echo(filter, age, samples, uncertainty);
    compute_error_spectrum(filter, age, samples + BLOCK_SAMPLES, error);
    for (int k = 0; k < BIN_COUNT; k++)
        power[k] = descant_bin_get_power(error[k]);
    for (int k = 1; k < BIN_COUNT - 1; k++)
        precision[k] =
            1 / (uncertainty[k] + reuse_noise_weight * (power[k - 1] + power[k] + power[k + 1]) / 3 + 1e-10f);
    update_weights(filter, age, error, precision);
}

/* The singer is the observation noise, so the bins between the harmonics adapt during double talk. */
static void adapt_to_block(DescantEchoFilter *filter)
{
    DescantBin echo[BIN_COUNT], error[BIN_COUNT];
    float precision[BIN_COUNT];
    const float *echo_samples = descant_echo_history_get_span(&filter->signals->echo, filter->block_index);
    compute_block_spectrum(filter, echo_samples, echo);
    compute_error_spectrum(filter, 0, echo_samples, error);
    for (int k = 0; k < BIN_COUNT; k++) {
        filter->error_power[k] +=
            error_smoothing * (descant_bin_get_power(error[k]) - filter->error_power[k]);
        precision[k] = 1 / (filter->uncertainty[k] + noise_weight * filter->error_power[k] + 1e-10f);
    }
    update_weights(filter, 0, error, precision);
    update_variances(filter, precision);
    filter->reusable_block_count = MIN(filter->reusable_block_count + 1, MAX_REUSE_AGE);
    for (int i = 0; i < REUSE_COUNT; i++)
        reuse_past_block(filter);
    constrain_weights(filter);
    track_clock(filter, echo, error, precision);
}

gint64 descant_echo_filter_advance(DescantEchoFilter *filter, gint64 end_index, bool should_adapt)
{
    g_return_val_if_fail(filter != nullptr, end_index);
    for (;;) {
        const gint64 block_end_index = filter->block_index + BLOCK_SAMPLES;
        if (!filter->is_predicted) {
            /* The reference leads its echo, so a block is usually predicted before it is captured. */
            if (filter->block_index >= end_index ||
                block_end_index - (gint64)get_bulk_delay(filter) + SINC_RADIUS + 1 > end_index)
                return MIN(filter->block_index, end_index);
            predict_block(filter);
            filter->is_predicted = true;
        }
        if (block_end_index > end_index)
            return end_index;
        if (should_adapt)
            adapt_to_block(filter);
        advance_clock(&filter->clock, 1);
        filter->block_index = block_end_index;
        filter->is_predicted = false;
    }
}

void descant_echo_filter_limit_skew(DescantEchoFilter *filter, double skew, double tolerance)
{
    g_return_if_fail(filter != nullptr && isfinite(skew) && tolerance >= 0);
    filter->clock.drift =
        CLAMP(filter->clock.drift, (skew - tolerance) * BLOCK_SAMPLES, (skew + tolerance) * BLOCK_SAMPLES);
}

void descant_echo_filter_scale(DescantEchoFilter *filter, float gain)
{
    g_return_if_fail(filter != nullptr && isfinite(gain));
    for (int partition = 0; partition < PARTITION_COUNT; partition++) {
        descant_scale_values(&filter->weights[partition]->re, gain, 2 * BIN_COUNT);
        descant_scale_values(filter->variances[partition], gain * gain, BIN_COUNT);
        descant_scale_values(filter->conservative_variances[partition], gain * gain, BIN_COUNT);
        filter->prior_variances[partition] *= gain * gain;
    }
    filter->reusable_block_count = 0;
}

double descant_echo_filter_get_delay_samples(const DescantEchoFilter *filter)
{
    g_return_val_if_fail(filter != nullptr, NAN);
    return filter->clock.delay;
}

const float *descant_echo_filter_get_uncertainty(const DescantEchoFilter *filter)
{
    g_return_val_if_fail(filter != nullptr, nullptr);
    return filter->residual_power;
}
