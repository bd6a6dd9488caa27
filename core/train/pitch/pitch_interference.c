#include "train/pitch/pitch_interference.h"

#include "dsp/biquad.h"
#include "dsp/vector.h"
#include "train/data/augment.h"
#include "train/data/scene.h"
#include "train/pitch/source_filter_voice.h"

static size_t draw_sample_count(DescantRandom *random, float min_s, float max_s)
{
    return descant_seconds_to_samples(descant_random_draw_log_uniform(random, min_s, max_s));
}

/* Scales @other to @level_db relative to the power of @samples, and adds it. Both have the same length. */
static void add_at_relative_level(GArray *samples, GArray *other, float level_db)
{
    float *values = descant_samples_get_data(samples);
    descant_set_level(other,
                      descant_power_to_db(descant_compute_mean_power(values, samples->len)) + level_db);
    descant_add_scaled(values, descant_samples_get_data(other), 1, samples->len);
}

void descant_add_metronome([[maybe_unused]] const DescantClipBank *bank, DescantLabeledClip *scene,
                           DescantRandom *random)
{
    float *samples = descant_samples_get_data(scene->samples), peak = 0;
    for (size_t i = 0; i < scene->samples->len; i++)
        peak = MAX(peak, fabsf(samples[i]));
    peak *= descant_db_to_gain(descant_random_draw_uniform(random, -12, 12));
    const float decay_count = (float)draw_sample_count(random, 0.003f, 0.03f);
    const float phase_step =
        2 * (float)G_PI * descant_random_draw_log_uniform(random, 500, 3500) / DESCANT_RATE_HZ;
    const float noise_gain =
        descant_random_draw_bernoulli(random, 0.3f) ? descant_random_draw_uniform(random, 0, 0.5f) : 0;
    const float overtone_gain =
        descant_random_draw_bernoulli(random, 0.4f) ? descant_random_draw_uniform(random, 0, 0.5f) : 0;
    const float overtone_ratio = descant_random_draw_uniform(random, 1.3f, 3);
    g_autoptr(GArray) click = descant_samples_new((size_t)(8 * decay_count));
    for (size_t i = 0; i < click->len; i++) {
        const float phase = phase_step * (float)i;
        const float tone = sinf(phase) + overtone_gain * sinf(overtone_ratio * phase);
        descant_samples_get_data(click)[i] =
            expf(-(float)i / decay_count) *
            ((1 - 2 * noise_gain) * tone + noise_gain * descant_random_draw_normal(random));
    }
    const size_t interval = draw_sample_count(random, 0.28f, 1);
    for (size_t start = descant_random_draw_index(random, interval); start < scene->samples->len;
         start += interval)
        descant_add_scaled(samples + start, descant_samples_get_data(click), peak,
                           MIN(click->len, scene->samples->len - start));
}

/* A synthetic voice, gated at the rate of syllables. */
static DescantLabeledClip *generate_syllables(size_t frame_count, DescantRandom *random)
{
    DescantLabeledClip *clip =
        descant_synthesize_source_filter_voice(DESCANT_VOICE_STYLE_TALK, frame_count, random);
    const float step = 2 * (float)G_PI * descant_random_draw_uniform(random, 2, 6) / DESCANT_RATE_HZ;
    const float offset = descant_random_draw_uniform(random, 0, 0.8f);
    for (size_t i = 0; i < clip->samples->len; i++)
        descant_samples_get_data(clip->samples)[i] *= fmaxf(sinf(step * (float)i) + offset, 0);
    return clip;
}

static DescantLabeledClip *generate_second_voice(const DescantClipBank *bank, size_t frame_count,
                                                 DescantRandom *random)
{
    const float kind = descant_random_draw_uniform(random, 0, 1);
    if (kind < 0.3f)
        return generate_syllables(frame_count, random);
    const DescantLabeledClip *clip = descant_clip_bank_sample_clip(
        bank, kind < 0.8f ? DESCANT_CLIP_CATEGORY_SPEECH : DESCANT_CLIP_CATEGORY_SINGING, random);
    return descant_labeled_clip_sample_excerpt(clip, frame_count,
                                               descant_random_draw_log_uniform(random, 0.8f, 1.2f), random);
}

