/* Measures vibrato from the extrema of a note's pitch contour, per half-cycle. */
#pragma once

#include <stddef.h>

/* All are NaN without vibrato. */
typedef struct {
    float rate_hz;
    float extent_cents; /* half of peak-to-peak */
    float regularity;   /* 0 to 1 */
} DescantVibrato;

/* @midi: a pitch for each of @count frames. @scratch: space for 3 * @count values. */
DescantVibrato descant_measure_vibrato(const float *midi, size_t count, float *scratch);
