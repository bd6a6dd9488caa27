#include "dsp/random.h"
#include "tests/support/support.h"
#include "train/songs/baum_welch.h"

constexpr int STATE_COUNT = DESCANT_HMM_STATES;
constexpr int MIXTURE_COUNT = DESCANT_HMM_MIXTURES;
constexpr int DIMENSIONS = 3;

/* The state means are the corners of a square of side @spacing; the two Gaussians of a state differ in the
 * third dimension. */
static DescantHmm make_reference_model(float spacing)
{
    DescantHmm hmm = {
        .dimensions = DIMENSIONS,
        .start = {0.4f, 0.3f, 0.2f, 0.1f},
        .transitions = {{0.8f, 0.1f, 0.05f, 0.05f},
                        {0.02f, 0.7f, 0.25f, 0.03f},
                        {0.1f, 0.1f, 0.6f, 0.2f},
                        {0.3f, 0.05f, 0.15f, 0.5f}},
        .weights = {0.3f, 0.7f, 0.5f, 0.5f, 0.6f, 0.4f, 0.75f, 0.25f},
    };
    for (size_t g = 0; g < DESCANT_HMM_GAUSSIANS; g++) {
        hmm.means[0][g] = g & 2 ? spacing : 0;
        hmm.means[1][g] = g & 4 ? spacing : 0;
        hmm.means[2][g] = g & 1 ? 3.5f : 0;
        for (size_t d = 0; d < DIMENSIONS; d++)
            hmm.variances[d][g] = 0.5f + 0.25f * (float)((g + d) % 4);
    }
    return hmm;
}

static size_t sample_categorical(DescantRandom *random, const float *probabilities, size_t count)
{
    float remaining_probability = descant_random_draw_uniform(random, 0, 1);
    size_t i = 0;
    for (; i + 1 < count && remaining_probability >= probabilities[i]; i++)
        remaining_probability -= probabilities[i];
    return i;
}

static void generate_sequence(const DescantHmm *hmm, DescantRandom *random, float *values, size_t frame_count)
{
    size_t state = sample_categorical(random, hmm->start, STATE_COUNT);
    for (size_t t = 0; t < frame_count; t++) {
        const size_t g = state * MIXTURE_COUNT +
                         sample_categorical(random, hmm->weights + state * MIXTURE_COUNT, MIXTURE_COUNT);
        for (size_t d = 0; d < DIMENSIONS; d++)
            *values++ = hmm->means[d][g] + sqrtf(hmm->variances[d][g]) * descant_random_draw_normal(random);
        state = sample_categorical(random, hmm->transitions[state], STATE_COUNT);
    }
}

static double compute_emission(const DescantHmm *hmm, size_t state, const float *x)
{
    double sum = 0;
    for (size_t g = state * MIXTURE_COUNT; g < (state + 1) * MIXTURE_COUNT; g++) {
        double density = hmm->weights[g];
        for (size_t d = 0; d < DIMENSIONS; d++)
            density *= exp(-pow(x[d] - hmm->means[d][g], 2) / (2 * hmm->variances[d][g])) /
                       sqrt(2 * G_PI * hmm->variances[d][g]);
        sum += density;
    }
    return sum;
}

static void test_likelihood_sums_every_path(void)
{
    const DescantHmm hmm = make_reference_model(1.5f);
    DescantRandom random = {1};
    for (size_t frame_count = 1; frame_count <= 6; frame_count++) {
        float values[6 * DIMENSIONS];
        generate_sequence(&hmm, &random, values, frame_count);
        double total = 0;
        for (size_t path = 0; path < (size_t)pow(STATE_COUNT, (double)frame_count); path++) {
            double density = 1;
            for (size_t t = 0, remaining_path = path, previous_state = 0; t < frame_count;
                 t++, previous_state = remaining_path % STATE_COUNT, remaining_path /= STATE_COUNT)
                density *=
                    (t == 0 ? hmm.start : hmm.transitions[previous_state])[remaining_path % STATE_COUNT] *
                    compute_emission(&hmm, remaining_path % STATE_COUNT, values + t * DIMENSIONS);
            total += density;
        }
        g_assert_cmpfloat_with_epsilon(descant_hmm_compute_log_likelihood(
                                           &hmm, (DescantSequence){values, DIMENSIONS, frame_count}, nullptr),
                                       log(total), 1e-4);
    }
}

