/* The measure range, tempo and transposition of a run. The last two are stored in the repertoire.
 * Signals: changed (); measure-entered (guint measure_index), when the user edits either end of the range. */
#pragma once

#include "music/run_plan.h"
#include "ui/pages/practice/repertoire_model.h"

#define DESCANT_TYPE_PIECE_CONTROLS (descant_piece_controls_get_type())
G_DECLARE_FINAL_TYPE(DescantPieceControls, descant_piece_controls, DESCANT, PIECE_CONTROLS, GtkBox)

/* Shows the selected piece of @model. Selects all its measures unless @keeps_range. Emits no signal. */
void descant_piece_controls_show_piece(DescantPieceControls *self, DescantRepertoireModel *model,
                                       bool keeps_range);

/* Accepts any text that has been typed but not confirmed. */
void descant_piece_controls_commit_text(DescantPieceControls *self);
/* Sets only the measures, the tempo ratio and the transposition. */
DescantRunOptions descant_piece_controls_get_options(DescantPieceControls *self);
/* Both indices are clamped to the piece. */
void descant_piece_controls_set_range(DescantPieceControls *self, guint first_measure, guint last_measure);
void descant_piece_controls_set_tempo(DescantPieceControls *self, int tempo_percent);
