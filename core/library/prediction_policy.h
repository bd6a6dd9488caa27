/* Decides which predictions are hidden for a child or by the user's setting.
 *
 *                      views and reports   storage and singer exports
 * child profile        hidden              not written
 * setting turned off   hidden              written, so that turning it on again loses nothing */
#pragma once

#include "analysis/bayes/prediction.h"
#include "library/result.h"

/* Bit masks indexed by DescantPredictionKind. The zero value allows every prediction. */
typedef struct {
    guint hidden_kinds;
    guint unstored_kinds; /* a subset of @hidden_kinds */
} DescantPredictionPolicy;

/* @voice_predictions_enabled: the user's setting for the Singer and gender predictions. */
DescantPredictionPolicy descant_prediction_policy_create(bool is_child, bool voice_predictions_enabled);
bool descant_prediction_policy_is_equal(DescantPredictionPolicy a, DescantPredictionPolicy b);

bool descant_prediction_policy_allows_display(DescantPredictionPolicy policy, DescantPredictionKind kind);
bool descant_prediction_policy_allows_storage(DescantPredictionPolicy policy, DescantPredictionKind kind);

/* Each sets the disallowed predictions in @metrics to NaN. */
void descant_prediction_policy_filter_for_display(DescantPredictionPolicy policy,
                                                  DescantTakeMetrics *metrics);
void descant_prediction_policy_filter_for_storage(DescantPredictionPolicy policy,
                                                  DescantTakeMetrics *metrics);
