/* Aggregates the frames in which a section sustains one note into blend measurements. */
#pragma once

#include "analysis/ensemble/ensemble_tracker.h"

constexpr int DESCANT_UNISON_FRAMES = 40;
constexpr int DESCANT_UNISON_CONTEXT_FRAMES = 5;

typedef struct {
    DescantSpan span;
    float spread_cents; /* the standard deviation of the singers' pitches */
    float ring_db;      /* the singing power ratio */
} DescantBlend;

/* Zero-initialize; the fields are private. */
typedef struct {
    DescantEnsembleFrame recent_frames[DESCANT_UNISON_CONTEXT_FRAMES];
    gint64 first_frame, last_frame;
    size_t frame_count, polyphonic_frames, beat_count;
    float beat_cents[DESCANT_UNISON_FRAMES * DESCANT_BLEND_HARMONICS], ring_db[DESCANT_UNISON_FRAMES];
} DescantUnisonTracker;

/* Returns whether @frame completes a measurement, and if so sets @blend. */
bool descant_unison_tracker_add_frame(DescantUnisonTracker *tracker, const DescantEnsembleFrame *frame,
                                      DescantBlend *blend);
