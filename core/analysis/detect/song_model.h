/* The models of both song detection methods, stored in one file. */
#pragma once

#include "analysis/detect/segment_classifier.h"
#include "analysis/detect/song_network.h"

/* A shorter recording has too few examples of each class for adaptation. */
constexpr int DESCANT_MIN_ADAPTATION_S = 30;

typedef struct {
    DescantSongNetwork *network; /* (owned) */
    /* (owned) (nullable): the built-in network from which @network was fine-tuned. It decides where it
     * detects speech, of which a user's songs have no examples. */
    DescantSongNetwork *speech_network;
    DescantSegmentClassifier hmm_classifier; /* DESCANT_SEGMENT_LITERAL */
    /* (owned) (nullable): DESCANT_SEGMENT_ADAPTED; replaces @hmm_classifier for recordings of at least
     * DESCANT_MIN_ADAPTATION_S. */
    DescantSegmentClassifier *adapted_hmm_classifier;
    /* (owned) (nullable): DESCANT_SEGMENT_ADAPTED, on the mel feature; its decisions are added to @network's.
     */
    DescantSegmentClassifier *fusion_classifier;
} DescantSongModel;

/* Each returns: (transfer full). Error messages do not include the file name. */
DescantSongModel *descant_song_model_load_builtin(void);
[[nodiscard]] DescantSongModel *descant_song_model_load(const char *path, GError **error); /* (nullable) */
[[nodiscard]] DescantSongModel *descant_song_model_parse(GBytes *text, GError **error);    /* (nullable) */

void descant_song_model_free(DescantSongModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSongModel, descant_song_model_free)

[[nodiscard]] bool descant_song_model_save(const DescantSongModel *model, const char *path, GError **error);
