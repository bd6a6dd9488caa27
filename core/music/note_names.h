/* Note names. Pitches here are tuned MIDI numbers: 69 is A4 at the user's tuning. */
#pragma once

#include <glib.h>

#include "dsp/units.h"

typedef enum {
    DESCANT_NAMING_LETTERS,    /* C4, B♭3 */
    DESCANT_NAMING_GERMAN,     /* C4, B3, H3, Fis4 */
    DESCANT_NAMING_FIXED_DO,   /* Do4, Si♭3 */
    DESCANT_NAMING_MOVABLE_DO, /* do, te, ti: relative to the tonic, with no octave */
} DescantNaming;

typedef struct {
    double a4_hz;
    int tonic; /* semitones above C; the major key that selects sharps or flats */
    DescantNaming naming;
} DescantNotation;

#define DESCANT_NOTATION_DEFAULT ((DescantNotation){DESCANT_STANDARD_A4_HZ, 0, DESCANT_NAMING_LETTERS})

/* Returned by value, so that `descant_format_note_name(...).text` can be an argument. */
typedef struct {
    char text[24];
} DescantNoteName;

/* @sounding_midi is relative to A4 = 440 Hz, as in DescantSungNote. */
static inline double descant_sounding_to_tuned_midi(const DescantNotation *notation, double sounding_midi)
{
    return sounding_midi - 12 * log2(notation->a4_hz / DESCANT_STANDARD_A4_HZ);
}

static inline double descant_hz_to_tuned_midi(const DescantNotation *notation, double hz)
{
    return 69 + 12 * log2(hz / notation->a4_hz);
}

static inline double descant_tuned_midi_to_hz(const DescantNotation *notation, double tuned_midi)
{
    return notation->a4_hz * exp2((tuned_midi - 69) / 12);
}

/* Offset from the nearest note: -50 to 50. */
static inline double descant_compute_cents_offset(double tuned_midi)
{
    return 100 * (tuned_midi - round(tuned_midi));
}

/* 0 to 11, also for a negative @semitones. */
static inline int descant_semitones_to_pitch_class(int semitones)
{
    return (semitones % 12 + 12) % 12;
}

/* With and without the octave number, respectively. */
DescantNoteName descant_format_note_name(const DescantNotation *notation, int midi);
DescantNoteName descant_format_pitch_class_name(const DescantNotation *notation, int midi);

/* Always includes the octave, so movable do falls back to letters. */
DescantNoteName descant_format_absolute_note_name(const DescantNotation *notation, int midi);

/* The name of the tonic; movable do falls back to letters. */
DescantNoteName descant_format_key_name(const DescantNotation *notation);

/* "do", "di", "re"... for the note @semitones above do; translated. Returns: (transfer none) */
const char *descant_get_solfa_name(int semitones);

/* Semitones above do of @degree of the major scale: 0 is do and 7 high do. */
int descant_major_degree_to_semitones(guint degree);
bool descant_is_in_key(const DescantNotation *notation, int midi);

/* Parses "C4", "Bb3", "f♯5". Fails on any other syntax, or outside the MIDI range. */
bool descant_parse_note(const char *text, int *midi);
/* Parses "F#" or "Bb", with or without an octave. */
bool descant_parse_pitch_class(const char *text, int *pitch_class);
