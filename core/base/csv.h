/* CSV parsing and formatting, compatible with spreadsheet applications. */
#pragma once

#include <glib.h>

/* Splits @text into rows of cells. Blank rows are kept, so that indices match row numbers.
 * Returns: (transfer full) (nullable) (element-type GStrv) */
[[nodiscard]] GPtrArray *descant_csv_parse(const char *text, char separator, GError **error);

/* Appends @text as one quoted cell, escaped against formula injection. */
void descant_csv_append_text(GString *line, const char *text);

/* Appends @value with "." as the decimal separator in any locale, or nothing if @value is not finite. */
void descant_csv_append_number(GString *line, double value, int decimals);
