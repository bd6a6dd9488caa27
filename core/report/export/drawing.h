/* Saves drawings. Files are replaced atomically, and error messages do not include the path. */
#pragma once

#include <glib.h>

#include "report/plot/style.h"

typedef enum {
    DESCANT_FORMAT_PDF,
    DESCANT_FORMAT_CSV,
    DESCANT_FORMAT_PNG,
    DESCANT_FORMAT_SVG,
    DESCANT_FORMAT_COUNT,
} DescantFormat;

/* Returns: (transfer none): the lowercase suffix, including the dot. */
const char *descant_format_get_suffix(DescantFormat format);
/* Returns DESCANT_FORMAT_COUNT if @path has no known suffix. */
DescantFormat descant_path_to_format(const char *path);

[[nodiscard]] bool descant_save_bytes(const char *path, const void *bytes, size_t byte_count, GError **error);

/* A cairo_write_func_t for a GByteArray. */
cairo_status_t descant_append_bytes(void *array, const unsigned char *bytes, unsigned byte_count);

typedef cairo_t DescantDrawing;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantDrawing, cairo_destroy)

/* Creates a recording surface filled with the style's background color. After drawing, it may be saved on
 * any thread.
 * Returns: (transfer full) */
[[nodiscard]] DescantDrawing *descant_drawing_new(const DescantStyle *style, DescantRect area);

/* Saves as SVG, or as PNG at 2x scale. */
[[nodiscard]] bool descant_drawing_save(DescantDrawing *drawing, DescantFormat format, const char *path,
                                        GError **error);
