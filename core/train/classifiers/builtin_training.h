/* Trains the built-in singer, gender and scale models. */
#pragma once

#include "analysis/bayes/model_private.h"
#include "train/classifiers/classifier_training.h"
#include "train/classifiers/voice_clips.h"

/* @clips: (element-type DescantVoiceClip). Returns: (transfer full): free with g_free(). */
[[nodiscard]] DescantCrossValidation *descant_fit_builtin_model(const GArray *clips,
                                                                DescantBuiltinModelId model_id);

/* Writes the model's file into @directory. */
[[nodiscard]] bool descant_save_builtin_model(DescantBuiltinModelId model_id,
                                              const DescantClassifier *classifier, const char *directory,
                                              GError **error);
