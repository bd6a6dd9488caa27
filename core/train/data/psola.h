/* Converts speech to singing with lyrics by pitch-synchronous overlap-add (PSOLA). */
#pragma once

#include "train/data/labeled_clip.h"

/* Stretches the vowels of @speech onto the notes of a random melody, with amateur intonation, for up to
 * @max_frames. Returns: (transfer full) */
[[nodiscard]] DescantLabeledClip *descant_resynthesize_as_singing(const DescantLabeledClip *speech,
                                                                  size_t max_frames, DescantRandom *random);

/* As descant_resynthesize_as_singing(), with syllables about as short as the spoken ones. Returns: (transfer
 * full) */
[[nodiscard]] DescantLabeledClip *descant_resynthesize_as_quick_singing(const DescantLabeledClip *speech,
                                                                        size_t max_frames,
                                                                        DescantRandom *random);

/* Resynthesizes @speech with its intonation kept, so that PSOLA artifacts do not predict singing. Returns:
 * (transfer full) */
[[nodiscard]] DescantLabeledClip *descant_resynthesize_as_speech(const DescantLabeledClip *speech,
                                                                 size_t max_frames, DescantRandom *random);

/* Returns a random interval in semitones from a note @offset semitones above the center of the melody's
 * range. */
float descant_sample_melodic_interval(DescantRandom *random, float offset);
