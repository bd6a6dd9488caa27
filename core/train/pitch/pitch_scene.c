#include "train/pitch/pitch_scene.h"

#include "dsp/vector.h"
#include "synth/voice_synth.h"
#include "train/data/augment.h"
#include "train/data/psola.h"
#include "train/data/scene.h"
#include "train/data/synthetic_clips.h"
#include "train/pitch/pitch_interference.h"
#include "train/pitch/source_filter_voice.h"

constexpr int SCENE_FRAME_COUNT = 600;
/* Long enough for a held note to enter the tracker's background spectrum completely. */
constexpr int LONG_SCENE_FRAME_COUNT = 1500;

static DescantLabeledClip *generate_singing(const DescantClipBank *bank, size_t frame_count,
                                            DescantRandom *random)
{
    return descant_labeled_clip_sample_excerpt(
        descant_clip_bank_sample_clip(bank, DESCANT_CLIP_CATEGORY_SINGING, random), frame_count,
        descant_random_draw_log_uniform(random, 0.62f, 1.35f), random);
}

static DescantLabeledClip *generate_vowel(const DescantClipBank *bank, size_t frame_count,
                                          DescantRandom *random)
{
    return descant_labeled_clip_sample_excerpt(
        descant_clip_bank_sample_clip(bank, DESCANT_CLIP_CATEGORY_VOWELS, random), frame_count,
        descant_random_draw_log_uniform(random, 0.6f, 1.7f), random);
}

static DescantLabeledClip *generate_speech(const DescantClipBank *bank, size_t frame_count,
                                           DescantRandom *random)
{
    const DescantLabeledClip *speech_clip =
        descant_clip_bank_sample_clip(bank, DESCANT_CLIP_CATEGORY_SPEECH, random);
    if (descant_random_draw_bernoulli(random, 0.3f))
        return descant_resynthesize_as_speech(speech_clip, frame_count, random);
    return descant_labeled_clip_sample_excerpt(speech_clip, frame_count,
                                               descant_random_draw_log_uniform(random, 0.75f, 1.25f), random);
}

static DescantLabeledClip *generate_tone([[maybe_unused]] const DescantClipBank *bank, size_t frame_count,
                                         DescantRandom *random)
{
    return descant_random_draw_bernoulli(random, 0.5f)
               ? descant_generate_tone_clip(frame_count, descant_random_draw_bernoulli(random, 0.5f), random)
               : descant_generate_piano_clip(frame_count, false, random);
}

static DescantLabeledClip *generate_mains_hum([[maybe_unused]] const DescantClipBank *bank,
                                              size_t frame_count, DescantRandom *random)
{
    return descant_generate_mains_hum_clip(frame_count, random);
}

static DescantLabeledClip *generate_noise([[maybe_unused]] const DescantClipBank *bank, size_t frame_count,
                                          DescantRandom *random)
{
    DescantLabeledClip *clip = descant_labeled_clip_new(frame_count);
    g_array_unref(clip->samples);
    clip->samples = descant_synthesize_noise(random, frame_count * DESCANT_HOP_SAMPLES,
                                             descant_random_draw_log_uniform(random, 10, 8000));
    return clip;
}

/* High-pass filters above the fundamental, as a telephone or a small loudspeaker does. */
static void remove_fundamental(DescantLabeledClip *scene, DescantRandom *random)
{
    float max_f0_hz = 0;
    for (size_t frame = 0; frame < scene->f0_hz->len; frame++)
        max_f0_hz = fmaxf(max_f0_hz, descant_labeled_clip_get_f0_hz(scene)[frame]);
    constexpr float f0_limit_hz = 1500; /* above it, too few harmonics remain below 5 kHz */
    if (max_f0_hz > f0_limit_hz)
        return;
    const float corner_hz = max_f0_hz * descant_random_draw_uniform(random, 1.2f, 2.2f);
    for (size_t passes = 2 + descant_random_draw_index(random, 5); passes > 0; passes--)
        descant_limit_band(scene->samples, corner_hz, 0);
}

