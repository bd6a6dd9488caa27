#include "train/gate/gate_scenes.h"

#include "dsp/vector.h"
#include "synth/piano_synth.h"
#include "synth/voice_synth.h"
#include "train/data/augment.h"
#include "train/data/psola.h"
#include "train/data/scene.h"
#include "train/data/synthetic_clips.h"
#include "train/gate/gate_contours.h"
#include "train/pitch/pitch_interference.h"

static DescantLabeledClip *sample_excerpt(const DescantClipBank *bank, DescantClipCategory category,
                                          size_t frame_count, float max_speed_ratio, DescantRandom *random)
{
    const float speed = descant_random_draw_bernoulli(random, 0.3f)
                            ? 1
                            : descant_random_draw_log_uniform(random, 1 / max_speed_ratio, max_speed_ratio);
    return descant_labeled_clip_sample_excerpt(descant_clip_bank_sample_clip(bank, category, random),
                                               frame_count, speed, random);
}

static DescantLabeledClip *fill_labels(DescantLabeledClip *clip, float label)
{
    for (size_t frame = 0; frame < clip->f0_hz->len; frame++)
        descant_labeled_clip_get_f0_hz(clip)[frame] = label;
    return clip;
}

/* Returns @frame_count or, with probability 0.35, the duration of a short note. */
static size_t sample_duration(size_t frame_count, DescantRandom *random)
{
    const size_t short_frame_count = (size_t)descant_random_draw_log_uniform(random, 22, 100);
    return descant_random_draw_bernoulli(random, 0.35f) ? MIN(short_frame_count, frame_count) : frame_count;
}

static DescantLabeledClip *generate_singing(const DescantClipBank *bank, size_t frame_count,
                                            DescantRandom *random)
{
    const DescantClipCategory category = descant_random_draw_bernoulli(random, 0.4f)
                                             ? DESCANT_CLIP_CATEGORY_SINGING
                                             : DESCANT_CLIP_CATEGORY_VOWELS;
    frame_count = sample_duration(frame_count, random);
    DescantLabeledClip *clip;
    if (descant_random_draw_bernoulli(random, 0.3f)) {
        const DescantLabeledClip *recording = descant_clip_bank_sample_clip(bank, category, random);
        const float speed = descant_random_draw_log_uniform(random, 0.92f, 1.2f);
        clip = descant_apply_random_contour(recording, frame_count, speed, 2,
                                            descant_random_draw_bernoulli(random, 0.7f) ? 1.3f : 0, random);
    } else {
        clip = sample_excerpt(bank, category, frame_count, 1.25f, random);
    }
    if (descant_random_draw_bernoulli(random, 0.1f))
        descant_apply_closed_mouth_filter(clip->samples, random);
    return clip;
}

static float compute_mean_midi(const DescantLabeledClip *clip, size_t first_frame, size_t frame_count)
{
    float sum = 0;
    for (size_t frame = first_frame; frame < first_frame + frame_count; frame++)
        sum += descant_labeled_clip_get_midi(clip, frame);
    return sum / (float)MAX(frame_count, 1);
}

/* High straight notes resemble wind instruments and are rare in recordings. This selects the highest of
 * several random passages, transposes it up and flattens its melody and vibrato. */
static DescantLabeledClip *generate_high_straight_note(const DescantClipBank *bank, size_t frame_count,
                                                       DescantRandom *random)
{
    constexpr int candidate_count = 12;
    constexpr size_t scored_frames = 60;
    const DescantClipCategory category = descant_random_draw_bernoulli(random, 0.6f)
                                             ? DESCANT_CLIP_CATEGORY_SINGING
                                             : DESCANT_CLIP_CATEGORY_VOWELS;
    const DescantLabeledClip *recording = nullptr;
    size_t first_frame = 0;
    float max_midi = 0;
    for (int i = 0; i < candidate_count; i++) {
        const DescantLabeledClip *candidate = descant_clip_bank_sample_clip(bank, category, random);
        const size_t length = MIN(scored_frames, candidate->f0_hz->len),
                     start = descant_random_draw_index(random, candidate->f0_hz->len - length + 1);
        const float midi = compute_mean_midi(candidate, start, length);
        if (!recording || midi > max_midi) {
            recording = candidate;
            first_frame = start - MIN(start, scored_frames);
            max_midi = midi;
        }
    }
    const size_t length = MIN(5 * scored_frames, recording->f0_hz->len - first_frame);
    g_autoptr(GArray) samples = descant_samples_copy_range(
        recording->samples, first_frame * DESCANT_HOP_SAMPLES, length * DESCANT_HOP_SAMPLES);
    g_autoptr(GArray) labels = descant_samples_copy_range(recording->f0_hz, first_frame, length);
    const float speed = descant_random_draw_log_uniform(random, 1, 1.35f);
    return descant_apply_random_contour(&(DescantLabeledClip){samples, labels}, frame_count, speed, 0.1f,
                                        descant_random_draw_uniform(random, 1.3f, 4), random);
}

