/* Collects the analyzer's frames for a sample array. */
#pragma once

#include "analysis/pipeline/analyzer.h"

/* Pushes @samples in blocks of @block_size. With DESCANT_STAGE_GATE the gated frames are returned.
 * Returns: (transfer full) (element-type DescantAnalysisFrame) */
[[nodiscard]] GArray *test_analyze_frames_in_blocks(const GArray *samples, DescantStages stages,
                                                    size_t block_size, guint thread_count);

/* The same, in one block on one thread. */
GArray *test_analyze_frames(const GArray *samples, DescantStages stages);
