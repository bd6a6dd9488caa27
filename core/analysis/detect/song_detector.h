/* Runs the song network over a recording of any length, in bounded memory. */
#pragma once

#include "analysis/detect/song_model.h"

typedef struct DescantSongDetector DescantSongDetector;

/* Borrows @model, which must outlive the detector. Returns: (transfer full) */
[[nodiscard]] DescantSongDetector *descant_song_detector_new(const DescantSongModel *model);
void descant_song_detector_free(DescantSongDetector *detector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSongDetector, descant_song_detector_free)

/* The result is independent of the block size. */
void descant_song_detector_push(DescantSongDetector *detector, const float *samples, size_t count);
/* Accepts @frame_count rows of DESCANT_SONG_BINS powers instead of samples. */
void descant_song_detector_push_spectra(DescantSongDetector *detector, const float *bins, size_t frame_count);
/* Supplies the cepstral @rows of the whole recording, before descant_song_detector_push_spectra(). */
void descant_song_detector_push_cepstra(DescantSongDetector *detector, const GArray *rows);
void descant_song_detector_finish(DescantSongDetector *detector);

/* The log-odds of singing for each processed step. Until descant_song_detector_finish(), adaptation may
 * change those of the last minutes. Returns: (transfer none) (element-type float) */
const GArray *descant_song_detector_get_logits(const DescantSongDetector *detector);
