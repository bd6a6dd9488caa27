#include "library/repertoire.h"

#include <glib/gstdio.h>

#include "audio/decoder.h"
#include "base/atomic_file.h"
#include "base/file.h"
#include "library/library_private.h"
#include "library/record.h"
#include "music/piece_builder.h"
#include "music/readers/piece_file.h"
#include "music/readers/readers.h"
#include "music/run_plan.h"

#define ENTRY_FORMAT "descant-repertoire-entry"
#define RECORD_NAME "piece.json"
#define SCORE_NAME "score"
#define AUDIO_NAME "audio"
constexpr int ENTRY_VERSION = 1;
constexpr int ID_LENGTH = 32;

char *descant_library_dup_repertoire_directory(DescantLibrary *library)
{
    g_return_val_if_fail(library != nullptr, nullptr);
    if (!library->singer->id)
        return nullptr;
    g_autofree char *singer_directory = descant_singer_dup_directory(library->directory, library->singer->id);
    return g_build_filename(singer_directory, DESCANT_REPERTOIRE_DIRECTORY, nullptr);
}

static int get_integer(JsonObject *record, const char *name, double min_value, double max_value,
                       int default_value)
{
    const double value = descant_record_get_number(record, name, min_value, max_value);
    return isnan(value) ? default_value : (int)lround(value);
}

static void read_corrections(DescantRepertoireEntry *entry, JsonObject *record)
{
    JsonArray *items = descant_json_get_array(record, "corrections", JSON_NODE_OBJECT, nullptr);
    for (guint i = 0; items && i < json_array_get_length(items); i++) {
        JsonObject *item = json_array_get_object_element(items, i);
        const int part_index = get_integer(item, "part_index", 0, DESCANT_MAX_PIECE_PARTS - 1, -1);
        if (part_index >= 0)
            descant_repertoire_entry_set_correction(
                entry, part_index, descant_json_get_string(item, "name", nullptr),
                get_integer(item, "octave_offset", -DESCANT_MAX_OCTAVE_CORRECTION,
                            DESCANT_MAX_OCTAVE_CORRECTION, 0));
    }
}

static void read_annotations(DescantRepertoireEntry *entry, JsonObject *record)
{
    JsonArray *items = descant_json_get_array(record, "annotations", JSON_NODE_OBJECT, nullptr);
    for (guint i = 0; items && i < json_array_get_length(items); i++) {
        JsonObject *item = json_array_get_object_element(items, i);
        const int printed_index = get_integer(item, "printed_index", 0, DESCANT_MAX_PIECE_MEASURES - 1, -1);
        JsonNode *breath = json_object_get_member(item, "breath");
        if (printed_index >= 0)
            descant_repertoire_entry_set_annotation(entry, printed_index,
                                                    breath && JSON_NODE_HOLDS_VALUE(breath) &&
                                                        json_node_get_boolean(breath),
                                                    descant_json_get_string(item, "remark", nullptr));
    }
}

static void read_progress(DescantRepertoireEntry *entry, JsonObject *record)
{
    JsonArray *items = descant_json_get_array(record, "progress", JSON_NODE_OBJECT, nullptr);
    for (guint i = 0; items && i < json_array_get_length(items); i++) {
        JsonObject *item = json_array_get_object_element(items, i);
        const int part_index = get_integer(item, "part_index", 0, DESCANT_MAX_PIECE_PARTS - 1, -1);
        const int printed_index = get_integer(item, "printed_index", 0, DESCANT_MAX_PIECE_MEASURES - 1, -1);
        const float error = (float)descant_record_get_number(item, "error", 0, 1);
        if (part_index >= 0 && printed_index >= 0 && !isnan(error))
            g_array_append_vals(entry->progress, &(DescantMeasureProgress){part_index, printed_index, error},
                                1);
    }
}

