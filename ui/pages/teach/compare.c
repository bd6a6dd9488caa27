#include <glib/gi18n.h>

#include "report/plot/performance_plot.h"
#include "ui/pages/teach/ab_player.h"
#include "ui/pages/teach/performance_loader.h"
#include "ui/pages/teach/reference.h"
#include "ui/pages/teach/teach.h"
#include "ui/pages/teach/tool_window.h"
#include "ui/widgets/adaptive_box.h"
#include "ui/widgets/canvas.h"
#include "ui/widgets/summary_grid.h"
#include "ui/widgets/take_chooser.h"

#define DESCANT_TYPE_COMPARE (descant_compare_get_type())
G_DECLARE_FINAL_TYPE(DescantCompare, descant_compare, DESCANT, COMPARE, AdwWindow)

struct _DescantCompare {
    AdwWindow parent_instance;
    DescantServices services;
    DescantPerformance *performances[2];
    GCancellable *load_cancellables[2];
    char *paths[2], *titles[2]; /* (nullable): as passed to load_side() */
    char *errors[2];
    int chooser_side;
    DescantAxes pitch_axes; /* from the last draw */
    GtkLabel *name_a, *name_b, *message;
    GtkStack *stack;
    AdwStatusPage *empty_page;
    GtkBox *columns;
    DescantCanvas *spectra, *pitch;
    GtkGrid *summary_grid;
    DescantAbPlayer *player;
};

G_DEFINE_FINAL_TYPE(DescantCompare, descant_compare, ADW_TYPE_WINDOW)

static bool has_both_performances(const DescantCompare *self)
{
    return self->performances[0] && self->performances[1];
}

static void draw_spectra(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    const DescantCompare *self = data;
    if (has_both_performances(self))
        descant_plot_average_spectra(cr, style, area, self->performances[0], self->performances[1]);
}

static void draw_pitch(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    DescantCompare *self = data;
    if (has_both_performances(self))
        self->pitch_axes =
            descant_plot_melody(cr, style, area, self->performances[0], self->performances[1],
                                descant_compute_melody_span(self->performances[0], self->performances[1]));
}

static void draw_position(cairo_t *cr, const DescantStyle *style, DescantRect area [[maybe_unused]],
                          void *data)
{
    DescantCompare *self = data;
    const double position_s = descant_ab_player_get_position_s(self->player);
    if (has_both_performances(self) && position_s <= self->pitch_axes.x.high)
        descant_draw_vertical_line(cr, self->pitch_axes.area,
                                   descant_axes_value_to_x(&self->pitch_axes, position_s), style->text_color);
}

static void on_pitch_clicked(DescantCompare *self, int press_count [[maybe_unused]], double x)
{
    descant_ab_player_seek(self->player, descant_axes_x_to_value(&self->pitch_axes, x));
}

static void update_metrics(DescantCompare *self)
{
    if (!has_both_performances(self))
        return;
    DescantTextOptions text_options = descant_results_get_text_options(self->services.results);
    text_options.user_model = descant_results_get_user_model(self->services.results);
    g_autoptr(GPtrArray) rows = descant_create_summary_rows(self->performances[0]->analysis,
                                                            self->performances[1]->analysis, &text_options);
    descant_fill_summary_grid(self->summary_grid, rows, (const char *const[]){"A", "B"}, nullptr);
    const DescantSummaryRow *ring_row = descant_find_summary_row(rows, "ring_db"),
                            *tuning_row = descant_find_summary_row(rows, "mistuning_cents");
    g_autofree char *spectra_text =
        g_strdup_printf(_("%s: %s in A, %s in B"), ring_row->title, ring_row->texts[0], ring_row->texts[1]);
    g_autofree char *pitch_text = g_strdup_printf(_("%s: %s in A, %s in B"), tuning_row->title,
                                                  tuning_row->texts[0], tuning_row->texts[1]);
    descant_canvas_set_accessible_value(self->spectra, spectra_text);
    descant_canvas_set_accessible_value(self->pitch, pitch_text);
}

static void update_messages(DescantCompare *self)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (int side = 0; side < 2; side++) {
        g_auto(GStrv) warnings = self->performances[side]
                                     ? descant_analysis_dup_warnings(self->performances[side]->analysis)
                                     : nullptr;
        if (self->errors[side])
            g_string_append_printf(text, "%s\n", self->errors[side]);
        for (char **warning = warnings; warning && *warning; warning++)
            g_string_append_printf(text, "%s: %s\n", self->performances[side]->title, *warning);
    }
    gtk_widget_set_visible(GTK_WIDGET(self->message), text->len > 0);
    gtk_label_set_text(self->message, g_strchomp(text->str));
}

