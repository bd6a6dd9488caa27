#include "library/worker.h"

#include <pthread.h>

struct DescantWorker {
    GSource source; /* ready while finished_jobs is nonempty */
    DescantJobFunc run, on_done;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t condition;
    GQueue pending_jobs; /* the head is running */
    GQueue finished_jobs;
    bool is_stopping;
};

static void *run_worker_thread(void *data)
{
    DescantWorker *worker = data;
    pthread_mutex_lock(&worker->lock);
    while (!worker->is_stopping) {
        void *job = g_queue_peek_head(&worker->pending_jobs);
        if (!job) {
            pthread_cond_wait(&worker->condition, &worker->lock);
            continue;
        }
        pthread_mutex_unlock(&worker->lock);
        worker->run(job);
        pthread_mutex_lock(&worker->lock);
        g_queue_push_tail_link(&worker->finished_jobs, g_queue_pop_head_link(&worker->pending_jobs));
        g_source_set_ready_time(&worker->source, 0);
        pthread_cond_broadcast(&worker->condition);
    }
    pthread_mutex_unlock(&worker->lock);
    return nullptr;
}

/* Returns false if there was no finished job. */
static bool complete_next_job(DescantWorker *worker, bool blocking)
{
    pthread_mutex_lock(&worker->lock);
    while (blocking && worker->finished_jobs.length == 0 && worker->pending_jobs.length > 0)
        pthread_cond_wait(&worker->condition, &worker->lock);
    void *job = g_queue_pop_head(&worker->finished_jobs);
    if (worker->finished_jobs.length == 0)
        g_source_set_ready_time(&worker->source, -1);
    pthread_mutex_unlock(&worker->lock);
    if (job)
        worker->on_done(job);
    return job != nullptr;
}

static gboolean dispatch_source(GSource *source, [[maybe_unused]] GSourceFunc callback,
                                [[maybe_unused]] void *data)
{
    complete_next_job((DescantWorker *)source, false);
    return G_SOURCE_CONTINUE;
}

DescantWorker *descant_worker_new(DescantJobFunc run, DescantJobFunc on_done)
{
    static GSourceFuncs funcs = {.dispatch = dispatch_source};
    DescantWorker *worker = (DescantWorker *)g_source_new(&funcs, sizeof *worker);
    worker->run = run;
    worker->on_done = on_done;
    pthread_mutex_init(&worker->lock, nullptr);
    pthread_cond_init(&worker->condition, nullptr);
    g_source_attach(&worker->source, g_main_context_get_thread_default());
    if (pthread_create(&worker->thread, nullptr, run_worker_thread, worker) != 0)
        g_error("pthread_create() failed for the library worker");
    return worker;
}

void descant_worker_free(DescantWorker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->is_stopping = true;
    pthread_cond_broadcast(&worker->condition);
    pthread_mutex_unlock(&worker->lock);
    pthread_join(worker->thread, nullptr);
    pthread_mutex_destroy(&worker->lock);
    pthread_cond_destroy(&worker->condition);
    g_source_destroy(&worker->source);
    g_source_unref(&worker->source);
}

void descant_worker_push(DescantWorker *worker, void *job)
{
    g_return_if_fail(worker != nullptr);
    pthread_mutex_lock(&worker->lock);
    g_queue_push_tail(&worker->pending_jobs, job);
    pthread_cond_broadcast(&worker->condition);
    pthread_mutex_unlock(&worker->lock);
}

bool descant_worker_flush(DescantWorker *worker)
{
    bool had_jobs = false;
    while (complete_next_job(worker, true))
        had_jobs = true;
    return had_jobs;
}
