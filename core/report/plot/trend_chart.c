#include "report/plot/trend_chart.h"

#include <glib/gi18n-lib.h>

constexpr double heading_height = 88;
constexpr double margin = 14;

static const DescantTrendPoint *get_point(const DescantTrend *trend, guint index)
{
    return &g_array_index(trend->points, DescantTrendPoint, index);
}

static double us_to_days(gint64 time_us)
{
    return (double)time_us / G_TIME_SPAN_DAY;
}

/* The range has a minimum extent, so that random variation does not appear as a trend. */
static DescantRange find_value_range(const DescantTrend *trend)
{
    if (descant_trend_is_singer_prediction(trend->kind))
        return (DescantRange){0, 1, false};
    const bool is_range = trend->kind == DESCANT_TREND_RANGE;
    double low = INFINITY, high = -INFINITY;
    for (guint i = 0; i < trend->points->len; i++) {
        const DescantTrendPoint *point = get_point(trend, i);
        low = fmin(low, is_range ? point->low_midi : point->value);
        high = fmax(high, is_range ? point->high_midi : point->value);
    }
    if (is_range || trend->kind == DESCANT_TREND_RING)
        return (DescantRange){low - 3, high + 3, false};
    return (DescantRange){0, fmax(1.15 * high, 10), false};
}

static DescantAxes compute_axes(const DescantStyle *style, DescantRect area, const DescantTrend *trend)
{
    const double first_day = us_to_days(get_point(trend, 0)->time_us);
    const double last_day = us_to_days(get_point(trend, trend->points->len - 1)->time_us);
    const double span_days = fmax(last_day - first_day, 7);
    return descant_make_axes(style,
                             descant_inset_rect(area, 0, heading_height * style->scale, 0, 4 * style->scale),
                             (DescantRange){last_day - 1.03 * span_days, last_day + 0.03 * span_days, false},
                             find_value_range(trend));
}

/* Reduces @size instead of truncating if @text is wider than @text_area. */
static void draw_fitted_text(cairo_t *cr, const DescantStyle *style, DescantRect text_area, double size,
                             DescantTextFlags flags, DescantColor color, const char *text)
{
    const double scale_factor =
        fmin(text_area.width / fmax(descant_measure_text_width(style, size, flags, text), 1), 1);
    descant_draw_text(cr, style, text_area.x, text_area.y, fmax(floor(2 * size * scale_factor) / 2, 1), flags,
                      color, text);
}

static void draw_heading(cairo_t *cr, const DescantStyle *style, DescantRect area, const DescantTrend *trend)
{
    const double s = style->scale;
    const bool changed = trend->outcome == DESCANT_TREND_OUTCOME_INCREASING ||
                         trend->outcome == DESCANT_TREND_OUTCOME_DECREASING;
    g_autofree char *outcome_text = descant_trend_describe(trend);
    DescantRect text_area = descant_inset_rect(area, margin * s, 21 * s, margin * s, 0);
    draw_fitted_text(cr, style, text_area, 16, DESCANT_TEXT_BOLD, style->text_color,
                     descant_trend_get_title(trend->kind));
    text_area.y += 20 * s;
    draw_fitted_text(cr, style, text_area, DESCANT_TEXT_SMALL, 0, style->label_color,
                     descant_trend_get_explanation(trend->kind));
    text_area.y += 25 * s;
    draw_fitted_text(cr, style, text_area, 16, changed ? DESCANT_TEXT_BOLD : 0,
                     changed ? style->voice : style->text_color, outcome_text);
}

static char *format_day(GDateTime *day, bool with_year)
{
    /* Translators: dates on a chart; see g_date_time_format(). */
    return g_date_time_format(day, with_year ? _("%-d %b %Y") : _("%-d %b"));
}

