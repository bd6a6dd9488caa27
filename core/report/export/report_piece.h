/* A PDF of one run through a piece. */
#pragma once

#include "practice/piece_assessment.h"

/* @trace: (nullable) (element-type DescantPieceTracePoint). @singer_name: (nullable). The error message omits
 * @path. */
[[nodiscard]] bool descant_save_piece_report(const DescantPieceAssessment *assessment, const GArray *trace,
                                             const char *singer_name, const DescantNotation *notation,
                                             const char *path, GError **error);
