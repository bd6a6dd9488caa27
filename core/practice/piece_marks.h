/* What is drawn over the notes of a piece. */
#pragma once

#include "practice/assessment.h"

typedef struct {
    double position_quarters;
    float midi; /* tuned MIDI pitch in any octave; NaN where nothing is sung */
} DescantPieceTracePoint;

typedef struct {
    bool is_assessed;
    DescantNoteOutcome outcome;
} DescantPieceNoteMark;
