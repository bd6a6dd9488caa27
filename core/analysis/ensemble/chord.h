/* Identifies a sustained chord and the tuning of each note relative to the others. */
#pragma once

#include <stdint.h>

#include "analysis/ensemble/ensemble_tracker.h"

typedef struct {
    DescantSpan span;
    size_t count;                   /* at least 1 */
    float midi[DESCANT_MAX_VOICES]; /* ascending tuned MIDI pitches, as in music/note_names.h */
    float
        tuning_cents; /* the choir's approximate tuning, so that a C that has drifted flat is still named C */
} DescantChord;

typedef enum {
    DESCANT_TEMPERAMENT_EQUAL,
    DESCANT_TEMPERAMENT_JUST,
} DescantTemperament;

typedef enum {
    DESCANT_ROLE_NONE, /* in a chord that has no name */
    DESCANT_ROLE_ROOT,
    DESCANT_ROLE_SECOND,
    DESCANT_ROLE_THIRD,
    DESCANT_ROLE_FOURTH,
    DESCANT_ROLE_FIFTH,
    DESCANT_ROLE_SEVENTH,
} DescantChordRole;

typedef enum : uint8_t {
    DESCANT_CHORD_UNNAMED,
    DESCANT_CHORD_OCTAVES,
    DESCANT_CHORD_OPEN_FIFTH,
    DESCANT_CHORD_MAJOR_THIRD,
    DESCANT_CHORD_MINOR_THIRD,
    DESCANT_CHORD_MAJOR,
    DESCANT_CHORD_MINOR,
    DESCANT_CHORD_DIMINISHED,
    DESCANT_CHORD_AUGMENTED,
    DESCANT_CHORD_SUSPENDED_FOURTH,
    DESCANT_CHORD_SUSPENDED_SECOND,
    DESCANT_CHORD_DOMINANT_SEVENTH,
    DESCANT_CHORD_MINOR_SEVENTH,
    DESCANT_CHORD_MAJOR_SEVENTH,
    DESCANT_CHORD_HALF_DIMINISHED,
    DESCANT_CHORD_DIMINISHED_SEVENTH,
    DESCANT_CHORD_ADDED_SECOND,
    DESCANT_CHORD_SUSPENDED_SEVENTH,
} DescantChordQuality;

typedef struct {
    int midi;
    DescantChordRole role;
    /* Error relative to the other notes of the chord, or for a single note relative to the choir's tuning. */
    float cents;
} DescantChordNote;

typedef struct {
    DescantChordQuality quality;
    bool is_minor; /* it has a minor third */
    int root;      /* a pitch class; that of the bass in a chord that has no name */
    size_t count, worst_index;
    DescantChordNote notes[DESCANT_MAX_VOICES];
} DescantChordAnalysis;

DescantChordAnalysis descant_analyze_chord(const DescantChord *chord, DescantTemperament temperament);

/* Returns the largest absolute note error, in the temperament that minimizes it. */
float descant_chord_compute_max_error_cents(const DescantChord *chord);
