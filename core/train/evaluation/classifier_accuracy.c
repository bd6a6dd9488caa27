/* Accuracy of the singer, gender and scale classifiers. */
#include <gsl/gsl_statistics_double.h>

#include "music/note_names.h"
#include "train/data/augment.h"
#include "train/evaluation/test_set.h"

constexpr double EXCERPT_S = 4;
constexpr float EXCERPT_LEVEL_DB = -26;
constexpr float EXCERPT_SNR_DB = 40;

/* The mean of the values of the rows that share a key. */
typedef struct {
    const DescantCorpusRow *row; /* the first one */
    double mean;
    guint count;
} RowGroup;

typedef bool (*RowEqualFunc)(const DescantCorpusRow *first, const DescantCorpusRow *second);

/* Returns: (transfer full) (element-type RowGroup) */
static GArray *average_by_group(const GPtrArray *rows, const double *values, RowEqualFunc is_same_group)
{
    GArray *groups = g_array_new(FALSE, FALSE, sizeof(RowGroup));
    for (guint i = 0; i < rows->len; i++) {
        guint index = 0;
        while (index < groups->len &&
               !is_same_group(g_array_index(groups, RowGroup, index).row, rows->pdata[i]))
            index++;
        if (index == groups->len)
            g_array_append_vals(groups, &(RowGroup){.row = rows->pdata[i]}, 1);
        RowGroup *group = &g_array_index(groups, RowGroup, index);
        group->mean += (values[i] - group->mean) / ++group->count;
    }
    return groups;
}

static bool is_same_person(const DescantCorpusRow *first, const DescantCorpusRow *second)
{
    return g_str_equal(first->person, second->person);
}

static bool is_same_source_and_gender(const DescantCorpusRow *first, const DescantCorpusRow *second)
{
    return g_str_equal(first->source, second->source) && g_str_equal(first->gender, second->gender);
}

static size_t find_loudest_excerpt(const GArray *samples, size_t length)
{
    const float *values = descant_samples_get_data(samples);
    size_t best_start = 0;
    double energy_gain = 0, best_gain = 0;
    for (size_t start = 1; start + length <= samples->len; start++) {
        energy_gain +=
            values[start + length - 1] * values[start + length - 1] - values[start - 1] * values[start - 1];
        if (energy_gain > best_gain) {
            best_gain = energy_gain;
            best_start = start;
        }
    }
    return best_start;
}

/* One duration, level, bandwidth and noise floor for every clip, so that its source cannot be recognized. */
static void predict_singer(void *data, size_t index, GArray *samples)
{
    const size_t length = descant_seconds_to_samples(EXCERPT_S);
    g_autoptr(GArray) excerpt =
        descant_samples_copy_range(samples, find_loudest_excerpt(samples, length), length);
    g_autoptr(GArray) voice = descant_limit_to_16_khz_rate(g_array_set_size(excerpt, (guint)length));
    descant_set_level(voice, EXCERPT_LEVEL_DB);

    DescantRandom random = {};
    g_autoptr(GArray) white_noise = descant_samples_new(length);
    for (size_t i = 0; i < length; i++)
        descant_samples_get_data(white_noise)[i] = descant_random_draw_normal(&random);
    g_autoptr(GArray) noise = descant_limit_to_16_khz_rate(white_noise);
    descant_mix_interference(voice, noise, EXCERPT_SNR_DB, &random);

    g_autoptr(DescantAnalysis) analysis = descant_analyze_clip(voice);
    const double posterior =
        descant_prediction_mean_get_posterior(&analysis->predictions[DESCANT_PREDICTION_SINGER], 0);
    ((double *)data)[index] = isnan(posterior) ? 0.5 : posterior;
}

/* The probability that a trained person outscores an untrained one of @source. */
static double compute_auc(const GArray *people, const char *source)
{
    double win_count = 0, pair_count = 0;
    for (guint i = 0; i < people->len; i++) {
        const RowGroup *trained = &g_array_index(people, RowGroup, i);
        for (guint k = 0; k < people->len && g_str_equal(trained->row->singer, "trained"); k++) {
            const RowGroup *other = &g_array_index(people, RowGroup, k);
            if (!g_str_equal(other->row->singer, "untrained") || !g_str_equal(other->row->source, source))
                continue;
            win_count += trained->mean == other->mean ? 0.5 : trained->mean > other->mean;
            pair_count++;
        }
    }
    return win_count / pair_count;
}

static double compute_rating_correlation(const GArray *people)
{
    g_autofree double *predictions = g_new(double, people->len), *ratings = g_new(double, people->len);
    size_t count = 0;
    for (guint i = 0; i < people->len; i++) {
        const RowGroup *person = &g_array_index(people, RowGroup, i);
        predictions[count] = person->mean;
        ratings[count] = g_ascii_strtod(person->row->rating, nullptr);
        count += *person->row->rating != '\0';
    }
    return count > 1 ? gsl_stats_correlation(predictions, 1, ratings, 1, count) : NAN;
}

