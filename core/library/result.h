/* The metrics of one exercise or take: one data point of the progress charts. */
#pragma once

#include <math.h>

/* An unavailable metric is NaN. */
typedef struct {
    float tuning_cents;        /* mean absolute error; see descant_summarize_attempts() for exercises */
    float unsteadiness_cents;  /* mean over the notes */
    float singer_score;        /* 0 to 1 */
    float ring_db;             /* singing power ratio */
    float low_midi, high_midi; /* the lowest and the highest note sung, with 69 at 440 Hz */
    float singer_tone, singer_vibrato; /* the contributions to @singer_score, which add up to it */
} DescantTakeMetrics;

#define DESCANT_TAKE_METRICS_NONE ((DescantTakeMetrics){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN})

/* How a run of an exercise relates to its target notes. All zero for free singing, and for a result of the
 * first release, whose tuning_cents ignores missed notes and key changes. */
typedef struct {
    unsigned note_count;    /* over all attempts */
    unsigned missed_count;  /* at most @note_count */
    float key_change_cents; /* the largest transposition of an attempt, apart from octaves */
    float a4_hz;            /* the reference pitch of the targets */
    float duration_s;       /* of the whole run, including the cues */
} DescantRunSummary;

/* Every string is (nullable). Charts compare only results with the same exercise and vowel. */
typedef struct {
    const char *exercise;       /* stable name, such as "major-scale"; nullptr for free singing */
    const char *exercise_title; /* display name */
    const char *vowel;
    const char *model_version; /* version of the models that computed the metrics */
    const char *microphone;    /* device name reported by the sound server */
    DescantTakeMetrics metrics;
    const char *exercise_checksum; /* distinguishes user exercises that have the same name */
    DescantRunSummary run;
} DescantResult;

/* Whether tuning_cents may be too low because missed notes and key changes were not recorded. */
static inline bool descant_result_lacks_run_summary(const DescantResult *result)
{
    return result->exercise && isfinite(result->metrics.tuning_cents) && result->run.note_count == 0;
}
