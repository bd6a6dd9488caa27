#include "report/plot/performance_plot.h"

#include <glib/gi18n.h>

#include "report/plot/pitch_plot.h"
#include "report/plot/spectrum_plot.h"

constexpr double SECONDARY_OPACITY = 0.5;

/* Draws the legend at the top of @area and returns the remaining area. */
static DescantRect plot_legend(cairo_t *cr, const DescantStyle *style, DescantRect area,
                               const char *const names[2])
{
    const double s = style->scale, y = area.y + 17 * s, swatch_width = 22 * s,
                 max_label_width = (area.width - 140 * s) / 2;
    double x = area.x + 52 * s;
    for (int series_index = 0; series_index < 2; series_index++) {
        const double thickness = (series_index == 0 ? 10 : 2) * s;
        descant_fill_rect(cr, (DescantRect){x, y - thickness / 2, swatch_width, thickness},
                          series_index == 0 ? descant_multiply_alpha(style->voice, SECONDARY_OPACITY)
                                            : style->reference);
        x += swatch_width + 6 * s;
        descant_draw_paragraph(cr, style, (DescantRect){x, y - 8 * s, max_label_width, 1}, DESCANT_TEXT_SMALL,
                               0, style->text_color, names[series_index]);
        x += fmin(descant_measure_text_width(style, DESCANT_TEXT_SMALL, 0, names[series_index]),
                  max_label_width) +
             20 * s;
    }
    return descant_inset_rect(area, 0, 24 * s, 0, 0);
}

void descant_plot_spectrum_pair(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                const DescantSpectrum *first, const DescantSpectrum *second,
                                const char *const names[2])
{
    g_return_if_fail(style != nullptr);
    const DescantAxes axes =
        descant_compute_spectrum_axes(style, second ? plot_legend(cr, style, area, names) : area);
    descant_plot_spectrum_background(cr, style, &axes);
    descant_plot_spectrum_curve(cr, style, &axes, first, style->voice, second ? 0.25 : 0.15);
    if (second)
        descant_plot_spectrum_curve(cr, style, &axes, second, style->reference, 0);
}

/* Returns: (transfer full) */
static GStrv dup_legend_labels(const DescantPerformance *first, const DescantPerformance *second)
{
    char *const names[] = {g_strdup_printf(_("A: %s"), first->title),
                           g_strdup_printf(_("B: %s"), second ? second->title : ""), nullptr};
    return g_memdup2(names, sizeof names);
}

void descant_plot_average_spectra(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                  const DescantPerformance *first, const DescantPerformance *second)
{
    g_return_if_fail(first != nullptr);
    g_auto(GStrv) names = dup_legend_labels(first, second);
    const DescantSpectrum matched_spectrum =
        descant_performance_compute_matched_spectrum(second ? second : first, first);
    descant_plot_spectrum_pair(cr, style, area, &first->spectrum, second ? &matched_spectrum : nullptr,
                               (const char *const *)names);
}

static double get_singing_end_s(const DescantPerformance *performance)
{
    const DescantAnalysis *analysis = performance->analysis;
    constexpr double margin_s = 0.3;
    return analysis->notes->len > 0
               ? descant_analysis_get_note(analysis, analysis->notes->len - 1)->end_s + margin_s
               : fmax(analysis->duration_s, 1);
}

DescantSpan descant_compute_melody_span(const DescantPerformance *first, const DescantPerformance *second)
{
    g_return_val_if_fail(first != nullptr, (DescantSpan){});
    if (!second)
        return (DescantSpan){first->start_s, get_singing_end_s(first)};
    return (DescantSpan){
        0, fmax(get_singing_end_s(first) - first->start_s, get_singing_end_s(second) - second->start_s)};
}

static void extend_pitch_range(DescantRange *pitch_range, const DescantStyle *style,
                               const DescantAnalysis *analysis, double start_s, double end_s)
{
    for (guint i = 0; i < analysis->notes->len; i++) {
        const DescantSungNote *note = descant_analysis_get_note(analysis, i);
        if (note->end_s < start_s || note->start_s > end_s)
            continue;
        const double tuned_midi = descant_sounding_to_tuned_midi(&style->notation, note->midi);
        *pitch_range =
            (DescantRange){fmin(pitch_range->low, tuned_midi), fmax(pitch_range->high, tuned_midi), false};
    }
}

