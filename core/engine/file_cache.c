#include "engine/file_cache.h"

#include <glib/gi18n-lib.h>
#include <pthread.h>
#include <sys/stat.h>

#include "audio/file_selection.h"
#include "engine/file_products.h"

constexpr size_t DEFAULT_MAX_BYTES = 128 << 20;
constexpr gint64 PARTIAL_MAP_INTERVAL_US = 100000;

/* One product of one file. Guarded by the cache's lock. */
typedef struct {
    DescantProduct product;
    char *key;
    void *value;           /* (nullable): the complete result */
    char *decoder_warning; /* (nullable) */
    size_t size_bytes;
    guint request_count; /* uncanceled requests that wait for this entry */

    bool is_pending; /* a pass is computing @value */
    double fraction;
    DescantSongMap *partial_map; /* (nullable) */
} Entry;

struct DescantFileCache {
    size_t max_bytes;
    pthread_mutex_t lock;
    pthread_cond_t changed; /* broadcast when a pass advances or ends */
    GPtrArray *entries;     /* (element-type Entry): least recently used first */
    DescantFileCacheStatistics statistics;
};

/* Used only by the requesting thread. */
typedef struct {
    DescantFileCache *cache;
    DescantProduct product;
    const char *path;
    const DescantAnalysisOptions *options;
    DescantPartialMapFunc partial_func; /* (nullable) */
    void *data;

    char *keys[DESCANT_PRODUCT_COUNT];
    Entry *entry;                               /* counts this request; nullptr after cancellation */
    double reported_map_s;                      /* length of the last partial map reported */
    Entry *pass_entries[DESCANT_PRODUCT_COUNT]; /* (nullable): those that this request's pass computes */
    gint64 next_map_time_us;
} Request;

static void entry_free(void *data)
{
    Entry *entry = data;
    if (entry->value)
        descant_product_get_type(entry->product)->free_value(entry->value);
    g_free(entry->decoder_warning);
    g_free(entry->key);
    g_free(entry);
}

DescantFileCache *descant_file_cache_new(size_t max_bytes)
{
    DescantFileCache *cache = g_new0(DescantFileCache, 1);
    cache->max_bytes = max_bytes;
    cache->entries = g_ptr_array_new_with_free_func(entry_free);
    pthread_mutex_init(&cache->lock, nullptr);
    pthread_cond_init(&cache->changed, nullptr);
    return cache;
}

void descant_file_cache_free(DescantFileCache *cache)
{
    g_ptr_array_unref(cache->entries);
    pthread_cond_destroy(&cache->changed);
    pthread_mutex_destroy(&cache->lock);
    g_free(cache);
}

static DescantFileCache *default_cache;

static void create_default_cache(void)
{
    default_cache = descant_file_cache_new(DEFAULT_MAX_BYTES);
}

DescantFileCache *descant_file_cache_get_default(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_default_cache);
    return default_cache;
}

DescantFileCacheStatistics descant_file_cache_get_statistics(DescantFileCache *cache)
{
    g_return_val_if_fail(cache != nullptr, (DescantFileCacheStatistics){});
    pthread_mutex_lock(&cache->lock);
    const DescantFileCacheStatistics statistics = cache->statistics;
    pthread_mutex_unlock(&cache->lock);
    return statistics;
}

/* The ctime detects a rewrite that restores the size and the mtime. If stat() fails, the key matches no
 * value, and the decoder reports the cause. */
