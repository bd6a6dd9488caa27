#include "library/write_queue.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "base/error.h"
#include "library/record.h"
#include "library/take_list.h"

/* Allocated in advance and released when a write fails, so that records can be saved on a full disk. Holds
 * the temporary copy of a record with the longest notes twice over. */
#define RESERVE_NAME "reserved-space"
constexpr off_t RESERVE_BYTES = 256 << 10;
constexpr off_t RESERVE_STEP_BYTES = 4 << 10;

struct DescantWriteQueue {
    char *directory, *reserve_path;
    GQueue writes;           /* (element-type DescantWrite): oldest first */
    GHashTable *saved_notes; /* record path -> the notes that this process last saved, before merging */
};

static void write_free(void *data)
{
    DescantWrite *write = data;
    g_clear_object(&write->take);
    g_clear_pointer(&write->singer, descant_singer_free);
    g_free(write->text);
    g_free(write->base_text);
    g_free(write);
}

DescantWriteQueue *descant_write_queue_new(const char *library_directory)
{
    g_return_val_if_fail(library_directory != nullptr, nullptr);
    DescantWriteQueue *queue = g_new0(DescantWriteQueue, 1);
    queue->directory = g_strdup(library_directory);
    queue->reserve_path = g_build_filename(library_directory, RESERVE_NAME, nullptr);
    queue->saved_notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return queue;
}

void descant_write_queue_free(DescantWriteQueue *queue)
{
    g_queue_clear_full(&queue->writes, write_free);
    g_hash_table_unref(queue->saved_notes);
    g_free(queue->directory);
    g_free(queue->reserve_path);
    g_free(queue);
}

void descant_write_queue_push(DescantWriteQueue *queue, DescantWrite *write)
{
    g_return_if_fail(queue != nullptr && write != nullptr);
    g_queue_push_tail(&queue->writes, write);
}

bool descant_write_queue_is_empty(const DescantWriteQueue *queue)
{
    g_return_val_if_fail(queue != nullptr, true);
    return queue->writes.length == 0;
}

/* Returns: (transfer full) */
static char *dup_record_path(const DescantWriteQueue *queue, const DescantWrite *write)
{
    if (write->take)
        return descant_take_dup_record_path(write->take);
    g_autofree char *directory = descant_singer_dup_directory(queue->directory, write->singer->id);
    return g_build_filename(
        directory, write->kind == DESCANT_WRITE_VOICE_MAP ? DESCANT_VOICE_MAP_RECORD : DESCANT_SINGER_RECORD,
        nullptr);
}

static bool contains_text(const char *text, const char *part)
{
    return text && part && strstr(text, part);
}

/* Combines @notes, an edit of @base or of @saved, with @stored. All are (nullable).
 * Returns: (transfer full) (nullable) */
static char *merge_notes(const char *notes, const char *stored, const char *base, const char *saved)
{
    if (!stored || g_strcmp0(stored, base) == 0 || g_strcmp0(stored, saved) == 0 ||
        contains_text(notes, stored))
        return g_strdup(notes);
    const char *ancestor = contains_text(stored, base) ? base : nullptr;
    if (contains_text(stored, saved) && (!ancestor || strlen(saved) > strlen(ancestor)))
        ancestor = saved;
    GString *merged = g_string_new(stored);
    if (ancestor)
        g_string_replace(merged, ancestor, notes ? notes : "", 1);
    else if (notes)
        g_string_append_printf(merged, "\n\n%s", notes);
    return g_string_free(merged, FALSE);
}

static bool save_take_fields(DescantWriteQueue *queue, const DescantWrite *write, const char *path,
                             GError **error)
{
    g_autofree char *audio_path = descant_take_dup_audio_path(write->take);
    const bool is_deleted =
        !g_file_test(audio_path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_EXISTS);
    if (is_deleted)
        return true;
    if (write->take_fields != DESCANT_TAKE_FIELD_NOTES)
        return descant_take_save(write->take, write->take_fields, error);
    g_autoptr(DescantTake) stored_take = descant_take_new_for_id(write->take->directory, write->take->id);
    descant_take_load(stored_take);
    g_autoptr(DescantTake) merged_take = descant_take_copy(write->take);
    g_free(merged_take->notes);
    merged_take->notes = merge_notes(write->take->notes, stored_take->notes, write->base_text,
                                     g_hash_table_lookup(queue->saved_notes, path));
    if (!descant_take_save(merged_take, write->take_fields, error))
        return false;
    g_hash_table_insert(queue->saved_notes, g_strdup(path), g_strdup(write->take->notes));
    return true;
}

static bool save_singer_record(const DescantWriteQueue *queue, const DescantWrite *write, GError **error)
{
    g_autofree char *directory = descant_singer_dup_directory(queue->directory, write->singer->id);
    if (write->kind == DESCANT_WRITE_SINGER_FIELDS)
        return descant_singer_save(queue->directory, write->singer, write->singer_fields, error);
    g_autoptr(JsonNode) voice_map = json_from_string(write->text, nullptr);
    g_autoptr(JsonNode) base_map = json_from_string(write->base_text, nullptr);
    return descant_voice_map_save(directory, json_node_get_object(voice_map), json_node_get_object(base_map),
                                  error);
}

static bool apply_write(DescantWriteQueue *queue, const DescantWrite *write, const char *path, GError **error)
{
    if (write->kind == DESCANT_WRITE_NEW_TAKE)
        return descant_take_save(write->take, DESCANT_TAKE_FIELD_ALL, error);
    return write->take ? save_take_fields(queue, write, path, error)
                       : save_singer_record(queue, write, error);
}

