/* Written music: parts, measures and a tempo map, with repeats and jumps unfolded and ties merged. Positions
 * are in quarter notes from the start of the first measure. A finished piece is immutable, so threads may
 * share it. */
#pragma once

#include <glib.h>

#include "music/spelling.h"

constexpr int DESCANT_MAX_PIECE_PARTS = 256;
constexpr int DESCANT_MAX_PIECE_NOTES = 500'000;
constexpr int DESCANT_MAX_PIECE_MEASURES = 20'000;
constexpr int DESCANT_MAX_PIECE_HOURS = 12;
constexpr int DESCANT_MAX_VERSES = 16;
constexpr double DESCANT_DEFAULT_PIECE_BPM = 100;
/* Positions closer than this are equal. */
constexpr double DESCANT_QUARTERS_EPSILON = 1e-6;

typedef struct {
    double onset_quarters, duration_quarters;
    int midi;                 /* the sounding pitch; for percussion, the General MIDI key */
    DescantSpelling spelling; /* of the sounding pitch */
    uint8_t velocity;         /* 1 to 127 */
    uint8_t verse_index;      /* the verse that is sung on this pass through the measure */
    uint8_t verse_count;
    /* (array length=verse_count) (nullable): read with descant_piece_note_get_lyric(). */
    const char *const *lyrics;
} DescantPieceNote;

typedef enum : uint8_t {
    DESCANT_CLEF_TREBLE,
    DESCANT_CLEF_TREBLE_OCTAVE_DOWN, /* a tenor's: written an octave above the sounding pitch */
    DESCANT_CLEF_BASS,
} DescantClef;

typedef enum : uint8_t {
    DESCANT_PART_VOICE,         /* one line that has lyrics, or a voice's name or sound */
    DESCANT_PART_LINE,          /* any other single line; it can be sung */
    DESCANT_PART_ACCOMPANIMENT, /* polyphonic */
} DescantPartKind;

typedef struct {
    const char *name; /* one line of plain text; empty if the file gives none */
    /* From 1, top down, if one staff or track was split into several lines with this name; otherwise 0. */
    guint line_number;
    DescantPartKind kind;
    DescantClef clef;
    uint8_t program;         /* General MIDI, from 0 */
    int low_midi, high_midi; /* the range of @notes */
    GArray *notes;           /* (owned) (element-type DescantPieceNote): by onset; never empty */
    GArray *spoken_notes;    /* (owned) (element-type DescantPieceNote): lyrics that have no pitch to sing */
} DescantPart;

typedef struct {
    double start_quarters, duration_quarters;
    double pickup_quarters;     /* the beats that are missing before the start of an incomplete measure */
    const char *number;         /* as printed */
    const char *rehearsal_mark; /* (nullable) */
    guint printed_index;        /* shared by all passes through one printed measure */
    /* The time signature. Both are 0 in unmetered music, whose measures are its phrases. */
    uint8_t beat_count, beat_type;
    int8_t key_fifths; /* sharps, or flats if negative */
} DescantPieceMeasure;

typedef struct {
    double position_quarters;
    double bpm;    /* quarter notes per minute */
    double time_s; /* set by descant_piece_finish() */
} DescantTempoChange;

typedef struct {
    const char *title, *composer; /* plain text; may be empty */
    GArray *parts;                /* (owned) (element-type DescantPart): in file order; never empty */
    GArray *percussion_notes;     /* (owned) (element-type DescantPieceNote): by onset */
    GArray *measures;             /* (owned) (element-type DescantPieceMeasure): contiguous, from 0 */
    GArray *tempo_changes;        /* (owned) (element-type DescantTempoChange): the first is at 0 */
    double duration_quarters;
    /* (nullable): the file name, without any directory, of a recording that accompanies the piece. */
    const char *audio_name;
    double audio_offset_s;  /* the time in that recording of position 0 */
    GStringChunk *strings;  /* (owned): holds all text above */
    GPtrArray *lyric_lists; /* (owned): holds the notes' lyrics arrays */
} DescantPiece;

DescantPiece *descant_piece_ref(DescantPiece *piece);
void descant_piece_unref(DescantPiece *piece);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantPiece, descant_piece_unref)

/* Each returns: (transfer none) */
static inline const DescantPart *descant_piece_get_part(const DescantPiece *piece, guint index)
{
    return &g_array_index(piece->parts, DescantPart, index);
}

static inline const DescantPieceMeasure *descant_piece_get_measure(const DescantPiece *piece, guint index)
{
    return &g_array_index(piece->measures, DescantPieceMeasure, index);
}

static inline const DescantPieceNote *descant_part_get_note(const DescantPart *part, guint index)
{
    return &g_array_index(part->notes, DescantPieceNote, index);
}

/* The syllable of the verse @verse_offset after the one of this pass, or of the last verse if there are
 * fewer. It ends in a hyphen if the word continues, and is empty in a melisma. Returns: (transfer none) */
const char *descant_piece_note_get_lyric(const DescantPieceNote *note, guint verse_offset);

/* Both extrapolate before the start and after the end. */
double descant_piece_quarters_to_seconds(const DescantPiece *piece, double position_quarters);
double descant_piece_seconds_to_quarters(const DescantPiece *piece, double time_s);

/* The index of the measure that contains @position_quarters, or of the nearest one. */
guint descant_piece_find_measure(const DescantPiece *piece, double position_quarters);

/* The fractional beat, from 1, in units of the time signature's denominator; quarter notes in unmetered
 * music. */
double descant_piece_measure_get_beat(const DescantPieceMeasure *measure, double position_quarters);
