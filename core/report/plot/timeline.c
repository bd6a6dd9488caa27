#include "report/plot/timeline.h"

#include "dsp/samples.h"

/* In pixels, before the style's scale. */
constexpr double margin = 5;
constexpr double bar_spacing = 3;
constexpr double underline_gap = 3;
constexpr double underline_height = 4;

DescantAxes descant_compute_timeline_axes(const DescantStyle *style, DescantRect area, double length_s)
{
    g_return_val_if_fail(style != nullptr, (DescantAxes){});
    const double inset = margin * style->scale;
    return (DescantAxes){descant_inset_rect(area, inset, inset, inset, inset),
                         {0, fmax(length_s, 0.001), false},
                         {0, 1, false}};
}

/* Returns the mean amplitude in @span, or -1 if @map has no levels for it yet. */
static float compute_mean_amplitude(const DescantSongMap *map, DescantSpan span)
{
    const size_t first = (size_t)(span.start_s / DESCANT_SONG_STEP_S);
    const size_t end = MIN(map->levels_db->len, MAX(first + 1, (size_t)(span.end_s / DESCANT_SONG_STEP_S)));
    if (first >= end)
        return -1;
    /* For a long recording, the steps of a bar are subsampled. */
    const size_t stride = 1 + (end - first) / 24;
    float sum = 0, count = 0;
    for (size_t step = first; step < end; step += stride, count++)
        sum += descant_db_to_gain(descant_samples_get_data(map->levels_db)[step]);
    return sum / count;
}

static DescantSpan get_bar_span(const DescantAxes *axes, double spacing, size_t bar)
{
    const double x = axes->area.x + (double)bar * spacing;
    return (DescantSpan){fmax(0, descant_axes_x_to_value(axes, x)),
                         descant_axes_x_to_value(axes, x + spacing)};
}

static void draw_bars(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                      const DescantSongMap *map)
{
    const double spacing = round(bar_spacing * style->scale);
    const double height = axes->area.height - (underline_gap + underline_height) * style->scale;
    const size_t bar_count = (size_t)fmax(0, axes->area.width / spacing);
    g_autofree float *amplitudes = g_new(float, bar_count);
    float max_amplitude = descant_db_to_gain(-60);
    for (size_t bar = 0; bar < bar_count; bar++) {
        amplitudes[bar] = map ? compute_mean_amplitude(map, get_bar_span(axes, spacing, bar)) : -1;
        max_amplitude = MAX(max_amplitude, amplitudes[bar]);
    }
    for (size_t bar = 0; bar < bar_count; bar++) {
        const bool has_level = map && amplitudes[bar] >= 0;
        const double half_height =
            has_level ? fmax(1, round(height / 2 * pow(amplitudes[bar] / max_amplitude, 0.7))) : 1;
        const bool sung =
            has_level && descant_spans_compute_coverage(map->sung, get_bar_span(axes, spacing, bar)) > 0.5;
        const DescantColor unsung_color =
            descant_multiply_alpha(style->label_color, style->high_contrast ? 0.8
                                                       : has_level          ? 0.55
                                                                            : 0.3);
        descant_fill_rect(cr,
                          (DescantRect){axes->area.x + (double)bar * spacing,
                                        round(axes->area.y + height / 2) - half_height, spacing - 1,
                                        2 * half_height},
                          sung ? style->voice : unsung_color);
    }
}

void descant_plot_song_map(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                           const DescantSongMap *map)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    draw_bars(cr, style, axes, map);
    const double thickness = underline_height * style->scale;
    for (guint i = 0; map && i < map->sung->len; i++) {
        const DescantSpan span = g_array_index(map->sung, DescantSpan, i);
        const double left = descant_axes_value_to_x(axes, span.start_s),
                     right = descant_axes_value_to_x(axes, span.end_s);
        descant_fill_rect(cr,
                          (DescantRect){left, axes->area.y + axes->area.height - thickness,
                                        fmax(right - left, 1), thickness},
                          style->voice);
    }
}

void descant_plot_timeline_loop(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                DescantSpan loop)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    const double left = round(descant_axes_value_to_x(axes, loop.start_s)),
                 right = round(descant_axes_value_to_x(axes, loop.end_s));
    const double stroke_width = round(2 * style->scale),
                 arm_width = fmin(3 * stroke_width, (right - left) / 2 + stroke_width);
    const double top = axes->area.y - 2 * stroke_width, height = axes->area.height + 4 * stroke_width;
    descant_fill_rect(cr, (DescantRect){left, top, right - left, height},
                      descant_multiply_alpha(style->reference, 0.18));
    /* Square brackets. */
    const double vertical_x[] = {left - stroke_width, right},
                 arm_x[] = {left - stroke_width, right + stroke_width - arm_width};
    for (size_t side = 0; side < G_N_ELEMENTS(vertical_x); side++) {
        descant_fill_rect(cr, (DescantRect){vertical_x[side], top, stroke_width, height}, style->reference);
        descant_fill_rect(cr, (DescantRect){arm_x[side], top, arm_width, stroke_width}, style->reference);
        descant_fill_rect(cr,
                          (DescantRect){arm_x[side], top + height - stroke_width, arm_width, stroke_width},
                          style->reference);
    }
}

void descant_plot_timeline_position(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                    double position_s)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    const double x = round(descant_axes_value_to_x(axes, MIN(position_s, axes->x.high))),
                 half_width = round(style->scale);
    descant_fill_rect(
        cr, (DescantRect){x - half_width, axes->area.y, 2 * half_width, axes->area.height + 2 * half_width},
        style->text_color);
    descant_fill_circle(cr, x, axes->area.y, 4 * style->scale, style->text_color);
}

void descant_plot_timeline_pointer(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes, double x)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    const DescantRect area = axes->area;
    x = CLAMP(x, area.x, area.x + area.width);
    const DescantLabel time = descant_format_time_label(descant_axes_x_to_value(axes, x));
    const double gap = 6 * style->scale, height = 20 * style->scale;
    const double width =
        descant_measure_text_width(style, DESCANT_TEXT_SMALL, DESCANT_TEXT_CENTER, time.text) + 2 * gap;
    const double left = x + gap + width < area.x + area.width ? x + gap : x - gap - width;
    descant_draw_vertical_line(cr, area, x, style->text_color);
    descant_fill_rounded_rect(cr, (DescantRect){left, area.y, width, height}, gap, style->text_color);
    descant_draw_text(cr, style, left + width / 2, area.y + height / 2, DESCANT_TEXT_SMALL,
                      DESCANT_TEXT_CENTER, style->background, time.text);
}
