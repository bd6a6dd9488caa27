#include "train/classifiers/classifier_training.h"

#include <string.h>

#include "base/parallel.h"
#include "dsp/vector.h"
#include "train/classifiers/discriminative.h"

constexpr int MONTE_CARLO_SAMPLE_COUNT = 4096;
constexpr int EM_ITERATIONS = 6;

void descant_fit_classifier(const DescantExamples *examples, guint held_out_fold,
                            const DescantClassifierConfig *config, DescantClassifier *classifier)
{
    g_return_if_fail(config != nullptr);
    DescantFeatureSelection selection = {};
    if (config->condition_on_pitch)
        selection.columns[selection.count++] = DESCANT_COLUMN_PITCH;
    DescantMixtureShape shape = config->shape;
    if (config->fold_nuisances)
        shape.nuisance =
            config->fold_nuisances + (size_t)held_out_fold * examples->column_count * examples->column_count;
    const DescantSearchOptions search = {config->first_column, config->end_column, selection.count,
                                         MONTE_CARLO_SAMPLE_COUNT};

    g_autoptr(DescantMoments) moments = descant_estimate_moments(examples, held_out_fold, shape);
    descant_select_features(moments, search, search.fixed_count + config->selected_count, &selection);
    if (config->shape.gaussians_per_class > 1) {
        for (int iteration = 0; iteration < EM_ITERATIONS; iteration++) {
            descant_classifier_init_from_moments(moments, &selection, classifier);
            descant_moments_free(moments);
            moments = descant_refine_moments(examples, held_out_fold, shape, classifier);
        }
        descant_select_features(moments, search, selection.count, &selection);
    }
    if (config->append_pitch)
        selection.columns[selection.count++] = DESCANT_COLUMN_PITCH;
    descant_classifier_init_from_moments(moments, &selection, classifier);
    if (config->is_discriminative)
        descant_refine_discriminatively(examples, held_out_fold, classifier);
}

void descant_accuracy_counts_add(DescantAccuracyCounts *counts, const float *posterior, guint class_count,
                                 guint true_class)
{
    g_return_if_fail(counts != nullptr);
    const size_t predicted_class = descant_find_max_index(posterior, class_count);
    counts->sequence_count[true_class]++;
    counts->correct_count[true_class] += predicted_class == true_class;
    const int bin = (int)((2 * posterior[predicted_class] - 1) * DESCANT_CALIBRATION_BINS);
    const int bin_index = CLAMP(bin, 0, DESCANT_CALIBRATION_BINS - 1);
    counts->calibration[bin_index].sequence_count++;
    counts->calibration[bin_index].confidence_sum += posterior[predicted_class];
    counts->calibration[bin_index].correct_count += predicted_class == true_class;
}

double descant_compute_balanced_accuracy(const DescantAccuracyCounts *counts)
{
    g_return_val_if_fail(counts != nullptr, 0);
    double sum = 0, class_count = 0;
    for (guint c = 0; c < DESCANT_MAX_CLASSES; c++) {
        sum += (double)counts->correct_count[c] / MAX(counts->sequence_count[c], 1);
        class_count += counts->sequence_count[c] > 0;
    }
    return sum / class_count;
}

/* The mean posterior of examples @first to @end - 1. */
static void compute_mean_posterior(const DescantExamples *examples, size_t first, size_t end,
                                   const DescantClassifier *classifier, float *posterior)
{
    memset(posterior, 0, classifier->class_count * sizeof *posterior);
    for (size_t i = first; i < end; i++) {
        DescantClassification classification;
        descant_classifier_classify(classifier, descant_examples_get_feature_vector(examples, i),
                                    classifier->input_count, &classification);
        descant_add_scaled(posterior, classification.posterior, 1 / (float)(end - first),
                           classifier->class_count);
    }
}

void descant_accuracy_counts_add_fold(DescantAccuracyCounts *counts, const DescantExamples *examples,
                                      guint fold, const DescantClassifier *classifier)
{
    g_return_if_fail(examples != nullptr);
    for (size_t first = 0, end; first < examples->labels->len; first = end) {
        const DescantExampleLabel *label = descant_examples_get_label(examples, first);
        end = descant_examples_find_sequence_end(examples, first);
        if (label->fold != fold)
            continue;
        float posterior[DESCANT_MAX_CLASSES];
        compute_mean_posterior(examples, first, end, classifier, posterior);
        descant_accuracy_counts_add(counts, posterior, examples->class_count, label->class_index);
    }
}

