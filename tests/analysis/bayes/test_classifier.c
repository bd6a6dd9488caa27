#include <gsl/gsl_cdf.h>

#include "analysis/bayes/feature_selection.h"
#include "tests/support/support.h"

constexpr int COLUMN_COUNT = 48;
constexpr int DRAW_COUNT = 1 << 16;

/* Independent columns of mean 0 and variance 1. */
static DescantMoments *create_standard_moments(guint class_count, guint gaussians_per_class)
{
    DescantMoments *moments = descant_moments_new(class_count, gaussians_per_class, COLUMN_COUNT);
    for (guint g = 0; g < moments->gaussian_count; g++)
        for (guint column = 0; column < COLUMN_COUNT; column++)
            descant_moments_get_covariance_row(moments, g, column)[column] = 1;
    return moments;
}

static void set_covariance(DescantMoments *moments, guint gaussian, guint a, guint b, float covariance)
{
    descant_moments_get_covariance_row(moments, gaussian, a)[b] =
        descant_moments_get_covariance_row(moments, gaussian, b)[a] = covariance;
}

static DescantClassifier *create_classifier(const DescantMoments *moments, DescantFeatureSelection selection)
{
    DescantClassifier *classifier = g_new0(DescantClassifier, 1);
    descant_classifier_init_from_moments(moments, &selection, classifier);
    return classifier;
}

static double compute_density_2d(double x, double y, double variance_x, double variance_y, double covariance)
{
    const double determinant = variance_x * variance_y - covariance * covariance;
    return exp(-(variance_y * x * x - 2 * covariance * x * y + variance_x * y * y) / (2 * determinant)) /
           (2 * G_PI * sqrt(determinant));
}

static void test_posterior(void)
{
    g_autoptr(DescantMoments) moments = create_standard_moments(2, 1);
    descant_moments_get_mean(moments, 0)[3] = 1;
    descant_moments_get_covariance_row(moments, 1, 7)[7] = 4;
    set_covariance(moments, 0, 3, 7, 0.6f);
    set_covariance(moments, 1, 3, 7, -1);
    g_autofree DescantClassifier *classifier =
        create_classifier(moments, (DescantFeatureSelection){2, {7, 3}});
    for (int step = -4; step <= 4; step++) {
        const float feature_vector[COLUMN_COUNT] = {[3] = 0.5f * (float)step, [7] = 0.8f};
        const double first_density = compute_density_2d(feature_vector[3] - 1, 0.8, 1, 1, 0.6),
                     second_density = compute_density_2d(feature_vector[3], 0.8, 1, 4, -1);
        DescantClassification classification;
        float evidence[2];
        descant_classifier_classify_with_evidence(classifier, feature_vector, 2, &classification, evidence);
        g_assert_cmpfloat_with_epsilon(classification.posterior[0],
                                       first_density / (first_density + second_density), 1e-5);
        g_assert_cmpfloat_with_epsilon(evidence[0] + evidence[1], log(first_density / second_density), 1e-4);

        /* Omitting the higher column gives the marginal posterior, a logistic function. */
        descant_classifier_classify(classifier, feature_vector,
                                    descant_classifier_count_inputs_below(classifier, 7), &classification);
        g_assert_cmpfloat_with_epsilon(classification.posterior[0], 1 / (1 + exp(0.5 - feature_vector[3])),
                                       1e-5);
    }
}

static void test_mixture_posterior(void)
{
    g_autoptr(DescantMoments) moments = create_standard_moments(2, 2);
    descant_moments_get_mean(moments, 0)[5] = -2;
    descant_moments_get_mean(moments, 1)[5] = 2;
    g_autofree DescantClassifier *classifier = create_classifier(moments, (DescantFeatureSelection){1, {5}});
    DescantClassification classification;
    descant_classifier_classify(classifier, (const float[COLUMN_COUNT]){[5] = 0.7f}, 1, &classification);
    g_assert_cmpfloat_with_epsilon(classification.posterior[0] / classification.posterior[1],
                                   exp(-2) * cosh(2 * 0.7), 1e-4);
    descant_classifier_classify(classifier, (const float[COLUMN_COUNT]){[5] = 1e30f}, 1, &classification);
    g_assert_cmpfloat_with_epsilon(classification.posterior[0] + classification.posterior[1], 1, 1e-5);
}

