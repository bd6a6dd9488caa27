/* Detects simultaneous sustained notes in ensemble frames. */
#pragma once

#include "analysis/ensemble/chord.h"

constexpr int DESCANT_MAX_PITCH_TRACKS = 10;
constexpr int DESCANT_PITCH_TRACK_FRAMES = 48;

/* Private; the track of one sung pitch. */
typedef struct {
    size_t frame_count; /* frames in which the pitch was detected */
    gint64 first_frame, last_frame;
    float mean_midi;
    float recent_midi[DESCANT_PITCH_TRACK_FRAMES];
} DescantPitchTrack;

/* Zero-initialize. */
typedef struct {
    size_t track_count;
    DescantPitchTrack tracks[DESCANT_MAX_PITCH_TRACKS];
    gint64 first_frame; /* the frame at which the harmony last changed */
} DescantChordTracker;

/* Returns whether a chord is sustained, and if so sets every field of @chord except tuning_cents. The
 * start time is constant while the chord is unchanged. */
bool descant_chord_tracker_add_frame(DescantChordTracker *tracker, const DescantEnsembleFrame *frame,
                                     DescantChord *chord);
