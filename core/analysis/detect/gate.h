/* Classifies each frame as sung or not sung, after a fixed delay. */
#pragma once

#include "analysis/analysis_buffer.h"
#include "nn/network.h"

#define DESCANT_GATE_FORMAT "descant-gate"
constexpr int DESCANT_GATE_VERSION = 2;

/* Including the look-ahead, the latency from input to decision is 0.4 s. */
constexpr int DESCANT_GATE_DELAY_FRAMES = 40 - DESCANT_LOOKAHEAD_FRAMES;

/* A pitched frame must be accepted by both networks. Separating them lets recorded speech train @voice on
 * phonetic content. */
typedef struct {
    DescantNetwork *voice;   /* voice versus instruments and noise */
    DescantNetwork *singing; /* singing versus speech */
} DescantGateModel;

typedef struct DescantGate DescantGate;

/* Borrows @buffer, which must outlive the gate. Returns: (transfer full) */
[[nodiscard]] DescantGate *descant_gate_new(DescantAnalysisBuffer *buffer);
/* As descant_gate_new(), with a borrowed @model instead of the built-in one. */
[[nodiscard]] DescantGate *descant_gate_new_with_model(DescantAnalysisBuffer *buffer,
                                                       const DescantGateModel *model);
void descant_gate_free(DescantGate *gate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantGate, descant_gate_free)

/* Consumes the frames in @range, whose pitch must be set, and sets `sung` in the frames
 * DESCANT_GATE_DELAY_FRAMES earlier. An unpitched consonant between two sung frames is also marked sung. */
void descant_gate_run(DescantGate *gate, DescantFrameRange range);
