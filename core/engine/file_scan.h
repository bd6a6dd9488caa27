/* Loads a file's song map through the file cache on a background thread. Used from one thread, which it does
 * not block. */
#pragma once

#include "engine/file_cache.h"

typedef enum {
    DESCANT_SCAN_STOPPED, /* also when there is no file, or it could not be read */
    DESCANT_SCAN_RUNNING,
    DESCANT_SCAN_COMPLETE,
} DescantScanState;

typedef struct DescantFileScan DescantFileScan;

/* @cache must outlive the scan's thread. @user_model: (nullable): is copied. Returns: (transfer full) */
[[nodiscard]] DescantFileScan *descant_file_scan_start(DescantFileCache *cache, const char *path,
                                                       DescantTuning tuning, const DescantModel *user_model);
/* Cancels the scan. Its thread exits asynchronously. */
void descant_file_scan_free(DescantFileScan *scan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantFileScan, descant_file_scan_free)

/* @map: (out) (transfer full) (nullable): the newest map, or nullptr if there is none since the last call. */
DescantScanState descant_file_scan_poll(DescantFileScan *scan, DescantSongMap **map);
