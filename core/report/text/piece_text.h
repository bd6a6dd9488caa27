/* User-facing text for a piece. Every char * result is plain text and (transfer full). */
#pragma once

#include "music/note_names.h"
#include "music/piece.h"

/* Examples: "Alto", "Soprano 2", or "Part 3" if the file gives no name. */
[[nodiscard]] char *descant_piece_format_part_name(const DescantPiece *piece, guint part_index);

/* The file name of a practice track. Example: "2 Alto.flac". */
[[nodiscard]] char *descant_piece_format_track_name(const DescantPiece *piece, guint part_index);

/* Example: "C4 to G5". */
[[nodiscard]] char *descant_part_format_range(const DescantPart *part, const DescantNotation *notation);
