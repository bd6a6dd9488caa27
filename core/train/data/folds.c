#include "train/data/folds.h"

struct DescantFoldAssigner {
    guint fold_count;
    guint assigned_counts[DESCANT_MAX_STRATA];
    GHashTable *folds; /* by group */
};

DescantFoldAssigner *descant_fold_assigner_new(guint fold_count)
{
    g_return_val_if_fail(fold_count > 0, nullptr);
    DescantFoldAssigner *assigner = g_new0(DescantFoldAssigner, 1);
    assigner->fold_count = fold_count;
    assigner->folds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    return assigner;
}

void descant_fold_assigner_free(DescantFoldAssigner *assigner)
{
    g_hash_table_unref(assigner->folds);
    g_free(assigner);
}

guint descant_fold_assigner_get_fold(DescantFoldAssigner *assigner, const char *group, guint stratum)
{
    g_return_val_if_fail(assigner != nullptr && group != nullptr && stratum < DESCANT_MAX_STRATA, 0);
    if (!g_hash_table_contains(assigner->folds, group))
        g_hash_table_insert(assigner->folds, g_strdup(group),
                            GUINT_TO_POINTER(assigner->assigned_counts[stratum]++ % assigner->fold_count));
    return GPOINTER_TO_UINT(g_hash_table_lookup(assigner->folds, group));
}
