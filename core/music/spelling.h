/* How a pitch is written on a staff. */
#pragma once

#include <stdint.h>

typedef struct {
    int8_t step;   /* 0 for C to 6 for B */
    int8_t alter;  /* in semitones: -1 is flat */
    int8_t octave; /* 4 for the octave from middle C */
} DescantSpelling;

int descant_spelling_to_midi(DescantSpelling spelling);

/* The usual spelling of @midi in the key with @key_fifths sharps, or flats if negative. */
DescantSpelling descant_spell_in_key(int midi, int key_fifths);

/* The alteration that the key signature gives @step: -1, 0 or 1. */
int descant_key_get_alter(int key_fifths, int step);

/* The key signature @semitones higher, with at most six sharps or flats unless the interval is whole octaves.
 */
int descant_transpose_key(int key_fifths, int semitones);

/* Transposes @spelling, in the key @key_fifths, by the same interval as its key. */
DescantSpelling descant_transpose_spelling(DescantSpelling spelling, int key_fifths, int semitones);
