#include "base/atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/error.h"

bool descant_replace_file(const char *path, DescantWriteFileFunc write_file, const void *data, GError **error)
{
    g_return_val_if_fail(path != nullptr && write_file != nullptr, false);
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *temporary_path = g_build_filename(directory, ".descant-XXXXXX", nullptr);
    const int descriptor = g_mkstemp_full(temporary_path, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return descant_set_error(error, DESCANT_ERROR_FILE, "%s", g_strerror(errno));
    const bool replaced = write_file(data, temporary_path, error) &&
                          ((fsync(descriptor) == 0 && g_rename(temporary_path, path) == 0) ||
                           descant_set_error(error, DESCANT_ERROR_FILE, "%s", g_strerror(errno)));
    close(descriptor);
    if (!replaced)
        g_unlink(temporary_path);
    return replaced;
}
