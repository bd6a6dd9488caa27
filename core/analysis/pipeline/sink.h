/* Callbacks that receive the analyzer's results. The results of each stage arrive in time order; pointer
 * arguments are valid only during the call. */
#pragma once

#include "analysis/pipeline/stage.h"
#include "analysis/voice/spectrum.h"
#include "analysis/voice/sung_note.h"

/* Results that were dropped because a queue was full. */
typedef struct {
    size_t result_count;
    double duration_s; /* of the input blocks that lost a result */
} DescantOverflow;

/* Every callback is (nullable). on_result() receives the results of every stage; the typed callbacks are
 * conveniences for the common ones, and a new stage needs none. */
typedef struct {
    void (*on_frame)(void *data, const DescantAnalysisFrame *frame);
    void (*on_gated_frame)(void *data, const DescantAnalysisFrame *frame); /* again, with `sung` set */
    void (*on_spectrum)(void *data, const DescantSpectrum *spectrum);
    DescantPredictionFunc on_prediction;
    DescantSungNoteFunc on_note; /* also receives the notes that the gate rejected; see is_rejected */
    void *data;
    void (*on_result)(void *data, const DescantStageResult *result);
    void (*on_overflow)(void *data, const DescantOverflow *overflow); /* only from a queued analyzer */
} DescantSink;

/* Passes @result to on_result() and to the typed callback for its stage. */
void descant_sink_dispatch_result(const DescantSink *sink, const DescantStageResult *result);
