/* Private to playback.c and playback_sources.c. */
#pragma once

#include "audio/synth_source.h"
#include "ui/services/playback.h"
#include "ui/services/service_private.h"

struct _DescantPlayback {
    GObject parent_instance;
    DescantSettings *settings;
    DescantMessages *messages;
    DescantLive *engine;
    DescantLiveStatus status;
    guint poll_timeout_id, poll_interval_ms;
    bool has_new_results; /* since the last `updated` emission */

    DescantPlaybackSource source;
    char *path, *title;
    GStrv track_names; /* (nullable): of the last file opened */
    int track;
    DescantSpan loop;
    bool audible;
    GCancellable *file_cancellable;
    DescantSynthControl *demo_control;
};

/* Reads the engine status and emits the corresponding change signals. */
void descant_playback_refresh_status(DescantPlayback *self);

/* Opens the device and channel given by the "input-name" and "input-channel" settings. */
void descant_playback_open_input(DescantPlayback *self);