/* Attenuates @samples from a random index on, so that soft singing is not learned as a rest. Returns the
 * attenuation in dB. */
static float apply_level_drop(GArray *samples, DescantRandom *random)
{
    const float drop_db = descant_random_draw_uniform(random, 12, 45),
                min_gain = descant_db_to_gain(-drop_db);
    const float decay_factor =
        powf(min_gain, 1 / (DESCANT_RATE_HZ * descant_random_draw_log_uniform(random, 0.05f, 2)));
    float gain = 1, *values = descant_samples_get_data(samples);
    for (size_t i = descant_random_draw_index(random, samples->len / 2); i < samples->len; i++) {
        gain = MAX(gain * decay_factor, min_gain);
        values[i] *= gain;
    }
    return drop_db;
}

/* Counts the transitions from no pitch to a pitch. */
static size_t count_onsets(const DescantLabeledClip *clip)
{
    size_t count = 0;
    for (size_t frame = 1; frame < clip->f0_hz->len; frame++)
        count += descant_labeled_clip_get_f0_hz(clip)[frame - 1] == 0 &&
                 descant_labeled_clip_get_f0_hz(clip)[frame] > 0;
    return count;
}

/* Recorded singing with words is rare among the held vowels and scales, so it is drawn separately. */
static DescantLabeledClip *generate_lyrics(const DescantClipBank *bank, size_t frame_count,
                                           DescantRandom *random)
{
    const size_t min_onset_count = 8, max_attempts = 50;
    const DescantLabeledClip *clip;
    size_t attempt = 0;
    do
        clip = descant_clip_bank_sample_clip(bank,
                                             descant_random_draw_bernoulli(random, 0.9f)
                                                 ? DESCANT_CLIP_CATEGORY_VOWELS
                                                 : DESCANT_CLIP_CATEGORY_SINGING,
                                             random);
    while (count_onsets(clip) < min_onset_count && ++attempt < max_attempts);
    return descant_labeled_clip_sample_excerpt(clip, frame_count,
                                               descant_random_draw_log_uniform(random, 0.75f, 1.45f), random);
}

static DescantLabeledClip *generate_source_filter_voice([[maybe_unused]] const DescantClipBank *bank,
                                                        size_t frame_count, DescantRandom *random)
{
    const float kind = descant_random_draw_uniform(random, 0, 1);
    const DescantVoiceStyle style = kind < 0.65f   ? DESCANT_VOICE_STYLE_MODAL
                                    : kind < 0.85f ? DESCANT_VOICE_STYLE_LOW_BASS
                                                   : DESCANT_VOICE_STYLE_WHISTLE;
    return descant_synthesize_source_filter_voice(style, frame_count, random);
}

/* One note of the voice synthesizer. The ends of the range, which the other generators lack, are oversampled.
 */
