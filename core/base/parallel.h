/* A parallel for loop. */
#pragma once

#include <glib.h>

constexpr int DESCANT_MAX_THREADS = 8;

/* Processes items @begin to @end - 1. @thread_index is less than the thread count and indexes per-thread
 * scratch buffers. */
typedef void (*DescantRangeFunc)(void *data, guint thread_index, size_t begin, size_t end);

/* The environment variable DESCANT_THREADS if set, else the number of cores; at most DESCANT_MAX_THREADS. */
guint descant_get_thread_count(void);

/* Calls @func on chunks of at most @chunk_size of the @count items, and returns when all are processed.
 * The assignment of chunks to threads is unspecified. With one thread or one chunk it neither allocates
 * nor locks. */
void descant_parallel_for(guint thread_count, size_t count, size_t chunk_size, DescantRangeFunc func,
                          void *data);
