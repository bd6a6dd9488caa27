/* The scrollable view of a part. Signals, each with the index of a measure (guint):
 * - measure-selected: a click
 * - selection-extended: a click with Shift
 * - annotation-requested: a secondary click */
#pragma once

#include "report/plot/piece_plot.h"
#include "ui/widgets/canvas.h"

#define DESCANT_TYPE_PIECE_SCORE (descant_piece_score_get_type())
G_DECLARE_FINAL_TYPE(DescantPieceScore, descant_piece_score, DESCANT, PIECE_SCORE, GtkBox)

/* Returns: (transfer floating) */
[[nodiscard]] DescantPieceScore *descant_piece_score_new(DescantSettings *settings);

/* Copies @view except its position. What it points to must stay valid until the next call; a nullptr piece
 * shows nothing. */
void descant_piece_score_set_view(DescantPieceScore *self, const DescantPieceView *view);
void descant_piece_score_set_position(DescantPieceScore *self, double position_quarters);
/* While it follows a run, the user cannot scroll or select. */
void descant_piece_score_set_following(DescantPieceScore *self, bool is_following);
/* Returns: (transfer none) */
DescantCanvas *descant_piece_score_get_canvas(DescantPieceScore *self);