static void test_risk_of_shifted_classes(void)
{
    g_autoptr(DescantMoments) moments = create_standard_moments(2, 1);
    descant_moments_get_mean(moments, 0)[2] = 1.5f;
    set_covariance(moments, 0, 2, 9, 0.8f);
    set_covariance(moments, 1, 2, 9, 0.8f);
    g_assert_cmpfloat_with_epsilon(
        descant_compute_bayes_risk(moments, &(DescantFeatureSelection){1, {9}}, DRAW_COUNT), 0.5, 1e-3);
    g_assert_cmpfloat_with_epsilon(
        descant_compute_bayes_risk(moments, &(DescantFeatureSelection){1, {2}}, DRAW_COUNT),
        gsl_cdf_ugaussian_Q(1.5 / 2), 1e-3);
    const double mahalanobis = 1.5 / sqrt(1 - 0.8 * 0.8);
    g_assert_cmpfloat_with_epsilon(
        descant_compute_bayes_risk(moments, &(DescantFeatureSelection){2, {2, 9}}, DRAW_COUNT),
        gsl_cdf_ugaussian_Q(mahalanobis / 2), 2e-3);
}

static void test_risk_of_nested_and_collinear_classes(void)
{
    g_autoptr(DescantMoments) nested = create_standard_moments(2, 1);
    descant_moments_get_covariance_row(nested, 1, 4)[4] = 9;
    const double decision_boundary = sqrt(2 * log(3) * 9 / 8);
    g_assert_cmpfloat_with_epsilon(
        descant_compute_bayes_risk(nested, &(DescantFeatureSelection){1, {4}}, DRAW_COUNT),
        gsl_cdf_ugaussian_Q(decision_boundary) + gsl_cdf_ugaussian_P(decision_boundary / 3) - 0.5, 1e-3);

    g_autoptr(DescantMoments) collinear = create_standard_moments(3, 1);
    descant_moments_get_mean(collinear, 0)[4] = -2;
    descant_moments_get_mean(collinear, 2)[4] = 2;
    g_assert_cmpfloat_with_epsilon(
        descant_compute_bayes_risk(collinear, &(DescantFeatureSelection){1, {4}}, DRAW_COUNT),
        4 * gsl_cdf_ugaussian_Q(1) / 3, 1e-3);
}

static void assert_selects(const DescantMoments *moments, guint count, guint64 expected_mask)
{
    DescantFeatureSelection selection = {};
    descant_select_features(moments, (DescantSearchOptions){0, COLUMN_COUNT, 0, 4096}, count, &selection);
    guint64 selected_mask = 0;
    for (guint i = 0; i < selection.count; i++)
        selected_mask |= 1ull << selection.columns[i];
    g_assert_cmphex(selected_mask, ==, expected_mask);
}

static void test_selection_finds_informative_columns(void)
{
    g_autoptr(DescantMoments) moments = create_standard_moments(3, 1);
    descant_moments_get_mean(moments, 0)[11] = 1.5f;
    descant_moments_get_mean(moments, 1)[40] = -1.5f;
    descant_moments_get_covariance_row(moments, 2, 23)[23] = 6;
    assert_selects(moments, 3, 1ull << 11 | 1ull << 23 | 1ull << 40);
}

/* The best single column is not in the best pair, so greedy forward selection is insufficient. */
static void test_selection_replaces_greedy_choice(void)
{
    g_autoptr(DescantMoments) moments = create_standard_moments(2, 1);
    descant_moments_get_mean(moments, 0)[5] = 1.2f;
    descant_moments_get_mean(moments, 0)[20] = 1;
    for (guint g = 0; g < 2; g++)
        set_covariance(moments, g, 20, 30, 0.95f);
    assert_selects(moments, 1, 1ull << 5);
    assert_selects(moments, 2, 1ull << 20 | 1ull << 30);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/classifier/posterior", test_posterior);
    g_test_add_func("/classifier/mixture-posterior", test_mixture_posterior);
    g_test_add_func("/risk/shifted-classes", test_risk_of_shifted_classes);
    g_test_add_func("/risk/nested-and-collinear-classes", test_risk_of_nested_and_collinear_classes);
    g_test_add_func("/selection/finds-informative-columns", test_selection_finds_informative_columns);
    g_test_add_func("/selection/replaces-greedy-choice", test_selection_replaces_greedy_choice);
    return g_test_run();
}
