/* Trains both singing voice detectors. */
#pragma once

#include "analysis/detect/song_model.h"
#include "base/progress.h"

/* With @corpus (nullable) (element-type DescantCorpusRow), the network is trained from random weights and
 * also on the corpus's other clips. Otherwise the built-in network is fine-tuned on @songs (element-type
 * DescantSong). Unlabeled songs are used for co-training. @training_scale multiplies the batch count.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] DescantSongModel *descant_train_song_model(const GPtrArray *songs, const GPtrArray *corpus,
                                                         double training_scale,
                                                         const DescantProgress *progress, GError **error);

/* Fails unless the labels of @songs cover enough vocal and nonvocal audio for training. */
[[nodiscard]] bool descant_check_song_labels(const GPtrArray *songs, GError **error);
