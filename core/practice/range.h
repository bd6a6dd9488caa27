/* Estimates a singer's comfortable range and selects keys within it. */
#pragma once

#include <math.h>

#include "analysis/analysis_frame.h"
#include "music/note_names.h"
#include "practice/exercise.h"

/* Both are NaN until measured. */
typedef struct {
    float low_midi, high_midi;
} DescantVoiceRange;

#define DESCANT_RANGE_UNKNOWN ((DescantVoiceRange){NAN, NAN})
constexpr int DESCANT_SEMITONE_COUNT = DESCANT_MAX_MIDI - DESCANT_MIN_MIDI + 1;

/* Zero-initialize before use. */
typedef struct {
    guint frame_counts[DESCANT_SEMITONE_COUNT];
    float last_midi;
    guint continuous_frame_count; /* since the last pitch gap or jump */
} DescantRangeFinder;

/* @frame must be gated. */
void descant_range_finder_add_frame(DescantRangeFinder *finder, const DescantAnalysisFrame *frame);

/* The lowest and highest sustained pitch; excludes transients such as creak and note-final falls. */
DescantVoiceRange descant_range_finder_get_full_range(const DescantRangeFinder *finder);

/* Removes a margin from both ends of @full_range. Returns DESCANT_RANGE_UNKNOWN if it spans under 7
 * semitones. */
DescantVoiceRange descant_range_compute_comfortable(DescantVoiceRange full_range);

/* Returns the tonic that puts @exercise near the bottom of @range if @transposes_up, otherwise slightly
 * below its center. If @range is unknown, starts near @comfortable_midi, or on C4 if that is NaN. */
int descant_range_choose_tonic(DescantVoiceRange range, float comfortable_midi,
                               const DescantExercise *exercise, bool transposes_up);

/* The tonic nearest to @tonic_midi that keeps @exercise within the pitch tracker's range. */
int descant_range_clamp_tonic(const DescantExercise *exercise, int tonic_midi);

/* Counts the keys, rising by semitones from @tonic_midi, that fit in @range: at least 1, and 5 if @range
 * is unknown. */
guint descant_range_count_keys(DescantVoiceRange range, const DescantExercise *exercise, int tonic_midi);
