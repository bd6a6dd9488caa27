#include <glib/gstdio.h>

#include "audio/decoder.h"
#include "base/csv.h"
#include "library/index.h"
#include "library/record.h"
#include "tests/support/history.h"
#include "tests/support/support.h"

static const DescantResult scale_result = {"major-scale", "Major scale",
                                           "a",           "7",
                                           "USB",         {12.5f, 6, 0.625f, -18, 60, 72, 0.5f, 0.125f},
                                           "0123abcd",    {16, 1, -200, 415, 20.5f}};

static char *read_file(const char *path)
{
    char *text = nullptr;
    g_assert_true(g_file_get_contents(path, &text, nullptr, nullptr));
    return text;
}

static void reopen_library(DescantLibrary **library)
{
    g_clear_object(library);
    *library = test_library_open(nullptr);
}

static char *dup_singer_path(DescantLibrary *library, const char *name)
{
    return g_build_filename(g_get_user_data_dir(), "descant/library/singers",
                            descant_library_get_singer(library)->id, name, nullptr);
}

static void write_singer_file(DescantLibrary *library, const char *name, const char *text)
{
    g_autofree char *path = dup_singer_path(library, name), *directory = g_path_get_dirname(path);
    g_mkdir_with_parents(directory, 0700);
    g_assert_true(g_file_set_contents(path, text, -1, nullptr));
}

/* Whether any file under @directory contains @text. */
static bool has_file_containing(const char *directory, const char *text)
{
    g_auto(TestProcessResult) run =
        test_run_process((const char *const[]){"grep", "-rqF", "--", text, directory, nullptr});
    return run.status == 0;
}

static void assert_is_scale_result(const DescantResult *result)
{
    g_assert_cmpstr(result->exercise, ==, scale_result.exercise);
    g_assert_cmpstr(result->exercise_title, ==, scale_result.exercise_title);
    g_assert_cmpstr(result->vowel, ==, scale_result.vowel);
    g_assert_cmpstr(result->model_version, ==, scale_result.model_version);
    g_assert_cmpstr(result->microphone, ==, scale_result.microphone);
    g_assert_cmpmem(&result->metrics, sizeof result->metrics, &scale_result.metrics, sizeof result->metrics);
    g_assert_cmpstr(result->exercise_checksum, ==, scale_result.exercise_checksum);
    g_assert_cmpmem(&result->run, sizeof result->run, &scale_result.run, sizeof result->run);
}

static void test_results_and_edits_persist(void)
{
    static const char title[] = "'); DROP TABLE takes; -- <b>../é";
    g_autoptr(DescantLibrary) library = descant_library_new(nullptr);
    descant_library_add_result(library, &scale_result, nullptr);
    descant_library_flush(library);
    descant_library_rename_take(library, test_get_take(library, 0), title);
    descant_library_annotate_take(library, test_get_take(library, 0), "two\n\"lines\"");
    for (int reopen_count = 0; reopen_count < 2; reopen_count++) {
        reopen_library(&library);
        g_assert_cmpuint(test_count_takes(library), ==, 1);
        const DescantTake *take = test_get_take(library, 0);
        g_assert_false(take->has_audio);
        g_assert_cmpstr(take->title, ==, title);
        g_assert_cmpstr(take->notes, ==, "two\n\"lines\"");
        g_assert_cmpint(llabs(take->time_us - g_get_real_time()), <, G_TIME_SPAN_HOUR / 4);
        assert_is_scale_result(&take->result);
    }
}

