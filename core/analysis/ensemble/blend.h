/* Estimates the pitch spread of a section in unison from the beat rate of its harmonics. A single voice's
 * harmonics have constant level through vibrato or a glide; those of detuned voices are
 * amplitude-modulated at a rate proportional to the detuning. */
#pragma once

#include "analysis/ensemble/ensemble_spectra.h"

constexpr int DESCANT_BLEND_HARMONICS = 6;

/* The measurements of one frame. */
typedef struct {
    size_t count;
    float beat_cents[DESCANT_BLEND_HARMONICS]; /* rate of level change of each prominent harmonic, as a
                                                  detuning */
    float ring_db;
} DescantBlendFrame;

DescantBlendFrame descant_measure_blend_frame(const DescantEnsembleSpectrum *spectrum, float f0_hz);

/* Returns the standard deviation of the singers' pitches, given at least 1 s of @beat_cents. Reorders
 * @beat_cents. */
float descant_estimate_pitch_spread_cents(float *beat_cents, size_t count);