void descant_add_second_voice(const DescantClipBank *bank, DescantLabeledClip *scene, DescantRandom *random)
{
    const size_t frame_count = scene->f0_hz->len;
    g_autoptr(DescantLabeledClip) other =
        descant_concatenate_clips(bank, generate_second_voice, frame_count, random);
    descant_add_scaled(descant_samples_get_data(scene->samples), descant_samples_get_data(other->samples),
                       descant_db_to_gain(-descant_random_draw_uniform(random, 4, 18)), scene->samples->len);
    /* Alone, the second voice cannot be distinguished from soft singing. */
    for (size_t frame = 0; frame < frame_count; frame++)
        if (descant_labeled_clip_get_f0_hz(scene)[frame] == 0 &&
            descant_labeled_clip_get_f0_hz(other)[frame] != 0)
            descant_labeled_clip_get_f0_hz(scene)[frame] = NAN;
}

void descant_add_echo_effect([[maybe_unused]] const DescantClipBank *bank, DescantLabeledClip *scene,
                             DescantRandom *random)
{
    const size_t delay = draw_sample_count(random, 0.08f, 0.5f);
    const float gain = descant_db_to_gain(descant_random_draw_uniform(random, -16, -5));
    float *samples = descant_samples_get_data(scene->samples);
    for (size_t i = delay; i < scene->samples->len; i++)
        samples[i] += gain * samples[i - delay];
}

void descant_add_dropouts([[maybe_unused]] const DescantClipBank *bank, DescantLabeledClip *scene,
                          DescantRandom *random)
{
    for (size_t start = 0; (start += draw_sample_count(random, 0.2f, 1)) < scene->samples->len;) {
        const size_t count = draw_sample_count(random, 0.005f, 0.03f);
        memset(descant_samples_get_data(scene->samples) + start, 0,
               MIN(count, scene->samples->len - start) * sizeof(float));
    }
}

void descant_add_growl([[maybe_unused]] const DescantClipBank *bank, DescantLabeledClip *scene,
                       DescantRandom *random)
{
    const float divisor = descant_random_draw_bernoulli(random, 0.8f) ? 2 : 3, min_f0_hz = 100;
    float *samples = descant_samples_get_data(scene->samples), phase = 0, depth = 0;
    for (size_t frame = 0, span_end = 0; frame < scene->f0_hz->len; frame++) {
        if (frame == span_end) {
            depth = depth > 0 ? 0 : descant_random_draw_uniform(random, 0.15f, 0.7f);
            span_end += (size_t)descant_random_draw_log_uniform(random, 30, 200);
        }
        const float f0_hz = descant_labeled_clip_interpolate_f0_hz(scene, (double)frame + 0.5);
        for (size_t i = 0; f0_hz > min_f0_hz && depth > 0 && i < DESCANT_HOP_SAMPLES; i++) {
            phase += f0_hz / divisor / DESCANT_RATE_HZ;
            phase -= floorf(phase);
            samples[frame * DESCANT_HOP_SAMPLES + i] *= 1 + depth * sinf(2 * (float)G_PI * phase);
        }
    }
}

void descant_add_lip_trill([[maybe_unused]] const DescantClipBank *bank, DescantLabeledClip *scene,
                           DescantRandom *random)
{
    const float rate_hz = descant_random_draw_uniform(random, 17, 36),
                depth = descant_random_draw_uniform(random, 0.2f, 0.5f);
    float *samples = descant_samples_get_data(scene->samples), phase = 0;
    for (size_t i = 0; i < scene->samples->len; i++) {
        phase += rate_hz / DESCANT_RATE_HZ * (1 + descant_random_draw_normal(random));
        phase -= floorf(phase);
        const float gain = 1 - depth + depth * sinf(2 * (float)G_PI * phase);
        samples[i] *= gain * gain;
    }
}

