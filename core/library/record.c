#include "library/record.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <math.h>

#include "base/error.h"
#include "base/file.h"

static bool is_format_error(const GError *error)
{
    return g_error_matches(error, DESCANT_ERROR, DESCANT_ERROR_FORMAT);
}

static bool is_missing_file(const char *path)
{
    GStatBuf status;
    return g_lstat(path, &status) != 0 && errno == ENOENT;
}

JsonObject *descant_record_parse(GBytes *text, const char *format, int version, char **load_error)
{
    g_autoptr(GError) error = nullptr;
    JsonObject *record = descant_json_parse(text, format, version, &error);
    *load_error = error ? g_strdup(error->message) : nullptr;
    if (!record && !is_format_error(error))
        record = descant_json_parse(text, format, G_MAXINT, nullptr);
    return record ? record : json_object_new();
}

JsonObject *descant_record_load(const char *path, const char *format, int version, char **load_error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    g_autoptr(GError) error = nullptr;
    char *text = descant_read_text(path, DESCANT_MAX_RECORD_BYTES, &error);
    if (!text) {
        *load_error = is_missing_file(path) ? nullptr : g_strdup(error->message);
        return json_object_new();
    }
    g_autoptr(GBytes) bytes = g_bytes_new_take(text, strlen(text));
    return descant_record_parse(bytes, format, version, load_error);
}

JsonObject *descant_record_load_for_update(const char *path, const char *format, int version, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    if (is_missing_file(path))
        return descant_json_new_document(format, version);
    g_autoptr(GError) cause = nullptr;
    JsonObject *record = descant_json_load(path, format, version, &cause);
    if (is_format_error(cause))
        return descant_rename_corrupt_file(path, error) ? descant_json_new_document(format, version)
                                                        : nullptr;
    if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return record;
}

bool descant_rename_corrupt_file(const char *path, GError **error)
{
    g_return_val_if_fail(path != nullptr, false);
    g_autofree char *id = descant_record_new_id(g_get_real_time());
    g_autofree char *backup_path = g_strconcat(path, ".damaged-", id, nullptr);
    return descant_check_errno(g_rename(path, backup_path), error);
}

char *descant_record_dup_text(JsonObject *record, const char *name)
{
    const char *text = descant_json_get_string(record, name, nullptr);
    return text && *text ? g_strdup(text) : nullptr;
}

double descant_record_get_number(JsonObject *record, const char *name, double min_value, double max_value)
{
    double value = NAN;
    (void)descant_json_get_number(record, name, min_value, max_value, &value, nullptr);
    return value;
}

void descant_record_set_text(JsonObject *record, const char *name, const char *text)
{
    if (text && *text) {
        g_autofree char *valid_text = g_utf8_make_valid(text, -1);
        json_object_set_string_member(record, name, valid_text);
    } else if (json_object_has_member(record, name)) {
        json_object_remove_member(record, name);
    }
}

char *descant_sanitize_text(const char *text, long max_chars)
{
    g_autofree char *valid_text = g_strchug(g_utf8_make_valid(text, -1));
    *g_utf8_offset_to_pointer(valid_text, MIN(g_utf8_strlen(valid_text, -1), max_chars)) = '\0';
    return *g_strchomp(valid_text) ? g_steal_pointer(&valid_text) : nullptr;
}

char *descant_record_new_id(gint64 time_us)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(time_us / G_USEC_PER_SEC);
    g_autofree char *timestamp = g_date_time_format(time, "%Y%m%d-%H%M%S");
    return g_strdup_printf("%s-%08x", timestamp, g_random_int());
}

bool descant_check_errno(int status, GError **error)
{
    return status >= 0 || descant_set_error(error, DESCANT_ERROR_FILE, "%s", g_strerror(errno));
}

GPtrArray *descant_list_directory(const char *directory, GError **error)
{
    g_return_val_if_fail(directory != nullptr, nullptr);
    DIR *stream = opendir(directory);
    if (!stream && errno != ENOENT) {
        descant_check_errno(-1, error);
        return nullptr;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    if (!stream)
        return names;
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (!g_str_equal(entry->d_name, ".") && !g_str_equal(entry->d_name, ".."))
            g_ptr_array_add(names, g_strdup(entry->d_name));
    closedir(stream);
    return names;
}

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status,
                        [[maybe_unused]] int type, [[maybe_unused]] struct FTW *walk_state)
{
    return g_remove(path);
}

bool descant_remove_tree(const char *path, GError **error)
{
    g_return_val_if_fail(path != nullptr, false);
    constexpr int max_open_directories = 8;
    return is_missing_file(path) ||
           descant_check_errno(nftw(path, remove_entry, max_open_directories, FTW_DEPTH | FTW_PHYS), error);
}
