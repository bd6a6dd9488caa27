#include "audio/file_selection.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *selections; /* (nullable): path -> DescantFileSelection */

void descant_set_file_selection(const char *path, DescantFileSelection selection)
{
    g_return_if_fail(path != nullptr && selection.track >= DESCANT_DEFAULT_TRACK &&
                     selection.channel >= DESCANT_ANY_CHANNEL);
    pthread_mutex_lock(&lock);
    if (!selections)
        selections = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(selections, g_strdup(path), g_memdup2(&selection, sizeof selection));
    pthread_mutex_unlock(&lock);
}

DescantFileSelection descant_get_file_selection(const char *path)
{
    g_return_val_if_fail(path != nullptr, DESCANT_DEFAULT_SELECTION);
    pthread_mutex_lock(&lock);
    const DescantFileSelection *stored = selections ? g_hash_table_lookup(selections, path) : nullptr;
    const DescantFileSelection selection = stored ? *stored : DESCANT_DEFAULT_SELECTION;
    pthread_mutex_unlock(&lock);
    return selection;
}
