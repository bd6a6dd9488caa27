#include "tests/support/pieces.h"

#include "music/readers/piece_file.h"
#include "tests/support/support.h"

DescantPiece *test_parse_piece(const void *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GError) error = nullptr;
    DescantPiece *piece = descant_piece_parse(bytes, &error);
    g_assert_no_error(error);
    return piece;
}

void test_assert_piece_is_refused(const void *data, size_t size, const char *expected)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantPiece) piece = descant_piece_parse(bytes, &error);
    g_assert_null(piece);
    assert_contains(error->message, expected);
}

void test_assert_part_notes(const DescantPiece *piece, guint part_index, const char *expected)
{
    g_assert_cmpuint(part_index, <, piece->parts->len);
    const DescantPart *part = descant_piece_get_part(piece, part_index);
    g_autoptr(GString) actual = g_string_new(nullptr);
    for (guint i = 0; i < part->notes->len; i++) {
        const DescantPieceNote *note = descant_part_get_note(part, i);
        g_string_append_printf(actual, "%s%d@%.3g+%.3g", i > 0 ? " " : "", note->midi, note->onset_quarters,
                               note->duration_quarters);
    }
    g_assert_cmpstr(actual->str, ==, expected);
}

void test_assert_part_lyrics(const DescantPiece *piece, guint part_index, const char *expected)
{
    g_assert_cmpuint(part_index, <, piece->parts->len);
    const DescantPart *part = descant_piece_get_part(piece, part_index);
    g_autoptr(GString) actual = g_string_new(nullptr);
    for (guint i = 0; i < part->notes->len; i++) {
        const char *lyric = descant_piece_note_get_lyric(descant_part_get_note(part, i), 0);
        g_string_append_printf(actual, "%s%s", i > 0 ? " " : "", *lyric ? lyric : "_");
    }
    g_assert_cmpstr(actual->str, ==, expected);
}
