/* Metrics of singing without target notes. */
#pragma once

#include "engine/analysis.h"
#include "library/take.h"

/* Sets the singer score and its contributions. */
void descant_take_metrics_set_singer_score(DescantTakeMetrics *metrics, const DescantAnalysis *analysis);

/* The key is unknown, so tuning is measured against the best-fitting semitone grid. */
DescantTakeMetrics descant_compute_analysis_metrics(const DescantAnalysis *analysis);

/* Analyzes the audio of @take, which must not be shared yet, and sets its metrics and model version.
 * Single-threaded, so that live analysis keeps the other cores. */
[[nodiscard]] bool descant_take_compute_metrics(DescantTake *take, GCancellable *cancellable, GError **error);
