/* Segments a rehearsal into run-throughs, and tracks the tuning of each relative to its reference. */
#pragma once

#include "analysis/ensemble/drift.h"
#include "analysis/ensemble/ensemble_tracker.h"

typedef enum {
    DESCANT_REFERENCE_INITIAL, /* the choir's first seconds */
    DESCANT_REFERENCE_GIVEN,
    DESCANT_REFERENCE_PIANO,
} DescantDriftReference;

typedef enum {
    DESCANT_DRIFT_VALID,
    DESCANT_DRIFT_TOO_SHORT,
    DESCANT_DRIFT_INCONSISTENT, /* the notes have no common tuning */
    DESCANT_DRIFT_MASKED,       /* the piano masks the singers */
} DescantDriftState;

typedef struct {
    DescantSpan span;
    GArray *points; /* (owned) (element-type DescantDriftPoint): never empty */
    DescantDriftState state;
    DescantDriftReference reference;
    float zero_cents;      /* the reference on the points' scale: a point's drift is its cents minus this */
    float reference_cents; /* the reference relative to the user's A4 */
    /* Both are NaN unless the state is DESCANT_DRIFT_VALID. */
    float drift_cents; /* mean of the last tenth of the points minus that of the first tenth */
    float end_cents;   /* the end of the curve, relative to the reference */
} DescantRunThrough;

static inline const DescantDriftPoint *descant_run_through_get_point(const DescantRunThrough *run_through,
                                                                     size_t index)
{
    return &g_array_index(run_through->points, DescantDriftPoint, index);
}

/* Returns the drift at @time_s, clamped to the ends of the curve. */
float descant_run_through_get_cents_at(const DescantRunThrough *run_through, double time_s);

/* Compares the last tenth of all points in @run_throughs (element-type DescantRunThrough) with the
 * first tenth.
 * @cents: (out): NaN unless the result is DESCANT_DRIFT_VALID. */
DescantDriftState descant_compute_overall_drift(const GArray *run_throughs, float *cents);

typedef struct DescantRunThroughTracker DescantRunThroughTracker;

/* Returns: (transfer full) */
[[nodiscard]] DescantRunThroughTracker *descant_run_through_tracker_new(void);
void descant_run_through_tracker_free(DescantRunThroughTracker *tracker);

/* @frame: with tuned MIDI pitches. */
void descant_run_through_tracker_add_frame(DescantRunThroughTracker *tracker,
                                           const DescantEnsembleFrame *frame);

/* Ends the run-through in progress. If @pitch_given, the next is measured relative to the user's A4. */
void descant_run_through_tracker_restart(DescantRunThroughTracker *tracker, bool pitch_given);

/* Returns: (transfer none) (element-type DescantRunThrough): the tracker keeps appending to it; the
 * caller may take a reference. */
GArray *descant_run_through_tracker_get_run_throughs(const DescantRunThroughTracker *tracker);
/* Returns the latest estimate of the choir's tuning relative to the user's A4. */
float descant_run_through_tracker_get_tuning_cents(const DescantRunThroughTracker *tracker);
