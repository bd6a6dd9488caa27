/* Splits the voices and chords of one staff or track into single lines that can be sung. */
#pragma once

#include "music/piece.h"

constexpr int DESCANT_MAX_LINES = 4;

typedef struct {
    DescantPieceNote note;
    int voice;    /* a lower number is a higher line; notes of one voice are ordered by pitch */
    bool is_rest; /* a rest keeps its line from doubling another voice */
} DescantVoiceEvent;

/* Splits @events (element-type DescantVoiceEvent), which it sorts. Where fewer voices sound than there are
 * lines, neighboring lines share a note. Notes that overlap by less than @tolerance_quarters are consecutive.
 * Returns: (transfer full) (nullable) (element-type GArray<DescantPieceNote>): the lines from the top down,
 * or nullptr if more than @max_line_count notes sound at once. */
[[nodiscard]] GPtrArray *descant_split_lines(GArray *events, guint max_line_count, double tolerance_quarters);

/* Appends the notes among @events to @notes (element-type DescantPieceNote), unsplit. */
void descant_append_event_notes(GArray *notes, const GArray *events);

/* If @piece has only accompaniment, as a keyboard arrangement does, adds its top line as a first part to
 * sing. */
void descant_ensure_singable_part(DescantPiece *piece);

/* Whether @name (a part's name or a MusicXML sound) names a voice, in English, German, French, Italian or
 * Latin. */
bool descant_is_voice_name(const char *name);
/* The same for an instrument that plays chords. */
bool descant_is_chord_instrument_name(const char *name);
