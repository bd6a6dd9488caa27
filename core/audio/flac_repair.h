/* Repairs a FLAC file that DescantEncoder did not finalize, e.g. after a crash or on a full disk. */
#pragma once

#include <glib.h>

typedef struct {
    bool is_unfinalized;  /* written by DescantEncoder, and declares no length */
    guint64 sample_count; /* if unfinalized: the samples in its complete frames */
    size_t valid_bytes;   /* if unfinalized: the end offset of the last complete frame */
} DescantFlacExtent;

/* Reads only the head and the tail of @bytes, which may be arbitrary data. */
DescantFlacExtent descant_flac_find_extent(const guint8 *bytes, size_t size);

/* Truncates an incomplete last frame and writes the stream length, in place, so no free disk space is
 * needed. Other files are not modified.
 * @sample_count: (out): as from descant_flac_find_extent(), even if the file is not writable. */
[[nodiscard]] bool descant_flac_repair(const char *path, guint64 *sample_count, GError **error);
