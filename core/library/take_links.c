#include "library/take_links.h"

/* Audio beyond the exercise that a recording may have and still be listed as that exercise. */
constexpr double max_surrounding_s = 60;
/* Limits the search for results that began before a recording. */
constexpr gint64 max_run_us = G_TIME_SPAN_HOUR;

static bool is_free_recording(const DescantTake *take)
{
    return take->has_audio && !take->result.exercise && !take->load_error &&
           take->origin != DESCANT_ORIGIN_IMPORTED;
}

static double compute_offset_s(const DescantTake *recording, const DescantTake *take)
{
    return (double)(take->time_us - recording->time_us) / G_USEC_PER_SEC;
}

/* Whether @take is a result without audio, and at least half of the shorter of the two overlaps the other. */
static bool is_result_in_recording(const DescantTake *recording, const DescantTake *take)
{
    const double start_s = compute_offset_s(recording, take), duration_s = take->result.run.duration_s;
    const double overlap_s = MIN(start_s + duration_s, recording->length_s) - MAX(start_s, 0);
    return take->result.exercise && !take->has_audio && take->length_s == 0 &&
           2 * overlap_s >= MIN(duration_s, recording->length_s);
}

/* Returns the only result in the recording, if no other recording includes it.
 * Returns: (transfer none) (nullable) */
static DescantTake *link_recording(const GPtrArray *takes, guint recording_index)
{
    DescantTake *recording = takes->pdata[recording_index], *linked_take = nullptr;
    guint index = recording_index;
    while (index > 0 && compute_offset_s(recording, takes->pdata[index - 1]) <= recording->length_s)
        index--;
    for (; index < takes->len; index++) {
        DescantTake *take = takes->pdata[index];
        if (take->time_us < recording->time_us - max_run_us)
            break;
        if (!is_result_in_recording(recording, take))
            continue;
        recording->linked_result_count++;
        recording->result.metrics.tuning_cents = NAN;
        if (take->recording_path)
            continue;
        take->recording_path = descant_take_dup_audio_path(recording);
        /* A result of the first release has only its end time. */
        take->recording_start_s =
            take->result.run.duration_s > 0 ? MAX(compute_offset_s(recording, take), 0) : 0;
        linked_take = take;
    }
    return recording->linked_result_count == 1 ? linked_take : nullptr;
}

void descant_link_takes(GPtrArray *takes)
{
    g_return_if_fail(takes != nullptr);
    g_autoptr(GPtrArray) merged_takes = g_ptr_array_new();
    /* Oldest first: of two recordings of one exercise, the one that began first has more of it. */
    for (guint i = takes->len; i-- > 0;) {
        DescantTake *recording = takes->pdata[i];
        DescantTake *take = is_free_recording(recording) ? link_recording(takes, i) : nullptr;
        /* A result with the user's text stays listed, so that the text does too. */
        if (!take || take->title || take->notes ||
            recording->length_s > take->result.run.duration_s + max_surrounding_s)
            continue;
        descant_take_set_result(recording, &take->result);
        recording->has_metrics = true;
        recording->is_unsaved |= take->is_unsaved;
        recording->merged_result_id = g_strdup(take->id);
        recording->linked_result_count = 0;
        g_ptr_array_add(merged_takes, take);
    }
    for (guint i = 0; i < merged_takes->len; i++)
        g_ptr_array_remove(takes, merged_takes->pdata[i]);
}
