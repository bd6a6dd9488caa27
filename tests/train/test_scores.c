#include "dsp/random.h"
#include "tests/support/support.h"
#include "train/classifiers/classifier_training.h"
#include "train/classifiers/discriminative.h"
#include "train/classifiers/manifest.h"
#include "train/data/corpus.h"

constexpr int FOLD_COUNT = 4;

/* Each person has a random offset in every column, scaled by @person_deviation. The classes differ by
 * @class_separation in column 17. */
static DescantExamples *create_examples(guint person_count, float class_separation, float person_deviation)
{
    DescantExamples *examples = descant_examples_new(2, DESCANT_FEATURE_COLUMNS);
    DescantRandom random = {1};
    for (guint person = 0; person < person_count; person++) {
        for (guint example_index = 0; example_index < 8000 / person_count; example_index++) {
            DescantRandom person_random = {1000 * (guint64)person};
            float feature_vector[DESCANT_FEATURE_COLUMNS];
            for (guint column = 0; column < DESCANT_FEATURE_COLUMNS; column++)
                feature_vector[column] = descant_random_draw_normal(&random) +
                                         person_deviation * descant_random_draw_normal(&person_random);
            feature_vector[17] += class_separation * (float)(person % 2);
            descant_examples_add(
                examples, (DescantExampleLabel){person % 2, person / 2 % FOLD_COUNT, examples->labels->len},
                feature_vector);
        }
    }
    return examples;
}

static const DescantClassifierConfig base_config = {{.gaussians_per_class = 1, .ridge = 0.01f},
                                                    DESCANT_FIRST_LEVEL_COLUMN,
                                                    DESCANT_FEATURE_COLUMNS,
                                                    .selected_count = 1,
                                                    .sharpness_scale = 1};

static void test_fit_is_calibrated(void)
{
    g_autoptr(DescantExamples) examples = create_examples(8, 2, 0);
    g_autofree DescantCrossValidation *result =
        descant_cross_validate_classifier(examples, FOLD_COUNT, &base_config);
    g_assert_cmpuint(result->full_classifier.columns[0], ==, 17);
    g_assert_cmpfloat_with_epsilon(descant_compute_balanced_accuracy(&result->counts), 0.841, 0.015);
    for (int bin = 0; bin < DESCANT_CALIBRATION_BINS; bin++) {
        const double example_count = result->counts.calibration[bin].sequence_count;
        g_assert_cmpfloat_with_epsilon(result->counts.calibration[bin].confidence_sum / example_count,
                                       result->counts.calibration[bin].correct_count / example_count, 0.06);
    }
}

/* The people are perfectly separable, but the class labels are independent of the features. */
static void test_folds_do_not_leak_people(void)
{
    g_autoptr(DescantExamples) examples = create_examples(24, 0, 10);
    DescantClassifierConfig config = base_config;
    config.selected_count = 8;
    g_autofree DescantCrossValidation *result =
        descant_cross_validate_classifier(examples, FOLD_COUNT, &config);
    DescantAccuracyCounts training_counts = {};
    descant_accuracy_counts_add_fold(&training_counts, examples, 0, &result->full_classifier);
    g_assert_cmpfloat(descant_compute_balanced_accuracy(&training_counts), >, 0.95);
    g_assert_cmpfloat(descant_compute_balanced_accuracy(&result->counts), <, 0.72);
    g_assert_cmpfloat(result->full_classifier.inverse_temperature, <, 0.2);
}

