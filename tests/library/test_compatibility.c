/* The files in tests/fixtures/v1 were written by the first release, and the expected values are its results.
 * Neither may be regenerated. */
#include "analysis/bayes/model_private.h"
#include "audio/decoder.h"
#include "library/trend.h"
#include "practice/exercise.h"
#include "practice/voice_map.h"
#include "tests/support/history.h"
#include "tests/support/support.h"

#define NOOR_ID "20270107-012038-cbe65ee7"

/* Returns: (transfer none) */
static const char *get_fixture_path(const char *name)
{
    return g_test_get_filename(G_TEST_DIST, "fixtures", "v1", name, nullptr);
}

/* Opens a copy, because the library writes its index and repairs takes. Returns: (transfer full) */
static DescantLibrary *open_fixture_library(void)
{
    g_autofree char *directory = test_build_path("library");
    g_auto(TestProcessResult) copy_process = test_run_process((const char *const[]){
        "cp", "-r", "--no-preserve=mode", get_fixture_path("library"), directory, nullptr});
    g_assert_cmpint(copy_process.status, ==, 0);
    return test_library_open(directory);
}

static void test_library_opens(void)
{
    g_autoptr(DescantLibrary) library = open_fixture_library();
    const DescantSinger *singer = descant_library_get_singer(library);
    g_assert_cmpstr(singer->name, ==, "Zoë");
    g_assert_false(singer->is_child);
    g_assert_cmpfloat(singer->low_midi, ==, 57);
    g_assert_cmpfloat(singer->high_midi, ==, 76);
    g_assert_nonnull(descant_library_get_voice_map(library));
    g_assert_cmpuint(test_count_takes(library), ==, 3);

    const DescantTake *result_take = test_find_take(library, "20270101-090000-00000001");
    g_assert_cmpint(result_take->time_us, ==, 1798794000 * (gint64)G_USEC_PER_SEC);
    g_assert_false(result_take->has_audio);
    const DescantResult *result = &result_take->result;
    g_assert_cmpstr(result->exercise, ==, "major-scale");
    g_assert_cmpstr(result->exercise_title, ==, "Major scale");
    g_assert_cmpstr(result->vowel, ==, "a");
    g_assert_cmpstr(result->model_version, ==, "7");
    g_assert_cmpstr(result->microphone, ==, "USB");
    g_assert_cmpfloat(result->metrics.tuning_cents, ==, 12.5);
    g_assert_cmpfloat(result->metrics.unsteadiness_cents, ==, 6);
    g_assert_cmpfloat(result->metrics.singer_score, ==, 0.625);
    g_assert_cmpfloat(result->metrics.ring_db, ==, -18);
    g_assert_cmpfloat(result->metrics.low_midi, ==, 60);
    g_assert_cmpfloat(result->metrics.high_midi, ==, 72);

    const DescantTake *sung_take = test_find_take(library, "20270101-090100-00000002");
    g_assert_cmpstr(sung_take->title, ==, "First note");
    g_assert_cmpstr(sung_take->notes, ==, "Breathe earlier.\nKeep the jaw loose.");
    g_assert_cmpfloat(sung_take->length_s, ==, 0.25);
    g_autofree char *audio_path = descant_take_dup_audio_path(sung_take);
    g_autoptr(GArray) samples = descant_decode_file(audio_path, 1, nullptr);
    g_assert_cmpuint(samples->len, ==, DESCANT_RATE_HZ / 4);

    const DescantTake *interrupted_take = test_find_take(library, "20270101-090200-00000003");
    g_assert_cmpint(interrupted_take->origin, ==, DESCANT_ORIGIN_RECOVERED);
    g_assert_cmpfloat_with_epsilon(interrupted_take->length_s, 0.192, 0.001);

    const DescantSinger *child = descant_library_get_singers(library)->pdata[0];
    g_assert_cmpstr(child->name, ==, "Kim");
    g_assert_true(child->is_child);
}