DescantRepertoireEntry *descant_repertoire_load_entry(const char *directory, const char *id)
{
    g_return_val_if_fail(directory != nullptr && id != nullptr, nullptr);
    g_autofree char *record_path = g_build_filename(directory, id, RECORD_NAME, nullptr);
    g_autofree char *score_path = g_build_filename(directory, id, SCORE_NAME, nullptr);
    g_autofree char *load_error = nullptr;
    g_autoptr(JsonObject) record = descant_record_load(record_path, ENTRY_FORMAT, ENTRY_VERSION, &load_error);
    if (load_error)
        g_info("Cannot read %s: %s", record_path, load_error);
    DescantRepertoireEntry *entry = descant_repertoire_entry_new(id);
    entry->title = descant_record_dup_text(record, "title");
    entry->has_score = g_file_test(score_path, G_FILE_TEST_IS_REGULAR);
    entry->part_index = get_integer(record, "part_index", 0, DESCANT_MAX_PIECE_PARTS - 1, -1);
    entry->tempo_percent = get_integer(record, "tempo_percent", 100 * DESCANT_MIN_TEMPO_RATIO,
                                       100 * DESCANT_MAX_TEMPO_RATIO, 100);
    entry->transposition =
        get_integer(record, "transposition", -DESCANT_MAX_TRANSPOSITION, DESCANT_MAX_TRANSPOSITION, 0);
    read_corrections(entry, record);
    read_annotations(entry, record);
    read_progress(entry, record);
    return entry;
}

static int compare_entries(const void *first, const void *second)
{
    const DescantRepertoireEntry *a = *(void *const *)first, *b = *(void *const *)second;
    const int order = g_utf8_collate(a->title ? a->title : "", b->title ? b->title : "");
    return order != 0 ? order : strcmp(a->id, b->id);
}

GPtrArray *descant_repertoire_list_entries(const char *directory, GError **error)
{
    g_return_val_if_fail(directory != nullptr, nullptr);
    g_autoptr(GPtrArray) ids = descant_list_directory(directory, error);
    if (!ids)
        return nullptr;
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)descant_repertoire_entry_free);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(DescantRepertoireEntry) entry = descant_repertoire_load_entry(directory, ids->pdata[i]);
        if (entry->has_score)
            g_ptr_array_add(entries, g_steal_pointer(&entry));
    }
    g_ptr_array_sort(entries, compare_entries);
    return entries;
}

static void write_lists(JsonObject *record, const DescantRepertoireEntry *entry)
{
    JsonArray *corrections = json_array_new(), *annotations = json_array_new();
    for (guint i = 0; i < entry->corrections->len; i++) {
        const DescantPartCorrection *correction =
            &g_array_index(entry->corrections, DescantPartCorrection, i);
        JsonObject *item = json_object_new();
        json_object_set_int_member(item, "part_index", correction->part_index);
        descant_record_set_text(item, "name", correction->name);
        json_object_set_int_member(item, "octave_offset", correction->octave_offset);
        json_array_add_object_element(corrections, item);
    }
    for (guint i = 0; i < entry->annotations->len; i++) {
        const DescantMeasureAnnotation *annotation =
            &g_array_index(entry->annotations, DescantMeasureAnnotation, i);
        JsonObject *item = json_object_new();
        json_object_set_int_member(item, "printed_index", annotation->printed_index);
        json_object_set_boolean_member(item, "breath", annotation->has_breath);
        descant_record_set_text(item, "remark", annotation->remark);
        json_array_add_object_element(annotations, item);
    }
    json_object_set_array_member(record, "corrections", corrections);
    json_object_set_array_member(record, "annotations", annotations);
}

static void write_progress(JsonObject *record, const DescantRepertoireEntry *entry)
{
    JsonArray *items = json_array_new();
    for (guint i = 0; i < entry->progress->len; i++) {
        const DescantMeasureProgress *progress = &g_array_index(entry->progress, DescantMeasureProgress, i);
        JsonObject *item = json_object_new();
        json_object_set_int_member(item, "part_index", progress->part_index);
        json_object_set_int_member(item, "printed_index", progress->printed_index);
        json_object_set_member(item, "error", descant_json_new_number(progress->error, 3));
        json_array_add_object_element(items, item);
    }
    json_object_set_array_member(record, "progress", items);
}

