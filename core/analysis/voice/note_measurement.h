/* Measures a note with known boundaries. */
#pragma once

#include "analysis/voice/sung_note.h"

/* Scratch floats required per frame. */
constexpr int DESCANT_NOTE_SCRATCH_PER_FRAME = 4;

/* @frames must be consecutive; unvoiced frames at either end are trimmed. If all are unvoiced, the note's
 * midi is NaN and the other fields are not set. A @legato note follows the previous note without a gap, so
 * it has no scoop. The caller sets fall_cents to NaN if the next note follows without a gap. */
DescantSungNote descant_measure_note_with_scratch(const DescantAnalysisFrame *frames, size_t count,
                                                  bool legato, float *scratch);

/* As descant_measure_note_with_scratch() for a non-legato note; allocates the scratch space. */
DescantSungNote descant_measure_note(const DescantAnalysisFrame *frames, size_t count);
