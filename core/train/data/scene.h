/* Concatenates and augments clips into the training scenes of the pitch tracker and the gate. */
#pragma once

#include "analysis/analysis_buffer.h"
#include "train/data/clip_bank.h"

/* Generates the next clip of a scene, of up to @frame_count frames. Returns: (transfer full) */
typedef DescantLabeledClip *(*DescantClipGenerator)(const DescantClipBank *bank, size_t frame_count,
                                                    DescantRandom *random);

DescantLabeledClip *descant_generate_sung_speech(const DescantClipBank *bank, size_t frame_count,
                                                 DescantRandom *random);
DescantLabeledClip *descant_generate_synthetic_voice(const DescantClipBank *bank, size_t frame_count,
                                                     DescantRandom *random);

typedef struct {
    DescantClipGenerator generator;
    float probability; /* sums to 1 over a list */
} DescantWeightedGenerator;

/* Returns: (transfer none) */
const DescantWeightedGenerator *descant_sample_generator(const DescantWeightedGenerator *generators,
                                                         size_t generator_count, DescantRandom *random);

/* Concatenates clips from @generator, at similar levels and separated by pauses, to exactly @frame_count
 * frames. Returns: (transfer full) */
[[nodiscard]] DescantLabeledClip *descant_concatenate_clips(const DescantClipBank *bank,
                                                            DescantClipGenerator generator,
                                                            size_t frame_count, DescantRandom *random);

/* Each applies a random augmentation to @samples (element-type float) in place. */
void descant_add_random_reverb(const DescantClipBank *bank, GArray *samples, DescantRandom *random);
void descant_add_random_noise(const DescantClipBank *bank, GArray *samples, float snr_db,
                              DescantRandom *random);
void descant_add_random_backing(const DescantClipBank *bank, GArray *samples, float snr_db,
                                DescantRandom *random);
void descant_apply_random_microphone(GArray *samples, DescantRandom *random);

/* Appends @samples (element-type float) and @extra_frames of silence to @buffer, calling @on_batch for
 * each batch. */
void descant_process_clip_in_batches(const GArray *samples, size_t extra_frames,
                                     DescantAnalysisBuffer *buffer,
                                     void (*on_batch)(void *data, DescantFrameRange range), void *data);
