/* A cache of one singer's parsed records, to avoid parsing thousands at each start. All of its data is
 * derived, so no call fails: a corrupt database is rebuilt, and an unusable one is ignored. */
#pragma once

#include "library/take.h"

#define DESCANT_INDEX_NAME "index.sqlite"

typedef struct DescantIndex DescantIndex;

/* Returns: (transfer full) */
[[nodiscard]] DescantIndex *descant_index_open(const char *singer_directory);

/* Populates the newly created @take if a row matches its id and change_stamp. */
bool descant_index_lookup(DescantIndex *index, DescantTake *take);
void descant_index_insert(DescantIndex *index, const DescantTake *take);

/* Deletes the rows that were neither looked up nor inserted, commits, and frees @index. */
void descant_index_close(DescantIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantIndex, descant_index_close)
