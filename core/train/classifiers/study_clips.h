/* Clips preprocessed as in the paper: the ten loudest 0.1 s frames of each. */
#pragma once

#include "analysis/bayes/feature_vector.h"
#include "analysis/bayes/prediction.h"
#include "train/data/corpus.h"

constexpr int DESCANT_STUDY_FOLDS = 5;
constexpr int DESCANT_STUDY_FRAMES = 10;
constexpr int DESCANT_STUDY_LENGTHS = 4;
constexpr int DESCANT_UNLABELED = -1;

typedef enum {
    DESCANT_FEATURES_PAPER,    /* raw spectral bins from 50 Hz to 20 kHz */
    DESCANT_FEATURES_ENVELOPE, /* the spectral envelope; for the scale, bins relative to the singer's tonic */
    DESCANT_FEATURES_COUNT,
} DescantFeatureSet;

DescantFrequencyAxis descant_get_study_axis(DescantFeatureSet features, bool for_scale);

/* Returns the fraction of each frame analyzed at @length_index; index 0 is the whole frame. */
double descant_get_study_length_fraction(guint length_index);

/* Each array is (owned) and holds DESCANT_STUDY_FRAMES feature vectors. */
typedef struct {
    const DescantCorpusRow *row;
    int gender, singer; /* 0 for male and for trained, 1 or DESCANT_UNLABELED */
    float rating;       /* NaN if there is none */
    bool wide_band;     /* the file's sample rate can represent 10 kHz */
    guint fold;
    float *feature_vectors[DESCANT_FEATURES_COUNT][DESCANT_STUDY_LENGTHS];
    /* Only for a trained singer of known gender: transposed to each degree of C major, from C3 for a man. */
    float *scale_feature_vectors[DESCANT_FEATURES_COUNT][DESCANT_SCALE_DEGREES];
} DescantStudyClip;

/* Loads up to eight voice rows per person, as in the paper. Borrows rows of @corpus. @use: (nullable):
 * selects only rows with this value. @progress: (nullable). Returns: (transfer full) (nullable)
 * (element-type DescantStudyClip) */
[[nodiscard]] GArray *descant_study_clips_load(const GPtrArray *corpus, const char *use,
                                               const DescantProgress *progress, GError **error);
