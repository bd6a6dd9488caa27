#include "synth/voice_synth.h"

#include <string.h>

#include "dsp/biquad.h"
#include "dsp/random.h"
#include "dsp/samples.h"
#include "dsp/units.h"
#include "dsp/vector.h"

constexpr int RESONANCE_COUNT = 8;
constexpr int CONTROL_PERIOD_SAMPLES = 48;
constexpr int CONTROL_PERIODS_PER_UPDATE = 5;
constexpr int MAX_HARMONIC_HZ = 18000;

struct DescantVoiceSynth {
    DescantRandom random;
    DescantVoice smoothed_voice; /* the current filter parameters, which converge to the requested voice */
    DescantBiquad glottis, ring_filter,
        tract[RESONANCE_COUNT + 1]; /* the last is a low-pass that models soft glottal closure */
    DescantBiquadState glottis_state, ring_state, tract_state[RESONANCE_COUNT + 1];
    double normalization_gain; /* normalizes the filtered pulses to an RMS of 1 */
    double breath_gain;
    double center_hz, f0_hz, phase, vibrato_phase, pitch_noise, pitch_noise_stage1;
    double amplitude, gain, gain_step;
    guint64 position;
    bool is_rest;
};

DescantVoice descant_voice_get_default(float f0_hz)
{
    DescantVoice voice = {.f0_hz = f0_hz,
                          .level_db = -20,
                          .tract_scale = f0_hz > 260 ? 1.17f : 1,
                          .vibrato_hz = 5.5f,
                          .breathiness = 0.1f,
                          .brightness = 0.5f,
                          .singers_formant = 0.3f,
                          .glide_s = 0.015f};
    descant_voice_set_vowel(&voice, DESCANT_VOWEL_A);
    return voice;
}

void descant_voice_set_vowel(DescantVoice *voice, DescantVowel vowel)
{
    g_return_if_fail(voice != nullptr);
    static const float formant_hz[DESCANT_VOWEL_COUNT][DESCANT_SYNTH_FORMANTS] = {
        {700, 1150, 2550}, {430, 1850, 2550}, {300, 2150, 2850}, {460, 820, 2550}, {330, 750, 2400}};
    memcpy(voice->formant_hz, formant_hz[vowel], sizeof voice->formant_hz);
}

DescantVoiceSynth *descant_voice_synth_new(guint64 seed)
{
    DescantVoiceSynth *synth = g_new0(DescantVoiceSynth, 1);
    synth->random.state = seed;
    synth->vibrato_phase = descant_random_draw_uniform(&synth->random, 0, 2 * G_PI);
    return synth;
}

void descant_voice_synth_free(DescantVoiceSynth *synth)
{
    g_free(synth);
}

static double compute_cascade_power_gain(const DescantVoiceSynth *synth, double hz)
{
    double gain = descant_biquad_compute_power_gain(&synth->ring_filter, hz);
    for (size_t i = 0; i < G_N_ELEMENTS(synth->tract); i++)
        gain *= descant_biquad_compute_power_gain(&synth->tract[i], hz);
    return gain;
}

/* A uniform tube has about one resonance per kilohertz, and a flat response when heavily damped. Each
 * formant is therefore its pole pair divided by the damped tube's. This also corrects for the higher
 * resonances, and avoids high-gain stages that would click on a vowel change. */
static DescantBiquad design_formant_filter(double hz, double bandwidth_hz, double neutral_hz)
{
    const DescantBiquad damped = descant_biquad_design_resonator(neutral_hz, 1100);
    DescantBiquad filter = descant_biquad_design_resonator(hz, bandwidth_hz);
    filter.b0 /= damped.b0;
    filter.b1 = filter.b0 * damped.a1;
    filter.b2 = filter.b0 * damped.a2;
    return filter;
}

