/* The pitch track must follow the singer through other sounds and through vocal effects. The signals are
 * generated here, independently of the training augmentation. */
#include "dsp/biquad.h"
#include "dsp/vector.h"
#include "tests/support/frames.h"
#include "tests/support/support.h"
#include "train/data/augment.h"

constexpr int EDGE_FRAMES = 10; /* excluded at each end of a note */

typedef struct {
    float midi;
    DescantVowel vowel;
} Singer;

static const Singer singers[] = {{50, DESCANT_VOWEL_A}, {59, DESCANT_VOWEL_I}, {69, DESCANT_VOWEL_O}};

static GArray *synthesize_melody(Singer singer, const DescantMelodyNote *notes, size_t note_count)
{
    DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(singer.midi));
    descant_voice_set_vowel(&voice, singer.vowel);
    voice.pitch_noise_cents = 6;
    return descant_synthesize_melody(&voice, notes, note_count, 1);
}

static GArray *synthesize_held_note(Singer singer)
{
    return synthesize_melody(singer, &(DescantMelodyNote){singer.midi, 3}, 1);
}

/* Expects each of @notes within 50 cents, or no pitch in a rest, in at least @min_fraction of its frames,
 * excluding @edge_frames at each end. A note whose midi is NaN is not checked. */
static void expect_melody(const GArray *samples, const DescantMelodyNote *notes, size_t note_count,
                          long edge_frames, double min_fraction)
{
    g_autoptr(GArray) frames = test_analyze_frames(samples, DESCANT_STAGE_PITCH);
    double start_s = 0;
    for (size_t i = 0; i < note_count; start_s += notes[i++].length_s) {
        const long first = lround(start_s * DESCANT_FRAMES_PER_S) + edge_frames;
        const long end = lround((start_s + notes[i].length_s) * DESCANT_FRAMES_PER_S) - edge_frames;
        long correct_count = 0;
        for (long index = first; index < end; index++) {
            const float f0_hz = g_array_index(frames, DescantAnalysisFrame, index).f0_hz;
            correct_count +=
                f0_hz > 0 ? fabs(descant_hz_to_midi(f0_hz) - notes[i].midi) < 0.5 : notes[i].midi == 0;
        }
        if (!isnan(notes[i].midi) && (double)correct_count < min_fraction * (double)(end - first)) {
            g_test_message("note %zu, MIDI %.0f: %ld of %ld frames are correct", i, notes[i].midi,
                           correct_count, end - first);
            g_test_fail();
        }
    }
}

static void expect_held_note(const GArray *samples, Singer singer, double min_fraction)
{
    expect_melody(samples, &(DescantMelodyNote){singer.midi, 3}, 1, EDGE_FRAMES, min_fraction);
}

static void test_metronome(const void *data)
{
    const Singer *singer = data;
    for (int click_hz = 800; click_hz <= 2400; click_hz += 800) {
        g_autoptr(GArray) samples = synthesize_held_note(*singer);
        for (size_t i = 0; i < samples->len; i++) {
            const double click_s = fmod(descant_samples_to_seconds(i) + 0.2, 0.5);
            descant_samples_get_data(samples)[i] +=
                (float)(0.6 * sin(2 * G_PI * click_hz * click_s) * exp(-click_s / 0.012));
        }
        expect_held_note(samples, *singer, 0.99);
    }
}

static void test_background_talk(const void *data)
{
    const Singer *singer = data;
    DescantRandom random = {2};
    DescantMelodyNote syllables[60];
    for (size_t i = 0; i < G_N_ELEMENTS(syllables); i++)
        syllables[i] =
            (DescantMelodyNote){i % 5 < 2 ? 0 : descant_random_draw_uniform(&random, 44, 52), 0.05f};
    g_autoptr(GArray) talk =
        synthesize_melody((Singer){48, DESCANT_VOWEL_E}, syllables, G_N_ELEMENTS(syllables));
    g_autoptr(GArray) samples = synthesize_held_note(*singer);
    descant_mix_interference(samples, talk, 10, &random);
    expect_held_note(samples, *singer, 0.98);
}

static void test_quieter_second_voice(const void *data)
{
    const Singer *singer = data;
    static const float intervals[] = {-12, -7, -5, -3, 4, 7};
    DescantRandom random = {3};
    for (size_t i = 0; i < G_N_ELEMENTS(intervals); i++) {
        g_autoptr(GArray) samples = synthesize_held_note(*singer);
        g_autoptr(GArray) other =
            synthesize_held_note((Singer){singer->midi + intervals[i], DESCANT_VOWEL_E});
        descant_mix_interference(samples, other, 10, &random);
        expect_held_note(samples, *singer, 0.9);
    }
}

static void test_echo_effect(const void *data)
{
    const Singer *singer = data;
    const DescantMelodyNote notes[] = {
        {singer->midi, 0.8f}, {singer->midi + 4, 0.8f}, {singer->midi + 7, 0.8f}, {singer->midi + 2, 0.8f}};
    g_autoptr(GArray) samples = synthesize_melody(*singer, notes, G_N_ELEMENTS(notes));
    const size_t delay = descant_seconds_to_samples(0.3);
    float *values = descant_samples_get_data(samples);
    for (size_t i = delay; i < samples->len; i++)
        values[i] += 0.4f * values[i - delay];
    expect_melody(samples, notes, G_N_ELEMENTS(notes), EDGE_FRAMES, 0.98);
}

