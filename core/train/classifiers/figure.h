/* One result of the study, for output as text, CSV or a plot. */
#pragma once

#include <glib.h>

typedef struct {
    float x, y;
} DescantDataPoint;

typedef enum {
    DESCANT_SERIES_STYLE_LINE,
    DESCANT_SERIES_STYLE_LINE_MARKERS,
    DESCANT_SERIES_STYLE_DASHED_MARKERS, /* a baseline for the series before it, in the same color */
    DESCANT_SERIES_STYLE_MARKERS,
} DescantSeriesStyle;

typedef struct {
    char *label; /* (owned) */
    DescantSeriesStyle style;
    GArray *points; /* (owned) (element-type DescantDataPoint) */
} DescantSeries;

typedef enum {
    DESCANT_FIGURE_SPECTRA,     /* dB against Hz */
    DESCANT_FIGURE_ACCURACY,    /* against the number of frequencies */
    DESCANT_FIGURE_LENGTH,      /* accuracy against seconds */
    DESCANT_FIGURE_FREQUENCIES, /* the size of each selection, against its Hz */
    DESCANT_FIGURE_RATINGS,     /* posterior against rating */
} DescantFigureKind;

typedef struct {
    DescantFigureKind kind;
    char *name, *title; /* (owned); @name is usable as a file name */
    GArray *series;     /* (owned) (element-type DescantSeries) */
} DescantFigure;

/* Returns: (transfer full) */
[[nodiscard]] DescantFigure *descant_figure_new(DescantFigureKind kind, const char *name, const char *title);
void descant_figure_free(DescantFigure *figure);

void descant_figure_add_series(DescantFigure *figure, const char *label, DescantSeriesStyle style);
/* Appends to the last series. */
void descant_figure_add_point(DescantFigure *figure, double x, double y);

/* Translated. Returns: (transfer none) */
const char *descant_figure_get_x_title(const DescantFigure *figure);
const char *descant_figure_get_y_title(const DescantFigure *figure);

/* Formats one row per point. Returns: (transfer full) */
[[nodiscard]] char *descant_figure_to_csv(const DescantFigure *figure);

/* Formats a short text table; for spectra and ratings, only the title and series labels. Returns:
 * (transfer full) */
[[nodiscard]] char *descant_figure_to_text(const DescantFigure *figure);
