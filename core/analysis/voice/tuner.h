/* Selects the note to display: low latency at a note's onset, stable during its vibrato. */
#pragma once

#include "analysis/voice/sung_note.h"

/* Zero-initialize. Pitches are sounding MIDI numbers, relative to A4 = 440 Hz. */
typedef struct {
    float midi;       /* 0 until the first pitch; afterwards it retains the last note */
    bool voiced;      /* @midi is currently detected */
    bool not_singing; /* the gate classifies the input as an instrument or speech */
    bool clipping;
    int stable_frames; /* frames for which @midi has stayed on one note */

    /*< private >*/
    float mean_midi, target_midi, recent_midi[20], stable_midi_history[8];
    double voiced_s;     /* the time of the last frame with a pitch */
    float reported_midi; /* of a reported note whose release is still voiced, or 0 */
    int silent_frames, unsung_frames, clipping_frames, provisional_frames;
} DescantTuner;

void descant_tuner_add_frame(DescantTuner *tuner, const DescantAnalysisFrame *frame);
void descant_tuner_add_gated_frame(DescantTuner *tuner, const DescantAnalysisFrame *frame);

/* If nothing has been voiced since @note, retains its center pitch instead of its last pitch, so that the
 * tuner and the note's summary agree. */
void descant_tuner_add_note(DescantTuner *tuner, const DescantSungNote *note);
