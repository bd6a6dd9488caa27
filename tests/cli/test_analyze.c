#include <json-glib/json-glib.h>
#include <unistd.h>

#include "audio/synth_source.h"
#include "base/csv.h"
#include "synth/piano_synth.h"
#include "tests/support/support.h"

/* Saves 0.5 s of silence, then the notes @midi and @midi + 4. Returns: (transfer full): the file's path. */
static char *save_notes(const char *name, float midi, float length_s, float level_db)
{
    DescantVoice voice = descant_get_demo_voice();
    voice.level_db = level_db;
    voice.singers_formant = midi > 60 ? 0.9f : 0.1f;
    const DescantMelodyNote melody[] = {{0, 0.5f}, {midi, length_s}, {midi + 4, length_s}};
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, melody, G_N_ELEMENTS(melody), 1);
    return test_save_audio(name, samples);
}

/* Returns: (transfer full) */
static JsonObject *parse_line(const char *text, guint index)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_assert_cmpuint(index + 1, <, g_strv_length(lines));
    g_autoptr(GError) error = nullptr;
    g_autoptr(JsonNode) node = json_from_string(lines[index], &error);
    g_assert_no_error(error);
    return json_node_dup_object(node);
}

static double get_note_number(JsonObject *result, guint index, const char *key)
{
    return json_object_get_double_member(
        json_array_get_object_element(json_object_get_array_member(result, "notes"), index), key);
}

static void test_json_output(void)
{
    g_autofree char *path = save_notes("a \"take\".wav", 55, 1.5f, -20);
    g_auto(TestProcessResult) run = test_run_cli("analyze", "--json", path);
    g_assert_cmpstr(run.err, ==, "");
    g_autoptr(JsonObject) result = parse_line(run.out, 0);
    g_assert_cmpstr(json_object_get_string_member(result, "file"), ==, path);
    g_assert_cmpfloat(json_object_get_double_member(result, "seconds"), ==, 3.5);
    JsonArray *span = json_array_get_array_element(json_object_get_array_member(result, "sung"), 0);
    g_assert_cmpfloat_with_epsilon(json_array_get_double_element(span, 0), 0.5, 0.1);
    g_assert_cmpfloat_with_epsilon(json_array_get_double_element(span, 1), 3.5, 0.1);
    g_assert_cmpfloat(json_object_get_double_member(result, "male"), >, 0.5);
    g_assert_cmpuint(json_array_get_length(json_object_get_array_member(result, "scale")), ==, 8);
    g_assert_cmpuint(json_object_get_size(json_object_get_object_member(result, "withheld")), ==, 0);
    JsonObject *selected = json_object_get_object_member(result, "selected_hz");
    g_assert_cmpuint(json_array_get_length(json_object_get_array_member(selected, "gender")), >, 0);
    g_assert_cmpuint(json_array_get_length(json_object_get_array_member(result, "notes")), ==, 2);
    g_assert_cmpfloat_with_epsilon(get_note_number(result, 1, "start"), 2, 0.08);
    g_assert_cmpfloat_with_epsilon(get_note_number(result, 1, "midi"), 59, 0.05);
    g_assert_cmpfloat_with_epsilon(get_note_number(result, 1, "vibrato_hz"), 5.5, 0.1);
}

static void test_table_uses_tuning_options(void)
{
    g_autofree char *path = save_notes("low.wav", 56, 1, -20);
    g_auto(TestProcessResult) default_run = test_run_cli("analyze", "--key", "E", path);
    assert_contains(default_run.out, "G♯3 to");
    g_auto(TestProcessResult) baroque_run = test_run_cli("analyze", "--a4", "415,3", "--key", "A", path);
    assert_contains(baroque_run.out, "A3 to C♯4");
    g_auto(TestProcessResult) invalid_a4_run = test_run_cli("analyze", "--a4", "44", path);
    g_assert_cmpint(invalid_a4_run.status, ==, 2);
    g_auto(TestProcessResult) invalid_model_run = test_run_cli("analyze", "--model", path, path);
    g_assert_cmpint(invalid_model_run.status, ==, 1);
}

