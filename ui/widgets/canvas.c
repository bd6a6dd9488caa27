#include "ui/widgets/canvas.h"

#include <time.h>

#define MIRROR_KEY "descant-mirror"

struct _DescantCanvas {
    GtkWidget parent_instance;
    DescantSettings *settings;
    DescantView view;
    char *name, *accessible_value;
    DescantCanvas *mirror_source; /* (owned) (nullable) */
    const char *font;             /* interned; nullptr until the desktop's settings have been read */
    double text_scale;
    double design_width, design_height;
    cairo_surface_t *background;

    bool hovered;
    double pointer_x, pointer_y;
};

G_DEFINE_FINAL_TYPE(DescantCanvas, descant_canvas, GTK_TYPE_WIDGET)

static DescantDrawStatistics draw_statistics;

DescantDrawStatistics descant_canvas_get_draw_statistics(void)
{
    return draw_statistics;
}

static double get_thread_cpu_time_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static DescantCanvas *get_mirror(DescantCanvas *self)
{
    GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(self));
    return root ? g_object_get_data(G_OBJECT(root), MIRROR_KEY) : nullptr;
}

static const DescantView *get_view(DescantCanvas *self)
{
    return self->mirror_source ? &self->mirror_source->view : &self->view;
}

static void read_font_settings(DescantCanvas *self)
{
    constexpr double default_size_pt = 11;
    constexpr double default_dpi = 96;
    g_autofree char *name = nullptr;
    int dpi_1024;
    g_object_get(gtk_widget_get_settings(GTK_WIDGET(self)), "gtk-font-name", &name, "gtk-xft-dpi", &dpi_1024,
                 nullptr);
    g_autoptr(PangoFontDescription) font = pango_font_description_from_string(name);
    const char *family = pango_font_description_get_family(font);
    self->font = g_intern_string(family ? family : "Sans");
    self->text_scale = fmax(1, pango_units_to_double(pango_font_description_get_size(font)) /
                                   default_size_pt * (dpi_1024 > 0 ? dpi_1024 / 1024.0 / default_dpi : 1));
}

DescantStyle descant_canvas_get_style(DescantCanvas *self)
{
    g_return_val_if_fail(DESCANT_IS_CANVAS(self), (DescantStyle){});
    if (!self->font)
        read_font_settings(self);
    AdwStyleManager *manager = adw_style_manager_get_default();
    const bool dark = adw_style_manager_get_dark(manager);
    DescantTheme theme = dark ? DESCANT_THEME_DARK : DESCANT_THEME_LIGHT;
    if (adw_style_manager_get_high_contrast(manager))
        theme = dark ? DESCANT_THEME_CONTRAST_DARK : DESCANT_THEME_CONTRAST_LIGHT;
    const DescantRect area = descant_canvas_get_area(self);
    const double zoom_factor = self->mirror_source ? fmin(area.width / 560, area.height / 320) : 1;
    DescantStyle style = descant_make_style(theme, fmax(self->text_scale, zoom_factor));
    style.font = self->font;
    DescantSettings *settings = self->mirror_source ? self->mirror_source->settings : self->settings;
    if (settings)
        style.notation = descant_settings_get_notation(settings);
    return style;
}

DescantRect descant_canvas_get_area(DescantCanvas *self)
{
    g_return_val_if_fail(DESCANT_IS_CANVAS(self), (DescantRect){});
    return (DescantRect){0, 0, gtk_widget_get_width(GTK_WIDGET(self)),
                         gtk_widget_get_height(GTK_WIDGET(self))};
}

static void draw_layer(DescantDrawFunc func, cairo_t *cr, const DescantStyle *style, DescantRect area,
                       void *data)
{
    if (!func)
        return;
    cairo_save(cr);
    func(cr, style, area, data);
    cairo_restore(cr);
    cairo_new_path(cr);
}

void descant_canvas_draw_view(DescantCanvas *self, cairo_t *cr, const DescantStyle *style, DescantRect area)
{
    g_return_if_fail(DESCANT_IS_CANVAS(self));
    DescantStyle style_with_notation = *style;
    style_with_notation.notation = descant_settings_get_notation(self->settings);
    draw_layer(self->view.background, cr, &style_with_notation, area, self->view.data);
    draw_layer(self->view.draw, cr, &style_with_notation, area, self->view.data);
}

