/* Model internals, for prediction and training. The file format is described in
 * docs/reference/user-models.md. */
#pragma once

#include "analysis/bayes/classifier.h"
#include "analysis/bayes/model.h"

constexpr int DESCANT_MAX_NAME_CHARS = 80;

struct DescantModel {
    char *title;       /* (owned) */
    GStrv class_names; /* (owned) */
    bool is_scale;     /* uses raw bins on DESCANT_SCALE_AXIS instead of the envelope */
    DescantClassifier classifier;
};

/* The classifier is empty. Returns: (transfer full) */
[[nodiscard]] DescantModel *descant_model_new(const char *title, const char *const *class_names,
                                              bool is_scale);

static inline DescantFrequencyAxis descant_model_get_axis(const DescantModel *model)
{
    return model->is_scale ? DESCANT_SCALE_AXIS : DESCANT_ENVELOPE_AXIS;
}

typedef enum {
    DESCANT_BUILTIN_SINGER_MALE,
    DESCANT_BUILTIN_SINGER_FEMALE,
    DESCANT_BUILTIN_GENDER,
    DESCANT_BUILTIN_SCALE,
    DESCANT_BUILTIN_MODEL_COUNT,
} DescantBuiltinModelId;

/* The model's file name, without ".json". Returns: (transfer none) */
const char *descant_get_builtin_model_name(DescantBuiltinModelId model_id);

/* Loaded once; thread-safe. Returns: (transfer none) */
const DescantModel *descant_get_builtin_model(DescantBuiltinModelId model_id);