/* A single synthetic note is the hardest to distinguish from an instrument, so it is oversampled. */
static DescantLabeledClip *generate_steady_note([[maybe_unused]] const DescantClipBank *bank,
                                                size_t frame_count, DescantRandom *random)
{
    DescantVoice voice = descant_voice_get_default(descant_random_draw_log_uniform(random, 41, 1400));
    descant_voice_set_vowel(&voice, (DescantVowel)descant_random_draw_index(random, DESCANT_VOWEL_COUNT));
    if (descant_random_draw_bernoulli(random, 0.3f))
        voice.vibrato_cents = descant_random_draw_uniform(random, 20, 110);
    const size_t requested_frame_count = (size_t)descant_random_draw_log_uniform(random, 10, 450);
    DescantLabeledClip *clip = descant_labeled_clip_new(MIN(requested_frame_count, frame_count));
    g_autoptr(DescantVoiceSynth) synth = descant_voice_synth_new(descant_random_next_bits(random));
    descant_voice_synth_render(synth, &voice, descant_samples_get_data(clip->samples), clip->samples->len);
    return fill_labels(clip, voice.f0_hz);
}

static DescantLabeledClip *generate_formant_voice([[maybe_unused]] const DescantClipBank *bank,
                                                  size_t frame_count, DescantRandom *random)
{
    return descant_generate_formant_voice_clip(frame_count, random);
}

static DescantLabeledClip *generate_choir(const DescantClipBank *bank, size_t frame_count,
                                          DescantRandom *random)
{
    static const float chord[] = {0, 0, -5, 0, 4, -8};
    const bool unison = descant_random_draw_bernoulli(random, 0.6f);
    g_autoptr(DescantLabeledClip) part = descant_random_draw_bernoulli(random, 0.3f)
                                             ? descant_generate_voice_clip(frame_count, random)
                                             : generate_singing(bank, frame_count, random);
    DescantLabeledClip *mix = descant_labeled_clip_new(part->f0_hz->len);
    for (size_t i = 2 + descant_random_draw_index(random, G_N_ELEMENTS(chord) - 1); i-- > 0;) {
        const float semitones = (unison ? 0 : chord[i]) + 0.15f * descant_random_draw_normal(random);
        g_autoptr(GArray) singer = descant_change_speed(part->samples, exp2f(semitones / 12));
        const size_t delay_samples =
            MIN(descant_random_draw_index(random, DESCANT_RATE_HZ / 12), mix->samples->len);
        descant_add_scaled(descant_samples_get_data(mix->samples) + delay_samples,
                           descant_samples_get_data(singer), descant_random_draw_uniform(random, 0.5f, 1),
                           MIN(singer->len, mix->samples->len - delay_samples));
    }
    return fill_labels(mix, DESCANT_GATE_LABEL_SUNG_IN_MIX);
}

static DescantLabeledClip *generate_song(const DescantClipBank *bank, size_t frame_count,
                                         DescantRandom *random)
{
    return fill_labels(sample_excerpt(bank, DESCANT_CLIP_CATEGORY_SONGS, frame_count, 1.15f, random),
                       DESCANT_GATE_LABEL_SUNG_IN_MIX);
}

static DescantLabeledClip *generate_quick_singing(const DescantClipBank *bank, size_t frame_count,
                                                  DescantRandom *random)
{
    g_autoptr(DescantLabeledClip) speech =
        sample_excerpt(bank, DESCANT_CLIP_CATEGORY_SPEECH, frame_count, 1.15f, random);
    return descant_resynthesize_as_quick_singing(speech, frame_count, random);
}

static DescantLabeledClip *generate_speech(const DescantClipBank *bank, size_t frame_count,
                                           DescantRandom *random)
{
    return fill_labels(descant_random_draw_bernoulli(random, 0.3f)
                           ? descant_resynthesize_as_speech(
                                 descant_clip_bank_sample_clip(bank, DESCANT_CLIP_CATEGORY_SPEECH, random),
                                 frame_count, random)
                           : sample_excerpt(bank, DESCANT_CLIP_CATEGORY_SPEECH, frame_count, 1.15f, random),
                       DESCANT_GATE_LABEL_SPEECH);
}

