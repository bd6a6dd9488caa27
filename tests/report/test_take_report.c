#include "report/export/report.h"

#include "engine/file_analysis.h"
#include "tests/support/history.h"
#include "tests/support/support.h"

/* The stored metrics differ from those of the audio, which is in tune from C4 to C5. */
static void test_pdf_shows_what_the_library_shows(void)
{
    g_autoptr(GArray) scale = test_synthesize_scale();
    g_autofree char *audio_path = test_save_audio("scale.flac", scale), *path = test_build_path("take.pdf");
    g_autoptr(DescantPerformance) performance =
        descant_performance_load(audio_path, "Tuesday", &(DescantAnalysisOptions){}, nullptr);
    g_autoptr(DescantTake) take = descant_take_new("singer");
    descant_take_set_result(take, &(DescantResult){"major-scale", "Major scale",
                                                   .metrics = {63, 17, 0.37f, -18, 59, 70, 0.3f, 0.07f},
                                                   .run = {8, 2, -100, 440, 4}});
    take->has_metrics = true;
    GString *notes = g_string_new("Keep the <b>jaw</b> loose & low.\n\n");
    while (notes->len < DESCANT_MAX_NOTES_CHARS - 30)
        g_string_append(notes, "Breathe earlier. ");
    take->notes = g_string_free(g_string_append(notes, "Finis."), FALSE);

    for (int is_child = 0; is_child < 2; is_child++) {
        const DescantReport report = {
            path, DESCANT_FORMAT_PDF, .take = take, .singer_name = "Zoë",
            .text_options = {.notation = {.a4_hz = 440},
                             .policy = descant_prediction_policy_create(is_child, true)}};
        g_assert_true(descant_report_save_performances(&report, performance, nullptr, nullptr));
        g_auto(TestProcessResult) run =
            test_run_process((const char *const[]){"pdftotext", path, "-", nullptr});
        static const char *const expected_texts[] = {"Zoë",
                                                     "Major scale",
                                                     "63 cents",
                                                     "17 cents",
                                                     "B3–",
                                                     "Missed 2 of 8 notes.",
                                                     "1 semitone below the key",
                                                     "Keep the <b>jaw</b> loose & low.",
                                                     "Finis."};
        for (size_t i = 0; i < G_N_ELEMENTS(expected_texts); i++)
            assert_contains(run.out, expected_texts[i]);
        g_assert_null(strstr(run.out, "\nOff the nearest note\n"));
        g_assert_cmpint(strstr(run.out, "Singer Score\n") == nullptr, ==, is_child);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/take-report/pdf-shows-what-the-library-shows", test_pdf_shows_what_the_library_shows);
    return g_test_run();
}