static void test_discriminative_training_corrects_boundary(void)
{
    g_autoptr(DescantExamples) examples = create_examples(8, 2, 0);
    g_autofree DescantClassifier *classifier = g_new0(DescantClassifier, 1);
    descant_fit_classifier(examples, 0, &base_config, classifier);
    for (guint g = 0; g < classifier->gaussian_count; g++)
        classifier->gaussians[g].mean[0] += 1.5f;
    DescantAccuracyCounts biased_counts = {}, refined_counts = {};
    descant_accuracy_counts_add_fold(&biased_counts, examples, 0, classifier);
    descant_refine_discriminatively(examples, 0, classifier);
    descant_accuracy_counts_add_fold(&refined_counts, examples, 0, classifier);
    g_assert_cmpfloat(descant_compute_balanced_accuracy(&biased_counts), <, 0.7);
    g_assert_cmpfloat_with_epsilon(descant_compute_balanced_accuracy(&refined_counts), 0.841, 0.025);
}

static void test_parses_csv_variants(void)
{
    const char *const csv_texts[] = {
        "file,class,person\na/1.wav,Alto,Anna\nb.wav,Bass,Bo\nc.wav,Alto,Anna\n",
        "My choir;;\r\n;;\r\nPerson;Class ;File\r\nAnna;Alto;a\\1.wav\r\n;;\r\nBo;\"Bass\";b.wav\r\nANNA; "
        "alto;c.wav",
        "note\tfile\tclass\tperson\nx, "
        "y\t./a/1.wav\tAlto\tAnna\n\n\tb.wav\tBass\tBo\n\t/in/c.wav\tAlto\u00a0\tAnna\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(csv_texts); i++) {
        g_autoptr(DescantManifest) manifest = descant_manifest_parse(csv_texts[i], "/in", nullptr);
        g_assert_cmpuint(manifest->entries->len, ==, 3);
        g_assert_cmpuint(manifest->class_names->len, ==, 2);
        g_assert_cmpstr(g_array_index(manifest->entries, DescantManifestEntry, 0).path, ==, "/in/a/1.wav");
        g_assert_cmpstr(g_array_index(manifest->entries, DescantManifestEntry, 2).person, ==, "anna");
    }
    const char *const error_cases[][2] = {
        {"a.wav,Alto,Anna\n", "no row names"},
        {"file,class,person\na.wav,Alto\n", "row 2"},
        {"file,class,person\na.wav,Alto,Anna\n./a.wav,Bass,Bo\n", "row 3: its file is listed twice"},
        {"file,class,person\n\"a.wav,Alto,Anna\n", "quotation"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(error_cases); i++) {
        g_autoptr(GError) error = nullptr;
        g_assert_null(descant_manifest_parse(error_cases[i][0], "/in", &error));
        assert_contains(error->message, error_cases[i][1]);
    }
    g_autoptr(GPtrArray) corpus =
        descant_corpus_parse("Title\r\nFile;Person\r\n;\r\na.wav; Anna\r\n", "/in", nullptr);
    g_assert_cmpuint(corpus->len, ==, 1);
    g_assert_cmpstr(((DescantCorpusRow *)corpus->pdata[0])->person, ==, "Anna");
}

/* The voice has a singer's formant if @person is even. */
static char *save_person(const char *name, guint person, bool is_female, double length_s)
{
    DescantRandom random = {person};
    DescantVoice voice = descant_voice_get_default((is_female ? 280 : 140) *
                                                   descant_random_draw_uniform(&random, 0.85f, 1.15f));
    voice.tract_scale = (is_female ? 1.17f : 1) * descant_random_draw_uniform(&random, 0.98f, 1.02f);
    voice.singers_formant = person % 2 == 0 ? 1 : 0;
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, length_s, person);
    g_autofree char *path = test_build_path(name), *directory = g_path_get_dirname(path);
    g_mkdir_with_parents(directory, 0700);
    return test_save_audio(name, samples);
}

