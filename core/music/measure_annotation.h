/* What a singer has written on one printed measure. */
#pragma once

#include <glib.h>

typedef struct {
    guint printed_index;
    bool has_breath; /* at its end */
    char *remark;    /* (nullable): plain text */
} DescantMeasureAnnotation;
