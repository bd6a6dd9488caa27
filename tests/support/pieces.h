/* Assertions on pieces. */
#pragma once

#include "music/piece.h"

/* Parses @data, which must be a valid piece. Returns: (transfer full) */
[[nodiscard]] DescantPiece *test_parse_piece(const void *data, size_t size);

/* Asserts that parsing @data fails with a message that contains @expected. */
void test_assert_piece_is_refused(const void *data, size_t size, const char *expected);

/* Asserts the notes of a part, written as "MIDI@ONSET+DURATION" and separated by spaces. */
void test_assert_part_notes(const DescantPiece *piece, guint part_index, const char *expected);

/* Asserts the syllables of a part, separated by spaces; "_" is a note without one. */
void test_assert_part_lyrics(const DescantPiece *piece, guint part_index, const char *expected);
