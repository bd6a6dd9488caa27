/* Rehearsal plots. */
#pragma once

#include "engine/rehearsal_summary.h"
#include "report/plot/style.h"

typedef struct {
    const DescantRehearsalSummary *summary;
    const GArray *passages; /* (element-type DescantPassage): passages of kind DESCANT_PASSAGE_PITCH_SHIFT and
                               DESCANT_PASSAGE_MARKER are drawn */
    DescantSpan span;       /* of one run-through or of the whole rehearsal */
    double cursor_s;        /* NaN for none */
} DescantDriftCurve;

/* Plots each run-through within the span, relative to its own reference pitch. */
void descant_plot_drift_curve(cairo_t *cr, const DescantStyle *style, DescantRect area,
                              const DescantDriftCurve *curve);
DescantAxes descant_compute_drift_curve_axes(const DescantStyle *style, DescantRect area,
                                             const DescantDriftCurve *curve);

/* Draws the drift at @time_s in large text. @run_through: (nullable) */
void descant_plot_drift_readout(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                const DescantRunThrough *run_through, double time_s);

/* Draws the chord name, a deviation meter per note and the tuning summary. @chord: (nullable) */
void descant_plot_chord(cairo_t *cr, const DescantStyle *style, DescantRect area, const DescantChord *chord,
                        DescantTemperament temperament);

/* @blend: its metrics are NaN if no unison has been detected. */
void descant_plot_blend(cairo_t *cr, const DescantStyle *style, DescantRect area, const DescantBlend *blend);
