#include "dsp/echo_suppressor.h"

#include <math.h>
#include <string.h>

#include "dsp/vector.h"

constexpr int HOP_SAMPLES = DESCANT_ECHO_HOP_SAMPLES;
constexpr int FFT_SIZE = DESCANT_ECHO_FFT_SIZE;
constexpr int BIN_COUNT = DESCANT_ECHO_BIN_COUNT;
/* The band in which the singer is detected. */
constexpr int FIRST_BIN = 75 * FFT_SIZE / DESCANT_ECHO_RATE_HZ;
constexpr int END_BIN = 4000 * FFT_SIZE / DESCANT_ECHO_RATE_HZ;
constexpr float initial_leakage = 0.005f;
constexpr float min_leakage = 0.002f;
constexpr float max_echo_dominated_ratio = 0.3f; /* of the error to the echo */
constexpr float leakage_exceedance_fraction = 0.4f;
constexpr float leakage_step = 0.004f;    /* per frame */
constexpr float match_regularization = 6; /* in bins */
constexpr float max_error_coherence = 0.55f;
constexpr float max_gain_error = 0.45f;
constexpr float residual_margin = 4;
constexpr float gate_open_ratio = 0.8f; /* of the excess to the residual */
constexpr float gate_close_ratio = 0.15f;
constexpr int HANGOVER_FRAMES = 8;
constexpr float gate_cutoff_hz = 1000;    /* partly undoes the pre-emphasis */
constexpr float envelope_decay = 0.965f;  /* per frame */
constexpr float distortion_ratio = 3e-4f; /* the loudspeaker's, spread over all bins */
constexpr float error_smoothing = 0.37f;
constexpr float min_gain = 0.15f;
constexpr int WINDOW_RISE_SAMPLES = 640;

typedef struct {
    float echo_envelope[BIN_COUNT], error_power[BIN_COUNT];
    float magnitude_error_power[BIN_COUNT]; /* insensitive to timing errors */
    float overlap[HOP_SAMPLES];
    float leakage; /* the residual's power relative to echo_envelope */
    float match_correlation, match_power;
    float cross_sum, error_sum, echo_sum; /* of the spectra with square-rooted magnitudes */
    int hangover_frame_count;             /* the gate is open while this is positive */
} SuppressorState;

struct DescantEchoSuppressor {
    DescantFft *fft;
    float analysis_window[FFT_SIZE], synthesis_window[2 * HOP_SAMPLES];
    float window_power;
    float gate_weights[END_BIN];
    SuppressorState state;
};

/* The analysis window is long, for frequency resolution, and the synthesis window covers only its last two
 * hops, for latency. Their product is a Hann window. */
static void fill_windows(DescantEchoSuppressor *suppressor)
{
    float *window = suppressor->analysis_window;
    for (int i = 0; i < WINDOW_RISE_SAMPLES; i++)
        window[FFT_SIZE - HOP_SAMPLES - WINDOW_RISE_SAMPLES + i] =
            (float)pow(sin(G_PI_2 * i / WINDOW_RISE_SAMPLES), 2);
    for (int i = 0; i < HOP_SAMPLES; i++)
        window[FFT_SIZE - HOP_SAMPLES + i] = (float)cos(G_PI_2 * i / HOP_SAMPLES);
    descant_window_fill(DESCANT_WINDOW_HANN, suppressor->synthesis_window, 2 * HOP_SAMPLES);
    for (int i = 0; i < 2 * HOP_SAMPLES; i++)
        suppressor->synthesis_window[i] /= window[FFT_SIZE - 2 * HOP_SAMPLES + i];
    suppressor->window_power = descant_compute_mean_power(window, FFT_SIZE);
}

DescantEchoSuppressor *descant_echo_suppressor_new(void)
{
    DescantEchoSuppressor *suppressor = g_new0(DescantEchoSuppressor, 1);
    suppressor->fft = descant_fft_new(FFT_SIZE, FFT_SIZE, DESCANT_WINDOW_NONE);
    descant_fft_plan_inverse(suppressor->fft);
    fill_windows(suppressor);
    for (int k = 0; k < END_BIN; k++)
        suppressor->gate_weights[k] =
            1 / (1 + powf((float)k * DESCANT_ECHO_RATE_HZ / FFT_SIZE / gate_cutoff_hz, 2));
    descant_echo_suppressor_reset(suppressor);
    return suppressor;
}

