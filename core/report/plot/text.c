/* Implements the text functions of report/plot/style.h. Shaping costs far more than drawing, so each
 * thread caches its recent layouts. */
#include <pango/pangocairo.h>

#include "report/plot/style.h"

constexpr int MAX_CACHED_LAYOUTS = 768;

typedef struct {
    PangoContext *context;
    GHashTable *layouts;
} LayoutCache;

static void cache_free(void *data)
{
    LayoutCache *cache = data;
    g_hash_table_unref(cache->layouts);
    g_object_unref(cache->context);
    g_free(cache);
}

static LayoutCache *get_cache(void)
{
    static GPrivate key = G_PRIVATE_INIT(cache_free);
    LayoutCache *cache = g_private_get(&key);
    if (cache)
        return cache;
    cache = g_new(LayoutCache, 1);
    cache->context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cache->layouts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_object_unref);
    /* Unhinted metrics make one layout valid for every surface and scale. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    pango_cairo_context_set_font_options(cache->context, options);
    cairo_font_options_destroy(options);
    g_private_set(&key, cache);
    return cache;
}

/* A @width of 0 disables wrapping. Returns: (transfer none) */
static PangoLayout *get_layout(const DescantStyle *style, double size, DescantTextFlags flags, int width,
                               int height, const char *text)
{
    LayoutCache *cache = get_cache();
    int pango_size = (int)round(2 * size * style->scale) * PANGO_SCALE / 2;
    g_autofree char *key =
        g_strdup_printf("%s %d %d %d %d %s", style->font, pango_size, flags, width, height, text);
    PangoLayout *layout = g_hash_table_lookup(cache->layouts, key);
    if (layout)
        return layout;

    g_autoptr(PangoFontDescription) font = pango_font_description_new();
    pango_font_description_set_family_static(font, style->font);
    pango_font_description_set_absolute_size(font, MAX(pango_size, PANGO_SCALE));
    pango_font_description_set_weight(font,
                                      flags & DESCANT_TEXT_BOLD ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    /* Tabular digits keep the width of a changing number constant. */
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
    pango_attr_list_insert(attributes, pango_attr_font_features_new("tnum"));
    g_autofree char *valid_text = descant_make_drawable_text(text);

    layout = pango_layout_new(cache->context);
    pango_layout_set_font_description(layout, font);
    pango_layout_set_attributes(layout, attributes);
    pango_layout_set_text(layout, valid_text, -1);
    if (width > 0) {
        pango_layout_set_width(layout, width * PANGO_SCALE);
        pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
        pango_layout_set_alignment(layout, flags & DESCANT_TEXT_CENTER  ? PANGO_ALIGN_CENTER
                                           : flags & DESCANT_TEXT_RIGHT ? PANGO_ALIGN_RIGHT
                                                                        : PANGO_ALIGN_LEFT);
    }
    if (height > 0) {
        pango_layout_set_height(layout, height * PANGO_SCALE);
        pango_layout_set_ellipsize(layout, PANGO_ELLIPSIZE_END);
    }
    if (g_hash_table_size(cache->layouts) >= MAX_CACHED_LAYOUTS)
        g_hash_table_remove_all(cache->layouts);
    g_hash_table_insert(cache->layouts, g_steal_pointer(&key), layout);
    return layout;
}

static void draw_layout(cairo_t *cr, PangoLayout *layout, double x, double y, DescantColor color)
{
    descant_set_color(cr, color);
    cairo_move_to(cr, round(x), round(y));
    pango_cairo_show_layout(cr, layout);
    cairo_new_path(cr);
}

double descant_draw_text(cairo_t *cr, const DescantStyle *style, double x, double y, double size,
                         DescantTextFlags flags, DescantColor color, const char *text)
{
    PangoLayout *layout = get_layout(style, size, flags & DESCANT_TEXT_BOLD, 0, 0, text);
    int width, height;
    pango_layout_get_pixel_size(layout, &width, &height);
    x -= flags & DESCANT_TEXT_CENTER ? width / 2.0 : flags & DESCANT_TEXT_RIGHT ? width : 0;
    if (flags & DESCANT_TEXT_BASELINE)
        y -= pango_units_to_double(pango_layout_get_baseline(layout));
    else
        y -= flags & DESCANT_TEXT_TOP ? 0 : flags & DESCANT_TEXT_BOTTOM ? height : height / 2.0;
    draw_layout(cr, layout, x, y, color);
    return width;
}

double descant_measure_text_width(const DescantStyle *style, double size, DescantTextFlags flags,
                                  const char *text)
{
    int width;
    pango_layout_get_pixel_size(get_layout(style, size, flags & DESCANT_TEXT_BOLD, 0, 0, text), &width,
                                nullptr);
    return width;
}

double descant_draw_paragraph(cairo_t *cr, const DescantStyle *style, DescantRect area, double size,
                              DescantTextFlags flags, DescantColor color, const char *text)
{
    PangoLayout *layout = get_layout(style, size, flags, MAX((int)area.width, 1), (int)area.height, text);
    int height;
    pango_layout_get_pixel_size(layout, nullptr, &height);
    if (cr)
        draw_layout(cr, layout, area.x, area.y, color);
    return height;
}

void descant_plot_message(cairo_t *cr, const DescantStyle *style, DescantRect area, const char *text)
{
    g_return_if_fail(style != nullptr);
    DescantRect box = {area.x + area.width * 0.1, area.y, area.width * 0.8, 0};
    double height = descant_draw_paragraph(nullptr, style, box, DESCANT_TEXT_BODY, DESCANT_TEXT_CENTER,
                                           style->label_color, text);
    box.y += (area.height - height) / 2;
    descant_draw_paragraph(cr, style, box, DESCANT_TEXT_BODY, DESCANT_TEXT_CENTER, style->label_color, text);
}

char *descant_make_drawable_text(const char *text)
{
    g_return_val_if_fail(text != nullptr, nullptr);
    g_autofree char *valid_text = g_utf8_make_valid(text, -1);
    GString *drawable_text = g_string_sized_new(strlen(valid_text));
    for (const char *next = valid_text; *next; next = g_utf8_next_char(next)) {
        const gunichar character = g_utf8_get_char(next);
        const bool is_noncharacter =
            (character & 0xfffe) == 0xfffe || (character >= 0xfdd0 && character <= 0xfdef);
        g_string_append_unichar(drawable_text, is_noncharacter ? 0xfffd : character);
    }
    return g_string_free(drawable_text, FALSE);
}
