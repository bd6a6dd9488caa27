/* An analyzer that runs on a producer thread and queues its results for a consumer thread. Its clock
 * continues across restarts. */
#pragma once

#include "analysis/pipeline/analyzer.h"

typedef struct DescantQueuedAnalyzer DescantQueuedAnalyzer;

/* Runs descant_get_default_stages(). Returns: (transfer full) */
[[nodiscard]] DescantQueuedAnalyzer *descant_queued_analyzer_new(void);
void descant_queued_analyzer_free(DescantQueuedAnalyzer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantQueuedAnalyzer, descant_queued_analyzer_free)

/* Producer side, one thread at a time. Results are dropped when the queue is full. */
void descant_queued_analyzer_push(DescantQueuedAnalyzer *self, const float *samples, size_t count,
                                  DescantTuning tuning);
double descant_queued_analyzer_get_clock_s(const DescantQueuedAnalyzer *self);
/* Flushes the pending results and resets the analyzer state. */
void descant_queued_analyzer_restart(DescantQueuedAnalyzer *self);
/* Advances the clock to @sample_index across lost input. Restarts unless the gap is within one hop. */
void descant_queued_analyzer_skip_to(DescantQueuedAnalyzer *self, gint64 sample_index, DescantTuning tuning);
/* Restarts, after which the previous model is no longer used. @user_model: (nullable) (transfer none) */
void descant_queued_analyzer_set_user_model(DescantQueuedAnalyzer *self, const DescantModel *user_model);
/* Restarts with @stages. @configs: (nullable) (transfer none): used until the next call. */
void descant_queued_analyzer_set_stages(DescantQueuedAnalyzer *self, DescantStages stages,
                                        const DescantStageConfig *configs, size_t config_count);

/* Consumer side. Passes the queued results to @sink, then reports any overflow since the last call. */
void descant_queued_analyzer_poll(DescantQueuedAnalyzer *self, const DescantSink *sink);
