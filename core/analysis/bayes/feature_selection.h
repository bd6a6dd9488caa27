/* Chooses a classifier's inputs by minimizing the Bayes risk: Yoshida and Shinomoto's equation 5. */
#pragma once

#include "analysis/bayes/classifier.h"

/* The Gaussians of all classes over every column of a reading. */
typedef struct {
    guint class_count, gaussian_count, column_count;
    guint class_index[DESCANT_MAX_GAUSSIANS];
    float weight[DESCANT_MAX_GAUSSIANS]; /* within the class */
    float *means, *covariances;          /* (owned) */
} DescantMoments;

/* Gaussians are grouped by class and weighted equally; means and covariances are 0. Returns: (transfer
 * full) */
[[nodiscard]] DescantMoments *descant_moments_new(guint class_count, guint gaussians_per_class,
                                                  guint column_count);
void descant_moments_free(DescantMoments *moments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantMoments, descant_moments_free)

static inline float *descant_moments_get_mean(const DescantMoments *moments, guint gaussian)
{
    return moments->means + (size_t)gaussian * moments->column_count;
}

/* One row of a Gaussian's covariance. */
static inline float *descant_moments_get_covariance_row(const DescantMoments *moments, guint gaussian,
                                                        guint row)
{
    return moments->covariances + ((size_t)gaussian * moments->column_count + row) * moments->column_count;
}

typedef struct {
    guint count;
    guint columns[DESCANT_MAX_INPUTS];
} DescantFeatureSelection;

/* The error probability of the Bayes classifier on the columns in @selection, integrated over about
 * @draw_count deterministic draws from the Gaussians. */
double descant_compute_bayes_risk(const DescantMoments *moments, const DescantFeatureSelection *selection,
                                  guint draw_count);

typedef struct {
    guint first_column, end_column; /* range of candidate columns */
    guint fixed_count;              /* number of leading columns of the selection that are never replaced */
    guint draw_count;
} DescantSearchOptions;

/* Greedily adds candidates to @selection until it has @count columns, then replaces one at a time until
 * convergence. Returns the Bayes risk. */
double descant_select_features(const DescantMoments *moments, DescantSearchOptions options, guint count,
                               DescantFeatureSelection *selection);

/* Initializes an uncalibrated @classifier on the columns in @selection. The covariances must be positive
 * definite. */
void descant_classifier_init_from_moments(const DescantMoments *moments,
                                          const DescantFeatureSelection *selection,
                                          DescantClassifier *classifier);
