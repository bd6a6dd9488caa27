/* One sung note. */
#pragma once

#include "analysis/analysis_frame.h"

/* A metric that cannot be measured is NaN. */
typedef struct {
    double start_s, end_s;
    float midi;                      /* the center pitch, with vibrato removed */
    float unsteadiness_cents;        /* standard deviation of the center line about its linear trend */
    float scoop_cents;               /* initial offset below the center; negative if above */
    float fall_cents;                /* final offset below the center; negative if above */
    float drift_cents;               /* the center line's change from start to end */
    float vibrato_hz, vibrato_cents; /* the extent is half of peak-to-peak; both are NaN without vibrato */
    float vibrato_regularity;        /* 0 to 1 */
    float level_db, hnr_db, ring_db;
    float formant_hz[DESCANT_FORMANT_COUNT];
    bool is_rejected; /* the gate classified most of it as speech, an instrument or noise */
} DescantSungNote;

typedef void (*DescantSungNoteFunc)(void *data, const DescantSungNote *note);