static void test_import_metrics_and_export(void)
{
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    GString *failures = test_collect_messages(library, "failed");
    g_autoptr(GArray) scale = test_synthesize_scale();
    g_autofree char *source_path = test_save_audio("-my scale: é.wav", scale);
    g_autofree char *text_path = test_save_text("letter.mp3", "Dear singer");
    descant_library_import(library, text_path);
    descant_library_import(library, source_path);
    descant_library_flush(library);
    assert_contains(failures->str, "Could not import: letter.mp3: it is not an audio file");
    g_assert_cmpuint(test_count_takes(library), ==, 1);
    const DescantTake *take = test_get_take(library, 0);
    g_assert_cmpstr(take->title, ==, "-my scale: é");
    g_assert_cmpfloat_with_epsilon(take->length_s, descant_samples_to_seconds(scale->len), 0.001);
    g_assert_cmpfloat_with_epsilon(take->result.metrics.low_midi, 60, 0.1);
    g_assert_cmpfloat_with_epsilon(take->result.metrics.high_midi, 72, 0.1);
    g_assert_cmpfloat(take->result.metrics.tuning_cents, <, 5);

    g_autoptr(GArray) expected = descant_decode_file(source_path, 60, nullptr);
    for (int is_wav = 0; is_wav < 2; is_wav++) {
        g_autofree char *path = test_build_path(is_wav ? "out.WAV" : "out.flac");
        descant_library_export_take(library, take, path);
        descant_library_flush(library);
        g_autofree char *contents = read_file(path);
        g_assert_true(g_str_has_prefix(contents, is_wav ? "RIFF" : "fLaC"));
        g_autoptr(GArray) exported = descant_decode_file(path, 60, nullptr);
        g_assert_cmpmem(exported->data, exported->len * sizeof(float), expected->data,
                        expected->len * sizeof(float));

        g_autofree char *existing_path = test_save_text(is_wav ? "earlier.wav" : "earlier.flac", "earlier");
        g_string_truncate(failures, 0);
        test_limit_file_size(20000);
        descant_library_export_take(library, take, existing_path);
        descant_library_flush(library);
        test_limit_file_size(0);
        assert_contains(failures->str, "Could not export");
        g_autofree char *existing_contents = read_file(existing_path);
        g_assert_cmpstr(existing_contents, ==, "earlier");
    }
}

static void test_delete_with_undo(void)
{
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    g_autoptr(GArray) scale = test_synthesize_scale();
    descant_library_add_result(library, &scale_result, scale);
    descant_library_flush(library);
    descant_library_annotate_take(library, test_get_take(library, 0), "private remark");
    descant_library_flush(library);

    const guint deletion_id = descant_library_delete_take(library, test_get_take(library, 0));
    g_assert_cmpuint(test_count_takes(library), ==, 0);
    g_autoptr(DescantLibrary) after_crash = test_library_open(nullptr);
    g_assert_cmpuint(test_count_takes(after_crash), ==, 1);
    descant_library_undo_deletion(library, deletion_id);
    descant_library_confirm_deletion(library, deletion_id);
    reopen_library(&library);
    g_assert_true(test_get_take(library, 0)->has_audio);

    descant_library_delete_take(library, test_get_take(library, 0));
    reopen_library(&library);
    g_assert_cmpuint(test_count_takes(library), ==, 0);
    g_assert_false(has_file_containing(g_get_user_data_dir(), "private remark"));
    g_assert_false(has_file_containing(g_get_user_data_dir(), "fLaC"));
}

static void test_singers_are_isolated(void)
{
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    g_autofree char *first_id = g_strdup(descant_library_get_singer(library)->id);
    descant_library_add_result(library, &scale_result, nullptr);
    descant_library_add_singer(library, " ../Zoë ", false);
    descant_library_set_range(library, 57, 76);
    g_autoptr(JsonObject) voice_map = json_object_new();
    json_object_set_int_member(voice_map, "cells", 3);
    descant_library_set_voice_map(library, voice_map);
    reopen_library(&library);
    g_assert_cmpstr(descant_library_get_singer(library)->name, ==, "../Zoë");
    g_assert_cmpfloat(descant_library_get_singer(library)->high_midi, ==, 76);
    g_assert_cmpint(json_object_get_int_member(descant_library_get_voice_map(library), "cells"), ==, 3);
    g_assert_cmpuint(test_count_takes(library), ==, 0);

    descant_library_undo_deletion(library, descant_library_delete_singer(library));
    g_assert_cmpstr(descant_library_get_singer(library)->name, ==, "../Zoë");
    descant_library_delete_singer(library);
    reopen_library(&library);
    g_assert_false(has_file_containing(g_get_user_data_dir(), "Zo"));
    g_assert_cmpstr(descant_library_get_singer(library)->id, ==, first_id);
    g_assert_true(isnan(descant_library_get_singer(library)->low_midi));
    g_assert_null(descant_library_get_voice_map(library));
    g_assert_cmpuint(test_count_takes(library), ==, 1);

    descant_library_delete_singer(library);
    reopen_library(&library);
    g_assert_cmpuint(descant_library_get_singers(library)->len, ==, 1);
    g_assert_cmpuint(test_count_takes(library), ==, 0);
}