/* At the octave and the twelfth, the mixture has the period of the drone. */
static void test_drone(const void *data)
{
    const Singer *singer = data;
    const float tonic = singer->midi;
    DescantMelodyNote notes[] = {{0, 2},         {tonic, 1}, {tonic + 4, 0.7f},
                                 {tonic + 7, 1}, {0, 0.6f},  {tonic + 12, 1}};
    g_autoptr(GArray) samples = synthesize_melody(*singer, notes, G_N_ELEMENTS(notes));
    const double radians_per_sample = 2 * G_PI * descant_midi_to_hz(tonic - 12) / DESCANT_RATE_HZ;
    for (size_t i = 0; i < samples->len; i++)
        for (int harmonic = 1; harmonic <= 10; harmonic++) /* 6 dB below the voice */
            descant_samples_get_data(samples)[i] +=
                (float)(0.057 / harmonic * sin(harmonic * radians_per_sample * (double)i));
    notes[0].midi = NAN; /* before the singer enters, the drone is an instrument's note */
    expect_melody(samples, notes, G_N_ELEMENTS(notes), EDGE_FRAMES, 0.9);
}

static void test_growl(const void *data)
{
    const Singer *singer = data;
    g_autoptr(GArray) samples = synthesize_held_note(*singer);
    for (size_t i = DESCANT_RATE_HZ; i < 2 * (size_t)DESCANT_RATE_HZ; i++)
        descant_samples_get_data(samples)[i] *=
            (float)(1 + 0.5 * sin(G_PI * descant_midi_to_hz(singer->midi) * descant_samples_to_seconds(i)));
    expect_held_note(samples, *singer, 1);
}

static void test_lip_trill(const void *data)
{
    const Singer *singer = data;
    g_autoptr(GArray) samples = synthesize_held_note(*singer);
    for (size_t i = 0; i < samples->len; i++)
        descant_samples_get_data(samples)[i] *=
            (float)pow(0.55 + 0.45 * sin(2 * G_PI * 27 * descant_samples_to_seconds(i)), 2);
    expect_held_note(samples, *singer, 0.98);
}

static void test_dropouts(const void *data)
{
    const Singer *singer = data;
    g_autoptr(GArray) samples = synthesize_held_note(*singer);
    for (size_t i = 0; i < samples->len; i++)
        if (fmod(descant_samples_to_seconds(i) + 0.1, 0.433) < 0.015)
            descant_samples_get_data(samples)[i] = 0;
    expect_held_note(samples, *singer, 0.98);
}

static void test_overtone_singing(const void *data)
{
    const Singer singer = {((const Singer *)data)->midi / 2 + 20, DESCANT_VOWEL_O};
    for (int harmonic = 6; harmonic <= 12; harmonic += 2) {
        g_autoptr(GArray) samples = synthesize_held_note(singer);
        g_autoptr(GArray) overtone = g_array_copy(samples);
        const double center_hz = harmonic * descant_midi_to_hz(singer.midi);
        const DescantBiquad resonance = descant_biquad_design_band_pass(center_hz, center_hz / 30);
        DescantBiquadState state = {};
        float *values = descant_samples_get_data(overtone);
        for (size_t i = 0; i < overtone->len; i++)
            values[i] = (float)descant_biquad_process_sample(&resonance, &state, values[i]);
        descant_set_level(overtone, -8); /* 12 dB above the rest of the voice */
        descant_add_scaled(descant_samples_get_data(samples), values, 1, samples->len);
        expect_held_note(samples, singer, 1);
    }
}

static void test_nine_notes_per_second(const void *data)
{
    const Singer *singer = data;
    static const float steps[] = {0, 2, 4, 5, 7, 9, 11, 12, 11, 9, 7, 5, 4, 2, 0};
    DescantMelodyNote notes[G_N_ELEMENTS(steps)];
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++)
        notes[i] = (DescantMelodyNote){singer->midi + steps[i], 1 / 9.0f};
    g_autoptr(GArray) samples = synthesize_melody(*singer, notes, G_N_ELEMENTS(notes));
    expect_melody(samples, notes, G_N_ELEMENTS(notes), 3, 1);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        GTestDataFunc run;
    } tests[] = {{"metronome", test_metronome},
                 {"background-talk", test_background_talk},
                 {"second-voice", test_quieter_second_voice},
                 {"echo-effect", test_echo_effect},
                 {"drone", test_drone},
                 {"growl", test_growl},
                 {"lip-trill", test_lip_trill},
                 {"dropouts", test_dropouts},
                 {"overtone-singing", test_overtone_singing},
                 {"fast-run", test_nine_notes_per_second}};
    test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(singers); k++) {
            g_autofree char *path = g_strdup_printf("/pitch/%s/midi-%.0f", tests[i].name, singers[k].midi);
            g_test_add_data_func(path, &singers[k], tests[i].run);
        }
    }
    return g_test_run();
}
