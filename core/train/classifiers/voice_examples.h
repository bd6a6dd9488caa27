/* Samples augmented training examples for the built-in models, with a fixed seed. */
#pragma once

#include "train/classifiers/voice_clips.h"

/* @clips: (element-type DescantVoiceClip). Each returns: (transfer full) */
[[nodiscard]] DescantExamples *descant_sample_singer_examples(const GArray *clips, DescantGenderLabel gender);
[[nodiscard]] DescantExamples *descant_sample_gender_examples(const GArray *clips);
[[nodiscard]] DescantExamples *descant_sample_scale_examples(const GArray *clips);
