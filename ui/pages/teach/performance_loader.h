/* Loads a DescantPerformance asynchronously, with the current tuning and user model. */
#pragma once

#include "engine/performance.h"
#include "ui/services/results.h"
#include "ui/services/settings.h"

/* Analyzes @recording on a worker thread, in a GTask of @source_object. @cancellable: (nullable) */
void descant_load_performance(void *source_object, DescantSettings *settings, DescantResults *results,
                              DescantTitledPath recording, GCancellable *cancellable,
                              GAsyncReadyCallback callback, void *data);
/* The error message includes the recording's title. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantPerformance *descant_load_performance_finish(GAsyncResult *result, GError **error);
