/* The co-training of Khine, Nwe and Li (Figure 6). A classifier on the first feature is trained on the
 * labeled songs and labels the rest; a classifier on the next feature is trained on those pseudo-labels
 * and relabels the songs; and so on. Arrays of songs are (element-type DescantSong). */
#pragma once

#include "train/songs/song_dataset.h"

typedef struct {
    DescantFeature features[DESCANT_CEPSTRAL_BANK_COUNT];
    size_t feature_count; /* 1 means supervised training on the labeled songs only */
    bool keep_labeled; /* keep the labeled songs in the training set after the first classifier: the paper's
                          ALL */
    guint cycle_count; /* passes over the features */
    DescantSegmentVariant variant;
    bool is_confidence_limited; /* train only on the more confident half of each song's vocal and nonvocal
                                   seconds */
} DescantCotraining;

/* Writes the last classifier to @classifier. Any labels of the @unlabeled songs are ignored. */
void descant_cotrain_classifier(const DescantCotraining *method, const GPtrArray *labeled,
                                const GPtrArray *unlabeled, DescantSegmentClassifier *classifier);

/* Returns: (transfer full): for each song, a GArray with a DescantSegment for each second. */
[[nodiscard]] GPtrArray *descant_label_seconds(const DescantSegmentClassifier *classifier,
                                               const GPtrArray *songs);

/* Removes the less confident half of the vocal @segments (element-type DescantSegment), and of the nonvocal
 * ones. */
void descant_remove_unconfident_segments(GArray *segments);
