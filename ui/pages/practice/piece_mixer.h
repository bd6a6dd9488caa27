/* The popover with the level of each part. Signal: changed (). */
#pragma once

#include <gtk/gtk.h>

#include "music/piece.h"

#define DESCANT_TYPE_PIECE_MIXER (descant_piece_mixer_get_type())
G_DECLARE_FINAL_TYPE(DescantPieceMixer, descant_piece_mixer, DESCANT, PIECE_MIXER, GtkPopover)

/* Resets the levels of the other parts. */
void descant_piece_mixer_set_piece(DescantPieceMixer *self, const DescantPiece *piece, guint own_part_index);

/* 0 to 1. @part_index: any but the singer's own. */
float descant_piece_mixer_get_gain(DescantPieceMixer *self, guint part_index);
