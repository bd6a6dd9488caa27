#include "analysis/detect/gate_features.h"

#include <string.h>

#include "analysis/detect/gate.h"
#include "analysis/detect/gate_harmonics.h"
#include "base/parallel.h"
#include "dsp/fft.h"
#include "dsp/vector.h"

constexpr int FFT_SIZE = 512;
constexpr int BAND_COUNT = 24;
constexpr int HARMONIC_COUNT = 8;
constexpr int TIMBRE_LENGTH = BAND_COUNT + HARMONIC_COUNT;
constexpr int LOOKAHEAD_FRAMES = DESCANT_GATE_DELAY_FRAMES;
constexpr int LOOKBACK_FRAMES = 165;
constexpr int FRAMES_PER_TASK = 100;
/* The harmonic analysis window is twice as long as FFT_SIZE, so it is computed for every second frame. */
constexpr int HARMONICS_STRIDE = 2;

/* Features averaged over frame intervals. Those before VOICED are averaged over pitched frames only. */
enum {
    PITCH,
    PITCH_SLOPE,
    PITCH_SPEED,
    JITTER,
    SHORT_PITCH_RANGE,
    LONG_PITCH_RANGE,
    APERIODICITY,
    TIMBRE_CHANGE,
    SHIMMER,
    VOICED,
    VOICING,
    LEVEL,
    ATTACK,
    FLUX,
    HIGH_BAND_LEVEL,
    LEVEL_CHANGE,
    DYNAMIC_FEATURE_COUNT
};

typedef struct {
    DescantGateHarmonics spectrum;
    float flux[2]; /* mean level change of the low and of the high harmonics */
} HarmonicFeatures;

constexpr int HARMONIC_FEATURE_COUNT = sizeof(HarmonicFeatures) / sizeof(float);

typedef struct {
    float dynamics[DYNAMIC_FEATURE_COUNT];
    float timbre[TIMBRE_LENGTH]; /* levels relative to the total; all levels are in units of 20 dB */
    float level, log2_f0;        /* @log2_f0 is log2 of the pitch in Hz, or 0 if unpitched */
    bool has_harmonics;
    union {
        HarmonicFeatures harmonics;
        float harmonic_values[HARMONIC_FEATURE_COUNT];
    };
} FrameFeatures;

struct DescantGateFeatureExtractor {
    const DescantAnalysisBuffer *buffer;
    DescantFft *ffts[DESCANT_MAX_THREADS];
    DescantGateHarmonicAnalyzer *harmonic_analyzers[DESCANT_MAX_THREADS];
    FrameFeatures *frames;
    size_t mask;
    gint64 first_frame;
};

static FrameFeatures *get_features(const DescantGateFeatureExtractor *extractor, gint64 index)
{
    return &extractor->frames[(size_t)index & extractor->mask];
}

DescantGateFeatureExtractor *descant_gate_feature_extractor_new(const DescantAnalysisBuffer *buffer)
{
    DescantGateFeatureExtractor *extractor = g_new0(DescantGateFeatureExtractor, 1);
    extractor->buffer = buffer;
    extractor->mask = ((size_t)1 << g_bit_storage(descant_analysis_buffer_get_max_batch(buffer) +
                                                  LOOKAHEAD_FRAMES + LOOKBACK_FRAMES + 1)) -
                      1;
    extractor->frames = g_new0(FrameFeatures, extractor->mask + 1);
    for (gint64 index = -LOOKBACK_FRAMES; index < 0; index++)
        get_features(extractor, index)->level = DESCANT_SILENCE_DB / 20;
    for (guint i = 0; i < descant_analysis_buffer_get_thread_count(buffer); i++) {
        extractor->ffts[i] = descant_fft_new(FFT_SIZE, FFT_SIZE, DESCANT_WINDOW_HANN);
        extractor->harmonic_analyzers[i] = descant_gate_harmonic_analyzer_new();
    }
    return extractor;
}

