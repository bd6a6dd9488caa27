/* Features of a 0.1 s classifier frame, for the classifiers and their rejection tests. */
#pragma once

#include "analysis/analysis_buffer.h"
#include "analysis/bayes/envelope.h"
#include "analysis/bayes/prediction.h"
#include "dsp/fft.h"

constexpr int DESCANT_CLASSIFIER_FRAME_SAMPLES =
    DESCANT_CLASSIFIER_FRAME_HOPS * DESCANT_NARROWBAND_HOP_SAMPLES;
/* Up to 7 kHz, the passband of the narrowband signal. */
constexpr int DESCANT_CLASSIFIER_FRAME_BINS = 701;
constexpr int DESCANT_CLASSIFIER_FRAME_BANDS = 28;
constexpr int DESCANT_CLASSIFIER_BAND_HZ = 250;
constexpr float DESCANT_MAX_VIBRATO_STRENGTH = 0.8f;

typedef struct {
    DescantHarmonics harmonics;
    float vibrato_strength; /* 0 for a constant or aperiodic pitch, up to DESCANT_MAX_VIBRATO_STRENGTH */
    /* Below 1.5 kHz: the power between the harmonics, and the total power. Both are 0 at the start of a
     * note, during the reverberation of the previous one. */
    float inharmonic_power, sustained_power;
    float band_power[DESCANT_CLASSIFIER_FRAME_BANDS];
} DescantClassifierFrame;

/* Returns the classifier frames whose last analysis frame is in @analysis_range. Classifier frame n starts
 * at analysis frame n * DESCANT_CLASSIFIER_FRAME_HOPS. */
static inline DescantFrameRange descant_find_classifier_frames_ending_in(DescantFrameRange analysis_range)
{
    const gint64 first = analysis_range.first / DESCANT_CLASSIFIER_FRAME_HOPS;
    return (DescantFrameRange){first, (size_t)((analysis_range.first + (gint64)analysis_range.count) /
                                                   DESCANT_CLASSIFIER_FRAME_HOPS -
                                               first)};
}

static inline gint64 descant_classifier_frame_get_center_index(gint64 frame_index)
{
    return frame_index * DESCANT_CLASSIFIER_FRAME_HOPS + DESCANT_CLASSIFIER_FRAME_HOPS / 2;
}

/* Returns the median pitch, or 0 unless most analysis frames are near it. */
float descant_classifier_frame_compute_f0_hz(const DescantAnalysisBuffer *buffer, gint64 frame_index);

/* Returns the model-independent rejection reason, if any. @needs_gate: whether the gate must have
 * classified the frame as sung. */
DescantRejectionReason descant_classifier_frame_check(const DescantAnalysisBuffer *buffer, gint64 frame_index,
                                                      bool needs_gate);

/* Returns: (transfer full): the FFT for descant_classifier_frame_compute_power(). */
[[nodiscard]] DescantFft *descant_classifier_frame_fft_new(void);

/* Writes DESCANT_CLASSIFIER_FRAME_BINS powers. */
void descant_classifier_frame_compute_power(DescantFft *fft, const DescantAnalysisBuffer *buffer,
                                            gint64 frame_index, float *power);

/* The frame must have a pitch. */
void descant_classifier_frame_measure(const DescantAnalysisBuffer *buffer, gint64 frame_index,
                                      const float *power, DescantClassifierFrame *result);

/* Measured over the 0.64 s that end with @frame_index. */
float descant_classifier_frame_measure_vibrato(const DescantAnalysisBuffer *buffer, gint64 frame_index);

/* Fills @feature_vector on DESCANT_ENVELOPE_AXIS. Returns the same offset as
 * descant_extract_envelope_features(). */
float descant_classifier_frame_extract_features(const DescantClassifierFrame *frame, float *feature_vector);

/* Returns the vibrato-free pitch of the last voiced analysis frame. The frame must have a pitch. */
float descant_classifier_frame_get_center_hz(const DescantAnalysisBuffer *buffer, gint64 frame_index);

/* Fills @feature_vector from raw bins for a scale with tonic @do_hz. Returns the same offset as
 * descant_extract_envelope_features(). */
float descant_extract_scale_features(const float *power, float center_hz, float do_hz, float *feature_vector);

static inline DescantFrequencyAxis descant_create_scale_axis(float do_hz)
{
    DescantFrequencyAxis axis = DESCANT_SCALE_AXIS;
    axis.low_hz = do_hz;
    return axis;
}
