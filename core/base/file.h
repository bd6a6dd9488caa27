/* Reads and writes whole files. Error messages omit the file name, which the caller adds. */
#pragma once

#include <glib.h>

/* Fails unless @path is a readable, non-empty regular file.
 * @size_bytes: (out) (optional) */
[[nodiscard]] bool descant_check_file(const char *path, goffset *size_bytes, GError **error);

/* Reads a file of at most @max_bytes. Returns: (transfer full) (nullable) */
[[nodiscard]] GBytes *descant_read_bytes(const char *path, goffset max_bytes, GError **error);

/* Reads a UTF-8 file of at most @max_bytes and strips its byte-order mark.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] char *descant_read_text(const char *path, goffset max_bytes, GError **error);

/* Replaces @path atomically and durably. */
[[nodiscard]] bool descant_write_file(const char *path, const void *bytes, size_t byte_count, GError **error);

/* Sets @error to the cause in @io_error, a GLib or GIO error whose message may start with a path. Returns
 * false. */
bool descant_set_write_error(GError **error, const GError *io_error);
