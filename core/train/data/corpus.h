/* A directory of recordings, described by its index.csv. */
#pragma once

#include <glib.h>

#include "base/progress.h"

/* A column that is absent or empty reads as "". Kind, use, gender and singer are in lower case, and a
 * value that is not known is an error. All are (owned). */
typedef struct {
    char *path, *labels_path;
    char *kind, *use, *person, *gender, *singer, *rating, *source, *content;
} DescantCorpusRow;

/* Returns: (transfer full) (nullable) (element-type DescantCorpusRow) */
[[nodiscard]] GPtrArray *descant_corpus_load(const char *directory, GError **error);
/* As descant_corpus_load(), from the @text of an index. */
[[nodiscard]] GPtrArray *descant_corpus_parse(const char *text, const char *directory, GError **error);

/* Selects the rows that match @kind and @use; built-in models always use "train". Returns: (transfer
 * container) (element-type DescantCorpusRow) */
GPtrArray *descant_corpus_select(const GPtrArray *corpus, const char *kind, const char *use);

/* Decodes the first @max_duration_s of each row in parallel. Returns: (transfer full) (nullable)
 * (element-type GArray) */
[[nodiscard]] GPtrArray *descant_corpus_decode(const GPtrArray *rows, double max_duration_s, GError **error);

/* Receives a row's @index and its @samples (element-type float), which it may modify or keep a reference
 * to. */
typedef void (*DescantSamplesFunc)(void *data, size_t index, GArray *samples);

/* As descant_corpus_decode(), but passes each row's samples to @func, on any thread, instead of storing
 * them. @progress: (nullable) */
[[nodiscard]] bool descant_corpus_visit(const GPtrArray *rows, double max_duration_s, DescantSamplesFunc func,
                                        void *data, const DescantProgress *progress, GError **error);
