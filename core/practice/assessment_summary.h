/* Reduces the attempts of one run of an exercise to the result that the library stores. */
#pragma once

#include "library/result.h"
#include "practice/assessment.h"

/* The limit of a note's error, and the error of a missed note. */
constexpr float DESCANT_MAX_NOTE_ERROR_CENTS = 100;

/* tuning_cents is the mean over all target notes of the error from the requested pitch, in any octave. It is
 * NaN if no note was sung. Sets the metrics except the singer score, and the run summary except duration_s.
 * @assessments: (element-type DescantAssessment) */
DescantResult descant_summarize_attempts(const GPtrArray *assessments, const DescantNotation *notation);

/* Identifies an exercise file by its title and by everything that it asks the singer to sing.
 * Returns: (transfer full) (nullable): nullptr unless @exercise was loaded from a file. */
[[nodiscard]] char *descant_exercise_compute_checksum(const DescantExercise *exercise);