static void update_widgets(DescantCompare *self)
{
    static const char *const actions[] = {"compare.report", "compare.save-view", "compare.swap"};
    for (int side = 0; side < 2; side++) {
        const char *placeholder = self->load_cancellables[side] ? _("Analysing…") : _("Choose a Recording…");
        gtk_label_set_text(side ? self->name_b : self->name_a,
                           self->performances[side] ? self->performances[side]->title : placeholder);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(actions); i++)
        gtk_widget_action_set_enabled(GTK_WIDGET(self), actions[i], has_both_performances(self));
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "compare.pin-a", self->performances[0] != nullptr);
    gtk_widget_action_set_enabled(GTK_WIDGET(self), "compare.pin-b", self->performances[1] != nullptr);
    const bool is_loading = self->load_cancellables[0] || self->load_cancellables[1];
    gtk_stack_set_visible_child_name(self->stack, has_both_performances(self) ? "comparison"
                                                  : is_loading                ? "loading"
                                                                              : "empty");
    adw_status_page_set_title(self->empty_page, self->performances[0] || self->performances[1]
                                                    ? _("Choose a Second Recording")
                                                    : _("Choose Two Recordings"));
    descant_ab_player_set_performances(self->player, self->services.messages, self->services.playback,
                                       self->performances);
    descant_canvas_invalidate_background(self->spectra);
    descant_canvas_invalidate_background(self->pitch);
    update_metrics(self);
    update_messages(self);
}

static void on_performance_loaded(GObject *object, GAsyncResult *result, void *data)
{
    DescantCompare *self = DESCANT_COMPARE(object);
    const int side = GPOINTER_TO_INT(data);
    g_autoptr(GError) error = nullptr;
    DescantPerformance *performance = descant_load_performance_finish(result, &error);
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return;
    self->performances[side] = performance;
    self->errors[side] = error ? g_strdup(error->message) : nullptr;
    g_clear_object(&self->load_cancellables[side]);
    update_widgets(self);
}

static void clear_side(DescantCompare *self, int side)
{
    g_cancellable_cancel(self->load_cancellables[side]);
    g_clear_object(&self->load_cancellables[side]);
    g_clear_pointer(&self->performances[side], descant_performance_unref);
    g_clear_pointer(&self->errors[side], g_free);
    g_clear_pointer(&self->paths[side], g_free);
    g_clear_pointer(&self->titles[side], g_free);
}

static void load_side(DescantCompare *self, int side, DescantTitledPath recording)
{
    clear_side(self, side);
    if (recording.path) {
        self->paths[side] = g_strdup(recording.path);
        self->titles[side] = g_strdup(recording.title);
        self->load_cancellables[side] = g_cancellable_new();
        descant_load_performance(self, self->services.settings, self->services.results, recording,
                                 self->load_cancellables[side], on_performance_loaded, GINT_TO_POINTER(side));
    }
    update_widgets(self);
}

/* Reanalyzes both recordings, so that one model's predictions are never shown with another's class names. */
static void on_user_model_changed(DescantCompare *self)
{
    for (int side = 0; side < 2; side++) {
        g_autofree char *path = g_steal_pointer(&self->paths[side]);
        g_autofree char *title = g_steal_pointer(&self->titles[side]);
        load_side(self, side, (DescantTitledPath){path, title});
    }
}

static void on_recording_chosen(void *widget, const char *path, const char *title)
{
    DescantCompare *self = widget;
    load_side(self, self->chooser_side, (DescantTitledPath){path, title});
}

static void on_choose_action(GtkWidget *widget, const char *action [[maybe_unused]], GVariant *side)
{
    DESCANT_COMPARE(widget)->chooser_side = g_variant_get_int32(side);
    descant_show_recording_chooser(widget, DESCANT_COMPARE(widget)->services.profile,
                                   _("Choose a Recording to Compare"), on_recording_chosen);
}

static void on_swap_action(GtkWidget *widget, const char *action [[maybe_unused]],
                           GVariant *parameter [[maybe_unused]])
{
    DescantCompare *self = DESCANT_COMPARE(widget);
    DescantPerformance *first = self->performances[0];
    char *path = self->paths[0], *title = self->titles[0];
    self->performances[0] = self->performances[1];
    self->paths[0] = self->paths[1];
    self->titles[0] = self->titles[1];
    self->performances[1] = first;
    self->paths[1] = path;
    self->titles[1] = title;
    update_widgets(self);
}

