#include "analysis/ensemble/run_through.h"

#include "dsp/vector.h"
#include "music/note_names.h"

constexpr int STEP_FRAMES = 5;
/* Single vowels in speech can be classified as sung, so singing requires PHRASE_STEPS steps. */
constexpr int PHRASE_STEPS = 7;
constexpr int PHRASE_GAP_STEPS = 2;
constexpr int INITIAL_STEPS = 15;
constexpr int MIN_STEPS = 15;

constexpr double max_pause_s = 5;
constexpr double max_interlude_s = 20;
constexpr double reverberation_s = 1;
constexpr double piano_timeout_s = 15;
constexpr double given_pitch_timeout_s = 45;
constexpr float min_sung_probability = 0.65f;
constexpr float min_piano_weight = 1.5f;

typedef struct {
    double time_s;
    DescantTuningSum sung, piano;
    size_t sung_frames;
    float notes[STEP_FRAMES * DESCANT_ENSEMBLE_PITCHES];
    size_t note_count;
} Step;

/* State of the run-through in progress. */
typedef struct {
    DescantDriftTracker *drift_tracker; /* (nullable): nullptr between run-throughs */
    DescantTuningSum piano;             /* solo piano, before or during the run-through */
    DescantTuningSum accompaniment;
    DescantTuningSum residual; /* the singers' pitches relative to the curve */
    float key_profile[12];     /* histogram of sung pitch classes, on the points' scale */
    bool pitch_given;
} RunThroughState;

struct DescantRunThroughTracker {
    GArray *run_throughs;
    Step step, phrase[PHRASE_STEPS];
    size_t phrase_steps;
    double now_s, last_sung_step_s, last_singing_s, last_piano_s,
        last_given_pitch_s; /* time of the latest occurrence of each */
    RunThroughState current;
    float tuning_cents, initial_reference_cents;
    float last_end_cents, last_key_profile[12]; /* of the previous run-through, in tuned MIDI pitch */
};

float descant_run_through_get_cents_at(const DescantRunThrough *run_through, double time_s)
{
    g_return_val_if_fail(run_through != nullptr, 0);
    size_t low = 0, high = run_through->points->len - 1;
    while (low < high) {
        const size_t middle = (low + high + 1) / 2;
        if (descant_run_through_get_point(run_through, middle)->time_s <= time_s)
            low = middle;
        else
            high = middle - 1;
    }
    return descant_run_through_get_point(run_through, low)->cents - run_through->zero_cents;
}

DescantDriftState descant_compute_overall_drift(const GArray *run_throughs, float *cents)
{
    g_return_val_if_fail(run_throughs != nullptr, 0);
    g_autoptr(GArray) valid_points = g_array_new(FALSE, FALSE, sizeof(DescantDriftPoint));
    DescantDriftState state = DESCANT_DRIFT_TOO_SHORT;
    guint rejected_count = 0;
    for (guint r = 0; r < run_throughs->len; r++) {
        const DescantRunThrough *run_through = &g_array_index(run_throughs, DescantRunThrough, r);
        state = MAX(state, run_through->state);
        rejected_count += run_through->state > DESCANT_DRIFT_TOO_SHORT ? run_through->points->len : 0;
        for (guint i = 0; i < run_through->points->len && run_through->state == DESCANT_DRIFT_VALID; i++) {
            DescantDriftPoint point = *descant_run_through_get_point(run_through, i);
            point.raw_cents += run_through->reference_cents - run_through->zero_cents;
            g_array_append_val(valid_points, point);
        }
    }
    *cents = NAN;
    if (valid_points->len <= rejected_count)
        return state;
    const DescantDriftPoint *points = &g_array_index(valid_points, DescantDriftPoint, 0);
    const size_t decile_count = (valid_points->len + 5) / 10;
    *cents = descant_compute_mean_drift_cents(points + valid_points->len - decile_count, decile_count) -
             descant_compute_mean_drift_cents(points, decile_count);
    return DESCANT_DRIFT_VALID;
}

static void clear_run_through(void *run_through)
{
    g_array_unref(((DescantRunThrough *)run_through)->points);
}

