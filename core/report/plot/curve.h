/* Fast rendering of polylines with many points. Cairo takes milliseconds to stroke one on an image
 * surface; these functions take a tenth of that time. On a PDF or SVG surface they emit ordinary paths. */
#pragma once

#include "report/plot/style.h"

/* In pixels. A NaN @y starts a new subpath. */
typedef struct {
    float x, y;
} DescantPoint;

/* Strokes @points with round caps and joins, clipped to @area. @width is multiplied by the style's scale. */
void descant_plot_curve(cairo_t *cr, const DescantStyle *style, DescantRect area, const DescantPoint *points,
                        size_t point_count, DescantColor color, double width);

/* As descant_plot_curve(), and fills @area below the curve at @opacity. @points must be sorted by x and
 * contain no NaN. */
void descant_plot_shaded_curve(cairo_t *cr, const DescantStyle *style, DescantRect area,
                               const DescantPoint *points, size_t point_count, DescantColor color,
                               double width, double opacity);
