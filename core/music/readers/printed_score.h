/* A MusicXML score as it is printed: before repeats are unfolded, ties merged and parts split into lines. */
#pragma once

#include "music/piece.h"
#include "music/readers/measure_order.h"
#include "music/readers/xml.h"

typedef enum : uint8_t {
    DESCANT_EVENT_NOTE,
    DESCANT_EVENT_REST,
    DESCANT_EVENT_PERCUSSION,
    DESCANT_EVENT_TEMPO,
} DescantEventKind;

typedef struct {
    DescantEventKind kind;
    DescantPieceNote note; /* the onset is relative to the measure */
    double bpm;
    int staff_index, voice;
    bool starts_tie, stops_tie;
} DescantPrintedEvent;

typedef struct {
    guint first_event, event_count;
    uint16_t verse_mask; /* bit N is set if any note has a syllable in verse N */
} DescantPartMeasure;

constexpr int DESCANT_MAX_STAVES = 4;

typedef struct {
    const char *name; /* stored in the piece */
    bool is_voice;    /* by its name or sound */
    bool has_lyrics;
    bool is_chord_instrument;
    uint8_t program;
    int staff_count;
    /* The first clef of each staff. */
    bool has_clef[DESCANT_MAX_STAVES];
    DescantClef clefs[DESCANT_MAX_STAVES];
    bool has_octave_transposition;
    GArray *measures; /* (owned) (element-type DescantPartMeasure) */
    GArray *events;   /* (owned) (element-type DescantPrintedEvent) */
} DescantPrintedPart;

/* What all parts share of one measure. */
typedef struct {
    DescantPieceMeasure measure; /* its duration is that of the longest part, without whole-measure rests */
    double rest_quarters;        /* the duration of a whole-measure rest */
    bool has_key, has_time;
    DescantNavigation navigation;
    DescantSigns text_signs; /* jumps that are written only as words or symbols */
} DescantPrintedMeasure;

typedef struct {
    DescantPiece *piece;
    GArray *measures; /* (owned) (element-type DescantPrintedMeasure) */
    GArray *parts;    /* (owned) (element-type DescantPrintedPart) */
} DescantPrintedScore;

/* Appends the part that @score_part declares. @measure_nodes (element-type xmlNode) hold its music. */
void descant_printed_score_read_part(DescantPrintedScore *score, const xmlNode *score_part,
                                     const GPtrArray *measure_nodes);

/* Each reads what its element says about @measure into it. @ending_mask: (inout): the volta that is open. */
void descant_printed_measure_read_barline(DescantPrintedMeasure *measure, const xmlNode *barline,
                                          uint32_t *ending_mask);
void descant_printed_measure_read_sound(DescantPrintedMeasure *measure, const xmlNode *sound);
void descant_printed_measure_read_direction_type(DescantPrintedMeasure *measure,
                                                 const xmlNode *direction_type, DescantPiece *piece);

/* Returns: (transfer full): the signs of each of @measures (element-type DescantPrintedMeasure). */
[[nodiscard]] DescantNavigation *descant_resolve_navigation(const GArray *measures);
