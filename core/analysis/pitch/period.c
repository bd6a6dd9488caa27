#include "analysis/pitch/period.h"

#include "analysis/analysis_buffer.h"
#include "dsp/vector.h"

/* Short enough to preserve the vibrato extent, long enough to average out breath noise. */
constexpr int MIN_LENGTH = 384;
constexpr int MAX_LENGTH = 544;
/* At high pitch the lag spans several periods, because one period is only about 12 samples. */
constexpr int TARGET_LAG = 110;
constexpr int MAX_RADIUS = 12;
constexpr int INTERPOLATION_RADIUS = 3; /* extra lags on each side, for interpolation */

/* Finds the maximum of the polynomial through the seven values around @peak. Returns its height. */
DESCANT_INLINE float interpolate_peak(const float *peak, float *offset)
{
    const float even[] = {peak[1] + peak[-1] - 2 * peak[0], peak[2] + peak[-2] - 2 * peak[0],
                          peak[3] + peak[-3] - 2 * peak[0]};
    const float odd[] = {peak[1] - peak[-1], peak[2] - peak[-2], peak[3] - peak[-3]};
    const float c1 = (45 * odd[0] - 9 * odd[1] + odd[2]) / 60;
    const float c2 = (270 * even[0] - 27 * even[1] + 2 * even[2]) / 360;
    const float c3 = (-13 * odd[0] + 8 * odd[1] - odd[2]) / 48;
    const float c4 = (-39 * even[0] + 12 * even[1] - even[2]) / 144;
    const float c5 = (5 * odd[0] - 4 * odd[1] + odd[2]) / 240;
    const float c6 = (15 * even[0] - 6 * even[1] + even[2]) / 720;
    float x = descant_interpolate_parabolic_peak(peak[-1], peak[0], peak[1]);
    const float slope = c1 + x * (2 * c2 + x * (3 * c3 + x * (4 * c4 + x * (5 * c5 + x * 6 * c6))));
    const float curvature = 2 * c2 + x * (6 * c3 + x * (12 * c4 + x * (20 * c5 + x * 30 * c6)));
    if (fabsf(slope) < -0.5f * curvature)
        x -= slope / curvature;
    *offset = x;
    return peak[0] + x * (c1 + x * (c2 + x * (c3 + x * (c4 + x * (c5 + x * c6)))));
}

/* The normalized correlation of @length samples at @first_segment with those at @count consecutive lags
 * from @second_segment. */
DESCANT_INLINE void correlate_segments(const float *first_segment, const float *second_segment, int length,
                                       float *correlation, int count)
{
    float window[MAX_LENGTH], weighted[MAX_LENGTH], first_energy = 0;
    const float step = 2 / (float)length;
#pragma omp simd reduction(+ : first_energy)
    for (int i = 0; i < length; i++) {
        const float x = ((float)i + 0.5f) * step - 1;
        window[i] = (1 - x * x) * (1 - x * x);
        weighted[i] = window[i] * first_segment[i];
        first_energy += weighted[i] * first_segment[i];
    }
    for (int lag = 0; lag < count; lag++) {
        float lanes[2][DESCANT_LANES] = {{0}};
        for (int start = 0; start < length; start += DESCANT_LANES) {
#pragma omp simd
            for (int i = 0; i < DESCANT_LANES; i++) {
                const float sample = second_segment[lag + start + i];
                lanes[0][i] += weighted[start + i] * sample;
                lanes[1][i] += window[start + i] * sample * sample;
            }
        }
        for (int i = 0; i < 8; i++) {
            lanes[0][i] += lanes[0][i + 8];
            lanes[1][i] += lanes[1][i + 8];
        }
        for (int i = 0; i < 4; i++) {
            lanes[0][i] += lanes[0][i + 4];
            lanes[1][i] += lanes[1][i + 4];
        }
        const float product = (lanes[0][0] + lanes[0][2]) + (lanes[0][1] + lanes[0][3]);
        const float energy = (lanes[1][0] + lanes[1][2]) + (lanes[1][1] + lanes[1][3]);
        correlation[lag] = product / (sqrtf(first_energy * energy) + 1e-30f);
    }
}

/* If the correlation is high but has its maximum at a search boundary, returns that boundary and a
 * periodicity of 0. */
DESCANT_VECTORIZED static DescantPeriod search_period(const float *center, float initial_hz)
{
    const float period = DESCANT_NARROWBAND_RATE_HZ / initial_hz,
                period_count = MAX(floorf(TARGET_LAG / period), 1);
    const int lag = (int)(period_count * period + 0.5f);
    /* Beyond half a period, the search would find the peak of an adjacent multiple of the period. */
    const int max_radius = MIN((int)(period / 2), MAX_RADIUS);
    const int radius = MIN((int)(0.03f * (float)lag) + 1, max_radius);
    const int length = CLAMP((int)(1.5f * period), MIN_LENGTH, MAX_LENGTH) / DESCANT_LANES * DESCANT_LANES;
    const float *first_segment = center - (length + lag) / 2;
    float correlations[2 * (MAX_RADIUS + INTERPOLATION_RADIUS) + 1];
    correlate_segments(first_segment, first_segment + lag - radius - INTERPOLATION_RADIUS, length,
                       correlations, 2 * (radius + INTERPOLATION_RADIUS) + 1);

    DescantPeriod best = {initial_hz, 0};
    for (int shift = -radius; shift <= radius; shift++) {
        const float *correlation = correlations + radius + INTERPOLATION_RADIUS + shift;
        if (correlation[0] <= correlation[-1] || correlation[0] < correlation[1])
            continue;
        float offset;
        const float height = interpolate_peak(correlation, &offset);
        if (height > best.periodicity)
            best = (DescantPeriod){
                DESCANT_NARROWBAND_RATE_HZ * period_count / ((float)(lag + shift) + offset), height};
    }
    const float *first = correlations + INTERPOLATION_RADIUS, *last = first + 2 * radius;
    if (best.periodicity == 0 && MAX(*first, *last) > 0.9f)
        best.f0_hz =
            DESCANT_NARROWBAND_RATE_HZ * period_count / (float)(*first > *last ? lag - radius : lag + radius);
    best.periodicity = MIN(best.periodicity, 1);
    return best;
}

DescantPeriod descant_measure_period(const float *center, float initial_hz)
{
    DescantPeriod period = search_period(center, initial_hz);
    for (int attempts = 0; attempts < 2 && period.periodicity == 0 && period.f0_hz != initial_hz; attempts++)
        period = search_period(center, period.f0_hz);
    return period.periodicity > 0 ? period : (DescantPeriod){initial_hz, 0};
}
