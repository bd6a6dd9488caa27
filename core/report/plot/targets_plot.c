#include "report/plot/practice_plot.h"

#include <glib/gi18n-lib.h>

#include "dsp/samples.h"
#include "report/plot/curve.h"
#include "report/text/assessment_text.h"

constexpr int PAST_FRAMES = 300;
constexpr int FUTURE_S = 5;
constexpr int MIN_SEMITONES = 14;

typedef struct {
    cairo_t *cr;
    DescantStyle style; /* in the exercise's key */
    DescantAxes axes;
    const DescantExercise *exercise;
} PlotContext;

typedef enum {
    BARS_CUE, /* the cue played before the attempt */
    BARS_TARGET,
} BarRole;

static PlotContext begin_plot(cairo_t *cr, const DescantStyle *style, DescantRect area,
                              const DescantExercise *exercise, int tonic_midi, DescantRange time_s)
{
    int min_semitones, max_semitones;
    descant_exercise_get_pitch_range(exercise, &min_semitones, &max_semitones);
    const double margin = MAX(2, (MIN_SEMITONES - (max_semitones - min_semitones)) / 2.0);
    PlotContext context = {cr, *style,
                           descant_make_axes(style, area, time_s,
                                             (DescantRange){tonic_midi + min_semitones - margin,
                                                            tonic_midi + max_semitones + margin, false}),
                           exercise};
    context.axes.area.height += round(14 * style->scale);
    if (descant_exercise_get_step(exercise, 0)->has_degree)
        context.style.notation.tonic = descant_semitones_to_pitch_class(tonic_midi);
    descant_plot_note_lanes(cr, &context.style, &context.axes);
    return context;
}

static double compute_bar_height(const PlotContext *context)
{
    const double semitone_height = context->axes.area.height / (context->axes.y.high - context->axes.y.low);
    return round(CLAMP(semitone_height * 0.8, 8, 34 * context->style.scale));
}

/* The label is above the bar, so that the pitch curve does not overlap it. */
static void label_bar(const PlotContext *context, const DescantStep *step, int tonic_midi, DescantRect bar)
{
    const char *const technique_labels[] = {"", _("straight"), _("vibrato"), _("soft, loud, soft")};
    const DescantStyle *style = &context->style;
    const DescantTextFlags flags = DESCANT_TEXT_BOLD | DESCANT_TEXT_BOTTOM;
    const bool use_large_text =
        context->axes.area.height > 300 * style->scale && bar.width >= 40 * style->scale;
    const double size = use_large_text                   ? DESCANT_TEXT_TITLE
                        : bar.width >= 28 * style->scale ? DESCANT_TEXT_BODY
                                                         : DESCANT_TEXT_SMALL;
    char text[96];
    g_snprintf(text, sizeof text, "%s%s%s", descant_step_get_name(step, &style->notation, tonic_midi).text,
               step->technique ? " · " : "", technique_labels[step->technique]);
    const double available_width = bar.width + 2;
    const double fitted_size =
        descant_measure_text_width(style, size, flags, text) <= available_width ? size : DESCANT_TEXT_SMALL;
    if (descant_measure_text_width(style, fitted_size, flags, text) <= available_width)
        descant_draw_text(context->cr, style, round(bar.x + 2), bar.y - 1, fitted_size, flags,
                          style->text_color, text);
}

/* A glide slopes toward the next note; a swell is tapered at both ends. */
static void fill_bar(const PlotContext *context, DescantRect bar, double end_y_offset, bool is_swell,
                     DescantColor color)
{
    cairo_t *cr = context->cr;
    if (end_y_offset == 0 && !is_swell) {
        descant_fill_rounded_rect(cr, bar, MIN(5, bar.width / 2), color);
        return;
    }
    const double taper = is_swell ? 0.38 * bar.height : 0;
    cairo_move_to(cr, bar.x, bar.y + taper);
    cairo_line_to(cr, bar.x + bar.width / 2, bar.y + end_y_offset / 2);
    cairo_line_to(cr, bar.x + bar.width, bar.y + end_y_offset + taper);
    cairo_line_to(cr, bar.x + bar.width, bar.y + end_y_offset + bar.height - taper);
    cairo_line_to(cr, bar.x + bar.width / 2, bar.y + end_y_offset / 2 + bar.height);
    cairo_line_to(cr, bar.x, bar.y + bar.height - taper);
    descant_set_color(cr, color);
    cairo_fill(cr);
}