static void plot_notes(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                       const DescantAnalysis *analysis)
{
    const double thickness = 7 * style->scale;
    cairo_save(cr);
    descant_clip_rect(cr, axes->area);
    for (guint i = 0; i < analysis->notes->len; i++) {
        const DescantSungNote *note = descant_analysis_get_note(analysis, i);
        if (note->end_s < axes->x.low || note->start_s > axes->x.high)
            continue;
        const double left = descant_axes_value_to_x(axes, note->start_s);
        const double width = descant_axes_value_to_x(axes, note->end_s) - left;
        const double y =
            descant_axes_value_to_y(axes, descant_sounding_to_tuned_midi(&style->notation, note->midi));
        descant_fill_rounded_rect(cr, (DescantRect){left, y - thickness / 2, fmax(width - 1, 1), thickness},
                                  2, descant_multiply_alpha(style->voice, SECONDARY_OPACITY));
    }
    cairo_restore(cr);
}

static void plot_pitch(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes, const GArray *f0_hz,
                       double offset_s, DescantColor color, double width)
{
    const guint end_frame = (guint)fmin((axes->x.high + offset_s) * DESCANT_FRAMES_PER_S + 1, f0_hz->len);
    const guint first_frame = (guint)((axes->x.low + offset_s) * DESCANT_FRAMES_PER_S);
    DescantAxes shifted_axes = *axes;
    shifted_axes.x.low += offset_s - descant_frame_index_to_seconds(first_frame);
    shifted_axes.x.high += offset_s - descant_frame_index_to_seconds(first_frame);
    if (first_frame < end_frame)
        descant_plot_f0(cr, style, &shifted_axes, &g_array_index(f0_hz, float, first_frame),
                        end_frame - first_frame, color, width);
}

DescantAxes descant_plot_melody(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                const DescantPerformance *first, const DescantPerformance *second,
                                DescantSpan span)
{
    g_return_val_if_fail(style != nullptr && first != nullptr, (DescantAxes){});
    constexpr double margin_semitones = 1.8;
    constexpr double min_semitones = 7;
    const double offset_s = second ? first->start_s : 0;
    DescantRange pitch_range = {INFINITY, -INFINITY, false};
    extend_pitch_range(&pitch_range, style, first->analysis, span.start_s + offset_s, span.end_s + offset_s);
    if (second) {
        g_auto(GStrv) names = dup_legend_labels(first, second);
        area = plot_legend(cr, style, area, (const char *const *)names);
        extend_pitch_range(&pitch_range, style, second->analysis, span.start_s + second->start_s,
                           span.end_s + second->start_s);
    }
    const double center_midi = (pitch_range.low + pitch_range.high) / 2;
    const double half_range_semitones =
        fmax((pitch_range.high - pitch_range.low) / 2 + margin_semitones, min_semitones / 2);
    const DescantAxes axes = descant_make_axes(
        style, area, (DescantRange){span.start_s, span.end_s, false},
        (DescantRange){center_midi - half_range_semitones, center_midi + half_range_semitones, false});
    if (pitch_range.low > pitch_range.high) {
        descant_plot_message(cr, style, area, _("No notes were sung here."));
        return axes;
    }
    descant_plot_note_lanes(cr, style, &axes);
    descant_plot_x_axis(cr, style, &axes, DESCANT_LABELS_TIME, nullptr);
    if (second) {
        plot_pitch(cr, style, &axes, first->f0_hz, offset_s,
                   descant_multiply_alpha(style->voice, SECONDARY_OPACITY), 4);
        plot_pitch(cr, style, &axes, second->f0_hz, second->start_s, style->reference, 1.5);
    } else {
        plot_notes(cr, style, &axes, first->analysis);
        plot_pitch(cr, style, &axes, first->f0_hz, offset_s, style->voice, 1.3);
    }
    return axes;
}
