/* Refines an approximate period by cross-correlating a short segment with a later one. */
#pragma once

typedef struct {
    float f0_hz;
    float periodicity; /* 0 to 1: the correlation of the two segments */
} DescantPeriod;

/* Finds the best period near @initial_hz (36 Hz to 3.7 kHz), at @center in the narrowband signal. Reads up to
 * 34 ms on each side. If there is no peak, returns @initial_hz and a periodicity of 0. */
DescantPeriod descant_measure_period(const float *center, float initial_hz);

/* Returns the offset of the vertex of the parabola through three values from @peak, which must be the
 * largest. */
static inline float descant_interpolate_parabolic_peak(float left, float peak, float right)
{
    const float curvature = (left - peak) + (right - peak);
    return curvature < 0 ? 0.5f * (left - right) / curvature : 0;
}
