/* Singer management. */
#include <glib/gi18n-lib.h>

#include "library/library_private.h"
#include "library/record.h"
#include "library/transfer.h"

static char *dup_current_singer_path(const DescantLibrary *library)
{
    return g_build_filename(library->directory, "current-singer", nullptr);
}

static DescantSinger *find_singer(const DescantLibrary *library, const char *id)
{
    for (guint i = 0; i < library->singers->len; i++) {
        DescantSinger *singer = library->singers->pdata[i];
        if (g_strcmp0(singer->id, id) == 0)
            return singer;
    }
    return nullptr;
}

static void queue_singer_save(DescantLibrary *library, const DescantSinger *singer,
                              DescantSingerFields fields)
{
    library->singer_edit_count++;
    g_hash_table_add(library->known_singer_ids, g_strdup(singer->id));
    descant_library_push_write(
        library, (DescantWrite){DESCANT_WRITE_SINGER_FIELDS, _("Could not save the singer’s profile"),
                                .singer = descant_singer_copy(singer), .singer_fields = fields});
}

static void set_current_singer(DescantLibrary *library, DescantSinger *singer)
{
    library->singer = singer;
    descant_library_reload_takes(library);
    g_signal_emit_by_name(library, "singer-changed");
    if (singer->load_error)
        g_signal_emit_by_name(library, "failed",
                              _("This singer’s profile is unreadable. Check it with Edit Singer."));
}

/* Creates a default singer if there is none. Returns: (transfer none): the first singer. */
static DescantSinger *ensure_singer(DescantLibrary *library)
{
    if (library->singers->len == 0) {
        /* Translators: the name of the first singer, until the user gives one. */
        g_ptr_array_add(library->singers, descant_singer_new(nullptr, _("Me")));
        queue_singer_save(library, library->singers->pdata[0], DESCANT_SINGER_FIELD_ALL);
    }
    return library->singers->pdata[0];
}

static bool read_singers(DescantJob *job, GError **error)
{
    g_autofree char *current_path = dup_current_singer_path(job->library);
    if (g_file_get_contents(current_path, &job->input_text, nullptr, nullptr))
        g_strchomp(job->input_text);
    job->has_unsaved_changes = !descant_write_queue_is_empty(job->library->write_queue);
    job->items = descant_singers_load(job->library->directory, error);
    for (guint i = 0; job->items && i < job->items->len; i++) {
        const DescantSinger *singer = job->items->pdata[i];
        g_autofree char *directory = descant_singer_dup_directory(job->library->directory, singer->id);
        g_autofree char *load_error = nullptr;
        JsonObject *voice_map = descant_voice_map_load(directory, &load_error);
        if (voice_map)
            g_hash_table_insert(job->table, g_strdup(singer->id), voice_map);
        if (load_error && !job->output_text)
            job->output_text =
                g_strdup_printf(_("Could not read the voice chart of “%s”: %s"), singer->name, load_error);
    }
    return job->items != nullptr;
}

static bool is_same_profile(const DescantSinger *a, const DescantSinger *b)
{
    const bool is_same_range =
        isnan(a->low_midi) ? isnan(b->low_midi)
                           : fabsf(a->low_midi - b->low_midi) + fabsf(a->high_midi - b->high_midi) < 0.02f;
    return is_same_range && g_str_equal(a->name, b->name) && a->is_child == b->is_child &&
           g_strcmp0(a->load_error, b->load_error) == 0;
}

/* Adds and updates singers from job->items, without moving those in memory. Returns whether any changed. */
static bool merge_stored_singers(DescantJob *job)
{
    DescantLibrary *library = job->library;
    bool has_changed = false;
    for (guint i = 0; i < job->items->len; i++) {
        DescantSinger *stored_singer = job->items->pdata[i],
                      *singer = find_singer(library, stored_singer->id);
        if (g_hash_table_add(library->known_singer_ids, g_strdup(stored_singer->id))) {
            g_ptr_array_add(library->singers, descant_singer_copy(stored_singer));
            JsonObject *voice_map = g_hash_table_lookup(job->table, stored_singer->id);
            if (voice_map)
                g_hash_table_insert(library->voice_maps, g_strdup(stored_singer->id),
                                    json_object_ref(voice_map));
            has_changed = true;
        } else if (singer && !is_same_profile(singer, stored_singer)) {
            const DescantSinger previous_profile = *singer;
            *singer = *stored_singer;
            *stored_singer = previous_profile;
            has_changed = true;
        }
    }
    g_ptr_array_sort(library->singers, descant_singer_compare);
    return has_changed;
}

static gboolean has_same_id(const void *first, const void *second)
{
    return g_str_equal(((const DescantSinger *)first)->id, ((const DescantSinger *)second)->id);
}

/* Removes the singers that are not in @stored_singers. Returns: (transfer full) (element-type DescantSinger)
 */
