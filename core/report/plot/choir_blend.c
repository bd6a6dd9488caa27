#include <glib/gi18n-lib.h>

#include "report/plot/choir.h"
#include "report/plot/choir_panel.h"
#include "report/text/rehearsal_text.h"

/* Plots the section's pitch distribution as a Gaussian on an axis of ±100 cents. */
static void plot_gaussian(cairo_t *cr, const DescantStyle *style, DescantRect area, double spread_cents,
                          DescantColor color)
{
    constexpr int step_count = 24;
    const double max_deviations = 3, range_cents = 100, baseline_y = round(area.y + area.height);
    cairo_new_path(cr);
    for (int i = -step_count; i <= step_count; i++) {
        const double deviations = max_deviations * i / step_count;
        const double cents = CLAMP(deviations * MAX(spread_cents, 2), -range_cents, range_cents);
        const double height = ABS(i) == step_count ? 0 : exp(-deviations * deviations / 2);
        cairo_line_to(cr, area.x + area.width * (1 + cents / range_cents) / 2,
                      baseline_y - area.height * height);
    }
    descant_set_color(cr, descant_multiply_alpha(color, 0.22));
    cairo_fill_preserve(cr);
    descant_set_stroke(cr, style, color, 2);
    cairo_stroke(cr);
    descant_draw_horizontal_line(cr, area, baseline_y, style->label_color);
}

static void plot_metric(cairo_t *cr, const DescantStyle *style, DescantRect area, const char *value,
                        const char *caption)
{
    const double x = area.x + area.width / 2, size_unit = MIN(area.height, 0.6 * area.width) / style->scale;
    descant_draw_fitted_text(cr, style, x, area.y + 0.36 * area.height, 0.84 * area.width, 0.34 * size_unit,
                             DESCANT_TEXT_CENTER | DESCANT_TEXT_BOLD, style->text_color, value);
    descant_draw_fitted_text(cr, style, x, area.y + 0.78 * area.height, area.width,
                             MAX(0.2 * size_unit, DESCANT_TEXT_SMALL), DESCANT_TEXT_CENTER,
                             style->label_color, caption);
}

void descant_plot_blend(cairo_t *cr, const DescantStyle *style, DescantRect area, const DescantBlend *blend)
{
    g_return_if_fail(style != nullptr && blend != nullptr);
    const DescantRect body = descant_draw_choir_heading(cr, style, area, _("Blend"), _("last unison"));
    if (isnan(blend->spread_cents)) {
        descant_plot_message(cr, style, body, _("Have one section sing in unison"));
        return;
    }
    const DescantColor color =
        descant_get_cents_color(style, blend->spread_cents, 20, DESCANT_WIDE_SPREAD_CENTS);
    const bool show_distribution = body.height > 150 * style->scale;
    const double summary_height = (show_distribution ? 0.22 : 0.42) * body.height;
    const double metrics_height = (show_distribution ? 0.34 : 0.58) * body.height;
    descant_draw_fitted_text(cr, style, body.x + body.width / 2, body.y + summary_height / 2, body.width,
                             0.55 * summary_height / style->scale, DESCANT_TEXT_CENTER | DESCANT_TEXT_BOLD,
                             color, descant_get_spread_description(blend->spread_cents));
    if (show_distribution)
        plot_gaussian(cr, style, descant_inset_rect(body, 0, 1.15 * summary_height, 0, 1.1 * metrics_height),
                      blend->spread_cents, color);

    const int cents = (int)lroundf(blend->spread_cents);
    g_autofree char *spread_text = g_strdup_printf(ngettext("%d cent", "%d cents", cents), cents);
    g_autofree char *ring_number = descant_format_cents(blend->ring_db);
    g_autofree char *ring_text = g_strdup_printf(_("%s dB"), ring_number);
    DescantRect cell = {body.x, body.y + body.height - metrics_height, body.width / 2, metrics_height};
    plot_metric(cr, style, cell, spread_text, _("spread"));
    cell.x += cell.width;
    plot_metric(cr, style, cell, ring_text, _("ring"));
}
