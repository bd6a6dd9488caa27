#include "audio/ab_source.h"
#include "audio/effect_source.h"
#include "audio/loudness.h"
#include "dsp/fft.h"
#include "dsp/vector.h"
#include "tests/support/support.h"

constexpr int SAMPLES_PER_S = DESCANT_RATE_HZ;

static GArray *add_sine(GArray *samples, double hz, double amplitude)
{
    for (guint i = 0; i < samples->len; i++)
        descant_samples_get_data(samples)[i] +=
            (float)(amplitude * sin(2 * G_PI * hz * descant_samples_to_seconds(i)));
    return samples;
}

static GArray *apply_effect(GArray *samples, DescantEffect effect)
{
    g_autoptr(DescantEffectControl) control = descant_effect_control_new(&effect);
    g_autoptr(DescantSource) source =
        descant_effect_source_new(descant_source_new_for_samples(samples), control);
    return descant_source_read_all(source, 10);
}

/* Measures the last second of @samples. */
static float measure_band_level_db(const GArray *samples, int low_hz, int high_hz)
{
    g_autoptr(DescantFft) fft = descant_fft_new(SAMPLES_PER_S, SAMPLES_PER_S, DESCANT_WINDOW_NONE);
    g_autofree float *power = g_new(float, SAMPLES_PER_S / 2 + 1);
    descant_fft_compute_power(fft, descant_samples_get_data(samples) + samples->len - SAMPLES_PER_S, power);
    float sum = 0;
    for (int hz = low_hz; hz <= high_hz; hz++)
        sum += power[hz];
    return descant_power_to_db(sum);
}

static void test_band_gain(void)
{
    g_autoptr(GArray) dry =
        add_sine(add_sine(descant_samples_new(3 * (size_t)SAMPLES_PER_S), 200, 0.1), 3000, 0.1);
    for (int gain_db = -12; gain_db <= 12; gain_db += 24) {
        DescantEffect effect = DESCANT_EFFECT_NONE;
        effect.band_gain_db = (float)gain_db;
        g_autoptr(GArray) wet = apply_effect(dry, effect);
        g_assert_cmpfloat_with_epsilon(
            measure_band_level_db(wet, 2990, 3010) - measure_band_level_db(wet, 190, 210), gain_db, 0.2);
        g_assert_cmpfloat_with_epsilon(measure_band_level_db(wet, 1, 20000),
                                       measure_band_level_db(dry, 1, 20000), 0.1);
        effect.bypassed = true;
        g_autoptr(GArray) bypassed = apply_effect(dry, effect);
        g_assert_cmpmem(bypassed->data, bypassed->len * sizeof(float), dry->data, dry->len * sizeof(float));
    }
}

static void test_added_noise(void)
{
    g_autoptr(GArray) dry = add_sine(descant_samples_new(2 * (size_t)SAMPLES_PER_S), 200, 0.99);
    g_autoptr(GArray) silence = descant_samples_new(SAMPLES_PER_S);
    for (int hz = 3000; hz <= 10000; hz += 7000) {
        DescantEffect effect = DESCANT_EFFECT_NONE;
        effect.noise_hz = (float)hz;
        g_autoptr(GArray) wet = apply_effect(dry, effect), processed_silence = apply_effect(silence, effect);
        g_assert_cmpfloat_with_epsilon(measure_band_level_db(wet, hz * 2 / 3, hz * 3 / 2) -
                                           measure_band_level_db(wet, 190, 210),
                                       -20, 1);
        g_assert_cmpfloat(
            descant_samples_get_data(
                wet)[descant_find_max_index(descant_samples_get_data(wet) + SAMPLES_PER_S, SAMPLES_PER_S) +
                     SAMPLES_PER_S],
            <, 0.96);
        g_assert_cmpfloat(
            descant_compute_mean_power(descant_samples_get_data(processed_silence), SAMPLES_PER_S), ==, 0);
    }
}

/* @samples: (transfer full) */
static DescantLoudness measure_loudness(GArray *samples)
{
    g_autoptr(DescantLoudnessMeter) meter = descant_loudness_meter_new();
    descant_loudness_meter_push(meter, descant_samples_get_data(samples), samples->len);
    g_array_unref(samples);
    return descant_loudness_meter_finish(meter);
}

