/* Buffers the last DESCANT_RECENT_S of input in memory and, on request, writes subsequent input as a take.
 * Main thread only, except descant_recorder_push_block(); only finishing and freeing block on disk I/O. */
#pragma once

#include "engine/live_block.h"
#include "library/take.h"

constexpr int DESCANT_RECENT_S = 30;

typedef struct DescantRecorder DescantRecorder;

/* Called in the caller's main context after a take is written. @saved_s is 0 if there were no samples.
 * @error: (nullable): why the take ended early or is incomplete. */
typedef void (*DescantRecordedFunc)(void *data, double saved_s, const GError *error);

/* Returns: (transfer full) */
[[nodiscard]] DescantRecorder *descant_recorder_new(DescantRecordedFunc on_recorded, void *data);
/* Finishes any take in progress. The tap must have been removed. */
void descant_recorder_free(DescantRecorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantRecorder, descant_recorder_free)

/* A DescantTapFunc for a single producer thread. Only copies the inputs' channels, up to
 * DESCANT_MAX_CHANNELS. */
void descant_recorder_push_block(void *recorder, const DescantLiveBlock *block);

/* The channel that later takes name as the one to analyze, or DESCANT_ANY_CHANNEL. */
void descant_recorder_select_channel(DescantRecorder *recorder, int channel);

/* Copies @take, which must not exist on disk yet. */
void descant_recorder_start(DescantRecorder *recorder, const DescantTake *take);
/* Ends the take at the current write position. */
void descant_recorder_stop(DescantRecorder *recorder);
/* Stops, and blocks until the callback has run for every take. */
void descant_recorder_finish(DescantRecorder *recorder);

bool descant_recorder_is_recording(const DescantRecorder *recorder);
/* Duration of the take in progress, or 0. */
double descant_recorder_get_duration_s(const DescantRecorder *recorder);

/* Saves up to the last DESCANT_RECENT_S of input as a copy of @take, and then calls the callback. Returns
 * false if there has been no input. Does not affect a take in progress. */
bool descant_recorder_save_recent(DescantRecorder *recorder, const DescantTake *take);
/* Excludes all input so far from descant_recorder_save_recent(). Does not affect a take in progress. */
void descant_recorder_clear_recent(DescantRecorder *recorder);
