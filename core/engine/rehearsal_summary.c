#include "engine/rehearsal_summary.h"

#include "dsp/samples.h"
#include "dsp/vector.h"

constexpr int SHIFT_WINDOW_POINTS = 30;
constexpr int MAX_SHIFT_POINTS = 75;
constexpr int MAX_CHORDS_PER_RUN_THROUGH = 5;
constexpr int MAX_BLENDS_PER_RUN_THROUGH = 3;

constexpr float min_shift_cents = 16;
constexpr float min_chord_error_cents = 20;
constexpr double min_chord_duration_s = 0.9;

static void clear_run_through(void *run_through)
{
    g_array_unref(((DescantRunThrough *)run_through)->points);
}

DescantRehearsalSummary *descant_rehearsal_summary_copy(const DescantRehearsalSummary *summary)
{
    g_return_val_if_fail(summary != nullptr, nullptr);
    DescantRehearsalSummary *copy = g_new(DescantRehearsalSummary, 1);
    *copy = (DescantRehearsalSummary){summary->duration_s, g_array_copy(summary->run_throughs),
                                      g_array_copy(summary->chords), g_array_copy(summary->blends),
                                      g_array_copy(summary->markers)};
    g_array_set_clear_func(copy->run_throughs, clear_run_through);
    for (guint i = 0; i < copy->run_throughs->len; i++) {
        DescantRunThrough *run_through = &g_array_index(copy->run_throughs, DescantRunThrough, i);
        run_through->points = g_array_copy(run_through->points);
    }
    return copy;
}

void descant_rehearsal_summary_free(DescantRehearsalSummary *summary)
{
    g_array_unref(summary->run_throughs);
    g_array_unref(summary->chords);
    g_array_unref(summary->blends);
    g_array_unref(summary->markers);
    g_free(summary);
}

/* The number of @items that start at or before @time_s. Each element's first member is its start time, a
 * double. */
