/* Adds the decisions of the hidden Markov models to the network's logits. The two err in different places:
 * the models have a finer time resolution and twice the bandwidth, and compare each second with its own song.
 */
#pragma once

#include "analysis/detect/song_model.h"

typedef struct {
    const GArray *cepstra;       /* rows from @start_s on; only the mel columns are required */
    const float *speech_weights; /* one per step: 1 where the network detects speech, 0 where it does not */
    guint start_s;
    size_t step_count;
} DescantFusionWindow;

/* @logits: (inout): one per step of @window. They are unchanged if @window is shorter than
 * DESCANT_MIN_ADAPTATION_S, if they indicate only one class, or if @classifier does not correlate with them.
 */
void descant_fuse_hmm_decisions(const DescantSegmentClassifier *classifier, DescantFusionWindow window,
                                float *logits);
