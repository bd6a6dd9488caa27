/* The convolutional network that detects singing in a song. The first layers convolve the spectrogram in
 * time and frequency, so they detect a modulated harmonic at any pitch. Their outputs are max-pooled per
 * register and passed to layers that convolve in time only. train/songs/song_trainer.h fits it. */
#pragma once

#include "analysis/detect/song_spectrogram.h"
#include "nn/network.h"

constexpr int DESCANT_SONG_STEP_FRAMES = 4; /* frames per output step */
constexpr int DESCANT_SONG_SPECTROGRAM_LAYERS = 4;
constexpr int DESCANT_SONG_LAYERS = 9;
constexpr int DESCANT_SONG_REGISTERS = 3;
/* Outputs more than this many steps from the ends of an excerpt have no boundary effects. */
constexpr int DESCANT_SONG_CONTEXT_STEPS = 32;

#define DESCANT_SONG_STEP_S ((double)DESCANT_SONG_STEP_FRAMES / DESCANT_SONG_FRAMES_PER_S)

/* The channels of the last layer, as log-odds. DESCANT_SONG_ANY_VOICE is an auxiliary training target. */
typedef enum {
    DESCANT_SONG_SINGING,
    DESCANT_SONG_ANY_VOICE,
    DESCANT_SONG_OUTPUT_COUNT,
} DescantSongOutput;

extern const DescantConvolution descant_song_layers[DESCANT_SONG_LAYERS];

typedef struct {
    DescantNetwork *layers[DESCANT_SONG_LAYERS]; /* (owned): single-layer networks */
} DescantSongNetwork;

/* Returns: (transfer full): with all weights zero. */
[[nodiscard]] DescantSongNetwork *descant_song_network_new(void);
void descant_song_network_free(DescantSongNetwork *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSongNetwork, descant_song_network_free)

/* Returns: (transfer full) (nullable) */
[[nodiscard]] DescantSongNetwork *descant_song_network_read(JsonObject *object, GError **error);
void descant_song_network_write(const DescantSongNetwork *network, JsonObject *object);

/* The activations of every layer for one excerpt. A layer's input aliases the previous layer's output,
 * except after register pooling. */
typedef struct {
    float *in[DESCANT_SONG_LAYERS], *out[DESCANT_SONG_LAYERS];
} DescantSongActivations;

/* Returns: (transfer full) */
[[nodiscard]] DescantSongActivations *descant_song_activations_new(size_t max_steps);
void descant_song_activations_free(DescantSongActivations *activations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSongActivations, descant_song_activations_free)

/* Returns the number of lines that @layer writes for an excerpt of @step_count steps. */
size_t descant_song_layer_get_line_count(size_t layer, size_t step_count);

/* First stage: from DESCANT_SONG_STEP_FRAMES rows of @bands per step to the pooled registers. */
void descant_song_network_run_spectrogram_layers(const DescantSongNetwork *network, const float *bands,
                                                 size_t step_count, DescantSongActivations *activations);
/* Second stage. Returns: (transfer none): the outputs of each step, DESCANT_LANES floats apart. */
float *descant_song_network_run_temporal_layers(const DescantSongNetwork *network, size_t step_count,
                                                DescantSongActivations *activations);
