#include "base/file.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/error.h"

bool descant_check_file(const char *path, goffset *size_bytes, GError **error)
{
    g_return_val_if_fail(path != nullptr, false);
    GStatBuf status;
    if (g_stat(path, &status) != 0 || g_access(path, R_OK) != 0)
        return descant_set_error(error, DESCANT_ERROR_FILE, "%s", g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        return descant_set_error(error, DESCANT_ERROR_FILE, _("it is a folder, not a file"));
    if (!S_ISREG(status.st_mode))
        return descant_set_error(error, DESCANT_ERROR_FILE, _("it is a pipe or a device, not a file"));
    if (status.st_size == 0)
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("the file is empty"));
    if (size_bytes)
        *size_bytes = status.st_size;
    return true;
}

GBytes *descant_read_bytes(const char *path, goffset max_bytes, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    goffset size_bytes = 0;
    if (!descant_check_file(path, &size_bytes, error))
        return nullptr;
    if (size_bytes > max_bytes) {
        g_autofree char *limit = g_format_size_full((guint64)max_bytes, G_FORMAT_SIZE_IEC_UNITS);
        descant_set_error(error, DESCANT_ERROR_LIMIT, _("the file is larger than the limit of %s"), limit);
        return nullptr;
    }
    char *contents;
    size_t length;
    /* The file may have grown since it was checked. */
    return g_file_get_contents(path, &contents, &length, error)
               ? g_bytes_new_take(contents, MIN(length, (size_t)max_bytes))
               : nullptr;
}

char *descant_read_text(const char *path, goffset max_bytes, GError **error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    g_autoptr(GBytes) bytes = descant_read_bytes(path, max_bytes, error);
    if (!bytes)
        return nullptr;
    size_t length;
    const char *text = g_bytes_get_data(bytes, &length);
    if (!g_utf8_validate_len(text, length, nullptr)) {
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("it is not UTF-8 text; save it as UTF-8"));
        return nullptr;
    }
    const size_t offset = g_str_has_prefix(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    return g_strndup(text + offset, length - offset);
}

bool descant_set_write_error(GError **error, const GError *io_error)
{
    g_return_val_if_fail(io_error != nullptr, false);
    const char *separator = g_strrstr(io_error->message, ": ");
    return descant_set_error(error, DESCANT_ERROR_FILE, "%s", separator ? separator + 2 : io_error->message);
}

bool descant_write_file(const char *path, const void *bytes, size_t byte_count, GError **error)
{
    g_return_val_if_fail(path != nullptr, false);
    g_autoptr(GError) io_error = nullptr;
    return g_file_set_contents_full(path, bytes, (gssize)byte_count,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0666,
                                    &io_error) ||
           descant_set_write_error(error, io_error);
}
