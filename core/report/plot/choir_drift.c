#include <glib/gi18n-lib.h>

#include "report/plot/choir.h"
#include "report/plot/choir_panel.h"
#include "report/plot/curve.h"
#include "report/text/rehearsal_text.h"

constexpr int WARNING_THRESHOLD_CENTS = 10;
constexpr int ERROR_THRESHOLD_CENTS = 25;

static bool is_visible(const DescantRunThrough *run_through, DescantSpan span)
{
    return run_through->state == DESCANT_DRIFT_VALID && run_through->span.end_s > span.start_s &&
           run_through->span.start_s < span.end_s;
}

DescantAxes descant_compute_drift_curve_axes(const DescantStyle *style, DescantRect area,
                                             const DescantDriftCurve *curve)
{
    g_return_val_if_fail(curve != nullptr, (DescantAxes){});
    /* The limits are multiples of step_cents, so that the axis rarely changes during live input. */
    constexpr double step_cents = 25;
    constexpr double headroom_cents = 8;
    double min_cents = -step_cents, max_cents = 0;
    for (guint r = 0; r < curve->summary->run_throughs->len; r++) {
        const DescantRunThrough *run_through =
            &g_array_index(curve->summary->run_throughs, DescantRunThrough, r);
        for (guint i = 0; i < run_through->points->len && is_visible(run_through, curve->span); i++) {
            min_cents = MIN(min_cents,
                            descant_run_through_get_point(run_through, i)->cents - run_through->zero_cents);
            max_cents = MAX(max_cents,
                            descant_run_through_get_point(run_through, i)->cents - run_through->zero_cents);
        }
    }
    const DescantRange cents = {step_cents * floor((min_cents - headroom_cents) / step_cents),
                                step_cents * ceil((max_cents + headroom_cents) / step_cents), false};
    return descant_make_axes(
        style, area,
        (DescantRange){curve->span.start_s, MAX(curve->span.end_s, curve->span.start_s + 1), false}, cents);
}

static void plot_run_through(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                             const DescantRunThrough *run_through)
{
    constexpr float min_step_px = 2;
    g_autofree DescantPoint *line = g_new(DescantPoint, run_through->points->len);
    size_t count = 0;
    for (guint i = 0; i < run_through->points->len; i++) {
        const DescantDriftPoint *point = descant_run_through_get_point(run_through, i);
        const float x = (float)descant_axes_value_to_x(axes, point->time_s);
        if (count == 0 || x - line[count - 1].x >= min_step_px || i + 1 == run_through->points->len)
            line[count++] = (DescantPoint){
                x, (float)descant_axes_value_to_y(axes, point->cents - run_through->zero_cents)};
    }
    descant_plot_curve(cr, style, axes->area, line, count, style->voice, 3);
}

static void plot_bookmark(cairo_t *cr, const DescantStyle *style, DescantRect area, double x)
{
    const double size = 7 * style->scale;
    descant_draw_vertical_line(cr, area, x, style->label_color);
    /* Below the labels of the DESCANT_PASSAGE_PITCH_SHIFT passages. */
    cairo_move_to(cr, round(x), area.y + 24 * style->scale);
    cairo_rel_line_to(cr, 2 * size, size);
    cairo_rel_line_to(cr, -2 * size, size);
    descant_set_color(cr, style->text_color);
    cairo_fill(cr);
}

static void plot_passages(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                          const DescantDriftCurve *curve)
{
    const DescantRect area = axes->area;
    double labels_end_x = area.x;
    for (guint i = 0; i < curve->passages->len; i++) {
        const DescantPassage *passage = &g_array_index(curve->passages, DescantPassage, i);
        const double left = descant_axes_value_to_x(axes, passage->span.start_s);
        const double right = descant_axes_value_to_x(axes, passage->span.end_s);
        if (right < area.x || left > area.x + area.width)
            continue;
        if (passage->kind == DESCANT_PASSAGE_MARKER)
            plot_bookmark(cr, style, area, left);
        if (passage->kind != DESCANT_PASSAGE_PITCH_SHIFT)
            continue;
        descant_fill_rect(cr, (DescantRect){left, area.y, MAX(right - left, 2), area.height},
                          descant_multiply_alpha(style->warning_color, 0.16));
        g_autofree char *cents = descant_format_cents(passage->cents);
        const double width = descant_measure_text_width(style, DESCANT_TEXT_BODY, DESCANT_TEXT_BOLD, cents);
        const double x = MAX((left + right - width) / 2, area.x);
        if (x >= labels_end_x)
            labels_end_x = x + 6 * style->scale +
                           descant_draw_text(cr, style, x, area.y + 4 * style->scale, DESCANT_TEXT_BODY,
                                             DESCANT_TEXT_TOP | DESCANT_TEXT_BOLD, style->text_color, cents);
    }
}