static DescantLabeledClip *generate_held_note([[maybe_unused]] const DescantClipBank *bank,
                                              size_t frame_count, DescantRandom *random)
{
    const float kind = descant_random_draw_uniform(random, 0, 1);
    const float midi = kind < 0.2f    ? descant_random_draw_uniform(random, 27.5f, 36)
                       : kind < 0.45f ? descant_random_draw_uniform(random, 86, 103.5f)
                                      : descant_random_draw_uniform(random, 36, 86);
    DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(midi));
    descant_voice_set_vowel(&voice, (DescantVowel)descant_random_draw_index(random, DESCANT_VOWEL_COUNT));
    if (descant_random_draw_bernoulli(random, 0.6f)) {
        voice.pitch_noise_cents = descant_random_draw_log_uniform(random, 0.5f, 15);
        voice.brightness = descant_random_draw_uniform(random, 0, 1);
        voice.breathiness = descant_random_draw_log_uniform(random, 0.05f, 0.5f);
        voice.vibrato_cents = fmaxf(descant_random_draw_uniform(random, -100, 80), 0);
    }
    /* In a scene of the usual length, short notes cover more pitches and vowels. */
    const size_t note_frames = frame_count > SCENE_FRAME_COUNT
                                   ? frame_count
                                   : (size_t)descant_random_draw_log_uniform(random, 40, 400);
    g_autoptr(DescantLabeledClip) clip = descant_labeled_clip_new(MIN(frame_count, note_frames));
    g_autoptr(DescantVoiceSynth) synth =
        descant_voice_synth_new(descant_random_draw_index(random, G_MAXINT32));
    for (size_t frame = 0; frame + 1 < clip->f0_hz->len; frame++) {
        descant_voice_synth_render(synth, &voice,
                                   descant_samples_get_data(clip->samples) + frame * DESCANT_HOP_SAMPLES,
                                   DESCANT_HOP_SAMPLES);
        descant_labeled_clip_get_f0_hz(clip)[frame + 1] = descant_voice_synth_get_f0_hz(synth);
    }
    if (descant_random_draw_bernoulli(random, kind < 0.2f ? 0.4f : 0.1f))
        remove_fundamental(clip, random);
    return descant_labeled_clip_sample_excerpt(clip, clip->f0_hz->len, 1, random); /* for its fades */
}

static DescantLabeledClip *generate_instrument(const DescantClipBank *bank, size_t frame_count,
                                               DescantRandom *random)
{
    const size_t note_frames = (size_t)descant_random_draw_log_uniform(random, 30, 300);
    const DescantLabeledClip *clip =
        descant_clip_bank_sample_clip(bank, DESCANT_CLIP_CATEGORY_INSTRUMENTS, random);
    return descant_labeled_clip_sample_excerpt(clip, MIN(frame_count, note_frames), 1, random);
}

/* Adds a recorded backing, and sometimes up to three instruments playing random notes. */
static void add_backing(const DescantClipBank *bank, GArray *samples, float snr_db, DescantRandom *random)
{
    const size_t part_count =
        descant_random_draw_bernoulli(random, 0.4f) ? 1 + descant_random_draw_index(random, 3) : 0;
    descant_add_random_backing(bank, samples, snr_db + (part_count > 0 ? 2.0f : 0), random);
    for (size_t i = 0; i < part_count; i++) {
        g_autoptr(DescantLabeledClip) part =
            descant_concatenate_clips(bank, generate_instrument, samples->len / DESCANT_HOP_SAMPLES, random);
        descant_mix_interference(samples, part->samples, snr_db + descant_random_draw_uniform(random, 5, 12),
                                 random);
    }
}

static void add_reverberation(const DescantClipBank *bank, GArray *samples, DescantRandom *random)
{
    if (descant_random_draw_bernoulli(random, 0.85f)) {
        descant_add_random_reverb(bank, samples, random);
        return;
    }
    const GArray *room = descant_clip_bank_sample_clip(bank, DESCANT_CLIP_CATEGORY_ROOMS, random)->samples;
    /* Resampling the impulse response gives a room of another size. */
    g_autoptr(GArray) scaled =
        descant_change_speed(room, descant_random_draw_log_uniform(random, 0.75f, 1.4f));
    descant_set_level(scaled, -descant_power_to_db((float)scaled->len));
    descant_add_reverb(samples, scaled, descant_random_draw_uniform(random, -4, 4));
}

