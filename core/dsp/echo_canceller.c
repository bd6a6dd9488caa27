#include "dsp/echo_canceller.h"

#include <string.h>

#include "dsp/echo_delay.h"
#include "dsp/echo_filter.h"
#include "dsp/echo_suppressor.h"
#include "dsp/units.h"
#include "dsp/vector.h"

/* Except for input_count and output_count, indices and durations are at DESCANT_ECHO_RATE_HZ. */
constexpr int RATE_HZ = DESCANT_ECHO_RATE_HZ;
constexpr int HOP_SAMPLES = DESCANT_ECHO_HOP_SAMPLES;
constexpr int DECIMATION = DESCANT_RATE_HZ / RATE_HZ;
constexpr int INPUT_HOP_SAMPLES = DECIMATION * HOP_SAMPLES;
constexpr int PHASE_TAP_COUNT = 32;
constexpr int TAP_COUNT = DECIMATION * PHASE_TAP_COUNT;
/* Of decimation and interpolation together, at DESCANT_RATE_HZ. */
constexpr int RESAMPLING_DELAY_SAMPLES = TAP_COUNT - DECIMATION;
constexpr int CROSSFADE_SAMPLES = DESCANT_RATE_HZ / 200;
constexpr int MUTE_HOLD_SAMPLES = RATE_HZ / 2; /* covers reverberation and unreported device latency */
constexpr int SEARCH_TIMEOUT_SAMPLES = 3 * RATE_HZ / 2;
constexpr int TRIAL_SAMPLES = 2 * RATE_HZ;
constexpr int MISMATCH_CONFIRMATION_SAMPLES = 32 * HOP_SAMPLES;
constexpr int MISMATCH_TIMEOUT_SAMPLES = 7 * RATE_HZ / 4;
constexpr int REPLAY_SAMPLES = 48 * DESCANT_ECHO_BLOCK_SAMPLES;
constexpr float min_audible_power = 1e-10f;
constexpr float preemphasis = 0.95f; /* keeps the bass from leaking into other bins */

typedef enum {
    PATH_UNKNOWN,
    /* A steady tone has no measurable delay, so the filter runs with a typical one to test for an echo. */
    PATH_ASSUMED,
    PATH_MEASURED,
    PATH_ABSENT,
} PathState;

struct DescantEchoCanceller {
    DescantEchoDelay *delay_estimator;
    DescantEchoFilter *filter;
    DescantEchoSuppressor *suppressor;
    float decimation_taps[TAP_COUNT], interpolation_taps[DECIMATION][PHASE_TAP_COUNT];

    gint64 input_count, output_count;
    gint64 end_index;       /* of the decimated signals */
    gint64 frame_end_index; /* of the suppressor's last frame */
    gint64 last_audible_index, output_latency_samples;
    bool is_engaged;
    int crossfade_index; /* from 0 for the input to CROSSFADE_SAMPLES for the processed signal */

    PathState path_state;
    gint64 audible_sample_count; /* since path_state was set */
    gint64 mismatch_sample_count;
    double trial_microphone_energy, trial_error_energy;
    double peak_offset; /* the correlation's peak minus the filter's delay */
    bool has_passed_trial, is_delay_confirmed;
    bool is_corrected; /* the delay or the gain, during the current mismatch */
    float power_gain;
    float previous_microphone_sample, previous_reference_sample, previous_processed_sample;

    DescantEchoHistory input_microphone, input_reference, processed;
    DescantEchoSignals signals;
};

static void design_resampling_filter(DescantEchoCanceller *self)
{
    constexpr double cutoff_hz = 7000;
    for (int i = 0; i < TAP_COUNT; i++) {
        const double time = i - (TAP_COUNT - 1) / 2.0, phase = 2 * G_PI * time / TAP_COUNT;
        const double tap = sin(2 * G_PI * cutoff_hz / DESCANT_RATE_HZ * time) / (G_PI * time) *
                           (0.42 + 0.5 * cos(phase) + 0.08 * cos(2 * phase));
        self->decimation_taps[i] = (float)tap;
        self->interpolation_taps[i % DECIMATION][PHASE_TAP_COUNT - 1 - i / DECIMATION] =
            (float)(DECIMATION * tap);
    }
}

