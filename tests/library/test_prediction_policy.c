/* Hidden predictions must not reach the take list, the stored records, singer exports or reports. */
#include "engine/file_analysis.h"
#include "report/export/report.h"
#include "synth/voice_synth.h"
#include "tests/support/history.h"
#include "tests/support/support.h"

typedef struct {
    bool is_child, voice_predictions_enabled;
    bool expect_displayed, expect_stored;
} PolicyCase;

static GArray *synthesize_note(void)
{
    const DescantVoice voice = descant_voice_get_default(220);
    return descant_synthesize_note(&voice, 2, 1);
}

static void assert_singer_scores(DescantLibrary *library, bool expect_present)
{
    descant_library_flush(library);
    g_assert_cmpuint(test_count_takes(library), ==, 2);
    for (guint i = 0; i < 2; i++) {
        const DescantTakeMetrics *metrics = &test_get_take(library, i)->result.metrics;
        g_assert_true(isfinite(metrics->ring_db));
        g_assert_cmpint(!isnan(metrics->singer_score), ==, expect_present);
        g_assert_cmpint(!isnan(metrics->singer_tone), ==, expect_present);
        g_assert_cmpint(!isnan(metrics->singer_vibrato), ==, expect_present);
    }
}

static bool has_substring(const char *path, const char *substring)
{
    g_autofree char *text = nullptr;
    g_assert_true(g_file_get_contents(path, &text, nullptr, nullptr));
    return strstr(text, substring) != nullptr;
}

static void test_kinds(const void *data)
{
    const PolicyCase *test_case = data;
    const DescantPredictionPolicy policy =
        descant_prediction_policy_create(test_case->is_child, test_case->voice_predictions_enabled);
    for (DescantPredictionKind kind = 0; kind < DESCANT_PREDICTION_KIND_COUNT; kind++) {
        const bool is_exempt = kind == DESCANT_PREDICTION_SCALE || kind == DESCANT_PREDICTION_USER_MODEL;
        g_assert_cmpint(descant_prediction_policy_allows_display(policy, kind), ==,
                        is_exempt || test_case->expect_displayed);
        g_assert_cmpint(descant_prediction_policy_allows_storage(policy, kind), ==,
                        is_exempt || test_case->expect_stored);
    }
}

static void test_library(const void *data)
{
    const PolicyCase *test_case = data;
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    descant_library_edit_singer(library, "Kim", test_case->is_child);
    descant_library_set_voice_predictions_enabled(library, test_case->voice_predictions_enabled);
    /* One take has metrics from the caller; the library computes those of the other. */
    g_autoptr(GArray) samples = synthesize_note();
    descant_library_add_result(
        library, &(DescantResult){.metrics = {12.5f, 6, 0.625f, -18, 60, 72, 0.5f, 0.125f}}, nullptr);
    descant_library_add_recording(library, samples, nullptr);
    assert_singer_scores(library, test_case->expect_displayed);

    g_autofree char *export_directory = test_build_path("exports");
    g_assert_cmpint(g_mkdir_with_parents(export_directory, 0700), ==, 0);
    descant_library_export_singer(library, export_directory);
    descant_library_flush(library);
    g_autofree char *exported_csv_path = g_build_filename(export_directory, "Kim", "results.csv", nullptr);
    g_assert_cmpint(has_substring(exported_csv_path, ",singer"), ==, test_case->expect_stored);
    g_assert_cmpint(has_substring(exported_csv_path, ",0.50,0.13"), ==, test_case->expect_stored);

    /* Editing a filtered take must not overwrite its stored metrics. */
    descant_library_rename_take(library, test_get_take(library, 0), "Renamed");
    descant_library_edit_singer(library, "Kim", false);
    descant_library_set_voice_predictions_enabled(library, true);
    assert_singer_scores(library, test_case->expect_stored);
}

static void test_report(const void *data)
{
    const PolicyCase *test_case = data;
    g_autoptr(GArray) samples = synthesize_note();
    g_autofree char *audio_path = test_save_audio("note.wav", samples);
    g_autofree char *csv_path = test_build_path("comparison.csv");
    g_autoptr(DescantPerformance) performance =
        descant_performance_load(audio_path, nullptr, &(DescantAnalysisOptions){}, nullptr);
    const DescantReport report = {
        .path = csv_path,
        .format = DESCANT_FORMAT_CSV,
        .text_options = {.notation = DESCANT_NOTATION_DEFAULT,
                         .policy = descant_prediction_policy_create(test_case->is_child,
                                                                    test_case->voice_predictions_enabled)}};
    g_assert_true(descant_report_save_performances(&report, performance, performance, nullptr));
    g_assert_cmpint(has_substring(csv_path, "singer"), ==, test_case->expect_displayed);

    /* The PDF, Compare and the Voice Lab display these rows. */
    g_autoptr(GPtrArray) rows =
        descant_create_summary_rows(performance->analysis, nullptr, &report.text_options);
    guint voice_row_count = 0;
    for (guint i = 0; i < rows->len; i++)
        voice_row_count += g_strv_contains((const char *const[]){"Singer", "Voice", nullptr},
                                           ((const DescantSummaryRow *)rows->pdata[i])->title);
    g_assert_cmpuint(voice_row_count, ==, test_case->expect_displayed ? 2 : 0);
}

static void add_test(const char *case_name, const char *test_name, const PolicyCase *test_case,
                     GTestDataFunc function)
{
    g_autofree char *path = g_strdup_printf("/prediction-policy/%s/%s", case_name, test_name);
    g_test_add_data_func(path, test_case, function);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        PolicyCase test_case;
    } cases[] = {
        {"adult", {.voice_predictions_enabled = true, .expect_displayed = true, .expect_stored = true}},
        {"adult-disabled", {.expect_stored = true}},
        {"child", {.is_child = true, .voice_predictions_enabled = true}},
        {"child-disabled", {.is_child = true}},
    };
    test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        add_test(cases[i].name, "kinds", &cases[i].test_case, test_kinds);
        add_test(cases[i].name, "library", &cases[i].test_case, test_library);
        add_test(cases[i].name, "report", &cases[i].test_case, test_report);
    }
    return g_test_run();
}
