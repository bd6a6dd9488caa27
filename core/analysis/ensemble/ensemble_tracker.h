/* Finds the simultaneous pitches of a choir, from B♭1 to F6, and separates singing from speech and piano. */
#pragma once

#include "analysis/ensemble/blend.h"
#include "analysis/ensemble/ensemble_context.h"

constexpr int DESCANT_MAX_VOICES = 4;
/* Output latency, in ensemble frames. */
constexpr int DESCANT_ENSEMBLE_DELAY_FRAMES =
    DESCANT_ENSEMBLE_LOOKAHEAD_FRAMES + DESCANT_CONTEXT_LOOKAHEAD_FRAMES;

typedef struct {
    gint64 index; /* it is centered on index * DESCANT_ENSEMBLE_STEP_S */
    float peak_db;
    size_t count;
    DescantEnsemblePitch pitches[DESCANT_ENSEMBLE_PITCHES]; /* in descending order of presence + sung */
    float unison_midi;                                      /* 0 unless exactly one pitch is sung */
    DescantBlendFrame blend;                                /* of that unison */
} DescantEnsembleFrame;

typedef void (*DescantEnsembleFunc)(void *data, const DescantEnsembleFrame *frame);

typedef struct DescantEnsembleTracker DescantEnsembleTracker;

/* Returns: (transfer full) */
[[nodiscard]] DescantEnsembleTracker *descant_ensemble_tracker_new(guint thread_count,
                                                                   DescantEnsembleFunc func, void *data);
void descant_ensemble_tracker_free(DescantEnsembleTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantEnsembleTracker, descant_ensemble_tracker_free)

/* Call with consecutive ranges of new analysis frames. */
void descant_ensemble_tracker_process_range(DescantEnsembleTracker *tracker,
                                            const DescantAnalysisBuffer *buffer, DescantFrameRange range);