static GPtrArray *steal_missing_singers(DescantLibrary *library, GPtrArray *stored_singers)
{
    GPtrArray *missing_singers = g_ptr_array_new_with_free_func((GDestroyNotify)descant_singer_free);
    for (guint i = library->singers->len; i-- > 0;)
        if (!g_ptr_array_find_with_equal_func(stored_singers, library->singers->pdata[i], has_same_id,
                                              nullptr))
            g_ptr_array_add(missing_singers, g_ptr_array_steal_index(library->singers, i));
    return missing_singers;
}

static void on_singers_loaded(DescantJob *job)
{
    DescantLibrary *library = job->library;
    const bool was_child = library->singer->is_child;
    /* The files are outdated while a change of this process is queued. */
    const bool is_current =
        job->items && !job->has_unsaved_changes && job->singer_edit_count == library->singer_edit_count;
    const bool has_changed = is_current && merge_stored_singers(job);
    g_autoptr(GPtrArray) missing_singers =
        is_current ? steal_missing_singers(library, job->items) : g_ptr_array_new();
    if (job->output_text && library->singer == library->placeholder_singer)
        g_signal_emit_by_name(library, "failed", job->output_text);
    if (!g_ptr_array_find(library->singers, library->singer, nullptr)) {
        DescantSinger *previous_singer = find_singer(library, job->input_text);
        set_current_singer(library, previous_singer ? previous_singer : ensure_singer(library));
    } else if (library->singer->is_child != was_child) {
        set_current_singer(library, library->singer);
    } else if (has_changed || missing_singers->len > 0) {
        g_signal_emit_by_name(library, "singer-changed");
    }
}

void descant_library_load_singers(DescantLibrary *library)
{
    GHashTable *voice_maps =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)json_object_unref);
    descant_library_push_job(library, DESCANT_QUEUE_RECORDS,
                             (DescantJob){read_singers, on_singers_loaded, _("Could not open the library"),
                                          .table = voice_maps,
                                          .singer_edit_count = library->singer_edit_count});
}

DescantSinger *descant_library_wait_for_singer(DescantLibrary *library)
{
    g_return_val_if_fail(library != nullptr, nullptr);
    if (library->singer == library->placeholder_singer)
        descant_worker_flush(library->workers[DESCANT_QUEUE_RECORDS]);
    return library->singer;
}

const DescantSinger *descant_library_get_singer(DescantLibrary *library)
{
    g_return_val_if_fail(library != nullptr, nullptr);
    return library->singer;
}

const GPtrArray *descant_library_get_singers(DescantLibrary *library)
{
    g_return_val_if_fail(library != nullptr, nullptr);
    return library->singers;
}

static bool save_current_singer_id(DescantJob *job, GError **error)
{
    g_autofree char *path = dup_current_singer_path(job->library);
    return g_file_set_contents(path, job->input_text, -1, error);
}

void descant_library_select_singer(DescantLibrary *library, const char *id)
{
    const DescantSinger *previous_singer = descant_library_wait_for_singer(library);
    DescantSinger *singer = find_singer(library, id);
    if (!singer || singer == previous_singer)
        return;
    set_current_singer(library, singer);
    descant_library_push_job(
        library, DESCANT_QUEUE_RECORDS,
        (DescantJob){save_current_singer_id, .input_text = g_strconcat(singer->id, "\n", nullptr)});
}

void descant_library_insert_singer(DescantLibrary *library, DescantSinger *singer)
{
    g_return_if_fail(library != nullptr && singer != nullptr);
    g_ptr_array_add(library->singers, singer);
    g_ptr_array_sort(library->singers, descant_singer_compare);
    descant_library_select_singer(library, singer->id);
}

DescantSinger *descant_library_steal_singer(DescantLibrary *library)
{
    g_return_val_if_fail(library != nullptr, nullptr);
    DescantSinger *singer = descant_library_wait_for_singer(library);
    guint index = 0;
    g_ptr_array_find(library->singers, singer, &index);
    g_ptr_array_steal_index(library->singers, index);
    descant_library_select_singer(library, ensure_singer(library)->id);
    return singer;
}

void descant_library_add_singer(DescantLibrary *library, const char *name, bool is_child)
{
    descant_library_wait_for_singer(library);
    g_autofree char *sanitized_name = descant_sanitize_text(name, DESCANT_MAX_SINGER_NAME_CHARS);
    DescantSinger *singer =
        descant_singer_new(nullptr, sanitized_name ? sanitized_name : _("Unnamed Singer"));
    singer->is_child = is_child;
    queue_singer_save(library, singer, DESCANT_SINGER_FIELD_ALL);
    descant_library_insert_singer(library, singer);
}

