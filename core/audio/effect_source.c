#include "audio/effect_source.h"

#include <pthread.h>

#include "dsp/biquad.h"
#include "dsp/random.h"
#include "dsp/units.h"
#include "dsp/vector.h"

constexpr int NOISE_FILTER_COUNT = 2;

constexpr double ENVELOPE_S = 0.02;
constexpr double POWER_MATCHING_S = 0.5;
constexpr double FADE_S = 0.01;
constexpr double LIMITER_RELEASE_S = 0.3;
/* Below the analyzer's clipping threshold. */
constexpr double LIMITER_THRESHOLD = 0.95;

struct DescantEffectControl {
    pthread_mutex_t lock;
    DescantEffect effect;
    guint version;
};

typedef struct {
    DescantSource source;
    DescantSource *input;
    DescantEffectControl *control;
    guint version;
    DescantBiquad band, noise_filter;
    DescantBiquadState band_state, noise_states[NOISE_FILTER_COUNT];
    DescantRandom random;
    double noise_gain, target_wet_fraction;
    /* Smoothed values, updated per sample. */
    double envelope, dry_power, wet_power, peak, wet_fraction;
} EffectSource;

DescantEffectControl *descant_effect_control_new(const DescantEffect *effect)
{
    DescantEffectControl *control = g_atomic_rc_box_new0(DescantEffectControl);
    pthread_mutex_init(&control->lock, nullptr);
    descant_effect_control_set_effect(control, effect);
    return control;
}

void descant_effect_control_unref(DescantEffectControl *control)
{
    g_atomic_rc_box_release(control);
}

void descant_effect_control_set_effect(DescantEffectControl *control, const DescantEffect *effect)
{
    g_return_if_fail(control != nullptr);
    pthread_mutex_lock(&control->lock);
    control->effect = *effect;
    control->version++;
    pthread_mutex_unlock(&control->lock);
}

static double octaves_to_q(double octaves)
{
    return exp2(octaves / 2) / (exp2(octaves) - 1);
}

/* The fraction of white noise power that the filter cascade passes. */
static double compute_noise_power_gain(const DescantBiquad *filter)
{
    constexpr int point_count = 400;
    double sum = 0;
    for (int i = 0; i < point_count; i++)
        sum += pow(descant_biquad_compute_power_gain(filter, (i + 0.5) * DESCANT_RATE_HZ / (2 * point_count)),
                   NOISE_FILTER_COUNT);
    return sum / point_count;
}

static void apply_control(EffectSource *self)
{
    const DescantEffect *effect = &self->control->effect;
    self->version = self->control->version;
    self->band =
        descant_biquad_design_peak(effect->band_hz, octaves_to_q(effect->band_octaves), effect->band_gain_db);
    self->noise_gain = 0;
    if (effect->noise_hz > 0) {
        /* Two cascaded half-octave filters have a bandwidth of one third of an octave. */
        self->noise_filter = descant_biquad_design_band_pass(effect->noise_hz, octaves_to_q(0.5));
        self->noise_gain =
            descant_db_to_gain(effect->noise_db) / sqrt(compute_noise_power_gain(&self->noise_filter));
    }
    self->target_wet_fraction = !effect->bypassed && (effect->band_gain_db != 0 || effect->noise_hz > 0);
}

static double smooth_value(double *value, double target, double time_constant_s)
{
    return *value += (target - *value) * (1 / (time_constant_s * DESCANT_RATE_HZ));
}

static float process_sample(EffectSource *self, float dry)
{
    double noise = descant_random_draw_normal(&self->random);
    for (int i = 0; i < NOISE_FILTER_COUNT; i++)
        noise = descant_biquad_process_sample(&self->noise_filter, &self->noise_states[i], noise);
    const double power = (double)dry * dry;
    double wet = descant_biquad_process_sample(&self->band, &self->band_state, dry) +
                 noise * self->noise_gain * sqrt(smooth_value(&self->envelope, power, ENVELOPE_S));
    const double wet_power = smooth_value(&self->wet_power, wet * wet, POWER_MATCHING_S);
    wet *= sqrt(smooth_value(&self->dry_power, power, POWER_MATCHING_S) / (wet_power + 1e-20));
    self->peak = MAX(fabs(wet), self->peak * (1 - 1 / (LIMITER_RELEASE_S * DESCANT_RATE_HZ)));
    wet *= LIMITER_THRESHOLD / MAX(self->peak, LIMITER_THRESHOLD);
    return (float)(dry + (wet - dry) * smooth_value(&self->wet_fraction, self->target_wet_fraction, FADE_S));
}

static size_t effect_read(DescantSource *source, float *samples, size_t count)
{
    EffectSource *self = (EffectSource *)source;
    if (pthread_mutex_trylock(&self->control->lock) == 0) {
        if (self->version != self->control->version)
            apply_control(self);
        pthread_mutex_unlock(&self->control->lock);
    }
    count = self->input->read(self->input, samples, count);
    const unsigned saved_fp_mode = descant_flush_denormals();
    for (size_t i = 0; i < count; i++)
        samples[i] = process_sample(self, samples[i]);
    descant_restore_denormals(saved_fp_mode);
    return count;
}

static void effect_seek(DescantSource *source, double time_s)
{
    DescantSource *input = ((EffectSource *)source)->input;
    input->seek(input, time_s);
}

static void effect_free(DescantSource *source)
{
    EffectSource *self = (EffectSource *)source;
    descant_source_free(self->input);
    descant_effect_control_unref(self->control);
    g_free(self);
}

DescantSource *descant_effect_source_new(DescantSource *input, DescantEffectControl *control)
{
    g_return_val_if_fail(input != nullptr, nullptr);
    EffectSource *self = g_new0(EffectSource, 1);
    self->source =
        (DescantSource){effect_read, input->seek ? effect_seek : nullptr, effect_free, input->length_s};
    self->input = input;
    self->control = g_atomic_rc_box_acquire(control);
    return &self->source;
}
