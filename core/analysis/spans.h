/* Sorted lists of disjoint time intervals. All arrays are (element-type DescantSpan). */
#pragma once

#include <glib.h>

#include "analysis/analysis_frame.h"

/* Returns: (transfer full) */
[[nodiscard]] GArray *descant_spans_new(void);

/* Appends @span, which must start no earlier than the last one, merging the two if they touch or overlap. */
void descant_spans_append(GArray *spans, DescantSpan span);

/* Returns the fraction of @span that @spans cover. */
double descant_spans_compute_coverage(const GArray *spans, DescantSpan span);
