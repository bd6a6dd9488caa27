/* Plots one metric over time: a dot per result, the trend outcome as text, and markers for microphone and
 * model changes. */
#pragma once

#include "library/trend.h"
#include "report/plot/style.h"

void descant_plot_trend(cairo_t *cr, const DescantStyle *style, DescantRect area, const DescantTrend *trend);

/* Circles the result nearest to (@x, @y) and shows its value and date. */
void descant_plot_trend_hover(cairo_t *cr, const DescantStyle *style, DescantRect area,
                              const DescantTrend *trend, double x, double y);
