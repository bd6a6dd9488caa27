/* Library lifecycle and job dispatch. */
#include <glib/gi18n-lib.h>

#include "library/library_private.h"

G_DEFINE_FINAL_TYPE(DescantLibrary, descant_library, G_TYPE_OBJECT)

static void run_job(void *data)
{
    DescantJob *job = data;
    if (job->run)
        job->run(job, &job->error);
}

static void update_transfer_count(const DescantJob *job, int delta)
{
    if (job->queue != DESCANT_QUEUE_TRANSFERS || !job->run)
        return;
    job->library->transfer_count += delta;
    g_signal_emit_by_name(job->library, "busy-changed");
}

bool descant_library_is_busy(DescantLibrary *library)
{
    g_return_val_if_fail(library != nullptr, false);
    return library->transfer_count > 0;
}

static void finish_job(void *data)
{
    DescantJob *job = data;
    update_transfer_count(job, -1);
    if (job->on_done)
        job->on_done(job);
    if (job->error && job->error_prefix) {
        /* Translators: the operation that failed, then the cause. */
        g_autofree char *message = g_strdup_printf(_("%s: %s"), job->error_prefix, job->error->message);
        g_signal_emit_by_name(job->library, "failed", message);
    }
    g_clear_error(&job->error);
    g_clear_pointer(&job->singer, descant_singer_free);
    g_clear_object(&job->take);
    g_clear_pointer(&job->samples, g_array_unref);
    g_clear_pointer(&job->items, g_ptr_array_unref);
    g_clear_pointer(&job->table, g_hash_table_unref);
    g_free(job->input_text);
    g_free(job->output_text);
    g_free(job);
}

void descant_library_push_job(DescantLibrary *library, DescantQueue queue, DescantJob job)
{
    g_return_if_fail(library != nullptr);
    job.library = library;
    job.queue = queue;
    update_transfer_count(&job, 1);
    if (!library->workers[queue])
        library->workers[queue] = descant_worker_new(run_job, finish_job);
    descant_worker_push(library->workers[queue], g_memdup2(&job, sizeof job));
}

void descant_library_emit_notice(DescantLibrary *library, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_signal_emit_by_name(library, "notice", message);
}

void descant_library_flush(DescantLibrary *library)
{
    g_return_if_fail(library != nullptr);
    /* A completion callback can push another job to any queue. */
    for (bool had_jobs = true; had_jobs;) {
        had_jobs = false;
        for (DescantQueue queue = 0; queue < DESCANT_QUEUE_COUNT; queue++)
            had_jobs |= library->workers[queue] && descant_worker_flush(library->workers[queue]);
    }
}

void descant_library_close(DescantLibrary *library)
{
    g_return_if_fail(library != nullptr);
    g_cancellable_cancel(library->cancellable);
    descant_library_retry_writes(library);
    descant_library_confirm_deletions(library);
    descant_library_flush(library);
}

static void descant_library_dispose(GObject *object)
{
    descant_library_close(DESCANT_LIBRARY(object));
    G_OBJECT_CLASS(descant_library_parent_class)->dispose(object);
}

static void descant_library_finalize(GObject *object)
{
    DescantLibrary *self = DESCANT_LIBRARY(object);
    for (DescantQueue queue = 0; queue < DESCANT_QUEUE_COUNT; queue++)
        g_clear_pointer(&self->workers[queue], descant_worker_free);
    descant_write_queue_free(self->write_queue);
    g_hash_table_unref(self->known_singer_ids);
    g_free(self->directory);
    g_object_unref(self->cancellable);
    g_ptr_array_unref(self->singers);
    descant_singer_free(self->placeholder_singer);
    g_hash_table_unref(self->voice_maps);
    g_clear_pointer(&self->stored_takes, g_ptr_array_unref);
    g_object_unref(self->takes);
    g_hash_table_unref(self->metrics_attempted_ids);
    g_hash_table_unref(self->deletions);
    g_hash_table_unref(self->hidden_ids);
    G_OBJECT_CLASS(descant_library_parent_class)->finalize(object);
}

static void descant_library_class_init(DescantLibraryClass *class)
{
    G_OBJECT_CLASS(class)->dispose = descant_library_dispose;
    G_OBJECT_CLASS(class)->finalize = descant_library_finalize;
    const GType type = DESCANT_TYPE_LIBRARY;
    g_signal_new("singer-changed", type, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr, G_TYPE_NONE, 0);
    g_signal_new("takes-changed", type, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr, G_TYPE_NONE, 0);
    g_signal_new("busy-changed", type, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr, G_TYPE_NONE, 0);
    g_signal_new("notice", type, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr, G_TYPE_NONE, 1,
                 G_TYPE_STRING);
    g_signal_new("failed", type, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr, nullptr, G_TYPE_NONE, 1,
                 G_TYPE_STRING);
}

static void descant_library_init(DescantLibrary *self)
{
    self->cancellable = g_cancellable_new();
    self->singers = g_ptr_array_new_with_free_func((GDestroyNotify)descant_singer_free);
    self->singer = self->placeholder_singer = descant_singer_new("", "");
    g_clear_pointer(&self->placeholder_singer->id, g_free);
    self->voice_maps =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)json_object_unref);
    self->known_singer_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    self->takes = g_list_store_new(DESCANT_TYPE_TAKE);
    self->metrics_attempted_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    self->deletions = g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)descant_deletion_free);
    self->hidden_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
}

DescantLibrary *descant_library_new(const char *directory)
{
    DescantLibrary *library = g_object_new(DESCANT_TYPE_LIBRARY, nullptr);
    library->directory = directory ? g_strdup(directory)
                                   : g_build_filename(g_get_user_data_dir(), "descant", "library", nullptr);
    library->write_queue = descant_write_queue_new(library->directory);
    descant_library_load_singers(library);
    descant_library_retry_writes(library);
    return library;
}

void descant_library_reload(DescantLibrary *library)
{
    g_return_if_fail(library != nullptr);
    descant_library_load_singers(library);
    descant_library_refresh(library);
}