void descant_plot_drift_curve(cairo_t *cr, const DescantStyle *style, DescantRect area,
                              const DescantDriftCurve *curve)
{
    g_return_if_fail(style != nullptr && curve != nullptr);
    const DescantAxes axes = descant_compute_drift_curve_axes(style, area, curve);
    descant_plot_x_axis(cr, style, &axes, DESCANT_LABELS_TIME, nullptr);
    descant_plot_y_axis(cr, style, &axes, DESCANT_LABELS_SIGNED, nullptr);
    cairo_save(cr);
    descant_clip_rect(cr, axes.area);
    plot_passages(cr, style, &axes, curve);
    descant_draw_horizontal_line(cr, axes.area, descant_axes_value_to_y(&axes, 0), style->label_color);
    for (guint i = 0; i < curve->summary->run_throughs->len; i++)
        if (is_visible(&g_array_index(curve->summary->run_throughs, DescantRunThrough, i), curve->span))
            plot_run_through(cr, style, &axes,
                             &g_array_index(curve->summary->run_throughs, DescantRunThrough, i));
    cairo_restore(cr);

    if (!(curve->cursor_s >= curve->span.start_s && curve->cursor_s <= curve->span.end_s))
        return;
    const double x = descant_axes_value_to_x(&axes, curve->cursor_s);
    const DescantRunThrough *run_through =
        descant_rehearsal_find_run_through_at(curve->summary, curve->cursor_s);
    descant_draw_vertical_line(cr, axes.area, x, descant_multiply_alpha(style->voice, 0.6));
    if (run_through && is_visible(run_through, curve->span) && curve->cursor_s < run_through->span.end_s + 2)
        descant_fill_circle(
            cr, x,
            descant_axes_value_to_y(&axes, descant_run_through_get_cents_at(run_through, curve->cursor_s)),
            6 * style->scale, style->voice);
}

void descant_plot_drift_readout(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                const DescantRunThrough *run_through, double time_s)
{
    g_return_if_fail(style != nullptr);
    const DescantRect body = descant_draw_choir_heading(cr, style, area, _("Drift"), nullptr);
    if (!run_through || run_through->state != DESCANT_DRIFT_VALID) {
        descant_plot_message(cr, style, body,
                             !run_through ? _("Sing a few bars, and this shows whether the pitch holds")
                                          : descant_drift_state_get_description(run_through->state));
        return;
    }
    const float cents = descant_run_through_get_cents_at(run_through, time_s);
    g_autofree char *number = descant_format_cents(cents), *description = descant_format_drift(cents);
    const double x = body.x + body.width / 2, height = MIN(body.height, 0.9 * body.width);
    const double top = body.y + (body.height - height) / 2, size_unit = height / style->scale;
    descant_draw_fitted_text(
        cr, style, x, top + 0.3 * height, body.width, 0.46 * size_unit,
        DESCANT_TEXT_CENTER | DESCANT_TEXT_BOLD,
        descant_get_cents_color(style, cents, WARNING_THRESHOLD_CENTS, ERROR_THRESHOLD_CENTS), number);
    descant_draw_fitted_text(cr, style, x, top + 0.66 * height, body.width,
                             MAX(0.11 * size_unit, DESCANT_TEXT_BODY),
                             DESCANT_TEXT_CENTER | DESCANT_TEXT_BOLD, style->text_color, description);
    descant_draw_fitted_text(cr, style, x, top + 0.83 * height, body.width,
                             MAX(0.06 * size_unit, DESCANT_TEXT_SMALL), DESCANT_TEXT_CENTER,
                             style->label_color,
                             descant_drift_reference_get_description(run_through->reference));
}
