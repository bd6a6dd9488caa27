/* Lists the built-in exercises, exercise files, the sing-back loop and the range finder.
 * Signal: changed (), when the selection changes or the selected exercise has loaded. The previous
 * exercise stays valid until the emission returns. */
#pragma once

#include "practice/exercise.h"
#include "ui/services/playback.h"
#include "ui/services/settings.h"

#define DESCANT_TYPE_EXERCISE_LIST (descant_exercise_list_get_type())
G_DECLARE_FINAL_TYPE(DescantExerciseList, descant_exercise_list, DESCANT, EXERCISE_LIST, GtkBox)

/* @page_settings: the Practice page's settings. Returns: (transfer floating) */
[[nodiscard]] DescantExerciseList *
descant_exercise_list_new(DescantSettings *settings, DescantPlayback *playback, GSettings *page_settings);

bool descant_exercise_list_is_range_selected(DescantExerciseList *self);
/* Returns: (transfer none) (nullable) */
const DescantExercise *descant_exercise_list_get_exercise(DescantExerciseList *self);
/* The reason that no exercise is available, as plain text. Returns: (transfer none) (nullable) */
const char *descant_exercise_list_get_status_message(DescantExerciseList *self);
/* True if the sing-back row is selected and no loop has been set yet. */
bool descant_exercise_list_needs_loop(DescantExerciseList *self);

/* @name: a built-in exercise, "range", "sing-back", or an absolute file path, which is added to the list. */
void descant_exercise_list_select_by_name(DescantExerciseList *self, const char *name);
/* Moves the selection down by @row_offset; up if negative. */
void descant_exercise_list_move_selection(DescantExerciseList *self, int row_offset);
