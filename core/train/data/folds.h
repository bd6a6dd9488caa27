/* Assigns cross-validation folds for every model. All examples of a group, such as one person, share a fold.
 * New groups are assigned round-robin within their stratum, such as a class, to balance the folds. */
#pragma once

#include <glib.h>

constexpr int DESCANT_MAX_STRATA = 16;

typedef struct DescantFoldAssigner DescantFoldAssigner;

/* Returns: (transfer full) */
[[nodiscard]] DescantFoldAssigner *descant_fold_assigner_new(guint fold_count);
void descant_fold_assigner_free(DescantFoldAssigner *assigner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantFoldAssigner, descant_fold_assigner_free)

/* A @group that occurs in several strata keeps its first fold. @stratum is below DESCANT_MAX_STRATA. */
guint descant_fold_assigner_get_fold(DescantFoldAssigner *assigner, const char *group, guint stratum);
