/* The library's error domain. Each message is one translated line that states the cause. */
#pragma once

#include <glib.h>

#define DESCANT_ERROR (descant_error_quark())

typedef enum {
    DESCANT_ERROR_FILE,   /* read or write failure */
    DESCANT_ERROR_FORMAT, /* invalid or corrupt data */
    DESCANT_ERROR_LIMIT,  /* a documented limit is exceeded */
    DESCANT_ERROR_DEVICE, /* no input or output device */
    DESCANT_ERROR_DATA,   /* insufficient data */
} DescantError;

GQuark descant_error_quark(void);

/* Sets @error and returns false, so that it can be used in a return statement. */
gboolean descant_set_error(GError **error, DescantError code, const char *format, ...) G_GNUC_PRINTF(3, 4);
