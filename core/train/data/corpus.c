#include "train/data/corpus.h"

#include <glib/gi18n-lib.h>

#include "audio/decoder.h"
#include "base/error.h"
#include "base/file.h"
#include "base/parallel.h"
#include "train/data/table.h"

constexpr int MAX_INDEX_BYTES = 16 << 20;

static void row_free(void *data)
{
    DescantCorpusRow *row = data;
    char *fields[] = {row->path,   row->labels_path, row->kind,   row->use,    row->person,
                      row->gender, row->singer,      row->rating, row->source, row->content};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        g_free(fields[i]);
    g_free(row);
}

static char *dup_cell(char *const *header, char *const *cells, const char *column)
{
    for (size_t i = 0; header[i] && cells[i]; i++)
        if (g_ascii_strcasecmp(header[i], column) == 0)
            return g_strdup(cells[i]);
    return g_strdup("");
}

static char *dup_path(const char *directory, char *const *header, char *const *cells, const char *column)
{
    g_autofree char *name = dup_cell(header, cells, column);
    return *name ? g_build_filename(directory, name, nullptr) : g_steal_pointer(&name);
}

/* Converts @value to lower case in place. An empty value is always valid. */
static bool normalize_value(char *value, const char *column, const char *const *allowed_values,
                            guint row_number, GError **error)
{
    for (size_t i = 0; allowed_values[i]; i++)
        if (g_ascii_strcasecmp(value, allowed_values[i]) == 0) {
            memcpy(value, allowed_values[i], strlen(value));
            return true;
        }
    g_autofree char *allowed_text = g_strjoinv(", ", (char **)allowed_values);
    return !*value || descant_set_error(error, DESCANT_ERROR_FORMAT,
                                        _("row %u has “%s” in the column “%s”, which takes: %s"), row_number,
                                        value, column, allowed_text);
}

static bool normalize_row(DescantCorpusRow *row, guint row_number, GError **error)
{
    static const char *const kinds[] = {"voice",      "choir", "song", "backing", "speech",
                                        "instrument", "noise", "room", nullptr};
    static const char *const uses[] = {"train", "test", nullptr};
    static const char *const genders[] = {"female", "male", nullptr};
    static const char *const singers[] = {"trained", "untrained", nullptr};
    return normalize_value(row->kind, "kind", kinds, row_number, error) &&
           normalize_value(row->use, "use", uses, row_number, error) &&
           normalize_value(row->gender, "gender", genders, row_number, error) &&
           normalize_value(row->singer, "singer", singers, row_number, error);
}

static bool has_file_column(char *const *cells, [[maybe_unused]] void *data)
{
    g_autofree char *name = dup_cell(cells, cells, "file");
    return *name != 0;
}

GPtrArray *descant_corpus_parse(const char *text, const char *directory, GError **error)
{
    g_return_val_if_fail(directory != nullptr, nullptr);
    guint header_row;
    g_autoptr(GPtrArray) table = descant_find_table(text, has_file_column, nullptr,
                                                    _("no row names the column “file”"), &header_row, error);
    if (!table)
        return nullptr;
    g_autoptr(GPtrArray) corpus = g_ptr_array_new_with_free_func(row_free);
    for (guint i = header_row + 1; i < table->len; i++) {
        char *const *header = table->pdata[header_row], *const *cells = table->pdata[i];
        g_autofree char *name = dup_cell(header, cells, "file");
        if (!*name)
            continue;
        DescantCorpusRow *row = g_new(DescantCorpusRow, 1);
        *row = (DescantCorpusRow){dup_path(directory, header, cells, "file"),
                                  dup_path(directory, header, cells, "labels"),
                                  dup_cell(header, cells, "kind"),
                                  dup_cell(header, cells, "use"),
                                  dup_cell(header, cells, "person"),
                                  dup_cell(header, cells, "gender"),
                                  dup_cell(header, cells, "singer"),
                                  dup_cell(header, cells, "rating"),
                                  dup_cell(header, cells, "source"),
                                  dup_cell(header, cells, "content")};
        g_ptr_array_add(corpus, row);
        if (!normalize_row(row, i + 1, error))
            return nullptr;
    }
    return g_steal_pointer(&corpus);
}

GPtrArray *descant_corpus_load(const char *directory, GError **error)
{
    g_return_val_if_fail(directory != nullptr, nullptr);
    g_autofree char *path = g_build_filename(directory, "index.csv", nullptr);
    g_autofree char *text = descant_read_text(path, MAX_INDEX_BYTES, error);
    GPtrArray *corpus = text ? descant_corpus_parse(text, directory, error) : nullptr;
    if (!corpus)
        g_prefix_error(error, "%s: ", path);
    return corpus;
}

GPtrArray *descant_corpus_select(const GPtrArray *corpus, const char *kind, const char *use)
{
    g_return_val_if_fail(corpus != nullptr, nullptr);
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < corpus->len; i++) {
        DescantCorpusRow *row = corpus->pdata[i];
        if (g_str_equal(row->kind, kind) && g_str_equal(row->use, use))
            g_ptr_array_add(rows, row);
    }
    return rows;
}

typedef struct {
    const GPtrArray *rows;
    double max_duration_s;
    DescantSamplesFunc func;
    void *data;
    const DescantProgress *progress;
    GError **errors;
} VisitJob;

static void visit_rows(void *data, guint thread, size_t begin, size_t end)
{
    const VisitJob *job = data;
    for (size_t index = begin; index < end; index++) {
        const DescantCorpusRow *row = job->rows->pdata[index];
        if (thread == 0)
            descant_progress_report(job->progress, _("Listening to the recordings"),
                                    (double)index / job->rows->len);
        g_autoptr(GArray) samples = descant_decode_file(row->path, job->max_duration_s, &job->errors[index]);
        g_prefix_error(&job->errors[index], "%s: ", row->path);
        if (samples)
            job->func(job->data, index, samples);
    }
}

bool descant_corpus_visit(const GPtrArray *rows, double max_duration_s, DescantSamplesFunc func, void *data,
                          const DescantProgress *progress, GError **error)
{
    g_return_val_if_fail(rows != nullptr, false);
    g_autofree GError **errors = g_new0(GError *, rows->len);
    descant_parallel_for(descant_get_thread_count(), rows->len, 1, visit_rows,
                         &(VisitJob){rows, max_duration_s, func, data, progress, errors});
    bool failed = false;
    for (guint i = 0; i < rows->len; i++) {
        if (errors[i])
            g_propagate_error(failed ? nullptr : error, errors[i]);
        failed |= errors[i] != nullptr;
    }
    return !failed;
}

static void samples_free(void *samples)
{
    if (samples)
        g_array_unref(samples);
}

static void store_samples(void *data, size_t index, GArray *samples)
{
    ((GPtrArray *)data)->pdata[index] = g_array_ref(samples);
}

GPtrArray *descant_corpus_decode(const GPtrArray *rows, double max_duration_s, GError **error)
{
    g_return_val_if_fail(rows != nullptr, nullptr);
    g_autoptr(GPtrArray) sample_arrays = g_ptr_array_new_with_free_func(samples_free);
    g_ptr_array_set_size(sample_arrays, (int)rows->len);
    return descant_corpus_visit(rows, max_duration_s, store_samples, sample_arrays, nullptr, error)
               ? g_steal_pointer(&sample_arrays)
               : nullptr;
}
