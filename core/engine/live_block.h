/* The unit of audio that the live engine passes to the analyzer and to taps. */
#pragma once

#include <glib.h>

/* One input device's part of a block. */
typedef struct {
    int channel_count;            /* 0 until the device has delivered samples */
    const float *const *channels; /* one array per channel, in the device's order */
    size_t missing_sample_count;  /* samples that the device did not deliver, which are zero */
} DescantBlockInput;

/* Every array but analyzed has sample_count samples at DESCANT_RATE_HZ, and is valid only during the tap's
 * call. */
typedef struct {
    gint64 first_sample_index; /* on the engine's clock, which is also the clock of the results */
    size_t sample_count;
    size_t gap_sample_count; /* input lost immediately before this block; counted in first_sample_index */
    const float *mono;       /* as captured, including any echo; or the analyzed source */
    /* The echo reference: the mix that was output while this block was captured. It leads its echo by a delay
     * that is constant between device underruns and realignments. */
    const float *playback;
    /* That delay as measured from the audio, or NAN if there is no measurement, as on headphones. Singing in
     * time with playback is captured this much later. */
    double round_trip_s;
    /* The input of the analyzer: mono without the echo. It has its own length, since it lags mono by 6 to
     * 10 ms during playback on loudspeakers. Consecutive blocks are contiguous. */
    const float *analyzed;
    size_t analyzed_sample_count;
    double source_position_s; /* of the first sample of playback; NAN if no source is playing */
    /* In the order of the capture request, so mono derives from inputs[0]. Empty if a source is analyzed. */
    const DescantBlockInput *inputs;
    size_t input_count;
} DescantLiveBlock;

/* Called on the worker thread for each block, before it is analyzed; must not block. */
typedef void (*DescantTapFunc)(void *data, const DescantLiveBlock *block);
