/* Adapts the hidden Markov models' decisions to one song. As in co-training, their outputs are the labels of
 * a classifier on a second view: the mean and the deviation of the mel cepstra in each second. */
#pragma once

#include "analysis/detect/cepstra.h"

/* @margins: (inout): for each of @second_count seconds, the log-likelihood per frame of the best vocal class
 * minus that of the nonvocal class. On return, positive for a vocal second. Second i has the cepstral @rows
 * from @boundaries[i] up to @boundaries[i + 1], at least one. */
void descant_adapt_segment_margins(const GArray *rows, const size_t *boundaries, size_t second_count,
                                   float *margins);
