/* Smooths one model's per-frame classifications into the displayed prediction. */
#pragma once

#include "analysis/bayes/classifier.h"

constexpr int DESCANT_SMOOTHING_FRAMES = 10;

/* Weighted sum of the outputs of one or more classifiers for one frame. Zero-initialize. */
typedef struct {
    guint class_count;
    float posterior[DESCANT_MAX_CLASSES];
    float tone;    /* see DescantPrediction */
    float novelty; /* above 1 for an input outside the training distribution */
    /* Indexed by feature vector column. */
    float weight[DESCANT_FEATURE_COLUMNS]; /* total weight of the classifiers that use the column */
    float evidence[DESCANT_FEATURE_COLUMNS];
    float class_level_db[DESCANT_FEATURE_COLUMNS][DESCANT_MAX_CLASSES];
} DescantWeightedPosterior;

/* Classifies the columns of @feature_vector below @end_column and accumulates the result with @weight. */
void descant_weighted_posterior_add(DescantWeightedPosterior *weighted_posterior,
                                    const DescantClassifier *classifier, const float *feature_vector,
                                    guint end_column, float weight);

/* Accumulates the male and female singer classifiers, mixed by @male_probability, as in Yoshida and
 * Shinomoto's figure 8b. Their posterior is the tone; vibrato then raises it. */
void descant_weighted_posterior_add_singer(DescantWeightedPosterior *weighted_posterior,
                                           const DescantClassifier *male_classifier,
                                           const DescantClassifier *female_classifier, float male_probability,
                                           const float *feature_vector, guint end_column);

/* Zero-initialize; setting @frame_count to 0 discards the history. */
typedef struct {
    guint64 frame_count;
    float posteriors[DESCANT_SMOOTHING_FRAMES][DESCANT_MAX_CLASSES];
    float tones[DESCANT_SMOOTHING_FRAMES];
    float evidence[DESCANT_SMOOTHING_FRAMES][DESCANT_FEATURE_COLUMNS];
} DescantPredictionSmoother;

/* Sets the posteriors and markers of @prediction. @offset_db converts the levels of @feature_vector to the
 * DescantSpectrum scale. */
void descant_prediction_smoother_update(DescantPredictionSmoother *smoother,
                                        const DescantWeightedPosterior *weighted_posterior,
                                        const float *feature_vector, DescantFrequencyAxis axis,
                                        float offset_db, DescantPrediction *prediction);
