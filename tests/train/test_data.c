#include "dsp/vector.h"
#include "tests/support/support.h"
#include "train/data/augment.h"
#include "train/data/augmentation_policy.h"
#include "train/data/folds.h"

static void test_reverb_matches_convolution(void)
{
    DescantRandom random = {3};
    g_autoptr(GArray) impulse_response = descant_synthesize_room_response(&random, 0.2f);
    g_autoptr(GArray) dry = descant_synthesize_noise(&random, DESCANT_RATE_HZ, 2000);
    g_autoptr(GArray) wet = descant_samples_copy_range(dry, 0, dry->len);
    descant_add_reverb(wet, impulse_response, 0);
    const float *taps = descant_samples_get_data(impulse_response), *source = descant_samples_get_data(dry);
    g_assert_cmpfloat_with_epsilon(descant_compute_dot_product(taps, taps, impulse_response->len), 1, 1e-3);
    for (size_t i = 5; i < wet->len; i += 997) {
        double expected = source[i];
        for (size_t k = 0; k <= i && k < impulse_response->len; k++)
            expected += taps[k] * source[i - k];
        g_assert_cmpfloat_with_epsilon(descant_samples_get_data(wet)[i], expected, 1e-3);
    }
}

/* Returns the power that @policy adds to a signal of unit power, in dB. */
static float measure_added_level_db(DescantAugmentationPolicy policy,
                                    const DescantAugmentationSources *sources)
{
    DescantRandom random = {4};
    g_autoptr(GArray) dry = descant_synthesize_noise(&random, 2 * (size_t)DESCANT_RATE_HZ, 8000);
    g_autoptr(GArray) samples = descant_samples_copy_range(dry, 0, dry->len);
    descant_augment_samples(samples, &policy, sources, &random);
    descant_add_scaled(descant_samples_get_data(samples), descant_samples_get_data(dry), -1, dry->len);
    return descant_power_to_db(descant_compute_mean_power(descant_samples_get_data(samples), samples->len));
}

static void test_policy_sets_levels(void)
{
    g_autoptr(GPtrArray) noises = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_ptr_array_add(noises, descant_synthesize_noise(&(DescantRandom){5}, DESCANT_RATE_HZ, 500));
    const DescantAugmentationSources sources = {.noises = descant_audio_source_from_arrays(noises)};
    const DescantAugmentationPolicy interference = {.interference = {1, {12, 12}}};
    const DescantAugmentationPolicy noise = {
        .noise = {1, {20, 20}, .stored_probability = 1, .corner_hz = {100, 1000}}};
    const DescantAugmentationPolicy reverb = {.reverb = {1, .reverb_s = {0.2f, 0.3f}, .wet_db = {-6, -6}}};
    g_assert_cmpfloat(measure_added_level_db((DescantAugmentationPolicy){}, &sources), <, -90);
    g_assert_cmpfloat(measure_added_level_db(interference, nullptr), <, -90);
    g_assert_cmpfloat_with_epsilon(measure_added_level_db(interference, &sources), -12, 0.1);
    g_assert_cmpfloat_with_epsilon(measure_added_level_db(noise, nullptr), -20, 0.1);
    g_assert_cmpfloat_with_epsilon(measure_added_level_db(noise, &sources), -25, 0.1);
    g_assert_cmpfloat_with_epsilon(measure_added_level_db(reverb, nullptr), -6, 1);
}

static void test_folds_are_grouped_and_stratified(void)
{
    static const struct {
        const char *group;
        guint stratum, expected_fold;
    } cases[] = {{"a", 0, 0}, {"b", 0, 1}, {"c", 1, 0}, {"a", 0, 0},
                 {"b", 2, 1}, {"d", 0, 2}, {"e", 0, 0}, {"f", 1, 1}};
    g_autoptr(DescantFoldAssigner) assigner = descant_fold_assigner_new(3);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpuint(descant_fold_assigner_get_fold(assigner, cases[i].group, cases[i].stratum), ==,
                         cases[i].expected_fold);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/augment/reverb", test_reverb_matches_convolution);
    g_test_add_func("/augment/policy-levels", test_policy_sets_levels);
    g_test_add_func("/folds/grouped-and-stratified", test_folds_are_grouped_and_stratified);
    return g_test_run();
}
