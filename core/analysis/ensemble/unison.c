#include "analysis/ensemble/unison.h"

#include "dsp/vector.h"

constexpr int MAX_PAUSE_FRAMES = 75;
constexpr int MAX_POLYPHONIC_FRAMES = 30;

/* Note boundaries and the previous note's reverberation would be measured as beats. */
static bool is_sustained(const DescantUnisonTracker *tracker, const DescantEnsembleFrame *middle)
{
    constexpr float same_note_semitones = 0.8f;
    constexpr float min_sung_probability = 0.7f;
    for (size_t i = 0; i < DESCANT_UNISON_CONTEXT_FRAMES; i++)
        if (fabsf(tracker->recent_frames[i].unison_midi - middle->unison_midi) > same_note_semitones)
            return false;
    return middle->unison_midi > 0 && middle->pitches[0].sung > min_sung_probability &&
           middle->blend.count > 0 && isfinite(middle->blend.ring_db);
}

bool descant_unison_tracker_add_frame(DescantUnisonTracker *tracker, const DescantEnsembleFrame *frame,
                                      DescantBlend *blend)
{
    g_return_val_if_fail(tracker != nullptr && frame != nullptr, false);
    tracker->recent_frames[frame->index % DESCANT_UNISON_CONTEXT_FRAMES] = *frame;
    const DescantEnsembleFrame *middle =
        &tracker->recent_frames[(frame->index + DESCANT_UNISON_CONTEXT_FRAMES / 2 + 1) %
                                DESCANT_UNISON_CONTEXT_FRAMES];
    tracker->polyphonic_frames += middle->count > 2 && descant_pitch_is_sung(&middle->pitches[2]);
    if (!is_sustained(tracker, middle))
        return false;

    if (tracker->frame_count == 0 || middle->index - tracker->last_frame > MAX_PAUSE_FRAMES ||
        tracker->polyphonic_frames > MAX_POLYPHONIC_FRAMES) {
        tracker->frame_count = tracker->polyphonic_frames = tracker->beat_count = 0;
        tracker->first_frame = middle->index;
    }
    tracker->last_frame = middle->index;
    tracker->ring_db[tracker->frame_count++] = middle->blend.ring_db;
    for (size_t i = 0; i < middle->blend.count; i++)
        tracker->beat_cents[tracker->beat_count++] = middle->blend.beat_cents[i];
    if (tracker->frame_count < DESCANT_UNISON_FRAMES)
        return false;

    *blend = (DescantBlend){{(double)tracker->first_frame * DESCANT_ENSEMBLE_STEP_S,
                             (double)tracker->last_frame * DESCANT_ENSEMBLE_STEP_S},
                            descant_estimate_pitch_spread_cents(tracker->beat_cents, tracker->beat_count),
                            descant_compute_quantile(tracker->ring_db, tracker->frame_count, 0.5f)};
    tracker->frame_count = 0;
    return true;
}