static void draw_bars(const PlotContext *context, const DescantTurn *turn, double start_s, double beat_s,
                      BarRole role)
{
    const DescantStyle *style = &context->style;
    const DescantAxes *axes = &context->axes;
    const double height = role == BARS_TARGET ? compute_bar_height(context) : round(5 * style->scale);
    const DescantColor color =
        role == BARS_TARGET
            ? descant_mix_colors(style->background, style->reference, style->high_contrast ? 0.7 : 0.5)
            : descant_mix_colors(style->background, style->label_color, 0.7);
    for (guint i = 0; i < turn->phrase.step_count; i++) {
        const DescantStep *step = descant_exercise_get_step(context->exercise, turn->phrase.first_step + i);
        const bool is_glide =
            context->exercise->kind == DESCANT_EXERCISE_SIREN && i + 1 < turn->phrase.step_count;
        const double left = descant_axes_value_to_x(axes, start_s + step->start_beats * beat_s);
        const double right =
            descant_axes_value_to_x(axes, start_s + (step->start_beats + step->beats) * beat_s);
        const double y = descant_axes_value_to_y(axes, turn->tonic_midi + (double)step->semitones);
        if (right < axes->area.x || left > axes->area.x + axes->area.width)
            continue;
        const DescantRect bar = {round(left), round(y - height / 2),
                                 MAX(round(right) - round(left) - (is_glide ? 0 : 2), 1), height};
        const double end_y_offset =
            is_glide ? descant_axes_value_to_y(axes, turn->tonic_midi + (double)step[1].semitones) - y : 0;
        fill_bar(context, bar, end_y_offset, step->technique == DESCANT_TECHNIQUE_SWELL, color);
        if (role == BARS_TARGET && end_y_offset >= 0)
            label_bar(context, step, turn->tonic_midi, bar);
        else if (role == BARS_CUE && i == 0)
            descant_draw_text(context->cr, style, bar.x, bar.y + height + 2, DESCANT_TEXT_SMALL,
                              DESCANT_TEXT_TOP, style->label_color, _("listen"));
    }
}

static void draw_recorded_trace(const PlotContext *context, int tonic_midi, double start_s)
{
    const GArray *trace = context->exercise->pitch_contour;
    if (!trace)
        return;
    const double first_frame = MAX((context->axes.x.low - start_s) * DESCANT_FRAMES_PER_S, 0);
    const double end_frame = MIN((context->axes.x.high - start_s) * DESCANT_FRAMES_PER_S, trace->len);
    if (end_frame < first_frame + 1)
        return;
    const size_t count = (size_t)(end_frame - first_frame);
    g_autofree DescantPoint *points = g_new(DescantPoint, count);
    for (size_t i = 0, frame = (size_t)first_frame; i < count; i++, frame++)
        points[i] =
            (DescantPoint){(float)descant_axes_value_to_x(
                               &context->axes, start_s + descant_frame_index_to_seconds((gint64)frame)),
                           (float)descant_axes_value_to_y(
                               &context->axes, tonic_midi + (double)descant_samples_get_data(trace)[frame])};
    descant_plot_curve(context->cr, &context->style, context->axes.area, points, count,
                       context->style.label_color, 1.5);
}

void descant_plot_exercise(cairo_t *cr, const DescantStyle *style, DescantRect area,
                           const DescantExercise *exercise, int tonic_midi)
{
    const guint phrase_count = descant_exercise_count_phrases(exercise);
    constexpr double gap_beats = 0.3;
    double beats = 0;
    for (guint i = 0; i < phrase_count; i++)
        beats += descant_exercise_get_phrase(exercise, i).beats + gap_beats;
    const PlotContext context =
        begin_plot(cr, style, area, exercise, tonic_midi, (DescantRange){-gap_beats, beats, false});
    beats = 0;
    for (guint i = 0; i < phrase_count; i++) {
        const DescantTurn turn = {.phrase = descant_exercise_get_phrase(exercise, i),
                                  .tonic_midi = tonic_midi};
        draw_bars(&context, &turn, beats, 1, BARS_TARGET);
        beats += turn.phrase.beats + gap_beats;
    }
    draw_recorded_trace(&context, tonic_midi, 0);
}

