/* The rehearsal shown on the Choir page: that of the open file, or else the live input.
 *
 * Signals: position-changed (the position, and so the values at it, changed); summary-changed (the passages
 * or the state changed). */
#pragma once

#include "engine/rehearsal_summary.h"
#include "ui/services/messages.h"
#include "ui/services/playback.h"
#include "ui/services/results.h"
#include "ui/services/settings.h"

#define DESCANT_TYPE_CHOIR_MODEL (descant_choir_model_get_type())
G_DECLARE_FINAL_TYPE(DescantChoirModel, descant_choir_model, DESCANT, CHOIR_MODEL, GObject)

/* Returns: (transfer full) */
[[nodiscard]] DescantChoirModel *descant_choir_model_new(DescantSettings *settings, DescantMessages *messages,
                                                         DescantPlayback *playback, DescantResults *results);

/* The live rehearsal starts when @active is first true, and continues until it is ended. Signals are emitted
 * only while @active. */
void descant_choir_model_set_active(DescantChoirModel *self, bool active);

bool descant_choir_model_has_file_source(DescantChoirModel *self);
/* Returns 0 to 1 while a file is being analyzed, otherwise NaN. */
double descant_choir_model_get_progress(DescantChoirModel *self);

/* Returns: (transfer none) (nullable): valid until the next main loop iteration. */
const DescantRehearsalSummary *descant_choir_model_get_summary(DescantChoirModel *self);
/* Returns: (transfer none) (element-type DescantPassage) */
const GArray *descant_choir_model_get_passages(DescantChoirModel *self);

/* Returns the playback position in the file, or the duration of the live input analyzed so far. */
double descant_choir_model_get_position_s(DescantChoirModel *self);
/* Returns: (transfer none) (nullable): the run-through at the current position. */
const DescantRunThrough *descant_choir_model_get_run_through(DescantChoirModel *self);

/* Bookmarks the current position. Returns false if no audio has been analyzed yet. */
bool descant_choir_model_add_bookmark(DescantChoirModel *self);
/* Live input only. If @has_reference_pitch, the next run-through is measured against A4. */
void descant_choir_model_start_run_through(DescantChoirModel *self, bool has_reference_pitch);
/* An ended live rehearsal keeps its results, and ignores the input until it is resumed. */
void descant_choir_model_set_ended(DescantChoirModel *self, bool ended);
bool descant_choir_model_is_ended(DescantChoirModel *self);
/* Discards the live rehearsal, and starts a new one. */
void descant_choir_model_clear(DescantChoirModel *self);

/* Loops @span of the open file, or plays it once from the live rehearsal's passage store. */
void descant_choir_model_play_span(DescantChoirModel *self, DescantSpan span);
