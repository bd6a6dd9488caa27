/* Accumulates a two-class model's evidence over frames, for a property that is constant during a take. */
#pragma once

/* Zero-initialize. */
typedef struct {
    double log_odds_sum, frame_count;
} DescantEvidence;

/* Multiplies the weight of the earlier frames by @decay (0 to 1), and adds a frame whose posterior of
 * class 0 is @posterior. */
void descant_evidence_add_frame(DescantEvidence *evidence, float posterior, double decay);

/* Returns the posterior of class 0 given all frames; 0.5 without any. */
double descant_evidence_get_posterior(const DescantEvidence *evidence);