bool descant_repertoire_save_entry(const char *directory, const DescantRepertoireEntry *entry, GError **error)
{
    g_return_val_if_fail(directory != nullptr && entry != nullptr, false);
    g_autofree char *entry_directory = g_build_filename(directory, entry->id, nullptr);
    g_autofree char *path = g_build_filename(entry_directory, RECORD_NAME, nullptr);
    if (!descant_check_errno(g_mkdir_with_parents(entry_directory, 0700), error))
        return false;
    g_autoptr(JsonObject) record = descant_record_load_for_update(path, ENTRY_FORMAT, ENTRY_VERSION, error);
    if (!record)
        return false;
    descant_record_set_text(record, "title", entry->title);
    if (entry->part_index >= 0)
        json_object_set_int_member(record, "part_index", entry->part_index);
    json_object_set_int_member(record, "tempo_percent", entry->tempo_percent);
    json_object_set_int_member(record, "transposition", entry->transposition);
    write_lists(record, entry);
    write_progress(record, entry);
    return descant_json_save(record, path, error);
}

bool descant_repertoire_remove_entry(const char *directory, const char *id, GError **error)
{
    g_return_val_if_fail(directory != nullptr && id != nullptr && *id && *id != '.', false);
    g_autofree char *path = g_build_filename(directory, id, nullptr);
    return descant_remove_tree(path, error);
}

static bool write_copy(const void *source_path, const char *path, GError **error)
{
    g_autoptr(GFile) source = g_file_new_for_path(source_path), destination = g_file_new_for_path(path);
    g_autoptr(GError) io_error = nullptr;
    return g_file_copy(source, destination, G_FILE_COPY_OVERWRITE | G_FILE_COPY_TARGET_DEFAULT_PERMS, nullptr,
                       nullptr, nullptr, &io_error) ||
           descant_set_write_error(error, io_error);
}

bool descant_repertoire_import_audio(const char *directory, const char *id, const char *path, GError **error)
{
    g_return_val_if_fail(directory != nullptr && id != nullptr && path != nullptr, false);
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, error);
    g_autofree char *copy_path = g_build_filename(directory, id, AUDIO_NAME, nullptr);
    return decoder && descant_replace_file(copy_path, write_copy, path, error);
}

char *descant_repertoire_import_piece(const char *directory, const char *path, GError **error)
{
    g_return_val_if_fail(directory != nullptr && path != nullptr, nullptr);
    g_autofree char *file_path =
        g_file_test(path, G_FILE_TEST_IS_DIR) ? descant_find_piece_in_directory(path, error) : g_strdup(path);
    g_autoptr(DescantPiece) piece = file_path ? descant_piece_load(file_path, error) : nullptr;
    g_autoptr(GBytes) bytes =
        piece ? descant_read_bytes(file_path, DESCANT_MAX_PIECE_FILE_BYTES, error) : nullptr;
    if (!bytes)
        return nullptr;
    g_autofree char *id = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    id[ID_LENGTH] = '\0';

    /* The score is written after the record, because it makes the entry visible. */
    g_autoptr(DescantRepertoireEntry) entry = descant_repertoire_load_entry(directory, id);
    if (!entry->title) {
        entry->title = g_strdup(piece->title);
        if (!descant_repertoire_save_entry(directory, entry, error))
            return nullptr;
    }
    g_autofree char *score_path = g_build_filename(directory, id, SCORE_NAME, nullptr);
    if (!descant_write_file(score_path, g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes), error))
        return nullptr;

    /* The piece is usable without its recording, which the caller can ask for. */
    g_autofree char *audio_path = descant_piece_find_audio(piece, file_path);
    g_autoptr(GError) audio_error = nullptr;
    if (audio_path && !descant_repertoire_import_audio(directory, id, audio_path, &audio_error))
        g_info("Cannot import %s: %s", audio_path, audio_error->message);
    return g_steal_pointer(&id);
}

DescantPiece *descant_repertoire_load_piece(const char *directory, const DescantRepertoireEntry *entry,
                                            GError **error)
{
    g_return_val_if_fail(directory != nullptr && entry != nullptr, nullptr);
    g_autofree char *path = g_build_filename(directory, entry->id, SCORE_NAME, nullptr);
    DescantPiece *piece = descant_piece_load(path, error);
    if (piece && entry->title)
        piece->title = descant_piece_store_text(piece, entry->title);
    return piece;
}

char *descant_repertoire_find_audio(const char *directory, const char *id)
{
    g_return_val_if_fail(directory != nullptr && id != nullptr, nullptr);
    g_autofree char *path = g_build_filename(directory, id, AUDIO_NAME, nullptr);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path) : nullptr;
}
