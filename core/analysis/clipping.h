/* Detects clipping, at full scale (a converter) or below it (an overloaded preamplifier). */
#pragma once

/* descant_measure_clipped_fraction() reads this many samples before and after the center. */
constexpr int DESCANT_CLIPPING_RADIUS_SAMPLES = 720;

/* Returns the fraction of the samples around @center, at DESCANT_RATE_HZ, that are clipped. */
float descant_measure_clipped_fraction(const float *center);
