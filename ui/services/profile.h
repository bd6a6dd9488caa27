/* The current singer: owns the library, and shows its messages as toasts.
 *
 * Signals:
 * - child-mode-ended: the current singer is about to stop being a child; handlers must discard the child's
 *   audio and results
 * - policy-changed: see descant_profile_get_prediction_policy() */
#pragma once

#include "library/library.h"
#include "ui/services/playback.h"

#define DESCANT_TYPE_PROFILE (descant_profile_get_type())
G_DECLARE_FINAL_TYPE(DescantProfile, descant_profile, DESCANT, PROFILE, GObject)

/* Starts loading the library. Returns: (transfer full) */
[[nodiscard]] DescantProfile *descant_profile_new(DescantSettings *settings, DescantMessages *messages,
                                                  DescantShutdown *shutdown, DescantPlayback *playback);

/* Returns: (transfer none) */
DescantLibrary *descant_profile_get_library(DescantProfile *self);

/* The policy for the current singer and the "show-voice-scores" setting. DescantResults and the library
 * apply it; views do not read it. */
DescantPredictionPolicy descant_profile_get_prediction_policy(DescantProfile *self);

/* Calls descant_library_add_result() with the current input label and the built-in model version. */
void descant_profile_add_result(DescantProfile *self, const DescantResult *result, GArray *samples);

/* Shows a toast for the deletion of @name, with an undo button. The deletion is committed when the toast
 * is dismissed. */
void descant_profile_show_undo_toast(DescantProfile *self, guint deletion_id, const char *name);
/* Undoes the most recent uncommitted deletion, if any. */
void descant_profile_undo_deletion(DescantProfile *self);
