#include "analysis/ensemble/drift.h"

#include <math.h>
#include <string.h>

#include "dsp/vector.h"

/* The states span three semitones, so that the best path can be compared with those a semitone away. */
constexpr int SEMITONE_STATES = 50;
constexpr int STATE_COUNT = 3 * SEMITONE_STATES;
constexpr int STATE_CENTS = 100 / SEMITONE_STATES;
constexpr int INITIAL_STEPS = 15;
constexpr int MAX_TRANSITION = 5;
constexpr int BACKTRACK_STEPS = 150;
constexpr int SMOOTHING_STEPS = 18;

static const float radians_per_cent = 2 * G_PI / 100;

void descant_tuning_sum_add(DescantTuningSum *tuning_sum, float midi, float weight)
{
    const float angle = 100 * radians_per_cent * (midi - floorf(midi));
    descant_tuning_sum_merge(tuning_sum,
                             (DescantTuningSum){weight * cosf(angle), weight * sinf(angle), weight});
}

void descant_tuning_sum_merge(DescantTuningSum *tuning_sum, DescantTuningSum other)
{
    *tuning_sum = (DescantTuningSum){tuning_sum->x + other.x, tuning_sum->y + other.y,
                                     tuning_sum->weight + other.weight};
}

float descant_tuning_sum_to_cents(DescantTuningSum tuning_sum, float near_cents)
{
    return near_cents + remainderf(atan2f(tuning_sum.y, tuning_sum.x) / radians_per_cent - near_cents, 100);
}

float descant_tuning_sum_get_concentration(DescantTuningSum tuning_sum)
{
    return tuning_sum.weight > 0 ? hypotf(tuning_sum.x, tuning_sum.y) / tuning_sum.weight : 0;
}

float descant_compute_mean_drift_cents(const DescantDriftPoint *points, size_t count)
{
    double sum = 0, total_weight = 0;
    for (size_t i = 0; i < count; i++) {
        sum += points[i].weight * points[i].raw_cents;
        total_weight += points[i].weight;
    }
    return (float)(sum / total_weight);
}

struct DescantDriftTracker {
    GArray *points;
    /* For the best path that ends in each state: its log-likelihood and its unwrapped tuning. */
    float log_likelihood[STATE_COUNT], path_cents[STATE_COUNT];
    DescantTuningSum unit_vectors[STATE_COUNT];
    gint8 transitions[BACKTRACK_STEPS][STATE_COUNT]; /* ring buffer of Viterbi backpointers */
};

DescantDriftTracker *descant_drift_tracker_new(GArray *points)
{
    DescantDriftTracker *tracker = g_new0(DescantDriftTracker, 1);
    tracker->points = g_array_ref(points);
    for (int state = 0; state < STATE_COUNT; state++)
        descant_tuning_sum_add(&tracker->unit_vectors[state], (float)state / SEMITONE_STATES, 1);
    return tracker;
}

void descant_drift_tracker_free(DescantDriftTracker *tracker)
{
    g_array_unref(tracker->points);
    g_free(tracker);
}

static void run_viterbi_step(DescantDriftTracker *tracker, DescantTuningSum tuning_sum, gint8 *transitions)
{
    /* Observations are down-weighted because they are correlated: a note lasts several steps, and a
     * chord's notes share their error. */
    const float observation_weight = 0.7f / sqrtf(MAX(tuning_sum.weight, 1)), transition_sigma_cents = 3;
    const float max_log_likelihood =
        tracker->log_likelihood[descant_find_max_index(tracker->log_likelihood, STATE_COUNT)];
    float log_likelihood[STATE_COUNT], path_cents[STATE_COUNT];
    for (int state = 0; state < STATE_COUNT; state++) {
        log_likelihood[state] = -INFINITY;
        for (int transition = -MAX_TRANSITION; transition <= MAX_TRANSITION; transition++) {
            const int source_state = (state - transition + STATE_COUNT) % STATE_COUNT;
            const float z_score = (float)(transition * STATE_CENTS) / transition_sigma_cents;
            const float path_log_likelihood =
                tracker->log_likelihood[source_state] - max_log_likelihood - z_score * z_score / 2;
            if (path_log_likelihood > log_likelihood[state]) {
                log_likelihood[state] = path_log_likelihood;
                path_cents[state] = tracker->path_cents[source_state] + (float)(transition * STATE_CENTS);
                transitions[state] = (gint8)transition;
            }
        }
        log_likelihood[state] += observation_weight * (tuning_sum.x * tracker->unit_vectors[state].x +
                                                       tuning_sum.y * tracker->unit_vectors[state].y);
    }
    memcpy(tracker->log_likelihood, log_likelihood, sizeof log_likelihood);
    memcpy(tracker->path_cents, path_cents, sizeof path_cents);
}

