#include "ui/pages/library/progress_view.h"

#include <glib/gi18n.h>

#include "config.h"
#include "report/plot/trend_chart.h"
#include "ui/widgets/canvas.h"

typedef struct {
    DescantCanvas *canvas;
    DescantTrend *trend; /* (nullable) */
} Chart;

struct _DescantProgressView {
    AdwBin parent_instance;
    DescantProfile *profile;
    DescantLibrary *library; /* (unowned) */
    GPtrArray *groups;       /* (element-type DescantTrendGroup) */
    Chart charts[DESCANT_TREND_KIND_COUNT];
    GtkStack *state_stack;
    GtkDropDown *exercise, *period;
    GtkFlowBox *grid;
    GtkWidget *legend;
};

G_DEFINE_FINAL_TYPE(DescantProgressView, descant_progress_view, ADW_TYPE_BIN)

static void draw_chart(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    const Chart *chart = data;
    if (chart->trend)
        descant_plot_trend(cr, style, area, chart->trend);
}

/* The chart is drawn in the cached background layer, so the cost of a hover redraw is independent of the
 * point count. */
static void draw_empty_layer([[maybe_unused]] cairo_t *cr, [[maybe_unused]] const DescantStyle *style,
                             [[maybe_unused]] DescantRect area, [[maybe_unused]] void *data)
{
}

static void draw_hover(cairo_t *cr, const DescantStyle *style, DescantRect area, double x, double y,
                       void *data)
{
    const Chart *chart = data;
    if (chart->trend)
        descant_plot_trend_hover(cr, style, area, chart->trend, x, y);
}

static gint64 find_period_start_us(DescantProgressView *self)
{
    static const int period_days[] = {28, 91, 365}; /* in menu order; the last menu entry is unbounded */
    const guint period = gtk_drop_down_get_selected(self->period);
    return period < G_N_ELEMENTS(period_days) ? g_get_real_time() - period_days[period] * G_TIME_SPAN_DAY : 0;
}

/* Returns: (transfer none) (nullable) */
static const DescantTrendGroup *get_selected_group(DescantProgressView *self)
{
    const guint selected = gtk_drop_down_get_selected(self->exercise);
    return selected < self->groups->len ? self->groups->pdata[selected] : nullptr;
}

static void update_accessible_value(const Chart *chart)
{
    const guint point_count = chart->trend->points->len;
    g_autofree char *trend_text = descant_trend_describe(chart->trend);
    g_autofree char *value =
        g_strdup_printf(ngettext("%s. %u result.", "%s. %u results.", point_count), trend_text, point_count);
    descant_canvas_set_accessible_value(chart->canvas, value);
}

static void update_charts(DescantProgressView *self)
{
    const DescantTrendGroup *group = get_selected_group(self);
    bool has_incomparable_points = false, has_points = false;
    for (DescantTrendKind kind = 0; kind < DESCANT_TREND_KIND_COUNT; kind++) {
        Chart *chart = &self->charts[kind];
        g_clear_pointer(&chart->trend, descant_trend_free);
        descant_canvas_invalidate_background(chart->canvas);
        if (!group)
            continue;
        chart->trend = descant_trend_new(descant_library_get_takes(self->library), group, kind,
                                         find_period_start_us(self));
        update_accessible_value(chart);
        has_points |= chart->trend->points->len > 0;
        for (guint i = 0; i < chart->trend->points->len; i++)
            has_incomparable_points |= !g_array_index(chart->trend->points, DescantTrendPoint, i).comparable;
    }
    /* Hides the charts without data. If all are empty, those of measured metrics remain as placeholders. */
    for (const Chart *chart = self->charts; chart < self->charts + DESCANT_TREND_KIND_COUNT; chart++)
        gtk_widget_set_visible(
            gtk_widget_get_parent(GTK_WIDGET(chart->canvas)),
            chart->trend && (chart->trend->points->len > 0 ||
                             (!has_points && !descant_trend_is_singer_prediction(chart->trend->kind))));
    gtk_widget_set_visible(self->legend, has_incomparable_points);
}

static void update_groups(DescantProgressView *self)
{
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    const DescantTrendGroup *previous_group = get_selected_group(self);
    g_autoptr(GPtrArray) old_groups = self->groups;
    self->groups = descant_trend_list_groups(descant_library_get_takes(self->library));
    g_autoptr(GtkStringList) titles = gtk_string_list_new(nullptr);
    guint selected = 0;
    for (guint i = 0; i < self->groups->len; i++) {
        const DescantTrendGroup *group = self->groups->pdata[i];
        gtk_string_list_append(titles, group->title);
        if (previous_group && descant_trend_group_equal(previous_group, group))
            selected = i;
    }
    g_signal_handlers_block_by_func(self->exercise, update_charts, self);
    gtk_drop_down_set_model(self->exercise, G_LIST_MODEL(titles));
    gtk_drop_down_set_selected(self->exercise, selected);
    g_signal_handlers_unblock_by_func(self->exercise, update_charts, self);
    gtk_stack_set_visible_child_name(self->state_stack, self->groups->len > 0 ? "charts" : "empty");
    update_charts(self);
}

static void descant_progress_view_finalize(GObject *object)
{
    DescantProgressView *self = DESCANT_PROGRESS_VIEW(object);
    for (DescantTrendKind kind = 0; kind < DESCANT_TREND_KIND_COUNT; kind++)
        g_clear_pointer(&self->charts[kind].trend, descant_trend_free);
    g_ptr_array_unref(self->groups);
    g_object_unref(self->profile);
    G_OBJECT_CLASS(descant_progress_view_parent_class)->finalize(object);
}

static void descant_progress_view_class_init(DescantProgressViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_progress_view_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/library/progress_view.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantProgressView, state_stack);
    gtk_widget_class_bind_template_child(widget_class, DescantProgressView, exercise);
    gtk_widget_class_bind_template_child(widget_class, DescantProgressView, period);
    gtk_widget_class_bind_template_child(widget_class, DescantProgressView, grid);
    gtk_widget_class_bind_template_child(widget_class, DescantProgressView, legend);
}

static void descant_progress_view_init(DescantProgressView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->groups = g_ptr_array_new();
    g_autoptr(GSettings) settings = g_settings_new(DESCANT_APP_ID ".Library");
    g_settings_bind(settings, "period", self->period, "selected", G_SETTINGS_BIND_DEFAULT);
}

GtkWidget *descant_progress_view_new(DescantSettings *settings, DescantProfile *profile)
{
    DescantProgressView *self = g_object_new(DESCANT_TYPE_PROGRESS_VIEW, nullptr);
    self->profile = g_object_ref(profile);
    self->library = descant_profile_get_library(profile);
    for (DescantTrendKind kind = 0; kind < DESCANT_TREND_KIND_COUNT; kind++) {
        Chart *chart = &self->charts[kind];
        const DescantView view = {
            descant_trend_get_title(kind), draw_empty_layer, draw_chart, draw_hover, chart, true};
        GtkWidget *canvas = descant_canvas_new(settings, &view);
        chart->canvas = DESCANT_CANVAS(canvas);
        gtk_widget_add_css_class(canvas, "plot");
        gtk_widget_add_css_class(canvas, "trend-chart");
        gtk_flow_box_append(self->grid, canvas);
    }
    g_signal_connect_object(self->exercise, "notify::selected", G_CALLBACK(update_charts), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->period, "notify::selected", G_CALLBACK(update_charts), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->library, "takes-changed", G_CALLBACK(update_groups), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(update_groups), nullptr);
    return GTK_WIDGET(self);
}
