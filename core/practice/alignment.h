/* Aligns sung notes with targets by order and pitch only, independent of start time and tempo. Notes
 * before the first target and after the last have no cost. */
#pragma once

#include "analysis/voice/sung_note.h"

typedef struct {
    float midi;
    DescantSpan window; /* must contain the midpoint of the matched note */
    /* If the tolerance is positive, a note that starts near this time is preferred. */
    double expected_start_s;
    float timing_tolerance_s;
    float omission_cost; /* of skipping this target between two sung notes */
} DescantTarget;

constexpr int DESCANT_UNPAIRED = -1;

/* @note_indices: (out): for each target, the index of its note or DESCANT_UNPAIRED.
 * Returns the global offset of @notes above @targets, in semitones. */
float descant_align_notes(const DescantTarget *targets, size_t target_count, const DescantSungNote *notes,
                          size_t note_count, int *note_indices);

/* The same for a known @offset. */
void descant_align_notes_at_offset(const DescantTarget *targets, size_t target_count,
                                   const DescantSungNote *notes, size_t note_count, float offset,
                                   int *note_indices);

/* Subtracts the nearest multiple of 12 from @semitones. */
float descant_fold_octaves(float semitones);
