#include "analysis/bayes/prediction_mean.h"
#include "tests/support/support.h"

constexpr int ACCEPTED_COUNT = 10;

/* ACCEPTED_COUNT frames with a posterior of 0.8, then @rejected_count frames rejected for @reason. */
static DescantPredictionMean create_mean(DescantRejectionReason reason, int rejected_count)
{
    DescantPredictionMean mean = {};
    DescantPrediction prediction = {
        .kind = DESCANT_PREDICTION_SCALE, .class_count = 2, .frame_posterior = {0.8f, 0.2f}};
    for (int i = 0; i < ACCEPTED_COUNT + rejected_count; i++) {
        prediction.rejection_reason = i < ACCEPTED_COUNT ? DESCANT_REJECTION_NONE : reason;
        descant_prediction_mean_add(&mean, &prediction);
    }
    return mean;
}

static void test_rejected_majority_rejects_mean(void)
{
    const DescantPredictionMean tie = create_mean(DESCANT_REJECTION_CLIPPING, ACCEPTED_COUNT),
                                majority = create_mean(DESCANT_REJECTION_CLIPPING, ACCEPTED_COUNT + 1);
    g_assert_cmpfloat_with_epsilon(descant_prediction_mean_get_posterior(&tie, 0), 0.8, 1e-6);
    g_assert_cmpint(descant_prediction_mean_get_rejection_reason(&majority), ==, DESCANT_REJECTION_CLIPPING);
    g_assert_true(isnan(descant_prediction_mean_get_posterior(&majority, 0)));
}

static void test_pitch_related_majority_keeps_mean(void)
{
    const DescantRejectionReason reasons[] = {DESCANT_REJECTION_BETWEEN_NOTES, DESCANT_REJECTION_TOO_HIGH};
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++) {
        const DescantPredictionMean mean = create_mean(reasons[i], 3 * ACCEPTED_COUNT);
        g_assert_cmpint(descant_prediction_mean_get_rejection_reason(&mean), ==, DESCANT_REJECTION_NONE);
        g_assert_cmpfloat_with_epsilon(descant_prediction_mean_get_posterior(&mean, 0), 0.8, 1e-6);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/prediction-mean/rejected-majority", test_rejected_majority_rejects_mean);
    g_test_add_func("/prediction-mean/pitch-related-majority", test_pitch_related_majority_keeps_mean);
    return g_test_run();
}