void descant_echo_suppressor_free(DescantEchoSuppressor *suppressor)
{
    descant_fft_free(suppressor->fft);
    g_free(suppressor);
}

void descant_echo_suppressor_reset(DescantEchoSuppressor *suppressor)
{
    g_return_if_fail(suppressor != nullptr);
    suppressor->state = (SuppressorState){.leakage = initial_leakage};
}

/* The relative error of the predicted echo's amplitude, shrunk toward 0 while there is little evidence. */
static float get_gain_error(const SuppressorState *state)
{
    return state->match_correlation / (state->match_power + match_regularization);
}

bool descant_echo_suppressor_is_mismatched(const DescantEchoSuppressor *suppressor)
{
    g_return_val_if_fail(suppressor != nullptr, false);
    const SuppressorState *state = &suppressor->state;
    const bool is_error_coherent =
        fabsf(state->cross_sum) > max_error_coherence * sqrtf(state->error_sum * state->echo_sum);
    return fabsf(get_gain_error(state)) > max_gain_error ||
           (is_error_coherent && state->hangover_frame_count > 0);
}

static DescantBin *compute_spectrum(DescantEchoSuppressor *suppressor, const DescantEchoHistory *history,
                                    gint64 end_index)
{
    const float *span = descant_echo_history_get_span(history, end_index - FFT_SIZE);
    float samples[FFT_SIZE];
    for (int i = 0; i < FFT_SIZE; i++)
        samples[i] = suppressor->analysis_window[i] * span[i];
    return descant_fft_compute_forward(suppressor->fft, samples);
}

/* Regresses the microphone on the predicted echo. Bins that the singer dominates have little weight. */
static void update_match(SuppressorState *state, const DescantBin *microphone, const DescantBin *echo,
                         const float *uncertainty, float uncertainty_scale, float power_floor)
{
    float correlation = 0, power = 0;
#pragma omp simd reduction(+ : correlation, power)
    for (int k = FIRST_BIN; k < END_BIN; k++) {
        const float echo_power = descant_bin_get_power(echo[k]),
                    weight =
                        1 / (state->echo_envelope[k] + descant_bin_get_power(microphone[k]) + power_floor);
        correlation += weight * (descant_bin_multiply_conjugate(microphone[k], echo[k]).re - echo_power);
        power += weight * (echo_power + uncertainty_scale * uncertainty[k]);
    }
    state->match_correlation += 0.1f * (correlation - state->match_correlation);
    state->match_power += 0.1f * (power - state->match_power);
}

/* After a change of the path, the error is a multiple of the predicted echo. Compressed magnitudes keep one
 * harmonic of a singer in unison from having the same effect. */
DESCANT_VECTORIZED static void update_coherence(SuppressorState *state, const DescantBin *error,
                                                const DescantBin *echo)
{
    float cross_sum = 0, error_sum = 0, echo_sum = 0;
#pragma omp simd reduction(+ : cross_sum, error_sum, echo_sum)
    for (int k = FIRST_BIN; k < END_BIN; k++) {
        const float error_magnitude = sqrtf(descant_bin_get_power(error[k])),
                    echo_magnitude = sqrtf(descant_bin_get_power(echo[k]));
        cross_sum += (error[k].re * echo[k].re + error[k].im * echo[k].im) /
                     sqrtf(error_magnitude * echo_magnitude + 1e-20f);
        error_sum += error_magnitude;
        echo_sum += echo_magnitude;
    }
    state->cross_sum += 0.1f * (cross_sum - state->cross_sum);
    state->error_sum += 0.1f * (error_sum - state->error_sum);
    state->echo_sum += 0.1f * (echo_sum - state->echo_sum);
}

