/* Adapts the network's logits to one song. Voice and accompaniment timbre are stable within a song, so a
 * linear classifier fitted on the high-confidence steps resolves the low-confidence ones. As in
 * co-training, it benefits from a view to which the network is trained to be invariant: the unnormalized
 * spectrum. */
#pragma once

#include "analysis/detect/song_model.h"

/* Length of the feature vector of one step. */
constexpr int DESCANT_STEP_FEATURE_COUNT = 192;

/* @bands: band powers of the step's frames. @pooled: the network's pooled registers for the step. */
void descant_compute_step_features(const float *bands, const float *pooled, float *features);

/* Writes @step_count adapted log-odds of singing, computed from the network's @logits. They are copied
 * unchanged for a recording shorter than DESCANT_MIN_ADAPTATION_S. @adapted_logits may alias @logits. */
void descant_adapt_to_song(const float *features, const float *logits, size_t step_count,
                           float *adapted_logits);