static void create_keys(Request *request)
{
    struct stat status = {};
    if (stat(request->path, &status) != 0)
        status.st_ctim.tv_sec = g_get_monotonic_time();
    for (DescantProduct product = 0; product < DESCANT_PRODUCT_COUNT; product++) {
        GString *key = g_string_new(nullptr);
        g_string_printf(key, "product=%d file=%ju:%ju size=%jd mtime=%jd.%09ld ctime=%jd.%09ld", (int)product,
                        (uintmax_t)status.st_dev, (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                        (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                        (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
        const DescantFileSelection selection = descant_get_file_selection(request->path);
        g_string_append_printf(key, " track=%d channel=%d", selection.track, selection.channel);
        if (descant_product_get_type(product)->append_settings)
            descant_product_get_type(product)->append_settings(key, request->options);
        request->keys[product] = g_string_free(key, FALSE);
    }
}

/* Finds or creates the entry, and makes it the most recently used. */
static Entry *ensure_entry(DescantFileCache *cache, DescantProduct product, const char *key)
{
    Entry *entry = nullptr;
    for (guint i = 0; i < cache->entries->len && !entry; i++)
        if (g_str_equal(((Entry *)cache->entries->pdata[i])->key, key))
            entry = g_ptr_array_steal_index(cache->entries, i);
    if (!entry) {
        entry = g_new(Entry, 1);
        *entry = (Entry){.product = product, .key = g_strdup(key)};
    }
    g_ptr_array_add(cache->entries, entry);
    return entry;
}

static void evict_entries(DescantFileCache *cache)
{
    for (guint i = 0; i < cache->entries->len;) {
        const Entry *entry = cache->entries->pdata[i];
        if (entry->is_pending || entry->request_count > 0 ||
            (entry->value && cache->statistics.size_bytes <= cache->max_bytes)) {
            i++;
        } else {
            cache->statistics.size_bytes -= entry->size_bytes;
            g_ptr_array_remove_index(cache->entries, i);
        }
    }
}

static void release_entry(Request *request)
{
    if (request->entry)
        request->entry->request_count--;
    request->entry = nullptr;
}

/* Calls the request's callbacks with the lock released, and releases its entry if it has been canceled. */
static void report_progress(Request *request)
{
    const Entry *entry = request->entry;
    if (!entry)
        return;
    const double fraction = entry->fraction;
    DescantSongMap *map = nullptr;
    if (request->partial_func && entry->partial_map &&
        entry->partial_map->length_s > request->reported_map_s) {
        map = descant_product_get_type(DESCANT_PRODUCT_SONG_MAP)->copy_value(entry->partial_map);
        request->reported_map_s = map->length_s;
    }
    pthread_mutex_unlock(&request->cache->lock);
    descant_progress_report(request->options->progress, _("Analysing"), fraction);
    if (map)
        request->partial_func(request->data, map);
    pthread_mutex_lock(&request->cache->lock);
    if (g_cancellable_is_cancelled(request->options->cancellable))
        release_entry(request);
}

/* The pass continues while any request waits for one of its entries. */
static bool publish_progress(void *data, double fraction, const DescantSongMapper *mapper)
{
    Request *request = data;
    DescantSongMap *map = nullptr;
    if (mapper && g_get_monotonic_time() >= request->next_map_time_us) {
        map = descant_song_mapper_dup_map(mapper);
        request->next_map_time_us = g_get_monotonic_time() + PARTIAL_MAP_INTERVAL_US;
    }

    pthread_mutex_lock(&request->cache->lock);
    if (map) {
        Entry *entry = request->pass_entries[DESCANT_PRODUCT_SONG_MAP];
        g_clear_pointer(&entry->partial_map, descant_song_map_free);
        entry->partial_map = map;
    }
    for (DescantProduct product = 0; product < DESCANT_PRODUCT_COUNT; product++)
        if (request->pass_entries[product])
            request->pass_entries[product]->fraction = fraction;
    pthread_cond_broadcast(&request->cache->changed);
    report_progress(request);
    bool is_requested = false;
    for (DescantProduct product = 0; product < DESCANT_PRODUCT_COUNT; product++)
        is_requested |= request->pass_entries[product] && request->pass_entries[product]->request_count > 0;
    pthread_mutex_unlock(&request->cache->lock);
    return is_requested;
}

/* Computes the file's missing products, with the lock released. */
static bool run_pass(Request *request, GError **error)
{
    DescantFileCache *cache = request->cache;
    bool selected[DESCANT_PRODUCT_COUNT];
    for (DescantProduct product = 0; product < DESCANT_PRODUCT_COUNT; product++) {
        Entry *entry = ensure_entry(cache, product, request->keys[product]);
        selected[product] = !entry->value && !entry->is_pending;
        request->pass_entries[product] = selected[product] ? entry : nullptr;
        entry->is_pending |= selected[product];
    }
    cache->statistics.decode_count++;

    pthread_mutex_unlock(&cache->lock);
    DescantFileResults results = {};
    const bool succeeded = descant_analyze_file(request->path, selected, request->options, publish_progress,
                                                request, &results, error);
    pthread_mutex_lock(&cache->lock);

    for (DescantProduct product = 0; product < DESCANT_PRODUCT_COUNT; product++) {
        Entry *entry = request->pass_entries[product];
        if (!entry)
            continue;
        entry->is_pending = false;
        entry->fraction = 0;
        g_clear_pointer(&entry->partial_map, descant_song_map_free);
        if (succeeded) {
            entry->value = results.values[product];
            entry->decoder_warning = g_strdup(results.decoder_warning);
            entry->size_bytes = descant_product_get_type(product)->get_size_bytes(entry->value);
            cache->statistics.size_bytes += entry->size_bytes;
        }
    }
    g_free(results.decoder_warning);
    pthread_cond_broadcast(&cache->changed);
    return succeeded;
}

static void *load_product(Request *request, char **decoder_warning, GError **error)
{
    DescantFileCache *cache = request->cache;
    g_return_val_if_fail(cache != nullptr && request->path != nullptr && request->options != nullptr,
                         nullptr);
    if (g_cancellable_set_error_if_cancelled(request->options->cancellable, error))
        return nullptr;
    create_keys(request);

    pthread_mutex_lock(&cache->lock);
    request->entry = ensure_entry(cache, request->product, request->keys[request->product]);
    request->entry->request_count++;
    while (request->entry && request->entry->is_pending) {
        pthread_cond_wait(&cache->changed, &cache->lock);
        report_progress(request);
    }
    /* If the shared pass failed, this request repeats it to get its own error. */
    const bool failed = request->entry && !request->entry->value && !run_pass(request, error);
    void *value = nullptr;
    if (!failed && request->entry) {
        value = descant_product_get_type(request->product)->copy_value(request->entry->value);
        if (decoder_warning)
            *decoder_warning = g_strdup(request->entry->decoder_warning);
    } else if (!failed) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "the file request was canceled");
    }
    release_entry(request);
    evict_entries(cache);
    pthread_mutex_unlock(&cache->lock);

    for (DescantProduct product = 0; product < DESCANT_PRODUCT_COUNT; product++)
        g_free(request->keys[product]);
    return value;
}

DescantSongMap *descant_file_cache_load_song_map(DescantFileCache *cache, const char *path,
                                                 const DescantAnalysisOptions *options,
                                                 DescantPartialMapFunc partial_func, void *data,
                                                 GError **error)
{
    return load_product(
        &(Request){cache, DESCANT_PRODUCT_SONG_MAP, path, options, partial_func, .data = data}, nullptr,
        error);
}

DescantRehearsalSummary *descant_file_cache_load_rehearsal(DescantFileCache *cache, const char *path,
                                                           const DescantAnalysisOptions *options,
                                                           char **decoder_warning, GError **error)
{
    return load_product(&(Request){cache, DESCANT_PRODUCT_REHEARSAL, path, .options = options},
                        decoder_warning, error);
}

DescantPerformance *descant_file_cache_load_performance(DescantFileCache *cache, const char *path,
                                                        const char *title,
                                                        const DescantAnalysisOptions *options, GError **error)
{
    g_autoptr(DescantPerformance) performance = load_product(
        &(Request){cache, DESCANT_PRODUCT_PERFORMANCE, path, .options = options}, nullptr, error);
    return performance ? descant_performance_new_alias(performance, path, title) : nullptr;
}