DescantRunThroughTracker *descant_run_through_tracker_new(void)
{
    DescantRunThroughTracker *tracker = g_new0(DescantRunThroughTracker, 1);
    tracker->run_throughs = g_array_new(FALSE, FALSE, sizeof(DescantRunThrough));
    g_array_set_clear_func(tracker->run_throughs, clear_run_through);
    tracker->last_sung_step_s = tracker->last_singing_s = tracker->last_piano_s =
        tracker->last_given_pitch_s = -INFINITY;
    return tracker;
}

void descant_run_through_tracker_free(DescantRunThroughTracker *tracker)
{

    g_clear_pointer(&tracker->current.drift_tracker, descant_drift_tracker_free);
    g_array_unref(tracker->run_throughs);
    g_free(tracker);
}

GArray *descant_run_through_tracker_get_run_throughs(const DescantRunThroughTracker *tracker)
{
    g_return_val_if_fail(tracker != nullptr, nullptr);
    return tracker->run_throughs;
}

float descant_run_through_tracker_get_tuning_cents(const DescantRunThroughTracker *tracker)
{
    g_return_val_if_fail(tracker != nullptr, 0);
    return tracker->tuning_cents;
}

static DescantRunThrough *get_last_run_through(const DescantRunThroughTracker *tracker)
{
    return &g_array_index(tracker->run_throughs, DescantRunThrough, tracker->run_throughs->len - 1);
}

static bool is_piano(DescantTuningSum tuning_sum, float min_weight)
{
    return tuning_sum.weight >= min_weight && descant_tuning_sum_get_concentration(tuning_sum) > 0.6f;
}

static bool is_accompanied(const RunThroughState *current)
{
    return is_piano(current->accompaniment, 0.03f * current->residual.weight + min_piano_weight);
}

/* Returns the cosine similarity to the previous run-through's key profile, if the points are @shift_cents
 * low. */
static float compute_key_similarity(const DescantRunThroughTracker *tracker, float shift_cents)
{
    const float *current_profile = tracker->current.key_profile,
                *previous_profile = tracker->last_key_profile;
    float product = 0;
    for (int i = 0; i < 12; i++)
        product += current_profile[i] *
                   previous_profile[descant_semitones_to_pitch_class(i - (int)lroundf(shift_cents / 100))];
    return product / sqrtf(descant_compute_dot_product(current_profile, current_profile, 12) *
                               descant_compute_dot_product(previous_profile, previous_profile, 12) +
                           1e-6f);
}

/* Returns the whole semitones to add to the points, in cents. Without a given pitch, a choir either
 * returns to its initial tuning or continues from its drifted tuning; if those are a semitone apart, the
 * key profile selects one. */
static float choose_shift_cents(const DescantRunThroughTracker *tracker, float start_cents)
{
    const float reference_candidates[] = {tracker->initial_reference_cents, tracker->last_end_cents},
                cents_per_similarity = 50;
    float best_shift = 0, best_objective = -INFINITY;
    for (size_t i = 0; i < G_N_ELEMENTS(reference_candidates); i++) {
        const float shift = 100 * roundf((reference_candidates[i] - start_cents) / 100);
        const float objective = cents_per_similarity * compute_key_similarity(tracker, shift) -
                                fabsf(start_cents + shift - reference_candidates[i]);
        best_shift = objective > best_objective ? shift : best_shift;
        best_objective = MAX(best_objective, objective);
    }
    return best_shift;
}

static DescantDriftState classify_drift_state(const RunThroughState *current,
                                              const DescantRunThrough *run_through)
{
    if (run_through->points->len < MIN_STEPS)
        return DESCANT_DRIFT_TOO_SHORT;
    /* Piano misclassified as singing can bias the curve until its semitone unwrapping is wrong. */
    const float confidence = descant_drift_tracker_get_confidence(current->drift_tracker);
    const float piano_fraction = current->accompaniment.weight / current->residual.weight;
    if (is_accompanied(current) && (piano_fraction > 1.3f || confidence < 4 + 3 * piano_fraction))
        return DESCANT_DRIFT_MASKED;
    const bool is_consistent = confidence > 1 && current->residual.x > 0.2f * current->residual.weight;
    return is_consistent ? DESCANT_DRIFT_VALID : DESCANT_DRIFT_INCONSISTENT;
}

