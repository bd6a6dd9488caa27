#include "dsp/vector.h"
#include "synth/piano_synth.h"
#include "tests/support/frames.h"
#include "tests/support/support.h"
#include "train/data/augment.h"

constexpr int E1 = 28;
constexpr int A1 = 33;
constexpr int F6 = 89;
constexpr int G7 = 103;
constexpr int EDGE_FRAMES = 10; /* excluded at each end of a note */

typedef struct {
    float median_cents, max_cents, voiced_fraction;
} PitchErrors;

static float get_f0_hz(const GArray *frames, size_t index)
{
    return g_array_index(frames, DescantAnalysisFrame, index).f0_hz;
}

static PitchErrors measure_pitch_errors(const GArray *samples, double expected_hz)
{
    g_autoptr(GArray) frames = test_analyze_frames(samples, DESCANT_STAGE_PITCH);
    g_autofree float *cents = g_new(float, frames->len);
    size_t count = 0;
    for (size_t i = EDGE_FRAMES; i + EDGE_FRAMES < frames->len; i++)
        if (get_f0_hz(frames, i) > 0)
            cents[count++] = (float)fabs(descant_compute_interval_cents(expected_hz, get_f0_hz(frames, i)));
    if (count == 0)
        return (PitchErrors){NAN, NAN, 0};
    return (PitchErrors){descant_compute_quantile(cents, count, 0.5f),
                         descant_compute_quantile(cents, count, 1),
                         (float)count / (float)(frames->len - 2 * EDGE_FRAMES)};
}

static void expect_pitch(const char *description, const GArray *samples, double expected_hz,
                         float max_median_cents)
{
    const PitchErrors errors = measure_pitch_errors(samples, expected_hz);
    if (!(errors.voiced_fraction == 1 && errors.median_cents < max_median_cents && errors.max_cents < 50)) {
        g_test_message("%s at %.1f Hz: %.0f %% voiced, median %.2f cents, maximum %.0f", description,
                       expected_hz, 100 * errors.voiced_fraction, errors.median_cents, errors.max_cents);
        g_test_fail();
    }
}

static GArray *synthesize_vowel(double hz, DescantVowel vowel, double length_s)
{
    DescantVoice voice = descant_voice_get_default((float)hz);
    descant_voice_set_vowel(&voice, vowel);
    return descant_synthesize_note(&voice, length_s, 1);
}

static void add_sine(GArray *samples, double hz, float amplitude)
{
    for (size_t i = 0; i < samples->len; i++)
        descant_samples_get_data(samples)[i] +=
            amplitude * (float)sin(2 * G_PI * hz * descant_samples_to_seconds(i));
}

static void test_full_pitch_range(void)
{
    for (int midi = E1; midi <= G7; midi++) {
        const double hz = descant_midi_to_hz(midi);
        for (DescantVowel vowel = 0; vowel < DESCANT_VOWEL_COUNT; vowel++) {
            g_autoptr(GArray) samples = synthesize_vowel(hz, vowel, 0.5);
            expect_pitch("a voice", samples, hz, 1);
            /* Below F♯1 the comb filter needs the lowest harmonics; above F6 too few remain below 5 kHz. */
            if (midi < E1 + 2 || midi > F6)
                continue;
            for (int pass = 0; pass < 6; pass++)
                descant_limit_band(samples, 1.8f * (float)hz, 0);
            expect_pitch("a voice with no fundamental", samples, hz, 1);
        }
    }
}

static void test_vibrato_extent_is_preserved(void)
{
    for (int midi = A1 + 2; midi < G7; midi += 4) {
        DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(midi));
        voice.vibrato_hz = midi < 45 ? 5 : 7.5f;
        voice.vibrato_cents = midi % 8 == 3 ? 30 : 100;
        g_autoptr(GArray) samples = descant_synthesize_note(&voice, 1.4, 2);
        g_autoptr(GArray) frames = test_analyze_frames(samples, DESCANT_STAGE_PITCH);
        constexpr size_t count = 120; /* a whole number of cycles at either rate */
        double in_phase = 0, quadrature = 0;
        for (size_t i = EDGE_FRAMES; i < EDGE_FRAMES + count; i++) {
            const double cents = descant_compute_interval_cents(voice.f0_hz, get_f0_hz(frames, i));
            in_phase += cents * cos(2 * G_PI * voice.vibrato_hz * descant_frame_index_to_seconds((gint64)i));
            quadrature +=
                cents * sin(2 * G_PI * voice.vibrato_hz * descant_frame_index_to_seconds((gint64)i));
        }
        const double extent_ratio = 2 * hypot(in_phase, quadrature) / (double)count / voice.vibrato_cents;
        g_test_message("MIDI %d: extent ratio %.3f", midi, extent_ratio);
        g_assert_cmpfloat_with_epsilon(extent_ratio, 1, 0.05);
    }
}