static void set_path_state(DescantEchoCanceller *self, PathState state)
{
    self->path_state = state;
    self->audible_sample_count = self->mismatch_sample_count = 0;
    self->trial_microphone_energy = self->trial_error_energy = self->peak_offset = 0;
    self->is_corrected = self->has_passed_trial = false;
    descant_echo_suppressor_reset(self->suppressor);
}

DescantEchoCanceller *descant_echo_canceller_new(const DescantEchoEstimate *estimate)
{
    g_return_val_if_fail(!estimate || !(estimate->delay_s < 0 || estimate->delay_s > 1.25), nullptr);
    DescantEchoCanceller *self = g_new0(DescantEchoCanceller, 1);
    self->delay_estimator = descant_echo_delay_new();
    self->filter = descant_echo_filter_new(&self->signals);
    self->suppressor = descant_echo_suppressor_new();
    self->last_audible_index = -DESCANT_ECHO_HISTORY_SAMPLES;
    design_resampling_filter(self);
    if (estimate)
        self->path_state = isnan(estimate->delay_s) ? PATH_ABSENT : PATH_MEASURED;
    if (self->path_state == PATH_MEASURED) {
        self->has_passed_trial = true;
        self->power_gain = estimate->power_gain;
        descant_echo_filter_restart(self->filter, 0, estimate->delay_s * RATE_HZ, 0, self->power_gain);
    }
    return self;
}

void descant_echo_canceller_free(DescantEchoCanceller *canceller)
{
    descant_echo_delay_free(canceller->delay_estimator);
    descant_echo_filter_free(canceller->filter);
    descant_echo_suppressor_free(canceller->suppressor);
    g_free(canceller);
}

void descant_echo_canceller_reset(DescantEchoCanceller *canceller)
{
    g_return_if_fail(canceller != nullptr);
    descant_echo_delay_reset(canceller->delay_estimator);
    set_path_state(canceller, PATH_UNKNOWN);
}

void descant_echo_canceller_set_output_latency(DescantEchoCanceller *canceller, double latency_s)
{
    g_return_if_fail(canceller != nullptr && latency_s >= 0);
    canceller->output_latency_samples = (gint64)(fmin(latency_s, 3) * RATE_HZ);
}

static bool has_filter(const DescantEchoCanceller *self)
{
    return self->path_state == PATH_ASSUMED || self->path_state == PATH_MEASURED;
}

static float compute_span_power(const DescantEchoHistory *history, gint64 end_index, int count)
{
    return descant_compute_mean_power(descant_echo_history_get_span(history, end_index - count),
                                      (size_t)count);
}

/* Restarts the filter @replay_samples in the past, so that it has partly converged by the present. */
static void restart_filter(DescantEchoCanceller *self, double measured_delay, int replay_samples)
{
    constexpr int min_typical_delay = RATE_HZ / 50;
    constexpr int max_typical_delay = RATE_HZ / 4;
    const bool is_measured = !isnan(measured_delay);
    const double delay = is_measured ? measured_delay : min_typical_delay;
    self->power_gain =
        compute_span_power(&self->signals.microphone, self->end_index, REPLAY_SAMPLES) /
        (compute_span_power(&self->signals.reference, self->end_index - (gint64)delay, REPLAY_SAMPLES) +
         min_audible_power);
    descant_echo_filter_restart(self->filter, self->end_index - replay_samples, delay,
                                is_measured ? 0 : max_typical_delay - min_typical_delay, self->power_gain);
    descant_echo_filter_advance(self->filter, self->end_index - HOP_SAMPLES, true);
    set_path_state(self, is_measured ? PATH_MEASURED : PATH_ASSUMED);
}

