/* Nuisance variation that the singer score must be insensitive to. Its covariance is added to each
 * class's, so that both the selection and the classifier down-weight those directions. */
#pragma once

#include "train/classifiers/voice_clips.h"

/* Computes the covariance due to pitch and rooms. @clips: (element-type DescantVoiceClip). Returns:
 * (transfer full): DESCANT_VOICE_FOLDS + 1 square matrices over the feature columns; each omits the people
 * and rooms of the fold with its index. */
[[nodiscard]] float *descant_compute_singer_nuisances(const GArray *clips, DescantGenderLabel gender);
