/* Computes several analyses of a file in one decoding pass. */
#pragma once

#include "analysis/detect/song_map.h"
#include "engine/performance.h"
#include "engine/rehearsal_summary.h"

/* What a pass can produce. A new product also needs a row in file_products.c. */
typedef enum {
    DESCANT_PRODUCT_SONG_MAP,    /* DescantSongMap, from the built-in model */
    DESCANT_PRODUCT_REHEARSAL,   /* DescantRehearsalSummary */
    DESCANT_PRODUCT_PERFORMANCE, /* DescantPerformance */
    DESCANT_PRODUCT_COUNT,
} DescantProduct;

typedef struct {
    void *values[DESCANT_PRODUCT_COUNT]; /* (owned) (nullable) */
    char *decoder_warning;               /* (owned) (nullable) */
} DescantFileResults;

/* Called after each block. @fraction is 0 if the duration is unknown. @mapper: (nullable): holds the song map
 * so far. Returning false cancels the pass. */
typedef bool (*DescantFileProgressFunc)(void *data, double fraction, const DescantSongMapper *mapper);

/* Computes each product whose element of @selected is true. Uses the tuning, user_model and thread_count of
 * @options. The error message omits the file name. */
[[nodiscard]] bool descant_analyze_file(const char *path, const bool selected[DESCANT_PRODUCT_COUNT],
                                        const DescantAnalysisOptions *options,
                                        DescantFileProgressFunc progress_func, void *data,
                                        DescantFileResults *results, GError **error);

/* Computes only the performance, without caching it. @title: (nullable): defaults to the file's base name.
 * The keep_flags of @options are ignored. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantPerformance *descant_performance_load(const char *path, const char *title,
                                                           const DescantAnalysisOptions *options,
                                                           GError **error);
