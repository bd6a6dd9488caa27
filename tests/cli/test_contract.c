/* Tests the CLI behavior that other programs depend on. */

#include "base/json.h"
#include "tests/support/microphone.h"
#include "tests/support/support.h"

/* Returns: (transfer full) (element-type JsonObject) */
static GPtrArray *parse_lines(const char *text)
{
    GPtrArray *objects = g_ptr_array_new_with_free_func((GDestroyNotify)json_object_unref);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_autoptr(GError) error = nullptr;
        g_autoptr(JsonNode) node = json_from_string(*line, &error);
        g_assert_no_error(error);
        g_ptr_array_add(objects, json_node_dup_object(node));
    }
    return objects;
}

static char *save_note(const char *name, double length_s)
{
    DescantVoice voice = descant_voice_get_default(196);
    voice.vibrato_cents = 30;
    voice.pitch_noise_cents = 4;
    voice.breathiness = 0.2f;
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, length_s, 1);
    return test_save_audio(name, samples);
}

static double compute_mean(const GPtrArray *lines, const char *key)
{
    double sum = 0, value = 0;
    guint count = 0;
    for (guint i = 0; i < lines->len; i++) {
        if (descant_json_get_number(lines->pdata[i], key, 1e-9, 1e4, &value, nullptr)) {
            sum += value;
            count++;
        }
    }
    g_assert_cmpuint(count, >, lines->len / 4);
    return sum / count;
}

/* Plays @path after `listen` has started, so that the whole file is captured. Returns: (transfer full):
 * its stdout. */
static char *run_listen(TestMicrophone *microphone, const char *path)
{
    g_autoptr(GSubprocess) process =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE, nullptr,
                         g_getenv("DESCANT_CLI"), "listen", "--json", "--seconds", "8", nullptr);
    char first_byte[2] = "";
    g_assert_cmpint(
        g_input_stream_read(g_subprocess_get_stdout_pipe(process), first_byte, 1, nullptr, nullptr), ==, 1);
    test_microphone_play_file(microphone, path);
    g_autofree char *remaining_output = nullptr, *error_output = nullptr;
    g_assert_true(
        g_subprocess_communicate_utf8(process, nullptr, nullptr, &remaining_output, &error_output, nullptr));
    g_assert_true(g_subprocess_get_successful(process));
    g_assert_cmpstr(error_output, ==, "");
    return g_strconcat(first_byte, remaining_output, nullptr);
}

static void test_listen_matches_analyze(void)
{
    g_autofree char *path = save_note("g3.wav", 6);
    g_auto(TestProcessResult) analyze_run = test_run_cli("analyze", "--json", path);
    g_autoptr(GPtrArray) file_results = parse_lines(analyze_run.out);
    g_autoptr(TestMicrophone) microphone = test_microphone_start(44100, 1);
    g_auto(TestProcessResult) devices_run = test_run_cli("devices", "--json");
    assert_contains(devices_run.out, "{\"name\":\"mic.monitor\",\"label\":\"Monitor of "
                                     "mic\",\"rate_hz\":44100,\"channels\":1,\"default\":true}");

    g_autofree char *listen_output = run_listen(microphone, path);
    g_autoptr(GPtrArray) lines = parse_lines(listen_output);
    g_assert_cmpuint(lines->len, ==, 80);
    g_assert_cmpfloat(json_object_get_double_member(lines->pdata[79], "time"), ==, 8);
    g_assert_cmpfloat_with_epsilon(compute_mean(lines, "f0_hz"), 196, 1);
    g_assert_cmpfloat_with_epsilon(compute_mean(lines, "singer"), compute_mean(file_results, "singer"), 0.05);
    g_assert_cmpfloat_with_epsilon(compute_mean(lines, "singer_tone"),
                                   compute_mean(file_results, "singer_tone"), 0.05);
    JsonObject *file_result = file_results->pdata[0];
    g_assert_cmpfloat_with_epsilon(json_object_get_double_member(file_result, "singer_tone") +
                                       json_object_get_double_member(file_result, "singer_vibrato"),
                                   json_object_get_double_member(file_result, "singer"), 2e-4);
    /* The live value approaches the file's as the evidence accumulates. */
    g_assert_cmpfloat_with_epsilon(json_object_get_double_member(lines->pdata[55], "male"),
                                   compute_mean(file_results, "male"), 0.05);
    float live_scale[8], file_scale[8];
    g_assert_true(descant_json_get_floats(lines->pdata[45], "scale", live_scale, 8, nullptr));
    g_assert_true(descant_json_get_floats(file_results->pdata[0], "scale", file_scale, 8, nullptr));
    g_assert_cmpfloat(live_scale[4], >, 0.5);
    g_assert_cmpfloat_with_epsilon(live_scale[4], file_scale[4], 0.05);

    g_auto(TestProcessResult) unknown_input_run = test_run_cli("listen", "--input", "nowhere");
    g_assert_cmpint(unknown_input_run.status, ==, 1);
    assert_contains(unknown_input_run.err, "no such input");
}

static void test_invalid_files_print_one_error_line(void)
{
    g_autofree char *missing_path = test_build_path("missing.wav"),
                    *empty_path = test_save_text("empty.wav", "");
    g_autofree char *text = test_save_text("text.wav", "la la la\n"),
                    *valid_path = save_note("good.wav", 0.5);
    const char *const commands[] = {"analyze", "pitch", "detect", "choir"}, *const paths[] = {missing_path,
                                                                                              empty_path,
                                                                                              text};
    for (size_t i = 0; i < G_N_ELEMENTS(commands) * G_N_ELEMENTS(paths); i++) {
        const char *path = paths[i % G_N_ELEMENTS(paths)];
        g_auto(TestProcessResult) run = test_run_cli(commands[i / G_N_ELEMENTS(paths)], path);
        g_assert_cmpint(run.status, ==, 1);
        g_assert_cmpstr(run.out, ==, "");
        assert_contains(run.err, path);
        g_assert_cmpstr(strchr(run.err, '\n'), ==, "\n");
    }
    g_auto(TestProcessResult) mixed_run = test_run_cli("analyze", "--json", missing_path, valid_path);
    g_autoptr(GPtrArray) lines = parse_lines(mixed_run.out);
    g_assert_cmpint(mixed_run.status, ==, 1);
    g_assert_cmpstr(json_object_get_string_member(lines->pdata[lines->len - 1], "file"), ==, valid_path);
}

