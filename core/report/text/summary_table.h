/* The rows of a summary table: the values of one analysis, or of two with their differences. */
#pragma once

#include "engine/analysis.h"
#include "library/prediction_policy.h"
#include "music/note_names.h"

typedef struct {
    DescantNotation notation;
    const DescantModel *user_model; /* (nullable): the model that the analyses were computed with */
    DescantPredictionPolicy policy; /* hidden predictions have no row */
} DescantTextOptions;

typedef struct {
    const char *key;  /* (nullable): the CSV key; nullptr for non-numeric rows */
    char *title;      /* translated */
    double values[2]; /* NaN if unavailable */
    char *texts[3];   /* first, second, and second minus first; each may be empty */
} DescantSummaryRow;

/* @second: (nullable). Returns: (transfer full) (element-type DescantSummaryRow) */
[[nodiscard]] GPtrArray *descant_create_summary_rows(const DescantAnalysis *first,
                                                     const DescantAnalysis *second,
                                                     const DescantTextOptions *options);

/* Returns: (transfer none) (nullable) */
const DescantSummaryRow *descant_find_summary_row(const GPtrArray *rows, const char *key);
