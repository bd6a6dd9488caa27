/* The real-time engine: a worker thread that captures and plays audio at the same time, and analyzes either
 * the microphone or the played source. All functions are called from the UI thread; none blocks on a device
 * or on disk I/O. */
#pragma once

#include "analysis/pipeline/analyzer.h"
#include "audio/downmix.h"
#include "audio/inputs.h"
#include "engine/live_block.h"

typedef enum {
    DESCANT_LIVE_IDLE,
    DESCANT_LIVE_CONNECTING,
    DESCANT_LIVE_CAPTURING,
    DESCANT_LIVE_NO_MICROPHONE, /* no input device was found; retried periodically */
    DESCANT_LIVE_INPUT_LOST,    /* the input stopped delivering samples; retried periodically */
    DESCANT_LIVE_PLAYING,
    DESCANT_LIVE_PAUSED, /* also at the end of the source */
} DescantLiveState;

typedef struct {
    DescantLiveState state;
    char input_label[128];  /* the display name of the active input */
    bool input_is_fallback; /* the requested input is unavailable, so the default is used */
    int input_rate_hz, input_channel_count;
    guint inputs_serial;     /* incremented when the input list may have changed */
    guint overrun_count;     /* the number of input overruns */
    double clock_s;          /* the total analyzed duration: the monotonic clock of the results */
    double lost_input_s;     /* the part of clock_s in gaps: overruns and disconnections */
    double output_latency_s; /* from the output queue to the loudspeaker; 0 while the output is closed */
    bool source_playing;     /* the source, or the accompaniment, is neither paused nor at its end */
    double position_s;       /* playback position in the source */
    double length_s;         /* duration of the source */
    bool cue_playing;        /* set by descant_live_play_cue() until the cue ends */
    bool input_muted;        /* the analyzer receives silence while the echo path is measured */
    bool echo_expected;      /* the analyzed input is muted or echo-canceled, which alters its timbre */
    double round_trip_s;     /* as in DescantLiveBlock */
    bool output_unavailable; /* playback is requested but no output device is available */
} DescantLiveStatus;

typedef struct DescantLive DescantLive;

/* Starts idle. Returns: (transfer full) */
[[nodiscard]] DescantLive *descant_live_new(void);
void descant_live_free(DescantLive *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantLive, descant_live_free)

/* Passes to @sink the results queued since the last call; the queue holds about 5 s. */
void descant_live_poll(DescantLive *live, const DescantSink *sink);
DescantLiveStatus descant_live_get_status(DescantLive *live);
/* Returns: (transfer full) (element-type DescantInput) */
[[nodiscard]] GPtrArray *descant_live_dup_inputs(DescantLive *live);

/* Each of the next four functions selects the analyzed signal, and stops any accompaniment unless the
 * microphone was and remains that signal. */
void descant_live_stop(DescantLive *live);
/* @input_name: (nullable): from audio/inputs.h, or nullptr for the default. @channel: as in audio/downmix.h.
 */
void descant_live_start_capture(DescantLive *live, const char *input_name, int channel);
/* Captures 1 to DESCANT_MAX_INPUT_DEVICES devices, which taps receive separately. The first is analyzed,
 * provides the clock and is described by the status. */
void descant_live_start_capture_from(DescantLive *live, const DescantInputRequest *requests,
                                     size_t request_count);
/* Analyzes @source (transfer full) in real time from @start_s, and plays it if @audible. */
void descant_live_play_source(DescantLive *live, DescantSource *source, double start_s, bool audible);

/* Plays @source (transfer full) (nullable) from @start_s without analyzing it, in place of the current
 * source. Capture continues. */
void descant_live_play_accompaniment(DescantLive *live, DescantSource *source, double start_s);

/* The next four functions control the source or the accompaniment. Resuming at the end restarts playback. */
void descant_live_set_paused(DescantLive *live, bool paused);
void descant_live_set_audible(DescantLive *live, bool audible);
void descant_live_seek(DescantLive *live, double position_s);
/* An empty @loop disables looping. */
void descant_live_set_loop(DescantLive *live, DescantSpan loop);

/* Plays @cue (transfer full) (nullable), such as a reference tone, a drone or a phrase, without analyzing
 * it. Replaces the previous cue. */
void descant_live_play_cue(DescantLive *live, DescantSource *cue);
/* With @headphones, the echo canceller is bypassed. */
void descant_live_set_headphones(DescantLive *live, bool headphones);

void descant_live_set_tuning(DescantLive *live, DescantTuning tuning);
/* Returns after the worker has stopped using the previous model. @user_model: (nullable) (transfer none) */
void descant_live_set_user_model(DescantLive *live, const DescantModel *user_model);

void descant_live_add_tap(DescantLive *live, DescantTapFunc func, void *data);
/* After this returns, @func is not called again. */
void descant_live_remove_tap(DescantLive *live, DescantTapFunc func, void *data);
