#include "report/plot/choir_panel.h"

DescantRect descant_draw_choir_heading(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                       const char *title, const char *subtitle)
{
    g_return_val_if_fail(style != nullptr, (DescantRect){});
    const double margin = 14 * style->scale, y = area.y + 19 * style->scale;
    const double title_width = descant_draw_text(cr, style, area.x + margin, y, DESCANT_TEXT_BODY,
                                                 DESCANT_TEXT_BOLD, style->label_color, title);
    if (subtitle &&
        title_width + descant_measure_text_width(style, DESCANT_TEXT_SMALL, 0, subtitle) + 3 * margin <
            area.width)
        descant_draw_text(cr, style, area.x + area.width - margin, y, DESCANT_TEXT_SMALL, DESCANT_TEXT_RIGHT,
                          style->label_color, subtitle);
    return descant_inset_rect(area, margin, 32 * style->scale, margin, 8 * style->scale);
}

double descant_draw_fitted_text(cairo_t *cr, const DescantStyle *style, double x, double y, double width,
                                double size, DescantTextFlags flags, DescantColor color, const char *text)
{
    size = MAX(floor(size), 1);
    const double natural_width = descant_measure_text_width(style, size, flags, text);
    return descant_draw_text(cr, style, x, y,
                             natural_width > width ? MAX(floor(size * width / natural_width), 1) : size,
                             flags, color, text);
}

DescantColor descant_get_cents_color(const DescantStyle *style, double cents, double warning_cents,
                                     double error_cents)
{
    g_return_val_if_fail(style != nullptr, (DescantColor){});
    const double absolute_cents = round(fabs(cents));
    return absolute_cents < warning_cents ? style->success_color
           : absolute_cents < error_cents ? style->warning_color
                                          : style->error_color;
}
