/* Trains the song network by backpropagation. */
#pragma once

#include "base/progress.h"
#include "train/songs/song_mixer.h"

typedef struct {
    size_t batch_count;
    float learning_rate;
} DescantSongSchedule;

/* Returns: (transfer full): a network with random initial weights. */
[[nodiscard]] DescantSongNetwork *descant_song_network_new_random(guint64 seed);

/* Trains @network on mixes of @tracks (element-type DescantSongTrack). The result is independent of the
 * thread count. @progress: (nullable) */
void descant_song_network_fit(DescantSongNetwork *network, const GPtrArray *tracks,
                              DescantSongSchedule schedule, const DescantProgress *progress);
