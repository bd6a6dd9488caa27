/* A piano-like tone: slightly inharmonic partials with frequency-dependent decay rates. */
#pragma once

#include <stddef.h>

/* The fade-out time after key release. */
constexpr double DESCANT_PIANO_RELEASE_S = 0.15;

/* Mixes a note into @samples, truncated at @count. Its first partial is exactly @f0_hz, and its initial
 * RMS level is about @level_db. */
void descant_piano_add_note(float *samples, size_t count, double f0_hz, double duration_s, float level_db);
