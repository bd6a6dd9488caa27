#include "dsp/biquad.h"
#include "dsp/fft.h"
#include "dsp/random.h"
#include "dsp/vector.h"
#include "synth/piano_synth.h"
#include "tests/support/support.h"

constexpr int SAMPLE_COUNT = 4800;
constexpr int BIN_HZ = 10;

static void fill_sine(float *samples, double hz)
{
    for (int i = 0; i < SAMPLE_COUNT; i++)
        samples[i] = (float)sin(2 * G_PI * hz * i / DESCANT_RATE_HZ);
}

static void measure_spectrum(const float *samples, float *levels_db)
{
    g_autoptr(DescantFft) fft = descant_fft_new(SAMPLE_COUNT, SAMPLE_COUNT, DESCANT_WINDOW_HANN);
    descant_fft_compute_power(fft, samples, levels_db);
    descant_powers_to_db(levels_db, levels_db, SAMPLE_COUNT / 2 + 1);
}

static void test_sine_spectrum_level(void)
{
    float samples[SAMPLE_COUNT], levels_db[SAMPLE_COUNT / 2 + 1];
    fill_sine(samples, 500);
    measure_spectrum(samples, levels_db);
    g_assert_cmpuint(descant_find_max_index(levels_db, SAMPLE_COUNT / 2 + 1), ==, 500 / BIN_HZ);
    g_assert_cmpfloat_with_epsilon(levels_db[500 / BIN_HZ], -3.0103, 0.002);
    memset(samples, 0, sizeof samples);
    measure_spectrum(samples, levels_db);
    g_assert_cmpfloat_with_epsilon(levels_db[7], DESCANT_SILENCE_DB, 0.002);
}

static void test_biquad_gain_matches_response(void)
{
    const struct {
        DescantBiquad filter;
        double gain_db;
    } cases[] = {{descant_biquad_design_low_pass(1000, M_SQRT1_2), -3.0103},
                 {descant_biquad_design_high_pass(1000, M_SQRT1_2), -3.0103},
                 {descant_biquad_design_band_pass(1000, 4), 0},
                 {descant_biquad_design_peak(1000, 2, 9), 9}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        float samples[SAMPLE_COUNT];
        fill_sine(samples, 1000);
        descant_biquad_process_block(&cases[i].filter, &(DescantBiquadState){}, samples, SAMPLE_COUNT);
        const float measured = 2 * descant_compute_mean_power(samples + SAMPLE_COUNT / 2, SAMPLE_COUNT / 2);
        g_assert_cmpfloat_with_epsilon(descant_power_to_db(measured), cases[i].gain_db, 0.01);
        g_assert_cmpfloat_with_epsilon(descant_biquad_compute_power_gain(&cases[i].filter, 1000), measured,
                                       0.01);
    }
}

static void test_matrix_product(void)
{
    constexpr int ROW_COUNT = 13;
    constexpr int DEPTH = 7;
    constexpr int COLUMN_COUNT = 32;
    DescantRandom random = {1};
    float a[ROW_COUNT * DEPTH], b[DEPTH * COLUMN_COUNT], sum[ROW_COUNT * COLUMN_COUNT] = {},
                                                                         single_row[COLUMN_COUNT] = {};
    for (size_t i = 0; i < G_N_ELEMENTS(a); i++)
        a[i] = descant_random_draw_normal(&random);
    for (size_t i = 0; i < G_N_ELEMENTS(b); i++)
        b[i] = descant_random_draw_normal(&random);
    descant_multiply_add(sum, (DescantStridedMatrix){a, DEPTH, 1}, b, ROW_COUNT, DEPTH, COLUMN_COUNT);
    for (int i = 0; i < ROW_COUNT * COLUMN_COUNT; i++) {
        double expected = 0;
        for (int k = 0; k < DEPTH; k++)
            expected += a[i / COLUMN_COUNT * DEPTH + k] * b[k * COLUMN_COUNT + i % COLUMN_COUNT];
        g_assert_cmpfloat_with_epsilon(sum[i], expected, 1e-5);
    }
    descant_multiply_add(single_row, (DescantStridedMatrix){a, DEPTH, 1}, b, 1, DEPTH, COLUMN_COUNT);
    g_assert_cmpmem(single_row, sizeof single_row, sum, sizeof single_row);
}

static void test_quantile(void)
{
    float values[] = {4, 1, 3, 2};
    g_assert_cmpfloat(descant_compute_quantile(values, 4, 0.5f), ==, 2.5f);
    g_assert_cmpfloat(descant_compute_quantile(values, 4, 1), ==, 4);
    g_assert_cmpfloat(descant_compute_quantile(values, 4, 0), ==, 1);
}

