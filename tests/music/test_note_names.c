#include "music/note_names.h"
#include "tests/support/support.h"

static void assert_scale(int tonic, DescantNaming naming, const char *expected)
{
    DescantNotation notation = {440, tonic, naming};
    g_autoptr(GString) names = g_string_new("");
    for (guint degree = 0; degree < 8; degree++) {
        int midi = 60 + tonic + descant_major_degree_to_semitones(degree);
        g_assert_true(descant_is_in_key(&notation, midi));
        g_string_append_printf(names, degree ? " %s" : "%s", descant_format_note_name(&notation, midi).text);
    }
    g_assert_cmpstr(names->str, ==, expected);
}

static void test_scales_are_spelled_for_their_key(void)
{
    assert_scale(1, DESCANT_NAMING_LETTERS, "D♭4 E♭4 F4 G♭4 A♭4 B♭4 C5 D♭5");
    assert_scale(6, DESCANT_NAMING_LETTERS, "F♯4 G♯4 A♯4 B4 C♯5 D♯5 E♯5 F♯5");
    assert_scale(3, DESCANT_NAMING_GERMAN, "Es4 F4 G4 As4 B4 C5 D5 Es5");
    assert_scale(7, DESCANT_NAMING_GERMAN, "G4 A4 H4 C5 D5 E5 Fis5 G5");
    assert_scale(5, DESCANT_NAMING_FIXED_DO, "Fa4 Sol4 La4 Si♭4 Do5 Re5 Mi5 Fa5");
    assert_scale(9, DESCANT_NAMING_MOVABLE_DO, "do re mi fa so la ti do");
}

static void test_note_names_round_trip(void)
{
    for (int tonic = 0; tonic < 12; tonic++)
        for (int midi = 0, parsed_midi; midi < 128; midi++) {
            DescantNotation notation = {440, tonic, DESCANT_NAMING_LETTERS};
            g_assert_true(descant_parse_note(descant_format_note_name(&notation, midi).text, &parsed_midi));
            g_assert_cmpint(parsed_midi, ==, midi);
        }
}

static void test_note_parsing(void)
{
    int value;
    g_assert_true(descant_parse_note("bb3", &value) && value == 58);
    g_assert_true(descant_parse_pitch_class("F#", &value) && value == 6);
    g_assert_true(descant_parse_pitch_class("Cb4", &value) && value == 11);
    const char *const invalid_names[] = {"", "H4", "C44", "C 4", "C##4", "A9", "4", "C\xe2"};
    for (size_t i = 0; i < G_N_ELEMENTS(invalid_names); i++)
        g_assert_false(descant_parse_note(invalid_names[i], &value) ||
                       descant_parse_pitch_class(invalid_names[i], &value));
    g_assert_false(descant_parse_note("C", &value));
}

static void test_baroque_pitch(void)
{
    DescantNotation notation = {415, 0, DESCANT_NAMING_LETTERS};
    g_assert_cmpfloat_with_epsilon(descant_hz_to_tuned_midi(&notation, 830), 81, 1e-9);
    g_assert_cmpfloat_with_epsilon(descant_sounding_to_tuned_midi(&notation, descant_hz_to_midi(415)), 69,
                                   1e-9);
    g_assert_cmpfloat_with_epsilon(descant_tuned_midi_to_hz(&notation, 57), 207.5, 1e-9);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/note-names/scales", test_scales_are_spelled_for_their_key);
    g_test_add_func("/note-names/round-trip", test_note_names_round_trip);
    g_test_add_func("/note-names/parsing", test_note_parsing);
    g_test_add_func("/note-names/baroque-pitch", test_baroque_pitch);
    return g_test_run();
}
