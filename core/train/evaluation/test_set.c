#include "train/evaluation/test_set.h"

#include <glib/gi18n-lib.h>

#include "base/csv.h"
#include "base/error.h"
#include "base/file.h"
#include "train/data/augment.h"

constexpr goffset MAX_LABEL_FILE_BYTES = 16 << 20;

/* Returns: (transfer full) (nullable) (element-type DescantLabelRow) */
static GArray *load_labels(const char *path, GError **error)
{
    g_autofree char *text = descant_read_text(path, MAX_LABEL_FILE_BYTES, error);
    g_autoptr(GPtrArray) lines =
        text ? descant_csv_parse(text, g_str_has_suffix(path, ".tsv") ? '\t' : ',', error) : nullptr;
    if (!lines)
        return nullptr;
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(DescantLabelRow));
    for (guint line = 0; line < lines->len; line++) {
        char *const *cells = lines->pdata[line];
        if (!cells[0] || !*cells[0])
            continue;
        DescantLabelRow row = {};
        for (int column = 0; column < DESCANT_MAX_LABEL_COLUMNS && cells[column]; column++) {
            char *end;
            row.cells[column] = g_ascii_strtod(cells[column], &end);
            /* Only a pitch may be unknown; the first two columns are converted to indices. */
            if (*end || (column < 2 && !(row.cells[column] >= 0 && row.cells[column] < 1e6))) {
                descant_set_error(error, DESCANT_ERROR_FORMAT, _("line %u: “%s” is not a time or a pitch"),
                                  line + 1, cells[column]);
                return nullptr;
            }
        }
        g_array_append_val(labels, row);
    }
    return g_steal_pointer(&labels);
}

bool descant_test_set_load(DescantTestSet *test_set, const GPtrArray *corpus, const char *kind,
                           const char *suffix, GError **error)
{
    g_return_val_if_fail(test_set != nullptr && corpus != nullptr && suffix != nullptr, false);
    g_autoptr(GPtrArray) rows = descant_corpus_select(corpus, kind, "test");
    *test_set =
        (DescantTestSet){g_ptr_array_new(), g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    for (guint i = 0; i < rows->len; i++) {
        DescantCorpusRow *row = rows->pdata[i];
        if (!g_str_has_suffix(row->labels_path, suffix))
            continue;
        GArray *labels = load_labels(row->labels_path, error);
        if (!labels) {
            g_prefix_error(error, "%s: ", row->labels_path);
            return false;
        }
        g_ptr_array_add(test_set->rows, row);
        g_ptr_array_add(test_set->labels, labels);
    }
    return true;
}

void descant_test_set_clear(DescantTestSet *test_set)
{
    g_clear_pointer(&test_set->rows, g_ptr_array_unref);
    g_clear_pointer(&test_set->labels, g_ptr_array_unref);
}

DescantAnalysis *descant_analyze_clip(GArray *samples)
{
    g_autoptr(DescantSource) source = descant_source_new_for_samples(samples);
    return descant_analysis_new_from_source(source, &(DescantAnalysisOptions){.thread_count = 1});
}

static void store_analysis(void *data, size_t index, GArray *samples)
{
    ((GPtrArray *)data)->pdata[index] = descant_analyze_clip(samples);
}

GPtrArray *descant_analyze_rows(const GPtrArray *rows, GError **error)
{
    g_return_val_if_fail(rows != nullptr, nullptr);
    GPtrArray *analyses = g_ptr_array_new();
    g_ptr_array_set_size(analyses, (int)rows->len);
    const bool succeeded =
        descant_corpus_visit(rows, DESCANT_MAX_EVALUATED_S, store_analysis, analyses, nullptr, error);
    while (g_ptr_array_remove(analyses, nullptr))
        continue;
    g_ptr_array_set_free_func(analyses, (GDestroyNotify)descant_analysis_free);
    if (!succeeded)
        g_clear_pointer(&analyses, g_ptr_array_unref);
    return analyses;
}

GArray *descant_limit_to_16_khz_rate(const GArray *samples)
{
    constexpr double ratio = DESCANT_RATE_HZ / 16000.0;
    g_autoptr(GArray) decimated = descant_change_speed(samples, ratio);
    return descant_change_speed(decimated, 1 / ratio);
}
