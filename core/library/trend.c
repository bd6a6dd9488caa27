#include "library/trend.h"

#include <glib/gi18n-lib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_statistics_double.h>

/* Below the usual 0.05 to allow for multiple comparisons: six charts, viewed daily. */
constexpr double significance_level = 0.01;

/* Smaller changes are not reported, even if statistically significant. */
static const double min_change[DESCANT_TREND_KIND_COUNT] = {
    [DESCANT_TREND_TUNING] = 2,  [DESCANT_TREND_STEADINESS] = 1, [DESCANT_TREND_SINGER] = 0.05,
    [DESCANT_TREND_TONE] = 0.05, [DESCANT_TREND_RING] = 1,       [DESCANT_TREND_RANGE] = 1,
};

static bool is_eligible(const DescantTake *take)
{
    return take->has_metrics && take->origin != DESCANT_ORIGIN_IMPORTED && take->linked_result_count == 0;
}

bool descant_trend_group_equal(const DescantTrendGroup *first, const DescantTrendGroup *second)
{
    g_return_val_if_fail(first != nullptr && second != nullptr, false);
    if (g_strcmp0(first->exercise, second->exercise) != 0 || g_strcmp0(first->vowel, second->vowel) != 0)
        return false;
    /* A built-in exercise has no prefix such as "file:", and its title depends on the locale. */
    if (!first->exercise || !strchr(first->exercise, ':'))
        return true;
    /* Results of the first release have no checksum. */
    return first->exercise_checksum && second->exercise_checksum
               ? g_str_equal(first->exercise_checksum, second->exercise_checksum)
               : g_strcmp0(first->exercise_title, second->exercise_title) == 0;
}

static gboolean is_take_in_group(const void *group, const void *take)
{
    const DescantResult *result = &((const DescantTake *)take)->result;
    return descant_trend_group_equal(
        group, &(DescantTrendGroup){.exercise = (char *)result->exercise,
                                    .vowel = (char *)result->vowel,
                                    .exercise_title = (char *)result->exercise_title,
                                    .exercise_checksum = (char *)result->exercise_checksum});
}

static void group_free(void *data)
{
    DescantTrendGroup *group = data;
    g_free(group->exercise);
    g_free(group->vowel);
    g_free(group->title);
    g_free(group->exercise_title);
    g_free(group->exercise_checksum);
    g_free(group);
}

static DescantTrendGroup *group_new(const DescantResult *result)
{
    const char *name = !result->exercise        ? _("Free singing")
                       : result->exercise_title ? result->exercise_title
                                                : result->exercise;
    DescantTrendGroup *group = g_new(DescantTrendGroup, 1);
    group->exercise = g_strdup(result->exercise);
    group->vowel = g_strdup(result->vowel);
    group->exercise_title = g_strdup(result->exercise_title);
    group->exercise_checksum = g_strdup(result->exercise_checksum);
    /* Translators: an exercise, and the vowel it was sung on. */
    group->title = result->vowel ? g_strdup_printf(_("%s on “%s”"), name, result->vowel) : g_strdup(name);
    return group;
}

static int compare_free_singing_last(const void *first, const void *second)
{
    const DescantTrendGroup *a = *(DescantTrendGroup *const *)first, *b = *(DescantTrendGroup *const *)second;
    return !a->exercise - !b->exercise;
}

/* Numbers the groups that share a title from the oldest, which keeps the plain title. */
static void number_duplicate_titles(GPtrArray *groups)
{
    for (guint i = 0; i < groups->len; i++) {
        DescantTrendGroup *group = groups->pdata[i];
        guint number = 1;
        for (guint j = i + 1; j < groups->len; j++)
            number += g_str_equal(group->title, ((const DescantTrendGroup *)groups->pdata[j])->title);
        if (number == 1)
            continue;
        g_autofree char *title = group->title;
        group->title = g_strdup_printf("%s (%u)", title, number);
    }
}

GPtrArray *descant_trend_list_groups(GListModel *takes)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    for (guint i = 0, count = g_list_model_get_n_items(takes); i < count; i++) {
        g_autoptr(DescantTake) take = g_list_model_get_item(takes, i);
        if (is_eligible(take) && !g_ptr_array_find_with_equal_func(groups, take, is_take_in_group, nullptr))
            g_ptr_array_add(groups, group_new(&take->result));
    }
    g_ptr_array_sort(groups, compare_free_singing_last); /* stable sort */
    number_duplicate_titles(groups);
    return groups;
}

float descant_trend_get_value(DescantTrendKind kind, const DescantTakeMetrics *metrics)
{
    g_return_val_if_fail(metrics != nullptr, 0);
    const float values[DESCANT_TREND_KIND_COUNT] = {
        [DESCANT_TREND_TUNING] = metrics->tuning_cents,
        [DESCANT_TREND_STEADINESS] = metrics->unsteadiness_cents,
        [DESCANT_TREND_SINGER] = metrics->singer_score,
        [DESCANT_TREND_TONE] = metrics->singer_tone,
        [DESCANT_TREND_RING] = metrics->ring_db,
        [DESCANT_TREND_RANGE] = metrics->high_midi - metrics->low_midi,
    };
    return values[kind];
}

/* Updates @previous_name and returns whether @name (nullable) differs from it. nullptr is not a change. */
static bool detect_name_change(const char **previous_name, const char *name)
{
    const bool changed = *previous_name && name && !g_str_equal(*previous_name, name);
    *previous_name = name ? name : *previous_name;
    return changed;
}

