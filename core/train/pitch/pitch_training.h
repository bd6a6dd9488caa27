/* Trains the pitch tracker's two networks on pitch-labeled voices with reverberation, noise and backing. */
#pragma once

#include "base/json.h"
#include "base/progress.h"
#include "train/data/clip_bank.h"

/* @data_scale multiplies the amount of training audio; the built-in model uses 1. @progress: (nullable).
 * Returns: (transfer full): the document for resources/models/pitch.json. */
[[nodiscard]] JsonObject *descant_train_pitch(const DescantClipBank *bank, double data_scale,
                                              const DescantProgress *progress);
