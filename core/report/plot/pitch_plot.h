/* Live pitch plots: the tuner and the pitch trace. */
#pragma once

#include "analysis/voice/pitch_trace.h"
#include "analysis/voice/tuner.h"
#include "report/plot/style.h"

/* Formats @cents as "+7 cents". */
DescantLabel descant_format_cents_label(double cents);

/* Height divided by width. */
constexpr double DESCANT_TUNER_HEIGHT_RATIO = 0.6;

/* Draws the note name, its deviation in cents and a meter, scaled to fit @area. @status_text (nullable)
 * replaces the frequency caption. */
void descant_plot_tuner(cairo_t *cr, const DescantStyle *style, DescantRect area, const DescantTuner *tuner,
                        const char *status_text);

/* Plots a recording's pitch on axes of seconds (x) and tuned MIDI pitch (y). @f0_hz has one value per
 * frame, starting at 0 s. */
void descant_plot_f0(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes, const float *f0_hz,
                     size_t count, DescantColor color, double width);

/* x is seconds relative to the latest frame; y is tuned MIDI pitch. descant_plot_note_lanes() draws the
 * background. */
DescantAxes descant_compute_trace_axes(const DescantStyle *style, DescantRect area,
                                       const DescantPitchTrace *trace);

/* @reference_name: (nullable) */
void descant_plot_trace(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                        const DescantPitchTrace *trace, const char *reference_name);

/* Labels the sung pitch at @x or, if there is none, the note lane at @y. */
void descant_plot_trace_readout(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                const DescantPitchTrace *trace, double x, double y);
