/* A fitted classifier: one of the three built-in models, or a user model. */
#pragma once

#include "analysis/bayes/prediction.h"

typedef struct DescantModel DescantModel;

/* Both reject an invalid model; the error names the defect but not the file.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] DescantModel *descant_model_load(const char *path, GError **error);
[[nodiscard]] DescantModel *descant_model_parse(GBytes *text, GError **error);

[[nodiscard]] bool descant_model_save(const DescantModel *model, const char *path, GError **error);
/* Returns: (transfer full) */
[[nodiscard]] DescantModel *descant_model_copy(const DescantModel *model);
void descant_model_free(DescantModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantModel, descant_model_free)

/* The names are user-supplied plain text and must be escaped in markup. Returns: (transfer none) */
const char *descant_model_get_title(const DescantModel *model);
const char *descant_model_get_class_name(const DescantModel *model, guint class_index);
guint descant_model_get_class_count(const DescantModel *model);

/* Changes whenever a built-in model changes, so that stale stored predictions can be detected.
 * Returns: (transfer none) */
const char *descant_get_builtin_models_version(void);
