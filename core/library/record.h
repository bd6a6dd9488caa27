/* The library's JSON files. Members are parsed leniently, and updates preserve unmodified members. */
#pragma once

#include "base/json.h"

constexpr int DESCANT_MAX_RECORD_BYTES = 1 << 20;

/* Best-effort parse of @text, including newer versions. @load_error: (out) (transfer full): set if the
 * parse is incomplete. Returns: (transfer full): an empty object if nothing could be parsed. */
[[nodiscard]] JsonObject *descant_record_parse(GBytes *text, const char *format, int version,
                                               char **load_error);

/* Like descant_record_parse(), for a file. A missing file yields an empty object and no @load_error. */
JsonObject *descant_record_load(const char *path, const char *format, int version, char **load_error);

/* Loads the record at @path for modification, or creates one if it is missing. A corrupt file is renamed
 * first; a version above @version is an error. Returns: (transfer full) (nullable) */
[[nodiscard]] JsonObject *descant_record_load_for_update(const char *path, const char *format, int version,
                                                         GError **error);

/* Appends a unique ".damaged-" suffix to the name of @path. */
[[nodiscard]] bool descant_rename_corrupt_file(const char *path, GError **error);

/* Returns: (transfer full) (nullable): nullptr unless member @name is a nonempty string. */
[[nodiscard]] char *descant_record_dup_text(JsonObject *record, const char *name);
/* Returns NaN unless member @name is a number in [@min_value, @max_value]. */
double descant_record_get_number(JsonObject *record, const char *name, double min_value, double max_value);
/* @text: (nullable) */
void descant_record_set_text(JsonObject *record, const char *name, const char *text);

/* Converts @text to valid UTF-8 of at most @max_chars and strips surrounding whitespace.
 * Returns: (transfer full) (nullable): nullptr if the result is empty. */
[[nodiscard]] char *descant_sanitize_text(const char *text, long max_chars);

/* Generates a file name that sorts by @time_us, with a random suffix for uniqueness. Returns: (transfer
 * full) */
[[nodiscard]] char *descant_record_new_id(gint64 time_us);

/* Sets @error from errno and returns false if @status is negative. */
bool descant_check_errno(int status, GError **error);

/* Lists the entries of @directory; empty if it does not exist.
 * Returns: (transfer full) (nullable) (element-type filename) */
[[nodiscard]] GPtrArray *descant_list_directory(const char *directory, GError **error);

/* Removes @path recursively without following symbolic links. A missing @path is not an error. */
[[nodiscard]] bool descant_remove_tree(const char *path, GError **error);
