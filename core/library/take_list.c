#include "library/take_list.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>

#include "library/index.h"
#include "library/record.h"
#include "library/take_writer.h"

static gint64 get_mtime_us(const GStatBuf *status)
{
    return MAX(status->st_mtim.tv_sec, 0) * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000;
}

/* Never 0. Uses ctime because, unlike mtime, programs cannot reset it. */
static guint64 compute_change_stamp(const GStatBuf *status)
{
    const guint64 prime = 1000003,
                  ctime_ns = (guint64)status->st_ctim.tv_sec * 1000000000 + (guint64)status->st_ctim.tv_nsec;
    return ((ctime_ns * prime + status->st_ino) * prime + (guint64)status->st_size) << 1 | 1;
}

static bool read_take(DescantTake *take, DescantIndex *index)
{
    g_autofree char *path = descant_take_dup_record_path(take);
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return false;
    take->change_stamp = compute_change_stamp(&status);
    if (descant_index_lookup(index, take))
        return true;
    take->time_us = get_mtime_us(&status);
    descant_take_load(take);
    if (!take->load_error) {
        descant_index_insert(index, take);
    } else if (take->has_audio && take->length_s == 0) {
        take->length_s = descant_take_read_length_s(take);
    }
    return true;
}

/* The caller holds the lock on @descriptor. */
static bool recover_audio(DescantTake *take, int descriptor, DescantIndex *index)
{
    GStatBuf status;
    if (read_take(take, index)) /* the writer finished before the lock was acquired */
        return true;
    if (fstat(descriptor, &status) != 0)
        return false;
    const bool repaired = descant_take_repair_audio(take);
    if (take->length_s == 0)
        return false;
    take->origin = DESCANT_ORIGIN_RECOVERED;
    take->time_us = MAX(get_mtime_us(&status) - llround(take->length_s * G_USEC_PER_SEC), 0);
    /* If the disk is still full, the take is listed anyway and a later scan writes its record. */
    if (repaired)
        (void)descant_take_save(take, DESCANT_TAKE_FIELD_ALL, nullptr);
    return true;
}

static bool recover_take(DescantTake *take, DescantIndex *index)
{
    g_autofree char *path = descant_take_dup_audio_path(take);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    const bool is_locked = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    const bool recovered = !is_locked && recover_audio(take, descriptor, index);
    close(descriptor);
    return recovered;
}

int descant_take_compare_newest_first(const void *first, const void *second)
{
    const DescantTake *a = *(DescantTake *const *)first, *b = *(DescantTake *const *)second;
    return a->time_us != b->time_us ? (a->time_us < b->time_us ? 1 : -1) : strcmp(b->id, a->id);
}

/* Strips the extension from each of @names in place. Returns: (transfer container): id -> a bit for
 * each DescantTakeContainer that exists. */
static GHashTable *group_by_id(GPtrArray *names)
{
    GHashTable *ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < names->len; i++) {
        char *name = names->pdata[i];
        guint container_mask = 0;
        for (DescantTakeContainer container = 0; container < DESCANT_TAKE_CONTAINER_COUNT; container++)
            if (g_str_has_suffix(name, descant_take_container_get_extension(container)))
                container_mask = 1u << container;
        if (name[0] == '.' || (!container_mask && !g_str_has_suffix(name, ".json")))
            continue;
        *strrchr(name, '.') = '\0';
        container_mask |= GPOINTER_TO_UINT(g_hash_table_lookup(ids, name));
        g_hash_table_insert(ids, name, GUINT_TO_POINTER(container_mask));
    }
    return ids;
}

GPtrArray *descant_list_takes(const char *singer_directory, GError **error)
{
    g_return_val_if_fail(singer_directory != nullptr, nullptr);
    g_autofree char *directory = descant_takes_dup_directory(singer_directory);
    g_autoptr(GPtrArray) names = descant_list_directory(directory, error);
    if (!names)
        return nullptr;
    descant_remove_abandoned_audio(directory, names);
    g_autoptr(GHashTable) ids = group_by_id(names);
    g_autoptr(DescantIndex) index = descant_index_open(singer_directory);
    GPtrArray *takes = g_ptr_array_new_full(g_hash_table_size(ids), g_object_unref);
    GHashTableIter iterator;
    void *id, *container_mask;
    for (g_hash_table_iter_init(&iterator, ids); g_hash_table_iter_next(&iterator, &id, &container_mask);) {
        g_autoptr(DescantTake) take = descant_take_new_for_id(directory, id);
        take->has_audio = container_mask != nullptr;
        if (GPOINTER_TO_UINT(container_mask) & 1u << DESCANT_TAKE_CONTAINER_MATROSKA)
            take->container = DESCANT_TAKE_CONTAINER_MATROSKA;
        if (read_take(take, index) || recover_take(take, index))
            g_ptr_array_add(takes, g_steal_pointer(&take));
    }
    g_ptr_array_sort(takes, descant_take_compare_newest_first);
    return takes;
}
