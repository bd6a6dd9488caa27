#include "report/plot/spectrum_plot.h"

#include <glib/gi18n.h>

#include "dsp/vector.h"
#include "report/plot/annotation.h"
#include "report/plot/curve.h"
#include "report/text/prediction_text.h"

constexpr int SINGERS_FORMANT_LOW_HZ = 2400;
constexpr int SINGERS_FORMANT_HIGH_HZ = 3600;
constexpr int LAST_POINT = DESCANT_SPECTRUM_POINTS - 1;

DescantAxes descant_compute_spectrum_axes(const DescantStyle *style, DescantRect area)
{
    return descant_make_axes(style, area,
                             (DescantRange){DESCANT_SPECTRUM_LOW_HZ, DESCANT_SPECTRUM_HIGH_HZ, true},
                             (DescantRange){DESCANT_PLOT_FLOOR_DB, 0, false});
}

static DescantRect compute_band_area(const DescantAxes *axes, double low_hz, double high_hz)
{
    const double left = descant_axes_value_to_x(axes, fmax(low_hz, axes->x.low));
    return (DescantRect){left, axes->area.y,
                         descant_axes_value_to_x(axes, fmin(high_hz, axes->x.high)) - left,
                         axes->area.height};
}

void descant_plot_spectrum_background(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes)
{
    g_return_if_fail(style != nullptr);
    const DescantRect band = compute_band_area(axes, SINGERS_FORMANT_LOW_HZ, SINGERS_FORMANT_HIGH_HZ);
    descant_fill_rect(cr, band, style->lane);
    descant_plot_x_axis(cr, style, axes, DESCANT_LABELS_HZ, _("Hz"));
    descant_plot_y_axis(cr, style, axes, DESCANT_LABELS_NUMBER, _("dB"));
    descant_draw_text(cr, style, band.x + band.width / 2, band.y + 11 * style->scale, DESCANT_TEXT_SMALL,
                      DESCANT_TEXT_CENTER, style->label_color, _("singer’s formant"));
}

static double point_to_x(const DescantAxes *axes, int point)
{
    return descant_axes_value_to_x(axes, descant_spectrum_position_to_hz((double)point / LAST_POINT));
}

static int hz_to_point(double hz)
{
    return (int)CLAMP(round(descant_spectrum_hz_to_position(hz) * LAST_POINT), 0, LAST_POINT);
}

static double level_to_y(const DescantAxes *axes, double level_db)
{
    return descant_axes_value_to_y(axes, CLAMP(level_db, axes->y.low, axes->y.high));
}

void descant_plot_spectrum_curve(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                 const DescantSpectrum *spectrum, DescantColor color, double opacity)
{
    g_return_if_fail(axes != nullptr && spectrum != nullptr);
    const double below_floor_db = axes->y.low - 3;
    const double left = point_to_x(axes, 0), step = (point_to_x(axes, LAST_POINT) - left) / LAST_POINT;
    DescantPoint points[DESCANT_SPECTRUM_POINTS];
    for (int i = 0; i < DESCANT_SPECTRUM_POINTS; i++)
        points[i] =
            (DescantPoint){(float)(left + i * step),
                           (float)descant_axes_value_to_y(axes, fmax(spectrum->level_db[i], below_floor_db))};
    descant_plot_shaded_curve(cr, style, axes->area, points, DESCANT_SPECTRUM_POINTS, color, 1.5, opacity);
}

/* A diamond for class 0 and a square for class 1, so that they are distinguishable without color. */
static void plot_class_symbol(cairo_t *cr, const DescantStyle *style, int class_index, double x, double y,
                              double opacity)
{
    const DescantColor color =
        descant_multiply_alpha(class_index == 0 ? style->series[3] : style->text_color, opacity);
    const double radius = 5.5 * style->scale, border_width = fmax(round(1.5 * style->scale), 1);
    if (class_index == 0) {
        cairo_move_to(cr, x - radius, y);
        cairo_line_to(cr, x, y - radius);
        cairo_line_to(cr, x + radius, y);
        cairo_line_to(cr, x, y + radius);
        descant_set_color(cr, color);
        cairo_fill(cr);
        return;
    }
    const double side_length = 2 * round(4 * style->scale) + 1;
    const DescantRect square = {round(x - side_length / 2), round(y - side_length / 2), side_length,
                                side_length};
    descant_fill_rect(cr, square, color);
    descant_fill_rect(cr, descant_inset_rect(square, border_width, border_width, border_width, border_width),
                      style->background);
}