static void finish_correction(DescantEchoCanceller *self)
{
    self->is_corrected = true;
    self->mismatch_sample_count = MISMATCH_CONFIRMATION_SAMPLES - HOP_SAMPLES;
}

/* Follows a volume change by the least-squares gain from the predicted echo to the microphone. Returns false
 * if no gain explains the microphone. */
static bool correct_gain(DescantEchoCanceller *self)
{
    constexpr int sample_count = RATE_HZ / 2;
    const gint64 start_index = self->frame_end_index - sample_count;
    const float *microphone = descant_echo_history_get_span(&self->signals.microphone, start_index),
                *echo = descant_echo_history_get_span(&self->signals.echo, start_index);
    const float correlation = descant_compute_dot_product(microphone, echo, sample_count),
                gain =
                    correlation / (descant_compute_dot_product(echo, echo, sample_count) + min_audible_power);
    if (gain * correlation <= 0.5f * descant_compute_dot_product(microphone, microphone, sample_count))
        return false;
    descant_echo_filter_scale(self->filter, gain);
    finish_correction(self);
    return true;
}

static void update_delay(DescantEchoCanceller *self)
{
    constexpr double min_jump_samples = 3;
    const DescantEchoDelayEstimate estimate =
        descant_echo_delay_update(self->delay_estimator, &self->signals, self->end_index);
    const double delay = estimate.delay_samples;
    self->is_delay_confirmed = !isnan(delay);
    if (isnan(delay))
        return;
    descant_echo_filter_limit_skew(self->filter, estimate.skew, estimate.skew_tolerance);
    if (self->path_state != PATH_MEASURED) {
        restart_filter(self, delay, REPLAY_SAMPLES);
        return;
    }
    const double jump = delay - descant_echo_filter_get_delay_samples(self->filter) - self->peak_offset;
    if (self->mismatch_sample_count < MISMATCH_CONFIRMATION_SAMPLES) {
        if (fabs(jump) < min_jump_samples)
            self->peak_offset += jump;
    } else if (!self->is_corrected && fabs(jump) >= min_jump_samples) {
        descant_echo_filter_seek(self->filter, self->frame_end_index - DESCANT_ECHO_FFT_SIZE, jump);
        descant_echo_filter_advance(self->filter, self->frame_end_index, false);
        finish_correction(self);
    } else if (self->is_corrected || !correct_gain(self)) {
        restart_filter(self, delay, REPLAY_SAMPLES / 2);
    }
}

/* A mismatch that a new delay does not resolve means another loudspeaker, or headphones. */
static void update_mismatch(DescantEchoCanceller *self)
{
    if (!descant_echo_suppressor_is_mismatched(self->suppressor)) {
        self->mismatch_sample_count = MAX(self->mismatch_sample_count - 2 * HOP_SAMPLES, 0);
        self->is_corrected &= self->mismatch_sample_count > 0;
        return;
    }
    self->mismatch_sample_count += HOP_SAMPLES;
    if (self->mismatch_sample_count == MISMATCH_CONFIRMATION_SAMPLES)
        descant_echo_delay_reset(self->delay_estimator);
    if (self->mismatch_sample_count > MISMATCH_TIMEOUT_SAMPLES && self->has_passed_trial)
        restart_filter(self, NAN, REPLAY_SAMPLES / 2);
}

/* Ends the cancellation if the filter removes no energy and the correlation has no peak. */
static void update_trial(DescantEchoCanceller *self, gint64 start_index)
{
    const float *microphone = descant_echo_history_get_span(&self->signals.microphone, start_index),
                *echo = descant_echo_history_get_span(&self->signals.echo, start_index);
    for (int i = 0; i < HOP_SAMPLES; i++) {
        self->trial_microphone_energy += microphone[i] * microphone[i];
        self->trial_error_energy += (microphone[i] - echo[i]) * (microphone[i] - echo[i]);
    }
    if (self->audible_sample_count < TRIAL_SAMPLES)
        return;
    self->has_passed_trial =
        self->is_delay_confirmed || self->trial_error_energy < 0.98 * self->trial_microphone_energy;
    if (!self->has_passed_trial)
        set_path_state(self, PATH_ABSENT);
}

