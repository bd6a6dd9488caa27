/* Displays the rows of a summary table in a GtkGrid. */
#pragma once

#include <gtk/gtk.h>

#include "report/text/summary_table.h"

/* Replaces the contents of @grid with @rows. @column_headers: (nullable): one per side; if nullptr only the
 * first side is shown.
 * @keys: (nullable): nullptr-terminated keys of the rows to show. */
void descant_fill_summary_grid(GtkGrid *grid, const GPtrArray *rows, const char *const column_headers[2],
                               const char *const *keys);
