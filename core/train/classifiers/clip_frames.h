/* Extracts classifier frames from recordings, and augments them. */
#pragma once

#include "analysis/bayes/classifier_frame.h"
#include "analysis/pipeline/analyzer.h"
#include "dsp/random.h"
#include "train/classifiers/examples.h"

typedef void (*DescantClipFrameFunc)(void *data, const DescantAnalysisBuffer *buffer, gint64 frame,
                                     const float *power);

/* Runs @stages of the analyzer over @samples (element-type float), and calls @func for each voiced frame. */
void descant_visit_frames(const GArray *samples, DescantStages stages, DescantClipFrameFunc func, void *data);

/* Returns: (transfer full) (element-type DescantClassifierFrame) */
[[nodiscard]] GArray *descant_collect_frames(const GArray *samples);

/* Adds random synthesized reverberation and low-level noise to @samples. */
void descant_simulate_room(GArray *samples, DescantRandom *random);

/* Simulates another microphone, singer and pitch. Applied to the harmonics, which is much faster than
 * processing samples. */
typedef struct {
    float frequency_scale; /* scales pitch and formants, like a shorter vocal tract */
    float pitch_ratio;     /* scales only the pitch */
    float source_tilt_db;  /* per octave over the first harmonics, like more vocal effort */
    float gain_db[DESCANT_CLASSIFIER_FRAME_BINS];
} DescantAugmentation;

/* Sets a random @gain_db curve; both ratios are 1, and the tilt is 0. */
void descant_augmentation_init(DescantAugmentation *augmentation, DescantRandom *random);

/* Fills @feature_vector on DESCANT_ENVELOPE_AXIS. */
void descant_extract_augmented_features(const DescantAugmentation *augmentation,
                                        const DescantClassifierFrame *frame, float *feature_vector);

/* Adds up to one second of @frames (element-type DescantClassifierFrame), centered on @center, as one
 * sequence. */
void descant_add_example_sequence(DescantExamples *examples, DescantExampleLabel label, const GArray *frames,
                                  size_t center, const DescantAugmentation *augmentation);
