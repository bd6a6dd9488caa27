/* Measures a long note in progress; DescantNoteSegmenter reports a note only after it ends. */
#pragma once

#include "analysis/voice/note_measurement.h"

constexpr int DESCANT_SUSTAINED_NOTE_FRAMES = 600;

/* Zero-initialize. */
typedef struct {
    DescantAnalysisFrame frames[DESCANT_SUSTAINED_NOTE_FRAMES]; /* the note's most recent frames */
    size_t frame_count, gap_frames;
    double start_s;
    float scratch[DESCANT_SUSTAINED_NOTE_FRAMES * DESCANT_NOTE_SCRATCH_PER_FRAME];
} DescantSustainedNoteTracker;

/* Call with gated frames. Every 0.5 s, once a note has lasted 1.5 s, sets @note and returns true. */
bool descant_sustained_note_tracker_add_frame(DescantSustainedNoteTracker *tracker,
                                              const DescantAnalysisFrame *frame, DescantSungNote *note);
