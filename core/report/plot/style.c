#include "report/plot/style.h"

static DescantColor hex_to_color(guint32 hex)
{
    return (DescantColor){(hex >> 16) / 255.0f, (hex >> 8 & 0xff) / 255.0f, (hex & 0xff) / 255.0f, 1};
}

DescantStyle descant_make_style(DescantTheme theme, double scale)
{
    /* Blue and orange are first because they are distinguishable with every common color vision
     * deficiency. */
    static const guint32 series[2][DESCANT_SERIES_COUNT] = {
        {0x1c71d8, 0xc64600, 0x1b8553, 0x813d9c, 0x986a44, 0x0b7f8c},
        {0x78aeed, 0xffa348, 0x57e389, 0xdc8add, 0xcdab8f, 0x5bd4e0},
    };
    bool dark = theme == DESCANT_THEME_DARK || theme == DESCANT_THEME_CONTRAST_DARK;
    bool contrast = theme == DESCANT_THEME_CONTRAST_LIGHT || theme == DESCANT_THEME_CONTRAST_DARK;
    DescantStyle style = {
        .background = hex_to_color(dark ? 0x1e1e1e : 0xffffff),
        .text_color =
            hex_to_color(dark ? 0xffffff : (contrast || theme == DESCANT_THEME_PRINT ? 0x000000 : 0x2e2e32)),
        .success_color = hex_to_color(dark ? 0x8ff0a4 : 0x1b8553),
        .warning_color = hex_to_color(dark ? 0xf8e45c : 0x9c6e03),
        .error_color = hex_to_color(dark ? 0xff7b63 : 0xc01c28),
        .dark = dark,
        .high_contrast = contrast,
        .scale = scale,
        .font = "Cantarell,Sans",
        .notation = DESCANT_NOTATION_DEFAULT,
    };
    style.label_color = descant_mix_colors(style.background, style.text_color, contrast ? 0.9 : 0.72);
    style.grid = descant_multiply_alpha(style.text_color, contrast ? 0.45 : 0.12);
    style.track = descant_multiply_alpha(style.text_color, contrast ? 0.2 : 0.1);
    style.lane = descant_multiply_alpha(style.text_color, contrast ? 0.12 : 0.05);
    const double contrast_fraction = contrast ? 0.25 : 0;
    for (int i = 0; i < DESCANT_SERIES_COUNT; i++)
        style.series[i] =
            descant_mix_colors(hex_to_color(series[dark][i]), style.text_color, contrast_fraction);
    style.success_color = descant_mix_colors(style.success_color, style.text_color, contrast_fraction);
    style.warning_color = descant_mix_colors(style.warning_color, style.text_color, contrast_fraction);
    style.error_color = descant_mix_colors(style.error_color, style.text_color, contrast_fraction);
    style.voice = style.series[0];
    style.reference = style.series[1];
    return style;
}

DescantColor descant_mix_colors(DescantColor from, DescantColor to, double fraction)
{
    return (DescantColor){
        from.red + fraction * (to.red - from.red), from.green + fraction * (to.green - from.green),
        from.blue + fraction * (to.blue - from.blue), from.alpha + fraction * (to.alpha - from.alpha)};
}

void descant_set_color(cairo_t *cr, DescantColor color)
{
    cairo_set_source_rgba(cr, color.red, color.green, color.blue, color.alpha);
}

void descant_set_stroke(cairo_t *cr, const DescantStyle *style, DescantColor color, double width)
{
    g_return_if_fail(style != nullptr);
    descant_set_color(cr, color);
    cairo_set_line_width(cr, width * style->scale * (style->high_contrast ? 1.3 : 1));
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
}

DescantRect descant_inset_rect(DescantRect area, double left, double top, double right, double bottom)
{
    return (DescantRect){area.x + left, area.y + top, fmax(area.width - left - right, 1),
                         fmax(area.height - top - bottom, 1)};
}

static void add_snapped_rectangle(cairo_t *cr, DescantRect area)
{
    double left = round(area.x), top = round(area.y);
    cairo_rectangle(cr, left, top, round(area.x + area.width) - left, round(area.y + area.height) - top);
}

void descant_fill_rect(cairo_t *cr, DescantRect area, DescantColor color)
{
    add_snapped_rectangle(cr, area);
    descant_set_color(cr, color);
    cairo_fill(cr);
}

void descant_fill_rounded_rect(cairo_t *cr, DescantRect area, double radius, DescantColor color)
{
    radius = fmin(radius, fmin(area.width, area.height) / 2);
    double left = area.x + radius, right = area.x + area.width - radius;
    double top = area.y + radius, bottom = area.y + area.height - radius;
    cairo_new_sub_path(cr);
    cairo_arc(cr, right, top, radius, -G_PI_2, 0);
    cairo_arc(cr, right, bottom, radius, 0, G_PI_2);
    cairo_arc(cr, left, bottom, radius, G_PI_2, G_PI);
    cairo_arc(cr, left, top, radius, G_PI, 3 * G_PI_2);
    descant_set_color(cr, color);
    cairo_fill(cr);
}

void descant_fill_circle(cairo_t *cr, double x, double y, double radius, DescantColor color)
{
    cairo_new_sub_path(cr);
    cairo_arc(cr, x, y, radius, 0, 2 * G_PI);
    descant_set_color(cr, color);
    cairo_fill(cr);
}

void descant_draw_vertical_line(cairo_t *cr, DescantRect area, double x, DescantColor color)
{
    descant_fill_rect(cr, (DescantRect){floor(x), area.y, 1, area.height}, color);
}

void descant_draw_horizontal_line(cairo_t *cr, DescantRect area, double y, DescantColor color)
{
    descant_fill_rect(cr, (DescantRect){area.x, floor(y), area.width, 1}, color);
}

void descant_clip_rect(cairo_t *cr, DescantRect area)
{
    add_snapped_rectangle(cr, area);
    cairo_clip(cr);
}
