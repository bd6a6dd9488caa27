/* The sung spans and the level envelope of a recording. */
#pragma once

#include "analysis/detect/label_track.h"
#include "analysis/detect/song_model.h"
#include "audio/source.h"
#include "base/progress.h"

typedef enum {
    DESCANT_SONG_METHOD_NETWORK,
    DESCANT_SONG_METHOD_HMM, /* the method of Khine, Nwe and Li: one classification per second */
} DescantSongMethod;

typedef struct {
    double length_s;   /* duration of the samples processed so far */
    GArray *sung;      /* (owned) (element-type DescantSpan): sorted and disjoint */
    GArray *levels_db; /* (owned) (element-type float): one per DESCANT_SONG_STEP_S */
} DescantSongMap;

void descant_song_map_free(DescantSongMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSongMap, descant_song_map_free)

typedef struct DescantSongMapper DescantSongMapper;

/* Borrows @model, which must outlive the mapper. Returns: (transfer full) */
[[nodiscard]] DescantSongMapper *descant_song_mapper_new(const DescantSongModel *model,
                                                         DescantSongMethod method);
void descant_song_mapper_free(DescantSongMapper *mapper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSongMapper, descant_song_mapper_free)

void descant_song_mapper_push(DescantSongMapper *mapper, const float *samples, size_t count);
void descant_song_mapper_finish(DescantSongMapper *mapper);

/* Before descant_song_mapper_finish(), the last 30 s are unclassified and the preceding minutes may still
 * change. With DESCANT_SONG_METHOD_HMM, up to the last 6 minutes are unclassified.
 * Returns: (transfer full) */
[[nodiscard]] DescantSongMap *descant_song_mapper_dup_map(const DescantSongMapper *mapper);

/* Maps the remaining samples of @source. @progress: (nullable). Returns: (transfer full) */
[[nodiscard]] DescantSongMap *descant_map_song(DescantSource *source, const DescantSongModel *model,
                                               DescantSongMethod method, const DescantProgress *progress);

/* Finds the most probable sung spans from one logit per step, with a fixed cost per span boundary.
 * Returns: (transfer full) (element-type DescantSpan) */
[[nodiscard]] GArray *descant_find_sung_spans(const float *logits, size_t step_count);
