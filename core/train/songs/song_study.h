/* The experiments of Khine, Nwe and Li. As in the paper, the test songs are also the unlabeled songs of
 * co-training. Arrays of songs are (element-type DescantSong). */
#pragma once

#include "train/songs/cotraining.h"

typedef struct {
    const char *name; /* as in the paper, if published */
    DescantCotraining method;
    double published_error_rate; /* NAN for an extension */
} DescantSongExperiment;

/* The rows of the paper's Table 1. The first is the MFCC baseline; the last has the lowest error rate. */
constexpr int DESCANT_SONG_EXPERIMENTS = 8;
extern const DescantSongExperiment descant_song_experiments[DESCANT_SONG_EXPERIMENTS];

/* Setups that add per-song normalization, adaptation and confidence-limited co-training. */
constexpr int DESCANT_SONG_EXTENSIONS = 6;
extern const DescantSongExperiment descant_song_extensions[DESCANT_SONG_EXTENSIONS];
/* Indices of the two extensions that descant_train_song_model() uses. */
constexpr int DESCANT_SONG_EXTENSION_SUPERVISED = 3;
constexpr int DESCANT_SONG_EXTENSION_COTRAINED = 5;

/* Every song must have labels. Fails if @training has too few labels or an artist is in both sets. */
[[nodiscard]] bool descant_check_song_study(const GPtrArray *training, const GPtrArray *test, GError **error);

/* Returns the fraction of misclassified seconds in @test after training on @song_count songs of @training,
 * averaged over random subsets that are the same for every method. */
double descant_compute_cotraining_error_rate(const DescantCotraining *method, const GPtrArray *training,
                                             guint song_count, const GPtrArray *test);

/* Returns the same error rate for the network of @model, adapted to each song. */
double descant_compute_song_network_error_rate(const DescantSongModel *model, const GPtrArray *songs);
