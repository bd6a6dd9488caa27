/* The training clips of the built-in models: the singing and speech rows of a corpus marked "train". */
#pragma once

#include "train/classifiers/clip_frames.h"
#include "train/data/corpus.h"

constexpr int DESCANT_VOICE_FOLDS = 5;
constexpr int DESCANT_MAX_CLIP_ROOMS = 2;

typedef enum {
    DESCANT_VOICE_TRAINED,
    DESCANT_VOICE_UNTRAINED,
    DESCANT_VOICE_AMATEUR_SONG, /* singing with words by a person without a singer label */
    DESCANT_VOICE_SPEECH,
    DESCANT_VOICE_UNLABELED, /* other singing without a singer label */
    DESCANT_VOICE_CATEGORY_COUNT,
} DescantVoiceCategory;

typedef enum {
    DESCANT_GENDER_MALE,
    DESCANT_GENDER_FEMALE,
    DESCANT_GENDER_UNKNOWN,
} DescantGenderLabel;

/* A clip convolved with one measured room response, at a direct-to-reverberant ratio of 0 dB. */
typedef struct {
    guint room_index;
    GArray *frames; /* (owned) (element-type DescantClassifierFrame) */
} DescantReverberantClip;

typedef struct {
    const DescantCorpusRow *row;
    DescantVoiceCategory category;
    DescantGenderLabel gender;
    guint fold;     /* of its person and of its rooms, so that a held-out fold excludes both */
    float weight;   /* weights persons about equally */
    GArray *frames; /* (owned) (element-type DescantClassifierFrame) */
    guint room_count;
    DescantReverberantClip rooms[DESCANT_MAX_CLIP_ROOMS];
    GArray *scale_feature_vectors; /* (owned) (element-type float): groups of one vector per degree */
} DescantVoiceClip;

/* Borrows rows of @corpus. Omits clips with too few voiced frames. A fold without a measured room gets
 * synthesized ones. @progress: (nullable). Returns: (transfer full) (nullable) (element-type
 * DescantVoiceClip) */
[[nodiscard]] GArray *descant_voice_clips_load(const GPtrArray *corpus, const DescantProgress *progress,
                                               GError **error);
