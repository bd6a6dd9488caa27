/* Also run under ThreadSanitizer: job fields are plain variables, so only the worker's lock orders them. */
#include <stdatomic.h>

#include "library/worker.h"
#include "tests/support/history.h"
#include "tests/support/support.h"

constexpr guint JOB_COUNT = 2000;

typedef struct {
    DescantWorker *worker;
    GThread *main_thread;
    guint run_count;  /* worker thread only */
    guint done_count; /* main thread only */
    guint pushed_count;
    bool pushes_from_callback;
    atomic_bool is_blocked;
} Fixture;

typedef struct {
    Fixture *fixture;
    guint input, output;
} Job;

static void push_job(Fixture *fixture)
{
    const Job job = {fixture, fixture->pushed_count++, 0};
    Job *copy = g_new(Job, 1);
    *copy = job;
    descant_worker_push(fixture->worker, copy);
}

static void run_job(void *data)
{
    Job *job = data;
    while (atomic_load(&job->fixture->is_blocked))
        g_usleep(100);
    g_assert_true(g_thread_self() != job->fixture->main_thread);
    g_assert_cmpuint(job->input, ==, job->fixture->run_count++);
    job->output = 3 * job->input + 1;
}

static void on_job_done(void *data)
{
    g_autofree Job *job = data;
    Fixture *fixture = job->fixture;
    g_assert_true(g_thread_self() == fixture->main_thread);
    g_assert_cmpuint(job->output, ==, 3 * fixture->done_count++ + 1);
    if (fixture->pushes_from_callback && fixture->pushed_count < JOB_COUNT)
        push_job(fixture);
}

static void test_jobs_complete_in_order(void)
{
    Fixture fixture = {.worker = descant_worker_new(run_job, on_job_done), .main_thread = g_thread_self()};
    while (fixture.pushed_count < JOB_COUNT) {
        push_job(&fixture);
        if (fixture.pushed_count % 7 == 0)
            g_main_context_iteration(nullptr, FALSE);
        if (fixture.pushed_count % 300 == 0) {
            descant_worker_flush(fixture.worker);
            g_assert_cmpuint(fixture.done_count, ==, fixture.pushed_count);
        }
    }
    while (fixture.done_count < JOB_COUNT)
        g_main_context_iteration(nullptr, TRUE);
    g_assert_false(descant_worker_flush(fixture.worker));
    descant_worker_free(fixture.worker);
}

static void test_push_does_not_block_and_flush_includes_new_jobs(void)
{
    Fixture fixture = {.worker = descant_worker_new(run_job, on_job_done),
                       .main_thread = g_thread_self(),
                       .pushes_from_callback = true,
                       .is_blocked = true};
    for (int i = 0; i < 10; i++)
        push_job(&fixture);
    g_assert_false(g_main_context_iteration(nullptr, FALSE));
    g_assert_cmpuint(fixture.done_count, ==, 0);
    atomic_store(&fixture.is_blocked, false);
    g_assert_true(descant_worker_flush(fixture.worker));
    g_assert_cmpuint(fixture.done_count, ==, JOB_COUNT);
    descant_worker_free(fixture.worker);
}

/* The main thread reads and edits takes while the records and transfers queues are running. */
static void test_library_queues_run_concurrently(void)
{
    constexpr guint take_count = 12;
    g_autoptr(DescantLibrary) library = descant_library_new(nullptr);
    g_autofree char *placeholder_path = test_build_path("exports/any"),
                    *export_directory = g_path_get_dirname(placeholder_path);
    for (guint i = 0; i < take_count; i++) {
        descant_library_add_result(
            library, &(DescantResult){.exercise = "siren", .metrics = DESCANT_TAKE_METRICS_NONE}, nullptr);
        descant_library_set_range(library, 50, (float)(60 + i));
        if (i % 4 == 0)
            descant_library_export_singer(library, export_directory);
        while (test_count_takes(library) <= i)
            g_main_context_iteration(nullptr, TRUE);
        descant_library_annotate_take(library, test_get_take(library, 0), "Edited");
    }
    descant_library_flush(library);
    for (guint i = 0; i < take_count; i++)
        g_assert_cmpstr(test_get_take(library, i)->notes, ==, "Edited");
    g_assert_cmpfloat(descant_library_get_singer(library)->high_midi, ==, 60 + take_count - 1);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/worker/jobs-complete-in-order", test_jobs_complete_in_order);
    g_test_add_func("/worker/flush-includes-new-jobs", test_push_does_not_block_and_flush_includes_new_jobs);
    g_test_add_func("/worker/library-queues-run-concurrently", test_library_queues_run_concurrently);
    return g_test_run();
}
