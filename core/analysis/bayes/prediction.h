/* A model's output for one 0.1 s classifier frame. */
#pragma once

#include <glib.h>

constexpr int DESCANT_MAX_CLASSES = 12;
constexpr int DESCANT_MAX_MARKERS = 24;
constexpr int DESCANT_SCALE_DEGREES = 8;
/* Length of a classifier frame in hops, as in Yoshida and Shinomoto; the first frame is centered on 0.05
 * s. */
constexpr int DESCANT_CLASSIFIER_FRAME_HOPS = 10;

/* Below this posterior, the gender prediction is displayed as "unsure". */
constexpr float DESCANT_MIN_GENDER_CONFIDENCE = 0.75f;

typedef enum {
    DESCANT_PREDICTION_SINGER,     /* class 0 is trained, 1 untrained */
    DESCANT_PREDICTION_GENDER,     /* class 0 is male, 1 female */
    DESCANT_PREDICTION_SCALE,      /* do to high do */
    DESCANT_PREDICTION_USER_MODEL, /* a user's model */
    DESCANT_PREDICTION_KIND_COUNT,
} DescantPredictionKind;

typedef enum {
    DESCANT_REJECTION_NONE,
    DESCANT_REJECTION_TOO_QUIET,
    DESCANT_REJECTION_NOT_SINGING,
    DESCANT_REJECTION_CLIPPING,
    DESCANT_REJECTION_NARROW_BAND,
    DESCANT_REJECTION_OUT_OF_DISTRIBUTION,
    DESCANT_REJECTION_MULTIPLE_VOICES,
    DESCANT_REJECTION_BETWEEN_NOTES,
    DESCANT_REJECTION_TOO_HIGH,
    DESCANT_REJECTION_COUNT,
} DescantRejectionReason;

/* A frequency that is an input of the model. Levels are on the DescantSpectrum scale, at the signal's
 * level. */
typedef struct {
    float hz;
    float level_db;
    float class_level_db[DESCANT_MAX_CLASSES];
    float evidence; /* contribution to the log odds of class 0, or of the best class if there are more than
                       two */
} DescantMarker;

typedef struct {
    DescantPredictionKind kind;
    double time_s;                           /* the frame's center */
    DescantRejectionReason rejection_reason; /* if nonzero, the remaining fields are not set */
    guint class_count;
    float frame_posterior[DESCANT_MAX_CLASSES]; /* before smoothing */
    /* The displayed value: the mean over the last 10 accepted frames. For gender, the evidence accumulated
     * since the last long pause. */
    float posterior[DESCANT_MAX_CLASSES];
    /* For singer: the part of @frame_posterior[0] and of @posterior[0] that is due to the spectrum. The
     * remainder, never negative, is due to vibrato. */
    float frame_tone, tone;
    guint best_class;
    guint marker_count;
    DescantMarker markers[DESCANT_MAX_MARKERS]; /* in ascending frequency order */
    float pitch_evidence, vibrato_evidence;     /* contributions of the non-spectral inputs */
} DescantPrediction;

typedef void (*DescantPredictionFunc)(void *data, const DescantPrediction *prediction);

/* The key of the scale. */
typedef struct {
    double a4_hz;
    int tonic; /* semitones above C */
} DescantTuning;

#define DESCANT_TUNING_DEFAULT ((DescantTuning){440, 0})
