/* Synthetic rehearsals with exact pitch labels: sections of recorded voices, retuned note by note to
 * random part-writing, mixed with piano, speech, reverberation and noise. */
#pragma once

#include "train/chords/choir_clip_pool.h"
#include "train/chords/part_writing.h"

/* Fractional MIDI pitches in one frame; 0 means no pitch. */
typedef struct {
    float sung[DESCANT_MIX_PARTS], spoken;      /* a sung pitch is the center of its vibrato */
    float vibrato_semitones[DESCANT_MIX_PARTS]; /* the peak deviation from @sung */
    float instrument[2 * DESCANT_MIX_PARTS];    /* held notes, then released notes that are still decaying */
} DescantMixLabels;

typedef struct {
    GArray *samples; /* (owned) (element-type float) */
    DescantMixLabels labels[DESCANT_MIX_FRAME_COUNT];
} DescantChoirMix;

/* Returns: (transfer full) */
[[nodiscard]] DescantChoirMix *descant_choir_mix_new(const DescantChoirClipPool *pool, guint64 seed);
void descant_choir_mix_free(DescantChoirMix *mix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantChoirMix, descant_choir_mix_free)