void descant_gate_feature_extractor_free(DescantGateFeatureExtractor *extractor)
{
    for (guint i = 0; i < DESCANT_MAX_THREADS; i++) {
        g_clear_pointer(&extractor->ffts[i], descant_fft_free);
        g_clear_pointer(&extractor->harmonic_analyzers[i], descant_gate_harmonic_analyzer_free);
    }
    g_free(extractor->frames);
    g_free(extractor);
}

static void measure_timbre(DescantFft *fft, const float *center_sample, float f0_hz, FrameFeatures *features)
{
    static const int edges[BAND_COUNT + 1] = {1,  4,  7,  10, 13,  17,  21,  25,  30,  35,  41,  47, 54,
                                              62, 70, 79, 89, 100, 112, 125, 140, 157, 176, 198, 224};
    constexpr float min_power_ratio = 1e-7f;
    float power[FFT_SIZE / 2 + 1], total_power = 1e-14f;
    descant_fft_compute_power(fft, center_sample - FFT_SIZE / 2, power);
    for (int band = 0; band < BAND_COUNT; band++) {
        float sum = 0;
        for (int bin = edges[band]; bin < edges[band + 1]; bin++)
            sum += power[bin];
        total_power += features->timbre[band] = sum;
    }
    for (int k = 0; k < HARMONIC_COUNT; k++) {
        const int bin = (int)((float)(k + 1) * f0_hz * FFT_SIZE / DESCANT_NARROWBAND_RATE_HZ);
        features->timbre[BAND_COUNT + k] =
            bin > 0 && bin < edges[BAND_COUNT] ? power[bin] + power[bin + 1] : 0;
    }
    for (int i = 0; i < TIMBRE_LENGTH; i++)
        features->timbre[i] = features->timbre[i] / total_power + min_power_ratio;
    descant_powers_to_db(features->timbre, features->timbre, TIMBRE_LENGTH);
    descant_scale_values(features->timbre, 1.0f / 20, TIMBRE_LENGTH);
    features->level = descant_power_to_db(total_power) / 20;
}

static void measure_frames(void *data, guint thread, size_t begin, size_t end)
{
    const DescantGateFeatureExtractor *extractor = data;
    for (gint64 index = extractor->first_frame + (gint64)begin; begin < end; begin++, index++) {
        const DescantAnalysisFrame *frame = descant_analysis_buffer_get_frame(extractor->buffer, index);
        FrameFeatures *features = get_features(extractor, index);
        *features = (FrameFeatures){.level = DESCANT_SILENCE_DB / 20,
                                    .log2_f0 = frame->f0_hz > 0 ? log2f(frame->f0_hz) : 0,
                                    .has_harmonics = frame->f0_hz > 0 && index % HARMONICS_STRIDE == 0};
        const float *center_sample = descant_analysis_buffer_get_narrowband(extractor->buffer, index);
        if (frame->level_db > DESCANT_SILENCE_DB)
            measure_timbre(extractor->ffts[thread], center_sample, frame->f0_hz, features);
        if (features->has_harmonics)
            descant_gate_harmonic_analyzer_measure_frame(extractor->harmonic_analyzers[thread], center_sample,
                                                         frame->f0_hz, &features->harmonics.spectrum);
    }
}

/* Logarithmic compression of |@value| + @floor_value: 0 at @reference_value and 1 at four times that. */
DESCANT_INLINE float compress_log(float value, float floor_value, float reference_value)
{
    return 0.5f * descant_approximate_log2((fabsf(value) + floor_value) / reference_value);
}

DESCANT_INLINE float compress_softsign(float value, float reference_value)
{
    return 3 * value / (fabsf(value) + reference_value);
}

/* Returns the mean absolute difference of the relative band levels, each clamped to min_level to exclude
 * background noise. */
DESCANT_INLINE float compute_timbre_distance(const FrameFeatures *a, const FrameFeatures *b)
{
    constexpr float min_level = -2;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int band = 0; band < BAND_COUNT; band++)
        sum += fabsf(MAX(a->timbre[band], min_level) - MAX(b->timbre[band], min_level));
    return sum / BAND_COUNT;
}

