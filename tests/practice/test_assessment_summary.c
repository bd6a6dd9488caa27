#include "engine/analysis.h"
#include "practice/assessment_summary.h"
#include "practice/catalog.h"
#include "report/text/advice.h"
#include "tests/support/support.h"

static const DescantNotation standard_notation = {440, 0, DESCANT_NAMING_LETTERS};

/* Assesses notes of 1 s that are @error_cents from their targets on C4. A NaN omits the note.
 * Returns: (transfer full) */
static DescantAssessment *assess_errors(const DescantExercise *exercise, const float *error_cents,
                                        const DescantNotation *notation)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(DescantAnalysisFrame));
    g_autoptr(GArray) notes = g_array_new(FALSE, FALSE, sizeof(DescantSungNote));
    DescantSpan phrase_spans[DESCANT_MAX_STEPS];
    for (guint i = 0; i < descant_exercise_count_phrases(exercise); i++) {
        const DescantPhrase phrase = descant_exercise_get_phrase(exercise, i);
        phrase_spans[i] = (DescantSpan){phrase.first_step, phrase.first_step + phrase.step_count};
    }
    for (guint i = 0; i < exercise->steps->len; i++) {
        const double tuned_midi =
            60 + descant_exercise_get_step(exercise, i)->semitones + error_cents[i] / 100;
        const DescantSungNote note = {
            .start_s = i,
            .end_s = i + 0.9,
            .midi = (float)descant_hz_to_midi(descant_tuned_midi_to_hz(notation, tuned_midi))};
        if (!isnan(error_cents[i]))
            g_array_append_val(notes, note);
    }
    return descant_assess_attempt(exercise, &(DescantAttempt){frames, notes, phrase_spans, 60, *notation});
}

static DescantResult summarize_errors(const DescantExercise *exercise, const float *error_cents,
                                      const DescantNotation *notation)
{
    g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(attempts, assess_errors(exercise, error_cents, notation));
    return descant_summarize_attempts(attempts, notation);
}

static DescantExercise *create_five_note_exercise(void)
{
    return descant_exercise_parse("five", "notes: do re mi fa so", nullptr);
}

static void test_known_attempts(void)
{
    static const struct {
        float error_cents[5], tuning_cents, key_change_cents;
        guint missed_count;
    } cases[] = {
        {{-40, -40, -40, -40, -40}, 40, 0, 0},    {{-80, -80, -80, -80, -80}, 80, -80, 0},
        {{200, 200, 200, 200, 200}, 100, 200, 0}, {{-1190, -1190, -1190, -1190, -1190}, 10, 0, 0},
        {{0, NAN, NAN, NAN, NAN}, 80, 0, 4},      {{0, 0, 0, 0, 300}, 20, 0, 0},
    };
    g_autoptr(DescantExercise) exercise = create_five_note_exercise();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DescantResult result = summarize_errors(exercise, cases[i].error_cents, &standard_notation);
        g_assert_cmpfloat_with_epsilon(result.metrics.tuning_cents, cases[i].tuning_cents, 0.01);
        g_assert_cmpfloat_with_epsilon(result.run.key_change_cents, cases[i].key_change_cents, 0.01);
        g_assert_cmpuint(result.run.missed_count, ==, cases[i].missed_count);
        g_assert_cmpuint(result.run.note_count, ==, 5);
        g_assert_cmpfloat(result.metrics.high_midi - result.metrics.low_midi, <, 7.01);
    }
    g_assert_true(isnan(summarize_errors(exercise, (float[]){NAN, NAN, NAN, NAN, NAN}, &standard_notation)
                            .metrics.tuning_cents));
}

static void test_a4_is_stored_and_range_is_sounding_pitch(void)
{
    g_autoptr(DescantExercise) exercise = create_five_note_exercise();
    const DescantResult result = summarize_errors(exercise, (float[5]){}, &(DescantNotation){.a4_hz = 415});
    g_assert_cmpfloat(result.run.a4_hz, ==, 415);
    g_assert_cmpfloat(result.metrics.tuning_cents, <, 0.01);
    g_assert_cmpfloat_with_epsilon(result.metrics.low_midi, 58.987, 0.001);
}

/* Whether each note was paired with the target that it was generated for. A note that is nearer to a
 * neighboring target may be paired with that one; the attempt then sounds the same as a different attempt. */
static bool is_paired_as_generated(const DescantAssessment *assessment, const float *error_cents)
{
    for (guint i = 0; i < assessment->note_count; i++) {
        const bool is_missed = assessment->notes[i].outcome == DESCANT_NOTE_OUTCOME_MISSED;
        if (is_missed != (bool)isnan(error_cents[i]) ||
            (!is_missed && assessment->notes[i].sung_note.start_s != i))
            return false;
    }
    return true;
}

