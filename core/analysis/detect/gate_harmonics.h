/* Timbre features of one pitched frame, from its harmonics and the noise between them. A vocal tract shapes
 * both with the same few formants, whereas an instrument's harmonics follow no such envelope. The noise also
 * shows the formants of a high note, whose harmonics are too far apart to sample them. */
#pragma once

#include <glib.h>

constexpr int DESCANT_GATE_HARMONIC_COUNT = 10;

/* Levels are in units of 20 dB, and invariant to the overall level. */
typedef struct {
    float harmonic_levels[DESCANT_GATE_HARMONIC_COUNT];
    float harmonic_contrast[38]; /* the harmonics' envelope minus its moving average over frequency */
    float noise_contrast[28];    /* the same for the noise */
    float harmonic_to_noise[14];
    float irregularity[4]; /* mean deviation of a harmonic from its neighbors, per frequency region */
} DescantGateHarmonics;

/* Use each instance from one thread. */
typedef struct DescantGateHarmonicAnalyzer DescantGateHarmonicAnalyzer;

/* Returns: (transfer full) */
[[nodiscard]] DescantGateHarmonicAnalyzer *descant_gate_harmonic_analyzer_new(void);
void descant_gate_harmonic_analyzer_free(DescantGateHarmonicAnalyzer *analyzer);

/* Reads 32 ms of the narrowband signal on each side of @center_sample. @f0_hz must be positive. */
void descant_gate_harmonic_analyzer_measure_frame(DescantGateHarmonicAnalyzer *analyzer,
                                                  const float *center_sample, float f0_hz,
                                                  DescantGateHarmonics *harmonics);