static void cancel_echo(DescantEchoCanceller *self)
{
    const gint64 predicted_end_index = descant_echo_filter_advance(
        self->filter, self->end_index, self->mismatch_sample_count == 0 || !self->has_passed_trial);
    while (self->frame_end_index + HOP_SAMPLES <= predicted_end_index) {
        float samples[HOP_SAMPLES];
        self->frame_end_index += HOP_SAMPLES;
        descant_echo_suppressor_process_frame(self->suppressor, &self->signals, self->frame_end_index,
                                              descant_echo_filter_get_uncertainty(self->filter), samples);
        for (int i = 0; i < HOP_SAMPLES; i++) {
            self->previous_processed_sample = samples[i] + preemphasis * self->previous_processed_sample;
            descant_echo_history_set_sample(&self->processed, self->frame_end_index - 2 * HOP_SAMPLES + i,
                                            self->previous_processed_sample);
        }
        if (has_filter(self) && !self->has_passed_trial)
            update_trial(self, self->frame_end_index - HOP_SAMPLES);
    }
    if (has_filter(self))
        update_mismatch(self);
}

static void write_silence(DescantEchoCanceller *self)
{
    for (gint64 index = self->frame_end_index - HOP_SAMPLES; index < self->end_index; index++) {
        descant_echo_history_set_sample(&self->processed, index, 0);
        descant_echo_history_set_sample(&self->signals.echo, index, 0);
    }
    self->frame_end_index = self->end_index;
    self->previous_processed_sample = 0;
}

static void decimate_hop(const DescantEchoCanceller *self, const DescantEchoHistory *input,
                         DescantEchoHistory *output, float *previous_sample)
{
    for (gint64 index = self->end_index - HOP_SAMPLES; index < self->end_index; index++) {
        const float *span = descant_echo_history_get_span(input, DECIMATION * (index + 1) - TAP_COUNT);
        const float sample = descant_compute_dot_product(span, self->decimation_taps, TAP_COUNT);
        descant_echo_history_set_sample(output, index, sample - preemphasis * *previous_sample);
        *previous_sample = sample;
    }
}

/* How long an echo may follow the last audible reference sample. */
static gint64 get_hold_samples(const DescantEchoCanceller *self)
{
    const gint64 margin_samples = self->path_state == PATH_MEASURED ? 0 : self->output_latency_samples;
    if (!has_filter(self))
        return margin_samples + MUTE_HOLD_SAMPLES;
    return margin_samples + (gint64)descant_echo_filter_get_delay_samples(self->filter) +
           DESCANT_ECHO_TAIL_SAMPLES;
}

static void process_hop(DescantEchoCanceller *self)
{
    self->end_index += HOP_SAMPLES;
    decimate_hop(self, &self->input_microphone, &self->signals.microphone, &self->previous_microphone_sample);
    decimate_hop(self, &self->input_reference, &self->signals.reference, &self->previous_reference_sample);
    if (compute_span_power(&self->signals.reference, self->end_index, HOP_SAMPLES) > min_audible_power) {
        self->last_audible_index = self->end_index;
        self->audible_sample_count += HOP_SAMPLES;
    }
    const gint64 silent_count = self->end_index - self->last_audible_index;
    const gint64 hold_count = get_hold_samples(self);
    if (silent_count < hold_count && !self->is_engaged && has_filter(self))
        descant_echo_filter_seek(self->filter, self->end_index - HOP_SAMPLES, 0);
    if (silent_count < hold_count && self->end_index % DESCANT_ECHO_DELAY_INTERVAL_SAMPLES == 0)
        update_delay(self);
    if (self->path_state == PATH_UNKNOWN && self->audible_sample_count > SEARCH_TIMEOUT_SAMPLES)
        restart_filter(self, NAN, REPLAY_SAMPLES);
    self->is_engaged = silent_count < hold_count && self->path_state != PATH_ABSENT;
    if (self->is_engaged && has_filter(self))
        cancel_echo(self);
    else
        write_silence(self);
}

