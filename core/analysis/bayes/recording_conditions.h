/* Estimates properties of the recording, as opposed to the voice, from the last second of singing. */
#pragma once

#include "analysis/bayes/classifier_frame.h"

/* Exponentially decaying sums. Zero-initialize. */
typedef struct {
    float band_fraction[DESCANT_CLASSIFIER_FRAME_BANDS];
    float inharmonic_power, sustained_power;
    guint64 sustained_frame_count;
} DescantRecordingConditions;

void descant_recording_conditions_add_frame(DescantRecordingConditions *conditions,
                                            const DescantClassifierFrame *frame);

/* Returns the low-pass cutoff, as caused by a telephone or a low sample rate, or infinity if there is
 * none. */
float descant_recording_conditions_find_cutoff_hz(const DescantRecordingConditions *conditions);

bool descant_recording_conditions_has_multiple_voices(const DescantRecordingConditions *conditions);
