/* Accumulates the results of DESCANT_STAGE_ENSEMBLE into chords, drift and blend, for live input and files.
 */
#pragma once

#include <gio/gio.h>

#include "analysis/pipeline/sink.h"
#include "audio/source.h"
#include "base/progress.h"
#include "engine/rehearsal_summary.h"

typedef struct {
    double a4_hz;                   /* 0 for 440 */
    guint thread_count;             /* 0 for one thread per core */
    DescantEnsembleFunc frame_func; /* (nullable): called with each frame and its detected pitches */
    void *data;
} DescantRehearsalOptions;

typedef struct DescantRehearsal DescantRehearsal;

/* Returns: (transfer full) */
[[nodiscard]] DescantRehearsal *descant_rehearsal_new(const DescantRehearsalOptions *options);
void descant_rehearsal_free(DescantRehearsal *rehearsal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantRehearsal, descant_rehearsal_free)

/* The caller sets the summary's duration_s, which the results do not determine. */
DescantSink descant_rehearsal_get_sink(DescantRehearsal *rehearsal);

/* Applies to results received after this call. */
void descant_rehearsal_set_a4(DescantRehearsal *rehearsal, double a4_hz);

/* Ends the current run-through. If @reference_pitch_given, the next one's drift is relative to A4. */
void descant_rehearsal_restart(DescantRehearsal *rehearsal, bool reference_pitch_given);

/* Returns: (transfer none): the results so far; modified by the next result. */
DescantRehearsalSummary *descant_rehearsal_get_summary(const DescantRehearsal *rehearsal);

/* Analyzes @source to its end, or until @cancellable (nullable) is canceled. @progress: (nullable)
 * Returns: (transfer full) */
[[nodiscard]] DescantRehearsalSummary *descant_summarize_rehearsal(DescantSource *source,
                                                                   const DescantRehearsalOptions *options,
                                                                   const DescantProgress *progress,
                                                                   GCancellable *cancellable);