static float interpolate_sample(const DescantEchoCanceller *self, gint64 output_index)
{
    const gint64 index = output_index + RESAMPLING_DELAY_SAMPLES;
    return descant_compute_dot_product(
        descant_echo_history_get_span(&self->processed, index / DECIMATION + 1 - PHASE_TAP_COUNT),
        self->interpolation_taps[index % DECIMATION], PHASE_TAP_COUNT);
}

static size_t write_output(DescantEchoCanceller *self, float *output)
{
    const gint64 processed_count =
        DECIMATION * (self->frame_end_index - HOP_SAMPLES) - RESAMPLING_DELAY_SAMPLES;
    size_t count = 0;
    for (; self->output_count < self->input_count; self->output_count++) {
        float sample = *descant_echo_history_get_span(&self->input_microphone, self->output_count);
        if (self->is_engaged || self->crossfade_index > 0) {
            if (self->output_count >= processed_count)
                break;
            self->crossfade_index =
                MIN(self->crossfade_index + (self->is_engaged ? 1 : -1), CROSSFADE_SAMPLES);
            const float weight = (float)self->crossfade_index / CROSSFADE_SAMPLES;
            sample = (1 - weight) * sample + weight * interpolate_sample(self, self->output_count);
        }
        output[count++] = sample;
    }
    return count;
}

size_t descant_echo_canceller_process(DescantEchoCanceller *canceller, const float *microphone,
                                      const float *reference, size_t count, float *output)
{
    g_return_val_if_fail(canceller != nullptr && microphone && reference && output, 0);
    const unsigned denormal_mode = descant_flush_denormals();
    size_t written_count = 0;
    for (size_t i = 0; i < count; i++) {
        descant_echo_history_set_sample(&canceller->input_microphone, canceller->input_count, microphone[i]);
        descant_echo_history_set_sample(&canceller->input_reference, canceller->input_count, reference[i]);
        if (++canceller->input_count % INPUT_HOP_SAMPLES == 0) {
            /* Written first, so that the output does not depend on @count. */
            written_count += write_output(canceller, output + written_count);
            process_hop(canceller);
        }
    }
    written_count += write_output(canceller, output + written_count);
    descant_restore_denormals(denormal_mode);
    return written_count;
}

size_t descant_echo_canceller_get_lag_samples(const DescantEchoCanceller *canceller)
{
    g_return_val_if_fail(canceller != nullptr, 0);
    return (size_t)(canceller->input_count - canceller->output_count);
}

size_t descant_echo_canceller_flush(DescantEchoCanceller *canceller, float *output)
{
    g_return_val_if_fail(canceller != nullptr && output != nullptr, 0);
    const size_t count = descant_echo_canceller_get_lag_samples(canceller);
    memset(output, 0, count * sizeof *output);
    canceller->output_count = canceller->input_count;
    return count;
}

DescantEchoMode descant_echo_canceller_get_mode(const DescantEchoCanceller *canceller)
{
    g_return_val_if_fail(canceller != nullptr, DESCANT_ECHO_BYPASSED);
    if (!canceller->is_engaged)
        return DESCANT_ECHO_BYPASSED;
    return has_filter(canceller) && canceller->mismatch_sample_count < MISMATCH_CONFIRMATION_SAMPLES
               ? DESCANT_ECHO_CANCELING
               : DESCANT_ECHO_MUTED;
}

DescantEchoEstimate descant_echo_canceller_get_estimate(const DescantEchoCanceller *canceller)
{
    g_return_val_if_fail(canceller != nullptr, ((DescantEchoEstimate){NAN, 0}));
    const double delay_s = descant_echo_filter_get_delay_samples(canceller->filter) / RATE_HZ;
    return (DescantEchoEstimate){canceller->path_state == PATH_MEASURED ? fmax(delay_s, 0) : NAN,
                                 canceller->power_gain};
}