static void test_loudness_matching(void)
{
    /* The BS.1770 reference case: a full-scale 997 Hz sine in one channel measures -3.01 LUFS. */
    g_assert_cmpfloat_with_epsilon(
        measure_loudness(add_sine(descant_samples_new(SAMPLES_PER_S), 997, 1)).lufs, -3.01, 0.05);
    GArray *with_pause = add_sine(descant_samples_new(5 * (size_t)SAMPLES_PER_S), 997, 0.1);
    descant_samples_extend(with_pause, 5 * (size_t)SAMPLES_PER_S);
    const DescantLoudness quiet = measure_loudness(with_pause),
                          silent = measure_loudness(descant_samples_new(SAMPLES_PER_S));
    g_assert_cmpfloat_with_epsilon(quiet.lufs, -23.01, 0.2);

    float gains[2];
    descant_match_loudness((DescantLoudness[]){{-30, 0.1f}, {-20, 0.5f}}, gains);
    g_assert_cmpfloat_with_epsilon(gains[0], sqrt(10), 1e-3);
    g_assert_cmpfloat_with_epsilon(gains[1], 1, 1e-3);
    descant_match_loudness((DescantLoudness[]){{-30, 0.5f}, {-10, 0.5f}}, gains);
    g_assert_cmpfloat_with_epsilon(gains[0], 2, 1e-3);
    g_assert_cmpfloat_with_epsilon(gains[1], 0.2, 1e-3);
    descant_match_loudness((DescantLoudness[]){silent, quiet}, gains);
    g_assert_cmpfloat_with_epsilon(gains[0] * gains[1], 1, 1e-3);
}

/* Each sample's value is its time in seconds. */
static DescantSource *create_ramp_source(size_t count)
{
    g_autoptr(GArray) samples = descant_samples_new(count);
    for (size_t i = 0; i < count; i++)
        descant_samples_get_data(samples)[i] = (float)descant_samples_to_seconds(i);
    return descant_source_new_for_samples(samples);
}

static float read_last_sample(DescantSource *source, double duration_s)
{
    g_autoptr(GArray) samples = descant_source_read_all(source, duration_s);
    g_assert_cmpuint(samples->len, ==, descant_seconds_to_samples(duration_s));
    return descant_samples_get_data(samples)[samples->len - 1];
}

static void test_ab_switching(void)
{
    g_autoptr(DescantAbControl) control = descant_ab_control_new();
    const DescantAbSide sides[] = {{create_ramp_source(4 * (size_t)SAMPLES_PER_S), 0, 1},
                                   {create_ramp_source(2 * (size_t)SAMPLES_PER_S), 1, -2}};
    DescantSource *source = descant_ab_source_new(sides, 0.1, control);
    g_assert_cmpfloat_with_epsilon(read_last_sample(source, 0.2), 0.3, 1e-3);
    descant_ab_control_select_side(control, 1);
    g_assert_cmpfloat_with_epsilon(read_last_sample(source, 0.2), -2 * 1.5, 1e-3);
    descant_ab_control_select_side(control, 0);
    g_assert_cmpfloat_with_epsilon(read_last_sample(source, 1.5), 2, 1e-3);
    g_assert_cmpfloat_with_epsilon(descant_ab_control_get_position_s(control), 2, 1e-3);

    /* Side 1 has already ended, so both sides restart. */
    descant_ab_control_select_side(control, 1);
    g_autoptr(GArray) remaining_samples = descant_source_read_all(source, 10);
    g_assert_cmpuint(remaining_samples->len, ==, SAMPLES_PER_S);
    g_assert_false(descant_ab_control_is_finished(control));
    descant_source_free(source);
    g_assert_true(descant_ab_control_is_finished(control));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/effects/band", test_band_gain);
    g_test_add_func("/effects/noise", test_added_noise);
    g_test_add_func("/effects/loudness", test_loudness_matching);
    g_test_add_func("/effects/ab", test_ab_switching);
    return g_test_run();
}
