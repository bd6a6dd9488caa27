#include "tests/ui/support/ui_driver.h"

#include <gdk/x11/gdkx.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>

#include "ui/shell/application.h"

static GApplication *application;

void test_ui_init(int *argc, char ***argv)
{
    test_init(argc, argv);
    application = descant_application_new();
    g_application_set_flags(application, G_APPLICATION_NON_UNIQUE | G_APPLICATION_HANDLES_OPEN);
}

static void start_application(void)
{
    /* The test's isolated XDG directories hide the system icons and the MIME database needed to load them. */
    g_content_type_set_mime_dirs((const char *const[]){"/usr/share/mime", nullptr});
    g_autoptr(GError) error = nullptr;
    g_application_register(application, nullptr, &error);
    g_assert_no_error(error);
    gtk_icon_theme_add_search_path(gtk_icon_theme_get_for_display(gdk_display_get_default()),
                                   "/usr/share/icons");
    g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, nullptr);
    /* The pointer starts at the screen center, where it would trigger tooltips, which GTK 4.8 leaks. */
    g_auto(TestProcessResult) xdotool_run =
        test_run_process((const char *const[]){"xdotool", "mousemove", "9999", "9999", nullptr});
}

TestWindow *test_window_open(int width, int height)
{
    if (!g_application_get_is_registered(application))
        start_application();
    DescantWindow *window = descant_window_new(GTK_APPLICATION(application));
    gtk_window_set_default_size(GTK_WINDOW(window), width, height);
    descant_playback_start_capture(descant_window_get_services(window)->playback);
    gtk_window_present(GTK_WINDOW(window));
    test_wait_until(gtk_widget_get_width(GTK_WIDGET(window)) > 0);
    return window;
}

void test_window_close(TestWindow *window)
{
    g_autoptr(GSettings) settings =
        g_object_ref(descant_settings_get_gsettings(descant_window_get_services(window)->settings));
    gtk_window_close(GTK_WINDOW(window));
    test_wait_until(!g_list_find(gtk_application_get_windows(GTK_APPLICATION(application)), window));
    test_run_main_loop(0.02);

    g_autoptr(GSettingsSchema) schema = nullptr;
    g_object_get(settings, "settings-schema", &schema, nullptr);
    g_auto(GStrv) keys = g_settings_schema_list_keys(schema);
    for (char **key = keys; *key; key++)
        g_settings_reset(settings, *key);
}

void test_set_singer_is_child(TestWindow *window, bool is_child)
{
    DescantLibrary *library = descant_profile_get_library(descant_window_get_services(window)->profile);
    descant_library_flush(library);
    descant_library_edit_singer(library, descant_library_get_singer(library)->name, is_child);
}

static void set_flag(void *flag)
{
    *(bool *)flag = true;
}

void test_run_main_loop(double seconds)
{
    bool done = false;
    g_timeout_add_once((guint)(1000 * seconds), set_flag, &done);
    while (!done)
        g_main_context_iteration(nullptr, TRUE);
}

typedef bool (*MatchFunc)(GtkWidget *widget, const char *text);

static GtkWidget *find_widget(GtkWidget *widget, MatchFunc matches, const char *text)
{
    if (!gtk_widget_get_mapped(widget))
        return nullptr;
    GtkWidget *found = matches(widget, text) ? widget : nullptr;
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !found;
         child = gtk_widget_get_next_sibling(child))
        found = find_widget(child, matches, text);
    return found;
}

static bool is_matching_label(GtkWidget *widget, const char *substring)
{
    return GTK_IS_LABEL(widget) && strstr(gtk_label_get_text(GTK_LABEL(widget)), substring);
}

static bool has_id(GtkWidget *widget, const char *id)
{
    return g_strcmp0(gtk_buildable_get_buildable_id(GTK_BUILDABLE(widget)), id) == 0;
}

static bool is_matching_canvas(GtkWidget *widget, const char *name)
{
    return DESCANT_IS_CANVAS(widget) && g_str_equal(descant_canvas_get_name(DESCANT_CANVAS(widget)), name);
}

GtkWidget *test_find_label(void *root, const char *substring)
{
    return find_widget(root, is_matching_label, substring);
}

GtkWidget *test_find_id(void *root, const char *template_id)
{
    return find_widget(root, has_id, template_id);
}

DescantCanvas *test_find_canvas(void *root, const char *name)
{
    return (DescantCanvas *)find_widget(root, is_matching_canvas, name);
}

bool test_canvas_contains_text(void *root, const char *name, const char *substring)
{
    DescantCanvas *canvas = test_find_canvas(root, name);
    return canvas && strstr(descant_canvas_get_accessible_value(canvas), substring);
}

void test_press_keys(void *window, const char *keys)
{
    GdkSurface *surface = gtk_native_get_surface(GTK_NATIVE(window));
    g_autofree char *id = g_strdup_printf("%lu", gdk_x11_surface_get_xid(surface));
    gdk_display_sync(gdk_display_get_default());
    g_auto(TestProcessResult) run =
        test_run_process((const char *const[]){"xdotool", "windowfocus", "--sync", id, "key", keys, nullptr});
    g_assert_cmpint(run.status, ==, 0);
    gdk_display_sync(gdk_display_get_default());
    test_run_main_loop(0.05);
}

static GskRenderNode *snapshot_paintable(GdkPaintable *paintable)
{
    GtkSnapshot *snapshot = gtk_snapshot_new();
    gdk_paintable_snapshot(paintable, snapshot, gdk_paintable_get_intrinsic_width(paintable),
                           gdk_paintable_get_intrinsic_height(paintable));
    return gtk_snapshot_free_to_node(snapshot);
}

void test_save_screenshot(void *widget, const char *path)
{
    g_autoptr(GdkPaintable) paintable = gtk_widget_paintable_new(widget);
    g_autoptr(GskRenderNode) node = nullptr;
    gtk_widget_queue_draw(widget);
    test_run_main_loop(0.05);
    test_wait_until((node = snapshot_paintable(paintable)));
    g_autoptr(GdkTexture) texture =
        gsk_renderer_render_texture(gtk_native_get_renderer(gtk_widget_get_native(widget)), node, nullptr);
    g_assert_true(gdk_texture_save_to_png(texture, path));
}

double test_compute_percentile(GArray *values, double percent)
{
    if (values->len == 0)
        return 0;
    double *data = &g_array_index(values, double, 0);
    gsl_sort(data, 1, values->len);
    return gsl_stats_quantile_from_sorted_data(data, 1, values->len, percent / 100);
}
