#include "analysis/pitch/pitch_frame.h"

#include <pthread.h>
#include <string.h>

#include "analysis/pitch/period.h"
#include "dsp/vector.h"

constexpr int LONG_WINDOW_LENGTH = 1024;
constexpr int SHORT_WINDOW_LENGTH = 512;
constexpr int MIN_LEVEL_BIN = 6; /* excludes rumble and mains hum */
constexpr int STEPS_PER_OCTAVE = DESCANT_LOG_AXIS_STEPS_PER_OCTAVE;
constexpr int PITCH_STEPS = 400;
constexpr int HARMONICS = 14;
constexpr int AXIS_STEPS = DESCANT_LOG_AXIS_STEPS;
constexpr int PADDED_STEPS = STEPS_PER_OCTAVE + PITCH_STEPS + 4 * STEPS_PER_OCTAVE;
constexpr int COMB_TAPS = 2 * HARMONICS + 1;

constexpr float FIRST_PITCH_HZ = 2 * DESCANT_LOG_AXIS_START_HZ;

/* A comb filter on the log-frequency axis, with a positive tap on each harmonic and a negative tap between
 * harmonics. */
static struct {
    float bins[AXIS_STEPS]; /* the fractional long-window bin of each step */
    int tap_offsets[COMB_TAPS];
    float tap_weights[COMB_TAPS][2];
} comb;

static void build_comb(void)
{
    for (int step = 0; step < AXIS_STEPS; step++)
        comb.bins[step] =
            DESCANT_LOG_AXIS_START_HZ * exp2f((float)step / STEPS_PER_OCTAVE) / DESCANT_LONG_WINDOW_BIN_HZ;
    for (int tap = 0; tap < COMB_TAPS; tap++) {
        const float multiple = (float)(tap + 1) / 2, position = STEPS_PER_OCTAVE * log2f(2 * multiple);
        const float lower_weight = tap > 0 ? 1 / sqrtf(multiple - 0.5f) : 0;
        const float upper_weight = tap < COMB_TAPS - 1 ? 1 / sqrtf(multiple + 0.5f) : 0;
        const float weight = tap % 2 ? 1 / sqrtf(multiple) : -(lower_weight + upper_weight) / 2;
        comb.tap_offsets[tap] = (int)position;
        comb.tap_weights[tap][1] = weight * (position - floorf(position));
        comb.tap_weights[tap][0] = weight - comb.tap_weights[tap][1];
    }
}

DescantPitchTransforms descant_pitch_transforms_new(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, build_comb);
    return (DescantPitchTransforms){
        descant_fft_new(LONG_WINDOW_LENGTH, 2 * LONG_WINDOW_LENGTH, DESCANT_WINDOW_HANN),
        descant_fft_new(SHORT_WINDOW_LENGTH, 2 * SHORT_WINDOW_LENGTH, DESCANT_WINDOW_HANN)};
}

void descant_pitch_transforms_clear(DescantPitchTransforms *transforms)
{
    g_clear_pointer(&transforms->long_window, descant_fft_free);
    g_clear_pointer(&transforms->short_window, descant_fft_free);
}

/* Returns the power from MIN_LEVEL_BIN up. */
DESCANT_INLINE float compute_root_magnitudes(const DescantBin *bins, int length, float *roots, int count)
{
    const float scale = 8.0f / (float)(length * length);
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (int i = 0; i < count; i++) {
        const float power = scale * (bins[i].re * bins[i].re + bins[i].im * bins[i].im);
        roots[i] = sqrtf(sqrtf(power));
        total += i >= MIN_LEVEL_BIN ? power : 0;
    }
    roots[count - 1] = 0;
    return total;
}

/* Interpolates @spectrum, whose last of @bin_count bins is 0, at each step of the log-frequency axis. */
DESCANT_INLINE void resample_to_log_axis(const float *spectrum, int bin_count, float *axis)
{
    const float scale = (float)bin_count / DESCANT_LONG_WINDOW_BINS;
#pragma omp simd
    for (int step = 0; step < AXIS_STEPS; step++) {
        const float position = scale * comb.bins[step];
        const int bin = MIN((int)position, bin_count - 2);
        const float fraction = MIN(position - (float)bin, 1);
        axis[step] = spectrum[bin] + fraction * (spectrum[bin + 1] - spectrum[bin]);
    }
}

