#include "report/plot/annotation.h"

#include <glib/gi18n.h>

constexpr double BOX_TEXT_SIZE = 13.5;

DescantLabel descant_format_hz_label(double hz)
{
    DescantLabel label;
    if (hz < 999.5)
        g_snprintf(label.text, sizeof label.text, _("%.0f Hz"), hz);
    else
        g_snprintf(label.text, sizeof label.text, _("%.2f kHz"), hz / 1000);
    return label;
}

static DescantRect measure_box(const DescantStyle *style, const char *text)
{
    return (DescantRect){0, 0, descant_measure_text_width(style, BOX_TEXT_SIZE, 0, text) + 20 * style->scale,
                         26 * style->scale};
}

static void plot_box(cairo_t *cr, const DescantStyle *style, DescantRect box, const char *text)
{
    descant_fill_rounded_rect(cr, box, 7 * style->scale, descant_multiply_alpha(style->text_color, 0.88));
    descant_draw_text(cr, style, box.x + box.width / 2, box.y + box.height / 2, BOX_TEXT_SIZE,
                      DESCANT_TEXT_CENTER, style->background, text);
}

void descant_plot_readout(cairo_t *cr, const DescantStyle *style, DescantRect area, double x, double y,
                          const char *text)
{
    g_return_if_fail(style != nullptr);
    const double gap = 10 * style->scale;
    DescantRect box = measure_box(style, text);
    box.x = fmax(x + gap + box.width < area.x + area.width ? x + gap : x - gap - box.width, area.x);
    box.y = y - gap - box.height > area.y ? y - gap - box.height : y + gap;
    plot_box(cr, style, box, text);
}

void descant_plot_badge(cairo_t *cr, const DescantStyle *style, DescantRect area, const char *text)
{
    g_return_if_fail(style != nullptr);
    DescantRect box = measure_box(style, text);
    box.x = area.x + (area.width - box.width) / 2;
    box.y = area.y + 4 * style->scale;
    plot_box(cr, style, box, text);
}

void descant_plot_reference_name(cairo_t *cr, const DescantStyle *style, DescantRect area, const char *name)
{
    g_return_if_fail(style != nullptr);
    const double s = style->scale;
    const double width =
        fmin(descant_measure_text_width(style, DESCANT_TEXT_SMALL, 0, name) + 2, area.width * 0.4);
    descant_fill_rect(cr, (DescantRect){area.x, area.y, width + 34 * s, 22 * s},
                      descant_multiply_alpha(style->background, 0.85));
    descant_fill_rounded_rect(cr, (DescantRect){area.x + 6 * s, area.y + 9 * s, 16 * s, 4 * s}, 2 * s,
                              style->reference);
    descant_draw_paragraph(cr, style, (DescantRect){area.x + 28 * s, area.y + 3 * s, width, 1},
                           DESCANT_TEXT_SMALL, 0, style->text_color, name);
}

DescantStyle descant_fit_layout(const DescantStyle *style, DescantRect *area, double width, double height)
{
    g_return_val_if_fail(area != nullptr, (DescantStyle){});
    DescantStyle scaled_style = *style;
    scaled_style.scale = fmin(area->width / width, area->height / height);
    area->y += round((area->height - height * scaled_style.scale) / 2);
    area->height = height * scaled_style.scale;
    return scaled_style;
}
