#include "library/take_metrics.h"
#include "library/trend.h"
#include "tests/support/support.h"

static const DescantTrendGroup scale_group = {.exercise = "major-scale", .vowel = "a"};

static DescantTake *add_take(GListStore *takes, double day, DescantResult result)
{
    g_autoptr(GDateTime) first_noon = g_date_time_new_local(2027, 1, 1, 12, 0, 0);
    g_autoptr(DescantTake) take = descant_take_new_for_id("", "");
    descant_take_set_result(take, &result);
    take->has_metrics = true;
    take->time_us = g_date_time_to_unix(first_noon) * G_USEC_PER_SEC + llround(day * G_TIME_SPAN_DAY);
    g_list_store_insert(takes, 0, take);
    return take;
}

static DescantResult create_scale_result(double value)
{
    const float metric = (float)value;
    return (DescantResult){"major-scale",
                           "Major scale",
                           "a",
                           "1",
                           "USB",
                           {metric, metric, metric / 100, metric, 50, 50 + metric, metric / 100, 0},
                           .run = {8, 0, 0, 440, 30}};
}

static DescantTrendOutcome compute_outcome(GListStore *takes, DescantTrendKind kind)
{
    g_autoptr(DescantTrend) trend = descant_trend_new(G_LIST_MODEL(takes), &scale_group, kind, 0);
    return trend->outcome;
}

static double sample_gaussian(GRand *random)
{
    return sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));
}

/* Simulates 4 weeks of 5 days with 3 attempts each. The standard deviation is 3 cents between days and 3
 * cents within a day. */
static double compute_detection_rate(double improvement_cents)
{
    constexpr int SINGER_COUNT = 1000;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint detection_count = 0;
    for (guint singer = 0; singer < SINGER_COUNT; singer++) {
        g_autoptr(GListStore) takes = g_list_store_new(DESCANT_TYPE_TAKE);
        for (int day = 0; day < 28; day++) {
            const double daily_mean_cents = 25 - improvement_cents * day / 28 + 3 * sample_gaussian(random);
            for (int attempt = 0; attempt < 3 && day % 7 < 5; attempt++)
                add_take(takes, day + 0.01 * attempt,
                         create_scale_result(daily_mean_cents + 3 * sample_gaussian(random)));
        }
        detection_count +=
            compute_outcome(takes, DESCANT_TREND_TUNING) != DESCANT_TREND_OUTCOME_NOT_SIGNIFICANT;
    }
    g_test_message("an improvement of %g cents was significant for %u of %d singers", improvement_cents,
                   detection_count, SINGER_COUNT);
    return (double)detection_count / SINGER_COUNT;
}

static void test_noise_is_not_significant(void)
{
    g_assert_cmpfloat(compute_detection_rate(0), <, 0.025);
    g_assert_cmpfloat(compute_detection_rate(12), >, 0.8);
}

static void test_outcomes_and_description(void)
{
    g_autoptr(GListStore) takes = g_list_store_new(DESCANT_TYPE_TAKE);
    for (int attempt = 0; attempt < 30; attempt++)
        add_take(takes, 0.001 * attempt, create_scale_result(45 - attempt));
    g_assert_cmpint(compute_outcome(takes, DESCANT_TREND_TUNING), ==,
                    DESCANT_TREND_OUTCOME_INSUFFICIENT_DATA);

    g_list_store_remove_all(takes);
    for (int day = 0; day <= 10; day++)
        add_take(takes, day, create_scale_result(30 - 2 * day));
    g_autoptr(DescantTrend) trend =
        descant_trend_new(G_LIST_MODEL(takes), &scale_group, DESCANT_TREND_TUNING, 0);
    g_autofree char *description = descant_trend_describe(trend);
    g_assert_cmpstr(description, ==, "Closer: 30 cents → 10 cents");

    g_list_store_remove_all(takes);
    for (int day = 0; day <= 10; day++)
        add_take(takes, day, create_scale_result(30 - 0.05 * day));
    g_assert_cmpint(compute_outcome(takes, DESCANT_TREND_TUNING), ==, DESCANT_TREND_OUTCOME_NOT_SIGNIFICANT);
}