/* Returns: (transfer full) */
static cairo_surface_t *create_image_surface(DescantRect area, int scale)
{
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)area.width * scale, (int)area.height * scale);
    cairo_surface_set_device_scale(image, scale, scale);
    return image;
}

/* Returns: (transfer none) */
static cairo_surface_t *get_background(DescantCanvas *self, const DescantStyle *style, DescantRect area,
                                       int scale)
{
    if (self->background && cairo_image_surface_get_width(self->background) == (int)area.width * scale &&
        cairo_image_surface_get_height(self->background) == (int)area.height * scale)
        return self->background;
    g_clear_pointer(&self->background, cairo_surface_destroy);
    self->background = create_image_surface(area, scale);
    cairo_t *cr = cairo_create(self->background);
    get_view(self)->background(cr, style, area, get_view(self)->data);
    cairo_destroy(cr);
    return self->background;
}

/* Returns: (transfer full) */
static cairo_surface_t *render_view(DescantCanvas *self, const DescantView *view, DescantRect area)
{
    const DescantStyle style = descant_canvas_get_style(self);
    const int scale = gtk_widget_get_scale_factor(GTK_WIDGET(self));
    cairo_surface_t *image = create_image_surface(area, scale);
    cairo_t *cr = cairo_create(image);
    if (view->background) {
        cairo_set_source_surface(cr, get_background(self, &style, area, scale), 0, 0);
        cairo_paint(cr);
    }
    draw_layer(view->draw, cr, &style, area, view->data);
    if (view->hover && self->hovered)
        view->hover(cr, &style, area, self->pointer_x, self->pointer_y, view->data);
    cairo_destroy(cr);
    return image;
}

static void descant_canvas_snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    DescantCanvas *self = DESCANT_CANVAS(widget), *mirror = get_mirror(self);
    if (mirror && mirror != self) {
        /* The mirror is stacked on top, so its snapshot comes later in the same paint cycle. */
        if (mirror->mirror_source == self)
            gtk_widget_queue_draw(GTK_WIDGET(mirror));
        return;
    }
    const DescantView *view = get_view(self);
    const DescantRect area = descant_canvas_get_area(self);
    if (!view->draw || area.width < 1 || area.height < 1)
        return;

    const double start_s = get_thread_cpu_time_s();
    cairo_surface_t *image = render_view(self, view, area);
    /* Avoids a texture node: GTK 4.8's Cairo renderer converts every texture pixel to float and back. */
    cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, area.width, area.height));
    cairo_set_source_surface(cr, image, 0, 0);
    cairo_paint(cr);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    draw_statistics.cpu_time_s += get_thread_cpu_time_s() - start_s;
    draw_statistics.draw_count++;
}

