#include "train/classifiers/mixture.h"

#include <string.h>

#include "dsp/random.h"
#include "dsp/vector.h"

constexpr int K_MEANS_ITERATIONS = 8;
constexpr int BLOCK_ROWS = 64;
constexpr int UNASSIGNED = 0xff;

/* Returns the dB equivalent of one unit of @column, for clustering and the ridge term. */
static float get_column_scale(guint column)
{
    return column == DESCANT_COLUMN_PITCH ? 4 : column == DESCANT_COLUMN_VIBRATO ? 10 : 1;
}

/* Sets the means and the weights, and counts each Gaussian's examples. */
static void estimate_means(const DescantExamples *examples, const guint8 *assignments,
                           DescantMoments *moments, guint *counts)
{
    const guint column_count = moments->column_count;
    guint class_counts[DESCANT_MAX_CLASSES] = {};
    memset(counts, 0, DESCANT_MAX_GAUSSIANS * sizeof *counts);
    memset(moments->means, 0, moments->gaussian_count * column_count * sizeof(float));
    for (size_t i = 0; i < examples->labels->len; i++) {
        if (assignments[i] == UNASSIGNED)
            continue;
        descant_add_scaled(descant_moments_get_mean(moments, assignments[i]),
                           descant_examples_get_feature_vector(examples, i), 1, column_count);
        counts[assignments[i]]++;
        class_counts[moments->class_index[assignments[i]]]++;
    }
    const guint gaussians_per_class = moments->gaussian_count / moments->class_count;
    for (guint g = 0; g < moments->gaussian_count; g++) {
        descant_scale_values(descant_moments_get_mean(moments, g), 1 / (float)MAX(counts[g], 1),
                             column_count);
        moments->weight[g] =
            (float)(counts[g] + 1) / (float)(class_counts[moments->class_index[g]] + gaussians_per_class);
    }
}

static void estimate_covariance(const DescantExamples *examples, const guint8 *assignments,
                                DescantMoments *moments, guint gaussian, guint count)
{
    const size_t column_count = moments->column_count;
    float *covariance = descant_moments_get_covariance_row(moments, gaussian, 0);
    g_autofree float *block = g_new(float, BLOCK_ROWS *column_count);
    for (size_t i = 0, block_row_count = 0, remaining_count = count; remaining_count > 0; i++) {
        if (assignments[i] != gaussian)
            continue;
        float *row = memcpy(block + block_row_count++ * column_count,
                            descant_examples_get_feature_vector(examples, i), column_count * sizeof *block);
        descant_add_scaled(row, descant_moments_get_mean(moments, gaussian), -1, column_count);
        if (--remaining_count == 0 || block_row_count == BLOCK_ROWS) {
            descant_multiply_add(covariance, (DescantStridedMatrix){block, 1, column_count}, block,
                                 column_count, block_row_count, column_count);
            block_row_count = 0;
        }
    }
    descant_scale_values(covariance, 1 / (float)MAX(count, 1), column_count * column_count);
}

static DescantMoments *estimate_assigned_moments(const DescantExamples *examples, const guint8 *assignments,
                                                 DescantMixtureShape shape)
{
    const size_t column_count = examples->column_count, size = column_count * column_count;
    g_assert(column_count % DESCANT_LANES == 0);
    DescantMoments *moments =
        descant_moments_new(examples->class_count, shape.gaussians_per_class, examples->column_count);
    guint counts[DESCANT_MAX_GAUSSIANS];
    estimate_means(examples, assignments, moments, counts);
    g_autofree float *pooled = g_new0(float, size);
    for (guint g = 0; g < moments->gaussian_count; g++) {
        estimate_covariance(examples, assignments, moments, g, counts[g]);
        descant_add_scaled(pooled, descant_moments_get_covariance_row(moments, g, 0),
                           moments->weight[g] / (float)moments->class_count, size);
    }
    for (guint g = 0; g < moments->gaussian_count; g++) {
        float *covariance = descant_moments_get_covariance_row(moments, g, 0);
        descant_scale_values(covariance, 1 - shape.pooling, size);
        descant_add_scaled(covariance, pooled, shape.pooling, size);
        if (shape.nuisance)
            descant_add_scaled(covariance, shape.nuisance, 1, size);
        for (guint column = 0; column < column_count; column++)
            covariance[column * (column_count + 1)] +=
                shape.ridge / (get_column_scale(column) * get_column_scale(column));
    }
    return moments;
}

