/* Candidate features for the pitch tracker's two networks. All are invariant to the overall level. */
#pragma once

#include "analysis/pitch/pitch_frame.h"

constexpr int DESCANT_CANDIDATE_NETWORK_INPUTS = 137;
constexpr int DESCANT_CONTEXT_NETWORK_INPUTS = 245;
/* Number of a frame's candidates that the context network evaluates. */
constexpr int DESCANT_PITCH_TOP_CANDIDATES = 2;

/* Writes a row of DESCANT_CANDIDATE_NETWORK_INPUTS values for each candidate of frame @index: the spectra
 * at its harmonics. */
void descant_extract_harmonic_features(const DescantPitchHistory *history, gint64 index, float *rows);

/* Writes DESCANT_CONTEXT_NETWORK_INPUTS values for @candidate of frame @index: its continuity with
 * adjacent frames, the spectra around its pitch, and running statistics of the voice. */
void descant_extract_pitch_context_features(const DescantPitchHistory *history, gint64 index, int candidate,
                                            float *row);

/* Returns 1 at the mains frequency or twice it (rectifier hum), falling to nearly 0 at 20 cents away. */
float descant_compute_mains_similarity(float octaves);
