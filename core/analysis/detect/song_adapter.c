#include "analysis/detect/song_adapter.h"

#include "analysis/detect/song_regression.h"

constexpr int FEATURE_COUNT = DESCANT_STEP_FEATURE_COUNT;
constexpr int BANDS_PER_GROUP = 8;
constexpr int GROUP_COUNT = DESCANT_SONG_BANDS / BANDS_PER_GROUP;
constexpr int SMOOTHING_STEPS = 2; /* on each side */
constexpr int ITERATION_COUNT = 3;

constexpr double min_class_s = 4;
constexpr float ridge_penalty = 0.1f;
constexpr float regression_weight = 0.7f;

DESCANT_VECTORIZED void descant_compute_step_features(const float *bands, const float *pooled,
                                                      float *features)
{
    float *levels = features, *flatness = features + GROUP_COUNT;
    memset(features, 0, 2 * GROUP_COUNT * sizeof *features);
    for (size_t frame = 0; frame < DESCANT_SONG_STEP_FRAMES; frame++) {
        for (size_t group = 0; group < GROUP_COUNT; group++, bands += BANDS_PER_GROUP) {
            float mean = 1e-14f, mean_log = 0;
            for (size_t i = 0; i < BANDS_PER_GROUP; i++)
                mean += bands[i] / BANDS_PER_GROUP;
#pragma omp simd reduction(+ : mean_log)
            for (size_t i = 0; i < BANDS_PER_GROUP; i++)
                mean_log += descant_approximate_log2(bands[i] / mean + 1e-3f) / BANDS_PER_GROUP;
            levels[group] += descant_approximate_log2(mean) / DESCANT_SONG_STEP_FRAMES;
            flatness[group] += mean_log / DESCANT_SONG_STEP_FRAMES;
        }
    }
    memcpy(features + 2 * GROUP_COUNT, pooled, (FEATURE_COUNT - 2 * GROUP_COUNT) * sizeof *features);
}

/* Writes to @mean the average of the @rows, each @width long, within SMOOTHING_STEPS of @step. */
static void smooth_row(const float *rows, size_t step_count, size_t width, size_t step, float *mean)
{
    const size_t first = step - MIN(step, SMOOTHING_STEPS), end = MIN(step_count, step + SMOOTHING_STEPS + 1);
    memset(mean, 0, width * sizeof *mean);
    for (size_t neighbor_step = first; neighbor_step < end; neighbor_step++)
        descant_add_scaled(mean, rows + neighbor_step * width, 1 / (float)(end - first), width);
}

/* Returns: (transfer full): @features smoothed and standardized to zero mean and unit standard deviation
 * under @weights, which sum to 1. */
DESCANT_VECTORIZED static float *dup_standardized(const float *features, const float *weights,
                                                  size_t step_count)
{
    float *rows = g_new(float, (step_count * FEATURE_COUNT)), means[FEATURE_COUNT] = {},
          variances[FEATURE_COUNT] = {};
    for (size_t step = 0; step < step_count; step++) {
        smooth_row(features, step_count, FEATURE_COUNT, step, rows + step * FEATURE_COUNT);
        descant_add_scaled(means, rows + step * FEATURE_COUNT, weights[step], FEATURE_COUNT);
    }
    for (size_t step = 0; step < step_count; step++) {
        for (size_t k = 0; k < FEATURE_COUNT; k++) {
            rows[step * FEATURE_COUNT + k] -= means[k];
            variances[k] += weights[step] * rows[step * FEATURE_COUNT + k] * rows[step * FEATURE_COUNT + k];
        }
    }
    for (size_t step = 0; step < step_count; step++)
        for (size_t k = 0; k < FEATURE_COUNT; k++)
            rows[step * FEATURE_COUNT + k] /= sqrtf(variances[k]) + 0.01f;
    return rows;
}

/* The network's logits have an offset that depends on the accompaniment and the singer. Returns the
 * midpoint of the two class means, clamped to max_bias because a recording may contain only one class. */
static float estimate_bias(const float *logits, size_t step_count)
{
    constexpr float max_bias = 0.8f;
    constexpr float max_logit = 4;
    float bias = 0;
    for (int iteration = 0; iteration < 8; iteration++) {
        double positive_sum = 0, negative_sum = 0, positive_weight = 1e-6, negative_weight = 1e-6;
        for (size_t step = 0; step < step_count; step++) {
            const float logit = CLAMP(logits[step], -max_logit, max_logit),
                        probability = descant_compute_sigmoid(2 * (logit - bias));
            positive_sum += probability * logit;
            positive_weight += probability;
            negative_sum += (1 - probability) * logit;
            negative_weight += 1 - probability;
        }
        bias = (float)(positive_sum / positive_weight + negative_sum / negative_weight) / 2;
    }
    return CLAMP(bias, -max_bias, max_bias);
}

/* Fits the classifier to @current_logits and replaces them with a weighted mean of its output and @logits.
 * Returns false and leaves them unchanged if either class has less than min_class_s. */
static bool refine_logits(const float *features, const float *logits, size_t step_count,
                          float *current_logits)
{
    constexpr float confident_logit = 3;
    g_autofree float *pseudo_labels = g_new(float, step_count), *weights = g_new(float, step_count);
    float sung_weight = 0, unsung_weight = 0;
    for (size_t step = 0; step < step_count; step++) {
        smooth_row(current_logits, step_count, 1, step, pseudo_labels + step);
        const float confidence = tanhf(2 * pseudo_labels[step] / confident_logit);
        weights[step] = confidence * confidence;
        *(pseudo_labels[step] > 0 ? &sung_weight : &unsung_weight) += weights[step];
        pseudo_labels[step] = copysignf(1, pseudo_labels[step]);
    }
    if (MIN(sung_weight, unsung_weight) * DESCANT_SONG_STEP_S < min_class_s)
        return false;

    descant_scale_values(weights, 1 / (sung_weight + unsung_weight), step_count);
    g_autofree float *rows = dup_standardized(features, weights, step_count);
    float coefficients[FEATURE_COUNT];
    descant_fit_ridge_regression(
        (DescantRegressionData){rows, weights, pseudo_labels, step_count, FEATURE_COUNT}, ridge_penalty,
        coefficients);
    for (size_t step = 0; step < step_count; step++) {
        const float regression_output =
            (sung_weight - unsung_weight) / (sung_weight + unsung_weight) +
            descant_compute_dot_product(rows + step * FEATURE_COUNT, coefficients, FEATURE_COUNT);
        current_logits[step] =
            (1 - regression_weight) * logits[step] + regression_weight * confident_logit * regression_output;
    }
    return true;
}

void descant_adapt_to_song(const float *features, const float *logits, size_t step_count,
                           float *adapted_logits)
{
    const bool has_min_length = (double)step_count * DESCANT_SONG_STEP_S >= DESCANT_MIN_ADAPTATION_S;
    const float bias = has_min_length ? estimate_bias(logits, step_count) : 0;
    g_autofree float *debiased_logits = g_new(float, step_count);
    for (size_t step = 0; step < step_count; step++)
        adapted_logits[step] = debiased_logits[step] = logits[step] - bias;
    for (int iteration = 0; has_min_length && iteration < ITERATION_COUNT; iteration++)
        if (!refine_logits(features, debiased_logits, step_count, adapted_logits))
            break;
}
