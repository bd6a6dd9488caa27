/* Implements the axis functions of report/plot/style.h. */
#include "report/plot/style.h"

constexpr int MAX_TICKS = 64;

static double value_to_position(DescantRange range, double value)
{
    if (range.logarithmic)
        return log(value / range.low) / log(range.high / range.low);
    return (value - range.low) / (range.high - range.low);
}

static double position_to_value(DescantRange range, double position)
{
    if (range.logarithmic)
        return range.low * pow(range.high / range.low, position);
    return range.low + position * (range.high - range.low);
}

DescantAxes descant_make_axes(const DescantStyle *style, DescantRect area, DescantRange x, DescantRange y)
{
    g_return_val_if_fail(style != nullptr, (DescantAxes){});
    double s = style->scale;
    return (DescantAxes){descant_inset_rect(area, round(52 * s), round(12 * s), round(14 * s), round(26 * s)),
                         x, y};
}

double descant_axes_value_to_x(const DescantAxes *axes, double value)
{
    g_return_val_if_fail(axes != nullptr, 0);
    return axes->area.x + axes->area.width * value_to_position(axes->x, value);
}

double descant_axes_value_to_y(const DescantAxes *axes, double value)
{
    g_return_val_if_fail(axes != nullptr, 0);
    return axes->area.y + axes->area.height * (1 - value_to_position(axes->y, value));
}

double descant_axes_x_to_value(const DescantAxes *axes, double x)
{
    g_return_val_if_fail(axes != nullptr, 0);
    return position_to_value(axes->x, (x - axes->area.x) / axes->area.width);
}

double descant_axes_y_to_value(const DescantAxes *axes, double y)
{
    g_return_val_if_fail(axes != nullptr, 0);
    return position_to_value(axes->y, 1 - (y - axes->area.y) / axes->area.height);
}

DescantLabel descant_format_time_label(double seconds)
{
    int whole_seconds = (int)fmax(seconds, 0);
    DescantLabel label;
    if (whole_seconds >= 3600)
        g_snprintf(label.text, sizeof label.text, "%d:%02d:%02d", whole_seconds / 3600,
                   whole_seconds / 60 % 60, whole_seconds % 60);
    else
        g_snprintf(label.text, sizeof label.text, "%d:%02d", whole_seconds / 60, whole_seconds % 60);
    return label;
}

static DescantLabel format_tick_label(double value, DescantLabelFormat label_format, const char *unit)
{
    if (label_format == DESCANT_LABELS_TIME)
        return descant_format_time_label(value);
    const char *sign = value < 0 ? "−" : value > 0 && label_format == DESCANT_LABELS_SIGNED ? "+" : "";
    DescantLabel label;
    if (label_format == DESCANT_LABELS_HZ && value >= 1000)
        g_snprintf(label.text, sizeof label.text, "%g%sk%s", value / 1000, unit ? " " : "", unit ? unit : "");
    else if (label_format == DESCANT_LABELS_PERCENT)
        g_snprintf(label.text, sizeof label.text, "%s%g %%", sign, 100 * fabs(value));
    else
        g_snprintf(label.text, sizeof label.text, "%s%g%s%s", sign, fabs(value), unit ? " " : "",
                   unit ? unit : "");
    return label;
}

static double choose_tick_step(double min_step, DescantLabelFormat label_format)
{
    static const double time_steps_s[] = {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600};
    for (size_t i = 0; label_format == DESCANT_LABELS_TIME && i < G_N_ELEMENTS(time_steps_s); i++)
        if (time_steps_s[i] >= min_step)
            return time_steps_s[i];
    double decade = pow(10, floor(log10(min_step)));
    return decade * (min_step <= decade ? 1 : min_step <= 2 * decade ? 2 : min_step <= 5 * decade ? 5 : 10);
}

