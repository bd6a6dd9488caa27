/* User-facing titles and values of the metrics of a sung note. */
#pragma once

#include "analysis/voice/note_metric.h"

/* Translated. Returns: (transfer none) */
const char *descant_note_metric_get_title(DescantNoteMetric metric);

/* Formats @value with its unit, or a dash if it is NaN. If @is_difference, the sign is always included.
 * Returns: (transfer full) */
[[nodiscard]] char *descant_note_metric_format_value(DescantNoteMetric metric, double value,
                                                     bool is_difference);