DESCANT_VECTORIZED static float compute_squared_distance(const float *a, const float *b, guint column_count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (guint i = DESCANT_FIRST_LEVEL_COLUMN; i < column_count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    for (guint i = 0; i < DESCANT_FIRST_LEVEL_COLUMN; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]) * get_column_scale(i) * get_column_scale(i);
    return sum;
}

DescantMoments *descant_estimate_moments(const DescantExamples *examples, guint held_out_fold,
                                         DescantMixtureShape shape)
{
    g_return_val_if_fail(examples != nullptr, nullptr);
    const guint gaussians_per_class = shape.gaussians_per_class;
    g_autofree guint8 *assignments = g_new(guint8, examples->labels->len);
    for (size_t i = 0; i < examples->labels->len; i++) {
        const DescantExampleLabel *label = descant_examples_get_label(examples, i);
        assignments[i] =
            label->fold == held_out_fold
                ? UNASSIGNED
                : label->class_index * gaussians_per_class +
                      descant_random_draw_index(&(DescantRandom){label->sequence_id}, gaussians_per_class);
    }
    g_autoptr(DescantMoments) centroids =
        descant_moments_new(examples->class_count, gaussians_per_class, examples->column_count);
    for (int iteration = 0; gaussians_per_class > 1 && iteration < K_MEANS_ITERATIONS; iteration++) {
        guint counts[DESCANT_MAX_GAUSSIANS];
        estimate_means(examples, assignments, centroids, counts);
        for (size_t i = 0; i < examples->labels->len; i++) {
            if (assignments[i] == UNASSIGNED)
                continue;
            const guint first = assignments[i] / gaussians_per_class * gaussians_per_class;
            float negative_distances[DESCANT_MAX_GAUSSIANS];
            for (guint k = 0; k < gaussians_per_class; k++)
                negative_distances[k] = -compute_squared_distance(
                    descant_examples_get_feature_vector(examples, i),
                    descant_moments_get_mean(centroids, first + k), examples->column_count);
            assignments[i] = first + descant_find_max_index(negative_distances, gaussians_per_class);
        }
    }
    return estimate_assigned_moments(examples, assignments, shape);
}

DescantMoments *descant_refine_moments(const DescantExamples *examples, guint held_out_fold,
                                       DescantMixtureShape shape, const DescantClassifier *classifier)
{
    g_return_val_if_fail(examples != nullptr && classifier != nullptr, nullptr);
    const guint gaussians_per_class = shape.gaussians_per_class;
    g_autofree guint8 *assignments = g_new(guint8, examples->labels->len);
    for (size_t i = 0; i < examples->labels->len; i++) {
        const DescantExampleLabel *label = descant_examples_get_label(examples, i);
        assignments[i] = UNASSIGNED;
        if (label->fold == held_out_fold)
            continue;
        /* Sampling from the posterior, instead of taking its maximum, allows the Gaussians to overlap. */
        DescantClassification classification;
        descant_classifier_classify(classifier, descant_examples_get_feature_vector(examples, i),
                                    classifier->input_count, &classification);
        float *responsibilities = classification.log_densities + label->class_index * gaussians_per_class;
        descant_apply_softmax(responsibilities, gaussians_per_class);
        float remainder = descant_random_draw_uniform(&(DescantRandom){i}, 0, 1);
        guint k = 0;
        while (k + 1 < gaussians_per_class && (remainder -= responsibilities[k]) > 0)
            k++;
        assignments[i] = label->class_index * gaussians_per_class + k;
    }
    return estimate_assigned_moments(examples, assignments, shape);
}
