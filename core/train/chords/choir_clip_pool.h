/* Source material for synthetic choirs: pitch-labeled clips and the single notes segmented from them. */
#pragma once

#include "train/data/labeled_clip.h"

typedef struct {
    const DescantLabeledClip *clip; /* (unowned) */
    size_t first_frame, frame_count;
    float midi;
    float gain; /* normalizes the note to unit power */
} DescantPoolNote;

typedef struct {
    GPtrArray *clips;            /* (element-type DescantLabeledClip): owns all clips */
    GPtrArray *singing, *speech; /* (element-type DescantLabeledClip) */
    GPtrArray *noises;           /* (element-type GArray) */
    GPtrArray *room_responses;   /* (element-type GArray) */
    /* (element-type DescantPoolNote), sorted by ascending pitch */
    GArray *sung_notes, *synthetic_notes, *instrument_notes;
    GArray *vibrato_notes; /* the same, synthesized with wide vibrato */
} DescantChoirClipPool;

/* Loads the training rows of @corpus (element-type DescantCorpusRow): one person or room in eight if
 * @held_out, otherwise the rest. Returns: (transfer full) (nullable) */
[[nodiscard]] DescantChoirClipPool *descant_choir_clip_pool_new(const GPtrArray *corpus, gboolean held_out,
                                                                GError **error);
void descant_choir_clip_pool_free(DescantChoirClipPool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantChoirClipPool, descant_choir_clip_pool_free)

/* Selects a random element of @notes with a pitch near @midi. Returns: (transfer none) */
const DescantPoolNote *descant_select_pool_note(const GArray *notes, float midi, DescantRandom *random);
