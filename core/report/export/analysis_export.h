/* JSON and CSV export of an analysis. docs/reference/measures.md describes the formats. */
#pragma once

#include "report/text/summary_table.h"

/* Appends one line of JSON. @user_model: (nullable): the model that @analysis was computed with. */
void descant_analysis_append_json(const DescantAnalysis *analysis, const char *name,
                                  const DescantModel *user_model, GString *text);

/* Each returns CSV with a header. Returns: (transfer full) */
[[nodiscard]] char *descant_notes_to_csv(const DescantAnalysis *analysis, const DescantNotation *notation);
/* @rows: (element-type DescantSummaryRow): the summary of two analyses, whose column headers are @titles. */
char *descant_comparison_to_csv(const GPtrArray *rows, const char *const titles[2]);
