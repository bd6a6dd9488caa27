/* The spectral envelope, interpolated through the harmonics. Raw bins depend mostly on the pitch and,
 * between harmonics, on the room and the microphone; the envelope depends on the voice. */
#pragma once

#include "analysis/bayes/feature_vector.h"

constexpr int DESCANT_MAX_HARMONICS = 160;
/* Bin width of the 0.1 s spectrum used by Yoshida and Shinomoto. */
constexpr int DESCANT_BIN_HZ = 10;

typedef struct {
    float f0_hz;
    guint count;
    float level_db[DESCANT_MAX_HARMONICS]; /* total power of each harmonic, including its vibrato sidebands */
} DescantHarmonics;

/* @power has @bin_count bins, DESCANT_BIN_HZ apart, and must include the second harmonic. */
void descant_harmonics_measure(const float *power, size_t bin_count, float f0_hz,
                               DescantHarmonics *harmonics);

/* Returns the envelope at @hz: linear in dB between harmonics, and constant beyond the first and last. */
float descant_harmonics_interpolate_level_db(const DescantHarmonics *harmonics, float hz);

/* Sets the pitch and level columns of @feature_vector. A level is the power per kHz relative to the total
 * voice power, in dB, so it is independent of loudness and harmonic spacing.
 * Returns the offset in dB that converts a level to the DescantSpectrum scale. */
float descant_extract_envelope_features(const DescantHarmonics *harmonics, DescantFrequencyAxis axis,
                                        float *feature_vector);

/* Sets the level columns of @feature_vector as in Yoshida and Shinomoto: raw bins relative to the total
 * power of @bin_count bins, in dB, clamped at @floor_db. Returns the same offset as
 * descant_extract_envelope_features(). */
float descant_extract_bin_features(const float *power, size_t bin_count, DescantFrequencyAxis axis,
                                   float floor_db, float *feature_vector);
