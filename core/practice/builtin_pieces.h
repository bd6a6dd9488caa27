/* The public-domain pieces that come with Descant, from the easiest on. */
#pragma once

#include "music/piece.h"

/* Returns: (transfer none) (nullable): nullptr after the last. */
const char *descant_get_builtin_piece_id(guint index);

/* Returns: (transfer full) (nullable): nullptr for an unknown @id. */
[[nodiscard]] DescantPiece *descant_load_builtin_piece(const char *id);
