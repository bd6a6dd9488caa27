/* Export of takes and singers. All functions block on disk I/O. */
#pragma once

#include <gio/gio.h>

#include "library/singer.h"
#include "library/take.h"

/* Writes WAV if @path ends in ".wav", otherwise FLAC. */
[[nodiscard]] bool descant_take_export(const DescantTake *take, const char *path, GError **error);

/* Replaces the characters of @name that are invalid in POSIX or FAT file names. Returns: (transfer full) */
[[nodiscard]] char *descant_sanitize_file_name(const char *name);

/* Creates a subdirectory of @parent_directory named after @singer, in the library's layout, with all takes
 * not in @excluded_ids and a CSV of their results. A child's export omits the Singer score.
 * Returns: (transfer full) (nullable): the directory path. */
[[nodiscard]] char *descant_singer_export(const char *library_directory, const DescantSinger *singer,
                                          GHashTable *excluded_ids, const char *parent_directory,
                                          GError **error);
