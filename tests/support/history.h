/* Synthetic practice history, and test accessors for a library's takes. */
#pragma once

#include "library/library.h"

/* Opens and loads a library. @directory: (nullable): nullptr for the test's XDG directory. Returns: (transfer
 * full) */
DescantLibrary *test_library_open(const char *directory);

/* Appends the message of each emission of @signal as a line. Returns: (transfer none) */
GString *test_collect_messages(DescantLibrary *library, const char *signal);

guint test_count_takes(DescantLibrary *library);
/* Returns: (transfer none) */
DescantTake *test_get_take(DescantLibrary *library, guint position);
/* Fails the test unless a take has @id. Returns: (transfer none) */
DescantTake *test_find_take(DescantLibrary *library, const char *id);

/* Writes @take_count results for the current singer over the last @day_count days, alternating
 * "major-scale" and "long-tone". Tuning error falls from 28 to 12 cents, the other metrics have only
 * noise, and the microphone changes at the midpoint. */
void test_write_history(DescantLibrary *library, guint take_count, guint day_count);

/* Returns: (transfer full) (element-type float): a 4 s ascending major scale from C4. */
[[nodiscard]] GArray *test_synthesize_scale(void);

/* Simulates a full disk by setting RLIMIT_FSIZE to @max_bytes. 0 removes the limit. */
void test_limit_file_size(size_t max_bytes);
