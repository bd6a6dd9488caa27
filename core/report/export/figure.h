/* Plots of the voice study's figures. */
#pragma once

#include "report/plot/style.h"
#include "train/classifiers/figure.h"

void descant_plot_figure(cairo_t *cr, const DescantStyle *style, DescantRect area,
                         const DescantFigure *figure);

/* Writes the table and the plot to @output_directory as <name>.csv and <name>.png. */
[[nodiscard]] bool descant_figure_save(const DescantFigure *figure, const char *output_directory,
                                       GError **error);
