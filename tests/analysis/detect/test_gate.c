#include "analysis/detect/gate.h"
#include "dsp/vector.h"
#include "synth/piano_synth.h"
#include "tests/support/frames.h"
#include "tests/support/support.h"
#include "train/data/augment.h"
#include "train/data/synthetic_clips.h"

/* Returns the fraction of sung frames from @start_s to @end_s. */
static double compute_sung_fraction(const GArray *frames, double start_s, double end_s)
{
    const size_t first = (size_t)lround(start_s * DESCANT_FRAMES_PER_S),
                 end = (size_t)lround(end_s * DESCANT_FRAMES_PER_S);
    size_t sung_count = 0;
    for (size_t i = first; i < end; i++)
        sung_count += g_array_index(frames, DescantAnalysisFrame, i).sung;
    return (double)sung_count / (double)(end - first);
}

static void check_sung_fraction(const char *description, int midi, const GArray *samples, double min_fraction,
                                double max_fraction)
{
    g_autoptr(GArray) frames = test_analyze_frames(samples, DESCANT_STAGE_GATE);
    const double fraction =
        compute_sung_fraction(frames, 0.04, descant_samples_to_seconds(samples->len) - 0.04);
    if (fraction < min_fraction || fraction > max_fraction) {
        g_test_message("%s at MIDI %d: sung fraction %.2f is outside the expected range", description, midi,
                       fraction);
        g_test_fail();
    }
}

static DescantVoice make_voice(int midi)
{
    return descant_voice_get_default((float)descant_midi_to_hz(midi));
}

static void test_every_pitch_and_vowel(void)
{
    for (int midi = 33; midi <= 89; midi += 2) {
        for (DescantVowel vowel = 0; vowel < DESCANT_VOWEL_COUNT; vowel++) {
            DescantVoice voice = make_voice(midi);
            descant_voice_set_vowel(&voice, vowel);
            g_autoptr(GArray) straight = descant_synthesize_note(&voice, 1, 1);
            check_sung_fraction("a straight voice", midi, straight, 0.97, 1);
            voice.vibrato_cents = 70;
            g_autoptr(GArray) vibrato = descant_synthesize_note(&voice, 0.7, 2);
            check_sung_fraction("a voice with vibrato", midi, vibrato, 0.95, 1);
        }
    }
}

static void test_vocal_techniques_are_accepted(void)
{
    DescantRandom random = {3};
    for (int midi = 45; midi <= 72; midi += 3) {
        DescantVoice voice = make_voice(midi);
        voice.pitch_noise_cents = 10;
        g_autoptr(GArray) closed_lips = descant_synthesize_note(&voice, 1.5, 4);
        descant_apply_closed_mouth_filter(closed_lips, &random);
        check_sung_fraction("a hum or a lip trill", midi, closed_lips, 0.95, 1);

        g_autoptr(GArray) accompanied = descant_synthesize_note(&voice, 1.5, 5);
        for (int step = -12; step < 0; step += 7)
            descant_piano_add_note(descant_samples_get_data(accompanied), accompanied->len,
                                   descant_midi_to_hz(midi + step), 1.5, -29);
        /* From C5, the voice is accepted only once the piano, whose partials coincide with it, has decayed.
         */
        check_sung_fraction("a voice over a piano", midi, accompanied, midi < 72 ? 0.9 : 0.25, 1);

        voice.pitch_noise_cents = 0;
        g_autoptr(GArray) swell = descant_synthesize_note(&voice, 3, 5);
        for (guint i = 0; i < swell->len; i++)
            descant_samples_get_data(swell)[i] *=
                descant_db_to_gain(-9 * cosf(2 * (float)G_PI * (float)i / (float)swell->len));
        check_sung_fraction("a straight swell", midi, swell, 0.95, 1);

        voice.pitch_noise_cents = 10;
        voice.breathiness = 0.7f;
        voice.brightness = 0.1f;
        g_autoptr(GArray) breathy = descant_synthesize_note(&voice, 1, 6);
        check_sung_fraction("a breathy voice", midi, breathy, 0.95, 1);

        voice = make_voice(midi);
        DescantMelodyNote siren[200];
        for (size_t i = 0; i < G_N_ELEMENTS(siren); i++)
            siren[i] = (DescantMelodyNote){(float)midi + 14 * sinf((float)G_PI * (float)i / 200), 0.01f};
        g_autoptr(GArray) glide = descant_synthesize_melody(&voice, siren, G_N_ELEMENTS(siren), 7);
        check_sung_fraction("a siren", midi, glide, 0.95, 1);
    }
}

