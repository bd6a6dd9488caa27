/* User-facing text for the assessment of a piece. Every result is translated plain text, and (transfer full).
 */
#pragma once

#include "practice/piece_assessment.h"

/* Example: "Measure 14: the F♯ is sung as F". @rank: less than the assessment's weak_measure_count. */
[[nodiscard]] char *descant_piece_assessment_format_reason(const DescantPieceAssessment *assessment,
                                                           guint rank, const DescantNotation *notation);

/* Example: "28 of 32 notes in tune". */
[[nodiscard]] char *descant_piece_assessment_format_summary(const DescantPieceAssessment *assessment);

/* A sentence on the octave or key. Returns: (nullable): nullptr if it was sung as written. */
[[nodiscard]] char *descant_piece_assessment_format_transposition(const DescantPieceAssessment *assessment);