static void plot_band(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                      const DescantMarkerPlot *plot, const DescantEvidenceBand *band, double opacity)
{
    if (band->evidence == 0)
        return;
    /* The sign of the evidence does not indicate quality, so red and green are not used. */
    const DescantColor color =
        descant_multiply_alpha(band->evidence > 0 ? style->series[3] : style->label_color, opacity);
    const double s = style->scale;
    DescantRect area = compute_band_area(axes, band->low_hz, band->high_hz);
    /* The two bands may be adjacent, so their labels have different y offsets. */
    area = descant_inset_rect(area, 0, (band->evidence > 0 ? 20 : 39) * s, 0, 0);
    descant_fill_rect(cr, area, descant_multiply_alpha(color, 0.09));
    descant_fill_rect(cr, (DescantRect){area.x, area.y, area.width, 2 * s}, color);
    const int class_index = band->evidence < 0;
    /* For two unranked classes, the band is labeled with the class that it supports. */
    const bool label_with_class = plot->prediction->kind != DESCANT_PREDICTION_SINGER && plot->class_names[1];
    const char *symbol = label_with_class ? (class_index ? "□" : "◆") : (class_index ? "▼" : "▲");
    g_autofree char *label = g_strjoin(" ", symbol,
                                       label_with_class ? plot->class_names[class_index]
                                       : class_index    ? _("lowers")
                                                        : _("raises"),
                                       nullptr);
    const bool label_fits = descant_measure_text_width(style, DESCANT_TEXT_SMALL, DESCANT_TEXT_BOLD, label) <=
                            area.width + 22 * s;
    descant_draw_text(cr, style, area.x + area.width / 2, area.y + 10 * s, DESCANT_TEXT_SMALL,
                      DESCANT_TEXT_CENTER | DESCANT_TEXT_BOLD, color, label_fits ? label : symbol);
}

/* In a narrow plot the legend overlaps the lowest harmonics, so each line has a background fill. */
static void plot_legend_text(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes, double x,
                             double y, const char *text)
{
    const double s = style->scale, max_width = axes->area.width * 0.4;
    const double width = MIN(descant_measure_text_width(style, DESCANT_TEXT_SMALL, 0, text), max_width);
    descant_fill_rect(cr, (DescantRect){x - 2 * s, y - 8.5 * s, width + 4 * s, 17 * s},
                      descant_multiply_alpha(style->background, 0.8));
    descant_draw_paragraph(cr, style, (DescantRect){x, y - 8 * s, max_width, 1}, DESCANT_TEXT_SMALL, 0,
                           style->label_color, text);
}

static void plot_legend(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                        const DescantMarkerPlot *plot)
{
    const double s = style->scale, x = axes->area.x + 14 * s;
    descant_fill_circle(cr, x, axes->area.y + 32 * s, 3 * s, style->voice);
    plot_legend_text(cr, style, axes, x + 14 * s, axes->area.y + 32 * s, _("this sound"));
    for (int i = 0; i < 2 && plot->class_names[i]; i++) {
        const double y = axes->area.y + (49 + 17 * i) * s;
        /* Translators: the level that a class, such as "trained", typically has at a frequency. */
        g_autofree char *text = g_strdup_printf(_("typical: %s"), plot->class_names[i]);
        plot_class_symbol(cr, style, i, x, y, 1);
        plot_legend_text(cr, style, axes, x + 14 * s, y, text);
    }
}

DescantMarkerDot descant_locate_marker_dot(const DescantMarkerPlot *plot, guint index)
{
    g_return_val_if_fail(plot != nullptr && index < plot->prediction->marker_count, (DescantMarkerDot){});
    constexpr double max_vibrato_fraction = 0.05;
    const DescantMarker *markers = plot->prediction->markers;
    const double hz = markers[index].hz, f0_hz = plot->f0_hz;
    if (f0_hz <= 0 || hz < f0_hz * (1 - max_vibrato_fraction))
        return (DescantMarkerDot){hz, NAN};
    const float *level_db = plot->spectrum->level_db;
    if (plot->prediction->kind == DESCANT_PREDICTION_SCALE)
        return (DescantMarkerDot){hz, level_db[hz_to_point(hz)]};
    const double harmonic_hz = f0_hz * round(hz / f0_hz);
    for (guint i = 0; i < plot->prediction->marker_count; i++)
        if (markers[i].hz >= f0_hz * (1 - max_vibrato_fraction) &&
            fabs(markers[i].hz - harmonic_hz) < fabs(hz - harmonic_hz))
            return (DescantMarkerDot){hz, NAN};
    const double radius_hz = MIN(f0_hz / 2, harmonic_hz * max_vibrato_fraction);
    const int first = hz_to_point(harmonic_hz - radius_hz), last = hz_to_point(harmonic_hz + radius_hz);
    const int peak = first + (int)descant_find_max_index(level_db + first, (size_t)(last - first) + 1);
    return (DescantMarkerDot){descant_spectrum_position_to_hz((double)peak / LAST_POINT), level_db[peak]};
}

