#include "practice/catalog.h"
#include "practice/range.h"
#include "practice/voice_map.h"
#include "tests/support/support.h"

static void assert_step(const DescantExercise *exercise, guint index, float semitones, float start_beats,
                        guint phrase_index)
{
    g_assert_cmpfloat(descant_exercise_get_step(exercise, index)->semitones, ==, semitones);
    g_assert_cmpfloat(descant_exercise_get_step(exercise, index)->start_beats, ==, start_beats);
    g_assert_cmpuint(descant_exercise_get_step(exercise, index)->phrase_index, ==, phrase_index);
}

static void test_parses_text_format(void)
{
    const char *const texts[] = {
        "# A comment\ntitle: Übung: <1>\ntempo: 72.5\ntonic: Bb2\nclimb: yes\n"
        "notes: so_ do:2 - me:0.5 | do':4:swell\nnotes: #4 9\n",
        "\xef\xbb\xbf\r\n  TITLE :Übung: <1> \r\n\r\nTempo:\t72,5\r\nTonic: B♭2\r\nClimb: Yes\r\n"
        "Notes: Sol_\u00a0 Do:2 – ♭3:1/2|do’:swell:4 |\r\nnotes: ♯4 re'",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autofree char *path = test_save_text("major-scale", texts[i]);
        g_autoptr(GError) error = nullptr;
        g_autoptr(DescantExercise) exercise = descant_exercise_load(path, &error);
        g_assert_no_error(error);
        g_assert_cmpstr(exercise->name, ==, "file:major-scale");
        g_assert_cmpstr(exercise->title, ==, "Übung: <1>");
        g_assert_cmpfloat(exercise->tempo_bpm, ==, 72.5);
        g_assert_cmpint(exercise->tonic_midi, ==, 46);
        g_assert_true(exercise->transposes_up);
        g_assert_cmpuint(exercise->steps->len, ==, 6);
        assert_step(exercise, 0, -5, 0, 0);
        assert_step(exercise, 2, 3, 4, 0);
        assert_step(exercise, 3, 12, 0, 1);
        assert_step(exercise, 4, 6, 0, 2);
        assert_step(exercise, 5, 14, 1, 2);
        g_assert_cmpfloat(descant_exercise_get_phrase(exercise, 0).beats, ==, 4.5);
        g_assert_cmpint(descant_exercise_get_step(exercise, 3)->technique, ==, DESCANT_TECHNIQUE_SWELL);
    }
}

static void assert_parse_error(const char *text, const char *expected_message)
{
    g_autoptr(GError) error = nullptr;
    g_assert_null(descant_exercise_parse("x", text, &error));
    assert_contains(error->message, expected_message);
}

static void test_errors_include_line_number(void)
{
    assert_parse_error("title: a\r\n\r\nnotes: do ru mi", "line 3: “ru” is not a note");
    assert_parse_error("notes: do, re, mi", "line 1: “do,” has a comma");
    assert_parse_error("#\nnotes: la si", "line 2: “si” can mean two notes");
    assert_parse_error("notes: do:1/0", "line 1: “1/0” is not a length");
    assert_parse_error("notes: :2", "line 1: “” is not a note");
    assert_parse_error("tempo: 999\nnotes: do", "line 1: “999” is not a tempo");
    assert_parse_error("tempo: 60\ntempo: 70", "line 2: “tempo” is given twice");
    assert_parse_error("notes: do\ntemp: 60", "line 2: “temp” is not a key");
    assert_parse_error("notes: do\nre mi", "line 2: “re mi” needs a key");
    assert_parse_error("\nformat: 2", "line 2: format “2”");
    assert_parse_error("tonic: C7\nnotes: do do'", "line 1: on this tonic");
    assert_parse_error("notes: do__ do''", "line 1: the notes span");
    assert_parse_error("notes: - |", "there are no notes");
    g_autoptr(GString) oversized_text = g_string_new(nullptr);
    for (int i = 0; i <= DESCANT_MAX_STEPS; i++)
        g_string_append(oversized_text, "notes: do\n");
    assert_parse_error(oversized_text->str, "line 201: there are more than 200 notes");
}

