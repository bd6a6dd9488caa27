/* Measures the built-in models against the labels of a corpus. docs/reference/accuracy.md defines each
 * figure. */
#pragma once

#include <glib.h>

typedef struct {
    const GPtrArray *corpus; /* (element-type DescantCorpusRow) */
    /* Called with each figure as soon as it is known. @value is NaN if the corpus has no rows for it. */
    void (*on_figure)(void *data, const char *name, double value);
    void *data;
} DescantEvaluation;

/* Each fails if a recording or a label file cannot be read. */
[[nodiscard]] bool descant_evaluate_pitch(const DescantEvaluation *evaluation, GError **error);
[[nodiscard]] bool descant_evaluate_notes(const DescantEvaluation *evaluation, GError **error);
[[nodiscard]] bool descant_evaluate_chords(const DescantEvaluation *evaluation, GError **error);
[[nodiscard]] bool descant_evaluate_songs(const DescantEvaluation *evaluation, GError **error);
[[nodiscard]] bool descant_evaluate_gate(const DescantEvaluation *evaluation, GError **error);
[[nodiscard]] bool descant_evaluate_singer(const DescantEvaluation *evaluation, GError **error);
[[nodiscard]] bool descant_evaluate_gender(const DescantEvaluation *evaluation, GError **error);
[[nodiscard]] bool descant_evaluate_scale(const DescantEvaluation *evaluation, GError **error);
