/* The sidebar that lists the repertoire and selects a piece. */
#pragma once

#include "ui/pages/practice/repertoire_model.h"

#define DESCANT_TYPE_PIECE_LIST (descant_piece_list_get_type())
G_DECLARE_FINAL_TYPE(DescantPieceList, descant_piece_list, DESCANT, PIECE_LIST, GtkBox)

/* Returns: (transfer floating) */
[[nodiscard]] DescantPieceList *descant_piece_list_new(DescantRepertoireModel *model);

/* Moves the selection down by @row_offset; up if negative. */
void descant_piece_list_move_selection(DescantPieceList *self, int row_offset);
