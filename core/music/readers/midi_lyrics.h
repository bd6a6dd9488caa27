/* Attaches the lyric events of a MIDI file to its parts. */
#pragma once

#include "music/piece.h"

typedef struct {
    double position_quarters;
    char *text; /* (owned): a line break is a leading space */
} DescantMidiSyllable;

/* Returns: (transfer full) (element-type DescantMidiSyllable) */
[[nodiscard]] GArray *descant_midi_syllables_new(void);

/* Whether text events are lyrics, as in karaoke files, rather than comments. */
bool descant_are_syllables(const GArray *texts);

/* The fraction of @syllables that start with one of @notes (element-type DescantPieceNote), less a small
 * penalty for notes without a syllable. Both are in order. */
double descant_compute_lyric_match(const GArray *syllables, const GArray *notes);

void descant_attach_lyrics(DescantPiece *piece, const GArray *syllables, GArray *notes);