/* Returns: (transfer full): a perfectly steady note, with harmonic k at k^-@slope and the even harmonics
 * scaled by @even_gain. */
static GArray *synthesize_harmonic_tone(int midi, double duration_s, double slope, double even_gain)
{
    GArray *samples = descant_samples_new(descant_seconds_to_samples(duration_s));
    const double hz = descant_midi_to_hz(midi);
    for (int k = 1; k * hz < 7000; k++) {
        const double amplitude = 0.1 * pow(k, -slope) * (k % 2 ? 1 : even_gain),
                     phase_step = 2 * G_PI * k * hz / DESCANT_RATE_HZ, twice_cosine = 2 * cos(phase_step);
        double previous = -amplitude * sin(phase_step), current = 0;
        for (guint i = 0; i < samples->len; i++) {
            const double next = twice_cosine * current - previous;
            descant_samples_get_data(samples)[i] += (float)current;
            previous = current;
            current = next;
        }
    }
    return samples;
}

/* The tones have no pitch or level variation, and differ only in their spectra. */
static void test_timbre_separates_steady_tones(void)
{
    static const double vowels_hz[][4] = {{780, 1250, 2800, 3700}, {420, 2100, 2800, 3700}};
    DescantRandom random = {11};
    for (int midi = 50; midi <= 74; midi += 6) {
        for (size_t vowel = 0; vowel < G_N_ELEMENTS(vowels_hz); vowel++) {
            g_autoptr(GArray) voice = synthesize_harmonic_tone(midi, 1.5, 1, 1);
            g_autoptr(GArray) breath = descant_synthesize_noise(&random, voice->len, 8000);
            descant_mix_interference(voice, breath, 35, &random);
            DescantBiquad formants[G_N_ELEMENTS(*vowels_hz)];
            for (size_t i = 0; i < G_N_ELEMENTS(formants); i++)
                formants[i] = descant_biquad_design_resonator(vowels_hz[vowel][i], 90 + 40 * (double)i);
            descant_apply_filters(voice, formants, G_N_ELEMENTS(formants));
            descant_set_level(voice, -20);
            check_sung_fraction("a steady vowel", midi, voice, 0.97, 1);
        }
        g_autoptr(GArray) sawtooth = synthesize_harmonic_tone(midi, 1.5, 1, 1);
        check_sung_fraction("a sawtooth wave", midi, sawtooth, 0, 0.05);
        g_autoptr(GArray) reed = synthesize_harmonic_tone(midi, 1.5, 1.3, 0.1);
        check_sung_fraction("a tone with weak even harmonics", midi, reed, 0, 0.05);
    }
}

static void test_long_straight_note_is_accepted(void)
{
    for (int midi = 43; midi <= 81; midi += 19) {
        DescantVoice voice = make_voice(midi);
        voice.pitch_noise_cents = 1;
        g_autoptr(GArray) samples = descant_synthesize_note(&voice, 12, 12);
        check_sung_fraction("a straight note of 12 s", midi, samples, 0.99, 1);
    }
}

typedef struct {
    const char *description;
    float note_s, rest_s, glide_s;
    bool changes_vowel;
} Articulation;

