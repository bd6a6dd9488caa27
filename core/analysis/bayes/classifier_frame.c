#include "analysis/bayes/classifier_frame.h"

#include <string.h>

#include "dsp/vector.h"

constexpr int MIN_INLIER_FRAMES = 7;
constexpr int VIBRATO_FRAMES = 64;
/* Periods of 4.5 to 7.7 Hz. */
constexpr int MIN_VIBRATO_PERIOD_FRAMES = 13;
constexpr int MAX_VIBRATO_PERIOD_FRAMES = 22;
/* In this range the notes of a chord are resolved and a solo voice's harmonics are still narrow. */
constexpr int FIRST_INHARMONIC_BIN = 10;
constexpr int END_INHARMONIC_BIN = 150;
/* Above this pitch the range can contain no harmonic, only noise. */
constexpr float MAX_INHARMONIC_F0_HZ = 1400;

constexpr float MIN_LEVEL_DB = -60.0f;
constexpr float MAX_CLIPPED_FRACTION = 0.01f;

static const DescantAnalysisFrame *get_analysis_frame(const DescantAnalysisBuffer *buffer, gint64 frame_index,
                                                      int hop_offset)
{
    return descant_analysis_buffer_get_frame(buffer,
                                             frame_index * DESCANT_CLASSIFIER_FRAME_HOPS + hop_offset);
}

float descant_classifier_frame_compute_f0_hz(const DescantAnalysisBuffer *buffer, gint64 frame_index)
{
    float pitches[DESCANT_CLASSIFIER_FRAME_HOPS];
    size_t count = 0;
    for (int i = 0; i < DESCANT_CLASSIFIER_FRAME_HOPS; i++)
        if (get_analysis_frame(buffer, frame_index, i)->f0_hz > 0)
            pitches[count++] = get_analysis_frame(buffer, frame_index, i)->f0_hz;
    if (count < MIN_INLIER_FRAMES)
        return 0;
    const float median_hz = descant_compute_quantile(pitches, count, 0.5f), max_pitch_ratio = 1.12f;
    size_t inlier_count = 0;
    for (size_t i = 0; i < count; i++)
        inlier_count += pitches[i] < median_hz * max_pitch_ratio && pitches[i] > median_hz / max_pitch_ratio;
    return inlier_count >= MIN_INLIER_FRAMES ? median_hz : 0;
}

DescantRejectionReason descant_classifier_frame_check(const DescantAnalysisBuffer *buffer, gint64 frame_index,
                                                      bool needs_gate)
{
    float level_db = DESCANT_SILENCE_DB, clipped_fraction = 0;
    int sung_count = 0;
    for (int i = 0; i < DESCANT_CLASSIFIER_FRAME_HOPS; i++) {
        const DescantAnalysisFrame *analysis_frame = get_analysis_frame(buffer, frame_index, i);
        level_db = MAX(level_db, analysis_frame->level_db);
        clipped_fraction += analysis_frame->clipped_fraction / DESCANT_CLASSIFIER_FRAME_HOPS;
        sung_count += analysis_frame->sung;
    }
    if (descant_classifier_frame_compute_f0_hz(buffer, frame_index) == 0 ||
        (needs_gate && 2 * sung_count < DESCANT_CLASSIFIER_FRAME_HOPS))
        return level_db < MIN_LEVEL_DB ? DESCANT_REJECTION_TOO_QUIET : DESCANT_REJECTION_NOT_SINGING;
    return clipped_fraction > MAX_CLIPPED_FRACTION ? DESCANT_REJECTION_CLIPPING : DESCANT_REJECTION_NONE;
}

DescantFft *descant_classifier_frame_fft_new(void)
{
    return descant_fft_new(DESCANT_CLASSIFIER_FRAME_SAMPLES, DESCANT_CLASSIFIER_FRAME_SAMPLES,
                           DESCANT_WINDOW_HANN);
}

void descant_classifier_frame_compute_power(DescantFft *fft, const DescantAnalysisBuffer *buffer,
                                            gint64 frame_index, float *power)
{
    float full_spectrum[DESCANT_CLASSIFIER_FRAME_SAMPLES / 2 + 1];
    descant_fft_compute_power(
        fft, descant_analysis_buffer_get_narrowband(buffer, frame_index * DESCANT_CLASSIFIER_FRAME_HOPS),
        full_spectrum);
    memcpy(power, full_spectrum, DESCANT_CLASSIFIER_FRAME_BINS * sizeof *power);
}

static float compute_autocorrelation(const float *slopes, int lag)
{
    return descant_compute_dot_product(slopes, slopes + lag, VIBRATO_FRAMES - (size_t)lag) /
           (float)(VIBRATO_FRAMES - lag);
}

/* Vibrato has a positive autocorrelation at one period and a negative one at half a period. Using the
 * clamped pitch slope excludes steps between notes. */
