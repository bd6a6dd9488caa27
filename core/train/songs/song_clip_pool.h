/* Training tracks for the song network other than songs: solo voices, speech, instruments and noise,
 * concatenated from corpus clips or synthesized, and labeled by construction. */
#pragma once

#include "train/songs/song_track.h"

/* Adds tracks made of the rows of @corpus that are marked "train".
 * @tracks: (element-type DescantSongTrack) */
[[nodiscard]] bool descant_song_clip_pool_add_recorded(GPtrArray *tracks, const GPtrArray *corpus,
                                                       GError **error);

/* Adds @count sets of tracks with synthetic singers, a piano, a lead instrument and noise. */
void descant_song_clip_pool_add_synthetic(GPtrArray *tracks, size_t count);
