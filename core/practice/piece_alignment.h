/* Finds what was sung for each written note of a piece. */
#pragma once

#include "practice/piece_assessment.h"

/* Sets the sung_note of each note of @assessment that was sung, whose target_midi must be set.
 * @expected_spans: (out) (array length=note_count): the attempt's, or else those at the singer's own tempo.
 * Returns the global offset of the singing above the targets, in semitones. */
float descant_align_piece(const DescantPieceAttempt *attempt, DescantAssessment *assessment,
                          DescantSpan *expected_spans);
