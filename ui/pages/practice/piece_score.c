#include "ui/pages/practice/piece_score.h"

#include <glib/gi18n.h>

struct _DescantPieceScore {
    GtkBox parent_instance;
    DescantPieceView view;
    bool is_following;
    DescantCanvas *canvas;
    GtkWidget *scrollbar;
    GtkAdjustment *adjustment;
};

G_DEFINE_FINAL_TYPE(DescantPieceScore, descant_piece_score, GTK_TYPE_BOX)

constexpr double PAGE_QUARTERS = 8;

static void draw_score(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data)
{
    const DescantPieceScore *self = data;
    if (self->view.piece)
        descant_plot_piece(cr, style, area, &self->view);
}

void descant_piece_score_set_view(DescantPieceScore *self, const DescantPieceView *view)
{
    g_return_if_fail(DESCANT_IS_PIECE_SCORE(self) && view != nullptr);
    const double position_quarters = self->view.position_quarters;
    self->view = *view;
    self->view.position_quarters = position_quarters;
    if (view->piece)
        gtk_adjustment_set_upper(self->adjustment, view->piece->duration_quarters + PAGE_QUARTERS);
    gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
}

void descant_piece_score_set_position(DescantPieceScore *self, double position_quarters)
{
    g_return_if_fail(DESCANT_IS_PIECE_SCORE(self));
    if (!self->is_following)
        gtk_adjustment_set_value(self->adjustment, position_quarters);
    self->view.position_quarters = position_quarters;
    gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
}

void descant_piece_score_set_following(DescantPieceScore *self, bool is_following)
{
    g_return_if_fail(DESCANT_IS_PIECE_SCORE(self));
    self->is_following = is_following;
    gtk_widget_set_visible(self->scrollbar, !is_following);
}

DescantCanvas *descant_piece_score_get_canvas(DescantPieceScore *self)
{
    g_return_val_if_fail(DESCANT_IS_PIECE_SCORE(self), nullptr);
    return self->canvas;
}

static void on_adjustment_changed(DescantPieceScore *self, GtkAdjustment *adjustment)
{
    self->view.position_quarters = gtk_adjustment_get_value(adjustment);
    gtk_widget_queue_draw(GTK_WIDGET(self->canvas));
}

static gboolean on_scroll(DescantPieceScore *self, double delta_x, double delta_y,
                          GtkEventControllerScroll *controller)
{
    constexpr double pixels_per_quarter = 40;
    const bool is_wheel = gtk_event_controller_scroll_get_unit(controller) == GDK_SCROLL_UNIT_WHEEL;
    if (!self->is_following)
        gtk_adjustment_set_value(self->adjustment,
                                 self->view.position_quarters +
                                     (delta_x + delta_y) / (is_wheel ? 1 : pixels_per_quarter));
    return TRUE;
}

static void on_pressed(DescantPieceScore *self, [[maybe_unused]] int press_count, double x,
                       [[maybe_unused]] double y, GtkGestureSingle *gesture)
{
    if (!self->view.piece || self->is_following)
        return;
    const DescantStyle style = descant_canvas_get_style(self->canvas);
    const double position_quarters =
        descant_piece_view_x_to_quarters(&self->view, &style, descant_canvas_get_area(self->canvas), x);
    const bool has_shift =
        gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture)) & GDK_SHIFT_MASK;
    g_signal_emit_by_name(self,
                          gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_SECONDARY
                              ? "annotation-requested"
                          : has_shift ? "selection-extended"
                                      : "measure-selected",
                          descant_piece_find_measure(self->view.piece, position_quarters));
}

static void descant_piece_score_class_init([[maybe_unused]] DescantPieceScoreClass *class)
{
    static const char *const signal_names[] = {"measure-selected", "selection-extended",
                                               "annotation-requested"};
    for (size_t i = 0; i < G_N_ELEMENTS(signal_names); i++)
        g_signal_new(signal_names[i], DESCANT_TYPE_PIECE_SCORE, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                     nullptr, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void descant_piece_score_init(DescantPieceScore *self)
{
    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    self->canvas = g_object_new(DESCANT_TYPE_CANVAS, "height-request", 150, "vexpand", TRUE, nullptr);
    gtk_widget_add_css_class(GTK_WIDGET(self->canvas), "plot");
    gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->canvas));
    self->adjustment = gtk_adjustment_new(0, 0, PAGE_QUARTERS, 1, PAGE_QUARTERS, PAGE_QUARTERS);
    self->scrollbar = gtk_scrollbar_new(GTK_ORIENTATION_HORIZONTAL, self->adjustment);
    gtk_box_append(GTK_BOX(self), self->scrollbar);
    g_signal_connect_swapped(self->adjustment, "value-changed", G_CALLBACK(on_adjustment_changed), self);

    GtkEventController *scroll = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
    g_signal_connect_swapped(scroll, "scroll", G_CALLBACK(on_scroll), self);
    gtk_widget_add_controller(GTK_WIDGET(self->canvas), scroll);
    GtkGesture *click = g_object_new(GTK_TYPE_GESTURE_CLICK, "button", 0, nullptr);
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
    gtk_widget_add_controller(GTK_WIDGET(self->canvas), GTK_EVENT_CONTROLLER(click));
}

DescantPieceScore *descant_piece_score_new(DescantSettings *settings)
{
    DescantPieceScore *self = g_object_new(DESCANT_TYPE_PIECE_SCORE, nullptr);
    descant_canvas_set_view(
        self->canvas, settings,
        &(DescantView){.name = _("Your part"), .draw = draw_score, .data = self, .presentable = true});
    return self;
}