static void test_long_pianissimo_after_forte(void)
{
    DescantVoice voice = descant_voice_get_default(330);
    voice.level_db = -12;
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 1, 3);
    voice.level_db = -55;
    voice.brightness = 0.1f;
    voice.breathiness = 0.3f;
    g_autoptr(GArray) quiet_samples = descant_synthesize_note(&voice, 30, 4);
    DescantRandom random = {5};
    g_autoptr(GArray) noise = descant_synthesize_noise(&random, quiet_samples->len, 500);
    descant_mix_interference(quiet_samples, noise, 20, &random);
    g_array_append_vals(samples, quiet_samples->data, quiet_samples->len);
    g_autoptr(GArray) frames = test_analyze_frames(samples, DESCANT_STAGE_PITCH);
    for (size_t i = 150; i + EDGE_FRAMES < frames->len; i++)
        g_assert_cmpfloat_with_epsilon(get_f0_hz(frames, i), 330, 3);
}

static void test_degraded_recordings(void)
{
    constexpr double hz = 196;
    g_autoptr(GArray) quiet = synthesize_vowel(hz, DESCANT_VOWEL_O, 1);
    descant_set_level(quiet, -100);
    expect_pitch("a very quiet voice", quiet, hz, 1);

    g_autoptr(GArray) offset = synthesize_vowel(hz, DESCANT_VOWEL_A, 1);
    for (size_t i = 0; i < offset->len; i++)
        descant_samples_get_data(offset)[i] += 0.4f;
    expect_pitch("a voice with an offset", offset, hz, 1);

    g_autoptr(GArray) voice = synthesize_vowel(hz, DESCANT_VOWEL_E, 1);
    g_autoptr(GArray) at_8_khz = descant_change_speed(voice, 6);
    g_autoptr(GArray) narrowband = descant_change_speed(at_8_khz, 1.0 / 6);
    expect_pitch("a voice saved at 8 kHz", narrowband, hz, 1);

    DescantRandom random = {6};
    g_autoptr(GArray) noise = descant_synthesize_noise(&random, voice->len, 150);
    g_autoptr(GArray) impulse_response = descant_synthesize_room_response(&random, 0.8f);
    descant_add_reverb(voice, impulse_response, 0);
    descant_mix_interference(voice, noise, 5, &random);
    expect_pitch("a voice in a noisy room", voice, hz, 10);
}

static void test_mains_hum(void)
{
    for (int mains_hz = 50; mains_hz <= 60; mains_hz += 10) {
        for (int harmonics = 1; harmonics <= 9; harmonics += 4) {
            g_autoptr(GArray) samples = descant_samples_new(2 * (size_t)DESCANT_RATE_HZ);
            for (int k = 1; k <= harmonics; k++)
                add_sine(samples, k * mains_hz, 0.02f / (float)k);
            g_assert_cmpfloat(measure_pitch_errors(samples, mains_hz).voiced_fraction, ==, 0);
            g_autoptr(GArray) voice = synthesize_vowel(147, DESCANT_VOWEL_A, 2);
            descant_add_scaled(descant_samples_get_data(samples), descant_samples_get_data(voice), 1,
                               samples->len);
            expect_pitch("a voice over hum", samples, 147, 3);
        }
        g_autoptr(GArray) sine = descant_samples_new(DESCANT_RATE_HZ);
        add_sine(sine, 2 * mains_hz, 0.3f);
        expect_pitch("a sine an octave above the mains", sine, 2 * mains_hz, 1);
        for (int multiple = mains_hz == 50 ? 2 : 1; multiple <= 2; multiple++) {
            g_autoptr(GArray) voice = synthesize_vowel(multiple * mains_hz, DESCANT_VOWEL_A, 1);
            expect_pitch("a voice on the mains' pitch", voice, multiple * mains_hz, 1);
        }
    }
}

static void test_no_pitch_in_noise_or_silence(void)
{
    g_autoptr(GArray) silence = descant_samples_new(DESCANT_RATE_HZ);
    g_assert_cmpfloat(measure_pitch_errors(silence, 100).voiced_fraction, ==, 0);
    DescantRandom random = {7};
    for (int corner_hz = 20; corner_hz <= 20000; corner_hz *= 10) {
        g_autoptr(GArray) noise =
            descant_synthesize_noise(&random, 3 * (size_t)DESCANT_RATE_HZ, (float)corner_hz);
        descant_set_level(noise, -30);
        g_assert_cmpfloat(measure_pitch_errors(noise, 100).voiced_fraction, <, 0.01);
    }
}