/* Returns: (transfer full): a major scale from @midi, up and down. */
static GArray *synthesize_scale(int midi, const Articulation *articulation)
{
    static const int steps[] = {0, 2, 4, 5, 7, 9, 7, 5, 4, 2, 0};
    DescantVoice voice = make_voice(midi);
    voice.glide_s = articulation->glide_s;
    g_autoptr(DescantVoiceSynth) synth = descant_voice_synth_new(13);
    GArray *samples = descant_samples_new(0);
    const size_t note_length = descant_seconds_to_samples(articulation->note_s),
                 rest_length = descant_seconds_to_samples(articulation->rest_s);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (articulation->changes_vowel)
            descant_voice_set_vowel(&voice, (DescantVowel)(2 * i % DESCANT_VOWEL_COUNT));
        voice.f0_hz = (float)descant_midi_to_hz(midi + steps[i]);
        descant_voice_synth_render(synth, &voice, descant_samples_extend(samples, note_length), note_length);
        voice.f0_hz = 0;
        descant_voice_synth_render(synth, &voice, descant_samples_extend(samples, rest_length), rest_length);
    }
    return samples;
}

static void test_every_note_of_a_scale_is_accepted(void)
{
    static const Articulation articulations[] = {{"a pitch-corrected scale", 0.4f, 0, 0.001f, false},
                                                 {"a staccato scale", 0.1f, 0.22f, 0.015f, false},
                                                 {"a fast run", 0.11f, 0, 0.015f, false},
                                                 {"quick syllables", 0.14f, 0.05f, 0.015f, true}};
    for (size_t i = 0; i < G_N_ELEMENTS(articulations); i++) {
        const Articulation *articulation = &articulations[i];
        const double period_s = articulation->note_s + articulation->rest_s;
        for (int midi = 46; midi <= 70; midi += 8) {
            g_autoptr(GArray) samples = synthesize_scale(midi, articulation);
            g_autoptr(GArray) frames = test_analyze_frames(samples, DESCANT_STAGE_GATE);
            for (int note = 0; (note + 0.5) * period_s < descant_samples_to_seconds(samples->len); note++) {
                const double start_s = note * period_s;
                if (compute_sung_fraction(frames, start_s + 0.03, start_s + articulation->note_s - 0.02) < 1)
                    g_test_fail_printf("%s from MIDI %d: note %d is rejected", articulation->description,
                                       midi, note);
            }
        }
    }
}

static void test_piano_and_noise_are_rejected(void)
{
    for (int midi = 33; midi <= 89; midi++) {
        g_autoptr(GArray) samples = descant_samples_new(2 * (size_t)DESCANT_RATE_HZ);
        descant_piano_add_note(descant_samples_get_data(samples), samples->len, descant_midi_to_hz(midi),
                               midi % 4 ? 0.5 : 1.7, -20);
        check_sung_fraction("a piano", midi, samples, 0, 0.02);
    }
    g_autoptr(GArray) noise = descant_synthesize_noise(&(DescantRandom){8}, 3 * (size_t)DESCANT_RATE_HZ, 200);
    check_sung_fraction("noise", 0, noise, 0, 0);
}

static GArray *synthesize_piano_then_phrase(void)
{
    const DescantMelodyNote notes[] = {{0, 1.5f}, {60, 0.5f}, {0, 0.12f}, {62, 0.5f}, {0, 0.6f}, {64, 0.3f}};
    const DescantVoice voice = make_voice(60);
    GArray *samples = descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), 9);
    descant_piano_add_note(descant_samples_get_data(samples), samples->len, voice.f0_hz, 1, -20);
    return samples;
}

static void test_timing(void)
{
    g_autoptr(GArray) samples = synthesize_piano_then_phrase();
    g_autoptr(GArray) frames = test_analyze_frames(samples, DESCANT_STAGE_GATE);
    g_assert_cmpuint(frames->len, ==, 352);
    g_assert_cmpfloat(compute_sung_fraction(frames, 0, 1.47), ==, 0);
    /* Frames are sung from the note onset and during the consonant, but not during the rest. */
    g_assert_cmpfloat(compute_sung_fraction(frames, 1.52, 2.6), ==, 1);
    g_assert_cmpfloat(compute_sung_fraction(frames, 2.7, 3.19), ==, 0);
    /* The last note is shorter than the gate's delay. */
    g_assert_cmpfloat(compute_sung_fraction(frames, 3.24, 3.5), ==, 1);
}

