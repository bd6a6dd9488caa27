/* The staff notation of a piece's view. Vertical positions are diatonic steps from the middle line. */
#pragma once

#include "report/plot/piece_layout.h"

/* The width of the clef and signatures, which do not scroll. */
double descant_staff_compute_header_width(const DescantPieceView *view, double space);

/* The step at which @note is written. */
int descant_staff_get_note_step(const DescantPieceLayout *layout, const DescantPieceNote *note);

/* The fractional step of the pitch @midi, in the key at @position_quarters. */
double descant_staff_midi_to_step(const DescantPieceLayout *layout, double position_quarters, double midi);

/* The five lines, the clef and the signatures at the cursor. */
void descant_staff_draw_header(const DescantPieceLayout *layout);

/* The visible notes and rests. */
void descant_staff_draw_notes(const DescantPieceLayout *layout);
