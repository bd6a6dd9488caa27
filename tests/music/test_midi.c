#include "music/readers/piece_file.h"
#include "tests/support/pieces.h"
#include "tests/support/support.h"

/* Returns: (transfer full): a format 0 file with four ticks to a quarter note. */
static GByteArray *create_file(const uint8_t *events, size_t size)
{
    const uint8_t header[] = {'M', 'T', 'h', 'd', 0,   0,   0,   6, 0, 0, 0,
                              1,   0,   4,   'M', 'T', 'r', 'k', 0, 0, 0, (uint8_t)size};
    return g_byte_array_append(g_byte_array_append(g_byte_array_new(), header, sizeof header), events,
                               (guint)size);
}

/* Returns: (transfer full) */
static DescantPiece *parse_events(const uint8_t *events, size_t size)
{
    g_autoptr(GByteArray) file = create_file(events, size);
    return test_parse_piece(file->data, file->len);
}

static void test_tracks_lyrics_and_signatures(void)
{
    g_autoptr(DescantPiece) piece =
        descant_piece_load(g_test_get_filename(G_TEST_DIST, "fuzz", "seeds", "score.mid", nullptr), nullptr);
    g_assert_nonnull(piece);
    g_assert_cmpstr(piece->title, ==, "Seed");
    g_assert_cmpuint(piece->parts->len, ==, 2);
    test_assert_part_notes(piece, 0, "70@0+1 69@1+1");
    test_assert_part_notes(piece, 1, "70@0+1 65@1+1");
    test_assert_part_lyrics(piece, 1, "Sing- ing");
    g_assert_cmpint(descant_part_get_note(descant_piece_get_part(piece, 0), 0)->spelling.alter, ==, -1);
    g_assert_cmpuint(piece->percussion_notes->len, ==, 1);
    g_assert_cmpuint(descant_piece_get_measure(piece, 0)->beat_count, ==, 3);
    g_assert_cmpfloat(descant_piece_quarters_to_seconds(piece, 2), ==, 2);
}

static void test_overlapping_notes_of_one_pitch(void)
{
    /* The second note starts before the first is released, and the third has no length. */
    static const uint8_t events[] = {4, 0x90, 60, 80, 4, 60, 80, 1, 60, 0, 3, 60, 0, 0, 62, 80, 0, 62, 0};
    g_autoptr(DescantPiece) piece = parse_events(events, sizeof events);
    test_assert_part_notes(piece, 0, "60@1+1 60@2+1 62@3+0.125");
}

static void test_channels_are_parts(void)
{
    static const uint8_t events[] = {0, 0x90, 72, 80, 0, 0x91, 48, 80, 4, 0x80, 72, 0, 4, 0x81, 48, 0};
    g_autoptr(DescantPiece) piece = parse_events(events, sizeof events);
    test_assert_part_notes(piece, 0, "72@0+1");
    test_assert_part_notes(piece, 1, "48@0+2");
    g_assert_cmpint(descant_piece_get_part(piece, 1)->clef, ==, DESCANT_CLEF_BASS);
}

static void test_held_voice_above_moving_voice(void)
{
    static const uint8_t events[] = {0, 0x90, 72, 80, 4, 64, 80, 4, 64, 0, 0, 65, 80, 4, 65, 0, 0, 72, 0};
    g_autoptr(DescantPiece) piece = parse_events(events, sizeof events);
    test_assert_part_notes(piece, 0, "72@0+3");
    test_assert_part_notes(piece, 1, "64@1+1 65@2+1");
}

static void test_damaged_files_are_refused(void)
{
    static const uint8_t events[] = {0, 0x90, 60, 80, 4, 60, 0};
    g_autoptr(GByteArray) file = create_file(events, sizeof events);
    test_assert_piece_is_refused(file->data, file->len - 1, "track 1");
    test_assert_piece_is_refused(file->data, 10, "header");

    static const uint8_t endless[] = {0, 0x90, 60, 80, 0xff, 0xff, 0xff, 0x7f, 60, 0};
    g_autoptr(GByteArray) endless_file = create_file(endless, sizeof endless);
    test_assert_piece_is_refused(endless_file->data, endless_file->len, "20000 measures");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/midi/tracks-lyrics-and-signatures", test_tracks_lyrics_and_signatures);
    g_test_add_func("/midi/overlapping-notes", test_overlapping_notes_of_one_pitch);
    g_test_add_func("/midi/channels", test_channels_are_parts);
    g_test_add_func("/midi/held-voice", test_held_voice_above_moving_voice);
    g_test_add_func("/midi/damaged-files", test_damaged_files_are_refused);
    return g_test_run();
}
