#include "engine/file_scan.h"

#include <pthread.h>
#include <stdatomic.h>

struct DescantFileScan {
    atomic_int ref_count; /* the owner and the thread */
    DescantFileCache *cache;
    char *path;
    DescantTuning tuning;
    DescantModel *user_model; /* (nullable) */
    GCancellable *cancellable;

    pthread_mutex_t lock;        /* guards the next two fields */
    DescantSongMap *pending_map; /* (nullable) */
    DescantScanState state;
};

static void unref_scan(DescantFileScan *scan)
{
    if (atomic_fetch_sub(&scan->ref_count, 1) > 1)
        return;
    g_free(scan->path);
    g_clear_pointer(&scan->user_model, descant_model_free);
    g_object_unref(scan->cancellable);
    g_clear_pointer(&scan->pending_map, descant_song_map_free);
    pthread_mutex_destroy(&scan->lock);
    g_free(scan);
}

/* @map: (transfer full) (nullable) */
static void publish_map(DescantFileScan *scan, DescantSongMap *map, DescantScanState state)
{
    pthread_mutex_lock(&scan->lock);
    g_autoptr(DescantSongMap) unconsumed_map = scan->pending_map;
    scan->pending_map = map;
    scan->state = state;
    pthread_mutex_unlock(&scan->lock);
}

static void publish_partial_map(void *scan, DescantSongMap *map)
{
    publish_map(scan, map, DESCANT_SCAN_RUNNING);
}

static void *run_scan_thread(void *data)
{
    DescantFileScan *scan = data;
    const DescantAnalysisOptions options = {
        .tuning = scan->tuning, .user_model = scan->user_model, .cancellable = scan->cancellable};
    DescantSongMap *map = descant_file_cache_load_song_map(scan->cache, scan->path, &options,
                                                           publish_partial_map, scan, nullptr);
    publish_map(scan, map, map ? DESCANT_SCAN_COMPLETE : DESCANT_SCAN_STOPPED);
    unref_scan(scan);
    return nullptr;
}

DescantFileScan *descant_file_scan_start(DescantFileCache *cache, const char *path, DescantTuning tuning,
                                         const DescantModel *user_model)
{
    g_return_val_if_fail(cache != nullptr && path != nullptr, nullptr);
    DescantFileScan *scan = g_new(DescantFileScan, 1);
    *scan = (DescantFileScan){.ref_count = 2,
                              .cache = cache,
                              .path = g_strdup(path),
                              .tuning = tuning,
                              .user_model = user_model ? descant_model_copy(user_model) : nullptr,
                              .cancellable = g_cancellable_new(),
                              .state = DESCANT_SCAN_RUNNING};
    pthread_mutex_init(&scan->lock, nullptr);
    pthread_t thread;
    if (pthread_create(&thread, nullptr, run_scan_thread, scan) != 0)
        g_error("pthread_create() failed for the file scan thread");
    pthread_detach(thread);
    return scan;
}

void descant_file_scan_free(DescantFileScan *scan)
{
    g_cancellable_cancel(scan->cancellable);
    unref_scan(scan);
}

DescantScanState descant_file_scan_poll(DescantFileScan *scan, DescantSongMap **map)
{
    g_return_val_if_fail(scan != nullptr && map != nullptr, DESCANT_SCAN_STOPPED);
    pthread_mutex_lock(&scan->lock);
    *map = g_steal_pointer(&scan->pending_map);
    const DescantScanState state = scan->state;
    pthread_mutex_unlock(&scan->lock);
    return state;
}
