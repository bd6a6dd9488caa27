#include "ui/pages/choir/choir_views.h"

#include <glib/gi18n.h>

#include "report/plot/choir.h"
#include "report/text/rehearsal_text.h"

constexpr double blend_window_s = 3;
constexpr double axis_step_s = 30;

static const DescantChord *get_chord(const DescantChoirViews *views)
{
    const DescantRehearsalSummary *summary = descant_choir_model_get_summary(views->model);
    return summary
               ? descant_rehearsal_find_chord_at(summary, descant_choir_model_get_position_s(views->model))
               : nullptr;
}

static DescantBlend get_blend(const DescantChoirViews *views)
{
    const DescantRehearsalSummary *summary = descant_choir_model_get_summary(views->model);
    const DescantBlend *last =
        summary ? descant_rehearsal_find_blend_at(summary, descant_choir_model_get_position_s(views->model))
                : nullptr;
    if (!last)
        return (DescantBlend){.spread_cents = NAN, .ring_db = NAN};
    return descant_rehearsal_compute_median_blend(
        summary, (DescantSpan){last->span.start_s - blend_window_s, last->span.start_s});
}

/* Returns false if there is no valid drift curve. */
static bool get_curve(const DescantChoirViews *views, DescantDriftCurve *curve)
{
    const DescantRunThrough *run_through = descant_choir_model_get_run_through(views->model);
    if (!run_through || run_through->state != DESCANT_DRIFT_VALID)
        return false;
    /* For live input the time axis grows in steps of axis_step_s, so that the curve is not rescaled on
     * every update. */
    const double length_s = run_through->span.end_s - run_through->span.start_s;
    const double axis_length_s = descant_choir_model_has_file_source(views->model)
                                     ? length_s
                                     : axis_step_s * ceil((length_s + 2) / axis_step_s);
    *curve = (DescantDriftCurve){descant_choir_model_get_summary(views->model),
                                 descant_choir_model_get_passages(views->model),
                                 {run_through->span.start_s, run_through->span.start_s + axis_length_s},
                                 descant_choir_model_get_position_s(views->model)};
    return true;
}

static double compute_readout_width(DescantRect area)
{
    return MIN(0.3 * area.width, 1.1 * area.height);
}

static DescantRect compute_curve_area(const DescantStyle *style, DescantRect area)
{
    return descant_inset_rect(area, compute_readout_width(area), 8 * style->scale, 8 * style->scale,
                              4 * style->scale);
}

static void draw_drift(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    const DescantChoirViews *views = data;
    DescantDriftCurve curve;
    if (get_curve(views, &curve)) {
        descant_plot_drift_curve(cr, style, compute_curve_area(style, area), &curve);
        area.width = compute_readout_width(area);
    }
    descant_plot_drift_readout(cr, style, area, descant_choir_model_get_run_through(views->model),
                               descant_choir_model_get_position_s(views->model));
}

static void draw_chord(cairo_t *cr, const DescantStyle *style, DescantRect area, void *views)
{
    descant_plot_chord(cr, style, area, get_chord(views), ((DescantChoirViews *)views)->temperament);
}

static void draw_blend(cairo_t *cr, const DescantStyle *style, DescantRect area, void *views)
{
    const DescantBlend blend = get_blend(views);
    descant_plot_blend(cr, style, area, &blend);
}

static void on_drift_clicked(DescantChoirViews *views, int press_count [[maybe_unused]], double x)
{
    DescantDriftCurve curve;
    if (!descant_choir_model_has_file_source(views->model) || !get_curve(views, &curve))
        return;
    const DescantStyle style = descant_canvas_get_style(views->drift);
    const DescantAxes axes = descant_compute_drift_curve_axes(
        &style, compute_curve_area(&style, descant_canvas_get_area(views->drift)), &curve);
    if (x < axes.area.x)
        return;
    descant_playback_set_loop(views->playback, (DescantSpan){0, 0});
    descant_playback_seek(views->playback, descant_axes_x_to_value(&axes, x));
}

void descant_choir_views_attach(DescantChoirViews *views)
{
    g_return_if_fail(views != nullptr);
    descant_canvas_set_view(
        views->drift, views->settings,
        &(DescantView){.name = _("Drift"), .draw = draw_drift, .data = views, .presentable = true});
    descant_canvas_set_view(
        views->chord, views->settings,
        &(DescantView){.name = _("Chord"), .draw = draw_chord, .data = views, .presentable = true});
    descant_canvas_set_view(
        views->blend, views->settings,
        &(DescantView){.name = _("Blend"), .draw = draw_blend, .data = views, .presentable = true});
    GtkGesture *click = gtk_gesture_click_new();
    g_signal_connect_swapped(click, "released", G_CALLBACK(on_drift_clicked), views);
    gtk_widget_add_controller(GTK_WIDGET(views->drift), GTK_EVENT_CONTROLLER(click));
}

/* @value: (transfer full) */
static void update_canvas(DescantCanvas *canvas, char *value, bool changed)
{
    if (changed || g_strcmp0(value, descant_canvas_get_accessible_value(canvas)) != 0)
        gtk_widget_queue_draw(GTK_WIDGET(canvas));
    descant_canvas_set_accessible_value(canvas, value);
    g_free(value);
}

static char *format_drift(const DescantRunThrough *run_through, double time_s)
{
    if (!run_through || run_through->state != DESCANT_DRIFT_VALID)
        return g_strdup(run_through ? descant_drift_state_get_description(run_through->state)
                                    : _("No singing yet"));
    g_autofree char *drift_text = descant_format_drift(descant_run_through_get_cents_at(run_through, time_s));
    return g_strdup_printf("%s. %s", drift_text,
                           descant_drift_reference_get_description(run_through->reference));
}

static char *format_chord(const DescantChoirViews *views, const DescantChord *chord)
{
    const DescantNotation notation = descant_settings_get_notation(views->settings);
    if (!chord)
        return g_strdup(_("No chord yet"));
    return descant_passage_format_title(&(DescantPassage){.kind = DESCANT_PASSAGE_CHORD, .chord = *chord},
                                        views->temperament, &notation);
}

static char *format_blend(DescantBlend blend)
{
    return isnan(blend.spread_cents) ? g_strdup(_("No unison yet")) : descant_format_blend(&blend);
}

void descant_choir_views_update(DescantChoirViews *views, bool redraw_all)
{
    g_return_if_fail(views != nullptr);
    const double time_s = descant_choir_model_get_position_s(views->model), min_step_s = 0.19;
    if (!redraw_all && fabs(time_s - views->drawn_position_s) < min_step_s)
        return;
    views->drawn_position_s = time_s;

    const DescantRunThrough *run_through = descant_choir_model_get_run_through(views->model);
    const bool is_curve_changing = run_through && (descant_choir_model_has_file_source(views->model) ||
                                                   time_s < run_through->span.end_s + 3);
    update_canvas(views->drift, format_drift(run_through, time_s), redraw_all || is_curve_changing);

    const DescantChord *chord = get_chord(views);
    update_canvas(views->chord, format_chord(views, chord),
                  redraw_all || (chord && chord->span.end_s != views->drawn_chord_end_s));
    views->drawn_chord_end_s = chord ? chord->span.end_s : NAN;
    update_canvas(views->blend, format_blend(get_blend(views)), redraw_all);
}
