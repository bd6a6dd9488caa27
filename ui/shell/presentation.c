#include "ui/shell/presentation.h"

#include <glib/gi18n.h>

#include "ui/widgets/canvas.h"
#include "ui/widgets/shortcuts.h"

struct _DescantPresentation {
    GtkBox parent_instance;
    DescantCanvas *canvas;
    GtkLabel *title, *hint;
    GtkWidget *previous_button, *next_button;
    AdwToastOverlay *toast_overlay;
    GtkWidget *pages;
    DescantCanvas *view; /* (owned) (nullable) */
    guint reselect_timeout_id;
    bool was_fullscreen;
};

G_DEFINE_FINAL_TYPE(DescantPresentation, descant_presentation, GTK_TYPE_BOX)

static const DescantShortcut shortcuts[] = {
    {"Right|Page_Down", "presentation.step-view(1)", N_("Next view")},
    {"Left|Page_Up", "presentation.step-view(-1)", N_("Previous view")},
    {"Escape", "win.toggle-presentation", N_("Leave")},
};

static GtkWindow *get_window(DescantPresentation *self)
{
    return GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self)));
}

static void on_view_unmapped(DescantPresentation *self);

/* @view: (nullable): nullptr ends the presentation. */
static void show_view(DescantPresentation *self, DescantCanvas *view)
{
    if (self->view)
        g_signal_handlers_disconnect_by_data(self->view, self);
    g_set_object(&self->view, view);
    descant_canvas_set_mirror_source(self->canvas, view);
    gtk_window_set_focus(get_window(self), nullptr);
    gtk_widget_set_visible(GTK_WIDGET(self), view != nullptr);
    if (view) {
        g_signal_connect_object(view, "unmap", G_CALLBACK(on_view_unmapped), self, G_CONNECT_SWAPPED);
        gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
        g_autoptr(GPtrArray) views = descant_canvas_list_presentable(self->pages);
        gtk_label_set_text(self->hint,
                           views->len > 1 ? _("Arrow keys change the view · Esc leaves") : _("Esc leaves"));
        gtk_widget_set_visible(self->previous_button, views->len > 1);
        gtk_widget_set_visible(self->next_button, views->len > 1);
    } else if (!self->was_fullscreen) {
        gtk_window_unfullscreen(get_window(self));
    }
}

/* Selects the largest view, regardless of @offset, if the current view is unmapped. */
static void select_view_by_offset(DescantPresentation *self, int offset)
{
    g_autoptr(GPtrArray) views = descant_canvas_list_presentable(self->pages);
    guint index = 0;
    if (g_ptr_array_find(views, self->view, &index))
        index = (index + views->len + offset) % views->len;
    show_view(self, views->len > 0 ? views->pdata[index] : nullptr);
}

static void on_reselect_timeout(void *data)
{
    DescantPresentation *self = data;
    self->reselect_timeout_id = 0;
    if (self->view && gtk_widget_get_mapped(GTK_WIDGET(self)))
        select_view_by_offset(self, 0);
}

/* The page switched views, for example from an exercise to its result. Waits until the new views are
 * allocated. */
static void on_view_unmapped(DescantPresentation *self)
{
    constexpr guint layout_delay_ms = 100;
    if (!self->reselect_timeout_id)
        self->reselect_timeout_id = g_timeout_add_once(layout_delay_ms, on_reselect_timeout, self);
}

static void update_title(DescantPresentation *self)
{
    const char *name = descant_canvas_get_name(self->view);
    if (!g_str_equal(name, gtk_label_get_text(self->title)))
        gtk_label_set_text(self->title, name);
}

static void on_step_view_action(GtkWidget *self, const char *action [[maybe_unused]], GVariant *offset)
{
    /* A view that follows a page-turner pedal takes these keys. */
    if (!gtk_widget_activate_action_variant(GTK_WIDGET(DESCANT_PRESENTATION(self)->view), "view.turn-page",
                                            offset))
        select_view_by_offset(DESCANT_PRESENTATION(self), g_variant_get_int32(offset));
}

void descant_presentation_add_shortcuts(DescantPresentation *self)
{
    g_return_if_fail(DESCANT_IS_PRESENTATION(self));
    descant_add_shortcuts(GTK_WIDGET(self), N_("Presentation"), shortcuts, G_N_ELEMENTS(shortcuts));
}

AdwToastOverlay *descant_presentation_get_toast_overlay(DescantPresentation *self)
{
    g_return_val_if_fail(DESCANT_IS_PRESENTATION(self), nullptr);
    return self->toast_overlay;
}

bool descant_presentation_toggle_active(DescantPresentation *self, GtkWidget *pages)
{
    g_return_val_if_fail(DESCANT_IS_PRESENTATION(self), false);
    if (self->view) {
        show_view(self, nullptr);
        return true;
    }
    g_autoptr(GPtrArray) views = descant_canvas_list_presentable(pages);
    if (views->len == 0)
        return false;
    self->pages = pages;
    self->was_fullscreen = gtk_window_is_fullscreen(get_window(self));
    gtk_window_fullscreen(get_window(self));
    show_view(self, views->pdata[0]);
    return true;
}

static void descant_presentation_finalize(GObject *object)
{
    g_clear_handle_id(&DESCANT_PRESENTATION(object)->reselect_timeout_id, g_source_remove);
    g_clear_object(&DESCANT_PRESENTATION(object)->view);
    G_OBJECT_CLASS(descant_presentation_parent_class)->finalize(object);
}

static void descant_presentation_class_init(DescantPresentationClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_presentation_finalize;
    g_type_ensure(DESCANT_TYPE_CANVAS);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/presentation.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantPresentation, canvas);
    gtk_widget_class_bind_template_child(widget_class, DescantPresentation, title);
    gtk_widget_class_bind_template_child(widget_class, DescantPresentation, hint);
    gtk_widget_class_bind_template_child(widget_class, DescantPresentation, previous_button);
    gtk_widget_class_bind_template_child(widget_class, DescantPresentation, next_button);
    gtk_widget_class_bind_template_child(widget_class, DescantPresentation, toast_overlay);
    gtk_widget_class_install_action(widget_class, "presentation.step-view", "i", on_step_view_action);
}

static void descant_presentation_init(DescantPresentation *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_swapped(self->canvas, "mirror-source-changed", G_CALLBACK(update_title), self);
}