static void test_usage_errors(void)
{
    const char *const commands[] = {"analyze", "listen", "pitch",    "detect",  "choir", "exercise",
                                    "report",  "train",  "evaluate", "devices", "synth"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_auto(TestProcessResult) help_run = test_run_cli(commands[i], "--help");
        g_auto(TestProcessResult) invalid_option_run = test_run_cli(commands[i], "--nonsense");
        g_assert_cmpint(help_run.status, ==, 0);
        assert_contains(help_run.out, commands[i]);
        g_assert_cmpint(invalid_option_run.status, ==, 2);
        assert_contains(invalid_option_run.err, "--nonsense");
    }
    g_auto(TestProcessResult) low_a4_run = test_run_cli("analyze", "--a4", "389", "take.wav");
    assert_contains(low_a4_run.err, "from 390 to 470");
    g_auto(TestProcessResult) swapped_operands_run = test_run_cli("exercise", "take.wav", "major-scale");
    assert_contains(swapped_operands_run.err, "the exercise comes first");
}

static void test_synth_preserves_existing_files(void)
{
    g_autofree char *path = test_build_path("a3.flac");
    g_auto(TestProcessResult) create_run = test_run_cli("synth", path, "A3");
    g_auto(TestProcessResult) overwrite_run = test_run_cli("synth", path, "C4");
    g_auto(TestProcessResult) pitch_run = test_run_cli("pitch", path);
    g_assert_cmpint(create_run.status, ==, 0);
    g_assert_cmpint(overwrite_run.status, ==, 1);
    g_autofree char *mp3_path = test_build_path("a3.mp3");
    g_auto(TestProcessResult) invalid_extension_run = test_run_cli("synth", mp3_path, "A3");
    g_assert_cmpint(invalid_extension_run.status, ==, 2);
    g_assert_cmpfloat_with_epsilon(
        g_ascii_strtod(strstr(pitch_run.out, "\n0.50,") + strlen("\n0.50,"), nullptr), 220, 0.2);
}

static void test_training_preserves_existing_files(void)
{
    g_autofree char *index_path = test_save_text("index.csv", "file,kind,use\na.wav,song,train\n");
    g_autofree char *directory = g_path_get_dirname(index_path),
                    *user_model_path = test_build_path("own.json");
    const struct {
        const char *command, *subcommand, *file, *output;
    } cases[] = {
        {"train", "own", "own.json", user_model_path}, {"train", "songs", "own.json", user_model_path},
        {"train", "songs", "songs.json", directory},   {"train", "chords", "chords.json", directory},
        {"train", "scores", "gender.json", directory}, {"evaluate", "voices", "ratings.csv", directory},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = test_save_text(cases[i].file, "mine"), *text = nullptr;
        g_auto(TestProcessResult) run =
            test_run_cli(cases[i].command, cases[i].subcommand, directory, "-o", cases[i].output);
        g_assert_cmpint(run.status, ==, 1);
        assert_contains(run.err, "--force replaces");
        g_assert_true(g_file_get_contents(path, &text, nullptr, nullptr));
        g_assert_cmpstr(text, ==, "mine");
    }
}

static void test_comma_locale_and_leading_dash(void)
{
    g_autofree char *path = save_note("-é.wav", 1), *directory = g_path_get_dirname(path),
                    *locale = test_build_path("de_DE.UTF-8");
    g_auto(TestProcessResult) localedef_run =
        test_run_process((const char *const[]){"localedef", "-i", "de_DE", "-f", "UTF-8", locale, nullptr});
    g_assert_cmpint(localedef_run.status, ==, 0);
    const char *script =
        "cd \"$1\" && export LOCPATH=$1 LC_ALL=$2 && /usr/bin/printf '%.1f\\n' 1 >&2 && "
        "\"$DESCANT_CLI\" analyze --json --a4 441.5 -- -é.wav && \"$DESCANT_CLI\" pitch -- -é.wav";
    g_auto(TestProcessResult) c_locale_run =
        test_run_process((const char *const[]){"sh", "-c", script, "-", directory, "C", nullptr});
    g_auto(TestProcessResult) german_locale_run =
        test_run_process((const char *const[]){"sh", "-c", script, "-", directory, "de_DE.UTF-8", nullptr});
    g_assert_cmpstr(german_locale_run.err, ==, "1,0\n");
    assert_contains(german_locale_run.out, "\"file\":\"-é.wav\"");
    assert_contains(german_locale_run.out, "time_s,f0_hz\n0.00,");
    g_assert_cmpstr(german_locale_run.out, ==, c_locale_run.out);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/cli/listen", test_listen_matches_analyze);
    g_test_add_func("/cli/synth", test_synth_preserves_existing_files);
    g_test_add_func("/cli/training-preserves-files", test_training_preserves_existing_files);
    g_test_add_func("/cli/locale", test_comma_locale_and_leading_dash);
    g_test_add_func("/cli/invalid-files", test_invalid_files_print_one_error_line);
    g_test_add_func("/cli/usage", test_usage_errors);
    return g_test_run();
}