/* The pitch is transposed to the octave of the targets. An arrow indicates a pitch outside the y range. */
static void draw_sung_pitch(const PlotContext *context, const DescantExerciseRunner *runner)
{
    DescantPoint points[PAST_FRAMES];
    const guint count = MIN(runner->pitch_contour->len, PAST_FRAMES);
    guint turn = MIN(runner->turn_index, runner->turns->len - 1);
    for (guint i = count; i-- > 0;) {
        const guint frame = runner->pitch_contour->len - count + i;
        const double time_s = runner->contour_start_s + descant_frame_index_to_seconds(frame);
        while (turn > 0 && time_s < descant_exercise_runner_get_turn(runner, turn)->cue_start_s)
            turn--;
        const double midi = descant_samples_get_data(runner->pitch_contour)[frame] -
                            12.0 * descant_exercise_runner_get_turn(runner, turn)->octave_offset;
        points[i] = (DescantPoint){(float)descant_axes_value_to_x(&context->axes, time_s),
                                   (float)descant_axes_value_to_y(&context->axes, midi)};
    }
    descant_plot_curve(context->cr, &context->style, context->axes.area, points, count, context->style.voice,
                       3.5);
    if (count == 0 || isnan(points[count - 1].y))
        return;
    const DescantPoint latest_point = points[count - 1];
    const double top = context->axes.area.y, bottom = top + context->axes.area.height;
    if (latest_point.y >= top && latest_point.y <= bottom)
        descant_fill_circle(context->cr, latest_point.x, latest_point.y, 7 * context->style.scale,
                            context->style.voice);
    else
        descant_draw_text(context->cr, &context->style, latest_point.x, CLAMP(latest_point.y, top, bottom),
                          DESCANT_TEXT_TITLE,
                          DESCANT_TEXT_CENTER |
                              (latest_point.y < top ? DESCANT_TEXT_TOP : DESCANT_TEXT_BOTTOM),
                          context->style.voice, latest_point.y < top ? "▲" : "▼");
}

void descant_plot_exercise_runner(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                  const DescantExerciseRunner *runner)
{
    g_return_if_fail(style != nullptr && runner != nullptr);
    if (runner->phase == DESCANT_RUNNER_CALIBRATING) {
        descant_plot_message(cr, style, area, _("The note to match will be chosen near yours."));
        return;
    }
    const DescantRange time_s = {runner->now_s - descant_frame_index_to_seconds(PAST_FRAMES),
                                 runner->now_s + FUTURE_S, false};
    const PlotContext context =
        begin_plot(cr, style, area, runner->exercise,
                   descant_exercise_runner_get_turn(runner, runner->turn_index)->tonic_midi, time_s);
    cairo_save(cr);
    descant_clip_rect(cr, context.axes.area);
    const guint end = MIN(runner->turn_index + DESCANT_RUNNER_SCHEDULED_TURNS, runner->turns->len);
    for (guint i = runner->turn_index - MIN(runner->turn_index, 3); i < end; i++) {
        const DescantTurn *turn = descant_exercise_runner_get_turn(runner, i);
        if (turn->cue_start_s > time_s.high)
            break;
        const double beat_s = turn->length_s / turn->phrase.beats;
        if (!runner->options.sing_along)
            draw_bars(&context, turn, turn->cue_start_s, MIN(turn->cue_length_s / turn->phrase.beats, beat_s),
                      BARS_CUE);
        draw_bars(&context, turn, turn->start_s, beat_s, BARS_TARGET);
        draw_recorded_trace(&context, turn->tonic_midi, turn->start_s);
    }
    descant_draw_vertical_line(cr, context.axes.area, descant_axes_value_to_x(&context.axes, runner->now_s),
                               style->label_color);
    draw_sung_pitch(&context, runner);
    cairo_restore(cr);
}