/* Writes approximately @target_count round values to @ticks. Returns the tick count. */
static int choose_ticks(DescantRange range, DescantLabelFormat label_format, double target_count,
                        double *ticks)
{
    double low = fmin(range.low, range.high), high = fmax(range.low, range.high);
    int tick_count = 0;
    if (!(high > low) || !isfinite(high - low) || (range.logarithmic && low <= 0))
        return 0;
    if (range.logarithmic) {
        static const double multiples[] = {1, 2, 5};
        int per_decade = target_count >= 2.5 * log10(high / low) ? 3 : 1;
        for (int exponent = (int)floor(log10(low)); exponent <= log10(high); exponent++)
            for (int i = 0; i < per_decade && tick_count < MAX_TICKS; i++) {
                ticks[tick_count] = multiples[i] * pow(10, exponent);
                tick_count += ticks[tick_count] >= low && ticks[tick_count] <= high;
            }
        return tick_count;
    }
    double step = choose_tick_step((high - low) / fmax(target_count, 2), label_format);
    for (double first_multiple = ceil(low / step - 1e-9);
         tick_count < MAX_TICKS && first_multiple + tick_count <= high / step + 1e-9; tick_count++)
        ticks[tick_count] = (first_multiple + tick_count) * step;
    return tick_count;
}

void descant_plot_x_axis(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                         DescantLabelFormat label_format, const char *unit)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    double ticks[MAX_TICKS];
    const DescantRect area = axes->area;
    int tick_count = choose_ticks(axes->x, label_format, area.width / (64 * style->scale), ticks);
    for (int i = 0; i < tick_count; i++) {
        double x = descant_axes_value_to_x(axes, ticks[i]);
        DescantLabel label = format_tick_label(ticks[i], label_format, i == tick_count - 1 ? unit : nullptr);
        double half_width = descant_measure_text_width(style, DESCANT_TEXT_SMALL, 0, label.text) / 2;
        descant_draw_vertical_line(cr, area, x, style->grid);
        descant_draw_text(cr, style, fmin(x, area.x + area.width + 10 * style->scale - half_width),
                          area.y + area.height + 4 * style->scale, DESCANT_TEXT_SMALL,
                          DESCANT_TEXT_CENTER | DESCANT_TEXT_TOP, style->label_color, label.text);
    }
}

void descant_plot_y_axis(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                         DescantLabelFormat label_format, const char *unit)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    double ticks[MAX_TICKS];
    int tick_count = choose_ticks(axes->y, label_format, axes->area.height / (30 * style->scale), ticks);
    for (int i = 0; i < tick_count; i++) {
        double y = descant_axes_value_to_y(axes, ticks[i]);
        descant_draw_horizontal_line(cr, axes->area, y, style->grid);
        descant_draw_text(
            cr, style, axes->area.x - 6 * style->scale, y, DESCANT_TEXT_SMALL, DESCANT_TEXT_RIGHT,
            style->label_color,
            format_tick_label(ticks[i], label_format, i == tick_count - 1 ? unit : nullptr).text);
    }
}

void descant_plot_note_lanes(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    const DescantRect area = axes->area;
    const DescantNotation *notation = &style->notation;
    double semitone_height = area.height / (axes->y.high - axes->y.low), line_height = 12 * style->scale;
    for (int midi = (int)fmax(ceil(axes->y.low - 0.5), 0); midi <= fmin(axes->y.high + 0.5, 127); midi++) {
        if (!descant_is_in_key(notation, midi))
            continue;
        int degree = descant_semitones_to_pitch_class(midi - notation->tonic);
        double y = descant_axes_value_to_y(axes, midi);
        double top = fmax(y - semitone_height * 0.44, area.y),
               bottom = fmin(y + semitone_height * 0.44, area.y + area.height);
        if (bottom > top)
            descant_fill_rect(cr, (DescantRect){area.x, top, area.width, bottom - top},
                              descant_multiply_alpha(style->lane, degree == 0 ? 2.2 : 1));
        /* As the lane height decreases, labels are limited to the pentatonic scale, then the tonic triad,
         * then the tonic. */
        int gap_semitones = degree == 4 || degree == 7 ? 3 : degree == 2 || degree == 9 ? 2 : 1;
        bool label_fits = degree == 0 || gap_semitones * semitone_height >= line_height;
        if (label_fits && midi >= axes->y.low && midi <= axes->y.high)
            descant_draw_text(cr, style, area.x - 6 * style->scale, y, DESCANT_TEXT_SMALL,
                              DESCANT_TEXT_RIGHT | (degree == 0 ? DESCANT_TEXT_BOLD : 0),
                              degree == 0 ? style->text_color : style->label_color,
                              descant_format_note_name(notation, midi).text);
    }
}