static void draw_dates(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes, gint64 last_us)
{
    const double span_days = axes->x.high - axes->x.low;
    const bool with_year = span_days > 300;
    const double min_step_days =
        span_days * (with_year ? 100 : 64) * style->scale / fmax(axes->area.width, 1);
    const int step_days = (int)(min_step_days <= 3 ? ceil(min_step_days) : 7 * ceil(min_step_days / 7));
    g_autoptr(GDateTime) end = g_date_time_new_from_unix_local(last_us / G_USEC_PER_SEC);
    GDateTime *day = g_date_time_new_local(g_date_time_get_year(end), g_date_time_get_month(end),
                                           g_date_time_get_day_of_month(end), 0, 0, 0);
    while (day && (double)g_date_time_to_unix(day) / 86400 >= axes->x.low) {
        const double x = descant_axes_value_to_x(axes, (double)g_date_time_to_unix(day) / 86400);
        g_autofree char *label = format_day(day, with_year);
        const double half_width = descant_measure_text_width(style, DESCANT_TEXT_SMALL, 0, label) / 2;
        descant_draw_vertical_line(cr, axes->area, x, style->grid);
        descant_draw_text(cr, style, fmin(x, axes->area.x + axes->area.width + 8 * style->scale - half_width),
                          axes->area.y + axes->area.height + 4 * style->scale, DESCANT_TEXT_SMALL,
                          DESCANT_TEXT_CENTER | DESCANT_TEXT_TOP, style->label_color, label);
        g_autoptr(GDateTime) previous_day = day;
        day = g_date_time_add_days(previous_day, -step_days);
    }
    g_clear_pointer(&day, g_date_time_unref);
}

/* Iterates newest first, so that older labels are omitted when labels overlap. */
static void draw_condition_changes(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                   const DescantTrend *trend)
{
    const double s = style->scale, dashes[] = {3 * s, 3 * s};
    double last_x = INFINITY, label_start_x[2] = {INFINITY, INFINITY};
    for (guint i = trend->points->len; i-- > 1;) {
        const DescantTrendPoint *point = get_point(trend, i);
        const double x =
            round(descant_axes_value_to_x(axes, us_to_days((point->time_us + point[-1].time_us) / 2))) + 0.5;
        if ((!point->microphone_changed && !point->model_changed) || last_x - x < 3 * s)
            continue;
        last_x = x;
        descant_set_stroke(cr, style, style->label_color, 1);
        cairo_set_dash(cr, dashes, G_N_ELEMENTS(dashes), 0);
        cairo_move_to(cr, x, axes->area.y - 12 * s);
        cairo_line_to(cr, x, axes->area.y + axes->area.height);
        cairo_stroke(cr);
        cairo_set_dash(cr, nullptr, 0, 0);

        const char *label = !point->model_changed        ? _("microphone changed")
                            : !point->microphone_changed ? _("model changed")
                                                         : _("microphone and model changed");
        const double width = descant_measure_text_width(style, DESCANT_TEXT_SMALL, 0, label);
        const bool fits_left = x - 4 * s - width >= axes->area.x - 40 * s;
        const double left = fits_left ? x - 4 * s - width : x + 4 * s;
        const int row = left + width + 4 * s > label_start_x[0];
        if (left + width + 4 * s > label_start_x[row])
            continue;
        label_start_x[row] = left;
        descant_draw_text(cr, style, left, axes->area.y + (14 * row - 7) * s, DESCANT_TEXT_SMALL, 0,
                          style->label_color, label);
    }
}

static void stroke_circle(cairo_t *cr, const DescantStyle *style, double x, double y, double radius,
                          DescantColor color)
{
    descant_set_stroke(cr, style, color, 1.2);
    cairo_new_sub_path(cr);
    cairo_arc(cr, x, y, radius, 0, 2 * G_PI);
    cairo_stroke(cr);
}

/* Results excluded from the trend are drawn unfilled. */
static void draw_points(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                        const DescantTrend *trend)
{
    const double point_density = trend->points->len / fmax(axes->area.width / (4 * style->scale), 1);
    const double radius = (point_density > 1 ? 2.2 : 3.4) * style->scale;
    const DescantColor color = descant_multiply_alpha(style->voice, style->high_contrast ? 1
                                                                    : point_density > 1  ? 0.4
                                                                                         : 0.65);
    for (guint i = 0; i < trend->points->len; i++) {
        const DescantTrendPoint *point = get_point(trend, i);
        const double x = descant_axes_value_to_x(axes, us_to_days(point->time_us));
        if (trend->kind == DESCANT_TREND_RANGE) {
            const double top = descant_axes_value_to_y(axes, point->high_midi + 0.3);
            const double bottom = descant_axes_value_to_y(axes, point->low_midi - 0.3);
            descant_fill_rect(cr, (DescantRect){x - radius / 2, top, radius, bottom - top}, color);
        } else if (point->comparable) {
            descant_fill_circle(cr, x, descant_axes_value_to_y(axes, point->value), radius, color);
        } else {
            stroke_circle(cr, style, x, descant_axes_value_to_y(axes, point->value), 0.85 * radius,
                          descant_multiply_alpha(style->label_color, 0.7));
        }
    }
}

