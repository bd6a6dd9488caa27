/* The text of a library take, shared by the Library page and the take's report. */
#pragma once

#include "library/trend.h"
#include "music/note_names.h"

/* Returns: (transfer full) (nullable): nullptr if @result does not have the metric @kind. */
[[nodiscard]] char *descant_result_format_metric(const DescantResult *result, DescantTrendKind kind,
                                                 const DescantNotation *notation);

/* Sentences that qualify the tuning of @take: missed notes, a key change, or why either is unknown.
 * Returns: (transfer full): empty if there are none. */
[[nodiscard]] char *descant_take_describe_tuning(const DescantTake *take);