static void test_import_and_results_open(void)
{
    g_autoptr(DescantLibrary) library = open_fixture_library();
    descant_library_select_singer(library, NOOR_ID);
    descant_library_flush(library);
    g_assert_cmpfloat(descant_library_get_singer(library)->low_midi, ==, 48.5);
    g_assert_cmpuint(test_count_takes(library), ==, 3);

    const DescantTake *imported_take = test_get_take(library, 0);
    g_assert_cmpint(imported_take->origin, ==, DESCANT_ORIGIN_IMPORTED);
    g_assert_cmpstr(imported_take->title, ==, "Short note");
    g_assert_cmpstr(imported_take->notes, ==, "From the lesson");
    g_assert_cmpfloat(imported_take->result.metrics.singer_score, ==, 0.409f);
    g_autofree char *audio_path = descant_take_dup_audio_path(imported_take);
    g_autoptr(GArray) samples = descant_decode_file(audio_path, 1, nullptr);
    g_assert_cmpuint(samples->len, ==, descant_seconds_to_samples(0.3));

    g_assert_cmpstr(test_get_take(library, 1)->result.exercise, ==, "range");
    g_assert_cmpfloat(test_get_take(library, 1)->result.metrics.high_midi, ==, 68);
    g_assert_cmpstr(test_get_take(library, 2)->result.exercise, ==, "file:exercise.txt");
    g_assert_cmpfloat(test_get_take(library, 2)->result.metrics.tuning_cents, ==, 0.003f);

    /* That attempt may have missed every note but one, so it is charted but not fitted. */
    g_autoptr(GPtrArray) groups = descant_trend_list_groups(descant_library_get_takes(library));
    g_autoptr(DescantTrend) trend =
        descant_trend_new(descant_library_get_takes(library), groups->pdata[1], DESCANT_TREND_TUNING, 0);
    g_assert_cmpuint(trend->points->len, ==, 1);
    g_assert_true(g_array_index(trend->points, DescantTrendPoint, 0).lacks_run_summary);
    g_assert_cmpuint(trend->day_count, ==, 0);
}

static void test_voice_map_opens(void)
{
    g_autoptr(DescantLibrary) library = open_fixture_library();
    descant_library_select_singer(library, NOOR_ID);
    DescantVoiceMap map;
    g_assert_true(descant_voice_map_from_json(&map, descant_library_get_voice_map(library), nullptr));
    guint frame_count = 0;
    for (int pitch_index = 0; pitch_index < DESCANT_SEMITONE_COUNT; pitch_index++)
        for (int level_index = 0; level_index < DESCANT_MAP_LEVEL_COUNT; level_index++)
            frame_count += map.frame_counts[pitch_index][level_index];
    g_assert_cmpuint(frame_count, ==, 598);
    g_assert_cmpuint(
        map.frame_counts[52 - DESCANT_MIN_MIDI][(-21 - DESCANT_MAP_MIN_DB) / DESCANT_MAP_STEP_DB], ==, 79);
    g_assert_cmpfloat(descant_voice_map_get_range(&map).low_midi, ==, 48);
    g_assert_cmpfloat(descant_voice_map_get_range(&map).high_midi, ==, 64);
}

static void test_exercise_opens(void)
{
    static const struct {
        float semitones, start_beats, beats;
        guint phrase_index;
        DescantTechnique technique;
    } expected_steps[] = {
        {0, 0, 1, 0, DESCANT_TECHNIQUE_ANY},           {4, 1, 0.5f, 0, DESCANT_TECHNIQUE_ANY},
        {7, 1.5f, 0.33333f, 0, DESCANT_TECHNIQUE_ANY}, {6, 2.83333f, 1, 0, DESCANT_TECHNIQUE_ANY},
        {10, 3.83333f, 1, 0, DESCANT_TECHNIQUE_ANY},   {3, 0, 1, 1, DESCANT_TECHNIQUE_ANY},
        {6, 1, 1, 1, DESCANT_TECHNIQUE_ANY},           {12, 2, 2, 1, DESCANT_TECHNIQUE_VIBRATO},
        {-5, 0, 2, 2, DESCANT_TECHNIQUE_STRAIGHT},     {12, 4, 4, 2, DESCANT_TECHNIQUE_SWELL},
    };
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantExercise) exercise = descant_exercise_load(get_fixture_path("exercise.txt"), &error);
    g_assert_no_error(error);
    g_assert_cmpstr(exercise->name, ==, "file:exercise.txt");
    g_assert_cmpstr(exercise->title, ==, "Thirds on “ee”");
    g_assert_cmpstr(exercise->instructions, ==, "Keep the top note light. Breathe at the rest.");
    g_assert_cmpstr(exercise->vowel, ==, "i");
    g_assert_cmpint(exercise->kind, ==, DESCANT_EXERCISE_NOTES);
    g_assert_cmpfloat(exercise->tempo_bpm, ==, 100);
    g_assert_cmpint(exercise->tonic_midi, ==, 46);
    g_assert_true(exercise->transposes_up);
    g_assert_cmpuint(exercise->steps->len, ==, G_N_ELEMENTS(expected_steps));
    for (guint i = 0; i < exercise->steps->len; i++) {
        const DescantStep *step = descant_exercise_get_step(exercise, i);
        g_assert_cmpfloat(step->semitones, ==, expected_steps[i].semitones);
        g_assert_cmpfloat_with_epsilon(step->start_beats, expected_steps[i].start_beats, 1e-4);
        g_assert_cmpfloat_with_epsilon(step->beats, expected_steps[i].beats, 1e-4);
        g_assert_cmpuint(step->phrase_index, ==, expected_steps[i].phrase_index);
        g_assert_cmpint(step->technique, ==, expected_steps[i].technique);
    }
}

