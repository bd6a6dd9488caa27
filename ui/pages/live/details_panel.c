#include <glib/gi18n.h>

#include "analysis/voice/note_metric.h"
#include "report/plot/annotation.h"
#include "report/text/note_metric_text.h"
#include "ui/pages/live/panels.h"
#include "ui/widgets/canvas.h"

static void draw_metrics(cairo_t *cr, const DescantStyle *style, DescantRect area, void *monitor)
{
    const DescantMonitorState *state = descant_monitor_get_state(monitor);
    descant_plot_note_metrics(cr, style, area, state->note_is_sustained ? _("This note") : _("Last note"),
                              state->has_note ? &state->note : nullptr, state->note_is_sustained);
}

static void update_metrics(DescantMonitor *monitor, DescantChangeFlags changes, DescantCanvas *canvas)
{
    const DescantMonitorState *state = descant_monitor_get_state(monitor);
    if (!(changes & DESCANT_CHANGED_NOTE))
        return;
    g_autoptr(GString) text = g_string_new("");
    for (DescantNoteMetric metric = 0; state->has_note && metric < DESCANT_NOTE_METRIC_COUNT; metric++) {
        g_autofree char *value = descant_note_metric_format_value(
            metric, descant_sung_note_get_metric(&state->note, metric), false);
        g_string_append_printf(text, "%s %s\n", descant_note_metric_get_title(metric), value);
    }
    descant_canvas_set_accessible_value(canvas, text->str);
    gtk_widget_queue_draw(GTK_WIDGET(canvas));
}

static void draw_vowel_axes(cairo_t *cr, const DescantStyle *style, DescantRect area,
                            void *monitor [[maybe_unused]])
{
    const DescantAxes axes = descant_compute_vowel_axes(style, area);
    descant_plot_vowel_background(cr, style, &axes);
}

static void draw_vowel(cairo_t *cr, const DescantStyle *style, DescantRect area, void *monitor)
{
    const DescantMonitorState *state = descant_monitor_get_state(monitor);
    const DescantAxes axes = descant_compute_vowel_axes(style, area);
    descant_plot_vowel_history(cr, style, &axes, state->vowels, state->vowel_count,
                               !state->tuner.voiced || state->vowel_is_rejected);
    if (state->vowel_is_rejected)
        descant_plot_badge(cr, style, axes.area, _("Cannot tell at this pitch"));
}

static void update_vowel_chart(DescantMonitor *monitor, DescantChangeFlags changes, DescantCanvas *canvas)
{
    constexpr float accessible_step_hz = 50;
    const DescantMonitorState *state = descant_monitor_get_state(monitor);
    if (!(changes & DESCANT_CHANGED_VOWEL) || !gtk_widget_get_mapped(GTK_WIDGET(canvas)))
        return;
    gtk_widget_queue_draw(GTK_WIDGET(canvas));
    if (state->vowel_count == 0 || state->vowel_is_rejected) {
        descant_canvas_set_accessible_value(canvas,
                                            state->vowel_is_rejected ? _("Cannot tell at this pitch") : "");
        return;
    }
    const DescantVowelPoint *vowel = &state->vowels[state->vowel_count - 1];
    g_autofree char *text = g_strdup_printf(_("First formant %.0f Hz, second formant %.0f Hz"),
                                            accessible_step_hz * roundf(vowel->f1_hz / accessible_step_hz),
                                            accessible_step_hz * roundf(vowel->f2_hz / accessible_step_hz));
    descant_canvas_set_accessible_value(canvas, text);
}

static DescantCanvas *add_canvas(GtkWidget *box, DescantMonitor *monitor, DescantSettings *settings,
                                 const DescantView *view, GCallback on_changed)
{
    GtkWidget *canvas = descant_canvas_new(settings, view);
    g_object_set_data_full(G_OBJECT(canvas), "monitor", g_object_ref(monitor), g_object_unref);
    g_signal_connect_object(monitor, "changed", on_changed, canvas, 0);
    gtk_widget_add_css_class(canvas, "plot");
    gtk_box_append(GTK_BOX(box), canvas);
    return DESCANT_CANVAS(canvas);
}

GtkWidget *descant_details_panel_new(DescantMonitor *monitor, DescantSettings *settings)
{
    constexpr double vowel_height = 230;
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 10);
    const DescantView metrics_view = {_("Measures"), draw_metrics, .data = monitor, .presentable = true};
    const DescantView vowel_view = {_("Vowel"), draw_vowel, draw_vowel_axes, .data = monitor,
                                    .presentable = true};
    descant_canvas_set_design_size(
        add_canvas(box, monitor, settings, &metrics_view, G_CALLBACK(update_metrics)),
        DESCANT_NOTE_METRICS_WIDTH, DESCANT_NOTE_METRICS_HEIGHT);
    DescantCanvas *chart = add_canvas(box, monitor, settings, &vowel_view, G_CALLBACK(update_vowel_chart));
    descant_canvas_set_design_size(chart, DESCANT_NOTE_METRICS_WIDTH, vowel_height);
    gtk_widget_set_vexpand(GTK_WIDGET(chart), TRUE);
    return box;
}
