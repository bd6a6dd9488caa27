/* Delivers the engine's analysis results, filtered by the prediction policy. Owns the user model and the
 * reference.
 *
 * Signals. Connect with g_signal_connect_object(..., G_CONNECT_SWAPPED) to get handler(self, result):
 * - frame, gated-frame (const DescantAnalysisFrame *), spectrum (const DescantSpectrum *), note (const
 *   DescantSungNote *): see analysis/pipeline/sink.h; emitted regardless of the visible page
 * - prediction (const DescantPrediction *): a prediction that the policy allows to be displayed
 * - storable-prediction (const DescantPrediction *): a prediction that the policy allows to be stored
 * - prediction-kinds-changed: see descant_results_has_prediction_kind()
 * - user-model-changed, reference-changed */
#pragma once

#include "report/text/summary_table.h"
#include "ui/services/profile.h"

#define DESCANT_TYPE_RESULTS (descant_results_get_type())
G_DECLARE_FINAL_TYPE(DescantResults, descant_results, DESCANT, RESULTS, GObject)

/* Starts loading the user model that is stored in the settings. Returns: (transfer full) */
[[nodiscard]] DescantResults *descant_results_new(DescantSettings *settings, DescantMessages *messages,
                                                  DescantShutdown *shutdown, DescantPlayback *playback,
                                                  DescantProfile *profile);

/* Whether the `prediction` signal delivers @kind, for laying out one widget per kind. */
bool descant_results_has_prediction_kind(DescantResults *self, DescantPredictionKind kind);

/* The notation and the prediction policy, for tables and reports. Omits the user model, which is valid only
 * for analyses computed with it. */
DescantTextOptions descant_results_get_text_options(DescantResults *self);

/* Loads the model asynchronously and stores @path in the settings. @path: (nullable): nullptr removes the
 * model. */
void descant_results_open_user_model(DescantResults *self, const char *path);
/* Returns: (transfer none) (nullable) */
const DescantModel *descant_results_get_user_model(DescantResults *self);
/* Copies the user model for a worker thread, because @self may free it at any time.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] DescantModel *descant_results_dup_user_model(DescantResults *self);

/* The reference that is drawn behind the live spectrum and pitch trace. */
typedef struct {
    char *name;               /* plain text */
    DescantSpectrum spectrum; /* of one frame, or the mean of a take */
    GArray *f0_hz;            /* (element-type float): one per frame, 0 if unvoiced; may be empty */
} DescantReference;

/* Copies @reference (nullable); nullptr clears the reference. */
void descant_results_set_reference(DescantResults *self, const DescantReference *reference);
/* Returns: (transfer none) (nullable) */
const DescantReference *descant_results_get_reference(DescantResults *self);
