/* Chooses the part of a piece that suits a singer. */
#pragma once

#include "music/piece.h"
#include "practice/range.h"

/* The single line that lies best in @range; a voice's if @piece has one. The first if @range is unknown. */
guint descant_suggest_part(const DescantPiece *piece, DescantVoiceRange range);