static void test_keys_fit_voice_range(void)
{
    const DescantVoiceRange baritone = {45, 64};
    for (guint i = 0; descant_catalog_get_name(i); i++) {
        g_autoptr(DescantExercise) exercise = descant_catalog_load(descant_catalog_get_name(i));
        int min_semitones, max_semitones;
        descant_exercise_get_pitch_range(exercise, &min_semitones, &max_semitones);
        const int tonic = descant_range_choose_tonic(baritone, NAN, exercise, true);
        g_assert_cmpint(tonic + min_semitones, >=, 45);
        g_assert_cmpint(tonic + max_semitones + (int)descant_range_count_keys(baritone, exercise, tonic) - 1,
                        ==, 64);
        g_assert_cmpuint(descant_range_count_keys(baritone, exercise, 70), ==, 1);
        g_assert_cmpint(descant_range_choose_tonic(DESCANT_RANGE_UNKNOWN, NAN, exercise, false), ==, 60);
    }
}

static DescantAnalysisFrame create_sung_frame(float midi, float level_db)
{
    return (DescantAnalysisFrame){
        .sung = true, .center_hz = (float)descant_midi_to_hz(midi), .level_db = level_db};
}

static void test_range_finder_ignores_transients(void)
{
    static const struct {
        float midi;
        int frame_count;
    } segments[] = {{55, 100}, {50, 80}, {45.4f, 80}, {34, 15}, {60, 100},
                    {69, 60},  {81, 20}, {55, 20},    {81, 20}};
    DescantRangeFinder finder = {};
    g_assert_true(
        isnan(descant_range_compute_comfortable(descant_range_finder_get_full_range(&finder)).low_midi));
    for (size_t i = 0; i < G_N_ELEMENTS(segments); i++) {
        const DescantAnalysisFrame frame = create_sung_frame(segments[i].midi, -20);
        for (int k = 0; k < segments[i].frame_count; k++)
            descant_range_finder_add_frame(&finder, &frame);
    }
    const DescantVoiceRange range =
        descant_range_compute_comfortable(descant_range_finder_get_full_range(&finder));
    g_assert_cmpfloat(range.low_midi, ==, 47);
    g_assert_cmpfloat(range.high_midi, ==, 67);
}

static void test_voice_map_round_trips(void)
{
    DescantVoiceMap map = {}, restored;
    const DescantAnalysisFrame frames[] = {
        create_sung_frame(48, -40), create_sung_frame(72, -10), {.center_hz = 1000, .level_db = -20}};
    for (size_t i = 0; i < 30; i++)
        g_assert_cmpint(descant_voice_map_add_frame(&map, &frames[i % 3]), ==, i % 3 < 2);
    g_assert_cmpuint(map.frame_counts[48 - DESCANT_MIN_MIDI][10], ==, 10);
    g_assert_cmpfloat(descant_voice_map_get_range(&map).high_midi, ==, 72);

    g_autoptr(JsonObject) json = descant_voice_map_to_json(&map);
    g_assert_true(descant_voice_map_from_json(&restored, json, nullptr));
    g_assert_cmpmem(&map, sizeof map, &restored, sizeof restored);
    json_object_set_int_member(json, "version", 2);
    g_assert_false(descant_voice_map_from_json(&restored, json, nullptr));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/exercise/format", test_parses_text_format);
    g_test_add_func("/exercise/errors-include-line-number", test_errors_include_line_number);
    g_test_add_func("/range/keys-fit-voice-range", test_keys_fit_voice_range);
    g_test_add_func("/range/finder-ignores-transients", test_range_finder_ignores_transients);
    g_test_add_func("/range/voice-map-round-trips", test_voice_map_round_trips);
    return g_test_run();
}