DESCANT_INLINE void compute_pitch_dynamics(const DescantGateFeatureExtractor *extractor, gint64 index,
                                           float *dynamics)
{
    constexpr int short_window_frames = 7;
    constexpr int long_window_frames = 22;
    const float log2_f0 = get_features(extractor, index)->log2_f0,
                previous = get_features(extractor, index - 1)->log2_f0;
    const float second_previous = get_features(extractor, index - 2)->log2_f0;
    const float step_cents = previous > 0 ? CLAMP(1200 * (log2_f0 - previous), -150, 150) : 20;
    const float curvature_cents = previous > 0 && second_previous > 0
                                      ? CLAMP(1200 * (log2_f0 - 2 * previous + second_previous), -99, 99)
                                      : 8;
    dynamics[PITCH] = log2_f0;
    dynamics[PITCH_SLOPE] = previous > 0 ? compress_softsign(step_cents, 15) : 0;
    dynamics[PITCH_SPEED] = compress_log(step_cents, 0.1f, 5);
    dynamics[JITTER] = compress_log(curvature_cents, 0.1f, 3);
    float low = log2_f0, high = log2_f0;
    for (int lag = 1; lag <= long_window_frames; lag++) {
        const float lagged_log2_f0 = get_features(extractor, index - lag)->log2_f0;
        low = lagged_log2_f0 > 0 ? MIN(low, lagged_log2_f0) : low;
        high = MAX(high, lagged_log2_f0);
        if (lag == short_window_frames)
            dynamics[SHORT_PITCH_RANGE] = compress_log(1200 * (high - low), 8, 50);
    }
    dynamics[LONG_PITCH_RANGE] = compress_log(1200 * (high - low), 10, 120);
}

DESCANT_INLINE void compute_harmonic_flux(HarmonicFeatures *current, const HarmonicFeatures *earlier)
{
    constexpr int low_count = 4;
    float sums[2] = {};
    for (int k = 0; k < DESCANT_GATE_HARMONIC_COUNT; k++)
        sums[k >= low_count] +=
            fabsf(current->spectrum.harmonic_levels[k] - earlier->spectrum.harmonic_levels[k]);
    current->flux[0] = compress_log(sums[0] / low_count, 0.01f, 0.06f);
    current->flux[1] = compress_log(sums[1] / (DESCANT_GATE_HARMONIC_COUNT - low_count), 0.01f, 0.1f);
}

DESCANT_VECTORIZED static void compute_dynamics(const DescantGateFeatureExtractor *extractor,
                                                DescantFrameRange range)
{
    for (gint64 index = range.first; index < range.first + (gint64)range.count; index++) {
        const DescantAnalysisFrame *frame = descant_analysis_buffer_get_frame(extractor->buffer, index);
        FrameFeatures *features = get_features(extractor, index);
        const FrameFeatures *previous = get_features(extractor, index - 1),
                            *second_previous = get_features(extractor, index - 2);
        float *dynamics = features->dynamics;
        if (frame->f0_hz > 0) {
            compute_pitch_dynamics(extractor, index, dynamics);
            dynamics[APERIODICITY] = compress_log(1 - frame->periodicity, 0.0003f, 0.03f);
            dynamics[TIMBRE_CHANGE] = compress_log(
                compute_timbre_distance(features, get_features(extractor, index - 5)), 0.005f, 0.08f);
            dynamics[SHIMMER] =
                compress_log(features->level - 2 * previous->level + second_previous->level, 0.0005f, 0.01f);
            dynamics[VOICED] = 1;
        }
        const FrameFeatures *earlier = get_features(extractor, index - 2 * HARMONICS_STRIDE);
        if (features->has_harmonics && earlier->has_harmonics)
            compute_harmonic_flux(&features->harmonics, &earlier->harmonics);
        dynamics[VOICING] = 2 * frame->voicing - 1;
        dynamics[ATTACK] = 8 * CLAMP(features->level - second_previous->level, 0, 0.6f);
        dynamics[FLUX] = compress_log(compute_timbre_distance(features, second_previous), 0.005f, 0.08f);
        dynamics[HIGH_BAND_LEVEL] =
            1.5f + (features->timbre[BAND_COUNT - 3] + features->timbre[BAND_COUNT - 6]) / 2;
        dynamics[LEVEL_CHANGE] =
            compress_log(MIN(fabsf(features->level - second_previous->level), 1), 0.001f, 0.03f);
        dynamics[LEVEL] = features->level;
    }
}