static void test_groups_by_exercise_and_vowel(void)
{
    g_autoptr(GListStore) takes = g_list_store_new(DESCANT_TYPE_TAKE);
    for (int day = 0; day < 20; day++) {
        DescantResult other_result = create_scale_result(90 - 4 * day);
        add_take(takes, day, other_result)->origin = DESCANT_ORIGIN_IMPORTED;
        other_result.vowel = "i";
        add_take(takes, day, other_result);
        add_take(takes, day, create_scale_result(20 + day % 2));
        other_result.exercise = other_result.vowel = nullptr;
        add_take(takes, day, other_result);
    }
    g_autoptr(GPtrArray) groups = descant_trend_list_groups(G_LIST_MODEL(takes));
    g_assert_cmpuint(groups->len, ==, 3);
    const DescantTrendOutcome expected_outcomes[] = {DESCANT_TREND_OUTCOME_NOT_SIGNIFICANT,
                                                     DESCANT_TREND_OUTCOME_DECREASING,
                                                     DESCANT_TREND_OUTCOME_NOT_COMPARABLE};
    for (guint i = 0; i < groups->len; i++) {
        g_autoptr(DescantTrend) trend =
            descant_trend_new(G_LIST_MODEL(takes), groups->pdata[i], DESCANT_TREND_TUNING, 0);
        g_assert_cmpuint(trend->points->len, ==, 20);
        g_assert_cmpint(trend->outcome, ==, expected_outcomes[i]);
    }
}

static void test_microphone_or_model_change_is_excluded(void)
{
    for (int model_changed = 0; model_changed < 2; model_changed++) {
        g_autoptr(GListStore) takes = g_list_store_new(DESCANT_TYPE_TAKE);
        for (int day = 0; day < 20; day++) {
            DescantResult result = create_scale_result((day < 10 ? 20 : 40) + day % 2);
            if (day >= 10)
                *(model_changed ? &result.model_version : &result.microphone) = "other";
            add_take(takes, day, result);
        }
        g_autoptr(DescantTrend) trend =
            descant_trend_new(G_LIST_MODEL(takes), &scale_group, DESCANT_TREND_SINGER, 0);
        g_assert_cmpint(trend->outcome, ==, DESCANT_TREND_OUTCOME_NOT_SIGNIFICANT);
        for (guint i = 0; i < trend->points->len; i++) {
            const DescantTrendPoint *point = &g_array_index(trend->points, DescantTrendPoint, i);
            g_assert_cmpint(point->model_changed, ==, i == 10 && model_changed);
            g_assert_cmpint(point->microphone_changed, ==, i == 10 && !model_changed);
            g_assert_cmpint(point->comparable, ==, i >= 10);
        }
        g_assert_cmpint(compute_outcome(takes, DESCANT_TREND_RING), ==,
                        model_changed ? DESCANT_TREND_OUTCOME_INCREASING
                                      : DESCANT_TREND_OUTCOME_NOT_SIGNIFICANT);
    }
}

static void test_free_singing_uses_fitted_grid(void)
{
    g_autoptr(DescantAnalysis) analysis = descant_analysis_new(DESCANT_KEEP_SUMMARY);
    for (int i = 0; i < 8; i++) {
        const DescantSungNote note = {
            .start_s = i, .end_s = i + 1, .midi = (float)(60.45 + i + (i % 2 ? 0.1 : -0.1))};
        g_array_append_val(analysis->notes, note);
    }
    g_assert_cmpfloat_with_epsilon(descant_compute_analysis_metrics(analysis).tuning_cents, 10, 0.1);
    g_array_set_size(analysis->notes, 2);
    g_assert_true(isnan(descant_compute_analysis_metrics(analysis).tuning_cents));
}

static void test_results_without_run_summary_are_not_fitted(void)
{
    g_autoptr(GListStore) takes = g_list_store_new(DESCANT_TYPE_TAKE);
    for (int day = 0; day < 20; day++) {
        DescantResult result = create_scale_result(day < 10 ? 0.003 : 20 + day % 2);
        result.run.note_count = day < 10 ? 0 : 8;
        add_take(takes, day, result);
    }
    for (DescantTrendKind kind = DESCANT_TREND_TUNING; kind <= DESCANT_TREND_STEADINESS; kind++) {
        g_autoptr(DescantTrend) trend = descant_trend_new(G_LIST_MODEL(takes), &scale_group, kind, 0);
        g_assert_cmpint(trend->outcome, ==, DESCANT_TREND_OUTCOME_NOT_SIGNIFICANT);
        for (guint i = 0; i < 20; i++)
            g_assert_cmpint(g_array_index(trend->points, DescantTrendPoint, i).comparable, ==, i >= 10);
    }
}

