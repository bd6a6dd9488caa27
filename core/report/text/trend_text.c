/* User-visible text for library/trend.h. */
#include <glib/gi18n-lib.h>

#include "analysis/voice/note_metric.h"
#include "library/trend.h"
#include "report/text/note_metric_text.h"

/* The two formats take the start value and the end value, each with its unit. */
static const struct {
    const char *title, *explanation, *increasing_format, *decreasing_format;
} trend_texts[DESCANT_TREND_KIND_COUNT] = {
    [DESCANT_TREND_TUNING] = {N_("Tuning"), N_("Cents off the note; a missed note counts as 100"),
                              N_("Further off: %s → %s"), N_("Closer: %s → %s")},
    [DESCANT_TREND_STEADINESS] = {N_("Steadiness"), N_("Cents of wavering within a note; lower is steadier"),
                                  N_("Less steady: %s → %s"), N_("Steadier: %s → %s")},
    [DESCANT_TREND_SINGER] = {N_("Singer Score"), N_("How much it sounds like classically trained singers"),
                              N_("Higher: %s → %s"), N_("Lower: %s → %s")},
    [DESCANT_TREND_TONE] = {N_("Tone"), N_("The Singer score without what vibrato adds"),
                            N_("Higher: %s → %s"), N_("Lower: %s → %s")},
    [DESCANT_TREND_RING] = {N_("Ring"), N_("Decibels near 3 kHz; more is not always better"),
                            N_("More ring: %s → %s"), N_("Less ring: %s → %s")},
    [DESCANT_TREND_RANGE] = {N_("Range"), N_("From the lowest note sung to the highest"),
                             N_("Wider: %s → %s"), N_("Narrower: %s → %s")},
};

const char *descant_trend_get_title(DescantTrendKind kind)
{
    return _(trend_texts[kind].title);
}

const char *descant_trend_get_explanation(DescantTrendKind kind)
{
    return _(trend_texts[kind].explanation);
}

char *descant_trend_format_value(DescantTrendKind kind, double value)
{
    const guint rounded = (guint)lround(fabs(value));
    if (descant_trend_is_singer_prediction(kind))
        return g_strdup_printf(_("%.0f %%"), 100 * value);
    if (kind == DESCANT_TREND_RING)
        return descant_note_metric_format_value(DESCANT_NOTE_METRIC_RING, value, false);
    if (kind == DESCANT_TREND_RANGE)
        return g_strdup_printf(ngettext("%u semitone", "%u semitones", rounded), rounded);
    return g_strdup_printf(ngettext("%u cent", "%u cents", rounded), rounded);
}

char *descant_trend_describe(const DescantTrend *trend)
{
    g_return_val_if_fail(trend != nullptr, nullptr);
    if (trend->points->len == 0)
        return g_strdup(_("Not measured in this period"));
    if (trend->outcome == DESCANT_TREND_OUTCOME_NOT_COMPARABLE)
        return g_strdup(_("Free singing varies too much to compare"));
    if (trend->outcome == DESCANT_TREND_OUTCOME_NOT_SIGNIFICANT)
        return g_strdup(_("No clear change"));
    if (trend->outcome == DESCANT_TREND_OUTCOME_INSUFFICIENT_DATA) {
        const guint remaining_days = DESCANT_TREND_MIN_DAYS - trend->day_count;
        return g_strdup_printf(ngettext("Too early to tell: sing it on %u more day",
                                        "Too early to tell: sing it on %u more days", remaining_days),
                               remaining_days);
    }
    g_autofree char *start_text = descant_trend_format_value(trend->kind, trend->start_value);
    g_autofree char *end_text = descant_trend_format_value(trend->kind, trend->end_value);
    const bool is_increasing = trend->outcome == DESCANT_TREND_OUTCOME_INCREASING;
    return g_strdup_printf(_(is_increasing ? trend_texts[trend->kind].increasing_format
                                           : trend_texts[trend->kind].decreasing_format),
                           start_text, end_text);
}
