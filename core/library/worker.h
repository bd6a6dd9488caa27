/* A thread that runs jobs in FIFO order and completes each on the submitting thread. Unlike with GTask,
 * jobs can be awaited without iterating the main loop. */
#pragma once

#include <glib.h>

typedef void (*DescantJobFunc)(void *job);
typedef struct DescantWorker DescantWorker;

/* @run is called on the worker thread, then @on_done in the caller's main context. Returns: (transfer
 * full) */
[[nodiscard]] DescantWorker *descant_worker_new(DescantJobFunc run, DescantJobFunc on_done);
/* @worker must have been flushed. */
void descant_worker_free(DescantWorker *worker);

void descant_worker_push(DescantWorker *worker, void *job);

/* Waits for all pushed jobs and calls on_done for each. Returns false if there were none. */
bool descant_worker_flush(DescantWorker *worker);