static void update_run_through(DescantRunThroughTracker *tracker)
{
    const RunThroughState *current = &tracker->current;
    DescantRunThrough *run_through = get_last_run_through(tracker);
    const DescantDriftPoint *points = descant_run_through_get_point(run_through, 0);
    const size_t count = run_through->points->len, decile_count = MAX((count + 5) / 10, 1);
    const float start_cents = descant_compute_mean_drift_cents(points, MIN(count, INITIAL_STEPS));
    const bool has_solo_piano = is_piano(current->piano, min_piano_weight);
    if (has_solo_piano || is_accompanied(current)) {
        run_through->reference = DESCANT_REFERENCE_PIANO;
        run_through->reference_cents =
            descant_tuning_sum_to_cents(has_solo_piano ? current->piano : current->accompaniment, 0);
    } else {
        run_through->reference = current->pitch_given ? DESCANT_REFERENCE_GIVEN : DESCANT_REFERENCE_INITIAL;
        run_through->reference_cents =
            current->pitch_given ? 0 : start_cents + choose_shift_cents(tracker, start_cents);
    }
    run_through->zero_cents = start_cents + remainderf(run_through->reference_cents - start_cents, 100);
    run_through->span.end_s = points[count - 1].time_s + DESCANT_DRIFT_STEP_S / 2;
    tracker->tuning_cents = points[count - 1].cents - run_through->zero_cents + run_through->reference_cents;

    run_through->state = classify_drift_state(current, run_through);
    run_through->drift_cents = run_through->end_cents = NAN;
    if (run_through->state == DESCANT_DRIFT_VALID) {
        run_through->drift_cents =
            descant_compute_mean_drift_cents(points + count - decile_count, decile_count) -
            descant_compute_mean_drift_cents(points, decile_count);
        run_through->end_cents = points[count - 1].cents - run_through->zero_cents;
    }
}

static void add_sung_step(DescantRunThroughTracker *tracker, const Step *step)
{
    RunThroughState *current = &tracker->current;
    if (!current->drift_tracker) {
        const DescantRunThrough run_through = {
            .span.start_s = MAX(step->time_s - DESCANT_DRIFT_STEP_S / 2, 0),
            .points = g_array_new(FALSE, FALSE, sizeof(DescantDriftPoint))};
        g_array_append_val(tracker->run_throughs, run_through);
        current->drift_tracker = descant_drift_tracker_new(run_through.points);
        current->pitch_given = step->time_s - tracker->last_given_pitch_s < given_pitch_timeout_s;
        tracker->last_given_pitch_s = -INFINITY;
    }
    descant_drift_tracker_add_step(current->drift_tracker, step->time_s, step->sung);
    const DescantRunThrough *run_through = get_last_run_through(tracker);
    const float tuning =
        descant_run_through_get_point(run_through, run_through->points->len - 1)->cents / 100;
    for (size_t i = 0; i < step->note_count; i++)
        current->key_profile[descant_semitones_to_pitch_class((int)lroundf(step->notes[i] - tuning))]++;
    const float concentration = descant_tuning_sum_get_concentration(step->sung);
    descant_tuning_sum_add(&current->residual, descant_tuning_sum_to_cents(step->sung, 0) / 100 - tuning,
                           concentration * step->sung.weight);
    current->residual.weight += (1 - concentration) * step->sung.weight;
    descant_tuning_sum_merge(&current->accompaniment, step->piano);
    tracker->last_singing_s = step->time_s;
    update_run_through(tracker);
}

static void end_run_through(DescantRunThroughTracker *tracker)
{
    const DescantRunThrough *run_through = get_last_run_through(tracker);
    if (run_through->state == DESCANT_DRIFT_VALID) {
        const int shift = (int)lroundf((run_through->reference_cents - run_through->zero_cents) / 100);
        for (int i = 0; i < 12; i++)
            tracker->last_key_profile[descant_semitones_to_pitch_class(i - shift)] =
                tracker->current.key_profile[i];
        tracker->last_end_cents = tracker->tuning_cents;
        if (run_through->reference != DESCANT_REFERENCE_INITIAL || tracker->run_throughs->len == 1)
            tracker->initial_reference_cents = run_through->reference_cents;
    }
    descant_drift_tracker_free(tracker->current.drift_tracker);
    /* Piano after the last singing may be the reference for the next run-through. */
    const bool has_later_piano = tracker->last_piano_s > tracker->last_singing_s;
    tracker->current =
        (RunThroughState){.piano = has_later_piano ? tracker->current.piano : (DescantTuningSum){}};
}

