#include "train/pitch/source_filter_voice.h"

#include "analysis/analysis_buffer.h"
#include "dsp/biquad.h"
#include "train/data/augment.h"
#include "train/data/psola.h"

constexpr int FORMANT_COUNT = 4;

static const struct {
    float min_midi, max_midi, min_note_frames, max_note_frames;
} styles[] = {
    [DESCANT_VOICE_STYLE_MODAL] = {40, 84, 7, 900},
    [DESCANT_VOICE_STYLE_TALK] = {41, 60, 4, 15},
    [DESCANT_VOICE_STYLE_LOW_BASS] = {27.5f, 40, 30, 400},
    [DESCANT_VOICE_STYLE_WHISTLE] = {84, 103.5f, 15, 400},
};

/* Fills in the pitch labels of @clip. */
static void draw_contour(DescantLabeledClip *clip, DescantVoiceStyle style, DescantRandom *random)
{
    const float min_midi = styles[style].min_midi, max_midi = styles[style].max_midi;
    const float unclamped_midi = descant_random_draw_uniform(random, min_midi - 1, max_midi + 1);
    const float center_midi = CLAMP(unclamped_midi, min_midi, max_midi);
    const float note_frames =
        descant_random_draw_log_uniform(random, styles[style].min_note_frames, styles[style].max_note_frames);
    const float glide_rate = descant_random_draw_uniform(random, 0.35f, 0.9f);
    const float jitter_semitones = descant_random_draw_log_uniform(random, 0.01f, 0.15f);
    const float vibrato_semitones =
        descant_random_draw_bernoulli(random, 0.4f) ? descant_random_draw_log_uniform(random, 0.1f, 1) : 0;
    const float vibrato_step =
        2 * (float)G_PI * descant_random_draw_uniform(random, 3, 8) / DESCANT_FRAMES_PER_S;
    float note_midi = center_midi, gliding_midi = center_midi, midi = center_midi, jitter = 0;
    for (size_t frame = 0, note_end = 0; frame < clip->f0_hz->len; frame++) {
        if (frame == note_end) {
            note_midi += frame > 0 ? descant_sample_melodic_interval(random, note_midi - center_midi) : 0;
            note_midi = CLAMP(note_midi, min_midi, max_midi);
            note_end += (size_t)(note_frames * descant_random_draw_uniform(random, 1, 1.5f));
        }
        gliding_midi += glide_rate * (note_midi - gliding_midi);
        midi += glide_rate * (gliding_midi - midi);
        jitter = 0.7f * jitter + 0.71f * jitter_semitones * descant_random_draw_normal(random);
        descant_labeled_clip_get_f0_hz(clip)[frame] =
            (float)descant_midi_to_hz(midi + jitter + vibrato_semitones * sinf(vibrato_step * (float)frame));
    }
}

/* A sawtooth whose discontinuity is smoothed over two samples (PolyBLEP). Arguments are in cycles. */
static float compute_sawtooth(float phase, float step)
{
    const float after = MAX(1 - phase / step, 0), before = MAX(1 - (1 - phase) / step, 0);
    return 2 * phase - 1 + after * after - before * before;
}

static void render_source(DescantLabeledClip *clip, DescantVoiceStyle style, DescantRandom *random)
{
    const float noise_gain = descant_random_draw_log_uniform(random, 0.002f, 0.1f);
    const float second_gain = descant_random_draw_log_uniform(random, 0.01f, 2);
    const float third_gain = second_gain * descant_random_draw_log_uniform(random, 0.03f, 1);
    float phase = 0, *samples = descant_samples_get_data(clip->samples);
    for (size_t frame = 0; frame < clip->f0_hz->len; frame++) {
        const float start_hz = descant_labeled_clip_get_f0_hz(clip)[frame];
        const float end_hz = descant_labeled_clip_get_f0_hz(clip)[MIN(frame + 1, clip->f0_hz->len - 1)];
        for (size_t i = 0; i < DESCANT_HOP_SAMPLES; i++) {
            const float step =
                (start_hz + (end_hz - start_hz) * (float)i / DESCANT_HOP_SAMPLES) / DESCANT_RATE_HZ;
            phase += step;
            phase -= phase >= 1 ? 1 : 0;
            const float angle = 2 * (float)G_PI * phase;
            *samples++ = noise_gain * descant_random_draw_normal(random) +
                         (style == DESCANT_VOICE_STYLE_WHISTLE
                              ? sinf(angle) + second_gain * sinf(2 * angle) + third_gain * sinf(3 * angle)
                              : compute_sawtooth(phase, step));
        }
    }
}

static void apply_formants(GArray *samples, DescantRandom *random)
{
    static const float ranges_hz[FORMANT_COUNT][2] = {{270, 900}, {750, 2400}, {2400, 3100}, {3200, 4200}};
    DescantBiquad filters[FORMANT_COUNT];
    DescantBiquadState states[FORMANT_COUNT] = {};
    for (size_t k = 0; k < FORMANT_COUNT; k++) {
        const float center_hz = descant_random_draw_log_uniform(random, ranges_hz[k][0], ranges_hz[k][1]);
        filters[k] = descant_biquad_design_resonator(
            center_hz, (60 + 0.04f * center_hz) * descant_random_draw_log_uniform(random, 0.7f, 1.6f));
    }
    for (size_t i = 0; i < samples->len; i++) {
        double value = descant_samples_get_data(samples)[i];
        for (size_t k = 0; k < FORMANT_COUNT; k++)
            value = descant_biquad_process_sample(&filters[k], &states[k], value);
        descant_samples_get_data(samples)[i] = (float)value;
    }
}

DescantLabeledClip *descant_synthesize_source_filter_voice(DescantVoiceStyle style, size_t max_frame_count,
                                                           DescantRandom *random)
{
    const size_t phrase_frames = (size_t)descant_random_draw_uniform(random, 60, 700);
    g_autoptr(DescantLabeledClip) clip = descant_labeled_clip_new(MIN(phrase_frames, max_frame_count));
    draw_contour(clip, style, random);
    render_source(clip, style, random);
    if (style != DESCANT_VOICE_STYLE_WHISTLE)
        apply_formants(clip->samples, random);
    /* Radiation at the lips, or a small microphone, attenuates the lowest harmonics. */
    if (descant_random_draw_bernoulli(random, 0.5f))
        descant_limit_band(clip->samples, descant_random_draw_log_uniform(random, 50, 400), 0);
    return descant_labeled_clip_sample_excerpt(clip, clip->f0_hz->len, 1, random); /* for its fades */
}