static void design_filters(DescantVoiceSynth *synth)
{
    const DescantVoice *smoothed_voice = &synth->smoothed_voice;
    /* The glottal flow derivative: peaks near the first harmonics and falls by 6 dB per octave, or more at
     * low brightness. */
    synth->glottis = descant_biquad_design_band_pass(
        smoothed_voice->f0_hz * (0.6 + 1.4 * smoothed_voice->brightness), 0.7);
    synth->ring_filter = descant_biquad_design_peak(2850 * sqrtf(smoothed_voice->tract_scale), 2.5,
                                                    18 * smoothed_voice->singers_formant);

    for (size_t i = 0; i < RESONANCE_COUNT; i++) {
        const double neutral_hz = 1000 * smoothed_voice->tract_scale * ((double)i + 0.5);
        const double hz = i < DESCANT_SYNTH_FORMANTS
                              ? smoothed_voice->formant_hz[i] * smoothed_voice->tract_scale
                              : neutral_hz;
        synth->tract[i] = design_formant_filter(
            hz, 60 + 0.02 * hz + 1.2e-5 * hz * hz + 0.05 * smoothed_voice->f0_hz, neutral_hz);
    }
    synth->tract[RESONANCE_COUNT] =
        descant_biquad_design_low_pass(2000 + 5000 * smoothed_voice->brightness, 0.5);

    double power = 0;
    for (int harmonic = 1; harmonic == 1 || (float)harmonic * smoothed_voice->f0_hz < 4500; harmonic++) {
        const double hz = (double)harmonic * smoothed_voice->f0_hz;
        power += descant_biquad_compute_power_gain(&synth->glottis, hz) *
                 compute_cascade_power_gain(synth, hz) / 2;
    }
    synth->normalization_gain = 1 / sqrt(power);
    synth->breath_gain = 0.9 * smoothed_voice->breathiness * smoothed_voice->breathiness + 0.002;
}

/* Moves @value one third of the distance to @target, or to @target if the difference is inaudible. Returns
 * whether @value changed. */
static bool smooth_parameter(float *value, float target)
{
    const float difference = target - *value;
    *value = fabsf(difference) < 1e-3f * fabsf(target) + 1e-4f ? target : *value + difference / 3;
    return difference != 0;
}

static void update_filters(DescantVoiceSynth *synth, const DescantVoice *voice)
{
    DescantVoice *smoothed_voice = &synth->smoothed_voice;
    bool changed = smooth_parameter(&smoothed_voice->f0_hz, (float)synth->center_hz);
    for (size_t i = 0; i < DESCANT_SYNTH_FORMANTS; i++)
        changed |= smooth_parameter(&smoothed_voice->formant_hz[i], voice->formant_hz[i]);
    changed |= smooth_parameter(&smoothed_voice->tract_scale, voice->tract_scale);
    changed |= smooth_parameter(&smoothed_voice->breathiness, voice->breathiness);
    changed |= smooth_parameter(&smoothed_voice->brightness, voice->brightness);
    changed |= smooth_parameter(&smoothed_voice->singers_formant, voice->singers_formant);
    if (changed)
        design_filters(synth);
}

/* Sets the pitch and the gain for the next CONTROL_PERIOD_SAMPLES. */
static void update_controls(DescantVoiceSynth *synth, const DescantVoice *voice)
{
    const double step_s = (double)CONTROL_PERIOD_SAMPLES / DESCANT_RATE_HZ, min_amplitude = 1e-6,
                 attack_s = 0.008;
    synth->is_rest = voice->f0_hz <= 0;
    if (!synth->is_rest &&
        (synth->center_hz == 0 || synth->amplitude < 0.02 * descant_db_to_gain(voice->level_db))) {
        synth->center_hz = voice->f0_hz;
        synth->smoothed_voice = *voice;
        design_filters(synth);
    }
    if (!synth->is_rest) {
        synth->center_hz *=
            pow(voice->f0_hz / synth->center_hz, 1 - exp(-step_s / MAX(voice->glide_s, 1e-4)));
        if (synth->position % (CONTROL_PERIOD_SAMPLES * CONTROL_PERIODS_PER_UPDATE) == 0)
            update_filters(synth, voice);
    }

    /* Two cascaded one-pole filters low-pass the noise; the factor 14 restores unit standard deviation. */
    synth->pitch_noise_stage1 +=
        (14 * descant_random_draw_normal(&synth->random) - synth->pitch_noise_stage1) * 0.02;
    synth->pitch_noise += (synth->pitch_noise_stage1 - synth->pitch_noise) * 0.02;
    synth->vibrato_phase = fmod(synth->vibrato_phase + 2 * G_PI * voice->vibrato_hz * step_s, 2 * G_PI);
    const double cents =
        voice->vibrato_cents * sin(synth->vibrato_phase) + voice->pitch_noise_cents * synth->pitch_noise;
    synth->f0_hz = synth->center_hz * exp2(cents / 1200);

    const double target_amplitude = synth->is_rest ? 0 : descant_db_to_gain(voice->level_db);
    synth->amplitude += (target_amplitude - synth->amplitude) * step_s / attack_s;
    if (synth->is_rest && synth->amplitude < min_amplitude)
        synth->amplitude = 0;
    synth->gain_step = (synth->amplitude * synth->normalization_gain - synth->gain) / CONTROL_PERIOD_SAMPLES;
}

