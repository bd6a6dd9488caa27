#include <glib/gi18n.h>

#include "report/plot/annotation.h"
#include "report/text/prediction_text.h"
#include "ui/pages/live/panels.h"
#include "ui/widgets/canvas.h"

#define DESCANT_TYPE_FREQUENCY_PANEL (descant_frequency_panel_get_type())
G_DECLARE_FINAL_TYPE(DescantFrequencyPanel, descant_frequency_panel, DESCANT, FREQUENCY_PANEL, GtkBox)

/* Interval between updates of the explanation while the class and the rejection reason are unchanged. */
constexpr int EXPLANATION_INTERVAL_S = 2;

struct _DescantFrequencyPanel {
    GtkBox parent_instance;
    DescantSettings *settings;
    DescantResults *results;
    DescantMonitor *monitor;
    DescantCanvas *canvas;
    GtkLabel *explanation;
    bool shows_spectrogram;
    DescantPrediction
        explained_prediction; /* the prediction that the explanation and the shaded bands describe */
    DescantRejectionReason explained_rejection_reason;
    int explanation_width;
};

G_DEFINE_FINAL_TYPE(DescantFrequencyPanel, descant_frequency_panel, GTK_TYPE_BOX)

static const DescantMonitorState *get_state(DescantFrequencyPanel *self)
{
    return descant_monitor_get_state(self->monitor);
}

/* Returns: (transfer none) (nullable) */
static const DescantPredictionDisplay *get_selected_prediction(DescantFrequencyPanel *self)
{
    const DescantPredictionDisplay *selected = descant_monitor_get_selected_prediction(self->monitor);
    return selected && selected->has_prediction ? selected : nullptr;
}

static void draw_spectrum_background(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    DescantFrequencyPanel *self = data;
    const DescantReference *reference = descant_results_get_reference(self->results);
    const DescantAxes axes = descant_compute_spectrum_axes(style, area);
    descant_plot_spectrum_background(cr, style, &axes);
    if (reference) {
        descant_plot_spectrum_curve(cr, style, &axes, &reference->spectrum,
                                    descant_multiply_alpha(style->reference, 0.75), 0);
        descant_plot_reference_name(cr, style, axes.area, reference->name);
    }
}

static void draw_spectrum(cairo_t *cr, const DescantStyle *style, DescantRect area, void *self)
{
    const DescantAxes axes = descant_compute_spectrum_axes(style, area);
    descant_plot_spectrum_curve(cr, style, &axes, &get_state(self)->spectrum, style->voice, 0.16);
    const DescantPredictionDisplay *selected = get_selected_prediction(self);
    if (!selected)
        return;
    const bool is_binary = selected->prediction.class_count == 2;
    const guint first_class = is_binary ? 0 : selected->prediction.best_class;
    const DescantMarkerPlot plot = {
        .prediction = &selected->prediction,
        .explained_prediction = selected->kind == DESCANT_PREDICTION_SCALE
                                    ? nullptr
                                    : &DESCANT_FREQUENCY_PANEL(self)->explained_prediction,
        .classes = {first_class, 1},
        .class_names = {descant_prediction_display_get_class_name(selected, first_class),
                        is_binary ? descant_prediction_display_get_class_name(selected, 1) : nullptr},
        .dimmed = selected->rejection_reason != DESCANT_REJECTION_NONE,
        .spectrum = &get_state(self)->spectrum,
        .f0_hz = get_state(self)->tuner.voiced ? descant_midi_to_hz(get_state(self)->tuner.midi) : 0,
    };
    descant_plot_markers(cr, style, &axes, &plot);
}

static void draw_spectrum_readout(cairo_t *cr, const DescantStyle *style, DescantRect area, double x,
                                  double y [[maybe_unused]], void *self)
{
    const DescantAxes axes = descant_compute_spectrum_axes(style, area);
    descant_plot_spectrum_readout(cr, style, &axes, &get_state(self)->spectrum, x);
}

static void draw_spectrogram_axes(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                  void *self [[maybe_unused]])
{
    const DescantAxes axes = descant_compute_spectrogram_axes(style, area);
    descant_plot_spectrogram_background(cr, style, &axes);
}

static void draw_spectrogram(cairo_t *cr, const DescantStyle *style, DescantRect area, void *self)
{
    const DescantAxes axes = descant_compute_spectrogram_axes(style, area);
    const DescantPredictionDisplay *selected = get_selected_prediction(self);
    descant_plot_spectrogram(cr, style, &axes, &get_state(self)->spectrogram,
                             selected ? &selected->prediction : nullptr);
}

static void draw_spectrogram_readout(cairo_t *cr, const DescantStyle *style, DescantRect area, double x,
                                     double y, void *self)
{
    const DescantAxes axes = descant_compute_spectrogram_axes(style, area);
    descant_plot_spectrogram_readout(cr, style, &axes, &get_state(self)->spectrogram, x, y);
}

