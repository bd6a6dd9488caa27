/* Tracks a choir's tuning without the written music. Every note contributes its offset from the nearest
 * semitone, so the tuning is an angle with a period of 100 cents and is invariant to key changes. A
 * Viterbi search for the most likely slowly varying path unwraps the angle. */
#pragma once

#include <glib.h>

/* Pitches summed as weighted unit vectors, for a circular mean. Zero-initialize. */
typedef struct {
    float x, y, weight;
} DescantTuningSum;

void descant_tuning_sum_add(DescantTuningSum *tuning_sum, float midi, float weight);
void descant_tuning_sum_merge(DescantTuningSum *tuning_sum, DescantTuningSum other);
/* Returns the circular mean, unwrapped to the value nearest to @near_cents. */
float descant_tuning_sum_to_cents(DescantTuningSum tuning_sum, float near_cents);
/* The mean resultant length: 0 for uniformly spread pitches, 1 for identical tunings. */
float descant_tuning_sum_get_concentration(DescantTuningSum tuning_sum);

constexpr double DESCANT_DRIFT_STEP_S = 0.2;

/* One step of singing. Its tunings are correct up to a whole number of semitones common to all points. */
typedef struct {
    double time_s;
    float cents;     /* smoothed over several seconds in both directions */
    float raw_cents; /* of this step alone */
    float weight;
} DescantDriftPoint;

/* Returns the weighted mean of raw_cents over @count points. */
float descant_compute_mean_drift_cents(const DescantDriftPoint *points, size_t count);

typedef struct DescantDriftTracker DescantDriftTracker;

/* @points: (element-type DescantDriftPoint): empty; the tracker keeps a reference and writes the curve to
 * it. Returns: (transfer full) */
[[nodiscard]] DescantDriftTracker *descant_drift_tracker_new(GArray *points);
void descant_drift_tracker_free(DescantDriftTracker *tracker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantDriftTracker, descant_drift_tracker_free)

/* Appends a point, and may revise the last 30 s. A voice detected with probability 1 for the whole step
 * has weight 1. */
void descant_drift_tracker_add_step(DescantDriftTracker *tracker, double time_s, DescantTuningSum tuning_sum);

/* Returns the log-likelihood margin of the curve over the best path that ends a semitone away. */
float descant_drift_tracker_get_confidence(const DescantDriftTracker *tracker);
