/* Estimates each class's Gaussians from examples. */
#pragma once

#include "analysis/bayes/feature_selection.h"
#include "train/classifiers/examples.h"

#define DESCANT_NO_FOLD G_MAXUINT

typedef struct {
    guint gaussians_per_class;
    float pooling; /* from 0 (a covariance per Gaussian) to 1 (the pooled covariance) */
    float ridge;   /* added to the variance of each level, in dB squared */
    /* (nullable): a covariance over the columns, added to every Gaussian's to reduce sensitivity to
     * nuisance variation. */
    const float *nuisance;
} DescantMixtureShape;

/* Estimates all columns from the examples outside @held_out_fold. k-means splits each class among its
 * Gaussians, which for voices separates vowels and registers. Returns: (transfer full) */
[[nodiscard]] DescantMoments *descant_estimate_moments(const DescantExamples *examples, guint held_out_fold,
                                                       DescantMixtureShape shape);

/* Runs one stochastic EM step, assigning examples to Gaussians by the posteriors of @classifier. Returns:
 * (transfer full) */
[[nodiscard]] DescantMoments *descant_refine_moments(const DescantExamples *examples, guint held_out_fold,
                                                     DescantMixtureShape shape,
                                                     const DescantClassifier *classifier);