void descant_add_overtone_resonance([[maybe_unused]] const DescantClipBank *bank, DescantLabeledClip *scene,
                                    DescantRandom *random)
{
    constexpr float max_f0_hz = 280;
    const float bandwidth_hz = descant_random_draw_uniform(random, 20, 70);
    const float *samples = descant_samples_get_data(scene->samples);
    g_autoptr(GArray) overtone = descant_samples_new(scene->samples->len);
    DescantBiquadState state = {};
    float harmonic = 0, center_hz = 0;
    for (size_t frame = 0, note_end = 0; frame < scene->f0_hz->len; frame++) {
        const float f0_hz = descant_labeled_clip_get_f0_hz(scene)[frame];
        if (f0_hz > max_f0_hz)
            return;
        if (!(f0_hz > 0))
            continue;
        if (frame >= note_end) {
            harmonic = roundf(descant_random_draw_log_uniform(random, 600, 2800) / f0_hz);
            note_end = frame + (size_t)descant_random_draw_log_uniform(random, 40, 400);
        }
        center_hz += (center_hz > 0 ? 0.4f : 1) * (MIN(harmonic * f0_hz, 4000) - center_hz);
        const DescantBiquad filter = descant_biquad_design_band_pass(center_hz, center_hz / bandwidth_hz);
        /* The gain offsets the spectral slope of the voice, so that high overtones are prominent too. */
        const double gain = center_hz * center_hz / 1e6;
        for (size_t i = frame * DESCANT_HOP_SAMPLES; i < (frame + 1) * DESCANT_HOP_SAMPLES; i++)
            descant_samples_get_data(overtone)[i] =
                (float)descant_biquad_process_sample(&filter, &state, gain * samples[i]);
    }
    add_at_relative_level(scene->samples, overtone, descant_random_draw_uniform(random, 0, 16));
}

/* Returns a pitch at a consonant interval from a random sung pitch of @scene, or at a random interval. */
static float draw_drone_hz(const DescantLabeledClip *scene, DescantRandom *random)
{
    static const float ratios[] = {1, 1 / 2.0f, 1 / 2.0f, 1 / 2.0f, 1 / 3.0f, 1 / 4.0f, 2 / 3.0f, 3 / 4.0f};
    float sung_hz = 0;
    for (int attempt = 0; attempt < 20 && !(sung_hz > 0); attempt++)
        sung_hz = descant_labeled_clip_get_f0_hz(scene)[descant_random_draw_index(random, scene->f0_hz->len)];
    const float ratio = descant_random_draw_bernoulli(random, 0.8f)
                            ? ratios[descant_random_draw_index(random, G_N_ELEMENTS(ratios))]
                            : descant_random_draw_log_uniform(random, 0.25f, 1.5f);
    float drone_hz = sung_hz > 0 ? ratio * sung_hz : 130;
    while (drone_hz < 55)
        drone_hz *= 2;
    return drone_hz;
}

/* Adds a wavetable tone with random harmonic amplitudes to @samples. Its pitch is @ratio times each frame's
 * value in @contour_hz, and it is silent where that is 0 or NaN. */
