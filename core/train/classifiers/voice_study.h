/* Replicates Yoshida and Shinomoto's study, "Mechanical classification of voice quality", on any corpus. */
#pragma once

#include "train/classifiers/figure.h"
#include "train/classifiers/study_clips.h"

/* Omits each figure for which @clips (element-type DescantStudyClip) have too few labels or persons.
 * @progress: (nullable). Returns: (transfer full) (element-type DescantFigure) */
[[nodiscard]] GPtrArray *descant_run_voice_study(const GArray *clips, double sampling_scale,
                                                 const DescantProgress *progress);
