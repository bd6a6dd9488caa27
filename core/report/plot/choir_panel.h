/* Helpers shared by the rehearsal plots. */
#pragma once

#include "report/plot/style.h"

/* Draws @title, and @subtitle (nullable) right-aligned if it fits. Returns the area below them. */
DescantRect descant_draw_choir_heading(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                       const char *title, const char *subtitle);

/* As descant_draw_text(), but reduces @size until the text fits in @width. */
double descant_draw_fitted_text(cairo_t *cr, const DescantStyle *style, double x, double y, double width,
                                double size, DescantTextFlags flags, DescantColor color, const char *text);

/* Returns the success color if |@cents| < @warning_cents, the warning color if it is < @error_cents, and
 * otherwise the error color. */
DescantColor descant_get_cents_color(const DescantStyle *style, double cents, double warning_cents,
                                     double error_cents);
