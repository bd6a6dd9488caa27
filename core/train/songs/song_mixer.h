/* Generates training examples for the song network from a few tracks: songs transposed, time-stretched and
 * mixed; solo voices over instrumental segments; and rehearsals with piano and speech. */
#pragma once

#include "analysis/detect/song_network.h"
#include "dsp/random.h"
#include "train/songs/song_track.h"

constexpr int DESCANT_EXAMPLE_STEPS = 48;
constexpr int DESCANT_EXAMPLE_FRAMES = DESCANT_EXAMPLE_STEPS * DESCANT_SONG_STEP_FRAMES;

typedef struct {
    float bands[DESCANT_EXAMPLE_FRAMES][DESCANT_SONG_BANDS];
    guint8 labels[DESCANT_SONG_OUTPUT_COUNT][DESCANT_EXAMPLE_STEPS]; /* each a DescantVoicePresence */
} DescantSongExample;

typedef struct DescantSongMixer DescantSongMixer;

/* Borrows @tracks (element-type DescantSongTrack), which must outlive the mixer. Kinds without tracks are
 * omitted from the mixes. Returns: (transfer full) */
[[nodiscard]] DescantSongMixer *descant_song_mixer_new(const GPtrArray *tracks);
void descant_song_mixer_free(DescantSongMixer *mixer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSongMixer, descant_song_mixer_free)

/* Thread-safe. */
void descant_song_mixer_generate_example(const DescantSongMixer *mixer, DescantRandom *random,
                                         DescantSongExample *example);
