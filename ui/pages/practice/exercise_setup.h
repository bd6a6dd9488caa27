/* Previews an exercise and edits its key, tempo and attempt count. */
#pragma once

#include "practice/range.h"
#include "practice/turn.h"
#include "ui/services/playback.h"
#include "ui/services/settings.h"

#define DESCANT_TYPE_EXERCISE_SETUP (descant_exercise_setup_get_type())
G_DECLARE_FINAL_TYPE(DescantExerciseSetup, descant_exercise_setup, DESCANT, EXERCISE_SETUP, GtkBox)

/* @page_settings: the Practice page's settings. Returns: (transfer floating) */
[[nodiscard]] DescantExerciseSetup *
descant_exercise_setup_new(DescantSettings *settings, DescantPlayback *playback, GSettings *page_settings);

/* Selects the tonic with descant_range_choose_tonic(). @exercise: (nullable) (transfer none): must stay
 * valid until the next call. */
void descant_exercise_setup_set_exercise(DescantExerciseSetup *self, const DescantExercise *exercise,
                                         DescantVoiceRange range, float comfortable_midi);

DescantRunnerOptions descant_exercise_setup_get_options(DescantExerciseSetup *self);