static DescantLabeledClip *generate_instrument(const DescantClipBank *bank, size_t frame_count,
                                               DescantRandom *random)
{
    DescantLabeledClip *clip;
    if (descant_random_draw_bernoulli(random, 0.4f)) {
        const DescantLabeledClip *recording =
            descant_clip_bank_sample_clip(bank, DESCANT_CLIP_CATEGORY_INSTRUMENTS, random);
        const float speed = descant_random_draw_log_uniform(random, 0.5f, 1.6f);
        clip = descant_apply_random_contour(recording, frame_count, speed, 5, 0, random);
    } else {
        clip = sample_excerpt(bank, DESCANT_CLIP_CATEGORY_INSTRUMENTS, frame_count, 1.9f, random);
    }
    if (descant_random_draw_bernoulli(random, 0.25f))
        descant_apply_body_resonances(clip->samples, 6, random);
    if (descant_random_draw_bernoulli(random, 0.4f))
        descant_apply_random_equalizer(clip->samples, 9, random);
    return fill_labels(clip, DESCANT_GATE_LABEL_NO_VOICE);
}

static DescantLabeledClip *generate_backing(const DescantClipBank *bank, size_t frame_count,
                                            DescantRandom *random)
{
    return fill_labels(sample_excerpt(bank, DESCANT_CLIP_CATEGORY_BACKING, frame_count, 1.3f, random),
                       DESCANT_GATE_LABEL_NO_VOICE);
}

static DescantLabeledClip *generate_noise(const DescantClipBank *bank, size_t frame_count,
                                          DescantRandom *random)
{
    return fill_labels(sample_excerpt(bank, DESCANT_CLIP_CATEGORY_NOISES, frame_count, 1.8f, random),
                       DESCANT_GATE_LABEL_NOISE);
}

/* Generates the piano cue note at a random pitch. */
static DescantLabeledClip *generate_cue_note([[maybe_unused]] const DescantClipBank *bank, size_t frame_count,
                                             DescantRandom *random)
{
    const float duration_s = descant_random_draw_log_uniform(random, 0.3f, 2.5f);
    const size_t requested_frame_count =
        (size_t)((duration_s + DESCANT_PIANO_RELEASE_S) * DESCANT_FRAMES_PER_S);
    DescantLabeledClip *clip = descant_labeled_clip_new(MIN(requested_frame_count, frame_count));
    descant_piano_add_note(descant_samples_get_data(clip->samples), clip->samples->len,
                           descant_random_draw_log_uniform(random, 52, 1500), duration_s, -20);
    return fill_labels(clip, DESCANT_GATE_LABEL_NO_VOICE);
}

static DescantLabeledClip *generate_synthetic_instrument([[maybe_unused]] const DescantClipBank *bank,
                                                         size_t frame_count, DescantRandom *random)
{
    if (descant_random_draw_bernoulli(random, 0.4f))
        return fill_labels(descant_generate_bowed_clip(frame_count, random), DESCANT_GATE_LABEL_NO_VOICE);
    if (descant_random_draw_bernoulli(random, 0.65f))
        return fill_labels(descant_generate_instrument_clip(frame_count, random),
                           DESCANT_GATE_LABEL_NO_VOICE);
    return fill_labels(
        descant_random_draw_bernoulli(random, 0.3f)
            ? descant_generate_tone_clip(frame_count, true, random)
            : descant_generate_piano_clip(frame_count, descant_random_draw_bernoulli(random, 0.3f), random),
        DESCANT_GATE_LABEL_NO_VOICE);
}

/* Modulates the level of a voice, so that the network cannot identify instruments by decay alone. */
static void add_dynamics(GArray *samples, DescantRandom *random)
{
    const float depth_db = descant_random_draw_uniform(random, 3, 13),
                phase = descant_random_draw_uniform(random, 0, 2 * G_PI);
    const float phase_step =
        2 * (float)G_PI / (DESCANT_RATE_HZ * descant_random_draw_log_uniform(random, 1.5f, 8));
    for (size_t i = 0; i < samples->len; i += DESCANT_LANES)
        descant_scale_values(descant_samples_get_data(samples) + i,
                             descant_db_to_gain(depth_db * sinf(phase + phase_step * (float)i)),
                             MIN(DESCANT_LANES, samples->len - i));
}

