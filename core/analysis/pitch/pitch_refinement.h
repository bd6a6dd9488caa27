/* Measures the period of a frame's probable candidates, and corrects their probabilities with it. */
#pragma once

#include "analysis/pitch/pitch_frame.h"

/* A candidate below this probability is normally not refined. */
constexpr float DESCANT_MIN_CANDIDATE_PROBABILITY = 0.02f;

/* The candidates of @frame must have their probabilities. @center is the frame's center in the narrowband
 * signal. */
void descant_pitch_frame_refine_candidates(DescantPitchFrame *frame, const float *center);

/* Returns 0 up to @low and 1 from @high, and is linear between them. */
static inline float descant_compute_ramp(float value, float low, float high)
{
    return CLAMP((value - low) / (high - low), 0, 1);
}
