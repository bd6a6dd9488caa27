/* Plots of one performance or a comparison of two. In a comparison, the first is a translucent area and
 * the second a line. */
#pragma once

#include "engine/performance.h"
#include "report/plot/style.h"

/* @second: (nullable): if set, @names are drawn in a legend. */
void descant_plot_spectrum_pair(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                const DescantSpectrum *first, const DescantSpectrum *second,
                                const char *const names[2]);

/* @second: (nullable): drawn with its level matched to @first. */
void descant_plot_average_spectra(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                  const DescantPerformance *first, const DescantPerformance *second);

/* Returns the span that contains all notes: in recording time for one performance, or relative to each
 * start_s for two. */
DescantSpan descant_compute_melody_span(const DescantPerformance *first, const DescantPerformance *second);

/* Plots the pitch over note lanes during @span. @second: (nullable): if nullptr, the notes of @first are also
 * drawn.
 * Returns the axes. */
DescantAxes descant_plot_melody(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                const DescantPerformance *first, const DescantPerformance *second,
                                DescantSpan span);
