/* The rows, labels and counts that the accuracy measurements share. */
#pragma once

#include "engine/analysis.h"
#include "train/data/corpus.h"
#include "train/evaluation/accuracy.h"

/* Recordings are evaluated up to this duration. */
constexpr double DESCANT_MAX_EVALUATED_S = 1200;
constexpr int DESCANT_MAX_LABEL_COLUMNS = 5;

/* One line of a label file. Missing cells are 0. */
typedef struct {
    double cells[DESCANT_MAX_LABEL_COLUMNS];
} DescantLabelRow;

typedef struct {
    GPtrArray *rows;   /* (owned) (element-type DescantCorpusRow) */
    GPtrArray *labels; /* (owned) (element-type GArray<DescantLabelRow>): one table per row */
} DescantTestSet;

/* Fills @test_set with the "test" rows of @kind whose label file ends in @suffix, a CSV or TSV extension. */
[[nodiscard]] bool descant_test_set_load(DescantTestSet *test_set, const GPtrArray *corpus, const char *kind,
                                         const char *suffix, GError **error);
void descant_test_set_clear(DescantTestSet *test_set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DescantTestSet, descant_test_set_clear)

/* Returns: (transfer none): the cells of one line of @labels. */
static inline const double *descant_labels_get_cells(const GArray *labels, guint index)
{
    return g_array_index(labels, DescantLabelRow, index).cells;
}

/* Analyzes @samples (element-type float) on the calling thread. Returns: (transfer full) */
[[nodiscard]] DescantAnalysis *descant_analyze_clip(GArray *samples);

/* Returns: (transfer full) (nullable) (element-type DescantAnalysis): one per element of @rows. */
[[nodiscard]] GPtrArray *descant_analyze_rows(const GPtrArray *rows, GError **error);

/* Removes everything above 8 kHz, as a 16 kHz recording lacks it. Returns: (transfer full) (element-type
 * float) */
[[nodiscard]] GArray *descant_limit_to_16_khz_rate(const GArray *samples);

/* Threads add to the counts concurrently. */
typedef struct {
    _Atomic size_t correct, reported, expected;
} DescantMatchCounts;

static inline double descant_match_counts_compute_f1(const DescantMatchCounts *counts)
{
    return 2.0 * (double)counts->correct / (double)(counts->reported + counts->expected);
}

static inline double descant_match_counts_compute_recall(const DescantMatchCounts *counts)
{
    return (double)counts->correct / (double)counts->expected;
}

static inline void descant_evaluation_report(const DescantEvaluation *evaluation, const char *name,
                                             double value)
{
    evaluation->on_figure(evaluation->data, name, value);
}
