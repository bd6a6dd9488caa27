#include "train/data/synthetic_clips.h"

#include "analysis/analysis_buffer.h"
#include "synth/piano_synth.h"
#include "synth/voice_synth.h"
#include "train/data/augment.h"
#include "train/data/psola.h"

constexpr int HOP_SAMPLES = DESCANT_HOP_SAMPLES;
constexpr int MIN_MIDI = 33;
constexpr int MAX_MIDI = 89;
constexpr int PARTIAL_COUNT = 24;

/* Samples the next melody note and transposes it back between MIN_MIDI and MAX_MIDI. */
static float sample_next_midi(float midi, float center_midi, DescantRandom *random)
{
    midi += descant_random_draw_bernoulli(random, 0.05f)
                ? (midi > center_midi ? -12.0f : 12.0f)
                : descant_sample_melodic_interval(random, midi - center_midi);
    return midi < MIN_MIDI - 0.3f ? midi + 7 : midi > MAX_MIDI + 0.3f ? midi - 7 : midi;
}

/* With probability 0.06 the pitch equals a mains frequency, as a low voice's can. */
static float sample_center_midi(DescantRandom *random)
{
    static const float mains_hz[] = {60, 100, 120};
    if (descant_random_draw_bernoulli(random, 0.06f))
        return (float)descant_hz_to_midi(mains_hz[descant_random_draw_index(random, G_N_ELEMENTS(mains_hz))]);
    const float midi = descant_random_draw_uniform(random, MIN_MIDI - 3, MAX_MIDI + 3);
    return CLAMP(midi, MIN_MIDI, MAX_MIDI);
}

static DescantVoice sample_voice(float midi, DescantRandom *random)
{
    DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(midi));
    descant_voice_set_vowel(&voice, (DescantVowel)descant_random_draw_index(random, DESCANT_VOWEL_COUNT));
    if (descant_random_draw_bernoulli(random, 0.45f)) {
        voice.vibrato_cents = descant_random_draw_uniform(random, 10, 130);
        voice.vibrato_hz = descant_random_draw_uniform(random, 4, 8.5f);
    }
    if (descant_random_draw_bernoulli(random, 0.35f))
        return voice;
    voice.tract_scale = descant_random_draw_uniform(random, 0.92f, 1.3f);
    voice.pitch_noise_cents =
        descant_random_draw_bernoulli(random, 0.3f) ? 0 : descant_random_draw_uniform(random, 0, 25);
    voice.breathiness = descant_random_draw_uniform(random, 0, 1) * descant_random_draw_uniform(random, 0, 1);
    voice.brightness = descant_random_draw_uniform(random, 0, 1);
    voice.singers_formant = descant_random_draw_uniform(random, 0, 1);
    voice.glide_s = descant_random_draw_log_uniform(random, 0.008f, 0.06f);
    return voice;
}

/* A lip trill modulates the amplitude at about 25 Hz. */
static void apply_lip_trill(GArray *samples, DescantRandom *random)
{
    const float hz = descant_random_draw_uniform(random, 17, 36),
                depth = descant_random_draw_uniform(random, 0.4f, 0.9f);
    float phase = 0, *values = descant_samples_get_data(samples);
    for (size_t i = 0; i < samples->len; i++) {
        phase += hz / DESCANT_RATE_HZ * (1 + descant_random_draw_normal(random));
        phase -= floorf(phase);
        values[i] *= 1 - depth * (2 * phase - 1) * (2 * phase - 1);
    }
}

void descant_apply_closed_mouth_filter(GArray *samples, DescantRandom *random)
{
    descant_limit_band(samples, 0, descant_random_draw_uniform(random, 250, 700));
    if (descant_random_draw_bernoulli(random, 0.4f))
        apply_lip_trill(samples, random);
}