static void add_tone(GArray *samples, const GArray *contour_hz, float ratio, DescantRandom *random)
{
    constexpr int TABLE_SIZE = 1024;
    constexpr int MAX_HARMONICS = 30;
    const float slope = descant_random_draw_uniform(random, 0.5f, 1.8f),
                scatter_db = descant_random_draw_uniform(random, 0, 6);
    const float *pitches_hz = descant_samples_get_data(contour_hz);
    float table[TABLE_SIZE + 1] = {}, max_hz = 0;
    for (size_t frame = 0; frame < contour_hz->len; frame++)
        max_hz = fmaxf(max_hz, ratio * pitches_hz[frame]);
    for (int harmonic = 1; harmonic <= MAX_HARMONICS && (float)harmonic * max_hz < 9000; harmonic++) {
        const float amplitude = powf((float)harmonic, -slope) *
                                descant_db_to_gain(scatter_db * descant_random_draw_normal(random));
        const float start_phase = descant_random_draw_uniform(random, 0, 1);
        for (int i = 0; i <= TABLE_SIZE; i++)
            table[i] +=
                amplitude * sinf(2 * (float)G_PI * ((float)(harmonic * i) / TABLE_SIZE + start_phase));
    }
    /* Bellows and bows modulate the level slowly. */
    const float depth =
        descant_random_draw_bernoulli(random, 0.5f) ? descant_random_draw_uniform(random, 0, 0.3f) : 0;
    const float radians_per_frame = descant_random_draw_log_uniform(random, 0.01f, 0.15f);
    double position = 0;
    float f0_hz = 0, gain = 0;
    for (size_t frame = 0; frame < samples->len / DESCANT_HOP_SAMPLES; frame++) {
        const bool is_voiced = pitches_hz[frame] > 0;
        const float target_gain = is_voiced ? 1 + depth * sinf(radians_per_frame * (float)frame) : 0;
        const float gain_step = (target_gain - gain) / DESCANT_HOP_SAMPLES;
        f0_hz = is_voiced ? ratio * pitches_hz[frame] : f0_hz;
        for (size_t i = 0; i < DESCANT_HOP_SAMPLES; i++) {
            gain += gain_step;
            position += (double)f0_hz * TABLE_SIZE / DESCANT_RATE_HZ;
            position -= position >= TABLE_SIZE ? TABLE_SIZE : 0;
            const float *pair = table + (size_t)position, fraction = (float)(position - floor(position));
            descant_samples_get_data(samples)[frame * DESCANT_HOP_SAMPLES + i] +=
                gain * (pair[0] + fraction * (pair[1] - pair[0]));
        }
    }
}

void descant_add_harmony([[maybe_unused]] const DescantClipBank *bank, DescantLabeledClip *scene,
                         DescantRandom *random)
{
    static const float intervals_semitones[] = {-12, -9, -8, -7, -7, -5, -5, -4, -3, 3, 4, 5, 7};
    const float semitones =
        intervals_semitones[descant_random_draw_index(random, G_N_ELEMENTS(intervals_semitones))];
    g_autoptr(GArray) harmony = descant_samples_new(scene->samples->len);
    add_tone(harmony, scene->f0_hz, exp2f((semitones + 0.05f * descant_random_draw_normal(random)) / 12),
             random);
    add_at_relative_level(scene->samples, harmony, -descant_random_draw_uniform(random, 7, 18));
}

void descant_add_drone([[maybe_unused]] const DescantClipBank *bank, DescantLabeledClip *scene,
                       DescantRandom *random)
{
    const float drone_hz = draw_drone_hz(scene, random);
    g_autoptr(DescantLabeledClip) lead_in =
        descant_labeled_clip_new((size_t)descant_random_draw_uniform(random, 60, 300));
    g_array_prepend_vals(scene->samples, lead_in->samples->data, lead_in->samples->len);
    g_array_prepend_vals(scene->f0_hz, lead_in->f0_hz->data, lead_in->f0_hz->len);
    /* Alone, the drone cannot be distinguished from a held note. */
    g_autoptr(GArray) contour_hz = descant_samples_new(scene->f0_hz->len);
    for (size_t frame = 0; frame < scene->f0_hz->len; frame++) {
        descant_samples_get_data(contour_hz)[frame] = drone_hz;
        if (descant_labeled_clip_get_f0_hz(scene)[frame] == 0)
            descant_labeled_clip_get_f0_hz(scene)[frame] = NAN;
    }
    g_autoptr(GArray) drone = descant_samples_new(scene->samples->len);
    add_tone(drone, contour_hz, 1, random);
    if (descant_random_draw_bernoulli(random, 0.3f))
        add_tone(drone, contour_hz, descant_random_draw_bernoulli(random, 0.7f) ? 1.5f : 2, random);
    add_at_relative_level(scene->samples, drone, -descant_random_draw_uniform(random, 0, 12));
}