void descant_plot_markers(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                          const DescantMarkerPlot *plot)
{
    g_return_if_fail(style != nullptr && axes != nullptr && plot != nullptr);
    const DescantPrediction *prediction = plot->prediction;
    const double opacity = plot->dimmed ? 0.45 : 1, bottom = axes->area.y + axes->area.height;
    if (plot->explained_prediction) {
        DescantEvidenceBand positive_band, negative_band;
        descant_prediction_find_evidence_bands(plot->explained_prediction, &positive_band, &negative_band);
        plot_band(cr, style, axes, plot, &positive_band, opacity);
        plot_band(cr, style, axes, plot, &negative_band, opacity);
    }
    for (guint i = 0; i < prediction->marker_count; i++) {
        const DescantMarker *marker = &prediction->markers[i];
        if (marker->hz < axes->x.low || marker->hz > axes->x.high)
            continue;
        const double x = floor(descant_axes_value_to_x(axes, marker->hz)) + 0.5;
        double top = bottom;
        for (int class_index = 0; class_index < 2 && plot->class_names[class_index]; class_index++)
            top = fmin(top, level_to_y(axes, marker->class_level_db[plot->classes[class_index]]));
        descant_draw_vertical_line(cr, (DescantRect){x, top, 1, bottom - top}, x,
                                   descant_multiply_alpha(style->text_color, 0.4 * opacity));
        for (int class_index = 1; class_index >= 0; class_index--)
            if (plot->class_names[class_index])
                plot_class_symbol(cr, style, class_index, x,
                                  level_to_y(axes, marker->class_level_db[plot->classes[class_index]]),
                                  opacity);
        const DescantMarkerDot dot = descant_locate_marker_dot(plot, i);
        if (dot.level_db > axes->y.low)
            descant_fill_circle(cr, descant_axes_value_to_x(axes, dot.hz), level_to_y(axes, dot.level_db),
                                3 * style->scale, descant_multiply_alpha(style->voice, opacity));
    }
    if (axes->area.height >= 120 * style->scale)
        plot_legend(cr, style, axes, plot);
}

char *descant_format_frequency_readout(const DescantNotation *notation, double hz, double level_db)
{
    const DescantNoteName name =
        descant_format_note_name(notation, (int)lround(descant_hz_to_tuned_midi(notation, hz)));
    if (level_db <= DESCANT_PLOT_FLOOR_DB)
        return g_strdup_printf("%s · %s", descant_format_hz_label(hz).text, name.text);
    return g_strdup_printf(_("%s · %s · %s%.0f dB"), descant_format_hz_label(hz).text, name.text,
                           level_db < -0.5 ? "−" : "", fabs(level_db));
}

void descant_plot_spectrum_readout(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                   const DescantSpectrum *spectrum, double x)
{
    g_return_if_fail(style != nullptr && axes != nullptr && spectrum != nullptr);
    constexpr int search_radius = 3;
    constexpr float min_prominence_db = 3;
    if (x < axes->area.x || x > axes->area.x + axes->area.width)
        return;
    const int pointer_index = hz_to_point(descant_axes_x_to_value(axes, x));
    int peak_index = pointer_index;
    for (int i = MAX(pointer_index - search_radius, 0); i <= MIN(pointer_index + search_radius, LAST_POINT);
         i++)
        if (spectrum->level_db[i] >
            fmaxf(spectrum->level_db[peak_index], spectrum->level_db[pointer_index] + min_prominence_db))
            peak_index = i;
    const double y = level_to_y(axes, spectrum->level_db[peak_index]);
    g_autofree char *text = descant_format_frequency_readout(
        &style->notation, descant_spectrum_position_to_hz((double)peak_index / LAST_POINT),
        spectrum->level_db[peak_index]);
    descant_draw_vertical_line(cr, axes->area, point_to_x(axes, peak_index), style->label_color);
    descant_fill_circle(cr, point_to_x(axes, peak_index), y, 4 * style->scale, style->text_color);
    descant_plot_readout(cr, style, axes->area, point_to_x(axes, peak_index), y, text);
}