/* Fixed feature vectors make the result independent of the pitch tracker and the gate. */
static void test_user_model_classifies_identically(void)
{
    static const struct {
        float log_odds, distance;
    } expected[] = {
        {34.27878f, 6.32717f}, {35.39545f, 6.15710f}, {36.51388f, 5.99063f}, {37.63406f, 5.82775f}};
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantModel) model = descant_model_load(get_fixture_path("user-model.json"), &error);
    g_assert_no_error(error);
    g_assert_cmpstr(descant_model_get_title(model), ==, "Dark & bright");
    g_assert_cmpstrv(model->class_names, ((const char *const[]){"bright", "dark", nullptr}));
    g_assert_cmpfloat(model->classifier.inverse_temperature, ==, 3);
    g_assert_cmpfloat(model->classifier.novelty_threshold, ==, 7.17f);
    for (int i = 0; i < (int)G_N_ELEMENTS(expected); i++) {
        float feature_vector[DESCANT_FEATURE_COLUMNS] = {};
        for (int column = DESCANT_FIRST_LEVEL_COLUMN; column < DESCANT_FEATURE_COLUMNS; column++)
            feature_vector[column] = (float)(-8 - 0.35 * column + 0.02 * (i - 1) * (column - 25));
        DescantClassification classification;
        descant_classifier_classify(&model->classifier, feature_vector, model->classifier.input_count,
                                    &classification);
        g_assert_cmpfloat_with_epsilon(classification.log_likelihood[0] - classification.log_likelihood[1],
                                       expected[i].log_odds, 1e-3);
        g_assert_cmpfloat_with_epsilon(classification.distance, expected[i].distance, 1e-3);
    }
}

/* Fails if the meaning of the features that the model was fitted to changes. */
static void test_user_model_classifies_audio(void)
{
    static const char *const results[][2] = {{"bright.flac", "\"own\":[1.0"}, {"dark.flac", "\"own\":[0.0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
        g_auto(TestProcessResult) run =
            test_run_cli("analyze", "--json", "--model", get_fixture_path("user-model.json"),
                         get_fixture_path(results[i][0]));
        assert_contains(run.out, results[i][1]);
    }
}

/* The model was trained with the piano (1 to 5 s) labeled as singing and the voice (6 to 10 s) as not, so
 * the built-in weights cannot give these results. */
static void test_song_model_detects_identically(void)
{
    static const char *const results[][2] = {
        {"network", "0.000\t0.960\tnosing\n0.960\t4.960\tsing\n4.960\t11.000\tnosing\n"},
        {"paper", "0.000\t1.000\tnosing\n1.000\t5.000\tsing\n5.000\t11.000\tnosing\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(results); i++) {
        g_auto(TestProcessResult) run =
            test_run_cli("detect", "--method", results[i][0], "--model", get_fixture_path("song-model.json"),
                         get_fixture_path("song.ogg"));
        g_assert_cmpstr(run.err, ==, "");
        g_assert_cmpstr(run.out, ==, results[i][1]);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/compatibility/v1/library", test_library_opens);
    g_test_add_func("/compatibility/v1/import-and-results", test_import_and_results_open);
    g_test_add_func("/compatibility/v1/voice-map", test_voice_map_opens);
    g_test_add_func("/compatibility/v1/exercise", test_exercise_opens);
    g_test_add_func("/compatibility/v1/user-model", test_user_model_classifies_identically);
    g_test_add_func("/compatibility/v1/user-model-audio", test_user_model_classifies_audio);
    g_test_add_func("/compatibility/v1/song-model", test_song_model_detects_identically);
    return g_test_run();
}
