/* The units in which audio passes between the stream threads and the engine. */
#pragma once

#include "audio/downmix.h"
#include "dsp/units.h"

constexpr int DESCANT_TRANSFERS_PER_S = 100;
constexpr int DESCANT_OUTPUT_BLOCK_SAMPLES = DESCANT_RATE_HZ / DESCANT_TRANSFERS_PER_S;
/* One transfer, with room for the samples that a resampler releases late. */
constexpr int DESCANT_MAX_INPUT_BLOCK_SAMPLES = 1024;

/* Locates one read from a device, or one write to it, in the stream and in time. */
typedef struct {
    size_t sample_count;     /* per channel */
    size_t gap_sample_count; /* dropped immediately before this transfer because a ring buffer was full */
    /* The stream started, or the device overran or underran: an interval of unknown length precedes. */
    bool is_discontinuous;
    /* The monotonic time at which the last sample was captured or will be played. Scheduling delays make
     * this estimate late. */
    gint64 end_time_us;
} DescantTransfer;

/* Captured audio at DESCANT_RATE_HZ. */
typedef struct {
    DescantTransfer transfer;
    int channel_count;
    float mono[DESCANT_MAX_INPUT_BLOCK_SAMPLES];
    float channels[DESCANT_MAX_CHANNELS][DESCANT_MAX_INPUT_BLOCK_SAMPLES];
} DescantInputBlock;

typedef struct {
    float samples[DESCANT_OUTPUT_BLOCK_SAMPLES];
    double source_position_s; /* of the first sample; NAN if no source is playing */
} DescantOutputBlock;