static void test_output_preserves_file_order(void)
{
    g_autofree char *long_path = save_notes("slow.wav", 50, 6, -20),
                    *short_path = save_notes("quick.wav", 62, 0.5f, -20);
    g_autofree char *missing_path = test_build_path("missing.wav");
    g_setenv("DESCANT_THREADS", "2", TRUE);
    g_auto(TestProcessResult) run =
        test_run_cli("analyze", "--json", long_path, short_path, missing_path, short_path, long_path);
    g_auto(TestProcessResult) single_file_run = test_run_cli("analyze", "--json", long_path);
    g_unsetenv("DESCANT_THREADS");
    g_assert_cmpint(run.status, ==, 1);
    assert_contains(run.err, "missing.wav");
    g_assert_true(g_str_has_prefix(run.out, single_file_run.out) &&
                  g_str_has_suffix(run.out, single_file_run.out));
    g_autoptr(JsonObject) third_result = parse_line(run.out, 2);
    g_assert_cmpstr(json_object_get_string_member(third_result, "file"), ==, short_path);
}

static void test_silence_is_rejected(void)
{
    g_autoptr(GArray) samples = descant_samples_new(DESCANT_RATE_HZ);
    g_autofree char *path = test_save_audio("silence.wav", samples), *pdf = test_build_path("silence.pdf");
    g_auto(TestProcessResult) run = test_run_cli("analyze", "--json", path);
    assert_contains(run.out, "\"sung\":[],\"singer\":null,\"male\":null,\"scale\":null");
    assert_contains(run.out, "\"singer\":\"too quiet\"");
    g_auto(TestProcessResult) report_run = test_run_cli("report", path, path, "-o", pdf);
    g_assert_cmpint(report_run.status, ==, 0);
}

static void test_short_input_is_not_reported_as_quiet(void)
{
    g_autoptr(GArray) samples = descant_samples_new(DESCANT_RATE_HZ / 20);
    descant_piano_add_note(descant_samples_get_data(samples), samples->len, 220, 1, -20);
    g_autofree char *path = test_save_audio("click.wav", samples);
    g_auto(TestProcessResult) run = test_run_cli("analyze", "--json", path);
    assert_contains(run.out, "\"singer\":\"not singing\"");
}

static void test_scale_prediction_bypasses_gate(void)
{
    g_autoptr(GArray) samples = descant_samples_new(DESCANT_RATE_HZ);
    descant_piano_add_note(descant_samples_get_data(samples), samples->len, descant_midi_to_hz(67), 1, -20);
    g_autofree char *path = test_save_audio("piano.wav", samples);
    g_auto(TestProcessResult) run = test_run_cli("analyze", path);
    assert_contains(run.out, "  so ");
    g_assert_null(strstr(run.out, "G4"));
}

static void test_clipped_and_truncated_files_warn(void)
{
    g_autofree char *clipped_path = save_notes("loud.wav", 55, 1, 0),
                    *truncated_path = save_notes("cut.wav", 55, 1, -20);
    g_assert_cmpint(truncate(truncated_path, 200000), ==, 0);
    g_auto(TestProcessResult) run = test_run_cli("analyze", "--json", clipped_path, truncated_path);
    g_assert_cmpint(run.status, ==, 0);
    assert_contains(run.err, "loud.wav: the sound is clipping");
    assert_contains(run.err, "cut.wav: ");
    for (guint i = 0; i < 2; i++) {
        g_autoptr(JsonObject) result = parse_line(run.out, i);
        g_assert_cmpuint(json_array_get_length(json_object_get_array_member(result, "warnings")), ==, 1);
    }
}

/* Runs `report` with up to three @arguments. Returns: (transfer full): the contents of the output file. */
static char *run_report(const char *name, const char *const arguments[3])
{
    g_autofree char *output = test_build_path(name);
    g_auto(TestProcessResult) run =
        test_run_cli("report", "--force", "-o", output, arguments[0], arguments[1], arguments[2]);
    g_assert_cmpstr(run.err, ==, "");
    g_assert_cmpint(run.status, ==, 0);
    char *bytes;
    g_assert_true(g_file_get_contents(output, &bytes, nullptr, nullptr));
    return bytes;
}

