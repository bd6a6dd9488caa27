/* Fits a classifier, cross-validates it by person, and calibrates it on the held-out predictions. */
#pragma once

#include "train/classifiers/mixture.h"

typedef struct {
    DescantMixtureShape shape;
    guint first_column, end_column; /* the range of candidate columns */
    guint selected_count;
    bool condition_on_pitch; /* always an input; the selection is conditioned on it */
    bool append_pitch;       /* always an input, but appended after the selection */
    bool is_discriminative;  /* see descant_refine_discriminatively() */
    float sharpness_scale;   /* multiplies the calibrated sharpness */
    /* (nullable): consecutive matrices, one per held-out fold, each of which replaces the nuisance of
     * @shape. */
    const float *fold_nuisances;
} DescantClassifierConfig;

/* Fits @classifier, uncalibrated, on the examples outside @held_out_fold. */
void descant_fit_classifier(const DescantExamples *examples, guint held_out_fold,
                            const DescantClassifierConfig *config, DescantClassifier *classifier);

constexpr int DESCANT_CALIBRATION_BINS = 5;

/* Counts of sequences classified by their mean posterior. Must be zero-initialized. */
typedef struct {
    guint sequence_count[DESCANT_MAX_CLASSES], correct_count[DESCANT_MAX_CLASSES];
    /* Binned by the posterior of the predicted class, from 0.5 to 1. */
    struct {
        double sequence_count, confidence_sum, correct_count;
    } calibration[DESCANT_CALIBRATION_BINS];
} DescantAccuracyCounts;

void descant_accuracy_counts_add(DescantAccuracyCounts *counts, const float *posterior, guint class_count,
                                 guint true_class);

/* Returns the mean per-class recall, so that a large class does not inflate the result. */
double descant_compute_balanced_accuracy(const DescantAccuracyCounts *counts);

/* Classifies and counts the sequences of @fold. */
void descant_accuracy_counts_add_fold(DescantAccuracyCounts *counts, const DescantExamples *examples,
                                      guint fold, const DescantClassifier *classifier);

typedef struct {
    DescantAccuracyCounts counts; /* of each fold, under the classifier trained without it */
    guint fold_count;
    DescantClassifier full_classifier;
    DescantClassifier fold_classifiers[];
} DescantCrossValidation;

/* Fits in parallel on all examples and without each fold; all classifiers get the same calibration.
 * Returns: (transfer full): free with g_free(). */
[[nodiscard]] DescantCrossValidation *
descant_cross_validate_classifier(const DescantExamples *examples, guint fold_count,
                                  const DescantClassifierConfig *config);
