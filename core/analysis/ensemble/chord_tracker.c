#include "analysis/ensemble/chord_tracker.h"

#include "dsp/vector.h"
#include "music/note_names.h"

/* Section onsets are not simultaneous, and a track may have short dropouts. */
constexpr int SETTLING_FRAMES = 4;
constexpr int TRACK_TIMEOUT_FRAMES = 4;
constexpr int SUSTAINED_FRAMES = 14;

constexpr float same_note_semitones = 0.55f;

static void update_track(DescantChordTracker *tracker, gint64 frame, float midi)
{
    DescantPitchTrack *track = tracker->tracks;
    while (track < tracker->tracks + tracker->track_count &&
           fabsf(track->mean_midi - midi) >= same_note_semitones)
        track++;
    if (track == tracker->tracks + DESCANT_MAX_PITCH_TRACKS)
        return;
    if (track == tracker->tracks + tracker->track_count) {
        tracker->first_frame = tracker->track_count++ == 0 ? frame : tracker->first_frame;
        *track = (DescantPitchTrack){.first_frame = frame};
    }
    track->recent_midi[track->frame_count++ % DESCANT_PITCH_TRACK_FRAMES] = midi;
    track->mean_midi += (midi - track->mean_midi) / (float)MIN(track->frame_count, SUSTAINED_FRAMES);
    track->last_frame = frame;
}

/* An octave doubling is often missed, so its onset or offset does not count as a chord change. */
static bool is_doubled(const DescantChordTracker *tracker, const DescantPitchTrack *track)
{
    for (const DescantPitchTrack *other = tracker->tracks; other < tracker->tracks + tracker->track_count;
         other++)
        if (other->frame_count > track->frame_count &&
            descant_semitones_to_pitch_class((int)lroundf(other->mean_midi - track->mean_midi)) == 0)
            return true;
    return false;
}

static void remove_expired_tracks(DescantChordTracker *tracker, gint64 frame)
{
    for (size_t i = tracker->track_count; i-- > 0;) {
        const DescantPitchTrack *track = &tracker->tracks[i];
        const bool doubled = is_doubled(tracker, track);
        const gint64 missing_frames = frame - track->last_frame;
        const bool affects_chord = track->frame_count > SETTLING_FRAMES && !doubled;
        if (affects_chord && track->frame_count == SETTLING_FRAMES + 1 &&
            track->first_frame > tracker->first_frame + SETTLING_FRAMES)
            tracker->first_frame = track->first_frame;
        if (missing_frames < (doubled ? 3 : 1) * TRACK_TIMEOUT_FRAMES)
            continue;
        if (affects_chord)
            tracker->first_frame = MAX(tracker->first_frame, track->last_frame + 1);
        tracker->tracks[i] = tracker->tracks[--tracker->track_count];
    }
}

/* Returns the median since the chord began, or NaN unless @track was present for most of that time. */
static float compute_median_midi(const DescantPitchTrack *track, size_t age_frames)
{
    float values[DESCANT_PITCH_TRACK_FRAMES];
    const size_t count = MIN(MIN(track->frame_count, age_frames), DESCANT_PITCH_TRACK_FRAMES);
    if (2 * count <= MIN(age_frames, DESCANT_PITCH_TRACK_FRAMES))
        return NAN;
    for (size_t i = 0; i < count; i++)
        values[i] = track->recent_midi[(track->frame_count - 1 - i) % DESCANT_PITCH_TRACK_FRAMES];
    return descant_compute_quantile(values, count, 0.5f);
}

static int compare_tracks(const void *a, const void *b)
{
    const DescantPitchTrack *left = a, *right = b;
    return left->frame_count != right->frame_count
               ? (left->frame_count < right->frame_count) - (left->frame_count > right->frame_count)
               : (left->mean_midi > right->mean_midi) - (left->mean_midi < right->mean_midi);
}

bool descant_chord_tracker_add_frame(DescantChordTracker *tracker, const DescantEnsembleFrame *frame,
                                     DescantChord *chord)
{
    g_return_val_if_fail(tracker != nullptr && frame != nullptr, false);
    size_t sung_count = 0;
    for (size_t i = 0; i < frame->count; i++) {
        if (descant_pitch_is_sung(&frame->pitches[i])) {
            update_track(tracker, frame->index, frame->pitches[i].midi);
            sung_count++;
        }
    }
    remove_expired_tracks(tracker, frame->index);
    const size_t age_frames = (size_t)(frame->index + 1 - tracker->first_frame);
    if (sung_count == 0 || age_frames < SUSTAINED_FRAMES)
        return false;

    qsort(tracker->tracks, tracker->track_count, sizeof *tracker->tracks, compare_tracks);
    *chord = (DescantChord){.span = {(double)tracker->first_frame * DESCANT_ENSEMBLE_STEP_S,
                                     (double)frame->index * DESCANT_ENSEMBLE_STEP_S}};
    for (size_t i = 0; i < tracker->track_count && chord->count < DESCANT_MAX_VOICES; i++) {
        const float midi = compute_median_midi(&tracker->tracks[i], age_frames);
        if (isnan(midi))
            continue;
        size_t index = chord->count++;
        for (; index > 0 && chord->midi[index - 1] > midi; index--)
            chord->midi[index] = chord->midi[index - 1];
        chord->midi[index] = midi;
    }
    return chord->count > 1;
}
