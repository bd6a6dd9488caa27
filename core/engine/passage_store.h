/* Stores the audio of a live rehearsal's passages for playback, in memory only: the last 60 s, plus at
 * most 600 s of older audio covered by the newest passages. */
#pragma once

#include "engine/rehearsal_summary.h"

typedef struct DescantPassageStore DescantPassageStore;

/* Returns: (transfer full) */
[[nodiscard]] DescantPassageStore *descant_passage_store_new(void);
void descant_passage_store_free(DescantPassageStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantPassageStore, descant_passage_store_free)

void descant_passage_store_append(DescantPassageStore *store, const float *samples, size_t count);

/* Frees old audio that @passages (element-type DescantPassage) do not cover. */
void descant_passage_store_prune(DescantPassageStore *store, const GArray *passages);

/* The retained samples within @span. Returns: (transfer full) (element-type float) */
[[nodiscard]] GArray *descant_passage_store_read(const DescantPassageStore *store, DescantSpan span);