void descant_gate_feature_extractor_process_frames(DescantGateFeatureExtractor *extractor,
                                                   DescantFrameRange range)
{
    g_return_if_fail(extractor != nullptr);
    const guint thread_count = descant_analysis_buffer_get_thread_count(extractor->buffer);
    extractor->first_frame = range.first;
    descant_parallel_for(thread_count, range.count, FRAMES_PER_TASK, measure_frames, extractor);
    compute_dynamics(extractor, range);
}

/* Writes the mean dynamics of frames @first to @end - 1 relative to @center. Pitch is relative to that
 * frame's and level to @level. */
DESCANT_INLINE float *average_dynamics(const DescantGateFeatureExtractor *extractor, gint64 center, int first,
                                       int end, float level, float *row)
{
    float sum[DYNAMIC_FEATURE_COUNT] = {};
    for (gint64 index = center + first; index < center + end; index++) {
        const FrameFeatures *features = get_features(extractor, index);
#pragma omp simd
        for (int i = 0; i < DYNAMIC_FEATURE_COUNT; i++)
            sum[i] += features->dynamics[i];
    }
    const float voiced_count = sum[VOICED], count = (float)(end - first);
    for (int i = 0; i < DYNAMIC_FEATURE_COUNT; i++)
        row[i] = sum[i] / (i < VOICED ? voiced_count + 0.01f : count);
    row[PITCH] =
        voiced_count > 0
            ? compress_softsign(sum[PITCH] / voiced_count - get_features(extractor, center)->log2_f0, 0.12f)
            : 0;
    row[VOICED] = 3 * row[VOICED] - 2;
    /* The frames before the start of the input are digital silence; the clamp makes them equal to any
     * other low level. */
    row[LEVEL] = compress_softsign(MAX(row[LEVEL] - level, -1.5f), 0.2f);
    return row + DYNAMIC_FEATURE_COUNT;
}

DESCANT_INLINE float *average_timbre(const DescantGateFeatureExtractor *extractor, gint64 center, int first,
                                     int end, float *row)
{
    float sum[TIMBRE_LENGTH] = {}, count = 0;
    for (gint64 index = center + first; index < center + end; index++) {
        const FrameFeatures *features = get_features(extractor, index);
        count += features->dynamics[VOICED];
#pragma omp simd
        for (int i = 0; i < TIMBRE_LENGTH; i++)
            sum[i] += features->dynamics[VOICED] * features->timbre[i];
    }
    for (int i = 0; i < TIMBRE_LENGTH; i++)
        row[i] = count > 0 ? sum[i] / count + 1.5f : 0;
    return row + TIMBRE_LENGTH;
}

DESCANT_INLINE float *average_harmonics(const DescantGateFeatureExtractor *extractor, gint64 center,
                                        int first, int end, float *row)
{
    float sum[HARMONIC_FEATURE_COUNT] = {}, count = 0;
    for (gint64 index = center + first; index < center + end; index++) {
        const FrameFeatures *features = get_features(extractor, index);
        if (!features->has_harmonics)
            continue;
        count++;
#pragma omp simd
        for (int i = 0; i < HARMONIC_FEATURE_COUNT; i++)
            sum[i] += features->harmonic_values[i];
    }
    for (int i = 0; i < HARMONIC_FEATURE_COUNT; i++)
        row[i] = sum[i] / MAX(count, 1);
    return row + HARMONIC_FEATURE_COUNT;
}