static void on_pin_action(GtkWidget *widget, const char *action, GVariant *parameter [[maybe_unused]])
{
    DescantCompare *self = DESCANT_COMPARE(widget);
    descant_pin_performance(self, &self->services, self->performances[g_str_has_suffix(action, "-b")]);
}

static void on_report_action(GtkWidget *widget, const char *action [[maybe_unused]],
                             GVariant *parameter [[maybe_unused]])
{
    DescantCompare *self = DESCANT_COMPARE(widget);
    descant_export_comparison(GTK_WINDOW(self), &self->services, self->performances[0],
                              self->performances[1]);
}

static void on_save_view_action(GtkWidget *widget, const char *action [[maybe_unused]], GVariant *name)
{
    DescantCompare *self = DESCANT_COMPARE(widget);
    const bool is_pitch_view = g_str_equal(g_variant_get_string(name, nullptr), "pitch");
    descant_export_view(GTK_WINDOW(self), &self->services,
                        GTK_WIDGET(is_pitch_view ? self->pitch : self->spectra));
}

static void descant_compare_unrealize(GtkWidget *widget)
{
    DescantCompare *self = DESCANT_COMPARE(widget);
    descant_services_disconnect_by_data(&self->services, self);
    clear_side(self, 0);
    clear_side(self, 1);
    GTK_WIDGET_CLASS(descant_compare_parent_class)->unrealize(widget);
}

static void descant_compare_finalize(GObject *object)
{
    descant_services_clear(&DESCANT_COMPARE(object)->services);
    G_OBJECT_CLASS(descant_compare_parent_class)->finalize(object);
}

static void descant_compare_class_init(DescantCompareClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_compare_finalize;
    widget_class->unrealize = descant_compare_unrealize;
    g_type_ensure(DESCANT_TYPE_CANVAS);
    g_type_ensure(DESCANT_TYPE_AB_PLAYER);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/compare.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantCompare, name_a);
    gtk_widget_class_bind_template_child(widget_class, DescantCompare, name_b);
    gtk_widget_class_bind_template_child(widget_class, DescantCompare, message);
    gtk_widget_class_bind_template_child(widget_class, DescantCompare, stack);
    gtk_widget_class_bind_template_child(widget_class, DescantCompare, empty_page);
    gtk_widget_class_bind_template_child(widget_class, DescantCompare, columns);
    gtk_widget_class_bind_template_child(widget_class, DescantCompare, spectra);
    gtk_widget_class_bind_template_child(widget_class, DescantCompare, pitch);
    gtk_widget_class_bind_template_child(widget_class, DescantCompare, summary_grid);
    gtk_widget_class_bind_template_child(widget_class, DescantCompare, player);
    gtk_widget_class_bind_template_callback(widget_class, on_pitch_clicked);
    gtk_widget_class_install_action(widget_class, "compare.select-recording", "i", on_choose_action);
    gtk_widget_class_install_action(widget_class, "compare.swap", nullptr, on_swap_action);
    gtk_widget_class_install_action(widget_class, "compare.pin-a", nullptr, on_pin_action);
    gtk_widget_class_install_action(widget_class, "compare.pin-b", nullptr, on_pin_action);
    gtk_widget_class_install_action(widget_class, "compare.report", nullptr, on_report_action);
    gtk_widget_class_install_action(widget_class, "compare.save-view", "s", on_save_view_action);
}

static void descant_compare_init(DescantCompare *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    descant_enable_adaptive_orientation(self->columns);
    g_signal_connect_object(self->player, "position-changed", G_CALLBACK(gtk_widget_queue_draw), self->pitch,
                            G_CONNECT_SWAPPED);
}

void descant_compare_present(GtkWindow *parent, const DescantServices *services, DescantTitledPath a,
                             DescantTitledPath b)
{
    DescantCompare *self = g_object_new(DESCANT_TYPE_COMPARE, nullptr);
    self->services = descant_services_copy(services);
    descant_canvas_set_view(self->spectra, services->settings,
                            &(DescantView){.name = _("Average Spectra"), .draw = draw_spectra, .data = self});
    descant_canvas_set_view(
        self->pitch, services->settings,
        &(DescantView){.name = _("Pitch"), .background = draw_pitch, .draw = draw_position, .data = self});
    g_signal_connect_swapped(services->settings, "notation-changed", G_CALLBACK(update_metrics), self);
    g_signal_connect_swapped(services->results, "prediction-kinds-changed", G_CALLBACK(update_metrics), self);
    g_signal_connect_swapped(services->results, "user-model-changed", G_CALLBACK(on_user_model_changed),
                             self);
    load_side(self, 0, a);
    load_side(self, 1, b);
    descant_present_tool_window(self, parent, services->shutdown, services->profile);
}