static void test_missed_notes_are_not_steadier(void)
{
    g_autoptr(GListStore) takes = g_list_store_new(DESCANT_TYPE_TAKE);
    for (unsigned day = 0; day < 12; day++) {
        DescantResult result = create_scale_result(day < 6 ? 20 : 25 - 2.0 * day);
        result.run.missed_count = day < 6 ? 0 : day - 5;
        add_take(takes, day, result);
    }
    g_assert_cmpint(compute_outcome(takes, DESCANT_TREND_STEADINESS), ==,
                    DESCANT_TREND_OUTCOME_NOT_SIGNIFICANT);
}

static void test_files_with_one_name_have_separate_groups(void)
{
    static const char *const identities[][2] = {
        {"Warm-up", nullptr}, {"Fifths", nullptr}, {"Warm-up", "1"}, {"Warm-up", "2"}, {"Warm-up", "2"}};
    g_autoptr(GListStore) takes = g_list_store_new(DESCANT_TYPE_TAKE);
    for (guint i = 0; i < G_N_ELEMENTS(identities); i++)
        add_take(takes, i,
                 (DescantResult){"file:a.txt", identities[i][0], .exercise_checksum = identities[i][1]});
    static const char *const expected_titles[] = {"Warm-up (2)", "Warm-up", "Fifths"};
    static const guint expected_point_counts[] = {3, 2, 1};
    g_autoptr(GPtrArray) groups = descant_trend_list_groups(G_LIST_MODEL(takes));
    g_assert_cmpuint(groups->len, ==, 3);
    for (guint i = 0; i < groups->len; i++) {
        const DescantTrendGroup *group = groups->pdata[i];
        g_autoptr(DescantTrend) trend =
            descant_trend_new(G_LIST_MODEL(takes), group, DESCANT_TREND_TUNING, 0);
        g_assert_cmpstr(group->title, ==, expected_titles[i]);
        g_assert_cmpuint(trend->points->len, ==, expected_point_counts[i]);
    }
}

static void test_tone_ignores_vibrato(void)
{
    g_autoptr(GListStore) takes = g_list_store_new(DESCANT_TYPE_TAKE);
    for (int day = 0; day < 20; day++) {
        DescantResult result = create_scale_result(50 + day % 2);
        result.metrics.singer_vibrato = (float)day / 100;
        result.metrics.singer_score += result.metrics.singer_vibrato;
        add_take(takes, day, result);
    }
    g_assert_cmpint(compute_outcome(takes, DESCANT_TREND_SINGER), ==, DESCANT_TREND_OUTCOME_INCREASING);
    g_assert_cmpint(compute_outcome(takes, DESCANT_TREND_TONE), ==, DESCANT_TREND_OUTCOME_NOT_SIGNIFICANT);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/trend/noise-is-not-significant", test_noise_is_not_significant);
    g_test_add_func("/trend/outcomes-and-description", test_outcomes_and_description);
    g_test_add_func("/trend/groups-by-exercise-and-vowel", test_groups_by_exercise_and_vowel);
    g_test_add_func("/trend/microphone-or-model-change-is-excluded",
                    test_microphone_or_model_change_is_excluded);
    g_test_add_func("/trend/free-singing-uses-fitted-grid", test_free_singing_uses_fitted_grid);
    g_test_add_func("/trend/results-without-run-summary", test_results_without_run_summary_are_not_fitted);
    g_test_add_func("/trend/missed-notes-are-not-steadier", test_missed_notes_are_not_steadier);
    g_test_add_func("/trend/files-with-one-name", test_files_with_one_name_have_separate_groups);
    g_test_add_func("/trend/tone-ignores-vibrato", test_tone_ignores_vibrato);
    return g_test_run();
}
