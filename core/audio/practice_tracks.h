/* Renders a piece as one audio file for each part to sing, with that part louder than the rest. */
#pragma once

#include "music/piece.h"

/* The parts that get a track: the voices, or every single line if none is known to be a voice. */
bool descant_part_has_practice_track(const DescantPiece *piece, guint part_index);

/* @paths: (array) (element-type filename): one for each part, or nullptr to skip it. An existing file is
 * replaced only by a complete one. The parts are rendered in parallel. */
[[nodiscard]] bool descant_export_practice_tracks(DescantPiece *piece, const char *const *paths, double a4_hz,
                                                  GError **error);
