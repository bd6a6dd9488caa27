#include <glib/gi18n.h>

#include "report/plot/annotation.h"
#include "report/plot/pitch_plot.h"
#include "ui/pages/live/panels.h"
#include "ui/widgets/canvas.h"

#define DESCANT_TYPE_PITCH_PANEL (descant_pitch_panel_get_type())
G_DECLARE_FINAL_TYPE(DescantPitchPanel, descant_pitch_panel, DESCANT, PITCH_PANEL, GtkBox)

struct _DescantPitchPanel {
    GtkBox parent_instance;
    DescantSettings *settings;
    DescantResults *results;
    DescantMonitor *monitor;
    DescantCanvas *canvas;
    GtkInscription *summary;
    GtkWidget *overrun_indicator;
    GtkLabel *overrun_label;
    GtkToggleButton *freeze_button;
};

G_DEFINE_FINAL_TYPE(DescantPitchPanel, descant_pitch_panel, GTK_TYPE_BOX)

static const DescantPitchTrace *get_trace(DescantPitchPanel *self)
{
    return &descant_monitor_get_state(self->monitor)->trace;
}

static void draw_note_grid(cairo_t *cr, const DescantStyle *style, DescantRect area, void *self)
{
    const DescantAxes axes = descant_compute_trace_axes(style, area, get_trace(self));
    descant_plot_note_lanes(cr, style, &axes);
}

static void draw_trace(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    DescantPitchPanel *self = data;
    const DescantReference *reference = descant_results_get_reference(self->results);
    const DescantAxes axes = descant_compute_trace_axes(style, area, get_trace(self));
    descant_plot_trace(cr, style, &axes, get_trace(self), reference ? reference->name : nullptr);
    if (gtk_toggle_button_get_active(self->freeze_button))
        descant_plot_badge(cr, style, axes.area, _("Frozen: press Space to go on"));
}

static void draw_readout(cairo_t *cr, const DescantStyle *style, DescantRect area, double x, double y,
                         void *self)
{
    const DescantAxes axes = descant_compute_trace_axes(style, area, get_trace(self));
    descant_plot_trace_readout(cr, style, &axes, get_trace(self), x, y);
}

static void update_note_summary(DescantPitchPanel *self)
{
    const DescantMonitorState *state = descant_monitor_get_state(self->monitor);
    const DescantNotation notation = descant_settings_get_notation(self->settings);
    g_autofree char *summary =
        state->has_note ? descant_note_dup_summary(&state->note, &notation, state->note_is_sustained)
                        : nullptr;
    g_autofree char *text =
        summary ? g_strdup_printf(state->note_is_sustained ? _("This note: %s") : _("Last note: %s"), summary)
                : g_strdup(_("Your pitch appears here as you sing"));
    gtk_inscription_set_text(self->summary, text);
    descant_canvas_set_accessible_value(self->canvas, text);
}

static void on_monitor_changed(DescantPitchPanel *self, DescantChangeFlags changes)
{
    if (changes & DESCANT_CHANGED_PITCH_RANGE)
        descant_canvas_invalidate_background(self->canvas);
    if (changes & DESCANT_CHANGED_TRACE)
        gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
    if (changes & DESCANT_CHANGED_NOTE)
        update_note_summary(self);
}

static void update_overrun_indicator(DescantPitchPanel *self, DescantPlayback *playback)
{
    const guint overrun_count = descant_playback_get_status(playback)->overrun_count;
    g_autofree char *text =
        g_strdup_printf(ngettext("%u dropout", "%u dropouts", overrun_count), overrun_count);
    gtk_label_set_text(self->overrun_label, text);
    gtk_widget_set_visible(self->overrun_indicator, overrun_count > 0);
}

static void descant_pitch_panel_finalize(GObject *object)
{
    g_object_unref(DESCANT_PITCH_PANEL(object)->monitor);
    g_object_unref(DESCANT_PITCH_PANEL(object)->results);
    g_object_unref(DESCANT_PITCH_PANEL(object)->settings);
    G_OBJECT_CLASS(descant_pitch_panel_parent_class)->finalize(object);
}

static void descant_pitch_panel_class_init(DescantPitchPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_pitch_panel_finalize;
    g_type_ensure(DESCANT_TYPE_CANVAS);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/pitch_panel.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantPitchPanel, canvas);
    gtk_widget_class_bind_template_child(widget_class, DescantPitchPanel, summary);
    gtk_widget_class_bind_template_child(widget_class, DescantPitchPanel, overrun_indicator);
    gtk_widget_class_bind_template_child(widget_class, DescantPitchPanel, overrun_label);
    gtk_widget_class_bind_template_child(widget_class, DescantPitchPanel, freeze_button);
}

static void descant_pitch_panel_init(DescantPitchPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *descant_pitch_panel_new(DescantMonitor *monitor, DescantSettings *settings,
                                   DescantPlayback *playback, DescantResults *results)
{
    DescantPitchPanel *self = g_object_new(DESCANT_TYPE_PITCH_PANEL, nullptr);
    self->settings = g_object_ref(settings);
    self->results = g_object_ref(results);
    self->monitor = g_object_ref(monitor);
    descant_canvas_set_view(self->canvas, settings,
                            &(DescantView){_("Pitch"), draw_trace, draw_note_grid, draw_readout, self, true});
    g_signal_connect_object(self->freeze_button, "toggled", G_CALLBACK(gtk_widget_queue_draw), self->canvas,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "status-changed", G_CALLBACK(update_overrun_indicator), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(monitor, "changed", G_CALLBACK(on_monitor_changed), self, G_CONNECT_SWAPPED);
    on_monitor_changed(self, DESCANT_CHANGED_ALL);
    return GTK_WIDGET(self);
}