/* The sum of cos(k phase) over every harmonic k below MAX_HARMONIC_HZ, in closed form. */
static double compute_pulse_train(double phase, double f0_hz)
{
    const double harmonic_count = floor(MAX_HARMONIC_HZ / f0_hz), half_sine = sin(phase / 2);
    return fabs(half_sine) < 1e-9 ? harmonic_count
                                  : sin((harmonic_count + 0.5) * phase) / (2 * half_sine) - 0.5;
}

static float render_sample(DescantVoiceSynth *synth)
{
    synth->gain += synth->gain_step;
    synth->phase += 2 * G_PI * synth->f0_hz / DESCANT_RATE_HZ;
    if (synth->phase > G_PI)
        synth->phase -= 2 * G_PI;
    const double pulses = compute_pulse_train(synth->phase, synth->f0_hz);
    double x = descant_biquad_process_sample(&synth->glottis, &synth->glottis_state, pulses) +
               synth->breath_gain * descant_random_draw_normal(&synth->random);
    x = descant_biquad_process_sample(&synth->ring_filter, &synth->ring_state, x * synth->gain);
    for (size_t i = 0; i < G_N_ELEMENTS(synth->tract); i++)
        x = descant_biquad_process_sample(&synth->tract[i], &synth->tract_state[i], x);
    return (float)x;
}

void descant_voice_synth_render(DescantVoiceSynth *synth, const DescantVoice *voice, float *samples,
                                size_t count)
{
    g_return_if_fail(synth != nullptr);
    const unsigned saved_fp_mode = descant_flush_denormals();
    for (size_t i = 0; i < count; i++, synth->position++) {
        if (synth->position % CONTROL_PERIOD_SAMPLES == 0)
            update_controls(synth, voice);
        samples[i] = synth->f0_hz > 0 ? render_sample(synth) : 0;
    }
    descant_restore_denormals(saved_fp_mode);
}

float descant_voice_synth_get_f0_hz(const DescantVoiceSynth *synth)
{
    g_return_val_if_fail(synth != nullptr, 0);
    return synth->is_rest ? 0 : (float)synth->f0_hz;
}

GArray *descant_synthesize_melody(const DescantVoice *voice, const DescantMelodyNote *notes, size_t count,
                                  guint64 seed)
{
    g_autoptr(DescantVoiceSynth) synth = descant_voice_synth_new(seed);
    GArray *samples = descant_samples_new(0);
    DescantVoice current_voice = *voice;
    for (size_t i = 0; i < count; i++) {
        const size_t length = descant_seconds_to_samples(notes[i].length_s);
        current_voice.f0_hz = notes[i].midi > 0 ? (float)descant_midi_to_hz(notes[i].midi) : 0;
        descant_voice_synth_render(synth, &current_voice, descant_samples_extend(samples, length), length);
    }
    return samples;
}

GArray *descant_synthesize_note(const DescantVoice *voice, double length_s, guint64 seed)
{
    g_return_val_if_fail(voice != nullptr, nullptr);
    const DescantMelodyNote note = {(float)descant_hz_to_midi(voice->f0_hz), (float)length_s};
    return descant_synthesize_melody(voice, &note, 1, seed);
}
