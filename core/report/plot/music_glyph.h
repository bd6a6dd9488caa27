/* Musical symbols from the font Noto Music, scaled to a staff. */
#pragma once

#include <stdint.h>

#include "report/plot/style.h"

typedef enum : uint8_t {
    /* In the order of DescantClef. */
    DESCANT_GLYPH_TREBLE_CLEF,
    DESCANT_GLYPH_TENOR_CLEF,
    DESCANT_GLYPH_BASS_CLEF,
    /* By alteration. */
    DESCANT_GLYPH_DOUBLE_FLAT,
    DESCANT_GLYPH_FLAT,
    DESCANT_GLYPH_NATURAL,
    DESCANT_GLYPH_SHARP,
    DESCANT_GLYPH_DOUBLE_SHARP,
    /* By flag count. */
    DESCANT_GLYPH_QUARTER_REST,
    DESCANT_GLYPH_EIGHTH_REST,
    DESCANT_GLYPH_SIXTEENTH_REST,
    DESCANT_GLYPH_THIRTY_SECOND_REST,
    DESCANT_GLYPH_COUNT,
} DescantGlyph;

/* Fills @glyph in the current color, centered on @x. @y is the pitch of an accidental, and the middle line
 * otherwise.
 * @space is the distance between staff lines. */
void descant_draw_glyph(cairo_t *cr, DescantGlyph glyph, double x, double y, double space);