static void test_instrument_after_a_note_is_rejected(void)
{
    const DescantVoice voice = make_voice(64);
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 3, 14);
    g_autoptr(GArray) tone = synthesize_harmonic_tone(57, 5, 1.3, 0.1);
    g_array_append_vals(samples, tone->data, tone->len);
    g_autoptr(GArray) frames = test_analyze_frames(samples, DESCANT_STAGE_GATE);
    g_assert_cmpfloat(compute_sung_fraction(frames, 0.05, 2.9), ==, 1);
    g_assert_cmpfloat(compute_sung_fraction(frames, 5, 8), ==, 0);
}

static void test_block_size_and_thread_count_invariance(void)
{
    g_autoptr(GArray) samples = descant_samples_new(0);
    g_autoptr(GArray) phrase = synthesize_piano_then_phrase();
    for (int i = 0; i < 4; i++)
        g_array_append_vals(samples, phrase->data, phrase->len);
    DescantRandom random = {10};
    g_autoptr(GArray) noise = descant_synthesize_noise(&random, samples->len, 300);
    descant_mix_interference(samples, noise, 4, &random);
    g_autoptr(GArray) single_block_frames =
        test_analyze_frames_in_blocks(samples, DESCANT_STAGE_GATE, samples->len, 3);
    g_autoptr(GArray) small_block_frames = test_analyze_frames_in_blocks(samples, DESCANT_STAGE_GATE, 257, 1);
    g_assert_cmpuint(single_block_frames->len, ==, small_block_frames->len);
    g_assert_cmpfloat(compute_sung_fraction(single_block_frames, 0, 14), >, 0.1);
    for (guint i = 0; i < single_block_frames->len; i++)
        g_assert_cmpint(g_array_index(single_block_frames, DescantAnalysisFrame, i).sung, ==,
                        g_array_index(small_block_frames, DescantAnalysisFrame, i).sung);
}

static void test_voice_over_a_drone_is_accepted(void)
{
    constexpr double entry_s = 2;
    for (int midi = 55; midi <= 67; midi += 4) {
        DescantVoice voice = make_voice(midi);
        voice.pitch_noise_cents = 6;
        const DescantMelodyNote melody[] = {{0, entry_s}, {(float)midi, 0.7f}, {(float)midi + 2, 0.7f}};
        g_autoptr(GArray) samples = descant_synthesize_melody(&voice, melody, G_N_ELEMENTS(melody), 1);
        const double radians_per_sample = 2 * G_PI * descant_midi_to_hz(midi - 12) / DESCANT_RATE_HZ;
        for (guint i = 0; i < samples->len; i++)
            for (int harmonic = 1; harmonic <= 12; harmonic++)
                descant_samples_get_data(samples)[i] +=
                    (float)(0.05 * sin(radians_per_sample * harmonic * i) / harmonic);
        g_autoptr(GArray) frames = test_analyze_frames(samples, DESCANT_STAGE_GATE);
        g_test_message("MIDI %d: drone %.2f, voice %.2f", midi,
                       compute_sung_fraction(frames, 0.5, entry_s - 0.1),
                       compute_sung_fraction(frames, entry_s + 0.1, entry_s + 1.3));
        g_assert_cmpfloat(compute_sung_fraction(frames, 0.5, entry_s - 0.1), <, 0.05);
        g_assert_cmpfloat(compute_sung_fraction(frames, entry_s + 0.1, entry_s + 1.3), >, 0.95);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/gate/every-pitch-and-vowel", test_every_pitch_and_vowel);
    g_test_add_func("/gate/vocal-techniques", test_vocal_techniques_are_accepted);
    g_test_add_func("/gate/steady-tones", test_timbre_separates_steady_tones);
    g_test_add_func("/gate/long-straight-note", test_long_straight_note_is_accepted);
    g_test_add_func("/gate/scales", test_every_note_of_a_scale_is_accepted);
    g_test_add_func("/gate/piano-and-noise", test_piano_and_noise_are_rejected);
    g_test_add_func("/gate/voice-over-drone", test_voice_over_a_drone_is_accepted);
    g_test_add_func("/gate/timing", test_timing);
    g_test_add_func("/gate/instrument-after-a-note", test_instrument_after_a_note_is_rejected);
    g_test_add_func("/gate/blocks-and-threads", test_block_size_and_thread_count_invariance);
    return g_test_run();
}