static size_t find_nearest_gaussian(const DescantHmm *fitted, const DescantHmm *reference,
                                    size_t reference_gaussian)
{
    size_t nearest = 0;
    double min_distance = INFINITY;
    for (size_t g = 0; g < DESCANT_HMM_GAUSSIANS; g++) {
        double distance = 0;
        for (size_t d = 0; d < DIMENSIONS; d++)
            distance += fabsf(fitted->means[d][g] - reference->means[d][reference_gaussian]);
        nearest = distance < min_distance ? g : nearest;
        min_distance = MIN(min_distance, distance);
    }
    return nearest;
}

static void test_training_recovers_the_model(void)
{
    constexpr size_t frame_count = 40;
    constexpr size_t sequence_count = 600;
    DescantHmm reference = make_reference_model(8), fitted;
    DescantRandom random = {2};
    g_autofree float *values = g_new(float, (sequence_count * frame_count * DIMENSIONS));
    g_autoptr(GArray) sequences = g_array_new(FALSE, FALSE, sizeof(DescantSequence));
    for (size_t i = 0; i < sequence_count; i++) {
        generate_sequence(&reference, &random, values + i * frame_count * DIMENSIONS, frame_count);
        const DescantSequence sequence = {values + i * frame_count * DIMENSIONS, DIMENSIONS, frame_count};
        g_array_append_val(sequences, sequence);
    }
    descant_hmm_initialize(&fitted, DIMENSIONS, sequences);
    double previous_log_likelihood = -INFINITY;
    for (int iteration = 0; iteration < 60; iteration++) {
        const double log_likelihood = descant_hmm_reestimate(&fitted, sequences);
        g_assert_cmpfloat(log_likelihood, >, previous_log_likelihood - 1e-5);
        previous_log_likelihood = log_likelihood;
    }

    for (size_t g = 0; g < DESCANT_HMM_GAUSSIANS; g++) {
        const size_t matched_gaussian = find_nearest_gaussian(&fitted, &reference, g);
        g_assert_cmpfloat_with_epsilon(fitted.weights[matched_gaussian], reference.weights[g], 0.04);
        g_assert_cmpfloat_with_epsilon(fitted.start[matched_gaussian / MIXTURE_COUNT],
                                       reference.start[g / MIXTURE_COUNT], 0.06);
        for (size_t d = 0; d < DIMENSIONS; d++) {
            g_assert_cmpfloat_with_epsilon(fitted.means[d][matched_gaussian], reference.means[d][g], 0.15);
            g_assert_cmpfloat_with_epsilon(fitted.variances[d][matched_gaussian] / reference.variances[d][g],
                                           1, 0.2);
        }
        for (size_t to = 0; to < STATE_COUNT; to++)
            g_assert_cmpfloat_with_epsilon(
                fitted.transitions[matched_gaussian / MIXTURE_COUNT]
                                  [find_nearest_gaussian(&fitted, &reference, to * MIXTURE_COUNT) /
                                   MIXTURE_COUNT],
                reference.transitions[g / MIXTURE_COUNT][to], 0.03);
    }
}

static void test_equal_frames_and_outliers(void)
{
    const float silence[DIMENSIONS] = {-140, 0, 0}, outlier[DIMENSIONS] = {1000, -1000, 1000};
    g_autoptr(GArray) sequences = g_array_new(FALSE, FALSE, sizeof(DescantSequence));
    const DescantSequence constant_sequence = {silence, 0, 500};
    g_array_append_val(sequences, constant_sequence);
    DescantHmm hmm, copy;
    descant_hmm_initialize(&hmm, DIMENSIONS, sequences);
    for (int iteration = 0; iteration < 3; iteration++)
        g_assert_true(isfinite(descant_hmm_reestimate(&hmm, sequences)));
    g_assert_true(
        isfinite(descant_hmm_compute_log_likelihood(&hmm, (DescantSequence){outlier, 0, 500}, nullptr)));

    g_autoptr(JsonObject) object = json_object_new();
    descant_hmm_write(&hmm, object);
    g_assert_true(descant_hmm_read(&copy, object, DIMENSIONS, nullptr));
    g_assert_false(descant_hmm_read(&copy, object, DIMENSIONS + 1, nullptr));
    hmm.variances[1][1] = 0;
    descant_hmm_write(&hmm, object);
    g_assert_false(descant_hmm_read(&copy, object, DIMENSIONS, nullptr));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/hmm/likelihood-sums-every-path", test_likelihood_sums_every_path);
    g_test_add_func("/hmm/training-recovers-the-model", test_training_recovers_the_model);
    g_test_add_func("/hmm/equal-frames-and-outliers", test_equal_frames_and_outliers);
    return g_test_run();
}
