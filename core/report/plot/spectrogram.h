/* A scrolling image of the last eight seconds of spectra. */
#pragma once

#include "report/plot/spectrum_plot.h"

constexpr int DESCANT_SPECTROGRAM_COLUMNS = 8 * DESCANT_FRAMES_PER_S / DESCANT_SPECTRUM_STEP_FRAMES;

/* Must be zero-initialized. */
typedef struct {
    guint8 intensities[DESCANT_SPECTRUM_POINTS][DESCANT_SPECTROGRAM_COLUMNS]; /* each row is a ring buffer */
    int next_column;
    int remaining_active_columns; /* columns until the last nonzero column scrolls out */
} DescantSpectrogram;

/* Returns whether the image changed. */
bool descant_spectrogram_add_column(DescantSpectrogram *spectrogram, const DescantSpectrum *spectrum);

/* x is seconds relative to the latest column; y is frequency in Hz. */
DescantAxes descant_compute_spectrogram_axes(const DescantStyle *style, DescantRect area);

void descant_plot_spectrogram_background(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes);
/* @prediction: (nullable): its marker frequencies are drawn on the right. */
void descant_plot_spectrogram(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                              const DescantSpectrogram *spectrogram, const DescantPrediction *prediction);
void descant_plot_spectrogram_readout(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                      const DescantSpectrogram *spectrogram, double x, double y);