DESCANT_VECTORIZED void descant_pitch_frame_measure(DescantPitchFrame *frame,
                                                    const DescantPitchTransforms *transforms,
                                                    const float *center)
{
    const float *long_window = center - LONG_WINDOW_LENGTH / 2;
    const float *short_window =
        center + DESCANT_SHORT_WINDOW_LEAD_FRAMES * DESCANT_NARROWBAND_HOP_SAMPLES - SHORT_WINDOW_LENGTH / 2;
    const float power =
        descant_compute_mean_power(long_window, (size_t)(short_window + SHORT_WINDOW_LENGTH - long_window));
    frame->silent = descant_power_to_db(power) <= DESCANT_SILENCE_DB;
    if (frame->silent) {
        memset(frame->long_window, 0, sizeof frame->long_window);
        memset(frame->short_window, 0, sizeof frame->short_window);
        memset(frame->log_axis, 0, sizeof frame->log_axis);
        frame->short_window_level = DESCANT_SILENCE_DB / 20;
        return;
    }
    compute_root_magnitudes(descant_fft_compute_forward(transforms->long_window, long_window),
                            LONG_WINDOW_LENGTH, frame->long_window, DESCANT_LONG_WINDOW_BINS);
    const DescantBin *bins = descant_fft_compute_forward(transforms->short_window, short_window);
    frame->short_window_level =
        descant_power_to_db(compute_root_magnitudes(bins, SHORT_WINDOW_LENGTH, frame->short_window,
                                                    DESCANT_SHORT_WINDOW_BINS)) /
        20;
    resample_to_log_axis(frame->short_window, DESCANT_SHORT_WINDOW_BINS, frame->log_axis);
}

DESCANT_INLINE void apply_comb_filter(const float *long_window, const float *short_window_axis,
                                      float *salience)
{
    float axis[PADDED_STEPS] = {};
    resample_to_log_axis(long_window, DESCANT_LONG_WINDOW_BINS, axis);
    for (int step = 0; step < AXIS_STEPS; step++)
        axis[step] += short_window_axis[step];
    for (int start = 0; start < PITCH_STEPS; start += DESCANT_LANES) {
        float sums[2][DESCANT_LANES] = {{0}};
        for (int tap = 0; tap < COMB_TAPS; tap++) {
            const float *tap_input = axis + start + comb.tap_offsets[tap];
#pragma omp simd
            for (int i = 0; i < DESCANT_LANES; i++) {
                sums[0][i] += comb.tap_weights[tap][0] * tap_input[i];
                sums[1][i] += comb.tap_weights[tap][1] * tap_input[i + 1];
            }
        }
        for (int i = 0; i < DESCANT_LANES; i++)
            salience[start + i] = sums[0][i] + sums[1][i];
    }
}

DESCANT_VECTORIZED void descant_pitch_frame_find_candidates(const DescantPitchHistory *history, gint64 index)
{
    DescantPitchFrame *frame = descant_pitch_history_get_frame(history, index);
    float salience[PITCH_STEPS];
    apply_comb_filter(frame->long_window,
                      descant_pitch_history_get_short_window_frame(history, index)->log_axis, salience);

    /* Positive floats have the same order as their bit patterns, so a peak's step can be packed into the
     * low bits of its height. */
    const gint32 step_mask = 511;
    gint32 peaks[PITCH_STEPS] = {};
    gint32 heights[PITCH_STEPS];
    memcpy(heights, salience, sizeof heights);
    for (int step = 1; step < PITCH_STEPS - 1; step++) {
        const gint32 peak =
            (heights[step] > heights[step - 1]) & (heights[step] >= heights[step + 1]) & (heights[step] > 0);
        peaks[step] = -peak & ((heights[step] & ~step_mask) | step);
    }
    gint32 upper_bound = G_MAXINT32;
    for (int i = 0; i < DESCANT_PITCH_CANDIDATES; i++) {
        gint32 best = 0;
        for (int step = 0; step < PITCH_STEPS; step++) {
            const gint32 peak = peaks[step] & -(peaks[step] < upper_bound);
            best = MAX(best, peak);
        }
        upper_bound = best;
        const int step = best & step_mask;
        const float *peak_salience = salience + step;
        const float position = best ? (float)step + descant_interpolate_parabolic_peak(
                                                        peak_salience[-1], peak_salience[0], peak_salience[1])
                                    : 0;
        frame->candidates[i] =
            (DescantPitchCandidate){.octaves = log2f(FIRST_PITCH_HZ) + position / STEPS_PER_OCTAVE,
                                    .salience = best ? *peak_salience : 0};
    }
}