static void test_trains_user_model(void)
{
    const char *const names[] = {"in/ringing/ann-1.wav", "in/plain/bo/x.wav",   "in/ringing/cy2.wav",
                                 "in/plain/01 di.wav",   "in/ringing/ed_a.wav", "in/plain/flo.wav"};
    for (guint person = 0; person < G_N_ELEMENTS(names); person++)
        g_free(save_person(names[person], person, false, 2));
    g_free(test_save_text("in/plain/notes.txt", "not sound"));
    g_autofree char *directory = test_build_path("in"), *model_path = test_build_path("Ring.json");
    g_auto(TestProcessResult) train_run =
        test_run_cli("train", "own", directory, "--output", model_path, "--inputs", "3");
    g_assert_cmpint(train_run.status, ==, 0);
    assert_contains(train_run.err, "notes.txt");
    assert_contains(train_run.out, "only 3 people");
    g_assert_cmpfloat(g_ascii_strtod(strstr(train_run.out, "Accuracy:") + strlen("Accuracy:"), nullptr), >,
                      85);

    g_autofree char *unseen_path = save_person("unseen.wav", 10, false, 2);
    g_auto(TestProcessResult) analyze_run = test_run_cli("analyze", "--model", model_path, unseen_path);
    g_assert_cmpint(analyze_run.status, ==, 0);
    g_assert_true(g_regex_match_simple("Ring.*ringing.(9\\d|100)", analyze_run.out, 0, 0));
}

static void test_reports_insufficient_data(void)
{
    const char *const names[] = {"in/a/ann1.wav", "in/b/bo.wav", "in/a/ann2.wav", "in/b/cy.wav"};
    g_autofree char *directory = test_build_path("in"), *model_path = test_build_path("model.json");
    const char *const expected_errors[] = {"at least two classes", "only", "only", "by one person (“ann”)"};
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        g_free(save_person(names[i], i, false, 3));
        g_auto(TestProcessResult) run = test_run_cli("train", "own", directory, "--output", model_path);
        g_assert_cmpint(run.status, ==, 1);
        assert_contains(run.err, expected_errors[i]);
        g_assert_false(g_file_test(model_path, G_FILE_TEST_EXISTS));
    }
}

static void test_voice_study(void)
{
    g_autoptr(GString) index = g_string_new("file,person,gender,singer,rating\n");
    for (guint person = 0; person < 12; person++) {
        g_autofree char *name = g_strdup_printf("corpus/%u.wav", person);
        g_free(save_person(name, person, person >= 6, 1.3));
        g_string_append_printf(index, "%u.wav,p%u,%s,%s\n", person, person, person >= 6 ? "female" : "male",
                               person % 2 ? "untrained,2" : "trained,4");
    }
    g_free(test_save_text("corpus/index.csv", index->str));
    g_autofree char *corpus = test_build_path("corpus"), *output = test_build_path("out"),
                    *plot_path = test_build_path("out/ratings.png");
    g_auto(TestProcessResult) run =
        test_run_cli("evaluate", "voices", corpus, "--output", output, "--effort", "0.03");
    g_assert_cmpint(run.status, ==, 0);
    g_assert_true(g_file_test(plot_path, G_FILE_TEST_EXISTS));
    g_assert_true(g_regex_match_simple("our features: r = (0.9|1)", run.out, 0, 0));
    g_assert_true(g_regex_match_simple(
        "men: the frequencies selected(?s:.*?)our features\n +1: (2594|2828|3084)\n", run.out, 0, 0));

    /* No row is in the "train" split. */
    g_auto(TestProcessResult) train_run = test_run_cli("train", "scores", corpus, "--output", output);
    g_assert_cmpint(train_run.status, ==, 1);
    assert_contains(train_run.err, "at least 5 men");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/fit/is-calibrated", test_fit_is_calibrated);
    g_test_add_func("/fit/folds-do-not-leak-people", test_folds_do_not_leak_people);
    g_test_add_func("/fit/discriminative-training", test_discriminative_training_corrects_boundary);
    g_test_add_func("/user-model/csv-variants", test_parses_csv_variants);
    g_test_add_func("/user-model/training", test_trains_user_model);
    g_test_add_func("/user-model/insufficient-data", test_reports_insufficient_data);
    g_test_add_func("/study/synthetic-formant", test_voice_study);
    return g_test_run();
}