static void update_view(DescantFrequencyPanel *self)
{
    g_autofree char *name =
        g_settings_get_string(descant_settings_get_gsettings(self->settings), "frequency-view");
    const DescantView views[] = {
        {_("Spectrum"), draw_spectrum, draw_spectrum_background, draw_spectrum_readout, self, true},
        {_("Spectrogram"), draw_spectrogram, draw_spectrogram_axes, draw_spectrogram_readout, self, true},
    };
    self->shows_spectrogram = g_str_equal(name, "spectrogram");
    descant_canvas_set_view(self->canvas, self->settings, &views[self->shows_spectrogram]);
}

/* Returns: (transfer full) */
static char *format_explanation(const DescantPredictionDisplay *selected)
{
    if (!selected)
        return g_strdup(_("Choose a card to see the frequencies that its score reads."));
    /* During silence, the last prediction's explanation is retained. */
    const bool is_silent = selected->rejection_reason == DESCANT_REJECTION_TOO_QUIET;
    const DescantPrediction rejected_prediction = {selected->kind,
                                                   .rejection_reason = selected->rejection_reason};
    g_autofree char *detail =
        is_silent && !selected->has_prediction
            ? g_strdup(_("Sing to see the frequencies that it reads."))
            : descant_prediction_format_explanation(
                  is_silent || !selected->rejection_reason ? &selected->prediction : &rejected_prediction,
                  selected->model);
    return g_strjoin(" ", descant_prediction_kind_get_description(selected->kind), detail, nullptr);
}

static void update_explanation(DescantFrequencyPanel *self, bool selection_changed)
{
    const DescantPredictionDisplay *selected = descant_monitor_get_selected_prediction(self->monitor);
    const bool is_stale =
        selected &&
        (fabs(selected->prediction.time_s - self->explained_prediction.time_s) >= EXPLANATION_INTERVAL_S ||
         selected->rejection_reason != self->explained_rejection_reason ||
         selected->prediction.best_class != self->explained_prediction.best_class);
    if (!selection_changed && !is_stale)
        return;
    if (selected) {
        self->explained_prediction = selected->prediction;
        self->explained_rejection_reason = selected->rejection_reason;
    }
    /* The label height never decreases, so that text changes do not resize the plot above. */
    GtkWidget *label = GTK_WIDGET(self->explanation);
    const bool is_same_width = !selection_changed && gtk_widget_get_width(label) == self->explanation_width;
    gtk_widget_set_size_request(label, -1, is_same_width ? gtk_widget_get_height(label) : -1);
    self->explanation_width = gtk_widget_get_width(label);
    g_autofree char *text = format_explanation(selected);
    gtk_label_set_text(self->explanation, text);
    descant_canvas_set_accessible_value(self->canvas, text);
}

static void on_monitor_changed(DescantFrequencyPanel *self, DescantChangeFlags changes)
{
    const DescantPredictionDisplay *selected = descant_monitor_get_selected_prediction(self->monitor);
    const DescantChangeFlags prediction_flag = selected ? DESCANT_CHANGED_PREDICTION << selected->kind : 0;
    if (changes & DESCANT_CHANGED_SELECTION)
        descant_canvas_invalidate_background(self->canvas);
    if (changes & (DESCANT_CHANGED_SELECTION | prediction_flag))
        update_explanation(self, changes & DESCANT_CHANGED_SELECTION);
    if (changes & (prediction_flag |
                   (self->shows_spectrogram ? DESCANT_CHANGED_SPECTROGRAM : DESCANT_CHANGED_SPECTRUM)))
        gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
}

static void descant_frequency_panel_finalize(GObject *object)
{
    g_object_unref(DESCANT_FREQUENCY_PANEL(object)->monitor);
    g_object_unref(DESCANT_FREQUENCY_PANEL(object)->results);
    g_object_unref(DESCANT_FREQUENCY_PANEL(object)->settings);
    G_OBJECT_CLASS(descant_frequency_panel_parent_class)->finalize(object);
}

static void descant_frequency_panel_class_init(DescantFrequencyPanelClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_frequency_panel_finalize;
    g_type_ensure(DESCANT_TYPE_CANVAS);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/frequency_panel.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantFrequencyPanel, canvas);
    gtk_widget_class_bind_template_child(widget_class, DescantFrequencyPanel, explanation);
}

static void descant_frequency_panel_init(DescantFrequencyPanel *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *descant_frequency_panel_new(DescantMonitor *monitor, DescantSettings *settings,
                                       DescantResults *results)
{
    DescantFrequencyPanel *self = g_object_new(DESCANT_TYPE_FREQUENCY_PANEL, nullptr);
    self->settings = g_object_ref(settings);
    self->results = g_object_ref(results);
    self->monitor = g_object_ref(monitor);
    g_signal_connect_object(descant_settings_get_gsettings(settings), "changed::frequency-view",
                            G_CALLBACK(update_view), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(monitor, "changed", G_CALLBACK(on_monitor_changed), self, G_CONNECT_SWAPPED);
    update_view(self);
    on_monitor_changed(self, DESCANT_CHANGED_ALL);
    return GTK_WIDGET(self);
}
