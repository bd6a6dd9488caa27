/* Estimates the first formants by weighted linear prediction, which down-weights the instants of glottal
 * excitation. Unweighted prediction is biased toward the nearest harmonic (Alku et al., JASA 134, 2013). */
#pragma once

#include "analysis/analysis_frame.h"

/* Above this the harmonics sample the envelope too sparsely to locate a formant. */
constexpr int DESCANT_FORMANTS_MAX_F0_HZ = 400;

/* @center points into the analysis buffer's narrowband signal. A formant that cannot be estimated is NaN. */
void descant_measure_formants(const float *center, float f0_hz, float formant_hz[DESCANT_FORMANT_COUNT]);
