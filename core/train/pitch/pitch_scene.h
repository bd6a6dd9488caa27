/* Generates the labeled mixtures on which the pitch tracker is fitted. */
#pragma once

#include "train/data/clip_bank.h"

/* A voice or a tone, usually with reverberation, noise, backing or interference. Mains hum is the only clip
 * of some scenes if @include_hum. Returns: (transfer full) */
[[nodiscard]] DescantLabeledClip *descant_generate_pitch_scene(const DescantClipBank *bank, bool include_hum,
                                                               DescantRandom *random);