static void test_export_singer(void)
{
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    g_autoptr(GArray) scale = test_synthesize_scale();
    descant_library_edit_singer(library, "../A/B", false);
    descant_library_add_result(library, &scale_result, scale);
    descant_library_flush(library);
    descant_library_rename_take(library, test_get_take(library, 0), "=1+1");
    g_autofree char *csv_path = test_build_path("other/singers/results.csv"),
                    *parent_directory = g_path_get_dirname(csv_path);
    descant_library_export_singer(library, parent_directory);
    descant_library_export_singer(library, parent_directory);
    descant_library_confirm_deletion(library, descant_library_delete_singer(library));
    descant_library_flush(library);

    g_autofree char *path = g_build_filename(parent_directory, "_._A_B (2)", "results.csv", nullptr),
                    *text = read_file(path);
    g_autoptr(GPtrArray) rows = descant_csv_parse(text, ',', nullptr);
    char **header = rows->pdata[0], **row = rows->pdata[1];
    g_assert_cmpuint(g_strv_length(header), ==, g_strv_length(row));
    g_assert_cmpstr(row[1], ==, "'=1+1");
    g_assert_cmpstr(header[9], ==, "tuning_cents");
    g_assert_cmpstr(row[9], ==, "12.50");

    g_autofree char *other_directory = g_path_get_dirname(parent_directory);
    g_autoptr(DescantLibrary) other_library = test_library_open(other_directory);
    g_assert_cmpstr(descant_library_get_singer(other_library)->name, ==, "../A/B");
    g_assert_true(test_get_take(other_library, 0)->has_audio);
    assert_is_scale_result(&test_get_take(other_library, 0)->result);
}

static void test_child_has_no_singer_score(void)
{
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    descant_library_add_result(library, &scale_result, nullptr);
    descant_library_edit_singer(library, "Kim", true);
    descant_library_add_result(library, &scale_result, nullptr);
    write_singer_file(library, "takes/later.json",
                      "{\"format\":\"descant-take\",\"version\":2,\"scores\":{\"singer\":0.625}}");
    g_autofree char *placeholder_path = test_build_path("exports/any"),
                    *parent_directory = g_path_get_dirname(placeholder_path);
    descant_library_export_singer(library, parent_directory);
    descant_library_flush(library);
    g_assert_cmpuint(test_count_takes(library), ==, 3);
    for (guint i = 0; i < 3; i++)
        g_assert_true(isnan(test_get_take(library, i)->result.metrics.singer_score));
    g_assert_true(has_file_containing(parent_directory, "tuning_cents"));
    g_assert_false(has_file_containing(parent_directory, "0.62") ||
                   has_file_containing(parent_directory, "0.63") ||
                   has_file_containing(parent_directory, ",singer"));

    /* A Singer score stored before is_child was set is hidden, not deleted. */
    descant_library_edit_singer(library, "Kim", false);
    descant_library_flush(library);
    guint scored_count = 0;
    for (guint i = 0; i < 3; i++)
        scored_count += isfinite(test_get_take(library, i)->result.metrics.singer_score) != 0;
    g_assert_cmpuint(scored_count, ==, 1);
}