void descant_library_edit_singer(DescantLibrary *library, const char *name, bool is_child)
{
    g_return_if_fail(library != nullptr);
    DescantSinger *singer = descant_library_wait_for_singer(library);
    char *sanitized_name = descant_sanitize_text(name, DESCANT_MAX_SINGER_NAME_CHARS);
    /* Only changed fields are saved, which preserves another process's edits of the others. */
    DescantSingerFields fields =
        singer->load_error ? DESCANT_SINGER_FIELD_NAME | DESCANT_SINGER_FIELD_CHILD : 0;
    g_clear_pointer(&singer->load_error, g_free);
    if (sanitized_name) {
        fields |= g_str_equal(singer->name, sanitized_name) ? 0 : DESCANT_SINGER_FIELD_NAME;
        g_free(singer->name);
        singer->name = sanitized_name;
        g_ptr_array_sort(library->singers, descant_singer_compare);
    }
    const bool child_flag_changed = singer->is_child != is_child;
    singer->is_child = is_child;
    queue_singer_save(library, singer, fields | (child_flag_changed ? DESCANT_SINGER_FIELD_CHILD : 0));
    if (child_flag_changed)
        descant_library_reload_takes(library);
    g_signal_emit_by_name(library, "singer-changed");
}

DescantPredictionPolicy descant_library_get_prediction_policy(DescantLibrary *library)
{
    g_return_val_if_fail(library != nullptr, (DescantPredictionPolicy){});
    return descant_prediction_policy_create(library->singer->is_child, !library->voice_predictions_disabled);
}

void descant_library_set_voice_predictions_enabled(DescantLibrary *library, bool enabled)
{
    g_return_if_fail(library != nullptr);
    if (library->voice_predictions_disabled == !enabled)
        return;
    library->voice_predictions_disabled = !enabled;
    descant_library_reload_takes(library);
}

void descant_library_set_range(DescantLibrary *library, float low_midi, float high_midi)
{
    DescantSinger *singer = descant_library_wait_for_singer(library);
    singer->low_midi = low_midi;
    singer->high_midi = high_midi;
    queue_singer_save(library, singer, DESCANT_SINGER_FIELD_RANGE);
    g_signal_emit_by_name(library, "singer-changed");
}

JsonObject *descant_library_get_voice_map(DescantLibrary *library)
{
    g_return_val_if_fail(library != nullptr, nullptr);
    return library->singer->id ? g_hash_table_lookup(library->voice_maps, library->singer->id) : nullptr;
}

static JsonObject *parse_json_object(const char *json_text)
{
    g_autoptr(JsonNode) node = json_from_string(json_text, nullptr);
    return node ? json_node_dup_object(node) : json_object_new();
}

void descant_library_set_voice_map(DescantLibrary *library, JsonObject *voice_map)
{
    g_return_if_fail(library != nullptr);
    /* Ignored until loading finishes, because it would overwrite the stored map. */
    if (!library->singer->id)
        return;
    char *json_text = descant_json_to_line(voice_map);
    JsonObject *base_map = descant_library_get_voice_map(library);
    char *base_text = base_map ? descant_json_to_line(base_map) : g_strdup("{}");
    g_hash_table_insert(library->voice_maps, g_strdup(library->singer->id), parse_json_object(json_text));
    descant_library_push_write(library, (DescantWrite){DESCANT_WRITE_VOICE_MAP,
                                                       _("Could not save the chart of the voice"),
                                                       .singer = descant_singer_copy(library->singer),
                                                       .text = json_text, .base_text = base_text});
}

static bool export_singer(DescantJob *job, GError **error)
{
    job->output_text =
        descant_singer_export(job->library->directory, job->singer, job->table, job->input_text, error);
    return job->output_text != nullptr;
}

static void on_singer_exported(DescantJob *job)
{
    if (!job->output_text)
        return;
    g_autofree char *name = g_filename_display_basename(job->output_text);
    descant_library_emit_notice(job->library, _("Exported to the folder “%s”"), name);
}

static void copy_hidden_id(void *id, [[maybe_unused]] void *value, void *hidden_ids)
{
    g_hash_table_add(hidden_ids, g_strdup(id));
}

static void on_records_drained(DescantJob *job)
{
    descant_library_push_job(job->library, DESCANT_QUEUE_TRANSFERS,
                             (DescantJob){export_singer, on_singer_exported, _("Could not export the singer"),
                                          .singer = g_steal_pointer(&job->singer),
                                          .table = g_steal_pointer(&job->table),
                                          .input_text = g_steal_pointer(&job->input_text)});
}

void descant_library_export_singer(DescantLibrary *library, const char *parent_directory)
{
    g_return_if_fail(library != nullptr && parent_directory != nullptr);
    GHashTable *hidden_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_hash_table_foreach(library->hidden_ids, copy_hidden_id, hidden_ids);
    /* Barrier: the export starts after all pending edits are written. */
    descant_library_push_job(
        library, DESCANT_QUEUE_RECORDS,
        (DescantJob){nullptr, on_records_drained,
                     .singer = descant_singer_copy(descant_library_wait_for_singer(library)),
                     .table = hidden_ids, .input_text = g_strdup(parent_directory)});
}
