/* Locates the table in a list of recordings exported by any spreadsheet application. */
#pragma once

#include <glib.h>

typedef bool (*DescantHeaderFunc)(char *const *cells, void *data);

/* Tries each separator until a row, possibly below a title, satisfies @is_header, and sets @header_row to
 * its index. Cells are stripped of whitespace. Fails with @missing_header_message if no row does. Returns:
 * (transfer full) (nullable) (element-type GStrv) */
[[nodiscard]] GPtrArray *descant_find_table(const char *text, DescantHeaderFunc is_header, void *data,
                                            const char *missing_header_message, guint *header_row,
                                            GError **error);
