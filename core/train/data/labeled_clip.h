/* A training clip with one pitch label per frame. */
#pragma once

#include "dsp/random.h"
#include "dsp/samples.h"

/* Both arrays are (owned) (element-type float), with DESCANT_HOP_SAMPLES samples per label. */
typedef struct {
    GArray *samples;
    GArray *f0_hz; /* 0 if unvoiced, NaN if uncertain */
} DescantLabeledClip;

/* Returns: (transfer full): @frame_count frames of silence. */
[[nodiscard]] DescantLabeledClip *descant_labeled_clip_new(size_t frame_count);
void descant_labeled_clip_free(DescantLabeledClip *clip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantLabeledClip, descant_labeled_clip_free)

/* Returns: (transfer none) */
static inline float *descant_labeled_clip_get_f0_hz(const DescantLabeledClip *clip)
{
    return descant_samples_get_data(clip->f0_hz);
}

/* Returns the fractional MIDI pitch at @frame, or 0 if it is unvoiced or uncertain. */
float descant_labeled_clip_get_midi(const DescantLabeledClip *clip, size_t frame);

/* Truncates @clip or pads it with silence. */
void descant_labeled_clip_resize(DescantLabeledClip *clip, size_t frame_count);
void descant_labeled_clip_append(DescantLabeledClip *clip, const DescantLabeledClip *other);

/* Copies up to @frame_count frames from a random offset in @clip, resampled by @speed and faded at both
 * ends. Returns: (transfer full) */
[[nodiscard]] DescantLabeledClip *descant_labeled_clip_sample_excerpt(const DescantLabeledClip *clip,
                                                                      size_t frame_count, float speed,
                                                                      DescantRandom *random);

/* Returns the pitch at @frame_position: linearly interpolated if the adjacent labels are within 15 %,
 * otherwise the nearest label. */
float descant_labeled_clip_interpolate_f0_hz(const DescantLabeledClip *clip, double frame_position);
