/* Songs, some with label tracks, analyzed for training both detectors. */
#pragma once

#include "analysis/detect/song_model.h"
#include "base/progress.h"
#include "train/songs/song_track.h"

constexpr int DESCANT_MAX_SONG_MINUTES = 20;
constexpr int DESCANT_MAX_SONG_SET_HOURS = 6;

/* All are (owned). */
typedef struct {
    char *path, *artist;
    DescantLabelTrack *labels; /* (nullable) */
    double length_s;
    DescantSongTrack *track;
    GArray *cepstra;  /* as descant_cepstra_get_rows() */
    GArray *segments; /* (element-type DescantSegment): the labels in the paper's classes; empty if @labels is
                         nullptr */
} DescantSong;

/* Lists the audio files in @directory, recursively, as corpus rows of kind "song" and use "train". A
 * file's label track has the same name with the extension ".txt", ".lab", ".tsv" or ".sing.tsv". Returns:
 * (transfer full) (nullable) (element-type DescantCorpusRow) */
[[nodiscard]] GPtrArray *descant_list_songs(const char *directory, GError **error);

/* Analyzes @rows (element-type DescantCorpusRow) in parallel. Error messages include the path. Returns:
 * (transfer full) (nullable) (element-type DescantSong) */
[[nodiscard]] GPtrArray *descant_load_songs(const GPtrArray *rows, const DescantProgress *progress,
                                            GError **error);

/* Runs a DescantSongDetector on @song. Returns: (transfer full) (element-type float) */
[[nodiscard]] GArray *descant_song_compute_logits(const DescantSong *song, const DescantSongModel *model);
