#include "analysis/voice/harmonicity.h"

#include <glib.h>

#include "dsp/units.h"
#include "dsp/vector.h"

/* Short, so that vibrato is not measured as noise, but at least one period. */
constexpr int MIN_LENGTH = DESCANT_RATE_HZ / 75;
constexpr int MAX_PERIOD = DESCANT_RATE_HZ / 38; /* just below E1 */
constexpr int MAX_SEARCH_STEPS = 12;

constexpr double MAX_GLIDE_FRACTION = 0.97;

DESCANT_VECTORIZED static double compute_correlation(const float *first_segment, int lag, int length)
{
    const float *second_segment = first_segment + lag;
    float first_sum = 0, second_sum = 0;
#pragma omp simd reduction(+ : first_sum, second_sum)
    for (int i = 0; i < length; i++) {
        first_sum += first_segment[i];
        second_sum += second_segment[i];
    }
    const float offset = (first_sum + second_sum) / (float)(2 * length);
    float product = 0, first_power = 0, second_power = 0;
#pragma omp simd reduction(+ : product, first_power, second_power)
    for (int i = 0; i < length; i++) {
        const float a = first_segment[i] - offset, b = second_segment[i] - offset;
        product += a * b;
        first_power += a * a;
        second_power += b * b;
    }
    return product / sqrt((double)first_power * second_power + 1e-40);
}

/* Returns the fraction of the power that is aperiodic only because the period changes, as in vibrato: the
 * part of the difference explained by a lag that varies linearly over the window. */
DESCANT_VECTORIZED static double estimate_glide_fraction(const float *first_segment, int lag, int length)
{
    const float *second_segment = first_segment + lag;
    float slope_energy = 0, slope_first_moment = 0, slope_second_moment = 0, error_sum = 0,
          error_first_moment = 0, sum = 0, power = 0;
#pragma omp simd reduction(+ : slope_energy, slope_first_moment, slope_second_moment, error_sum,             \
                               error_first_moment, sum, power)
    for (int i = 0; i < length; i++) {
        const float time = (float)(2 * i - length), error = second_segment[i] - first_segment[i];
        const float slope =
            first_segment[i + 1] - first_segment[i - 1] + second_segment[i + 1] - second_segment[i - 1];
        slope_energy += slope * slope;
        slope_first_moment += time * slope * slope;
        slope_second_moment += time * time * slope * slope;
        error_sum += error * slope;
        error_first_moment += time * error * slope;
        sum += first_segment[i] + second_segment[i];
        power += first_segment[i] * first_segment[i] + second_segment[i] * second_segment[i];
    }
    const double mean_time = slope_first_moment / (slope_energy + 1e-40),
                 fit = error_first_moment - mean_time * error_sum;
    const double scale =
        (slope_second_moment - mean_time * slope_first_moment) * (power - (double)sum * sum / (2 * length));
    return scale > 0 ? fit * fit / scale : 0;
}

float descant_measure_hnr_db(const float *center, float f0_hz)
{
    int lag = (int)MIN(lroundf(DESCANT_RATE_HZ / f0_hz), MAX_PERIOD);
    const int length = MAX(MIN_LENGTH, lag);
    const float *first_segment = center - (length + lag) / 2;
    double lower_correlation = compute_correlation(first_segment, lag - 1, length),
           peak_correlation = compute_correlation(first_segment, lag, length),
           upper_correlation = compute_correlation(first_segment, lag + 1, length);
    for (int step = 0;
         step < MAX_SEARCH_STEPS && MAX(lower_correlation, upper_correlation) > peak_correlation; step++) {
        if (upper_correlation > lower_correlation) {
            lower_correlation = peak_correlation;
            peak_correlation = upper_correlation;
            upper_correlation = compute_correlation(first_segment, ++lag + 1, length);
        } else {
            upper_correlation = peak_correlation;
            peak_correlation = lower_correlation;
            lower_correlation = compute_correlation(first_segment, --lag - 1, length);
        }
    }
    if (peak_correlation > MAX(lower_correlation, upper_correlation))
        peak_correlation += (upper_correlation - lower_correlation) *
                            (upper_correlation - lower_correlation) /
                            (8 * (2 * peak_correlation - upper_correlation - lower_correlation));
    /* The glide estimate is a linear approximation, so it is limited to MAX_GLIDE_FRACTION of the
     * aperiodic power. */
    peak_correlation += fmin(estimate_glide_fraction(first_segment, lag, length),
                             MAX_GLIDE_FRACTION * (1 - peak_correlation));
    const double periodic_fraction = CLAMP(peak_correlation, 0.01, 0.99999);
    return (float)(10 * log10(periodic_fraction / (1 - periodic_fraction)));
}