static void test_report_formats(void)
{
    g_autofree char *a = save_notes("=a.wav", 55, 1, -20), *b = save_notes("b, \"best\".wav", 62, 1, -30);
    static const char *const formats[][2] = {
        {"out.PDF", "%PDF"}, {"out.png", "\x89PNG"}, {"out.svg", "<?xml"}};
    const char *const argument_sets[][3] = {{a}, {a, b, "--spectrum"}, {a, "--rehearsal"}};
    for (size_t i = 0; i < G_N_ELEMENTS(formats) * G_N_ELEMENTS(argument_sets); i++) {
        g_autofree char *bytes = run_report(formats[i % 3][0], argument_sets[i / 3]);
        g_assert_true(g_str_has_prefix(bytes, formats[i % 3][1]));
    }

    g_autofree char *notes_csv = run_report("notes.csv", argument_sets[0]),
                    *comparison_csv = run_report("both.csv", argument_sets[1]);
    g_autofree char *rehearsal_csv = run_report("rehearsal.csv", argument_sets[2]);
    assert_contains(notes_csv, "\n\"B3\",1.");
    assert_contains(rehearsal_csv, "kind,start_s");
    g_autoptr(GPtrArray) rows = descant_csv_parse(comparison_csv, ',', nullptr);
    char **header = rows->pdata[0];
    g_assert_false(g_str_has_prefix(header[1], "="));
    g_assert_cmpstr(header[2], ==, "b, \"best\".wav");
    const char *level = strstr(comparison_csv, "\nlevel_db,");
    g_auto(GStrv) cells = g_strsplit_set(level + 1, ",\n", 5);
    g_assert_cmpfloat_with_epsilon(g_ascii_strtod(cells[3], nullptr), -10, 1);
}

static void test_report_failures(void)
{
    g_autofree char *take_path = save_notes("take.wav", 55, 0.5f, -20),
                    *invalid_path = g_build_filename(take_path, "such.pdf", nullptr);
    g_autofree char *existing_path = test_save_text("kept.csv", "earlier"), *text = nullptr;
    g_auto(TestProcessResult) overwrite_input_run = test_run_cli("report", take_path, "-o", take_path);
    g_assert_cmpint(overwrite_input_run.status, ==, 2);
    g_auto(TestProcessResult) missing_directory_run = test_run_cli("report", take_path, "-o", invalid_path);
    assert_contains(missing_directory_run.err, "such.pdf: it cannot be written");
    g_auto(TestProcessResult) missing_input_run =
        test_run_cli("report", take_path, invalid_path, "-o", existing_path, "--force");
    g_assert_cmpint(missing_input_run.status, ==, 1);
    g_auto(TestProcessResult) no_force_run = test_run_cli("report", take_path, "-o", existing_path);
    g_assert_cmpint(no_force_run.status, ==, 1);
    assert_contains(no_force_run.err, "kept.csv: the file exists; --force");
    g_assert_true(g_file_get_contents(existing_path, &text, nullptr, nullptr));
    g_assert_cmpstr(text, ==, "earlier");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/analyze/json", test_json_output);
    g_test_add_func("/analyze/tuning", test_table_uses_tuning_options);
    g_test_add_func("/analyze/many-files", test_output_preserves_file_order);
    g_test_add_func("/analyze/silence", test_silence_is_rejected);
    g_test_add_func("/analyze/short", test_short_input_is_not_reported_as_quiet);
    g_test_add_func("/analyze/scale-bypasses-gate", test_scale_prediction_bypasses_gate);
    g_test_add_func("/analyze/clipped-and-truncated", test_clipped_and_truncated_files_warn);
    g_test_add_func("/report/formats", test_report_formats);
    g_test_add_func("/report/failures", test_report_failures);
    return g_test_run();
}
