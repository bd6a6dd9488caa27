#include "train/gate/gate_contours.h"

#include "analysis/analysis_buffer.h"
#include "dsp/biquad.h"
#include "dsp/vector.h"
#include "train/data/augment.h"
#include "train/data/psola.h"

constexpr int HOP_SAMPLES = DESCANT_HOP_SAMPLES;
constexpr float REST_GAIN = 1e-6f; /* nonzero, to avoid denormals */

/* Pitches are in semitones from the first note. */
typedef struct {
    float max_semitones, note_frames, rest_frames; /* @rest_frames is 0 for legato */
    float glide_rate, vibrato_semitones, vibrato_hz, drift_semitones, drift_rate, gain_rate;
    /* State. */
    float note, pitch, drift, vibrato_phase, gain;
    int remaining_frames;
    bool is_rest;
} Contour;

static Contour sample_contour(float max_semitones, DescantRandom *random)
{
    Contour contour = {.max_semitones = max_semitones, .is_rest = true};
    if (descant_random_draw_bernoulli(random, 0.25f)) {
        contour.note_frames = descant_random_draw_log_uniform(random, 8, 45);
        contour.rest_frames = descant_random_draw_log_uniform(random, 6, 45);
    } else {
        contour.note_frames = descant_random_draw_bernoulli(random, 0.35f)
                                  ? 1000
                                  : descant_random_draw_log_uniform(random, 8, 130);
    }
    contour.glide_rate = descant_random_draw_log_uniform(random, 0.25f, 1.4f);
    if (descant_random_draw_bernoulli(random, 0.3f))
        contour.vibrato_semitones = descant_random_draw_log_uniform(random, 0.08f, 0.7f);
    contour.vibrato_hz = descant_random_draw_uniform(random, 3.5f, 7.5f);
    if (descant_random_draw_bernoulli(random, 0.65f))
        contour.drift_semitones = descant_random_draw_log_uniform(random, 0.01f, 0.16f);
    contour.drift_rate = descant_random_draw_log_uniform(random, 0.04f, 0.6f);
    contour.gain_rate = 1 / (DESCANT_RATE_HZ * descant_random_draw_log_uniform(random, 0.003f, 0.018f));
    return contour;
}

/* Advances @contour by one frame. Returns its pitch. */
static float advance_contour(Contour *contour, DescantRandom *random)
{
    if (contour->remaining_frames-- == 0) {
        const bool was_rest = contour->is_rest;
        contour->is_rest = !was_rest && contour->rest_frames > 0;
        contour->remaining_frames = (int)((contour->is_rest ? contour->rest_frames : contour->note_frames) *
                                          descant_random_draw_uniform(random, 0.75f, 1.25f));
        if (!contour->is_rest) {
            const float note = contour->note + descant_sample_melodic_interval(
                                                   random, 7 * contour->note / contour->max_semitones);
            contour->note = CLAMP(note, -contour->max_semitones, contour->max_semitones);
            contour->pitch = was_rest ? contour->note : contour->pitch;
        }
    }
    contour->pitch += MIN(contour->glide_rate, 1) * (contour->note - contour->pitch);
    contour->drift +=
        sqrtf(contour->drift_rate * (2 - contour->drift_rate)) * descant_random_draw_normal(random) -
        contour->drift_rate * contour->drift;
    contour->vibrato_phase += 2 * (float)G_PI * contour->vibrato_hz / DESCANT_FRAMES_PER_S;
    return contour->pitch + contour->drift_semitones * contour->drift +
           contour->vibrato_semitones * sinf(contour->vibrato_phase);
}

/* Advances the amplitude envelope by one sample. Returns its gain. */
static float advance_gain(Contour *contour)
{
    return contour->gain += contour->gain_rate * ((contour->is_rest ? REST_GAIN : 1) - contour->gain);
}

