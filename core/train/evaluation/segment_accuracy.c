/* Accuracy of what is found in time: notes, sung spans of songs, and the singing gate. */
#include "analysis/detect/song_map.h"
#include "train/evaluation/test_set.h"

constexpr double ONSET_TOLERANCE_S = 0.1;
constexpr double PITCH_TOLERANCE_SEMITONES = 0.5;

/* A label whose pitch is NaN matches any pitch. */
static void count_note_matches(const DescantAnalysis *analysis, const GArray *labels,
                               DescantMatchCounts *counts)
{
    g_autofree bool *is_matched = g_new0(bool, labels->len);
    for (guint i = 0; i < analysis->notes->len; i++) {
        const DescantSungNote *note = descant_analysis_get_note(analysis, i);
        for (guint k = 0; k < labels->len; k++) {
            const double *cells = descant_labels_get_cells(labels, k);
            if (is_matched[k] || fabs(cells[0] - note->start_s) > ONSET_TOLERANCE_S ||
                fabs(cells[2] - note->midi) > PITCH_TOLERANCE_SEMITONES)
                continue;
            is_matched[k] = true;
            counts->correct++;
            break;
        }
    }
    counts->reported += analysis->notes->len;
    counts->expected += labels->len;
}

/* Returns: (transfer full) (nullable) (element-type DescantAnalysis): one per row of @test_set (out). */
static GPtrArray *analyze_labeled_notes(const DescantEvaluation *evaluation, DescantTestSet *test_set,
                                        GError **error)
{
    return descant_test_set_load(test_set, evaluation->corpus, "voice", ".notes.tsv", error)
               ? descant_analyze_rows(test_set->rows, error)
               : nullptr;
}

bool descant_evaluate_notes(const DescantEvaluation *evaluation, GError **error)
{
    g_return_val_if_fail(evaluation != nullptr, false);
    g_auto(DescantTestSet) test_set = {};
    g_autoptr(GPtrArray) analyses = analyze_labeled_notes(evaluation, &test_set, error);
    if (!analyses)
        return false;
    DescantMatchCounts counts = {};
    for (guint i = 0; i < analyses->len; i++)
        count_note_matches(analyses->pdata[i], test_set.labels->pdata[i], &counts);
    descant_evaluation_report(evaluation, "f1", descant_match_counts_compute_f1(&counts));
    return true;
}

static bool report_false_fraction(const DescantEvaluation *evaluation, const char *kind, GError **error)
{
    g_autoptr(GPtrArray) rows = descant_corpus_select(evaluation->corpus, kind, "train");
    g_ptr_array_extend_and_steal(rows, descant_corpus_select(evaluation->corpus, kind, "test"));
    g_autoptr(GPtrArray) analyses = descant_analyze_rows(rows, error);
    if (!analyses)
        return false;
    double sung_s = 0, total_s = 0;
    for (guint i = 0; i < analyses->len; i++) {
        const DescantAnalysis *analysis = analyses->pdata[i];
        sung_s += analysis->sung_s;
        total_s += analysis->duration_s;
    }
    g_autofree char *name = g_strconcat("false_", kind, nullptr);
    descant_evaluation_report(evaluation, name, sung_s / total_s);
    return true;
}

bool descant_evaluate_gate(const DescantEvaluation *evaluation, GError **error)
{
    g_return_val_if_fail(evaluation != nullptr, false);
    if (!report_false_fraction(evaluation, "instrument", error) ||
        !report_false_fraction(evaluation, "noise", error) ||
        !report_false_fraction(evaluation, "speech", error))
        return false;
    g_auto(DescantTestSet) test_set = {};
    g_autoptr(GPtrArray) analyses = analyze_labeled_notes(evaluation, &test_set, error);
    if (!analyses)
        return false;
    double kept_s = 0, total_s = 0;
    for (guint i = 0; i < analyses->len; i++) {
        const GArray *labels = test_set.labels->pdata[i];
        for (guint k = 0; k < labels->len; k++) {
            const DescantSpan span = {descant_labels_get_cells(labels, k)[0],
                                      descant_labels_get_cells(labels, k)[1]};
            const double duration_s = span.end_s - span.start_s;
            kept_s += duration_s * descant_spans_compute_coverage(
                                       ((DescantAnalysis *)analyses->pdata[i])->sung_spans, span);
            total_s += duration_s;
        }
    }
    descant_evaluation_report(evaluation, "kept", kept_s / total_s);
    return true;
}

typedef struct {
    const GPtrArray *label_tracks; /* (element-type DescantLabelTrack) */
    const DescantSongModel *model;
    DescantSongMethod method;
    DescantMatchCounts counts; /* of seconds */
} SongContext;

static void evaluate_song_row(void *data, size_t index, GArray *samples)
{
    SongContext *context = data;
    const DescantLabelTrack *labels = context->label_tracks->pdata[index];
    g_autoptr(DescantSource) source = descant_source_new_for_samples(samples);
    g_autoptr(DescantSongMap) map = descant_map_song(source, context->model, context->method, nullptr);
    for (int second = 0; second + 1 <= MIN(labels->end_s, map->length_s); second++) {
        const DescantSpan span = {second, second + 1};
        context->counts.correct += (descant_spans_compute_coverage(map->sung, span) > 0.5) ==
                                   (descant_spans_compute_coverage(labels->sung, span) > 0.5);
        context->counts.expected++;
    }
}

bool descant_evaluate_songs(const DescantEvaluation *evaluation, GError **error)
{
    g_return_val_if_fail(evaluation != nullptr, false);
    g_autoptr(GPtrArray) rows = descant_corpus_select(evaluation->corpus, "song", "test");
    g_autoptr(GPtrArray) label_tracks =
        g_ptr_array_new_with_free_func((GDestroyNotify)descant_label_track_free);
    while (label_tracks->len < rows->len) {
        const char *path = ((const DescantCorpusRow *)rows->pdata[label_tracks->len])->labels_path;
        if (!*path) {
            g_ptr_array_remove_index(rows, label_tracks->len);
            continue;
        }
        DescantLabelTrack *labels = descant_label_track_load(path, error);
        if (!labels) {
            g_prefix_error(error, "%s: ", path);
            return false;
        }
        g_ptr_array_add(label_tracks, labels);
    }

    g_autoptr(DescantSongModel) model = descant_song_model_load_builtin();
    for (DescantSongMethod method = DESCANT_SONG_METHOD_NETWORK; method <= DESCANT_SONG_METHOD_HMM;
         method++) {
        SongContext context = {.label_tracks = label_tracks, .model = model, .method = method};
        if (!descant_corpus_visit(rows, DESCANT_MAX_EVALUATED_S, evaluate_song_row, &context, nullptr, error))
            return false;
        descant_evaluation_report(evaluation, method == DESCANT_SONG_METHOD_NETWORK ? "error" : "error_paper",
                                  1 - descant_match_counts_compute_recall(&context.counts));
    }
    return true;
}
