#include "base/error.h"

G_DEFINE_QUARK(descant_error, descant_error)

gboolean descant_set_error(GError **error, DescantError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(DESCANT_ERROR, code, format, arguments));
    va_end(arguments);
    return FALSE;
}