void descant_plot_trend(cairo_t *cr, const DescantStyle *style, DescantRect area, const DescantTrend *trend)
{
    g_return_if_fail(style != nullptr && trend != nullptr);
    draw_heading(cr, style, area, trend);
    if (trend->points->len == 0)
        return;
    const DescantAxes axes = compute_axes(style, area, trend);
    if (trend->kind == DESCANT_TREND_RANGE)
        descant_plot_note_lanes(cr, style, &axes);
    else
        descant_plot_y_axis(cr, style, &axes,
                            descant_trend_is_singer_prediction(trend->kind) ? DESCANT_LABELS_PERCENT
                                                                            : DESCANT_LABELS_NUMBER,
                            nullptr);
    draw_dates(cr, style, &axes, get_point(trend, trend->points->len - 1)->time_us);
    draw_condition_changes(cr, style, &axes, trend);
    draw_points(cr, style, &axes, trend);

    /* The trend line is drawn only if the outcome reports a change. */
    if (trend->end_us > trend->start_us && trend->kind != DESCANT_TREND_RANGE) {
        descant_set_stroke(cr, style, style->text_color, 2);
        cairo_move_to(cr, descant_axes_value_to_x(&axes, us_to_days(trend->start_us)),
                      descant_axes_value_to_y(&axes, trend->start_value));
        cairo_line_to(cr, descant_axes_value_to_x(&axes, us_to_days(trend->end_us)),
                      descant_axes_value_to_y(&axes, trend->end_value));
        cairo_stroke(cr);
    }
}

void descant_plot_trend_hover(cairo_t *cr, const DescantStyle *style, DescantRect area,
                              const DescantTrend *trend, double x, double y)
{
    g_return_if_fail(style != nullptr && trend != nullptr);
    if (trend->points->len == 0)
        return;
    const DescantAxes axes = compute_axes(style, area, trend);
    const DescantTrendPoint *nearest = nullptr;
    double min_distance = 40 * style->scale, nearest_x = 0, nearest_y = 0;
    for (guint i = 0; i < trend->points->len; i++) {
        const DescantTrendPoint *point = get_point(trend, i);
        const double point_x = descant_axes_value_to_x(&axes, us_to_days(point->time_us));
        const double point_y = descant_axes_value_to_y(
            &axes, trend->kind == DESCANT_TREND_RANGE ? point->high_midi : point->value);
        const double distance = hypot(point_x - x, point_y - y);
        if (distance < min_distance) {
            min_distance = distance;
            nearest = point;
            nearest_x = point_x;
            nearest_y = point_y;
        }
    }
    if (!nearest)
        return;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(nearest->time_us / G_USEC_PER_SEC);
    g_autofree char *day = format_day(time, false);
    g_autofree char *value = descant_trend_format_value(trend->kind, nearest->value);
    g_autofree char *missed_text =
        nearest->missed_count > 0 ? g_strdup_printf(ngettext("%u missed", "%u missed", nearest->missed_count),
                                                    nearest->missed_count)
                                  : nullptr;
    const bool is_lower_bound = trend->kind == DESCANT_TREND_TUNING && nearest->lacks_run_summary;
    g_autofree char *value_text = g_strdup_printf(is_lower_bound ? _("%s or more") : "%s", value);
    g_autofree char *label = g_strjoin(" · ", value_text, day, missed_text, nullptr);
    stroke_circle(cr, style, nearest_x, nearest_y, 6 * style->scale, style->text_color);
    descant_draw_text(cr, style, area.x + area.width - margin * style->scale, area.y + 21 * style->scale,
                      DESCANT_TEXT_BODY, DESCANT_TEXT_RIGHT, style->text_color, label);
}
