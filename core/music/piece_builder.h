/* Constructs a DescantPiece: create it, add its parts, measures and tempo changes, then finish it. */
#pragma once

#include "music/piece.h"

constexpr uint8_t DESCANT_DEFAULT_VELOCITY = 80;
constexpr uint8_t DESCANT_PROGRAM_CHOIR = 52;

/* Returns: (transfer full) */
[[nodiscard]] DescantPiece *descant_piece_new(void);

/* Returns: (transfer full) (element-type DescantPieceNote) */
[[nodiscard]] GArray *descant_piece_notes_new(void);

/* A GCompareFunc for elements that start with a position, as a double. */
int descant_compare_positions(const void *first, const void *second);

/* Stores the UTF-8 @text as one line of bounded length, without control characters or surrounding spaces.
 * Returns: (transfer none): valid as long as @piece. */
const char *descant_piece_store_text(DescantPiece *piece, const char *text);

/* Gives @note one verse with the syllable @text, and a hyphen if @word_continues. */
void descant_piece_set_lyric(DescantPiece *piece, DescantPieceNote *note, const char *text,
                             bool word_continues);

/* Takes @part's notes (transfer full) and spoken_notes (nullable), sorts them and sets its range. A part
 * without notes is dropped. */
void descant_piece_add_part(DescantPiece *piece, DescantPart part);

/* The clef on which @notes (element-type DescantPieceNote) need the fewest ledger lines. */
DescantClef descant_choose_clef(const GArray *notes);

/* Of two changes at one position, the later call wins. A @bpm outside 1 to 10,000 is ignored. */
void descant_piece_add_tempo(DescantPiece *piece, double position_quarters, double bpm);

/* Sets the start of @measure to the end of the one before. Fails beyond DESCANT_MAX_PIECE_MEASURES. */
[[nodiscard]] bool descant_piece_add_measure(DescantPiece *piece, DescantPieceMeasure measure,
                                             GError **error);

/* Spells every note in the key of its measure, for formats that store no spelling. */
void descant_piece_spell_notes(DescantPiece *piece);

/* The key signature that leaves the fewest accidentals in the parts added so far. */
int descant_piece_estimate_key_fifths(const DescantPiece *piece);

/* Fails if @note_count is beyond DESCANT_MAX_PIECE_NOTES. */
[[nodiscard]] bool descant_check_note_count(size_t note_count, GError **error);

/* Computes the tempo map. Fails if the piece has no notes or exceeds a limit. */
[[nodiscard]] bool descant_piece_finish(DescantPiece *piece, GError **error);
