#include "analysis/clipping.h"

#include "analysis/analysis_buffer.h"
#include "dsp/vector.h"

constexpr int WINDOW_SAMPLES = 2 * DESCANT_CLIPPING_RADIUS_SAMPLES;
/* Below this amplitude, the quantization steps of 8-bit audio are as flat as clipping. */
constexpr float MIN_AMPLITUDE = 0.02f;

/* A lobe is a run of samples above LOBE_THRESHOLD, and its plateau is the middle PLATEAU_FRACTION of it.
 * Levels are relative to the window's peak of that polarity. */
constexpr float LOBE_THRESHOLD = 0.65f;
constexpr float PLATEAU_FRACTION = 0.7f;
constexpr int MIN_LOBE_SAMPLES = 12;
constexpr int MIN_PLATEAU_COUNT = 3;
/* The RMS deviation from a straight line is 0.05 for a sinusoid's plateau, and above 0.012 for the
 * flattest sum of two harmonics. Resampling and noise add a ripple to a clipped one. */
constexpr float MAX_PLATEAU_RIPPLE = 0.007f;
/* AC coupling after the clipping stage tilts a plateau. */
constexpr float MAX_PLATEAU_TILT = 0.15f;
constexpr float MIN_PLATEAU_LEVEL = 0.88f;

/* Float audio can pass through full scale undistorted. Clipping dwells there, more than at adjacent levels.
 */
DESCANT_VECTORIZED static float measure_full_scale_fraction(const float *center)
{
    constexpr float tolerance = 0.03f; /* for the ripple that resampling and lossy coding add */
    constexpr float limit_tolerance = 1.0f / 16384;
    int clipped_count = 0, adjacent_count = 0, limit_count = 0, above_count = 0;
    for (int i = -DESCANT_HOP_SAMPLES / 2; i < DESCANT_HOP_SAMPLES / 2; i++) {
        const float distance = fabsf(fabsf(center[i]) - 1);
        clipped_count += distance <= tolerance;
        adjacent_count += (distance > tolerance) & (distance <= 3 * tolerance);
        limit_count += distance <= limit_tolerance;
        above_count += fabsf(center[i]) > 1;
    }
    const bool is_at_limit = limit_count > 0 && above_count == 0;
    return is_at_limit || clipped_count > 3 * adjacent_count + 2 ? (float)clipped_count / DESCANT_HOP_SAMPLES
                                                                 : 0;
}

/* Maps the window's mean to 0 and its peak of one polarity to 1. */
typedef struct {
    float offset, gain;
} Normalization;

static float normalize_sample(Normalization normalization, float sample)
{
    return (sample - normalization.offset) * normalization.gain;
}

/* Fits a line to @count @samples by least squares. */
static bool is_plateau(const float *samples, int count, Normalization normalization)
{
    const float length = (float)count;
    float sum = 0, squared_sum = 0, moment = 0;
#pragma omp simd reduction(+ : sum, squared_sum, moment)
    for (int i = 0; i < count; i++) {
        const float depth = 1 - normalize_sample(normalization, samples[i]);
        sum += depth;
        squared_sum += depth * depth;
        moment += depth * ((float)i - (length - 1) / 2);
    }
    const float slope = 12 * moment / (length * (length * length - 1)),
                residual_variance = (squared_sum - sum * sum / length - slope * moment) / (length - 2);
    return residual_variance < MAX_PLATEAU_RIPPLE * MAX_PLATEAU_RIPPLE &&
           fabsf(slope) * length < MAX_PLATEAU_TILT && 1 - sum / length > MIN_PLATEAU_LEVEL;
}

typedef struct {
    int plateau_count, sample_count;
} PlateauCounts;

static void count_plateaus(const float *window, float mean, float peak, PlateauCounts *counts)
{
    if (fabsf(peak - mean) < MIN_AMPLITUDE)
        return;
    const Normalization normalization = {mean, 1 / (peak - mean)};
    for (int index = 0; index < WINDOW_SAMPLES; index += MIN_LOBE_SAMPLES) {
        int first = index;
        while (index < WINDOW_SAMPLES && normalize_sample(normalization, window[index]) > LOBE_THRESHOLD)
            index++;
        if (index == first)
            continue;
        while (first > 0 && normalize_sample(normalization, window[first - 1]) > LOBE_THRESHOLD)
            first--;
        if (first == 0 || index == WINDOW_SAMPLES || index - first < MIN_LOBE_SAMPLES)
            continue;
        const int margin = (int)((float)(index - first) * (1 - PLATEAU_FRACTION) / 2 + 0.5f),
                  length = index - first - 2 * margin;
        if (is_plateau(window + first + margin, length, normalization)) {
            counts->plateau_count++;
            counts->sample_count += length;
        }
    }
}

/* At an unknown level, clipping is identified by its shape: straight plateaus between steep edges. */
DESCANT_VECTORIZED static float measure_plateau_fraction(const float *window)
{
    float sum = 0, min_sample = window[0], max_sample = window[0];
#pragma omp simd reduction(+ : sum) reduction(min : min_sample) reduction(max : max_sample)
    for (int i = 0; i < WINDOW_SAMPLES; i++) {
        sum += window[i];
        min_sample = MIN(min_sample, window[i]);
        max_sample = MAX(max_sample, window[i]);
    }
    PlateauCounts counts = {};
    count_plateaus(window, sum / WINDOW_SAMPLES, max_sample, &counts);
    count_plateaus(window, sum / WINDOW_SAMPLES, min_sample, &counts);
    return counts.plateau_count >= MIN_PLATEAU_COUNT ? (float)counts.sample_count / WINDOW_SAMPLES : 0;
}

float descant_measure_clipped_fraction(const float *center)
{
    g_return_val_if_fail(center != nullptr, 0);
    return fmaxf(measure_full_scale_fraction(center),
                 measure_plateau_fraction(center - DESCANT_CLIPPING_RADIUS_SAMPLES));
}