static void test_unsupported_records_are_preserved(void)
{
    static const char newer_take_json[] =
        "{\"format\":\"descant-take\",\"version\":2,\"title\":\"From the future\"}";
    static const char newer_singer_json[] = "{\"format\":\"descant-singer\",\"version\":2,\"name\":\"Ada\"}";
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    write_singer_file(library, "singer.json", newer_singer_json);
    write_singer_file(library, "takes/newer.json", newer_take_json);
    write_singer_file(library, "takes/cut.json", "{\"format\":\"descant-take\",\"notes\":\"half a thou");
    write_singer_file(
        library, "takes/extra.json",
        "\xef\xbb\xbf{\"format\":\"descant-take\",\r\n\"version\":1,\"vowel\":5,\"stars\":[\"gold\"],"
        "\"measures\":{\"breath\":1}}");
    write_singer_file(library, "takes/junk.flac", "not sound");
    reopen_library(&library);
    GString *failures = test_collect_messages(library, "failed");
    g_assert_cmpuint(test_count_takes(library), ==, 3);
    g_assert_cmpstr(test_find_take(library, "newer")->title, ==, "From the future");
    assert_contains(test_find_take(library, "newer")->load_error, "newer Descant");
    assert_contains(test_find_take(library, "cut")->load_error, "cut off");
    g_assert_null(test_find_take(library, "extra")->load_error);
    g_assert_cmpstr(descant_library_get_singer(library)->name, ==, "Ada");
    g_assert_true(descant_library_get_singer(library)->is_child);

    for (guint i = 0; i < 3; i++)
        descant_library_rename_take(library, test_get_take(library, i), "Renamed");
    descant_library_set_range(library, 50, 60);
    descant_library_flush(library);
    assert_contains(failures->str, "Could not rename the take: it needs a newer Descant");
    assert_contains(failures->str, "profile: it needs a newer Descant");
    g_assert_cmpstr(test_find_take(library, "cut")->title, ==, "Renamed");
    g_assert_cmpstr(test_find_take(library, "extra")->title, ==, "Renamed");
    const char *const preserved_strings[] = {newer_take_json, newer_singer_json, "half a thou", "gold",
                                             "breath",        "\"vowel\" : 5",   "not sound"};
    for (size_t i = 0; i < G_N_ELEMENTS(preserved_strings); i++)
        g_assert_true(has_file_containing(g_get_user_data_dir(), preserved_strings[i]));
}

static GString *serialize_takes(DescantLibrary *library)
{
    GString *output = g_string_new("");
    for (guint i = 0; i < test_count_takes(library); i++) {
        g_autoptr(GBytes) serialized = descant_take_serialize(test_get_take(library, i));
        g_string_append(output, test_get_take(library, i)->id);
        g_string_append_len(output, g_bytes_get_data(serialized, nullptr),
                            (gssize)g_bytes_get_size(serialized));
    }
    return output;
}

static void test_corrupt_index_is_rebuilt(void)
{
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    test_write_history(library, 120, 30);
    g_autoptr(GString) expected = serialize_takes(library);
    g_autofree char *path = dup_singer_path(library, DESCANT_INDEX_NAME);
    g_autofree char *original_bytes = nullptr;
    size_t size;
    g_assert_true(g_file_get_contents(path, &original_bytes, &size, nullptr));
    for (guint iteration = 0; iteration < 40; iteration++) {
        g_autofree char *bytes = g_memdup2(original_bytes, size);
        if (iteration == 0)
            memset(bytes, 'x', 100);
        if (iteration == 1) /* corrupt a value but keep its page valid */
            for (char *match = bytes; (match = memmem(match, size - (size_t)(match - bytes), "Laptop", 6));)
                *match = 'T';
        for (guint flip_count = 0; iteration > 2 && flip_count < iteration; flip_count++)
            bytes[g_test_rand_int_range(0, (int)size)] ^= 0x55;
        g_unlink(path);
        g_assert_true(g_file_set_contents_full(path, bytes, (gssize)(iteration == 2 ? size / 2 : size),
                                               G_FILE_SET_CONTENTS_NONE, 0600, nullptr));
        for (int reopen_count = 0; reopen_count < 2; reopen_count++) {
            reopen_library(&library);
            g_autoptr(GString) actual = serialize_takes(library);
            g_assert_true(g_string_equal(actual, expected));
        }
        if (iteration <= 2)
            g_assert_true(has_file_containing(path, "Laptop"));
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/library/results-and-edits-persist", test_results_and_edits_persist);
    g_test_add_func("/library/import-metrics-and-export", test_import_metrics_and_export);
    g_test_add_func("/library/delete-with-undo", test_delete_with_undo);
    g_test_add_func("/library/singers-are-isolated", test_singers_are_isolated);
    g_test_add_func("/library/export-singer", test_export_singer);
    g_test_add_func("/library/child-has-no-singer-score", test_child_has_no_singer_score);
    g_test_add_func("/library/unsupported-records-are-preserved", test_unsupported_records_are_preserved);
    g_test_add_func("/library/corrupt-index-is-rebuilt", test_corrupt_index_is_rebuilt);
    return g_test_run();
}
