#include "library/singer.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <math.h>

#include "library/record.h"

#define VOICE_MAP_FORMAT "descant-voice-map"
constexpr int VOICE_MAP_VERSION = 1;
#define DELETED_PREFIX ".deleted-"

DescantSinger *descant_singer_new(const char *id, const char *name)
{
    DescantSinger *singer = g_new0(DescantSinger, 1);
    singer->id = id ? g_strdup(id) : descant_record_new_id(g_get_real_time());
    singer->name = g_strdup(name);
    singer->low_midi = singer->high_midi = NAN;
    return singer;
}

DescantSinger *descant_singer_copy(const DescantSinger *singer)
{
    g_return_val_if_fail(singer != nullptr, nullptr);
    DescantSinger *copy = g_memdup2(singer, sizeof *singer);
    copy->id = g_strdup(singer->id);
    copy->name = g_strdup(singer->name);
    copy->load_error = g_strdup(singer->load_error);
    return copy;
}

void descant_singer_free(DescantSinger *singer)
{
    g_free(singer->id);
    g_free(singer->name);
    g_free(singer->load_error);
    g_free(singer);
}

/* @load_error: (transfer full) (nullable) */
static DescantSinger *record_to_singer(const char *id, JsonObject *record, char *load_error)
{
    g_autofree char *name = descant_record_dup_text(record, "name");
    DescantSinger *singer = descant_singer_new(id, name ? name : _("Unnamed Singer"));
    singer->load_error = load_error;

    /* A missing or invalid "child" member defaults to true, which hides the scores. */
    JsonNode *child_node = json_object_get_member(record, "child");
    const bool has_child_flag = child_node && JSON_NODE_HOLDS_VALUE(child_node) &&
                                json_node_get_value_type(child_node) == G_TYPE_BOOLEAN;
    singer->is_child = !has_child_flag || json_node_get_boolean(child_node);
    if (!has_child_flag && !load_error)
        singer->load_error = g_strdup(_("it does not say whether the singer is a child"));

    const double low_midi = descant_record_get_number(record, "low_midi", 0, 127);
    const double high_midi = descant_record_get_number(record, "high_midi", 0, 127);
    if (low_midi <= high_midi) {
        singer->low_midi = (float)low_midi;
        singer->high_midi = (float)high_midi;
    }
    return singer;
}

DescantSinger *descant_singer_parse(const char *id, GBytes *text)
{
    char *load_error;
    g_autoptr(JsonObject) record =
        descant_record_parse(text, DESCANT_SINGER_FORMAT, DESCANT_SINGER_VERSION, &load_error);
    return record_to_singer(id, record, load_error);
}

int descant_singer_compare(const void *first, const void *second)
{
    const DescantSinger *a = *(DescantSinger *const *)first, *b = *(DescantSinger *const *)second;
    const int order = g_utf8_collate(a->name, b->name);
    return order ? order : strcmp(a->id, b->id);
}

char *descant_singer_dup_directory(const char *library_directory, const char *id)
{
    g_return_val_if_fail(library_directory != nullptr, nullptr);
    return g_build_filename(library_directory, "singers", id, nullptr);
}

GPtrArray *descant_singers_load(const char *library_directory, GError **error)
{
    g_return_val_if_fail(library_directory != nullptr, nullptr);
    g_autofree char *singers_directory = descant_singer_dup_directory(library_directory, nullptr);
    g_autoptr(GPtrArray) ids = descant_list_directory(singers_directory, error);
    if (!ids)
        return nullptr;
    GPtrArray *singers = g_ptr_array_new_with_free_func((GDestroyNotify)descant_singer_free);
    for (guint i = 0; i < ids->len; i++) {
        const char *id = ids->pdata[i];
        g_autofree char *directory = descant_singer_dup_directory(library_directory, id);
        if (g_str_has_prefix(id, DELETED_PREFIX))
            (void)descant_remove_tree(directory, nullptr);
        if (id[0] == '.' || !g_file_test(directory, G_FILE_TEST_IS_DIR))
            continue;
        char *load_error;
        g_autofree char *path = g_build_filename(directory, DESCANT_SINGER_RECORD, nullptr);
        g_autoptr(JsonObject) record =
            descant_record_load(path, DESCANT_SINGER_FORMAT, DESCANT_SINGER_VERSION, &load_error);
        g_ptr_array_add(singers, record_to_singer(id, record, load_error));
    }
    g_ptr_array_sort(singers, descant_singer_compare);
    return singers;
}