/* Grows the reserve by as much as the disk allows. */
static void restore_reserve(const DescantWriteQueue *queue)
{
    const int descriptor = open(queue->reserve_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return;
    for (off_t size = lseek(descriptor, 0, SEEK_END);
         size < RESERVE_BYTES && posix_fallocate(descriptor, size, RESERVE_STEP_BYTES) == 0;)
        size += RESERVE_STEP_BYTES;
    close(descriptor);
}

static bool apply_write_using_reserve(DescantWriteQueue *queue, const DescantWrite *write, const char *path,
                                      GError **error)
{
    if (!write->error_prefix)
        return apply_write(queue, write, path, error);
    if (apply_write(queue, write, path, nullptr))
        return true;
    g_unlink(queue->reserve_path);
    return apply_write(queue, write, path, error);
}

/* Whether the singer of @write, which has failed, has no directory and no queued write that creates it. */
static bool is_singer_deleted(const DescantWriteQueue *queue, const DescantWrite *write, const char *path)
{
    g_autofree char *directory = g_path_get_dirname(write->take ? write->take->directory : path);
    g_autofree char *id = g_path_get_basename(directory), *parent_directory = g_path_get_dirname(directory);
    for (const GList *link = queue->writes.head; link; link = link->next) {
        const DescantWrite *queued_write = link->data;
        if (queued_write->singer_fields == DESCANT_SINGER_FIELD_ALL &&
            g_str_equal(queued_write->singer->id, id))
            return false;
    }
    return write->singer_fields != DESCANT_SINGER_FIELD_ALL && !g_file_test(directory, G_FILE_TEST_EXISTS) &&
           g_file_test(parent_directory, G_FILE_TEST_EXISTS);
}

bool descant_write_queue_drain(DescantWriteQueue *queue, GError **error)
{
    g_return_val_if_fail(queue != nullptr, false);
    /* Errors are ignored: the directory may not exist yet, and some file systems have no locks. */
    const int lock_descriptor = open(queue->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock_descriptor >= 0)
        flock(lock_descriptor, LOCK_EX);
    g_autoptr(GHashTable) blocked_paths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    bool ok = true;
    for (guint remaining_count = queue->writes.length; remaining_count > 0; remaining_count--) {
        DescantWrite *write = g_queue_pop_head(&queue->writes);
        g_autofree char *path = dup_record_path(queue, write);
        g_autoptr(GError) cause = nullptr;
        const bool is_saved = !g_hash_table_contains(blocked_paths, path) &&
                              apply_write_using_reserve(queue, write, path, &cause);
        if (cause && is_singer_deleted(queue, write, path)) {
            g_clear_error(&cause);
            descant_set_error(&cause, DESCANT_ERROR_LIMIT, _("the singer is no longer in the library"));
        }
        if (cause && ok && write->error_prefix && !write->has_failed)
            /* Translators: the operation that failed, then the cause. */
            ok = descant_set_error(error, DESCANT_ERROR_FILE, _("%s: %s"), write->error_prefix,
                                   cause->message);
        /* DESCANT_ERROR_LIMIT is permanent, as for a record with a newer version. */
        if (is_saved || !write->error_prefix || g_error_matches(cause, DESCANT_ERROR, DESCANT_ERROR_LIMIT)) {
            write_free(write);
            continue;
        }
        write->has_failed = true;
        g_hash_table_add(blocked_paths, g_steal_pointer(&path));
        g_queue_push_tail(&queue->writes, write);
    }
    restore_reserve(queue);
    if (lock_descriptor >= 0)
        close(lock_descriptor);
    return ok;
}

void descant_write_queue_discard(DescantWriteQueue *queue, const char *path_prefix)
{
    g_return_if_fail(queue != nullptr && path_prefix != nullptr);
    for (guint remaining_count = queue->writes.length; remaining_count > 0; remaining_count--) {
        DescantWrite *write = g_queue_pop_head(&queue->writes);
        g_autofree char *path = dup_record_path(queue, write);
        if (g_str_has_prefix(path, path_prefix))
            write_free(write);
        else
            g_queue_push_tail(&queue->writes, write);
    }
}

static gboolean has_same_id(const void *first, const void *second)
{
    return g_str_equal(((const DescantTake *)first)->id, ((const DescantTake *)second)->id);
}

static void replace_text(char **field, const char *text)
{
    g_free(*field);
    *field = g_strdup(text);
}

void descant_write_queue_overlay(const DescantWriteQueue *queue, const char *takes_directory,
                                 GPtrArray *takes)
{
    g_return_if_fail(queue != nullptr && takes_directory != nullptr && takes != nullptr);
    for (const GList *link = queue->writes.head; link; link = link->next) {
        const DescantWrite *write = link->data;
        if (!write->take || !g_str_equal(write->take->directory, takes_directory))
            continue;
        if (write->kind == DESCANT_WRITE_NEW_TAKE) {
            g_ptr_array_add(takes, descant_take_copy(write->take));
            g_ptr_array_sort(takes, descant_take_compare_newest_first);
        }
        guint index;
        if (!g_ptr_array_find_with_equal_func(takes, write->take, has_same_id, &index))
            continue;
        DescantTake *take = takes->pdata[index];
        if (write->take_fields & DESCANT_TAKE_FIELD_TITLE)
            replace_text(&take->title, write->take->title);
        if (write->take_fields & DESCANT_TAKE_FIELD_NOTES)
            replace_text(&take->notes, write->take->notes);
        take->is_unsaved = true;
        take->change_stamp++;
    }
}