/* Writes the fraction of frames @first to @end - 1 whose pitch is within each of four tolerances of the
 * pitch at @center. */
DESCANT_INLINE float *compute_pitch_stability(const DescantGateFeatureExtractor *extractor, gint64 center,
                                              int first, int end, float *row)
{
    static const float tolerances_cents[] = {15, 35, 70, 140};
    const float log2_f0 = get_features(extractor, center)->log2_f0;
    float counts[G_N_ELEMENTS(tolerances_cents)] = {};
    for (gint64 index = center + first; index < center + end; index++) {
        const float cents = 1200 * fabsf(get_features(extractor, index)->log2_f0 - log2_f0);
        for (size_t i = 0; i < G_N_ELEMENTS(tolerances_cents); i++)
            counts[i] += cents < tolerances_cents[i] ? 1.0f : 0;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(tolerances_cents); i++)
        *row++ = 4 * counts[i] / (float)(end - first) - 2;
    return row;
}

DESCANT_VECTORIZED void
descant_gate_feature_extractor_write_features(const DescantGateFeatureExtractor *extractor, gint64 index,
                                              float *row)
{
    static const int edges[] = {-LOOKBACK_FRAMES,    -110, -72, -46, -29, -17, -9, -3, 3, 8, 14, 20, 27,
                                LOOKAHEAD_FRAMES + 1};
    constexpr int INTERVAL_COUNT = G_N_ELEMENTS(edges) - 1;
    constexpr int CONTOUR_POINT_COUNT = 19;
    static_assert((INTERVAL_COUNT + 2) * DYNAMIC_FEATURE_COUNT + 3 * TIMBRE_LENGTH + 8 +
                      2 * CONTOUR_POINT_COUNT + 2 ==
                  DESCANT_GATE_SINGING_INPUTS);
    static_assert(DESCANT_GATE_SINGING_INPUTS + 2 * HARMONIC_FEATURE_COUNT == DESCANT_GATE_INPUTS);
    const FrameFeatures *center = get_features(extractor, index);
    const float level = (get_features(extractor, index - 1)->level + center->level +
                         get_features(extractor, index + 1)->level) /
                        3;
    for (int i = 0; i < INTERVAL_COUNT; i++)
        row = average_dynamics(extractor, index, edges[i], edges[i + 1], level, row);
    row = average_dynamics(extractor, index, 0, LOOKAHEAD_FRAMES + 1, level, row);
    row = average_dynamics(extractor, index, -80, LOOKAHEAD_FRAMES + 1, level, row);
    row = average_timbre(extractor, index, -50, -6, row);
    row = average_timbre(extractor, index, -6, 9, row);
    row = average_timbre(extractor, index, 9, LOOKAHEAD_FRAMES + 1, row);
    row = compute_pitch_stability(extractor, index, -LOOKAHEAD_FRAMES, 0, row);
    row = compute_pitch_stability(extractor, index, 1, LOOKAHEAD_FRAMES + 1, row);
    for (int i = 0; i < CONTOUR_POINT_COUNT; i++) {
        const FrameFeatures *features = get_features(extractor, index + LOOKAHEAD_FRAMES - 3 * i),
                            *earlier = get_features(extractor, index + LOOKAHEAD_FRAMES - 3 * i - 3);
        *row++ = features->log2_f0 > 0 ? compress_softsign(features->log2_f0 - center->log2_f0, 0.06f) : 0;
        *row++ = 0.7f * compress_softsign(features->level - earlier->level, 0.04f);
    }
    *row++ = center->log2_f0 - 8;
    *row++ = fabsf(center->log2_f0 - 7.6f) - 0.7f;
    row = average_harmonics(extractor, index, -8, 21, row);
    average_harmonics(extractor, index, -100, LOOKAHEAD_FRAMES + 1, row);
}
