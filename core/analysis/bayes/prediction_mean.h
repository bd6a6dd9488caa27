/* The mean of one model's predictions over a recording. */
#pragma once

#include "analysis/bayes/evidence.h"
#include "analysis/bayes/prediction.h"

constexpr int DESCANT_MAX_INPUT_FREQUENCIES = 64;

/* Zero-initialize, then add predictions of a single kind. */
typedef struct {
    guint frame_counts[DESCANT_REJECTION_COUNT]; /* by rejection reason; element 0 counts accepted frames */
    guint class_count;
    double posterior_sums[DESCANT_MAX_CLASSES];
    double tone_sum;                 /* only for DESCANT_PREDICTION_SINGER */
    DescantEvidence gender_evidence; /* only for DESCANT_PREDICTION_GENDER */
    guint hz_count;
    float hz[DESCANT_MAX_INPUT_FREQUENCIES]; /* the input frequencies used by any frame, ascending */
} DescantPredictionMean;

void descant_prediction_mean_add(DescantPredictionMean *mean, const DescantPrediction *prediction);

/* Nonzero if there is no mean: no frame, or less than half of the sung frames, was accepted. */
DescantRejectionReason descant_prediction_mean_get_rejection_reason(const DescantPredictionMean *mean);

/* The mean posterior of @class_index over the accepted frames, or for gender the posterior given all of
 * them; NaN if the mean is rejected. */
double descant_prediction_mean_get_posterior(const DescantPredictionMean *mean, guint class_index);

/* The two contributions to a singer score, which add up to it; NaN if the mean is rejected. */
double descant_prediction_mean_get_tone(const DescantPredictionMean *mean);
double descant_prediction_mean_get_vibrato(const DescantPredictionMean *mean);
