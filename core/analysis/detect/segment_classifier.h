/* The classifier of Khine, Nwe and Li: one hidden Markov model for each of seven classes. Each second of a
 * song is assigned the maximum-likelihood class. train/songs/cotraining.h fits one. */
#pragma once

#include "analysis/detect/cepstra.h"

typedef enum {
    DESCANT_SEGMENT_NONVOCAL,
    DESCANT_SEGMENT_MALE_SLOW,
    DESCANT_SEGMENT_MALE_MEDIUM,
    DESCANT_SEGMENT_MALE_FAST,
    DESCANT_SEGMENT_FEMALE_SLOW,
    DESCANT_SEGMENT_FEMALE_MEDIUM,
    DESCANT_SEGMENT_FEMALE_FAST,
    DESCANT_SEGMENT_CLASS_COUNT,
} DescantSegmentClass;

/* Not translated: the name is also the class's key in a model file. */
const char *descant_segment_class_get_name(DescantSegmentClass class);

/* Each level includes the previous one. */
typedef enum {
    DESCANT_SEGMENT_LITERAL,    /* as published */
    DESCANT_SEGMENT_NORMALIZED, /* each feature has zero mean and unit variance in each song */
    DESCANT_SEGMENT_ADAPTED,    /* the decisions are refined by descant_adapt_segment_margins() */
    DESCANT_SEGMENT_VARIANT_COUNT,
} DescantSegmentVariant;

typedef struct {
    DescantFeature feature;
    DescantSegmentVariant variant;             /* not serialized: the model file's member name implies it */
    bool trained[DESCANT_SEGMENT_CLASS_COUNT]; /* false for a class that had too few examples */
    DescantHmm models[DESCANT_SEGMENT_CLASS_COUNT];
} DescantSegmentClassifier;

/* Cepstral frames of one class. */
typedef struct {
    size_t first, count;
    DescantSegmentClass class;
    float confidence; /* not negative; comparable within one song */
} DescantSegment;

/* Classifies the first @frame_count (at least 1) cepstral @rows, which start at @start_s of the recording.
 * Returns: (transfer full) (element-type DescantSegment): one per second, including a final partial second.
 */
[[nodiscard]] GArray *descant_classify_seconds(const DescantSegmentClassifier *classifier, const GArray *rows,
                                               size_t frame_count, guint start_s);

[[nodiscard]] bool descant_segment_classifier_read(DescantSegmentClassifier *classifier, JsonObject *object,
                                                   GError **error);
void descant_segment_classifier_write(const DescantSegmentClassifier *classifier, JsonObject *object);
