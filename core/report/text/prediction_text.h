/* Translated explanations of a prediction. They are descriptive and never advise the user to change the
 * voice. */
#pragma once

#include "analysis/bayes/model.h"

/* One sentence that describes predictions of @kind. Returns: (transfer none) */
const char *descant_prediction_kind_get_description(DescantPredictionKind kind);

/* Returns the vibrato's contribution in hundredths, such that it and the rounded @tone add up to the rounded
 * @singer_score. */
double descant_compute_displayed_vibrato(double singer_score, double tone);

/* Formats the likelier side, as in "male 83 %", or "unsure" below DESCANT_MIN_GENDER_CONFIDENCE. Returns:
 * (transfer full) */
[[nodiscard]] char *descant_format_gender(double male_posterior);

/* A group of adjacent markers. */
typedef struct {
    float low_hz, high_hz; /* slightly beyond the outer markers, so that a single marker has a width */
    float evidence;        /* sum over the markers; 0 if there is no such band */
} DescantEvidenceBand;

/* Finds the bands with the largest positive and negative evidence (for class 0, or for the best class if
 * there are more than two), for shading on the spectrum. @prediction must not be rejected. */
void descant_prediction_find_evidence_bands(const DescantPrediction *prediction,
                                            DescantEvidenceBand *positive_band,
                                            DescantEvidenceBand *negative_band);

/* One plain-text sentence on those bands, or on the rejection reason.
 * @user_model: (nullable) unless the kind is DESCANT_PREDICTION_USER_MODEL. Returns: (transfer full) */
[[nodiscard]] char *descant_prediction_format_explanation(const DescantPrediction *prediction,
                                                          const DescantModel *user_model);

/* A translated phrase in lower case, such as "too quiet". Returns: (transfer none) */
const char *descant_rejection_reason_to_string(DescantRejectionReason rejection_reason);
