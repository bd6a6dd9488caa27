#include "train/classifiers/discriminative.h"

#include "dsp/random.h"

constexpr int STEP_COUNT = 60000;
constexpr float INITIAL_LEARNING_RATE = 0.04f;
constexpr float INVERSE_TEMPERATURE = 0.7f;
constexpr float MIN_WEIGHT = 1e-4f;

/* The gradient of a mean is preconditioned by its covariance, which reduces it to the residual. */
static void apply_gradient_step(DescantClassifier *classifier, const float *feature_vector, guint true_class,
                                float learning_rate)
{
    DescantClassification classification;
    descant_classifier_classify(classifier, feature_vector, classifier->input_count, &classification);
    float weight_sums[DESCANT_MAX_CLASSES] = {};
    for (guint g = 0; g < classifier->gaussian_count; g++) {
        DescantGaussian *gaussian = &classifier->gaussians[g];
        const guint c = gaussian->class_index;
        const float responsibility = expf(classification.log_densities[g] - classification.log_likelihood[c]),
                    step = learning_rate * responsibility *
                           ((float)(c == true_class) - classification.posterior[c]);
        for (guint i = 0; i < classifier->input_count; i++)
            gaussian->mean[i] += step * (feature_vector[classifier->columns[i]] - gaussian->mean[i]);
        gaussian->weight = MAX(gaussian->weight * (1 + step), MIN_WEIGHT);
        weight_sums[c] += gaussian->weight;
    }
    for (guint g = 0; g < classifier->gaussian_count; g++)
        classifier->gaussians[g].weight /= weight_sums[classifier->gaussians[g].class_index];
}

void descant_refine_discriminatively(const DescantExamples *examples, guint held_out_fold,
                                     DescantClassifier *classifier)
{
    g_return_if_fail(examples != nullptr && examples->labels->len > 0 && classifier != nullptr);
    DescantRandom random = {4};
    classifier->inverse_temperature = INVERSE_TEMPERATURE;
    for (int step = 0; step < STEP_COUNT; step++) {
        const size_t index = descant_random_draw_index(&random, examples->labels->len);
        const DescantExampleLabel *label = descant_examples_get_label(examples, index);
        if (label->fold != held_out_fold)
            apply_gradient_step(classifier, descant_examples_get_feature_vector(examples, index),
                                label->class_index, INITIAL_LEARNING_RATE * (1 - (float)step / STEP_COUNT));
    }
    classifier->inverse_temperature = 1;
}
