/* Plots of the spectrum and of a model's input features. Draw the background, then curves, then markers. */
#pragma once

#include "analysis/bayes/prediction.h"
#include "analysis/voice/spectrum.h"
#include "report/plot/style.h"

constexpr double DESCANT_PLOT_FLOOR_DB = -100.0;

/* x is frequency in Hz; y is level in dB. */
DescantAxes descant_compute_spectrum_axes(const DescantStyle *style, DescantRect area);

/* Draws the grid, its labels and the singer's formant band. */
void descant_plot_spectrum_background(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes);

/* Fills the area below the curve at @opacity, which may be 0. */
void descant_plot_spectrum_curve(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                 const DescantSpectrum *spectrum, DescantColor color, double opacity);

typedef struct {
    const DescantPrediction *prediction; /* must not be rejected */
    /* The one or two classes whose typical levels are shown; the second name is (nullable). */
    guint classes[2];
    const char *class_names[2];
    const DescantPrediction *explained_prediction; /* (nullable): the bands with the most positive and
                                                      negative evidence for it are shaded */
    bool dimmed;                                   /* the prediction is for input that has ended */
    const DescantSpectrum *spectrum;               /* the plotted curve, on which the dots lie */
    double f0_hz;                                  /* of @spectrum; 0 if it is unvoiced */
} DescantMarkerPlot;

/* The point of the spectrum that shows a marker's current level. */
typedef struct {
    double hz;
    double level_db; /* NaN if the marker has no dot */
} DescantMarkerDot;

/* A model that reads the harmonic envelope has its dots on the peaks of the nearest harmonics. A marker has
 * no dot below the fundamental, without a pitch, or if another marker is closer to its harmonic. */
DescantMarkerDot descant_locate_marker_dot(const DescantMarkerPlot *plot, guint index);

/* Draws the model's input frequencies, with a legend. */
void descant_plot_markers(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                          const DescantMarkerPlot *plot);

/* Formats as "440 Hz · A4 · −32 dB". Returns: (transfer full) */
[[nodiscard]] char *descant_format_frequency_readout(const DescantNotation *notation, double hz,
                                                     double level_db);

/* Labels the frequency, note and level at @x, or at an adjacent peak. */
void descant_plot_spectrum_readout(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                   const DescantSpectrum *spectrum, double x);
