/* User-facing text for the notes of an assessment. */
#pragma once

#include "practice/assessment.h"

/* For example "in tune", "28 cents flat" or "missed". Returns: (transfer full) */
[[nodiscard]] char *descant_note_assessment_describe(const DescantNoteAssessment *note_assessment);

/* The solfa syllable of @step, or its note name if has_degree is false. */
DescantNoteName descant_step_get_name(const DescantStep *step, const DescantNotation *notation,
                                      int tonic_midi);
