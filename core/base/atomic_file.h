/* Replaces a file that is written incrementally, so that a failure preserves the old one. */
#pragma once

#include <glib.h>

typedef bool (*DescantWriteFileFunc)(const void *data, const char *path, GError **error);

/* Has @write_file write a temporary file, which replaces @path only once it is complete and synced. */
[[nodiscard]] bool descant_replace_file(const char *path, DescantWriteFileFunc write_file, const void *data,
                                        GError **error);
