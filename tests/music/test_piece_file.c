/* Format detection, UltraStar songs and spelling. */
#include <stdio.h>
#include <unistd.h>

#include "music/readers/piece_file.h"
#include "tests/support/pieces.h"
#include "tests/support/support.h"

static void test_ultrastar_duet(void)
{
    g_autoptr(DescantPiece) piece = descant_piece_load(
        g_test_get_filename(G_TEST_DIST, "fuzz", "seeds", "ultrastar.txt", nullptr), nullptr);
    g_assert_nonnull(piece);
    test_assert_part_notes(piece, 0, "60@0+1 62@1+1 59@4+1");
    test_assert_part_lyrics(piece, 0, "Sing- ing _");
    test_assert_part_notes(piece, 1, "67@4+2");
    g_assert_cmpstr(descant_piece_get_part(piece, 1)->name, ==, "Bo");
    g_assert_cmpuint(descant_piece_get_part(piece, 0)->spoken_notes->len, ==, 1);
    g_assert_cmpuint(piece->measures->len, ==, 2);
    g_assert_cmpfloat(piece->audio_offset_s, ==, 0.5);
    g_assert_cmpfloat_with_epsilon(descant_piece_quarters_to_seconds(piece, 6), 5 * 60 / 120.5 + 0.6, 1e-9);
}

static void test_ultrastar_as_saved_on_windows(void)
{
    static const char text[] =
        "#TITLE:Gr\xfc\xdf"
        "e\r\n#RELATIVE:YES\r\n#BPM:100\r\n\r\n: 0 4 0 a \r\n- 6 8\r\n:\t2\t2\t-3\tb\r\n";
    g_autoptr(DescantPiece) piece = test_parse_piece(text, strlen(text));
    g_assert_cmpstr(piece->title, ==, "Grüße");
    test_assert_part_notes(piece, 0, "60@0+1 57@2.5+0.5");

    static const char invalid[] = "#BPM:100\n: 0 4 0 a\n\n: 4 x 0 b\n";
    test_assert_piece_is_refused(invalid, strlen(invalid), "line 4");
}

static void test_audio_stays_in_the_song_directory(void)
{
    g_autofree char *directory = test_build_path("song"), *outside_path = test_save_text("voice.ogg", "x");
    g_assert_cmpint(g_mkdir_with_parents(directory, 0700), ==, 0);
    g_autofree char *song_path =
        test_save_text("song/song.txt", "#MP3:..\\Voice.ogg\n#BPM:100\n: 0 4 0 a\nE\n");
    g_autoptr(DescantPiece) piece = descant_piece_load(directory, nullptr);
    g_assert_cmpstr(piece->title, ==, "song");
    g_assert_null(descant_piece_find_audio(piece, song_path));

    g_autofree char *inside_path = test_build_path("song/voice.ogg");
    g_assert_cmpint(symlink(outside_path, inside_path), ==, 0);
    g_assert_null(descant_piece_find_audio(piece, song_path));

    g_assert_cmpint(rename(outside_path, inside_path), ==, 0);
    g_autofree char *found_path = descant_piece_find_audio(piece, directory);
    g_assert_cmpstr(found_path, ==, inside_path);
}

static void test_other_formats(void)
{
    test_assert_piece_is_refused("%PDF-1.7", 8, "MusicXML, MIDI or UltraStar");
    g_autofree char *exercise_path = test_save_text("scale.txt", "# A scale\nnotes: do re mi\n");
    g_assert_false(descant_is_piece_file(exercise_path));
    g_assert_true(
        descant_is_piece_file(g_test_get_filename(G_TEST_DIST, "fuzz", "seeds", "score.mxl", nullptr)));
}

static void test_spelling(void)
{
    for (int key_fifths = -7; key_fifths <= 7; key_fifths++) {
        int diatonic_count = 0;
        for (int midi = 0; midi < 120; midi++) {
            const DescantSpelling spelling = descant_spell_in_key(midi, key_fifths);
            g_assert_cmpint(descant_spelling_to_midi(spelling), ==, midi);
            diatonic_count += spelling.alter == descant_key_get_alter(key_fifths, spelling.step);
        }
        g_assert_cmpint(diatonic_count, ==, 7 * 10);
    }
    g_assert_cmpint(descant_spell_in_key(66, 1).step, ==, 3);
    g_assert_cmpint(descant_spell_in_key(66, -5).step, ==, 4);
}

static void test_command_line(void)
{
    const char *path = g_test_get_filename(G_TEST_DIST, "fuzz", "seeds", "score.musicxml", nullptr);
    g_auto(TestProcessResult) json = test_run_cli("piece", "--json", path);
    assert_contains(json.out, "\"name\":\"Alto\"");
    assert_contains(json.out, "\"onset_quarters\":7.000000,\"duration_quarters\":2.000000,\"midi\":67");
    g_auto(TestProcessResult) table = test_run_cli("piece", path);
    assert_contains(table.out, "D4 to B4");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/piece-file/ultrastar-duet", test_ultrastar_duet);
    g_test_add_func("/piece-file/ultrastar-from-windows", test_ultrastar_as_saved_on_windows);
    g_test_add_func("/piece-file/audio-directory", test_audio_stays_in_the_song_directory);
    g_test_add_func("/piece-file/other-formats", test_other_formats);
    g_test_add_func("/piece-file/spelling", test_spelling);
    g_test_add_func("/piece-file/command-line", test_command_line);
    return g_test_run();
}