/* Catmull-Rom interpolation; reads one sample before @position and two after it. */
static float interpolate_sample(const float *samples, double position)
{
    const gint64 index = (gint64)position;
    const float *x = samples + index - 1, t = (float)(position - (double)index);
    return x[1] + 0.5f * t *
                      (x[2] - x[0] +
                       t * (2 * x[0] - 5 * x[1] + 4 * x[2] - x[3] + t * (3 * (x[1] - x[2]) + x[3] - x[0])));
}

DescantLabeledClip *descant_apply_random_contour(const DescantLabeledClip *clip, size_t frame_count,
                                                 float speed, float max_semitones, float correction_semitones,
                                                 DescantRandom *random)
{
    g_return_val_if_fail(clip != nullptr && speed > 0 && max_semitones > 0, nullptr);
    g_autoptr(DescantLabeledClip) source =
        descant_labeled_clip_sample_excerpt(clip, (size_t)((float)frame_count * speed) + 2, 1, random);
    DescantLabeledClip *result = descant_labeled_clip_new(frame_count);
    Contour contour = sample_contour(max_semitones, random);
    float target_midi = 0, correction = 0, step = speed;
    double position = 1;
    size_t frame = 0;
    for (; frame < frame_count; frame++) {
        const float source_hz = descant_labeled_clip_interpolate_f0_hz(source, position / HOP_SAMPLES + step);
        if (correction_semitones > 0 && source_hz > 0) {
            const float midi = (float)descant_hz_to_midi(source_hz);
            target_midi = fabsf(midi - target_midi) > correction_semitones ? roundf(midi) : target_midi;
            correction = target_midi - midi;
        }
        const float next_step = speed * exp2f((advance_contour(&contour, random) + correction) / 12),
                    step_change = (next_step - step) / HOP_SAMPLES;
        if (position + (MAX(step, next_step) + 0.1) * HOP_SAMPLES >= source->samples->len)
            break;
        descant_labeled_clip_get_f0_hz(result)[frame] = contour.is_rest ? 0 : source_hz * next_step;
        float *output = descant_samples_get_data(result->samples) + frame * HOP_SAMPLES;
        for (int i = 0; i < HOP_SAMPLES; i++) {
            output[i] = advance_gain(&contour) *
                        interpolate_sample(descant_samples_get_data(source->samples), position);
            position += step += step_change;
        }
    }
    descant_labeled_clip_resize(result, frame);
    return result;
}

/* The polynomial correction that band-limits a sawtooth's discontinuity (PolyBLEP). */
static float compute_step_correction(float phase, float phase_step)
{
    const float after = MAX(1 - phase / phase_step, 0), before = MAX(1 - (1 - phase) / phase_step, 0);
    return after * after - before * before;
}

/* A sawtooth wave with a random spectral slope, plus white noise, along a random melody. */
static DescantLabeledClip *generate_excitation(size_t frame_count, float center_midi, DescantRandom *random)
{
    DescantLabeledClip *clip = descant_labeled_clip_new(frame_count);
    Contour contour = sample_contour(6, random);
    const float noise_gain = descant_random_draw_log_uniform(random, 0.002f, 0.08f);
    const float smoothing = descant_random_draw_log_uniform(random, 0.1f, 2.5f);
    float phase = 0, phase_step = 0, smoothed = 0;
    for (size_t frame = 0; frame < frame_count; frame++) {
        const float hz = (float)descant_midi_to_hz(center_midi + advance_contour(&contour, random));
        contour.is_rest |= frame + 3 >= frame_count;
        descant_labeled_clip_get_f0_hz(clip)[frame] = contour.is_rest ? 0 : hz;
        phase_step = frame == 0 ? hz / DESCANT_RATE_HZ : phase_step;
        const float step_change = (hz / DESCANT_RATE_HZ - phase_step) / HOP_SAMPLES;
        float *output = descant_samples_get_data(clip->samples) + frame * HOP_SAMPLES;
        for (int i = 0; i < HOP_SAMPLES; i++) {
            phase += phase_step += step_change;
            phase -= phase >= 1 ? 1 : 0;
            smoothed +=
                MIN(smoothing, 1) * (2 * phase - 1 + compute_step_correction(phase, phase_step) - smoothed);
            output[i] = advance_gain(&contour) * (smoothed + noise_gain * descant_random_draw_normal(random));
        }
    }
    return clip;
}