typedef struct {
    const DescantExamples *examples;
    const DescantClassifierConfig *config;
    DescantCrossValidation *result;
    /* Per example, under the classifier trained without its fold. */
    float *log_likelihoods, *distances;
} ValidationJob;

static void fit_folds(void *data, [[maybe_unused]] guint thread, size_t begin, size_t end)
{
    const ValidationJob *job = data;
    const DescantExamples *examples = job->examples;
    for (guint fold = (guint)begin; fold < end; fold++) {
        DescantClassifier *classifier = fold < job->result->fold_count ? &job->result->fold_classifiers[fold]
                                                                       : &job->result->full_classifier;
        descant_fit_classifier(examples, fold, job->config, classifier);
        for (size_t i = 0; i < examples->labels->len; i++) {
            if (descant_examples_get_label(examples, i)->fold != fold)
                continue;
            DescantClassification classification;
            descant_classifier_classify(classifier, descant_examples_get_feature_vector(examples, i),
                                        classifier->input_count, &classification);
            memcpy(job->log_likelihoods + i * examples->class_count, classification.log_likelihood,
                   examples->class_count * sizeof(float));
            job->distances[i] = classification.distance;
        }
    }
}

/* Returns the log loss of the displayed value: each sequence's mean posterior. */
static double compute_log_loss(const ValidationJob *job, float sharpness)
{
    const DescantExamples *examples = job->examples;
    double loss = 0;
    for (size_t first = 0, end; first < examples->labels->len; first = end) {
        end = descant_examples_find_sequence_end(examples, first);
        float sum = 0;
        for (size_t i = first; i < end; i++) {
            float posterior[DESCANT_MAX_CLASSES];
            for (guint c = 0; c < examples->class_count; c++)
                posterior[c] = sharpness * job->log_likelihoods[i * examples->class_count + c];
            descant_apply_softmax(posterior, examples->class_count);
            sum += posterior[descant_examples_get_label(examples, i)->class_index];
        }
        loss -= logf(sum / (float)(end - first) + 1e-4f);
    }
    return loss;
}

static float calibrate_sharpness(const ValidationJob *job)
{
    float sharpness = 3;
    double min_loss = compute_log_loss(job, sharpness);
    for (int step = 0; step < 40; step++) {
        const double loss = compute_log_loss(job, 0.88f * sharpness);
        if (loss >= min_loss)
            break;
        min_loss = loss;
        sharpness *= 0.88f;
    }
    return sharpness;
}

DescantCrossValidation *descant_cross_validate_classifier(const DescantExamples *examples, guint fold_count,
                                                          const DescantClassifierConfig *config)
{
    g_return_val_if_fail(examples != nullptr && config != nullptr, nullptr);
    const size_t example_count = examples->labels->len;
    DescantCrossValidation *result =
        g_malloc0(sizeof *result + fold_count * sizeof *result->fold_classifiers);
    result->fold_count = fold_count;
    g_autofree float *log_likelihoods = g_new(float, example_count * examples->class_count),
                     *distances = g_new(float, example_count);
    ValidationJob job = {examples, config, result, log_likelihoods, distances};
    descant_parallel_for(descant_get_thread_count(), fold_count + 1, 1, fit_folds, &job);

    result->full_classifier.inverse_temperature = config->sharpness_scale * calibrate_sharpness(&job);
    result->full_classifier.novelty_threshold =
        1.25f * descant_compute_quantile(distances, example_count, 0.995f);
    for (guint fold = 0; fold < fold_count; fold++) {
        result->fold_classifiers[fold].inverse_temperature = result->full_classifier.inverse_temperature;
        result->fold_classifiers[fold].novelty_threshold = result->full_classifier.novelty_threshold;
        descant_accuracy_counts_add_fold(&result->counts, examples, fold, &result->fold_classifiers[fold]);
    }
    return result;
}