void descant_run_through_tracker_restart(DescantRunThroughTracker *tracker, bool pitch_given)
{
    g_return_if_fail(tracker != nullptr);
    if (tracker->current.drift_tracker)
        end_run_through(tracker);
    tracker->phrase_steps = 0;
    if (pitch_given) {
        tracker->current.piano = (DescantTuningSum){};
        tracker->last_given_pitch_s = tracker->now_s;
        tracker->tuning_cents = 0;
    }
}

static void process_step(DescantRunThroughTracker *tracker, const Step *step)
{
    const double now_s = step->time_s;
    if (2 * step->sung_frames > STEP_FRAMES) {
        if (now_s - tracker->last_sung_step_s > (PHRASE_GAP_STEPS + 1.5) * DESCANT_DRIFT_STEP_S)
            tracker->phrase_steps = 0;
        tracker->last_sung_step_s = now_s;
        if (tracker->phrase_steps == PHRASE_STEPS) {
            add_sung_step(tracker, step);
            return;
        }
        tracker->phrase[tracker->phrase_steps++] = *step;
        for (size_t i = 0; i < PHRASE_STEPS && tracker->phrase_steps == PHRASE_STEPS; i++)
            add_sung_step(tracker, &tracker->phrase[i]);
        return;
    }

    /* The choir's reverberation decays like a piano note. */
    if (step->piano.weight > 0.3f && now_s - tracker->last_singing_s > reverberation_s) {
        descant_tuning_sum_merge(&tracker->current.piano, step->piano);
        tracker->last_piano_s = now_s;
        /* Solo piano is sometimes misclassified as singing; adding the remaining piano to the
         * accompaniment exposes that. */
        if (tracker->current.drift_tracker)
            descant_tuning_sum_merge(&tracker->current.accompaniment, step->piano);
    }
    if (!tracker->current.drift_tracker && now_s - tracker->last_piano_s > piano_timeout_s)
        tracker->current.piano = (DescantTuningSum){};
    if (tracker->current.drift_tracker &&
        (now_s - MAX(tracker->last_singing_s, tracker->last_piano_s) > max_pause_s ||
         now_s - tracker->last_singing_s > max_interlude_s))
        end_run_through(tracker);
}

void descant_run_through_tracker_add_frame(DescantRunThroughTracker *tracker,
                                           const DescantEnsembleFrame *frame)
{
    g_return_if_fail(tracker != nullptr && frame != nullptr);
    Step *step = &tracker->step;
    bool sung = false;
    for (const DescantEnsemblePitch *pitch = frame->pitches; pitch < frame->pitches + frame->count; pitch++) {
        if (descant_pitch_is_sung(pitch)) {
            /* A note that the piano doubles is detected between the two pitches. */
            const float weight =
                pitch->sung * pitch->sung * (0.5f + 0.5f * pitch->accuracy) * (1 - 0.8f * pitch->struck);
            descant_tuning_sum_add(&step->sung, pitch->midi, weight / STEP_FRAMES);
            step->notes[step->note_count++] = pitch->midi;
            sung |= pitch->sung > min_sung_probability;
        } else if (pitch->struck > 0.8f && pitch->sung < 0.2f) {
            descant_tuning_sum_add(&step->piano, pitch->midi, pitch->accuracy / STEP_FRAMES);
        }
    }
    step->sung_frames += sung;
    tracker->now_s = (double)frame->index * DESCANT_ENSEMBLE_STEP_S;
    if (frame->index % STEP_FRAMES == STEP_FRAMES - 1) {
        step->time_s = tracker->now_s - (STEP_FRAMES - 1) * DESCANT_ENSEMBLE_STEP_S / 2;
        process_step(tracker, step);
        *step = (Step){};
    }
}
