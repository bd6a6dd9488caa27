#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    DescantRangeFunc func;
    void *data;
    size_t count, chunk_size;
    atomic_size_t next_index;
    atomic_uint threads_started;
} ParallelLoop;

guint descant_get_thread_count(void)
{
    const char *env_value = g_getenv("DESCANT_THREADS");
    const guint64 count = env_value ? g_ascii_strtoull(env_value, nullptr, 10) : g_get_num_processors();
    return (guint)CLAMP(count, 1, DESCANT_MAX_THREADS);
}

static void *process_chunks(void *data)
{
    ParallelLoop *loop = data;
    const guint thread_index = atomic_fetch_add(&loop->threads_started, 1);
    size_t begin;
    while ((begin = atomic_fetch_add(&loop->next_index, loop->chunk_size)) < loop->count)
        loop->func(loop->data, thread_index, begin, MIN(begin + loop->chunk_size, loop->count));
    return nullptr;
}

void descant_parallel_for(guint thread_count, size_t count, size_t chunk_size, DescantRangeFunc func,
                          void *data)
{
    ParallelLoop loop = {.func = func, .data = data, .count = count, .chunk_size = chunk_size};
    const size_t used_thread_count = MIN(thread_count, (count + chunk_size - 1) / chunk_size);

    /* New threads inherit the caller's floating-point mode; pooled threads would not. */
    pthread_t workers[DESCANT_MAX_THREADS];
    size_t worker_count = 0;
    while (worker_count + 1 < used_thread_count &&
           pthread_create(&workers[worker_count], nullptr, process_chunks, &loop) == 0)
        worker_count++;
    process_chunks(&loop);
    for (size_t i = 0; i < worker_count; i++)
        pthread_join(workers[i], nullptr);
}
