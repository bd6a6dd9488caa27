/* The measures of a run as a grid of cells, colored and marked by result. */
#pragma once

#include "practice/piece_assessment.h"
#include "report/plot/style.h"

/* Cells shrink until all fit in @area. */
void descant_plot_measure_map(cairo_t *cr, const DescantStyle *style, DescantRect area,
                              const DescantPieceAssessment *assessment);

/* The index in the assessment's measures of the cell at (@x, @y), or -1. */
int descant_measure_map_find_cell(const DescantStyle *style, DescantRect area,
                                  const DescantPieceAssessment *assessment, double x, double y);
