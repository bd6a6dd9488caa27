/* The state that the public functions in live.c share with the worker thread in live_worker.c. */
#pragma once

#include <pthread.h>

#include "dsp/echo_canceller.h"
#include "engine/capture_aligner.h"
#include "engine/live.h"
#include "engine/queued_analyzer.h"
#include "engine/transport.h"

typedef enum {
    ANALYZE_NOTHING,
    ANALYZE_INPUT,
    ANALYZE_SOURCE
} AnalysisMode;

/* The state requested by the UI thread. */
typedef struct {
    AnalysisMode mode;
    size_t input_count;
    bool quit, headphones;
    DescantTransportControls controls;
    DescantTuning tuning;
    /* One-shot requests, cleared when the worker consumes them. */
    bool restart_pending, source_pending, cue_pending, seek_pending;
    DescantSource *source, *cue; /* (owned) (nullable) */
    double position_s;
} WorkerRequest;

/* The state published by the worker. */
typedef struct {
    double clock_s, lost_input_s, position_s, length_s, round_trip_s;
    bool has_source, ended, cue_playing;
    DescantEchoMode echo_mode;
} WorkerStatus;

typedef struct {
    DescantTapFunc func;
    void *data;
} Tap;

struct DescantLive {
    DescantDevices *devices;
    pthread_t thread;

    pthread_mutex_t lock; /* held only to copy the next two fields */
    WorkerRequest request;
    WorkerStatus worker_status;

    pthread_mutex_t analyzer_lock; /* held while one block is analyzed */
    DescantQueuedAnalyzer *analyzer;
    GArray *taps; /* (element-type Tap) */
};

/* The worker thread's function. @data: (type DescantLive) */
void *descant_live_run_worker(void *data);