void descant_canvas_invalidate_background(DescantCanvas *self)
{
    g_return_if_fail(DESCANT_IS_CANVAS(self));
    DescantCanvas *mirror = get_mirror(self);
    if (mirror && mirror->mirror_source == self)
        g_clear_pointer(&mirror->background, cairo_surface_destroy);
    g_clear_pointer(&self->background, cairo_surface_destroy);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void descant_canvas_set_design_size(DescantCanvas *self, double width, double height)
{
    g_return_if_fail(DESCANT_IS_CANVAS(self));
    if (width != self->design_width || height != self->design_height)
        gtk_widget_queue_resize(GTK_WIDGET(self));
    self->design_width = width;
    self->design_height = height;
}

static GtkSizeRequestMode descant_canvas_get_request_mode(GtkWidget *widget)
{
    return DESCANT_CANVAS(widget)->design_width > 0 ? GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH
                                                    : GTK_SIZE_REQUEST_CONSTANT_SIZE;
}

static void descant_canvas_measure(GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                                   int *natural, int *minimum_baseline, int *natural_baseline)
{
    DescantCanvas *self = DESCANT_CANVAS(widget);
    *minimum = *natural = 0;
    *minimum_baseline = *natural_baseline = -1;
    if (self->design_width == 0)
        return;
    const double width = self->design_width * descant_canvas_get_style(self).scale;
    *minimum = *natural = (int)(orientation == GTK_ORIENTATION_HORIZONTAL
                                    ? width
                                    : fmax(width, for_size) * self->design_height / self->design_width);
}

static void clear_background_cache(DescantCanvas *self)
{
    g_clear_pointer(&self->background, cairo_surface_destroy);
}

static void descant_canvas_unmap(GtkWidget *widget)
{
    clear_background_cache(DESCANT_CANVAS(widget));
    GTK_WIDGET_CLASS(descant_canvas_parent_class)->unmap(widget);
}

static void descant_canvas_system_setting_changed(GtkWidget *widget, GtkSystemSetting setting)
{
    DESCANT_CANVAS(widget)->font = nullptr;
    gtk_widget_queue_resize(widget);
    descant_canvas_invalidate_background(DESCANT_CANVAS(widget));
    GTK_WIDGET_CLASS(descant_canvas_parent_class)->system_setting_changed(widget, setting);
}

static void on_pointer_motion(DescantCanvas *self, double x, double y)
{
    if (get_view(self)->hover && (!self->hovered || x != self->pointer_x || y != self->pointer_y))
        gtk_widget_queue_draw(GTK_WIDGET(self));
    self->hovered = true;
    self->pointer_x = x;
    self->pointer_y = y;
}

static void on_pointer_leave(DescantCanvas *self)
{
    self->hovered = false;
    if (get_view(self)->hover)
        gtk_widget_queue_draw(GTK_WIDGET(self));
}

static gboolean on_key_pressed(DescantCanvas *self, guint key, guint keycode [[maybe_unused]],
                               GdkModifierType modifiers)
{
    constexpr double step_px = 6;
    const int x_direction = (key == GDK_KEY_Right) - (key == GDK_KEY_Left),
              y_direction = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
    if (!get_view(self)->hover || !(modifiers & GDK_SHIFT_MASK) || (!x_direction && !y_direction))
        return FALSE;
    const DescantRect area = descant_canvas_get_area(self);
    const double x = self->hovered ? self->pointer_x + x_direction * step_px : area.width / 2;
    const double y = self->hovered ? self->pointer_y + y_direction * step_px : area.height / 2;
    on_pointer_motion(self, CLAMP(x, 0, area.width), CLAMP(y, 0, area.height));
    return TRUE;
}

static void on_focus_changed(DescantCanvas *self)
{
    if (self->hovered && !gtk_widget_has_focus(GTK_WIDGET(self)))
        on_pointer_leave(self);
}

/* Copies the accessible name and value of @self to its mirror. */
static void update_mirror_accessibility(DescantCanvas *self)
{
    DescantCanvas *mirror = get_mirror(self);
    if (!mirror || mirror->mirror_source != self)
        return;
    gtk_accessible_update_property(GTK_ACCESSIBLE(mirror), GTK_ACCESSIBLE_PROPERTY_LABEL, self->name, -1);
    descant_canvas_set_accessible_value(mirror, descant_canvas_get_accessible_value(self));
    g_signal_emit_by_name(mirror, "mirror-source-changed");
}

void descant_canvas_set_view(DescantCanvas *self, DescantSettings *settings, const DescantView *view)
{
    g_return_if_fail(DESCANT_IS_CANVAS(self) && view != nullptr);
    if (g_set_object(&self->settings, settings))
        g_signal_connect_object(settings, "notation-changed",
                                G_CALLBACK(descant_canvas_invalidate_background), self, G_CONNECT_SWAPPED);
    g_autofree char *old_name = self->name;
    self->view = *view;
    self->view.name = self->name = g_strdup(view->name);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_LABEL, self->name, -1);
    if (view->hover)
        gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
    descant_canvas_invalidate_background(self);
    update_mirror_accessibility(self);
}

GtkWidget *descant_canvas_new(DescantSettings *settings, const DescantView *view)
{
    DescantCanvas *self = g_object_new(DESCANT_TYPE_CANVAS, nullptr);
    descant_canvas_set_view(self, settings, view);
    return GTK_WIDGET(self);
}

void descant_canvas_set_accessible_value(DescantCanvas *self, const char *accessible_value)
{
    g_return_if_fail(DESCANT_IS_CANVAS(self));
    if (g_strcmp0(accessible_value, self->accessible_value) == 0)
        return;
    g_free(self->accessible_value);
    self->accessible_value = g_strdup(accessible_value);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   accessible_value, GTK_ACCESSIBLE_PROPERTY_VALUE_TEXT, accessible_value,
                                   -1);
    update_mirror_accessibility(self);
}

const char *descant_canvas_get_accessible_value(DescantCanvas *self)
{
    g_return_val_if_fail(DESCANT_IS_CANVAS(self), nullptr);
    return self->accessible_value ? self->accessible_value : "";
}