/* Shifts raw_cents by whole semitones onto the best path. Returns the index of the first changed point. */
static size_t backtrack_path(const DescantDriftTracker *tracker, DescantDriftPoint *points, size_t count)
{
    int state = (int)descant_find_max_index(tracker->log_likelihood, STATE_COUNT);
    float cents = tracker->path_cents[state];
    size_t first_changed = count - 1;
    for (size_t i = count; i-- > 0 && count - i <= BACKTRACK_STEPS;) {
        const float shift_cents = 100 * roundf((cents - points[i].raw_cents) / 100);
        points[i].raw_cents += shift_cents;
        first_changed = shift_cents != 0 ? i : first_changed;
        const int transition = (int)tracker->transitions[i % BACKTRACK_STEPS][state];
        state = (state - transition + STATE_COUNT) % STATE_COUNT;
        cents -= (float)(transition * STATE_CENTS);
    }
    return first_changed;
}

/* Local linear regression, so that the ends of the curve do not lag; the slope is regularized against
 * noise. */
static float compute_smoothed_cents(const DescantDriftPoint *points, size_t count, size_t center)
{
    constexpr double slope_regularization = 25;
    double total_weight = 0, x = 0, y = 0, xx = 0, xy = 0;
    for (size_t i = center - MIN(center, SMOOTHING_STEPS); i < MIN(center + SMOOTHING_STEPS + 1, count);
         i++) {
        const double offset = (double)i - (double)center;
        const double weight = points[i].weight * (1 - fabs(offset) / (SMOOTHING_STEPS + 1));
        total_weight += weight;
        x += weight * offset;
        y += weight * points[i].raw_cents;
        xx += weight * offset * offset;
        xy += weight * offset * points[i].raw_cents;
    }
    const double slope =
        (xy - x * y / total_weight) / (xx - x * x / total_weight + slope_regularization * total_weight);
    return (float)((y - slope * x) / total_weight);
}

/* Initially, paths a semitone apart are equally likely; only the one nearest to @cents is kept. */
static void prune_distant_paths(DescantDriftTracker *tracker, float cents)
{
    const float pruning_penalty = -1000;
    for (int state = 0; state < STATE_COUNT; state++)
        tracker->log_likelihood[state] +=
            fabsf(tracker->path_cents[state] - cents) > 50 ? pruning_penalty : 0;
}

float descant_drift_tracker_get_confidence(const DescantDriftTracker *tracker)
{
    g_return_val_if_fail(tracker != nullptr, 0);
    const size_t best_state = descant_find_max_index(tracker->log_likelihood, STATE_COUNT);
    return tracker->log_likelihood[best_state] -
           MAX(tracker->log_likelihood[(best_state + SEMITONE_STATES) % STATE_COUNT],
               tracker->log_likelihood[(best_state + STATE_COUNT - SEMITONE_STATES) % STATE_COUNT]);
}

void descant_drift_tracker_add_step(DescantDriftTracker *tracker, double time_s, DescantTuningSum tuning_sum)
{
    g_return_if_fail(tracker != nullptr);
    const DescantDriftPoint point = {.time_s = time_s,
                                     .raw_cents = descant_tuning_sum_to_cents(tuning_sum, 0),
                                     .weight = hypotf(tuning_sum.x, tuning_sum.y) + 1e-3f};
    for (int state = 0; state < STATE_COUNT && tracker->points->len == 0; state++)
        tracker->path_cents[state] =
            point.raw_cents +
            remainderf((float)(state * STATE_CENTS) - point.raw_cents, STATE_COUNT * STATE_CENTS);
    if (tracker->points->len == 0)
        prune_distant_paths(tracker, point.raw_cents);
    run_viterbi_step(tracker, tuning_sum, tracker->transitions[tracker->points->len % BACKTRACK_STEPS]);
    if (tracker->points->len == INITIAL_STEPS)
        prune_distant_paths(
            tracker, tracker->path_cents[descant_find_max_index(tracker->log_likelihood, STATE_COUNT)]);
    g_array_append_val(tracker->points, point);

    DescantDriftPoint *points = &g_array_index(tracker->points, DescantDriftPoint, 0);
    const size_t count = tracker->points->len, first_changed = backtrack_path(tracker, points, count);
    for (size_t i = first_changed - MIN(first_changed, SMOOTHING_STEPS); i < count; i++)
        points[i].cents = compute_smoothed_cents(points, count, i);
}
