/* Trains a model on the user's recordings. */
#pragma once

#include "analysis/bayes/model_private.h"
#include "base/progress.h"
#include "train/classifiers/classifier_training.h"
#include "train/classifiers/manifest.h"

constexpr int DESCANT_USER_MODEL_DEFAULT_INPUTS = 8;
/* The maximum duration read from each recording. */
constexpr int DESCANT_USER_MODEL_MAX_CLIP_S = 120;

typedef struct {
    DescantModel *model;          /* (owned) */
    DescantAccuracyCounts counts; /* of one-second sequences by held-out persons */
    guint person_counts[DESCANT_MAX_CLASSES];
    double voiced_s[DESCANT_MAX_CLASSES]; /* the duration of the voiced frames */
    GPtrArray *unvoiced_paths;            /* (owned) (element-type filename): recordings with no singing */
} DescantUserModelResult;

/* Fails if there is too little data for cross-validation by person. @title must be normalized with
 * descant_normalize_name(). @progress: (nullable). Returns: (transfer full) (nullable) */
[[nodiscard]] DescantUserModelResult *descant_train_user_model(const DescantManifest *manifest,
                                                               const char *title, guint input_count,
                                                               const DescantProgress *progress,
                                                               GError **error);
void descant_user_model_result_free(DescantUserModelResult *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantUserModelResult, descant_user_model_result_free)