/* Tracks a quantile of the error over the bins that the echo dominates, so it ignores the singer. */
static void update_leakage(SuppressorState *state, const float *residual, float mean_echo_power)
{
    float vote_sum = 0, vote_count = 1;
    for (int k = FIRST_BIN; k < END_BIN; k++)
        if (state->echo_envelope[k] > 0.3f * mean_echo_power &&
            state->error_power[k] < max_echo_dominated_ratio * state->echo_envelope[k]) {
            vote_sum += (state->error_power[k] > residual[k]) - leakage_exceedance_fraction;
            vote_count++;
        }
    state->leakage = CLAMP(state->leakage * (1 + leakage_step * vote_sum / vote_count), min_leakage, 0.05f);
}

static bool update_gate(SuppressorState *state, const float *residual, const float *weights)
{
    float excess_power = 0, residual_power = 0;
    for (int k = FIRST_BIN; k < END_BIN; k++) {
        excess_power += weights[k] * MAX(MIN(state->error_power[k], 4 * state->magnitude_error_power[k]) -
                                             residual_margin * residual[k],
                                         0);
        residual_power += weights[k] * residual[k];
    }
    const bool is_open = state->hangover_frame_count > 0;
    if (excess_power >= (is_open ? gate_close_ratio : gate_open_ratio) * residual_power)
        state->hangover_frame_count = HANGOVER_FRAMES;
    else if (is_open)
        state->hangover_frame_count--;
    return state->hangover_frame_count > 0;
}

void descant_echo_suppressor_process_frame(DescantEchoSuppressor *suppressor,
                                           const DescantEchoSignals *signals, gint64 end_index,
                                           const float *uncertainty, float *output)
{
    g_return_if_fail(suppressor != nullptr && signals != nullptr && uncertainty != nullptr);
    SuppressorState *state = &suppressor->state;
    DescantBin echo[BIN_COUNT];
    memcpy(echo, compute_spectrum(suppressor, &signals->echo, end_index), sizeof echo);
    DescantBin *bins = compute_spectrum(suppressor, &signals->microphone, end_index);
    const float mean_echo_power =
        2 * descant_compute_mean_power(&echo[FIRST_BIN].re, 2 * (END_BIN - FIRST_BIN));
    const float uncertainty_scale = 0.5f * suppressor->window_power;
    for (int k = 0; k < BIN_COUNT; k++)
        state->echo_envelope[k] =
            MAX(descant_bin_get_power(echo[k]), envelope_decay * state->echo_envelope[k]);
    update_match(state, bins, echo, uncertainty, uncertainty_scale, 1e-3f * mean_echo_power + 1e-10f);

    float residual[BIN_COUNT];
    const float leakage = state->leakage + 0.1f * get_gain_error(state) * get_gain_error(state),
                distortion_power = distortion_ratio * mean_echo_power;
    for (int k = 0; k < BIN_COUNT; k++) {
        const float magnitude_error =
            sqrtf(descant_bin_get_power(bins[k])) - sqrtf(descant_bin_get_power(echo[k]));
        state->magnitude_error_power[k] +=
            error_smoothing * (magnitude_error * magnitude_error - state->magnitude_error_power[k]);
        bins[k] = (DescantBin){bins[k].re - echo[k].re, bins[k].im - echo[k].im};
        state->error_power[k] += error_smoothing * (descant_bin_get_power(bins[k]) - state->error_power[k]);
        residual[k] =
            uncertainty_scale * uncertainty[k] + leakage * state->echo_envelope[k] + distortion_power;
    }
    update_coherence(state, bins, echo);
    update_leakage(state, residual, mean_echo_power);
    const bool is_open = update_gate(state, residual, suppressor->gate_weights) &&
                         !descant_echo_suppressor_is_mismatched(suppressor);

    float samples[FFT_SIZE] = {};
    if (is_open) {
        for (int k = 0; k < BIN_COUNT; k++) {
            const float gain = MAX(1 - residual[k] / (state->error_power[k] + 1e-20f), min_gain);
            bins[k] = (DescantBin){gain * bins[k].re, gain * bins[k].im};
        }
        descant_fft_compute_inverse(suppressor->fft, samples);
    }
    const float *frame = samples + FFT_SIZE - 2 * HOP_SAMPLES;
    for (int i = 0; i < HOP_SAMPLES; i++) {
        output[i] = state->overlap[i] + suppressor->synthesis_window[i] * frame[i];
        state->overlap[i] = suppressor->synthesis_window[HOP_SAMPLES + i] * frame[HOP_SAMPLES + i];
    }
}