bool descant_singer_save(const char *library_directory, const DescantSinger *singer,
                         DescantSingerFields fields, GError **error)
{
    g_return_val_if_fail(library_directory != nullptr && singer != nullptr, false);
    g_autofree char *directory = descant_singer_dup_directory(library_directory, singer->id);
    g_autofree char *path = g_build_filename(directory, DESCANT_SINGER_RECORD, nullptr);
    if (fields == DESCANT_SINGER_FIELD_ALL &&
        !descant_check_errno(g_mkdir_with_parents(directory, 0700), error))
        return false;
    g_autoptr(JsonObject) record =
        descant_record_load_for_update(path, DESCANT_SINGER_FORMAT, DESCANT_SINGER_VERSION, error);
    if (!record)
        return false;
    if (fields & DESCANT_SINGER_FIELD_NAME)
        descant_record_set_text(record, "name", singer->name);
    if (fields & DESCANT_SINGER_FIELD_CHILD)
        json_object_set_boolean_member(record, "child", singer->is_child);
    if (fields & DESCANT_SINGER_FIELD_RANGE) {
        json_object_set_member(record, "low_midi", descant_json_new_number(singer->low_midi, 2));
        json_object_set_member(record, "high_midi", descant_json_new_number(singer->high_midi, 2));
    }
    return descant_json_save(record, path, error);
}

bool descant_singer_delete(const char *library_directory, const char *id, GError **error)
{
    g_return_val_if_fail(library_directory != nullptr, false);
    /* Rename first, so that the deletion is atomic across a crash. */
    g_autofree char *directory = descant_singer_dup_directory(library_directory, id);
    g_autofree char *deleted_id = g_strconcat(DELETED_PREFIX, id, nullptr);
    g_autofree char *deleted_directory = descant_singer_dup_directory(library_directory, deleted_id);
    const int status = g_rename(directory, deleted_directory);
    return (status != 0 && errno == ENOENT) ||
           (descant_check_errno(status, error) && descant_remove_tree(deleted_directory, error));
}

JsonObject *descant_voice_map_load(const char *singer_directory, char **load_error)
{
    g_return_val_if_fail(singer_directory != nullptr && load_error != nullptr, nullptr);
    g_autofree char *path = g_build_filename(singer_directory, DESCANT_VOICE_MAP_RECORD, nullptr);
    g_autoptr(JsonObject) record = descant_record_load(path, VOICE_MAP_FORMAT, VOICE_MAP_VERSION, load_error);
    JsonObject *voice_map = *load_error ? nullptr : descant_json_get_object(record, "map", nullptr);
    return voice_map ? json_object_ref(voice_map) : nullptr;
}

/* Returns @count zeros if member @name is not an array of @count numbers. Returns: (transfer full) */
static float *dup_counts(JsonObject *voice_map, const char *name, size_t count)
{
    float *counts = g_new0(float, count);
    if (!descant_json_get_floats(voice_map, name, counts, count, nullptr))
        memset(counts, 0, count * sizeof *counts);
    return counts;
}

static void merge_voice_map(JsonObject *stored_map, JsonObject *voice_map, JsonObject *base_map)
{
    JsonObjectIter iterator;
    const char *name;
    JsonNode *node;
    for (json_object_iter_init(&iterator, voice_map); json_object_iter_next(&iterator, &name, &node);) {
        const size_t count =
            JSON_NODE_HOLDS_ARRAY(node) ? json_array_get_length(json_node_get_array(node)) : 0;
        if (count == 0) {
            json_object_set_member(stored_map, name, json_node_copy(node));
            continue;
        }
        g_autofree float *counts = dup_counts(voice_map, name, count),
                         *base_counts = dup_counts(base_map, name, count),
                         *stored_counts = dup_counts(stored_map, name, count);
        for (size_t i = 0; i < count; i++)
            counts[i] += fmaxf(stored_counts[i] - base_counts[i], 0);
        descant_json_set_floats(stored_map, name, counts, count, 0);
    }
}

bool descant_voice_map_save(const char *singer_directory, JsonObject *voice_map, JsonObject *base_map,
                            GError **error)
{
    g_return_val_if_fail(singer_directory != nullptr && voice_map != nullptr && base_map != nullptr, false);
    g_autofree char *path = g_build_filename(singer_directory, DESCANT_VOICE_MAP_RECORD, nullptr);
    g_autoptr(JsonObject) record =
        descant_record_load_for_update(path, VOICE_MAP_FORMAT, VOICE_MAP_VERSION, error);
    if (!record)
        return false;
    if (!descant_json_get_object(record, "map", nullptr))
        json_object_set_object_member(record, "map", json_object_new());
    merge_voice_map(json_object_get_object_member(record, "map"), voice_map, base_map);
    return descant_json_save(record, path, error);
}
