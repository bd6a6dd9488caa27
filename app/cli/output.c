#include "app/cli/output.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <unistd.h>

void cli_output_clear(CliOutput *output)
{
    g_free(output->path);
}

bool cli_output_check_path_set(const CliOutput *output)
{
    if (output->path && *output->path)
        return true;
    cli_report_usage_error(_("it needs %s"), "--output");
    return false;
}

static bool report_write_error(const char *path, int error_number)
{
    g_autofree char *message = g_strdup_printf(_("it cannot be written: %s"), g_strerror(error_number));
    cli_print_warning(path, message);
    return false;
}

bool cli_check_output_path(const char *path, bool force)
{
    /* Appending "." makes g_access() fail if the parent is a regular file. */
    g_autofree char *parent = g_path_get_dirname(path), *directory = g_build_filename(parent, ".", nullptr);
    if (g_access(directory, W_OK) != 0)
        return report_write_error(path, errno);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return report_write_error(path, EISDIR);
    if (force || !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    cli_print_warning(path, _("the file exists; --force replaces it"));
    return false;
}

static bool create_directory(const char *directory)
{
    return (g_mkdir_with_parents(directory, 0777) == 0 && g_access(directory, W_OK) == 0) ||
           report_write_error(directory, errno);
}

char *cli_output_prepare(const CliOutput *output, const char *name)
{
    g_autofree char *path = g_build_filename(output->path, name, nullptr);
    return create_directory(output->path) && cli_check_output_path(path, output->force)
               ? g_steal_pointer(&path)
               : nullptr;
}

bool cli_output_prepare_empty(const CliOutput *output)
{
    if (!create_directory(output->path))
        return false;
    g_autoptr(GDir) entries = g_dir_open(output->path, 0, nullptr);
    if (output->force || (entries && !g_dir_read_name(entries)))
        return true;
    cli_print_warning(output->path, _("the folder is not empty; --force replaces files in it"));
    return false;
}
