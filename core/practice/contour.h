/* Pitch contour measurements for assessment. Every @frames is (element-type DescantAnalysisFrame), gated
 * and in time order. */
#pragma once

#include "analysis/voice/sung_note.h"

/* Returns: (transfer none) (nullable): the first of the @count (out) frames in @span. */
const DescantAnalysisFrame *descant_contour_get_frames(const GArray *frames, DescantSpan span, size_t *count);

/* Measures the voiced frames in @span as one note, whatever the gate decided. Returns false if they cover
 * less than 0.1 s. */
bool descant_contour_measure_note(const GArray *frames, DescantSpan span, DescantSungNote *note);

/* Finds the start, reversals and end of each slide in @span, ignoring short sounds that the gate rejected.
 * Returns: (transfer full) (element-type DescantSungNote): only the times and pitches are set. */
[[nodiscard]] GArray *descant_contour_find_extrema(const GArray *frames, DescantSpan span);

/* Returns the MIDI pitch at the first gap or jump in @span, or NaN if there is none. */
float descant_contour_find_break(const GArray *frames, DescantSpan span);

typedef struct {
    float rise_db, fall_db; /* level of the loudest segment relative to the first and the last */
    float peak_cents;       /* its pitch relative to the mean of the first and the last */
} DescantSwell;

/* All fields are NaN if a segment of @span cannot be measured. */
DescantSwell descant_contour_measure_swell(const GArray *frames, DescantSpan span);
