#include <glib-unix.h>
#include <glib/gi18n.h>
#include <locale.h>

#include "config.h"
#include "ui/shell/application.h"

/* GLib searches only the system directories for schemas, not a build directory or another prefix. */
static void set_schema_directory(void)
{
    static const char *const directories[] = {"../resources", "../share/glib-2.0/schemas"};
    g_autofree char *executable_path = g_file_read_link("/proc/self/exe", nullptr);
    g_autofree char *executable_directory = g_path_get_dirname(executable_path ? executable_path : ".");
    for (size_t i = 0; i < G_N_ELEMENTS(directories); i++) {
        g_autofree char *directory =
            g_canonicalize_filename(directories[i], executable_path ? executable_directory : nullptr);
        g_autofree char *schemas_path = g_build_filename(directory, "gschemas.compiled", nullptr);
        if (g_file_test(schemas_path, G_FILE_TEST_EXISTS))
            g_setenv("GSETTINGS_SCHEMA_DIR", directory, FALSE);
    }
}

/* SIGINT and SIGTERM close the window normally, so that a recording in progress is finalized. */
static gboolean on_termination_signal(void *application)
{
    GtkWindow *window = gtk_application_get_active_window(application);
    if (window)
        gtk_window_close(window);
    return G_SOURCE_REMOVE;
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    bindtextdomain(GETTEXT_PACKAGE, DESCANT_LOCALE_DIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
    set_schema_directory();

    g_autoptr(GApplication) application = descant_application_new();
    g_unix_signal_add(SIGINT, on_termination_signal, application);
    g_unix_signal_add(SIGTERM, on_termination_signal, application);
    return g_application_run(application, argc, argv);
}