/* Returns whether it added any. */
static bool add_interference(const DescantClipBank *bank, DescantLabeledClip *scene, float probability_scale,
                             DescantRandom *random)
{
    static const struct {
        DescantInterferenceFunc add;
        float probability;
    } kinds[] = {{descant_add_growl, 0.015f},
                 {descant_add_lip_trill, 0.007f},
                 {descant_add_overtone_resonance, 0.02f},
                 {descant_add_echo_effect, 0.015f},
                 {descant_add_second_voice, 0.05f},
                 {descant_add_harmony, 0.015f},
                 {descant_add_metronome, 0.02f},
                 {descant_add_drone, 0.03f},
                 {descant_add_dropouts, 0.005f}};
    float remainder = descant_random_draw_uniform(random, 0, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        remainder -= probability_scale * kinds[i].probability;
        if (remainder < 0) {
            kinds[i].add(bank, scene, random);
            return true;
        }
    }
    return false;
}

DescantLabeledClip *descant_generate_pitch_scene(const DescantClipBank *bank, bool include_hum,
                                                 DescantRandom *random)
{
    static const DescantWeightedGenerator generators[] = {{generate_singing, 0.14f},
                                                          {generate_lyrics, 0.08f},
                                                          {generate_vowel, 0.04f},
                                                          {generate_speech, 0.09f},
                                                          {descant_generate_sung_speech, 0.32f},
                                                          {descant_generate_synthetic_voice, 0.11f},
                                                          {generate_source_filter_voice, 0.07f},
                                                          {generate_held_note, 0.07f},
                                                          {generate_tone, 0.055f},
                                                          {generate_noise, 0.005f},
                                                          {generate_mains_hum, 0.02f}};
    const DescantClipGenerator generator =
        descant_sample_generator(generators, G_N_ELEMENTS(generators) - !include_hum, random)->generator;
    const bool is_long = generator == generate_held_note && descant_random_draw_bernoulli(random, 0.25f);
    DescantLabeledClip *scene = descant_concatenate_clips(
        bank, generator, is_long ? LONG_SCENE_FRAME_COUNT : SCENE_FRAME_COUNT, random);
    GArray *samples = scene->samples;
    const bool is_synthesized = generator == descant_generate_synthetic_voice ||
                                generator == generate_held_note || generator == generate_source_filter_voice;
    const bool is_voice =
        generator != generate_tone && generator != generate_noise && generator != generate_mains_hum;
    if (is_voice &&
        descant_random_draw_bernoulli(random, generator == descant_generate_synthetic_voice ? 0.3f : 0.02f))
        remove_fundamental(scene, random);
    const bool has_interference = is_voice && !is_long && generator != generate_speech &&
                                  add_interference(bank, scene,
                                                   generator == descant_generate_synthetic_voice ? 1.5f
                                                   : is_synthesized                              ? 3
                                                                                                 : 0.7f,
                                                   random);
    if (descant_random_draw_bernoulli(random, !is_voice          ? 0.6f
                                              : has_interference ? 0.65f
                                              : is_synthesized   ? 0.5f
                                                                 : 0.1f)) {
        const float drop_db = !has_interference && descant_random_draw_bernoulli(random, 0.4f)
                                  ? apply_level_drop(samples, random)
                                  : 0;
        if (descant_random_draw_bernoulli(random, 0.5f))
            descant_add_random_noise(bank, samples,
                                     drop_db + descant_random_draw_uniform(random, drop_db > 0 ? 5 : 30, 45),
                                     random);
        return scene;
    }
    const bool has_reverb = descant_random_draw_bernoulli(random, 0.47f);
    const bool has_backing =
        is_voice && !has_interference && descant_random_draw_bernoulli(random, has_reverb ? 0.12f : 0.6f);
    const bool is_noisy =
        descant_random_draw_bernoulli(random, has_reverb || has_backing || has_interference ? 0.1f : 0.9f);
    if (has_backing)
        add_backing(bank, samples, descant_random_draw_uniform(random, 3, 18), random);
    if (has_reverb)
        add_reverberation(bank, samples, random);
    descant_add_random_noise(bank, samples,
                             is_noisy ? descant_random_draw_uniform(random, 0, 15)
                                      : descant_random_draw_uniform(random, 22, 60),
                             random);
    descant_apply_random_microphone(samples, random);
    return scene;
}