bool descant_evaluate_singer(const DescantEvaluation *evaluation, GError **error)
{
    g_return_val_if_fail(evaluation != nullptr, false);
    g_autoptr(GPtrArray) rows = descant_corpus_select(evaluation->corpus, "voice", "test");
    for (guint i = rows->len; i-- > 0;) {
        const DescantCorpusRow *row = rows->pdata[i];
        if (!*row->singer && !*row->rating)
            g_ptr_array_remove_index(rows, i);
    }
    g_autofree double *predictions = g_new(double, rows->len);
    if (!descant_corpus_visit(rows, DESCANT_MAX_EVALUATED_S, predict_singer, predictions, nullptr, error))
        return false;

    g_autoptr(GArray) people = average_by_group(rows, predictions, is_same_person);
    g_autoptr(GHashTable) reported_sources = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < people->len; i++) {
        const DescantCorpusRow *row = g_array_index(people, RowGroup, i).row;
        g_autofree char *name = g_strconcat("auc_", row->source, nullptr);
        if (g_str_equal(row->singer, "untrained") && g_hash_table_add(reported_sources, row->source))
            descant_evaluation_report(evaluation, name, compute_auc(people, row->source));
    }
    descant_evaluation_report(evaluation, "rating_r", compute_rating_correlation(people));
    return true;
}

bool descant_evaluate_gender(const DescantEvaluation *evaluation, GError **error)
{
    g_return_val_if_fail(evaluation != nullptr, false);
    g_autoptr(GPtrArray) rows = descant_corpus_select(evaluation->corpus, "voice", "test");
    for (guint i = rows->len; i-- > 0;)
        if (!*((const DescantCorpusRow *)rows->pdata[i])->gender)
            g_ptr_array_remove_index(rows, i);
    g_autoptr(GPtrArray) analyses = descant_analyze_rows(rows, error);
    if (!analyses)
        return false;
    g_autofree double *is_correct = g_new(double, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        const DescantAnalysis *analysis = analyses->pdata[i];
        const double male =
            descant_prediction_mean_get_posterior(&analysis->predictions[DESCANT_PREDICTION_GENDER], 0);
        is_correct[i] = g_str_equal(((const DescantCorpusRow *)rows->pdata[i])->gender, "male") ? male > 0.5
                                                                                                : male <= 0.5;
    }

    g_autoptr(GArray) groups = average_by_group(rows, is_correct, is_same_source_and_gender);
    double accuracy_sum = 0;
    for (guint i = 0; i < groups->len; i++) {
        const RowGroup *group = &g_array_index(groups, RowGroup, i);
        g_autofree char *name = g_strconcat(group->row->source, "_", group->row->gender, nullptr);
        descant_evaluation_report(evaluation, name, group->mean);
        accuracy_sum += group->mean;
    }
    descant_evaluation_report(evaluation, "mean", accuracy_sum / groups->len);
    return true;
}

typedef struct {
    const DescantTestSet *test_set;
    DescantMatchCounts counts;
} ScaleContext;

static void evaluate_scale_row(void *data, size_t index, GArray *samples)
{
    constexpr double min_duration_s = 0.4;
    constexpr double max_detuning_semitones = 0.3;
    constexpr int c3_midi = 48;
    constexpr int c5_midi = 72;
    ScaleContext *context = data;
    const GArray *labels = context->test_set->labels->pdata[index];
    for (guint i = 0; i < labels->len; i++) {
        const double *cells = descant_labels_get_cells(labels, i);
        const double duration_s = cells[1] - cells[0], midi = round(cells[2]);
        if (!(midi >= c3_midi && midi <= c5_midi) || fabs(cells[2] - midi) >= max_detuning_semitones ||
            duration_s < min_duration_s || !descant_is_in_key(&(DescantNotation){}, (int)midi))
            continue;
        g_autoptr(GArray) note = descant_samples_copy_range(samples, descant_seconds_to_samples(cells[0]),
                                                            descant_seconds_to_samples(duration_s));
        g_autoptr(DescantAnalysis) analysis = descant_analyze_clip(note);
        const DescantPredictionMean *mean = &analysis->predictions[DESCANT_PREDICTION_SCALE];
        const guint degree = (guint)gsl_stats_max_index(mean->posterior_sums, 1, DESCANT_SCALE_DEGREES);
        context->counts.correct +=
            descant_prediction_mean_get_rejection_reason(mean) == DESCANT_REJECTION_NONE &&
            descant_semitones_to_pitch_class((int)midi - descant_major_degree_to_semitones(degree)) == 0;
        context->counts.expected++;
    }
}

bool descant_evaluate_scale(const DescantEvaluation *evaluation, GError **error)
{
    g_return_val_if_fail(evaluation != nullptr, false);
    g_auto(DescantTestSet) test_set = {};
    ScaleContext context = {.test_set = &test_set};
    if (!descant_test_set_load(&test_set, evaluation->corpus, "voice", ".notes.tsv", error) ||
        !descant_corpus_visit(test_set.rows, DESCANT_MAX_EVALUATED_S, evaluate_scale_row, &context, nullptr,
                              error))
        return false;
    descant_evaluation_report(evaluation, "accuracy", descant_match_counts_compute_recall(&context.counts));
    return true;
}
