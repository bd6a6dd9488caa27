/* Lists a singer's takes. The files are authoritative; the index only avoids parsing unchanged records. */
#pragma once

#include "library/take.h"

/* Sorted newest first. Audio without a record is repaired and given one; audio that is still being written
 * is skipped. Returns: (transfer full) (nullable) (element-type DescantTake) */
[[nodiscard]] GPtrArray *descant_list_takes(const char *singer_directory, GError **error);

/* Compares two DescantTake **. */
int descant_take_compare_newest_first(const void *first, const void *second);
