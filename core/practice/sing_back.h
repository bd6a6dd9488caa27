/* Creates an exercise from a phrase of a recording: the phrase is the cue, and its pitch contour is the
 * target. */
#pragma once

#include "analysis/analysis_frame.h"
#include "music/note_names.h"
#include "practice/exercise.h"

constexpr int DESCANT_MAX_SING_BACK_S = 60;

/* Decodes and analyzes @span of @path. The @error message does not include @path.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] DescantExercise *descant_sing_back_load(const char *path, DescantSpan span, const char *title,
                                                      const DescantNotation *notation, GError **error);
