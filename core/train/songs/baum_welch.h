/* Fits a hidden Markov model by expectation-maximization. */
#pragma once

#include "analysis/detect/hmm.h"

/* In both functions, @sequences (element-type DescantSequence) holds at least one sequence, and none is
 * empty. */

/* Initializes the states of @hmm from k-means clusters of the frames. */
void descant_hmm_initialize(DescantHmm *hmm, size_t dimensions, const GArray *sequences);

/* Runs one Baum-Welch iteration. Returns the log-likelihood per frame before the update. */
double descant_hmm_reestimate(DescantHmm *hmm, const GArray *sequences);
