/* Deletion with undo. No file is modified before confirmation, so a crash until then loses no data. */
#include <glib/gi18n-lib.h>

#include "library/library_private.h"

/* Exactly one field is non-nullptr. */
struct DescantDeletion {
    DescantTake *take;
    DescantSinger *singer;
};

void descant_deletion_free(DescantDeletion *deletion)
{
    g_clear_object(&deletion->take);
    g_clear_pointer(&deletion->singer, descant_singer_free);
    g_free(deletion);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantDeletion, descant_deletion_free)

static guint register_deletion(DescantLibrary *library, DescantDeletion deletion)
{
    const guint deletion_id = ++library->last_deletion_id;
    g_hash_table_insert(library->deletions, GUINT_TO_POINTER(deletion_id),
                        g_memdup2(&deletion, sizeof deletion));
    return deletion_id;
}

/* Returns: (transfer full) (nullable) */
static DescantDeletion *steal_deletion(DescantLibrary *library, guint deletion_id)
{
    void *deletion = nullptr;
    g_hash_table_steal_extended(library->deletions, GUINT_TO_POINTER(deletion_id), nullptr, &deletion);
    return deletion;
}

guint descant_library_delete_take(DescantLibrary *library, DescantTake *take)
{
    g_return_val_if_fail(library != nullptr, 0);
    const guint deletion_id = register_deletion(library, (DescantDeletion){.take = descant_take_copy(take)});
    g_hash_table_add(library->hidden_ids, g_strdup(take->id));
    descant_library_sync_take_model(library);
    return deletion_id;
}

guint descant_library_delete_singer(DescantLibrary *library)
{
    return register_deletion(library, (DescantDeletion){.singer = descant_library_steal_singer(library)});
}

static void unhide_take(DescantLibrary *library, const DescantTake *take)
{
    g_hash_table_remove(library->hidden_ids, take->id);
    descant_library_sync_take_model(library);
}

void descant_library_undo_deletion(DescantLibrary *library, guint deletion_id)
{
    g_autoptr(DescantDeletion) deletion = steal_deletion(library, deletion_id);
    if (deletion && deletion->take)
        unhide_take(library, deletion->take);
    else if (deletion)
        descant_library_insert_singer(library, g_steal_pointer(&deletion->singer));
}

static bool delete_files(DescantJob *job, GError **error)
{
    DescantLibrary *library = job->library;
    if (!job->take) {
        g_autofree char *directory = descant_singer_dup_directory(library->directory, job->singer->id);
        g_autofree char *path_prefix = g_strconcat(directory, "/", nullptr);
        descant_write_queue_discard(library->write_queue, path_prefix);
        return descant_singer_delete(library->directory, job->singer->id, error);
    }
    const char *const ids[] = {job->take->id, job->take->merged_result_id, nullptr};
    for (const char *const *id = ids; *id; id++) {
        g_autoptr(DescantTake) take = descant_take_new_for_id(job->take->directory, *id);
        g_autofree char *path = descant_take_dup_record_path(take);
        descant_write_queue_discard(library->write_queue, path);
    }
    return descant_take_delete(job->take, error);
}

static void on_files_deleted(DescantJob *job)
{
    DescantLibrary *library = job->library;
    if (!job->take)
        return;
    for (guint i = 0; !job->error && library->stored_takes && i < library->stored_takes->len; i++)
        if (g_str_equal(DESCANT_TAKE(library->stored_takes->pdata[i])->id, job->take->id))
            g_ptr_array_remove_index(library->stored_takes, i);
    /* Unhide the id: another singer may have a take with the same id, and after a failure the take still
     * exists. */
    unhide_take(library, job->take);
    descant_library_refresh(library);
}

static void on_transfers_drained(DescantJob *job)
{
    const char *error_prefix = job->take ? _("Could not delete the take") : _("Could not delete the singer");
    descant_library_push_job(job->library, DESCANT_QUEUE_RECORDS,
                             (DescantJob){delete_files, on_files_deleted, error_prefix,
                                          .take = g_steal_pointer(&job->take),
                                          .singer = g_steal_pointer(&job->singer)});
}

/* Exports pass through the same two queues, so earlier exports finish before the files are deleted. */
static void on_records_drained(DescantJob *job)
{
    descant_library_push_job(job->library, DESCANT_QUEUE_TRANSFERS,
                             (DescantJob){nullptr, on_transfers_drained, .take = g_steal_pointer(&job->take),
                                          .singer = g_steal_pointer(&job->singer)});
}

void descant_library_confirm_deletion(DescantLibrary *library, guint deletion_id)
{
    g_autoptr(DescantDeletion) deletion = steal_deletion(library, deletion_id);
    if (deletion)
        descant_library_push_job(library, DESCANT_QUEUE_RECORDS,
                                 (DescantJob){nullptr, on_records_drained,
                                              .take = g_steal_pointer(&deletion->take),
                                              .singer = g_steal_pointer(&deletion->singer)});
}

void descant_library_confirm_deletions(DescantLibrary *library)
{
    g_return_if_fail(library != nullptr);
    for (guint deletion_id = library->last_deletion_id; g_hash_table_size(library->deletions) > 0;
         deletion_id--)
        descant_library_confirm_deletion(library, deletion_id);
}
