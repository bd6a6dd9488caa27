/* Shares the analyses of files between views. The first request for a file computes every product in one
 * decoding pass, and concurrent requests wait for that pass. Entries hold results, never audio, and are keyed
 * by the file's identity, size and timestamps and by the settings that they depend on. Thread-safe. */
#pragma once

#include "engine/file_analysis.h"

typedef struct DescantFileCache DescantFileCache;

/* Evicts the least recently used entries above @max_bytes. Returns: (transfer full) */
[[nodiscard]] DescantFileCache *descant_file_cache_new(size_t max_bytes);
/* No request may be in progress. */
void descant_file_cache_free(DescantFileCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantFileCache, descant_file_cache_free)

/* The cache of this process. Returns: (transfer none) */
DescantFileCache *descant_file_cache_get_default(void);

typedef struct {
    guint decode_count; /* passes started */
    size_t size_bytes;
} DescantFileCacheStatistics;

DescantFileCacheStatistics descant_file_cache_get_statistics(DescantFileCache *cache);

/* Called on the requesting thread with the song map so far. @map: (transfer full) */
typedef void (*DescantPartialMapFunc)(void *data, DescantSongMap *map);

/* The next three functions block, so the GTK thread must not call them. Every caller passes its complete
 * settings in @options, because the pass also computes the other products; keep_flags is ignored. A canceled
 * call may block until the other requests that share its pass have their results. Error messages omit the
 * file name. Each returns (transfer full) (nullable). */

/* @partial_func: (nullable) */
[[nodiscard]] DescantSongMap *descant_file_cache_load_song_map(DescantFileCache *cache, const char *path,
                                                               const DescantAnalysisOptions *options,
                                                               DescantPartialMapFunc partial_func, void *data,
                                                               GError **error);
/* @decoder_warning: (out) (optional) (nullable) (transfer full) */
[[nodiscard]] DescantRehearsalSummary *
descant_file_cache_load_rehearsal(DescantFileCache *cache, const char *path,
                                  const DescantAnalysisOptions *options, char **decoder_warning,
                                  GError **error);
/* @title: (nullable): defaults to the file's base name. */
[[nodiscard]] DescantPerformance *descant_file_cache_load_performance(DescantFileCache *cache,
                                                                      const char *path, const char *title,
                                                                      const DescantAnalysisOptions *options,
                                                                      GError **error);
