/* The analysis results for each 10 ms hop. */
#pragma once

#include <glib.h>

constexpr int DESCANT_FRAMES_PER_S = 100;
constexpr int DESCANT_FORMANT_COUNT = 3;

/* The fields of a disabled stage are 0. */
typedef struct {
    gint64 index; /* its window is centered on index / DESCANT_FRAMES_PER_S seconds */

    /* Always set. */
    float level_db;         /* RMS over 20 ms below 8 kHz, in dBFS */
    float clipped_fraction; /* of its samples */

    /* DESCANT_STAGE_PITCH */
    float f0_hz;             /* 0 if unvoiced */
    float voicing;           /* 0 to 1: the probability that the frame has a pitch */
    float periodicity;       /* 0 to 1: the fraction of the power that is periodic at @f0_hz */
    float provisional_f0_hz; /* low-latency estimate for the newest samples, for display; later frames may
                                revise it */

    /* DESCANT_STAGE_METRICS; NaN if not measurable */
    float center_hz; /* the pitch with vibrato removed by a causal filter; 0 if @f0_hz is 0 */
    float hnr_db;    /* harmonics-to-noise ratio */
    float ring_db;   /* singing power ratio */
    float formant_hz[DESCANT_FORMANT_COUNT];

    /* DESCANT_STAGE_GATE; set DESCANT_GATE_DELAY_FRAMES later */
    bool sung;
} DescantAnalysisFrame;

static inline double descant_frame_index_to_seconds(gint64 index)
{
    return (double)index / DESCANT_FRAMES_PER_S;
}

/* Frames @first to @first + @count - 1. */
typedef struct {
    gint64 first;
    size_t count;
} DescantFrameRange;

typedef struct {
    double start_s, end_s;
} DescantSpan;
