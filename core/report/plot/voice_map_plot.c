#include "report/plot/practice_plot.h"

#include <glib/gi18n-lib.h>

/* The x range is C2 to C6, extended to include @map and @range. */
static DescantAxes compute_axes(const DescantStyle *style, DescantRect area, const DescantVoiceMap *map,
                                DescantVoiceRange range)
{
    const DescantVoiceRange recorded_range = descant_voice_map_get_range(map);
    const DescantRange pitch_range = {fminf(fminf(recorded_range.low_midi, range.low_midi), 36) - 1.5,
                                      fmaxf(fmaxf(recorded_range.high_midi, range.high_midi), 84) + 1.5,
                                      false};
    const DescantRange level_range = {
        DESCANT_MAP_MIN_DB, DESCANT_MAP_MIN_DB + DESCANT_MAP_LEVEL_COUNT * DESCANT_MAP_STEP_DB, false};
    return descant_make_axes(style, area, pitch_range, level_range);
}

static void draw_pitch_axis(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes)
{
    for (int midi = (int)ceil(axes->x.low); midi <= axes->x.high; midi++) {
        if (midi % 12 != 0 && midi % 12 != 7)
            continue;
        const double x = descant_axes_value_to_x(axes, midi);
        descant_draw_vertical_line(cr, axes->area, x, style->grid);
        descant_draw_text(cr, style, x, axes->area.y + axes->area.height + 5 * style->scale,
                          DESCANT_TEXT_SMALL, DESCANT_TEXT_CENTER | DESCANT_TEXT_TOP, style->label_color,
                          descant_format_absolute_note_name(&style->notation, midi).text);
    }
}

static void draw_range(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                       DescantVoiceRange range)
{
    const double left = descant_axes_value_to_x(axes, range.low_midi - 0.5);
    const double right = descant_axes_value_to_x(axes, range.high_midi + 0.5);
    descant_fill_rect(cr, (DescantRect){left, axes->area.y, right - left, axes->area.height},
                      descant_multiply_alpha(style->success_color, 0.1));
    descant_draw_vertical_line(cr, axes->area, left, style->success_color);
    descant_draw_vertical_line(cr, axes->area, right, style->success_color);
    descant_draw_text(cr, style, (left + right) / 2, axes->area.y + axes->area.height - 4, DESCANT_TEXT_SMALL,
                      DESCANT_TEXT_CENTER | DESCANT_TEXT_BOTTOM, style->text_color, _("comfortable"));
}

void descant_plot_voice_map(cairo_t *cr, const DescantStyle *style, DescantRect area,
                            const DescantVoiceMap *map, DescantVoiceRange range)
{
    g_return_if_fail(style != nullptr);
    const DescantAxes axes = compute_axes(style, area, map, range);
    const double tuning_offset = descant_sounding_to_tuned_midi(&style->notation, 0),
                 saturation_frame_count = 10 * DESCANT_FRAMES_PER_S;
    descant_plot_y_axis(cr, style, &axes, DESCANT_LABELS_NUMBER, _("dB"));
    draw_pitch_axis(cr, style, &axes);
    if (!isnan(range.low_midi))
        draw_range(cr, style, &axes, range);
    for (int pitch = 0; pitch < DESCANT_SEMITONE_COUNT; pitch++) {
        const double midi = DESCANT_MIN_MIDI + pitch + tuning_offset;
        const double left = round(descant_axes_value_to_x(&axes, midi - 0.5));
        const double right = round(descant_axes_value_to_x(&axes, midi + 0.5));
        for (int level = 0; level < DESCANT_MAP_LEVEL_COUNT; level++) {
            const guint32 frame_count = map->frame_counts[pitch][level];
            if (frame_count < DESCANT_MAP_MIN_FRAMES)
                continue;
            const double db = DESCANT_MAP_MIN_DB + level * DESCANT_MAP_STEP_DB;
            const double top = round(descant_axes_value_to_y(&axes, db + DESCANT_MAP_STEP_DB));
            const double fraction = log((double)frame_count / DESCANT_MAP_MIN_FRAMES) /
                                    log(saturation_frame_count / DESCANT_MAP_MIN_FRAMES);
            descant_fill_rect(
                cr,
                (DescantRect){left, top, right - left - 1,
                              round(descant_axes_value_to_y(&axes, db)) - top - 1},
                descant_mix_colors(style->background, style->voice, 0.3 + 0.7 * MIN(fraction, 1)));
        }
    }
    if (isnan(descant_voice_map_get_range(map).low_midi))
        descant_plot_message(cr, style, axes.area,
                             _("This fills in as you practise: low to high, soft to loud."));
}

void descant_plot_voice_map_cursor(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                   const DescantVoiceMap *map, DescantVoiceRange range,
                                   const DescantAnalysisFrame *frame)
{
    g_return_if_fail(style != nullptr && frame != nullptr);
    if (frame->center_hz <= 0)
        return;
    const DescantAxes axes = compute_axes(style, area, map, range);
    const double midi = descant_hz_to_tuned_midi(&style->notation, frame->center_hz);
    const double x = descant_axes_value_to_x(&axes, CLAMP(midi, axes.x.low, axes.x.high));
    const double y = descant_axes_value_to_y(&axes, CLAMP(frame->level_db, axes.y.low, axes.y.high));
    descant_fill_circle(cr, x, y, 8 * style->scale, style->background);
    descant_fill_circle(cr, x, y, 6 * style->scale, style->text_color);
}