static void test_sine_and_piano(void)
{
    for (int midi = A1; midi <= F6; midi += 4) {
        const double hz = descant_midi_to_hz(midi);
        g_autoptr(GArray) sine = descant_samples_new(DESCANT_RATE_HZ / 2);
        add_sine(sine, hz, 0.3f);
        expect_pitch("a sine", sine, hz, 1);
        g_autoptr(GArray) piano = descant_samples_new(DESCANT_RATE_HZ);
        descant_piano_add_note(descant_samples_get_data(piano), piano->len, hz, 1, -20);
        expect_pitch("a piano", piano, hz, 8);
    }
}

/* The whistle register is nearly sinusoidal. */
static void test_whistle_register(void)
{
    for (int midi = F6; midi <= G7; midi++) {
        const double hz = descant_midi_to_hz(midi);
        g_autoptr(GArray) samples = descant_samples_new(DESCANT_RATE_HZ / 2);
        add_sine(samples, hz, 0.3f);
        add_sine(samples, 2 * hz, 0.02f);
        DescantRandom random = {11};
        g_autoptr(GArray) noise = descant_synthesize_noise(&random, samples->len, 2000);
        descant_mix_interference(samples, noise, 20, &random);
        expect_pitch("a whistle tone", samples, hz, 1);
    }
}

static void test_provisional_pitch(void)
{
    constexpr gint64 onset_frame = 30;
    for (int midi = 40; midi <= 84; midi += 4) {
        const DescantMelodyNote notes[] = {{0, 0.3f}, {(float)midi, 0.3f}, {0, 0.2f}};
        const DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(midi));
        g_autoptr(GArray) samples = descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), 8);
        g_autoptr(GArray) frames = test_analyze_frames(samples, DESCANT_STAGE_PITCH);
        gint64 first_voiced_frame = -1;
        for (guint i = 0; i < frames->len; i++) {
            const float provisional_hz = g_array_index(frames, DescantAnalysisFrame, i).provisional_f0_hz;
            if (provisional_hz > 0 && first_voiced_frame < 0)
                first_voiced_frame = i;
            if (provisional_hz > 0)
                g_assert_cmpfloat(fabs(descant_compute_interval_cents(voice.f0_hz, provisional_hz)), <, 50);
        }
        g_assert_cmpint(first_voiced_frame, >, 0);
        g_assert_cmpint(first_voiced_frame + DESCANT_LOOKAHEAD_FRAMES - onset_frame, <=, 6);
    }
}

static void test_result_is_independent_of_block_size_and_threads(void)
{
    const DescantMelodyNote notes[] = {{50, 3}, {0, 0.5f}, {57, 4}, {69, 4}, {0, 0.3f}};
    DescantVoice voice = descant_voice_get_default(200);
    voice.vibrato_cents = 60;
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), 9);
    DescantRandom random = {10};
    g_autoptr(GArray) noise = descant_synthesize_noise(&random, samples->len, 300);
    descant_mix_interference(samples, noise, 3, &random);
    g_autoptr(GArray) single_block_frames =
        test_analyze_frames_in_blocks(samples, DESCANT_STAGE_PITCH, samples->len, 3);
    g_autoptr(GArray) small_block_frames =
        test_analyze_frames_in_blocks(samples, DESCANT_STAGE_PITCH, 331, 1);
    g_assert_cmpuint(single_block_frames->len, ==, small_block_frames->len);
    for (guint i = 0; i < single_block_frames->len; i++) {
        const DescantAnalysisFrame *a = &g_array_index(single_block_frames, DescantAnalysisFrame, i),
                                   *b = &g_array_index(small_block_frames, DescantAnalysisFrame, i);
        g_assert_cmpfloat(a->f0_hz, ==, b->f0_hz);
        g_assert_cmpfloat(a->provisional_f0_hz, ==, b->provisional_f0_hz);
        g_assert_cmpfloat(a->voicing, ==, b->voicing);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/pitch/full-range", test_full_pitch_range);
    g_test_add_func("/pitch/vibrato-extent", test_vibrato_extent_is_preserved);
    g_test_add_func("/pitch/pianissimo", test_long_pianissimo_after_forte);
    g_test_add_func("/pitch/degraded-recordings", test_degraded_recordings);
    g_test_add_func("/pitch/mains-hum", test_mains_hum);
    g_test_add_func("/pitch/noise-and-silence", test_no_pitch_in_noise_or_silence);
    g_test_add_func("/pitch/sine-and-piano", test_sine_and_piano);
    g_test_add_func("/pitch/whistle-register", test_whistle_register);
    g_test_add_func("/pitch/provisional", test_provisional_pitch);
    g_test_add_func("/pitch/blocks-and-threads", test_result_is_independent_of_block_size_and_threads);
    return g_test_run();
}
