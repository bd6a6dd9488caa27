/* Runs and displays an exercise. Signal: finished (const DescantExerciseRunner *); the argument is valid
 * only during the emission. */
#pragma once

#include "practice/exercise_runner.h"
#include "ui/services/playback.h"
#include "ui/services/results.h"
#include "ui/services/settings.h"

#define DESCANT_TYPE_EXERCISE_VIEW (descant_exercise_view_get_type())
G_DECLARE_FINAL_TYPE(DescantExerciseView, descant_exercise_view, DESCANT, EXERCISE_VIEW, GtkBox)

/* Returns: (transfer floating) */
[[nodiscard]] DescantExerciseView *
descant_exercise_view_new(DescantSettings *settings, DescantPlayback *playback, DescantResults *results);

/* Switches the source to the microphone. @exercise must stay valid until `finished`. */
void descant_exercise_view_start_exercise(DescantExerciseView *self, const DescantExercise *exercise,
                                          const DescantRunnerOptions *options);

/* Emits `finished` once the pending notes are analyzed, or synchronously if @immediately. A no-op when
 * idle. */
void descant_exercise_view_stop_exercise(DescantExerciseView *self, bool immediately);
