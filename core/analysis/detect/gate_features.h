/* Input features of the gate networks: pitch, level and timbre dynamics in the two seconds around a frame.
 * All are invariant to the overall level. */
#pragma once

#include "analysis/analysis_buffer.h"

constexpr int DESCANT_GATE_INPUTS = 576;
/* The singing network reads only this many leading inputs, which exclude the harmonic features. */
constexpr int DESCANT_GATE_SINGING_INPUTS = 384;

/* Stores per-frame features of the recent frames. */
typedef struct DescantGateFeatureExtractor DescantGateFeatureExtractor;

/* Borrows @buffer, which must outlive the extractor. Returns: (transfer full) */
[[nodiscard]] DescantGateFeatureExtractor *
descant_gate_feature_extractor_new(const DescantAnalysisBuffer *buffer);
void descant_gate_feature_extractor_free(DescantGateFeatureExtractor *extractor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantGateFeatureExtractor, descant_gate_feature_extractor_free)

/* Computes the per-frame features of @range, whose pitch must be set. */
void descant_gate_feature_extractor_process_frames(DescantGateFeatureExtractor *extractor,
                                                   DescantFrameRange range);

/* Writes DESCANT_GATE_INPUTS values to @row for frame @index, which must be pitched and lie
 * DESCANT_GATE_DELAY_FRAMES before a frame of the last processed range. */
void descant_gate_feature_extractor_write_features(const DescantGateFeatureExtractor *extractor, gint64 index,
                                                   float *row);
