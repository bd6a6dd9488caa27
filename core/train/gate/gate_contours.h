/* Gives voices and instruments the same random pitch and level contours, from constant pitch to runs and
 * staccato, so that timbre is what separates the two classes. Each clip has up to @frame_count frames and is
 * (transfer full). */
#pragma once

#include "train/data/labeled_clip.h"

/* Resamples an excerpt of @clip at about @speed along a random melody that stays within @max_semitones of
 * it. The recording's own pitch is first held on a semitone for as long as it stays within
 * @correction_semitones of it; 0 disables that. */
[[nodiscard]] DescantLabeledClip *
descant_apply_random_contour(const DescantLabeledClip *clip, size_t frame_count, float speed,
                             float max_semitones, float correction_semitones, DescantRandom *random);

/* A sawtooth wave and noise through a cascade of vowel formants. */
[[nodiscard]] DescantLabeledClip *descant_generate_formant_voice_clip(size_t frame_count,
                                                                      DescantRandom *random);

/* The same excitation through the resonances of an instrument's body or, like a synthesizer's, unfiltered. */
[[nodiscard]] DescantLabeledClip *descant_generate_bowed_clip(size_t frame_count, DescantRandom *random);

/* Filters @samples (element-type float) with random narrow peaks and notches, whose gains have a standard
 * deviation of @deviation_db. */
void descant_apply_body_resonances(GArray *samples, float deviation_db, DescantRandom *random);
