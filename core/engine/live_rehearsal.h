/* Rehearsal analysis of a DescantLive's input, used from the same single thread. The worker runs
 * DESCANT_STAGE_ENSEMBLE; polling only accumulates its results. */
#pragma once

#include "engine/live.h"
#include "engine/passage_store.h"
#include "engine/rehearsal.h"

typedef struct DescantLiveRehearsal DescantLiveRehearsal;

/* @live must outlive the result. Capturing is initially disabled. Returns: (transfer full) */
[[nodiscard]] DescantLiveRehearsal *descant_live_rehearsal_new(DescantLive *live, double a4_hz);
void descant_live_rehearsal_free(DescantLiveRehearsal *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantLiveRehearsal, descant_live_rehearsal_free)

/* Disabling @capturing stops the rehearsal's clock and ends the current run-through. */
void descant_live_rehearsal_set_capturing(DescantLiveRehearsal *self, bool capturing);

/* Adds the queued results to the rehearsal. Returns whether its duration has increased. */
bool descant_live_rehearsal_poll(DescantLiveRehearsal *self);

/* Returns: (transfer none) */
DescantRehearsal *descant_live_rehearsal_get_rehearsal(const DescantLiveRehearsal *self);
DescantPassageStore *descant_live_rehearsal_get_store(const DescantLiveRehearsal *self);