static guint find_upper_bound(GArray *items, double time_s)
{
    const size_t size = g_array_get_element_size(items);
    guint low = 0, high = items->len;
    while (low < high) {
        const guint middle = (low + high) / 2;
        if (*(const double *)(const void *)(items->data + middle * size) <= time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const DescantRunThrough *descant_rehearsal_find_run_through_at(const DescantRehearsalSummary *summary,
                                                               double time_s)
{
    g_return_val_if_fail(summary != nullptr, nullptr);
    const guint count = find_upper_bound(summary->run_throughs, time_s);
    return count ? &g_array_index(summary->run_throughs, DescantRunThrough, count - 1) : nullptr;
}

const DescantChord *descant_rehearsal_find_chord_at(const DescantRehearsalSummary *summary, double time_s)
{
    g_return_val_if_fail(summary != nullptr, nullptr);
    const guint count = find_upper_bound(summary->chords, time_s);
    return count ? &g_array_index(summary->chords, DescantChord, count - 1) : nullptr;
}

const DescantBlend *descant_rehearsal_find_blend_at(const DescantRehearsalSummary *summary, double time_s)
{
    g_return_val_if_fail(summary != nullptr, nullptr);
    const guint count = find_upper_bound(summary->blends, time_s);
    return count ? &g_array_index(summary->blends, DescantBlend, count - 1) : nullptr;
}

DescantBlend descant_rehearsal_compute_median_blend(const DescantRehearsalSummary *summary, DescantSpan span)
{
    g_return_val_if_fail(summary != nullptr, (DescantBlend){});
    g_autoptr(GArray) spreads_cents = descant_samples_new(0), ring_levels_db = descant_samples_new(0);
    DescantBlend median = {span, NAN, NAN};
    for (guint i = find_upper_bound(summary->blends, span.end_s); i-- > 0;) {
        const DescantBlend *blend = &g_array_index(summary->blends, DescantBlend, i);
        if (blend->span.end_s < span.start_s)
            break;
        g_array_append_val(spreads_cents, blend->spread_cents);
        g_array_append_val(ring_levels_db, blend->ring_db);
    }
    if (spreads_cents->len > 0) {
        median.spread_cents =
            descant_compute_quantile(descant_samples_get_data(spreads_cents), spreads_cents->len, 0.5f);
        median.ring_db =
            descant_compute_quantile(descant_samples_get_data(ring_levels_db), ring_levels_db->len, 0.5f);
    }
    return median;
}

void descant_rehearsal_add_marker(DescantRehearsalSummary *summary, double time_s)
{
    g_return_if_fail(summary != nullptr);
    const guint index = find_upper_bound(summary->markers, time_s - 1);
    if (index == find_upper_bound(summary->markers, time_s + 1))
        g_array_insert_val(summary->markers, index, time_s);
}

/* Finds intervals where the drift curve changes quickly in one direction. A change that soon reverts is
 * one out-of-tune chord, and is ignored. */
static void find_pitch_shifts(const DescantRunThrough *run_through, GArray *passages)
{
    const DescantDriftPoint *points = descant_run_through_get_point(run_through, 0);
    const size_t count = run_through->points->len;
    for (size_t end = 1, min_start = 0; end < count; end++) {
        size_t start = MAX(min_start, end - MIN(end, SHIFT_WINDOW_POINTS));
        if (fabsf(points[end].cents - points[start].cents) < min_shift_cents)
            continue;
        const float direction = points[end].cents > points[start].cents ? 1 : -1, min_step_cents = 0.15f;
        while (start + 1 < end &&
               direction * (points[start + 1].cents - points[start].cents) < min_step_cents)
            start++;
        while (end + 1 < count && end - start < MAX_SHIFT_POINTS &&
               direction * (points[end + 1].cents - points[end].cents) > min_step_cents)
            end++;
        min_start = end;
        const size_t count_before = MIN(start, SHIFT_WINDOW_POINTS),
                     count_after = MIN(count - 1 - end, SHIFT_WINDOW_POINTS);
        const float sustained_cents =
            descant_compute_mean_drift_cents(points + end, count_after + 1) -
            descant_compute_mean_drift_cents(points + start - count_before, count_before + 1);
        const DescantPassage shift = {.kind = DESCANT_PASSAGE_PITCH_SHIFT,
                                      .span = {points[start].time_s, points[end].time_s},
                                      .cents = points[end].cents - points[start].cents};
        if (direction * sustained_cents >= 0.75f * min_shift_cents)
            g_array_append_val(passages, shift);
    }
}

static int compare_severity(const void *a, const void *b)
{
    const float first = ((const DescantPassage *)a)->cents, second = ((const DescantPassage *)b)->cents;
    return (first < second) - (first > second);
}

static void append_most_severe(GArray *candidates, guint max_count, GArray *passages)
{
    g_array_sort(candidates, compare_severity);
    g_array_append_vals(passages, candidates->data, MIN(candidates->len, max_count));
}

static void find_chords(const DescantRehearsalSummary *summary, DescantSpan span, GArray *passages)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(DescantPassage));
    const guint end = find_upper_bound(summary->chords, span.end_s);
    for (guint i = find_upper_bound(summary->chords, span.start_s - 1); i < end; i++) {
        const DescantChord *chord = &g_array_index(summary->chords, DescantChord, i);
        const DescantPassage passage = {DESCANT_PASSAGE_CHORD, chord->span,
                                        descant_chord_compute_max_error_cents(chord), *chord};
        if (passage.cents >= min_chord_error_cents &&
            chord->span.end_s - chord->span.start_s >= min_chord_duration_s)
            g_array_append_val(candidates, passage);
    }
    append_most_severe(candidates, MAX_CHORDS_PER_RUN_THROUGH, passages);
}

static void find_blends(const DescantRehearsalSummary *summary, DescantSpan span, GArray *passages)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(DescantPassage));
    const guint end = find_upper_bound(summary->blends, span.end_s);
    for (guint i = find_upper_bound(summary->blends, span.start_s - 1); i < end; i++) {
        const DescantBlend *blend = &g_array_index(summary->blends, DescantBlend, i);
        const DescantPassage passage = {
            .kind = DESCANT_PASSAGE_BLEND, .span = blend->span, .cents = blend->spread_cents};
        if (passage.cents >= DESCANT_WIDE_SPREAD_CENTS)
            g_array_append_val(candidates, passage);
    }
    append_most_severe(candidates, MAX_BLENDS_PER_RUN_THROUGH, passages);
}

static int compare_start_times(const void *a, const void *b)
{
    const double first = ((const DescantPassage *)a)->span.start_s;
    const double second = ((const DescantPassage *)b)->span.start_s;
    return (first > second) - (first < second);
}

GArray *descant_rehearsal_find_passages(const DescantRehearsalSummary *summary)
{
    g_return_val_if_fail(summary != nullptr, nullptr);
    GArray *passages = g_array_new(FALSE, FALSE, sizeof(DescantPassage));
    for (guint i = 0; i < summary->run_throughs->len; i++) {
        const DescantRunThrough *run_through = &g_array_index(summary->run_throughs, DescantRunThrough, i);
        if (run_through->state == DESCANT_DRIFT_VALID)
            find_pitch_shifts(run_through, passages);
        find_chords(summary, run_through->span, passages);
        find_blends(summary, run_through->span, passages);
    }
    for (guint i = 0; i < summary->markers->len; i++) {
        const double time_s = g_array_index(summary->markers, double, i);
        const DescantPassage marker = {
            .kind = DESCANT_PASSAGE_MARKER, .span = {time_s, time_s}, .cents = NAN};
        g_array_append_val(passages, marker);
    }
    g_array_sort(passages, compare_start_times);
    return passages;
}

DescantSpan descant_passage_get_playback_span(const DescantPassage *passage)
{
    g_return_val_if_fail(passage != nullptr, (DescantSpan){});
    /* Markers get a longer lead-in, because the user sets them some seconds after the event. */
    const double lead_in_s = passage->kind == DESCANT_PASSAGE_MARKER ? 8 : 2.5, lead_out_s = 1.5;
    return (DescantSpan){MAX(passage->span.start_s - lead_in_s, 0), passage->span.end_s + lead_out_s};
}
