#include "ui/shell/application.h"

#include <glib/gi18n.h>

#include "config.h"
#include "ui/shell/window.h"

#define CSS_DIRECTORY "/io/github/descant/Descant/css/"

struct _DescantApplication {
    AdwApplication parent_instance;
};

G_DEFINE_FINAL_TYPE(DescantApplication, descant_application, ADW_TYPE_APPLICATION)

static void descant_application_startup(GApplication *application)
{
    G_APPLICATION_CLASS(descant_application_parent_class)->startup(application);
    gtk_window_set_default_icon_name(DESCANT_APP_ID);
    g_auto(GStrv) names = g_resources_enumerate_children(CSS_DIRECTORY, 0, nullptr);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_strconcat(CSS_DIRECTORY, *name, nullptr);
        g_autoptr(GtkCssProvider) provider = gtk_css_provider_new();
        gtk_css_provider_load_from_resource(provider, path);
        gtk_style_context_add_provider_for_display(gdk_display_get_default(), GTK_STYLE_PROVIDER(provider),
                                                   GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
    }
}

/* Skips hidden windows, which are shutting down. Returns: (transfer none) */
static DescantWindow *get_or_create_window(GApplication *application)
{
    for (GList *item = gtk_application_get_windows(GTK_APPLICATION(application)); item; item = item->next)
        if (DESCANT_IS_WINDOW(item->data) && gtk_widget_get_visible(item->data))
            return item->data;
    return descant_window_new(GTK_APPLICATION(application));
}

static void descant_application_activate(GApplication *application)
{
    DescantWindow *window = get_or_create_window(application);
    if (!gtk_widget_get_visible(GTK_WIDGET(window)))
        descant_playback_start_capture(descant_window_get_services(window)->playback);
    gtk_window_present(GTK_WINDOW(window));
}

static void descant_application_open(GApplication *application, GFile **files,
                                     int file_count [[maybe_unused]], const char *hint [[maybe_unused]])
{
    DescantWindow *window = get_or_create_window(application);
    descant_window_open_file(window, files[0]);
    gtk_window_present(GTK_WINDOW(window));
}

static int descant_application_handle_local_options(GApplication *application [[maybe_unused]],
                                                    GVariantDict *options)
{
    if (!g_variant_dict_contains(options, "version"))
        return -1;
    g_print("descant " DESCANT_VERSION "\n");
    return 0;
}

static void descant_application_class_init(DescantApplicationClass *class)
{
    GApplicationClass *application_class = G_APPLICATION_CLASS(class);
    application_class->startup = descant_application_startup;
    application_class->activate = descant_application_activate;
    application_class->open = descant_application_open;
    application_class->handle_local_options = descant_application_handle_local_options;
}

static void descant_application_init(DescantApplication *self)
{
    GApplication *application = G_APPLICATION(self);
    g_application_set_option_context_parameter_string(application, _("[FILE]"));
    g_application_set_option_context_summary(application,
                                             _("Shows your voice as you sing, or a recording as it plays."));
    g_application_add_main_option(application, "version", 0, 0, G_OPTION_ARG_NONE, _("Show the version"),
                                  nullptr);
}

GApplication *descant_application_new(void)
{
    /* GTK 4.8 loads the OpenGL driver even for the Cairo renderer, at a cost of 50 MB. */
    if (g_strcmp0(g_getenv("GSK_RENDERER"), "cairo") == 0 && gtk_get_minor_version() < 14)
        g_setenv("GDK_DEBUG", "gl-disable", FALSE);
    g_set_application_name(_("Descant"));
    return g_object_new(DESCANT_TYPE_APPLICATION, "application-id", DESCANT_APP_ID, "flags",
                        G_APPLICATION_HANDLES_OPEN, nullptr);
}