static bool is_comparable(DescantTrendKind kind, const DescantResult *result, const DescantResult *newest)
{
    if (kind == DESCANT_TREND_TUNING)
        return !descant_result_lacks_run_summary(result);
    /* Omitting the difficult notes would otherwise count as steadier singing. */
    if (kind == DESCANT_TREND_STEADINESS)
        return !descant_result_lacks_run_summary(result) && result->run.missed_count == 0;
    /* Ring and the Singer score depend on the microphone's frequency response. */
    const bool same_microphone = g_strcmp0(result->microphone, newest->microphone) == 0;
    if (descant_trend_is_singer_prediction(kind))
        return same_microphone && g_strcmp0(result->model_version, newest->model_version) == 0;
    return kind != DESCANT_TREND_RING || same_microphone;
}

static void collect_points(DescantTrend *trend, GListModel *takes, const DescantTrendGroup *group,
                           gint64 since_us)
{
    g_autoptr(GPtrArray) selected_takes = g_ptr_array_new_with_free_func(g_object_unref);
    for (guint i = 0, count = g_list_model_get_n_items(takes); i < count; i++) {
        g_autoptr(DescantTake) take = g_list_model_get_item(takes, i);
        if (take->time_us >= since_us && is_eligible(take) && is_take_in_group(group, take) &&
            isfinite(descant_trend_get_value(trend->kind, &take->result.metrics)))
            g_ptr_array_add(selected_takes, g_steal_pointer(&take));
    }
    const char *microphone = nullptr, *model = nullptr;
    for (guint i = selected_takes->len; i-- > 0;) {
        const DescantTake *take = selected_takes->pdata[i], *newest = selected_takes->pdata[0];
        const DescantResult *result = &take->result;
        const DescantTrendPoint point = {
            .time_us = take->time_us,
            .value = descant_trend_get_value(trend->kind, &result->metrics),
            .low_midi = result->metrics.low_midi,
            .high_midi = result->metrics.high_midi,
            .microphone_changed = detect_name_change(&microphone, result->microphone),
            .model_changed = detect_name_change(&model, result->model_version),
            .comparable = is_comparable(trend->kind, result, &newest->result),
            .lacks_run_summary = descant_result_lacks_run_summary(result),
            .missed_count = result->run.missed_count,
        };
        g_array_append_val(trend->points, point);
    }
}

/* Attempts on the same day are correlated (voice condition, room), so each day is one observation. */
static guint compute_daily_medians(const GArray *points, double *days, double *medians)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    const gint64 utc_offset_us = g_date_time_get_utc_offset(now);
    g_autofree double *values = g_new(double, points->len);
    guint day_count = 0;
    for (guint i = 0; i < points->len;) {
        const gint64 day =
            (g_array_index(points, DescantTrendPoint, i).time_us + utc_offset_us) / G_TIME_SPAN_DAY;
        size_t count = 0;
        double sum_days = 0;
        for (; i < points->len; i++) {
            const DescantTrendPoint *point = &g_array_index(points, DescantTrendPoint, i);
            if ((point->time_us + utc_offset_us) / G_TIME_SPAN_DAY != day)
                break;
            if (!point->comparable)
                continue;
            values[count++] = point->value;
            sum_days += (double)point->time_us / G_TIME_SPAN_DAY;
        }
        if (count == 0)
            continue;
        days[day_count] = sum_days / (double)count;
        medians[day_count++] = gsl_stats_median(values, 1, count);
    }
    return day_count;
}

static DescantTrendOutcome fit_trend(DescantTrend *trend)
{
    g_autofree double *days = g_new(double, trend->points->len);
    g_autofree double *medians = g_new(double, trend->points->len);
    const guint count = trend->day_count = compute_daily_medians(trend->points, days, medians);
    if (count < DESCANT_TREND_MIN_DAYS)
        return DESCANT_TREND_OUTCOME_INSUFFICIENT_DATA;

    double intercept, slope, unused, slope_variance;
    gsl_fit_linear(days, 1, medians, 1, count, &intercept, &slope, &unused, &unused, &slope_variance,
                   &unused);
    const double min_slope = sqrt(slope_variance) * gsl_cdf_tdist_Qinv(significance_level / 2, count - 2);
    if (fabs(slope) <= min_slope || fabs(slope) * (days[count - 1] - days[0]) < min_change[trend->kind])
        return DESCANT_TREND_OUTCOME_NOT_SIGNIFICANT;

    /* The regression line can leave the observed range, even below zero, so clamp the reported values. */
    double min_median, max_median;
    gsl_stats_minmax(&min_median, &max_median, medians, 1, count);
    trend->start_us = llround(days[0] * G_TIME_SPAN_DAY);
    trend->end_us = llround(days[count - 1] * G_TIME_SPAN_DAY);
    trend->start_value = CLAMP(intercept + slope * days[0], min_median, max_median);
    trend->end_value = CLAMP(intercept + slope * days[count - 1], min_median, max_median);
    return slope > 0 ? DESCANT_TREND_OUTCOME_INCREASING : DESCANT_TREND_OUTCOME_DECREASING;
}

DescantTrend *descant_trend_new(GListModel *takes, const DescantTrendGroup *group, DescantTrendKind kind,
                                gint64 since_us)
{
    g_return_val_if_fail(group != nullptr, nullptr);
    DescantTrend *trend = g_new0(DescantTrend, 1);
    trend->kind = kind;
    trend->points = g_array_new(FALSE, FALSE, sizeof(DescantTrendPoint));
    collect_points(trend, takes, group, since_us);
    trend->outcome = group->exercise ? fit_trend(trend) : DESCANT_TREND_OUTCOME_NOT_COMPARABLE;
    return trend;
}

void descant_trend_free(DescantTrend *trend)
{
    g_array_unref(trend->points);
    g_free(trend);
}
