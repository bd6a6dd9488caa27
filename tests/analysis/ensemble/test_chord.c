#include "report/text/rehearsal_text.h"
#include "tests/support/support.h"

static void assert_chord_text(DescantChord chord, DescantTemperament temperament, const char *expected_name,
                              const char *expected_summary)
{
    const DescantChordAnalysis analysis = descant_analyze_chord(&chord, temperament);
    g_autofree char *actual_name = descant_chord_format_name(&analysis, &DESCANT_NOTATION_DEFAULT);
    g_autofree char *actual_summary = descant_chord_format_tuning(&analysis, &DESCANT_NOTATION_DEFAULT);
    g_assert_cmpstr(actual_name, ==, expected_name);
    g_assert_cmpstr(actual_summary, ==, expected_summary);
}

static void test_chord_names(void)
{
    const DescantTemperament equal = DESCANT_TEMPERAMENT_EQUAL;
    assert_chord_text((DescantChord){.count = 3, .midi = {52, 60, 67}}, equal, "C major", "In tune");
    assert_chord_text((DescantChord){.count = 3, .midi = {49, 56, 64}}, equal, "C♯ minor", "In tune");
    assert_chord_text((DescantChord){.count = 4, .midi = {46, 56, 62, 65}}, equal, "B♭ dominant seventh",
                      "In tune");
    assert_chord_text((DescantChord){.count = 2, .midi = {55, 60}}, equal, "Open fifth on C", "In tune");
    assert_chord_text((DescantChord){.count = 3, .midi = {50, 55, 57}}, equal, "D suspended fourth",
                      "In tune");
    assert_chord_text((DescantChord){.count = 3, .midi = {60, 61.2f, 62}}, equal, "C – C♯ – D",
                      "The C♯4 is 20 cents high");

    const DescantChordAnalysis e_major =
        descant_analyze_chord(&(DescantChord){.count = 3, .midi = {52, 56, 59}}, equal);
    const DescantNoteName third = descant_chord_get_note_name(&e_major, 1, &DESCANT_NOTATION_DEFAULT);
    g_assert_cmpstr(third.text, ==, "G♯3");
}

static void test_error_is_attributed_to_outlier_note(void)
{
    const DescantTemperament equal = DESCANT_TEMPERAMENT_EQUAL;
    assert_chord_text((DescantChord){.count = 3, .midi = {48, 55, 64.18f}}, equal, "C major",
                      "The third is 18 cents high");
    assert_chord_text((DescantChord){.count = 3, .midi = {47.75f, 55, 64}}, equal, "C major",
                      "The root is 25 cents low");
    assert_chord_text((DescantChord){.count = 4, .midi = {48, 55, 64, 71.8f}}, equal, "C major",
                      "The C5 is 20 cents low");
}

static void test_just_tuning(void)
{
    const DescantChord tempered = {.count = 3, .midi = {48, 55, 64}},
                       just = {.count = 3, .midi = {48, 55.02f, 63.863f}};
    assert_chord_text(tempered, DESCANT_TEMPERAMENT_JUST, "C major", "The third is 14 cents high");
    assert_chord_text(just, DESCANT_TEMPERAMENT_JUST, "C major", "In tune");
    assert_chord_text(just, DESCANT_TEMPERAMENT_EQUAL, "C major", "The third is 14 cents low");
    g_assert_cmpfloat(descant_chord_compute_max_error_cents(&tempered), <, 1);
    g_assert_cmpfloat(descant_chord_compute_max_error_cents(&just), <, 1);
}

static void test_flat_chord_keeps_name(void)
{
    assert_chord_text((DescantChord){.count = 3, .midi = {47.3f, 54.3f, 63.3f}, .tuning_cents = -60},
                      DESCANT_TEMPERAMENT_EQUAL, "C major", "In tune");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/chord/names", test_chord_names);
    g_test_add_func("/chord/error-is-attributed-to-outlier-note", test_error_is_attributed_to_outlier_note);
    g_test_add_func("/chord/just-tuning", test_just_tuning);
    g_test_add_func("/chord/flat-chord-keeps-name", test_flat_chord_keeps_name);
    return g_test_run();
}
