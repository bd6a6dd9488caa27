/* Gaussian discriminant analysis with equal priors, after Yoshida and Shinomoto, "Mechanical classification
 * of voice quality", equations 2 and 3. A class may have several Gaussians. */
#pragma once

#include "analysis/bayes/feature_vector.h"
#include "analysis/bayes/prediction.h"

constexpr int DESCANT_MAX_INPUTS = DESCANT_MAX_MARKERS;
constexpr int DESCANT_MAX_GAUSSIANS = 32;

typedef struct {
    guint class_index;
    float weight; /* within its class */
    float mean[DESCANT_MAX_INPUTS];
    float covariance[DESCANT_MAX_INPUTS][DESCANT_MAX_INPUTS]; /* only the lower triangle is used */
    /* Set by descant_gaussian_prepare(). */
    float cholesky_factor[DESCANT_MAX_INPUTS][DESCANT_MAX_INPUTS]; /* lower triangular */
    float log_deviation[DESCANT_MAX_INPUTS];
} DescantGaussian;

/* Fails unless the covariance is positive definite. */
bool descant_gaussian_prepare(DescantGaussian *gaussian, guint input_count);

/* Inputs are in ascending frequency order. Each is conditioned on the preceding ones, so truncating the
 * list marginalizes exactly over the high frequencies that a recording lacks, and each increment of the
 * log odds is that input's evidence. */
typedef struct {
    guint class_count, input_count, gaussian_count;
    guint columns[DESCANT_MAX_INPUTS]; /* feature vector columns, ascending */
    float inverse_temperature;         /* calibration: multiplies the log likelihoods */
    float novelty_threshold;           /* a distance above this is outside the training distribution */
    DescantGaussian gaussians[DESCANT_MAX_GAUSSIANS];
} DescantClassifier;

typedef struct {
    float posterior[DESCANT_MAX_CLASSES];
    float log_likelihood[DESCANT_MAX_CLASSES];  /* before calibration, and up to a constant */
    float log_densities[DESCANT_MAX_GAUSSIANS]; /* on the same scale, per weighted Gaussian */
    float distance; /* squared Mahalanobis distance to the nearest Gaussian, per input */
} DescantClassification;

/* Classifies using the first @input_count inputs of @feature_vector. */
void descant_classifier_classify(const DescantClassifier *classifier, const float *feature_vector,
                                 guint input_count, DescantClassification *classification);

/* As descant_classifier_classify(), and writes to @evidence each input's contribution to the calibrated
 * log odds of class 0, or of the best class if there are more than two. */
void descant_classifier_classify_with_evidence(const DescantClassifier *classifier,
                                               const float *feature_vector, guint input_count,
                                               DescantClassification *classification, float *evidence);

/* Returns the number of inputs whose column is below @end_column. */
guint descant_classifier_count_inputs_below(const DescantClassifier *classifier, guint end_column);

float descant_classifier_compute_class_mean(const DescantClassifier *classifier, guint class_index,
                                            guint input_index);