/* Returns the level at 2.9 kHz relative to the strongest harmonic, and asserts that this harmonic is at
 * the first formant. */
static float measure_synth_ring_db(float singers_formant)
{
    DescantVoice voice = descant_voice_get_default(100);
    voice.singers_formant = singers_formant;
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 0.3, 1);
    const float *steady_state = descant_samples_get_data(samples) + SAMPLE_COUNT;
    float levels_db[SAMPLE_COUNT / 2 + 1];
    measure_spectrum(steady_state, levels_db);
    g_assert_cmpfloat_with_epsilon(
        descant_power_to_db(descant_compute_mean_power(steady_state, SAMPLE_COUNT)), voice.level_db, 0.2);
    g_assert_cmpuint(descant_find_max_index(levels_db, SAMPLE_COUNT / 2 + 1), ==, 700 / BIN_HZ);
    g_assert_cmpfloat(levels_db[750 / BIN_HZ], <, levels_db[700 / BIN_HZ] - 30);
    return levels_db[2900 / BIN_HZ] - levels_db[700 / BIN_HZ];
}

static void test_singers_formant_gain(void)
{
    g_assert_cmpfloat_with_epsilon(measure_synth_ring_db(1) - measure_synth_ring_db(0), 18, 1);
}

static void test_parameter_changes_do_not_click(void)
{
    g_autoptr(DescantVoiceSynth) synth = descant_voice_synth_new(1);
    for (int step = 0; step < 12; step++) {
        DescantVoice voice = descant_voice_get_default(step == 6 ? 0 : 150.0f * (float)(1 + step % 3));
        descant_voice_set_vowel(&voice, (DescantVowel)(step % DESCANT_VOWEL_COUNT));
        float samples[SAMPLE_COUNT];
        descant_voice_synth_render(synth, &voice, samples, SAMPLE_COUNT);
        for (int i = 0; i < SAMPLE_COUNT; i++)
            g_assert_cmpfloat(fabsf(samples[i]), <, 0.7);
    }
}

static void test_piano_note(void)
{
    g_autoptr(GArray) buffer = descant_samples_new(DESCANT_RATE_HZ);
    float *samples = descant_samples_get_data(buffer), levels_db[SAMPLE_COUNT / 2 + 1];
    descant_piano_add_note(samples, buffer->len, 440, 0.5, -20);
    measure_spectrum(samples, levels_db);
    g_assert_cmpuint(descant_find_max_index(levels_db, SAMPLE_COUNT / 2 + 1), ==, 440 / BIN_HZ);
    g_assert_cmpfloat_with_epsilon(descant_power_to_db(descant_compute_mean_power(samples, SAMPLE_COUNT)),
                                   -21, 1);
    g_assert_cmpfloat(descant_compute_mean_power(
                          samples + descant_seconds_to_samples(0.5 + DESCANT_PIANO_RELEASE_S), SAMPLE_COUNT),
                      ==, 0);
}

static void test_biquad_is_independent_of_block_size(void)
{
    constexpr int block_samples = 96;
    const DescantBiquad filter = descant_biquad_design_low_pass(300, 2);
    float expected[SAMPLE_COUNT], actual[SAMPLE_COUNT];
    fill_sine(expected, 220);
    fill_sine(actual, 220);
    descant_biquad_process_block(&filter, &(DescantBiquadState){}, expected, SAMPLE_COUNT);
    DescantBiquadState state = {};
    for (int offset = 0; offset < SAMPLE_COUNT; offset += block_samples)
        descant_biquad_process_block(&filter, &state, actual + offset, block_samples);
    for (int i = 0; i < SAMPLE_COUNT; i++)
        g_assert_cmpfloat_with_epsilon(actual[i], expected[i], 1e-6);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/fft/sine", test_sine_spectrum_level);
    g_test_add_func("/biquad/gains", test_biquad_gain_matches_response);
    g_test_add_func("/biquad/block-size", test_biquad_is_independent_of_block_size);
    g_test_add_func("/vector/product", test_matrix_product);
    g_test_add_func("/vector/quantile", test_quantile);
    g_test_add_func("/synth/voice", test_singers_formant_gain);
    g_test_add_func("/synth/changes", test_parameter_changes_do_not_click);
    g_test_add_func("/synth/piano", test_piano_note);
    return g_test_run();
}