DescantLabeledClip *descant_generate_formant_voice_clip(size_t frame_count, DescantRandom *random)
{
    const float center_midi = descant_random_draw_bernoulli(random, 0.6f)
                                  ? descant_random_draw_uniform(random, 52, 84)
                                  : descant_random_draw_uniform(random, 31, 90);
    DescantLabeledClip *clip = generate_excitation(frame_count, center_midi, random);

    /* The vowel triangle: the range of the second formant narrows as the first rises. */
    const float openness = descant_random_draw_uniform(random, 0, 1),
                frontness = descant_random_draw_uniform(random, 0, 1);
    const float back_hz = 650 + 400 * openness, front_hz = 2350 - 850 * openness;
    const float formants_hz[] = {270 + 500 * openness,
                                 back_hz + frontness * (front_hz - back_hz),
                                 descant_random_draw_uniform(random, 2300, 2750) +
                                     300 * frontness * frontness,
                                 descant_random_draw_uniform(random, 3150, 3700),
                                 descant_random_draw_uniform(random, 3900, 4700),
                                 descant_random_draw_uniform(random, 5200, 6000)};
    const float tract_scale = descant_random_draw_uniform(random, 0.93f, center_midi > 55 ? 1.25f : 1.08f);
    DescantBiquad filters[G_N_ELEMENTS(formants_hz)];
    const size_t formant_count = 4 + descant_random_draw_index(random, 3);
    /* Many singers raise the first formant to follow a high note. */
    const float min_formant_hz =
        descant_random_draw_bernoulli(random, 0.4f) ? 1.1f * (float)descant_midi_to_hz(center_midi) : 0;
    for (size_t i = 0; i < formant_count; i++) {
        const float hz = MAX(tract_scale * formants_hz[i], min_formant_hz * (1 + 0.4f * (float)i));
        filters[i] = descant_biquad_design_resonator(
            hz, (50 + 0.04f * hz) * descant_random_draw_log_uniform(random, 0.6f, 1.7f));
    }
    descant_apply_filters(clip->samples, filters, formant_count);
    return clip;
}

void descant_apply_body_resonances(GArray *samples, float deviation_db, DescantRandom *random)
{
    g_return_if_fail(samples != nullptr && deviation_db >= 0);
    DescantBiquad filters[10];
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        const float center_hz =
            200 * powf(1.42f, (float)i + descant_random_draw_uniform(random, -0.5f, 0.5f));
        const float q = descant_random_draw_log_uniform(random, 2, 12);
        filters[i] =
            descant_biquad_design_peak(center_hz, q, deviation_db * descant_random_draw_normal(random));
    }
    descant_apply_filters(samples, filters, G_N_ELEMENTS(filters));
}

DescantLabeledClip *descant_generate_bowed_clip(size_t frame_count, DescantRandom *random)
{
    const float center_midi = descant_random_draw_uniform(random, 36, 86);
    DescantLabeledClip *clip = generate_excitation(frame_count, center_midi, random);
    if (descant_random_draw_bernoulli(random, 0.3f))
        return clip;
    /* The body's dense modes resemble a very short reverberation. */
    g_autoptr(GArray) modes = descant_synthesize_room_response(random, 0.06f);
    descant_add_reverb(clip->samples, modes, 10);
    descant_apply_body_resonances(clip->samples, 6, random);
    const float low_hz = descant_random_draw_log_uniform(random, 80, 500);
    descant_limit_band(clip->samples, low_hz, descant_random_draw_log_uniform(random, 2000, 8000));
    return clip;
}
