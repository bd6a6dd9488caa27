/* Runs the write queue on the records worker, and retries failed writes periodically. */
#include <glib/gi18n-lib.h>

#include "library/library_private.h"

constexpr guint RETRY_INTERVAL_MS = 2000;

static bool drain_writes(DescantJob *job, GError **error)
{
    DescantWriteQueue *queue = job->library->write_queue;
    if (job->write)
        descant_write_queue_push(queue, g_steal_pointer(&job->write));
    const bool ok = descant_write_queue_drain(queue, error);
    job->has_unsaved_changes = !descant_write_queue_is_empty(queue);
    return ok;
}

static void on_retry_timeout(void *data)
{
    DescantLibrary *library = data;
    library->retry_timeout_id = 0;
    descant_library_retry_writes(library);
}

static void on_writes_drained(DescantJob *job)
{
    DescantLibrary *library = job->library;
    const bool has_recovered = library->has_unsaved_changes && !job->has_unsaved_changes;
    library->has_unsaved_changes = job->has_unsaved_changes;
    if (job->error)
        g_signal_emit_by_name(library, "failed", job->error->message);
    if (has_recovered) {
        descant_library_emit_notice(library, _("All changes are saved now"));
        descant_library_refresh(library);
    }
    if (library->has_unsaved_changes && !library->retry_timeout_id &&
        !g_cancellable_is_cancelled(library->cancellable))
        library->retry_timeout_id = g_timeout_add_once(RETRY_INTERVAL_MS, on_retry_timeout, library);
}

static void on_take_written(DescantJob *job)
{
    on_writes_drained(job);
    descant_library_refresh(job->library);
}

void descant_library_push_write(DescantLibrary *library, DescantWrite write)
{
    g_return_if_fail(library != nullptr);
    descant_library_push_job(library, DESCANT_QUEUE_RECORDS,
                             (DescantJob){drain_writes, write.take ? on_take_written : on_writes_drained,
                                          .write = g_memdup2(&write, sizeof write)});
}

void descant_library_retry_writes(DescantLibrary *library)
{
    g_return_if_fail(library != nullptr);
    g_clear_handle_id(&library->retry_timeout_id, g_source_remove);
    descant_library_push_job(library, DESCANT_QUEUE_RECORDS,
                             (DescantJob){.run = drain_writes, .on_done = on_writes_drained});
}

bool descant_library_has_unsaved_changes(DescantLibrary *library)
{
    g_return_val_if_fail(library != nullptr, false);
    return library->has_unsaved_changes;
}
