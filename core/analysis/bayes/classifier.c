#include "analysis/bayes/classifier.h"

#include <string.h>

#include "dsp/vector.h"

/* Large enough not to affect a classification, and small enough that sums of squares stay finite. */
constexpr float MAX_DEVIATIONS = 1e4f;

bool descant_gaussian_prepare(DescantGaussian *gaussian, guint input_count)
{
    g_return_val_if_fail(gaussian != nullptr, false);
    for (guint row = 0; row < input_count; row++) {
        for (guint column = 0; column <= row; column++) {
            double residual = gaussian->covariance[row][column];
            for (guint k = 0; k < column; k++)
                residual -= (double)gaussian->cholesky_factor[row][k] * gaussian->cholesky_factor[column][k];
            if (column == row && !(residual > 1e-8))
                return false;
            gaussian->cholesky_factor[row][column] =
                (float)(column < row ? residual / gaussian->cholesky_factor[column][column] : sqrt(residual));
        }
        gaussian->log_deviation[row] = logf(gaussian->cholesky_factor[row][row]);
    }
    return true;
}

/* Row n holds each Gaussian's weighted log density over the first n inputs. */
typedef float LogDensities[DESCANT_MAX_INPUTS + 1][DESCANT_MAX_GAUSSIANS];

static float compute_log_densities(const DescantClassifier *classifier, const float *feature_vector,
                                   guint input_count, LogDensities densities)
{
    float deviations[DESCANT_MAX_GAUSSIANS][DESCANT_MAX_INPUTS],
        squared_distances[DESCANT_MAX_GAUSSIANS] = {};
    for (guint g = 0; g < classifier->gaussian_count; g++)
        densities[0][g] = logf(classifier->gaussians[g].weight);
    for (guint i = 0; i < input_count; i++) {
        for (guint g = 0; g < classifier->gaussian_count; g++) {
            const DescantGaussian *gaussian = &classifier->gaussians[g];
            float residual = feature_vector[classifier->columns[i]] - gaussian->mean[i];
            for (guint k = 0; k < i; k++)
                residual -= gaussian->cholesky_factor[i][k] * deviations[g][k];
            residual /= gaussian->cholesky_factor[i][i];
            const float deviation = deviations[g][i] = CLAMP(residual, -MAX_DEVIATIONS, MAX_DEVIATIONS);
            squared_distances[g] += deviation * deviation;
            densities[i + 1][g] = densities[i][g] - deviation * deviation / 2 - gaussian->log_deviation[i];
        }
    }
    float min_squared_distance = squared_distances[0];
    for (guint g = 1; g < classifier->gaussian_count; g++)
        min_squared_distance = MIN(min_squared_distance, squared_distances[g]);
    return min_squared_distance / (float)MAX(input_count, 1);
}

static void sum_by_class(const DescantClassifier *classifier, const float *densities, float *log_likelihood)
{
    float sums[DESCANT_MAX_CLASSES] = {};
    for (guint c = 0; c < classifier->class_count; c++)
        log_likelihood[c] = -G_MAXFLOAT;
    for (guint g = 0; g < classifier->gaussian_count; g++) {
        float *max_log_density = &log_likelihood[classifier->gaussians[g].class_index];
        *max_log_density = MAX(*max_log_density, densities[g]);
    }
    if (classifier->gaussian_count == classifier->class_count)
        return;
    for (guint g = 0; g < classifier->gaussian_count; g++) {
        const guint c = classifier->gaussians[g].class_index;
        sums[c] += expf(densities[g] - log_likelihood[c]);
    }
    for (guint c = 0; c < classifier->class_count; c++)
        log_likelihood[c] += logf(sums[c]);
}

static void compute_posterior(const DescantClassifier *classifier, const float *densities,
                              DescantClassification *classification)
{
    memcpy(classification->log_densities, densities, classifier->gaussian_count * sizeof *densities);
    sum_by_class(classifier, densities, classification->log_likelihood);
    for (guint c = 0; c < classifier->class_count; c++)
        classification->posterior[c] = classifier->inverse_temperature * classification->log_likelihood[c];
    descant_apply_softmax(classification->posterior, classifier->class_count);
}

void descant_classifier_classify(const DescantClassifier *classifier, const float *feature_vector,
                                 guint input_count, DescantClassification *classification)
{
    g_return_if_fail(classification != nullptr);
    LogDensities densities;
    classification->distance = compute_log_densities(classifier, feature_vector, input_count, densities);
    compute_posterior(classifier, densities[input_count], classification);
}

static float compute_log_odds(const DescantClassifier *classifier, const float *densities, guint class_index)
{
    float class_logits[DESCANT_MAX_CLASSES];
    sum_by_class(classifier, densities, class_logits);
    descant_scale_values(class_logits, classifier->inverse_temperature, classifier->class_count);
    const float target_logit = class_logits[class_index];
    class_logits[class_index] = class_logits[classifier->class_count - 1];
    return target_logit - descant_apply_softmax(class_logits, classifier->class_count - 1);
}

void descant_classifier_classify_with_evidence(const DescantClassifier *classifier,
                                               const float *feature_vector, guint input_count,
                                               DescantClassification *classification, float *evidence)
{
    g_return_if_fail(classifier != nullptr && classification != nullptr);
    LogDensities densities;
    classification->distance = compute_log_densities(classifier, feature_vector, input_count, densities);
    compute_posterior(classifier, densities[input_count], classification);
    const guint target_class =
        classifier->class_count > 2
            ? (guint)descant_find_max_index(classification->posterior, classifier->class_count)
            : 0;
    float previous_log_odds = compute_log_odds(classifier, densities[0], target_class);
    for (guint i = 0; i < input_count; i++) {
        const float next_log_odds = compute_log_odds(classifier, densities[i + 1], target_class);
        evidence[i] = next_log_odds - previous_log_odds;
        previous_log_odds = next_log_odds;
    }
}

guint descant_classifier_count_inputs_below(const DescantClassifier *classifier, guint end_column)
{
    g_return_val_if_fail(classifier != nullptr, 0);
    guint count = 0;
    while (count < classifier->input_count && classifier->columns[count] < end_column)
        count++;
    return count;
}

float descant_classifier_compute_class_mean(const DescantClassifier *classifier, guint class_index,
                                            guint input_index)
{
    g_return_val_if_fail(classifier != nullptr, 0);
    float mean = 0;
    for (guint g = 0; g < classifier->gaussian_count; g++)
        if (classifier->gaussians[g].class_index == class_index)
            mean += classifier->gaussians[g].weight * classifier->gaussians[g].mean[input_index];
    return mean;
}
