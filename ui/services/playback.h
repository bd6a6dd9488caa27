/* Owns the engine: its audio source, transport controls and status.
 *
 * Signals:
 * - poll (returns gboolean): for DescantResults, which drains the engine and returns whether a frame arrived
 * - updated: after each batch of results and each position change; queue redraws here
 * - status-changed: any status field except the clock and the position changed
 * - source-changed, loop-changed
 * Property: audible. */
#pragma once

#include "engine/live.h"
#include "ui/services/messages.h"
#include "ui/services/settings.h"
#include "ui/services/shutdown.h"

#define DESCANT_TYPE_PLAYBACK (descant_playback_get_type())
G_DECLARE_FINAL_TYPE(DescantPlayback, descant_playback, DESCANT, PLAYBACK, GObject)

/* Starts idle. Returns: (transfer full) */
[[nodiscard]] DescantPlayback *descant_playback_new(DescantSettings *settings, DescantMessages *messages,
                                                    DescantShutdown *shutdown);

/* For cues and taps; change the source, the position and the loop through @self. Returns: (transfer none) */
DescantLive *descant_playback_get_engine(DescantPlayback *self);
/* The status at the last poll. Returns: (transfer none) */
const DescantLiveStatus *descant_playback_get_status(DescantPlayback *self);
/* Polls the engine without waiting for the next timeout. */
void descant_playback_poll_engine(DescantPlayback *self);

typedef enum {
    DESCANT_PLAYBACK_SOURCE_MICROPHONE,
    DESCANT_PLAYBACK_SOURCE_FILE,
    DESCANT_PLAYBACK_SOURCE_DEMO,
    DESCANT_PLAYBACK_SOURCE_OTHER,
} DescantPlaybackSource;

/* Switches the source to the microphone. A no-op if capture is already active. */
void descant_playback_start_capture(DescantPlayback *self);
/* The channel that the user selected, or DESCANT_ANY_CHANNEL. */
int descant_playback_get_input_channel(DescantPlayback *self);

/* Opens @path asynchronously, unless it is already open, and plays from the start of @span; repeats @span
 * if @looped. Errors are shown as a toast. @title: (nullable): defaults to the file name. */
void descant_playback_play_file(DescantPlayback *self, const char *path, const char *title, DescantSpan span,
                                bool looped);
/* Calls descant_playback_play_file() at position 0, without a loop. */
void descant_playback_open_file(DescantPlayback *self, const char *path, const char *title);

/* As descant_decoder_get_track_names(). @track: (out): the track that is open.
 * Returns: (transfer none) (nullable): nullptr unless a file is open. */
const char *const *descant_playback_get_track_names(DescantPlayback *self, int *track);
/* Reopens the file with its zero-based audio @track. */
void descant_playback_select_track(DescantPlayback *self, int track);

void descant_playback_play_demo(DescantPlayback *self);
/* @singers_formant: 0 to 1. */
void descant_playback_set_demo_singers_formant(DescantPlayback *self, double singers_formant);

/* Plays and analyzes any other @source (transfer full). */
void descant_playback_play_source(DescantPlayback *self, DescantSource *source, const char *title,
                                  double start_s);

DescantPlaybackSource descant_playback_get_source(DescantPlayback *self);
/* nullptr unless a file is open. Returns: (transfer none) (nullable) */
const char *descant_playback_get_path(DescantPlayback *self);
/* Plain text; nullptr for the microphone. Returns: (transfer none) (nullable) */
const char *descant_playback_get_title(DescantPlayback *self);

typedef struct {
    const char *path;
    const char *title; /* (nullable): defaults to the file name */
} DescantTitledPath;

/* The result's path is nullptr if no file is open. Valid until the source changes. */
DescantTitledPath descant_playback_get_recording(DescantPlayback *self);

void descant_playback_set_paused(DescantPlayback *self, bool paused);
void descant_playback_seek(DescantPlayback *self, double position_s);
/* An empty @loop disables looping. */
void descant_playback_set_loop(DescantPlayback *self, DescantSpan loop);
DescantSpan descant_playback_get_loop(DescantPlayback *self);
