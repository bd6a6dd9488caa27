/* Long-term progress: one metric of one exercise and vowel, with a significance test of its slope. */
#pragma once

#include <gio/gio.h>

#include "library/take.h"

/* The test requires results on at least this many days. */
constexpr int DESCANT_TREND_MIN_DAYS = 5;

typedef enum {
    DESCANT_TREND_TUNING,
    DESCANT_TREND_STEADINESS,
    DESCANT_TREND_SINGER,
    DESCANT_TREND_TONE, /* the singer score without vibrato */
    DESCANT_TREND_RING,
    DESCANT_TREND_RANGE,
    DESCANT_TREND_KIND_COUNT,
} DescantTrendKind;

/* Whether the values of @kind are fractions from the singer model. */
static inline bool descant_trend_is_singer_prediction(DescantTrendKind kind)
{
    return kind == DESCANT_TREND_SINGER || kind == DESCANT_TREND_TONE;
}

/* A set of comparable results. Owns its strings. */
typedef struct {
    char *exercise, *vowel; /* (nullable) */
    char *title;
    char *exercise_title, *exercise_checksum; /* (nullable) */
} DescantTrendGroup;

/* Whether @first and @second select the same results. */
bool descant_trend_group_equal(const DescantTrendGroup *first, const DescantTrendGroup *second);

/* Lists the groups in @takes (element-type DescantTake, newest first): exercises, most recent first, then
 * free singing. Imported takes are excluded, because their date, conditions and singer are unknown.
 * Returns: (transfer full) (element-type DescantTrendGroup) */
[[nodiscard]] GPtrArray *descant_trend_list_groups(GListModel *takes);

typedef struct {
    gint64 time_us;
    float value;                            /* for DESCANT_TREND_RANGE, the span in semitones */
    float low_midi, high_midi;              /* for DESCANT_TREND_RANGE */
    bool microphone_changed, model_changed; /* since the previous point */
    bool comparable;                        /* only these are fitted */
    bool lacks_run_summary;                 /* see descant_result_lacks_run_summary() */
    guint missed_count;
} DescantTrendPoint;

typedef enum {
    DESCANT_TREND_OUTCOME_INSUFFICIENT_DATA,
    DESCANT_TREND_OUTCOME_NOT_COMPARABLE, /* free singing, whose material varies between days */
    DESCANT_TREND_OUTCOME_NOT_SIGNIFICANT,
    DESCANT_TREND_OUTCOME_INCREASING,
    DESCANT_TREND_OUTCOME_DECREASING,
} DescantTrendOutcome;

typedef struct {
    DescantTrendKind kind;
    GArray *points; /* (element-type DescantTrendPoint): oldest first */
    DescantTrendOutcome outcome;
    guint day_count; /* days with comparable points */
    /* Endpoints of the regression line through the daily medians; set only for an increasing or decreasing
     * outcome. */
    gint64 start_us, end_us;
    double start_value, end_value;
} DescantTrend;

/* Uses the takes of @group at or after @since_us. Returns: (transfer full) */
[[nodiscard]] DescantTrend *descant_trend_new(GListModel *takes, const DescantTrendGroup *group,
                                              DescantTrendKind kind, gint64 since_us);
void descant_trend_free(DescantTrend *trend);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantTrend, descant_trend_free)

/* NaN if the metric is unavailable. */
float descant_trend_get_value(DescantTrendKind kind, const DescantTakeMetrics *metrics);

/* The following functions return translated text. Returns: (transfer none) */
const char *descant_trend_get_title(DescantTrendKind kind);
const char *descant_trend_get_explanation(DescantTrendKind kind);
/* Formats @value with its unit. Returns: (transfer full) */
[[nodiscard]] char *descant_trend_format_value(DescantTrendKind kind, double value);
/* Formats the outcome. Returns: (transfer full) */
[[nodiscard]] char *descant_trend_describe(const DescantTrend *trend);
