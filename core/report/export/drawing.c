#include "report/export/drawing.h"

#include <cairo-svg.h>
#include <glib/gi18n.h>

#include "base/error.h"
#include "base/file.h"

constexpr int PNG_SCALE = 2;

const char *descant_format_get_suffix(DescantFormat format)
{
    static const char *const suffixes[DESCANT_FORMAT_COUNT] = {".pdf", ".csv", ".png", ".svg"};
    return suffixes[format];
}

DescantFormat descant_path_to_format(const char *path)
{
    g_return_val_if_fail(path != nullptr, 0);
    g_autofree char *lowercase_path = g_ascii_strdown(path, -1);
    DescantFormat format = 0;
    while (format < DESCANT_FORMAT_COUNT &&
           !g_str_has_suffix(lowercase_path, descant_format_get_suffix(format)))
        format++;
    return format;
}

bool descant_save_bytes(const char *path, const void *bytes, size_t byte_count, GError **error)
{
    g_return_val_if_fail(path != nullptr, false);
    if (descant_write_file(path, bytes, byte_count, error))
        return true;
    g_prefix_error(error, _("it cannot be written: "));
    return false;
}

cairo_status_t descant_append_bytes(void *array, const unsigned char *bytes, unsigned byte_count)
{
    g_byte_array_append(array, bytes, byte_count);
    return CAIRO_STATUS_SUCCESS;
}

DescantDrawing *descant_drawing_new(const DescantStyle *style, DescantRect area)
{
    g_return_val_if_fail(style != nullptr, nullptr);
    cairo_surface_t *surface = cairo_recording_surface_create(
        CAIRO_CONTENT_COLOR_ALPHA, &(cairo_rectangle_t){0, 0, ceil(area.width), ceil(area.height)});
    cairo_t *drawing = cairo_create(surface);
    cairo_surface_destroy(surface);
    descant_set_color(drawing, style->background);
    cairo_paint(drawing);
    return drawing;
}

bool descant_drawing_save(DescantDrawing *drawing, DescantFormat format, const char *path, GError **error)
{
    g_return_val_if_fail(path != nullptr, false);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_rectangle_t size;
    cairo_recording_surface_get_extents(cairo_get_target(drawing), &size);
    const bool is_svg = format == DESCANT_FORMAT_SVG;
    cairo_surface_t *surface =
        is_svg ? cairo_svg_surface_create_for_stream(descant_append_bytes, bytes, size.width, size.height)
               : cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)size.width * PNG_SCALE,
                                            (int)size.height * PNG_SCALE);
    cairo_t *cr = cairo_create(surface);
    if (!is_svg)
        cairo_scale(cr, PNG_SCALE, PNG_SCALE);
    cairo_set_source_surface(cr, cairo_get_target(drawing), 0, 0);
    cairo_paint(cr);
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (!is_svg && !status)
        status = cairo_surface_write_to_png_stream(surface, descant_append_bytes, bytes);
    cairo_surface_finish(surface);
    cairo_surface_destroy(surface);
    if (status)
        return descant_set_error(error, DESCANT_ERROR_FILE, _("it cannot be drawn: %s"),
                                 cairo_status_to_string(status));
    return descant_save_bytes(path, bytes->data, bytes->len, error);
}