const char *descant_canvas_get_name(DescantCanvas *self)
{
    g_return_val_if_fail(DESCANT_IS_CANVAS(self), nullptr);
    return self->name ? self->name : "";
}

static void collect_mapped_canvases(GtkWidget *widget, GPtrArray *canvases)
{
    if (!gtk_widget_get_mapped(widget))
        return;
    if (DESCANT_IS_CANVAS(widget))
        g_ptr_array_add(canvases, widget);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        collect_mapped_canvases(child, canvases);
}

static int compare_areas_descending(const void *a, const void *b)
{
    const DescantRect area_a = descant_canvas_get_area(*(DescantCanvas *const *)a);
    const DescantRect area_b = descant_canvas_get_area(*(DescantCanvas *const *)b);
    return (int)(area_b.width * area_b.height - area_a.width * area_a.height);
}

GPtrArray *descant_canvas_list_presentable(GtkWidget *root)
{
    GPtrArray *canvases = g_ptr_array_new();
    collect_mapped_canvases(root, canvases);
    for (guint i = canvases->len; i-- > 0;)
        if (!DESCANT_CANVAS(canvases->pdata[i])->view.presentable)
            g_ptr_array_remove_index(canvases, i);
    g_ptr_array_sort(canvases, compare_areas_descending);
    return canvases;
}

void descant_canvas_set_mirror_source(DescantCanvas *self, DescantCanvas *mirror_source)
{
    g_return_if_fail(DESCANT_IS_CANVAS(self));
    GtkWidget *root = GTK_WIDGET(gtk_widget_get_root(GTK_WIDGET(self)));
    g_set_object(&self->mirror_source, mirror_source);
    g_object_set_data(G_OBJECT(root), MIRROR_KEY, mirror_source ? self : nullptr);
    clear_background_cache(self);
    gtk_widget_queue_draw(GTK_WIDGET(self));
    if (mirror_source)
        update_mirror_accessibility(mirror_source);
    g_autoptr(GPtrArray) canvases = g_ptr_array_new();
    collect_mapped_canvases(root, canvases);
    for (guint i = 0; i < canvases->len; i++) {
        clear_background_cache(canvases->pdata[i]);
        gtk_widget_queue_draw(canvases->pdata[i]);
    }
}

static void descant_canvas_finalize(GObject *object)
{
    DescantCanvas *self = DESCANT_CANVAS(object);
    clear_background_cache(self);
    g_clear_object(&self->settings);
    g_clear_object(&self->mirror_source);
    g_free(self->name);
    g_free(self->accessible_value);
    G_OBJECT_CLASS(descant_canvas_parent_class)->finalize(object);
}

static void descant_canvas_class_init(DescantCanvasClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_canvas_finalize;
    widget_class->snapshot = descant_canvas_snapshot;
    widget_class->measure = descant_canvas_measure;
    widget_class->get_request_mode = descant_canvas_get_request_mode;
    widget_class->unmap = descant_canvas_unmap;
    widget_class->system_setting_changed = descant_canvas_system_setting_changed;
    gtk_widget_class_set_css_name(widget_class, "canvas");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    g_signal_new("mirror-source-changed", DESCANT_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, nullptr, nullptr,
                 nullptr, G_TYPE_NONE, 0);
}

static void descant_canvas_init(DescantCanvas *self)
{
    g_signal_connect_object(adw_style_manager_get_default(), "notify",
                            G_CALLBACK(descant_canvas_invalidate_background), self, G_CONNECT_SWAPPED);
    GtkEventController *motion_controller = gtk_event_controller_motion_new();
    g_signal_connect_swapped(motion_controller, "motion", G_CALLBACK(on_pointer_motion), self);
    g_signal_connect_swapped(motion_controller, "leave", G_CALLBACK(on_pointer_leave), self);
    gtk_widget_add_controller(GTK_WIDGET(self), motion_controller);
    GtkEventController *key_controller = gtk_event_controller_key_new();
    g_signal_connect_swapped(key_controller, "key-pressed", G_CALLBACK(on_key_pressed), self);
    gtk_widget_add_controller(GTK_WIDGET(self), key_controller);
    g_signal_connect(self, "notify::has-focus", G_CALLBACK(on_focus_changed), nullptr);
}