DescantLabeledClip *descant_generate_voice_clip(size_t frame_count, DescantRandom *random)
{
    const float center_midi = sample_center_midi(random),
                beat_frames = descant_random_draw_log_uniform(random, 18, 400);
    const bool siren = descant_random_draw_bernoulli(random, 0.15f),
               legato = descant_random_draw_bernoulli(random, 0.5f);
    DescantVoice voice = sample_voice(center_midi, random);
    g_autoptr(DescantVoiceSynth) synth = descant_voice_synth_new(descant_random_next_bits(random));
    DescantLabeledClip *clip = descant_labeled_clip_new(frame_count);
    float midi = center_midi, slope = 0;
    bool is_rest = false;
    for (size_t frame = 0, end = 0; frame + 1 < frame_count; frame++) {
        if (frame == end) {
            is_rest = !is_rest && descant_random_draw_bernoulli(random, legato ? 0.15f : 0.7f);
            const float length = is_rest ? descant_random_draw_log_uniform(random, 4, 50)
                                 : siren ? descant_random_draw_uniform(random, 60, 200)
                                         : beat_frames * descant_random_draw_log_uniform(random, 0.6f, 2);
            end += (size_t)length;
            if (siren)
                slope = (midi > center_midi ? -1 : 1) * descant_random_draw_uniform(random, 5, 22) /
                        MAX(length, 60);
            else if (frame > 0 && !is_rest)
                midi = sample_next_midi(midi, center_midi, random);
            if (descant_random_draw_bernoulli(random, 0.2f))
                descant_voice_set_vowel(&voice,
                                        (DescantVowel)descant_random_draw_index(random, DESCANT_VOWEL_COUNT));
        }
        midi = CLAMP(midi + slope, MIN_MIDI - 0.3f, MAX_MIDI + 0.3f);
        voice.f0_hz = is_rest ? 0 : (float)descant_midi_to_hz(midi);
        descant_voice_synth_render(
            synth, &voice, descant_samples_get_data(clip->samples) + frame * HOP_SAMPLES, HOP_SAMPLES);
        descant_labeled_clip_get_f0_hz(clip)[frame + 1] = descant_voice_synth_get_f0_hz(synth);
    }
    if (descant_random_draw_bernoulli(random, 0.16f) && center_midi > 43 && center_midi < 76)
        descant_apply_closed_mouth_filter(clip->samples, random);
    return clip;
}

static void fill_labels(DescantLabeledClip *clip, size_t first, size_t count, float hz)
{
    for (size_t frame = first; frame < MIN(first + count, clip->f0_hz->len); frame++)
        descant_labeled_clip_get_f0_hz(clip)[frame] = hz;
}

DescantLabeledClip *descant_generate_piano_clip(size_t frame_count, bool chords, DescantRandom *random)
{
    static const float chord_steps[] = {0, 7, 4, -12};
    DescantLabeledClip *clip = descant_labeled_clip_new(frame_count);
    const float center_midi = descant_random_draw_uniform(random, MIN_MIDI, 86),
                beat_frames = descant_random_draw_log_uniform(random, 25, 200);
    const size_t release_frames = (size_t)(DESCANT_PIANO_RELEASE_S * DESCANT_FRAMES_PER_S);
    float midi = center_midi;
    for (size_t frame = descant_random_draw_index(random, 20); frame < frame_count;) {
        const size_t sustain_frames =
            (size_t)(beat_frames * descant_random_draw_log_uniform(random, 0.6f, 1.6f));
        const size_t note_count = chords ? 2 + descant_random_draw_index(random, 3) : 1;
        for (size_t i = 0; i < note_count; i++)
            descant_piano_add_note(descant_samples_get_data(clip->samples) + frame * HOP_SAMPLES,
                                   (frame_count - frame) * HOP_SAMPLES,
                                   descant_midi_to_hz(midi + chord_steps[i]),
                                   descant_frame_index_to_seconds((gint64)sustain_frames), -20);
        fill_labels(clip, frame, sustain_frames + release_frames, NAN);
        fill_labels(clip, frame + 1, sustain_frames, chords ? NAN : (float)descant_midi_to_hz(midi));
        frame += sustain_frames +
                 (descant_random_draw_bernoulli(random, 0.5f) ? 0 : descant_random_draw_index(random, 50));
        midi = sample_next_midi(midi, center_midi, random);
    }
    return clip;
}

