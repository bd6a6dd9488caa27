/* The largest pitch error that counts as in tune, in each context. */
#pragma once

/* A note of an exercise or a piece, against its target. */
constexpr int DESCANT_EXERCISE_TOLERANCE_CENTS = 20;
/* A note of a held chord, where an error is heard as beating. */
constexpr int DESCANT_CHORD_TOLERANCE_CENTS = 8;
/* The tuner's pitch, against the nearest note. */
constexpr int DESCANT_TUNER_TOLERANCE_CENTS = 10;