/* Delays the singing in @passage, which keeps its length, so that the drone first sounds alone. */
static void add_drone(const DescantClipBank *bank, DescantLabeledClip *passage, DescantRandom *random)
{
    const size_t frame_count = passage->f0_hz->len;
    descant_add_drone(bank, passage, random);
    for (size_t frame = 0; frame < passage->f0_hz->len - frame_count; frame++)
        descant_labeled_clip_get_f0_hz(passage)[frame] = DESCANT_GATE_LABEL_NO_VOICE;
    descant_labeled_clip_resize(passage, frame_count);
}

static DescantLabeledClip *generate_passage(const DescantClipBank *bank, size_t frame_count,
                                            bool *is_synthetic, DescantRandom *random)
{
    static const DescantWeightedGenerator generators[] = {{generate_singing, 0.18f},
                                                          {generate_high_straight_note, 0.04f},
                                                          {descant_generate_sung_speech, 0.07f},
                                                          {generate_quick_singing, 0.02f},
                                                          {descant_generate_synthetic_voice, 0.05f},
                                                          {generate_formant_voice, 0.045f},
                                                          {generate_steady_note, 0.04f},
                                                          {generate_choir, 0.02f},
                                                          {generate_song, 0.015f},
                                                          {generate_speech, 0.125f},
                                                          {generate_instrument, 0.225f},
                                                          {generate_backing, 0.02f},
                                                          {generate_noise, 0.065f},
                                                          {generate_synthetic_instrument, 0.07f},
                                                          {generate_cue_note, 0.015f}};
    const DescantClipGenerator generator =
        descant_sample_generator(generators, G_N_ELEMENTS(generators), random)->generator;
    DescantLabeledClip *passage = descant_concatenate_clips(bank, generator, frame_count, random);
    *is_synthetic |= generator == generate_cue_note || generator == generate_steady_note ||
                     generator == generate_formant_voice || generator == descant_generate_synthetic_voice ||
                     generator == generate_synthetic_instrument;
    const bool solo = generator == generate_singing || generator == descant_generate_sung_speech ||
                      generator == descant_generate_synthetic_voice || generator == generate_formant_voice ||
                      generator == generate_steady_note;
    if (solo && descant_random_draw_bernoulli(random, 0.4f))
        add_dynamics(passage->samples, random);
    if ((solo && descant_random_draw_bernoulli(random, 0.2f)) ||
        ((generator == generate_speech || generator == generate_instrument) &&
         descant_random_draw_bernoulli(random, 0.12f)))
        descant_add_random_backing(bank, passage->samples, descant_random_draw_uniform(random, 2, 20),
                                   random);
    else if (solo && descant_random_draw_bernoulli(random, 0.1f))
        add_drone(bank, passage, random);
    return passage;
}

static void add_reverb(const DescantClipBank *bank, GArray *samples, DescantRandom *random)
{
    if (descant_random_draw_bernoulli(random, 0.35f)) {
        descant_add_random_reverb(bank, samples, random);
        return;
    }
    const DescantLabeledClip *room = descant_clip_bank_sample_clip(bank, DESCANT_CLIP_CATEGORY_ROOMS, random);
    descant_add_reverb(samples, room->samples, descant_random_draw_uniform(random, -14, 5));
}

/* Some scenes switch source, as when a singer follows the piano or the teacher. */
DescantLabeledClip *descant_generate_gate_scene(const DescantClipBank *bank, DescantRandom *random)
{
    g_return_val_if_fail(bank != nullptr && random != nullptr, nullptr);
    const size_t first_frames = descant_random_draw_bernoulli(random, 0.3f)
                                    ? 120 + descant_random_draw_index(random, 200)
                                    : DESCANT_GATE_SCENE_FRAMES;
    bool is_synthetic = false;
    DescantLabeledClip *scene = generate_passage(bank, first_frames, &is_synthetic, random);
    if (first_frames < DESCANT_GATE_SCENE_FRAMES) {
        g_autoptr(DescantLabeledClip) second_passage =
            generate_passage(bank, DESCANT_GATE_SCENE_FRAMES - first_frames, &is_synthetic, random);
        descant_labeled_clip_append(scene, second_passage);
    }
    if (descant_random_draw_bernoulli(random, 0.07f))
        descant_add_metronome(bank, scene, random);
    if (descant_random_draw_bernoulli(random, is_synthetic ? 0.35f : 0.2f))
        return scene;
    if (descant_random_draw_bernoulli(random, 0.4f))
        add_reverb(bank, scene->samples, random);
    descant_add_random_noise(bank, scene->samples, descant_random_draw_uniform(random, 12, 65), random);
    descant_apply_random_microphone(scene->samples, random);
    return scene;
}