/* Increases the error of one note or of all notes, or omits a note. */
static void worsen_attempt(GRand *random, float *error_cents, guint note_count)
{
    const guint index = (guint)g_rand_int_range(random, 0, (int)note_count);
    const int choice = g_rand_int_range(random, 0, 8);
    const float increment_cents = (float)g_rand_double_range(random, 0, 25);
    for (guint i = 0; i < note_count; i++)
        if (i == index || choice >= 4)
            error_cents[i] = choice == 0 ? NAN : error_cents[i] + copysignf(increment_cents, error_cents[i]);
}

static void test_worse_attempt_never_charts_as_better(void)
{
    static const char *const names[] = {"major-scale", "five-notes", "arpeggio", "intervals", "minor-scale"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint comparison_count = 0, transposed_count = 0, missed_count = 0, ambiguous_count = 0;
    for (guint trial = 0; trial < 300; trial++) {
        g_autoptr(DescantExercise) exercise = descant_catalog_load(names[trial % G_N_ELEMENTS(names)]);
        const double bias_cents = g_rand_double_range(random, -30, 30);
        float error_cents[DESCANT_MAX_STEPS], previous_cents = 0;
        for (guint i = 0; i < exercise->steps->len; i++)
            error_cents[i] = (float)(bias_cents + g_rand_double_range(random, -10, 10));
        for (int step = 0; step < 16; step++, worsen_attempt(random, error_cents, exercise->steps->len)) {
            g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func(g_free);
            g_ptr_array_add(attempts, assess_errors(exercise, error_cents, &standard_notation));
            if (!is_paired_as_generated(attempts->pdata[0], error_cents)) {
                ambiguous_count++;
                continue;
            }
            const DescantResult result = descant_summarize_attempts(attempts, &standard_notation);
            if (result.run.missed_count == result.run.note_count)
                break;
            g_assert_cmpfloat(result.metrics.tuning_cents, >=, previous_cents - 0.01f);
            previous_cents = result.metrics.tuning_cents;
            comparison_count++;
            transposed_count += result.run.key_change_cents != 0;
            missed_count += result.run.missed_count > 0;
        }
    }
    g_test_message("%u attempts, %u in another key, %u with missed notes; %u ambiguous", comparison_count,
                   transposed_count, missed_count, ambiguous_count);
    g_assert_cmpuint(ambiguous_count, <, comparison_count / 4);
    g_assert_cmpuint(MIN(transposed_count, missed_count), >, 500);
}

static char *compute_file_checksum(const char *path, const char *text)
{
    g_autofree char *full_path = test_save_text(path, text);
    g_autoptr(DescantExercise) exercise = descant_exercise_load(full_path, nullptr);
    return descant_exercise_compute_checksum(exercise);
}

static void test_checksum_depends_on_contents_only(void)
{
    g_autofree char *checksum = compute_file_checksum("alto/a.txt", "notes: do mi so");
    g_autofree char *moved_checksum =
        compute_file_checksum("moved/a.txt", "# Moved\r\ninstructions: Softly\r\nnotes: 1 3 5");
    g_autofree char *other_checksum = compute_file_checksum("bass/a.txt", "notes: do me so");
    /* Stored results refer to this value. */
    g_assert_cmpstr(checksum, ==, "307372c12329c3f9");
    g_assert_cmpstr(checksum, ==, moved_checksum);
    g_assert_cmpstr(checksum, !=, other_checksum);
}

static void test_advice_covers_every_attempt(void)
{
    g_autoptr(DescantExercise) exercise = create_five_note_exercise();
    g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(attempts,
                    assess_errors(exercise, (float[]){200, 200, 200, 200, 200}, &standard_notation));
    g_ptr_array_add(attempts,
                    assess_errors(exercise, (float[]){NAN, NAN, NAN, NAN, NAN}, &standard_notation));
    g_ptr_array_add(attempts, assess_errors(exercise, (float[5]){}, &standard_notation));
    g_auto(DescantAdvice) advice = descant_create_advice(exercise, attempts, &standard_notation);
    assert_contains(advice.transposition_notice, "Try 1: You sang it all about 2 semitones higher");
    g_assert_cmpstr(advice.remarks[0], ==, "Over three tries, 5 of 15 notes were not heard.");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/summary/known-attempts", test_known_attempts);
    g_test_add_func("/summary/a4-and-range", test_a4_is_stored_and_range_is_sounding_pitch);
    g_test_add_func("/summary/checksum", test_checksum_depends_on_contents_only);
    g_test_add_func("/summary/advice-covers-every-attempt", test_advice_covers_every_attempt);
    g_test_add_func("/summary/worse-never-charts-as-better", test_worse_attempt_never_charts_as_better);
    return g_test_run();
}
