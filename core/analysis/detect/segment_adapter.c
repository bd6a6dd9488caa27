#include "analysis/detect/segment_adapter.h"

#include <math.h>

#include "analysis/detect/song_regression.h"
#include "dsp/vector.h"

/* The log deviations of the coefficients and deltas, the means of the coefficients, and zero padding. */
constexpr int FEATURE_COUNT = 3 * DESCANT_LANES;
static_assert(DESCANT_FEATURE_LENGTH + DESCANT_CEPSTRUM_LENGTH <= FEATURE_COUNT);

constexpr float max_bias = 0.8f; /* limited because the classes of a song may be unbalanced */
constexpr float max_margin = 2;
constexpr float target_gain = 4;
constexpr float max_z_score = 3;
constexpr float ridge_penalty = 0.2f;
constexpr float regression_weight = 0.85f;
constexpr float neighbor_weight = 0.2f;

static void compute_second_features(DescantSequence sequence, float *features)
{
    DescantFeatureMoments moments = {};
    for (size_t frame = 0; frame < sequence.frame_count; frame++)
        descant_feature_moments_add(&moments, sequence.values + frame * sequence.stride,
                                    DESCANT_FEATURE_LENGTH);
    for (size_t k = 0; k < DESCANT_FEATURE_LENGTH; k++)
        features[k] = logf(descant_feature_moments_get_deviation(&moments, k));
    for (size_t k = 0; k < DESCANT_CEPSTRUM_LENGTH; k++)
        features[DESCANT_FEATURE_LENGTH + k] = descant_feature_moments_get_mean(&moments, k);
}

static void standardize_features(float *features, size_t second_count)
{
    DescantFeatureMoments moments = {};
    for (size_t second = 0; second < second_count; second++)
        descant_feature_moments_add(&moments, features + second * FEATURE_COUNT, FEATURE_COUNT);
    for (size_t k = 0; k < FEATURE_COUNT; k++) {
        const float mean = descant_feature_moments_get_mean(&moments, k),
                    deviation = descant_feature_moments_get_deviation(&moments, k);
        for (float *value = features + k; value < features + second_count * FEATURE_COUNT;
             value += FEATURE_COUNT)
            *value = fminf(fmaxf((*value - mean) / deviation, -max_z_score), max_z_score);
    }
}

/* Returns: (transfer full): @margins relative to their median, scaled to the range from -1 to 1. */
static float *dup_centered_scores(const float *margins, size_t second_count)
{
    float *scores = g_new(float, second_count);
    for (size_t second = 0; second < second_count; second++)
        scores[second] = fminf(fmaxf(margins[second], -max_margin - max_bias), max_margin + max_bias);
    const float median = descant_compute_quantile(scores, second_count, 0.5f);
    const float bias = CLAMP(median, -max_bias, max_bias);
    for (size_t second = 0; second < second_count; second++)
        scores[second] = fminf(fmaxf((margins[second] - bias) / max_margin, -1), 1);
    return scores;
}

void descant_adapt_segment_margins(const GArray *rows, const size_t *boundaries, size_t second_count,
                                   float *margins)
{
    g_return_if_fail(rows != nullptr && boundaries != nullptr && margins != nullptr && second_count > 0);
    g_autofree float *scores = dup_centered_scores(margins, second_count);
    g_autofree float *features = g_new0(float, (second_count * FEATURE_COUNT));
    g_autofree float *weights = g_new(float, second_count), *targets = g_new(float, second_count);
    for (size_t second = 0; second < second_count; second++) {
        compute_second_features(descant_feature_get_sequence(rows, DESCANT_FEATURE_MEL, boundaries[second],
                                                             boundaries[second + 1] - boundaries[second]),
                                features + second * FEATURE_COUNT);
        weights[second] = 1 / (float)second_count;
        targets[second] = tanhf(target_gain * scores[second]);
    }
    standardize_features(features, second_count);

    float coefficients[FEATURE_COUNT];
    descant_fit_ridge_regression(
        (DescantRegressionData){features, weights, targets, second_count, FEATURE_COUNT}, ridge_penalty,
        coefficients);
    const float intercept = descant_compute_dot_product(weights, targets, second_count);
    for (size_t second = 0; second < second_count; second++)
        scores[second] =
            (1 - regression_weight) * scores[second] +
            regression_weight * (intercept + descant_compute_dot_product(features + second * FEATURE_COUNT,
                                                                         coefficients, FEATURE_COUNT));
    for (size_t second = 0; second < second_count; second++)
        margins[second] =
            scores[second] + neighbor_weight * ((second > 0 ? scores[second - 1] : 0) +
                                                (second + 1 < second_count ? scores[second + 1] : 0));
}
