/* Evaluates the built-in models on unaugmented recordings, each with the classifiers trained without its
 * person and its rooms. */
#pragma once

#include "train/classifiers/builtin_training.h"

typedef enum {
    DESCANT_GROUP_MEN,
    DESCANT_GROUP_MEN_ABOVE_A3,
    DESCANT_GROUP_WOMEN_BELOW_A3,
    DESCANT_GROUP_WOMEN,
    DESCANT_GROUP_WOMEN_ABOVE_G5, /* the recordings have few such pitches and are transposed up */
    DESCANT_GROUP_COUNT,
} DescantVoiceGroup;

/* The within-singer difference between two kinds of clip by trained singers. */
typedef struct {
    const char *name; /* marked with N_() */
    guint person_count;
    double singer_change, tone_change;
} DescantContrast;

constexpr int DESCANT_CONTRAST_COUNT = 5;

/* The absolute change of a recording's singer score in a room. Trained singers have half of the weight. */
typedef struct {
    guint room_count;
    double mean, tone_mean;
    double worst_room_mean;
} DescantRoomShift;

/* Means over sung clips, with people weighted about equally; NaN where there are none. */
typedef struct {
    /* The second index is DESCANT_VOICE_TRAINED or DESCANT_VOICE_UNTRAINED. */
    double tone[DESCANT_GROUP_COUNT][2], gender_accuracy[DESCANT_GROUP_COUNT][2];
    double singer_score[DESCANT_VOICE_CATEGORY_COUNT];
    /* The probability that a trained singer's clip outscores a clip of the category. */
    double singer_auc[DESCANT_VOICE_CATEGORY_COUNT];
    /* The fraction of the clips with a gender posterior of at least DESCANT_MIN_GENDER_CONFIDENCE, and the
     * accuracy on them. */
    double confident_fraction, confident_accuracy;
    DescantRoomShift room_shift;
    DescantContrast contrasts[DESCANT_CONTRAST_COUNT];
} DescantBuiltinEvaluation;

/* @clips: (element-type DescantVoiceClip). @models: one for each DescantBuiltinModelId. */
DescantBuiltinEvaluation descant_evaluate_builtin_models(const GArray *clips,
                                                         DescantCrossValidation *const *models);
