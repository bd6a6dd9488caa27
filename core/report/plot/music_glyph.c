#include "report/plot/music_glyph.h"

#include <pango/pangocairo.h>

/* The vertical extent of each glyph in staff spaces, downward from its anchor. Scaling the outline to it
 * makes the result independent of the font's metrics. */
static const struct {
    const char *text;
    double top, bottom;
} glyphs[DESCANT_GLYPH_COUNT] = {
    [DESCANT_GLYPH_TREBLE_CLEF] = {"\U0001D11E", -3.4, 3.6},
    [DESCANT_GLYPH_TENOR_CLEF] = {"\U0001D120", -3.4, 4.5},
    [DESCANT_GLYPH_BASS_CLEF] = {"\U0001D122", -2.0, 1.4},
    [DESCANT_GLYPH_DOUBLE_FLAT] = {"\U0001D12B", -1.7, 0.65},
    [DESCANT_GLYPH_FLAT] = {"\u266D", -1.7, 0.65},
    [DESCANT_GLYPH_NATURAL] = {"\u266E", -1.3, 1.3},
    [DESCANT_GLYPH_SHARP] = {"\u266F", -1.35, 1.35},
    [DESCANT_GLYPH_DOUBLE_SHARP] = {"\U0001D12A", -0.5, 0.5},
    [DESCANT_GLYPH_QUARTER_REST] = {"\U0001D13D", -1.5, 1.5},
    [DESCANT_GLYPH_EIGHTH_REST] = {"\U0001D13E", -0.75, 1.0},
    [DESCANT_GLYPH_SIXTEENTH_REST] = {"\U0001D13F", -0.75, 2.0},
    [DESCANT_GLYPH_THIRTY_SECOND_REST] = {"\U0001D140", -1.75, 2.0},
};

typedef struct {
    cairo_path_t *path;
    double left, top, right, bottom;
} Outline;

/* Returns: (transfer none): DESCANT_GLYPH_COUNT outlines, kept until the process ends. */
static void *load_outlines([[maybe_unused]] void *data)
{
    static Outline outlines[DESCANT_GLYPH_COUNT];
    cairo_surface_t *surface = cairo_recording_surface_create(CAIRO_CONTENT_ALPHA, nullptr);
    cairo_t *cr = cairo_create(surface);
    g_autoptr(PangoLayout) layout = pango_cairo_create_layout(cr);
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string("Noto Music 400px");
    pango_layout_set_font_description(layout, font);
    for (int i = 0; i < DESCANT_GLYPH_COUNT; i++) {
        pango_layout_set_text(layout, glyphs[i].text, -1);
        cairo_new_path(cr);
        pango_cairo_layout_path(cr, layout);
        cairo_path_extents(cr, &outlines[i].left, &outlines[i].top, &outlines[i].right, &outlines[i].bottom);
        outlines[i].path = cairo_copy_path(cr);
    }
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
    return outlines;
}

void descant_draw_glyph(cairo_t *cr, DescantGlyph glyph, double x, double y, double space)
{
    g_return_if_fail(cr != nullptr && glyph < DESCANT_GLYPH_COUNT && space > 0);
    static GOnce once = G_ONCE_INIT;
    const Outline *outline = (const Outline *)g_once(&once, load_outlines, nullptr) + glyph;
    const double scale =
        (glyphs[glyph].bottom - glyphs[glyph].top) * space / MAX(outline->bottom - outline->top, 1);
    cairo_save(cr);
    cairo_translate(cr, x, y + glyphs[glyph].top * space);
    cairo_scale(cr, scale, scale);
    cairo_translate(cr, -(outline->left + outline->right) / 2, -outline->top);
    cairo_new_path(cr);
    cairo_append_path(cr, outline->path);
    cairo_fill(cr);
    cairo_restore(cr);
}
