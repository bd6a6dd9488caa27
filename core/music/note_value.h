/* The written value of a duration. */
#pragma once

#include "music/piece.h"

typedef struct {
    int exponent; /* the plain value lasts 2^exponent quarter notes: 2 for a whole note, -3 for a
                     thirty-second */
    bool is_dotted, is_triplet;
    double quarters;
} DescantNoteValue;

/* The value that lasts @duration_quarters, or else the longest one within it; at least a thirty-second. */
DescantNoteValue descant_find_note_value(double duration_quarters);

/* Notated positions are unchanged. Played ones, as in MIDI files, move to the nearest sixteenth or triplet
 * eighth. */
double descant_quantize_position(double position_quarters);

/* The quantized end of the note at @index. A played note is released early, so it is written up to the next
 * one. */
double descant_part_get_written_end_quarters(const DescantPart *part, guint index);