static void add_partials(float *samples, size_t count, double f0_hz, const float *amplitudes,
                         DescantRandom *random)
{
    const size_t fade_samples = HOP_SAMPLES / 2;
    for (int k = 0; k < PARTIAL_COUNT && (k + 1) * f0_hz < 7000; k++) {
        if (amplitudes[k] == 0)
            continue;
        const double phase_step = 2 * G_PI * (k + 1) * f0_hz / DESCANT_RATE_HZ,
                     twice_cosine = 2 * cos(phase_step);
        const double phase = descant_random_draw_uniform(random, 0, 2 * G_PI);
        double previous = amplitudes[k] * sin(phase - phase_step), current = amplitudes[k] * sin(phase);
        for (size_t i = 0; i < count; i++) {
            const double next = twice_cosine * current - previous;
            previous = current;
            current = next;
            samples[i] += (float)current;
        }
    }
    for (size_t i = 0; i < MIN(fade_samples, count); i++) {
        samples[i] *= (float)i / (float)fade_samples;
        samples[count - 1 - i] *= (float)i / (float)fade_samples;
    }
}

static void sample_partial_amplitudes(float *amplitudes, int count, float even_harmonic_gain,
                                      DescantRandom *random)
{
    const float slope = descant_random_draw_uniform(random, 0.6f, 2),
                deviation_db = descant_random_draw_uniform(random, 0, 7);
    for (int k = 0; k < count; k++)
        amplitudes[k] = 0.1f * powf((float)k + 1, -slope) * (k % 2 ? even_harmonic_gain : 1) *
                        descant_db_to_gain(deviation_db * descant_random_draw_normal(random));
}

DescantLabeledClip *descant_generate_tone_clip(size_t frame_count, bool sines, DescantRandom *random)
{
    DescantLabeledClip *clip = descant_labeled_clip_new(frame_count);
    float amplitudes[PARTIAL_COUNT] = {};
    const int count = sines ? 1 : 2 + (int)descant_random_draw_index(random, PARTIAL_COUNT - 1);
    sample_partial_amplitudes(amplitudes, count, descant_random_draw_bernoulli(random, 0.2f) ? 0 : 1, random);
    const float center_midi =
        count == 1 ? sample_center_midi(random) : descant_random_draw_uniform(random, MIN_MIDI, MAX_MIDI);
    float midi = center_midi < 36 && count == 1 ? roundf(center_midi) : center_midi;
    for (size_t frame = 0; frame < frame_count;) {
        const size_t requested_frames = (size_t)descant_random_draw_log_uniform(random, 30, 400),
                     sustain_frames = MIN(requested_frames, frame_count - frame);
        add_partials(descant_samples_get_data(clip->samples) + frame * HOP_SAMPLES,
                     sustain_frames * HOP_SAMPLES, descant_midi_to_hz(midi), amplitudes, random);
        fill_labels(clip, frame + 1, sustain_frames - 1, (float)descant_midi_to_hz(midi));
        frame += sustain_frames + descant_random_draw_index(random, 30);
        midi = sample_next_midi(midi, center_midi, random);
    }
    return clip;
}

DescantLabeledClip *descant_generate_mains_hum_clip(size_t frame_count, DescantRandom *random)
{
    DescantLabeledClip *clip = descant_labeled_clip_new(frame_count);
    float amplitudes[PARTIAL_COUNT] = {};
    const bool rectified = descant_random_draw_bernoulli(random, 0.25f);
    const int count = (int)descant_random_draw_log_uniform(random, rectified ? 3 : 1, PARTIAL_COUNT);
    sample_partial_amplitudes(amplitudes, count,
                              rectified ? 1 : descant_random_draw_log_uniform(random, 0.1f, 4), random);
    const double hz =
        (descant_random_draw_bernoulli(random, 0.4f) ? 50 : 60) + 0.03 * descant_random_draw_normal(random);
    add_partials(descant_samples_get_data(clip->samples), clip->samples->len, rectified ? 2 * hz : hz,
                 amplitudes, random);
    return clip;
}