float descant_classifier_frame_measure_vibrato(const DescantAnalysisBuffer *buffer, gint64 frame_index)
{
    constexpr float max_slope_cents = 60;
    constexpr float leap_cents = 250;
    constexpr float reference_cents = 4;
    float slopes[VIBRATO_FRAMES];
    for (int i = 0; i < VIBRATO_FRAMES; i++) {
        const int hop_offset = DESCANT_CLASSIFIER_FRAME_HOPS - VIBRATO_FRAMES + i;
        const float from_hz = get_analysis_frame(buffer, frame_index, hop_offset - 3)->f0_hz,
                    to_hz = get_analysis_frame(buffer, frame_index, hop_offset)->f0_hz;
        const float cents = from_hz > 0 && to_hz > 0 ? 1200 * descant_approximate_log2(to_hz / from_hz) : 0;
        slopes[i] = fabsf(cents) > leap_cents ? 0 : CLAMP(cents, -max_slope_cents, max_slope_cents);
    }
    float periodic_power = 0;
    for (int period = MIN_VIBRATO_PERIOD_FRAMES; period <= MAX_VIBRATO_PERIOD_FRAMES; period++) {
        const float in_phase = compute_autocorrelation(slopes, period);
        const float antiphase = -MAX(compute_autocorrelation(slopes, period / 2),
                                     compute_autocorrelation(slopes, 3 * period / 2));
        periodic_power = MAX(periodic_power, MIN(in_phase, antiphase));
    }
    const float regularity = MIN(periodic_power / (compute_autocorrelation(slopes, 0) + 1), 1);
    /* Saturates, so that a wider vibrato does not raise the prediction further. */
    return MIN(regularity * log1pf(sqrtf(periodic_power) / reference_cents), DESCANT_MAX_VIBRATO_STRENGTH);
}

static void mark_harmonic_bins(float f0_hz, bool *is_harmonic)
{
    const float spacing_bins = f0_hz / DESCANT_BIN_HZ;
    for (int harmonic = 1; spacing_bins * (float)harmonic < END_INHARMONIC_BIN + 4; harmonic++) {
        const float center = spacing_bins * (float)harmonic, radius = 1.5f + 0.01f * center;
        for (int bin = (int)(center - radius) + 1; bin <= MIN((int)(center + radius), END_INHARMONIC_BIN - 1);
             bin++)
            is_harmonic[bin] = true;
    }
}

static void measure_inharmonic_power(const DescantAnalysisBuffer *buffer, gint64 frame_index,
                                     const float *power, DescantClassifierFrame *result)
{
    bool is_harmonic[END_INHARMONIC_BIN] = {false};
    const float f0_hz = result->harmonics.f0_hz;
    result->inharmonic_power = result->sustained_power = 0;
    if (f0_hz > MAX_INHARMONIC_F0_HZ ||
        fabsf(descant_classifier_frame_compute_f0_hz(buffer, frame_index - 1) / f0_hz - 1) > 0.07f)
        return;
    for (int i = 0; i < DESCANT_CLASSIFIER_FRAME_HOPS; i++)
        if (fabsf(get_analysis_frame(buffer, frame_index, i)->f0_hz / f0_hz - 1) < 0.12f)
            mark_harmonic_bins(get_analysis_frame(buffer, frame_index, i)->f0_hz, is_harmonic);

    for (int bin = FIRST_INHARMONIC_BIN; bin < END_INHARMONIC_BIN; bin++) {
        result->sustained_power += power[bin];
        result->inharmonic_power += is_harmonic[bin] ? 0 : power[bin];
    }
}

void descant_classifier_frame_measure(const DescantAnalysisBuffer *buffer, gint64 frame_index,
                                      const float *power, DescantClassifierFrame *result)
{
    g_return_if_fail(result != nullptr);
    descant_harmonics_measure(power, DESCANT_CLASSIFIER_FRAME_BINS,
                              descant_classifier_frame_compute_f0_hz(buffer, frame_index),
                              &result->harmonics);
    result->vibrato_strength = descant_classifier_frame_measure_vibrato(buffer, frame_index);
    measure_inharmonic_power(buffer, frame_index, power, result);
    const int width = DESCANT_CLASSIFIER_BAND_HZ / DESCANT_BIN_HZ;
    for (int band = 0; band < DESCANT_CLASSIFIER_FRAME_BANDS; band++) {
        float sum = 0;
        for (int bin = band * width; bin < (band + 1) * width; bin++)
            sum += power[bin];
        result->band_power[band] = sum;
    }
}

float descant_classifier_frame_extract_features(const DescantClassifierFrame *frame, float *feature_vector)
{
    g_return_val_if_fail(frame != nullptr, 0);
    feature_vector[DESCANT_COLUMN_VIBRATO] = frame->vibrato_strength;
    return descant_extract_envelope_features(&frame->harmonics, DESCANT_ENVELOPE_AXIS, feature_vector);
}

float descant_classifier_frame_get_center_hz(const DescantAnalysisBuffer *buffer, gint64 frame_index)
{
    int hop_offset = DESCANT_CLASSIFIER_FRAME_HOPS - 1;
    while (hop_offset > 0 && get_analysis_frame(buffer, frame_index, hop_offset)->f0_hz == 0)
        hop_offset--;
    return get_analysis_frame(buffer, frame_index, hop_offset)->center_hz;
}

float descant_extract_scale_features(const float *power, float center_hz, float do_hz, float *feature_vector)
{
    constexpr float floor_db = -40;
    feature_vector[DESCANT_COLUMN_PITCH] = 12 * log2f(center_hz / do_hz);
    feature_vector[DESCANT_COLUMN_VIBRATO] = 0;
    return descant_extract_bin_features(power, DESCANT_CLASSIFIER_FRAME_BINS,
                                        descant_create_scale_axis(do_hz), floor_db, feature_vector);
}
