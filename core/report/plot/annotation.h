/* Text overlays for plots. */
#pragma once

#include "report/plot/style.h"

/* Formats @hz as "440 Hz" or "2.85 kHz". */
DescantLabel descant_format_hz_label(double hz);

/* Draws a box of @text next to the point (@x, @y), constrained to @area. */
void descant_plot_readout(cairo_t *cr, const DescantStyle *style, DescantRect area, double x, double y,
                          const char *text);

/* Draws a box of @text at the top center of @area. */
void descant_plot_badge(cairo_t *cr, const DescantStyle *style, DescantRect area, const char *text);

/* Draws the @name of the pinned reference and a swatch of its color in the top left corner of @area. */
void descant_plot_reference_name(cairo_t *cr, const DescantStyle *style, DescantRect area, const char *name);

/* Returns @style with the largest scale at which a layout of @width by @height fits in @area. Shrinks
 * @area to the scaled height, centered vertically. */
DescantStyle descant_fit_layout(const DescantStyle *style, DescantRect *area, double width, double height);
