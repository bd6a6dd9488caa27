/* The list row of a take. */
#pragma once

#include <gtk/gtk.h>

#include "library/take.h"

/* For a list of DescantTake. Returns: (transfer full) */
[[nodiscard]] GtkListItemFactory *descant_take_row_factory_new(void);

/* For example "Today, 17:05". Returns: (transfer full) */
[[nodiscard]] char *descant_take_format_time(const DescantTake *take);
