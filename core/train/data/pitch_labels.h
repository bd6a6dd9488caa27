/* Labels the pitch of a clean recording independently of the tracker's networks: autocorrelation peaks
 * (Boersma, 1993) and a Viterbi search over the whole recording. */
#pragma once

#include "train/data/labeled_clip.h"

/* Returns: (transfer full): a copy of @samples (element-type float) with its pitches. */
[[nodiscard]] DescantLabeledClip *descant_label_pitch(const GArray *samples);
