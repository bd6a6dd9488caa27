#include "report/plot/practice_plot.h"

#include <glib/gi18n-lib.h>

#include "dsp/vector.h"
#include "music/tolerances.h"
#include "report/text/assessment_text.h"

constexpr int MAX_DISPLAYED_ATTEMPTS = 64;

static const DescantAssessment *get_latest_attempt(const GPtrArray *attempts)
{
    return attempts->pdata[attempts->len - 1];
}

/* Returns the assessment nearest the median deviation among the @attempts in which @step was sung. */
static const DescantNoteAssessment *find_median_assessment(const GPtrArray *attempts, guint step)
{
    const DescantNoteAssessment *assessments[MAX_DISPLAYED_ATTEMPTS] = {
        &get_latest_attempt(attempts)->notes[step]};
    float cents[MAX_DISPLAYED_ATTEMPTS];
    size_t count = 0;
    for (guint i = 0; i < MIN(attempts->len, MAX_DISPLAYED_ATTEMPTS); i++) {
        const DescantNoteAssessment *assessment =
            &((const DescantAssessment *)attempts->pdata[i])->notes[step];
        if (assessment->outcome != DESCANT_NOTE_OUTCOME_MISSED) {
            assessments[count] = assessment;
            cents[count++] = assessment->cents_in_key;
        }
    }
    const float median = count > 0 ? descant_compute_quantile(cents, count, 0.5f) : 0;
    const DescantNoteAssessment *nearest = assessments[0];
    for (size_t i = 1; i < count; i++)
        if (fabsf(assessments[i]->cents_in_key - median) < fabsf(nearest->cents_in_key - median))
            nearest = assessments[i];
    return nearest;
}

char *descant_format_assessments(const DescantExercise *exercise, const GPtrArray *attempts,
                                 const DescantNotation *notation)
{
    GString *text = g_string_new(nullptr);
    for (guint i = 0; i < exercise->steps->len; i++) {
        g_autofree char *description = descant_note_assessment_describe(find_median_assessment(attempts, i));
        g_string_append_printf(text, "%s%s: %s", i > 0 ? "; " : "",
                               descant_step_get_name(descant_exercise_get_step(exercise, i), notation,
                                                     get_latest_attempt(attempts)->tonic_midi)
                                   .text,
                               description);
    }
    return g_string_free(text, FALSE);
}

static double cents_to_y(const DescantAxes *axes, double cents)
{
    return descant_axes_value_to_y(axes, CLAMP(cents, axes->y.low, axes->y.high));
}

static void draw_background(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                            double tolerance_cents)
{
    const DescantRect area = axes->area;
    const double top = cents_to_y(axes, tolerance_cents), x = area.x - 6 * style->scale;
    descant_fill_rect(cr, (DescantRect){area.x, top, area.width, cents_to_y(axes, -tolerance_cents) - top},
                      descant_multiply_alpha(style->success_color, 0.1));
    descant_draw_horizontal_line(cr, area, cents_to_y(axes, 0), style->label_color);
    descant_draw_text(cr, style, x, area.y, DESCANT_TEXT_SMALL, DESCANT_TEXT_RIGHT, style->label_color,
                      _("sharp"));
    descant_draw_text(cr, style, x, cents_to_y(axes, 0), DESCANT_TEXT_SMALL, DESCANT_TEXT_RIGHT,
                      style->label_color, _("cents"));
    descant_draw_text(cr, style, x, area.y + area.height, DESCANT_TEXT_SMALL, DESCANT_TEXT_RIGHT,
                      style->label_color, _("flat"));
}

static void draw_assessment(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes, double x,
                            const DescantNoteAssessment *assessment)
{
    const double column_width = axes->area.width / axes->x.high, zero_y = cents_to_y(axes, 0);
    const bool is_wide = column_width >= 52 * style->scale;
    if (assessment->outcome == DESCANT_NOTE_OUTCOME_MISSED) {
        descant_draw_text(cr, style, x, zero_y - 2, DESCANT_TEXT_BODY,
                          DESCANT_TEXT_CENTER | DESCANT_TEXT_BOTTOM, style->label_color,
                          is_wide ? _("missed") : "×");
        return;
    }
    const double y = cents_to_y(axes, assessment->cents_in_key),
                 width = MIN(column_width * 0.6, 44 * style->scale);
    const DescantColor color = assessment->outcome == DESCANT_NOTE_OUTCOME_IN_TUNE ? style->success_color
                               : assessment->outcome == DESCANT_NOTE_OUTCOME_WRONG ? style->error_color
                                                                                   : style->warning_color;
    descant_fill_rect(cr, (DescantRect){x - width / 2, MIN(y, zero_y) - 1, width, fabs(y - zero_y) + 3},
                      color);
    const long cents = lroundf(assessment->cents_in_key);
    char text[24];
    g_snprintf(text, sizeof text, "%s%ld", cents < 0 ? "−" : cents > 0 ? "+" : "", labs(cents));
    /* The label is on the opposite side of the zero line, so that it overlaps neither the bar nor the
     * other attempts' dots. */
    if (column_width >= (assessment->outcome == DESCANT_NOTE_OUTCOME_IN_TUNE ? 30 : 18) * style->scale)
        descant_draw_text(cr, style, x, zero_y + (cents < 0 ? -3 : 4),
                          is_wide ? DESCANT_TEXT_BODY : DESCANT_TEXT_SMALL - 1,
                          DESCANT_TEXT_CENTER | (cents < 0 ? DESCANT_TEXT_BOTTOM : DESCANT_TEXT_TOP) |
                              (assessment->outcome == DESCANT_NOTE_OUTCOME_IN_TUNE ? 0 : DESCANT_TEXT_BOLD),
                          style->text_color,
                          assessment->outcome == DESCANT_NOTE_OUTCOME_WRONG && is_wide ? _("wrong") : text);
}

void descant_plot_assessments(cairo_t *cr, const DescantStyle *style, DescantRect area,
                              const DescantExercise *exercise, const GPtrArray *attempts)
{
    g_return_if_fail(style != nullptr && attempts != nullptr);
    const guint step_count = exercise->steps->len;
    const double tolerance_cents = exercise->kind == DESCANT_EXERCISE_SIREN
                                       ? DESCANT_SIREN_TOLERANCE_CENTS
                                       : DESCANT_EXERCISE_TOLERANCE_CENTS;
    DescantAxes axes = descant_make_axes(style, area, (DescantRange){0, step_count, false},
                                         (DescantRange){-3 * tolerance_cents, 3 * tolerance_cents, false});
    axes.area = descant_inset_rect(axes.area, 0, 6 * style->scale, 0, 12 * style->scale);
    draw_background(cr, style, &axes, tolerance_cents);
    const double column_width = axes.area.width / step_count;
    for (guint step = 0; step < step_count; step++) {
        const double x = descant_axes_value_to_x(&axes, step + 0.5);
        draw_assessment(cr, style, &axes, x, find_median_assessment(attempts, step));
        for (guint i = 0; attempts->len > 1 && i < attempts->len; i++) {
            const float cents = ((const DescantAssessment *)attempts->pdata[i])->notes[step].cents_in_key;
            if (!isnan(cents))
                descant_fill_circle(cr, x + MIN(column_width * 0.42, 30 * style->scale),
                                    cents_to_y(&axes, cents), 2.2 * style->scale, style->label_color);
        }
        const DescantNoteName name =
            descant_step_get_name(descant_exercise_get_step(exercise, step), &style->notation,
                                  get_latest_attempt(attempts)->tonic_midi);
        if (column_width >= 18 * style->scale)
            descant_draw_text(cr, style, x, area.y + area.height - 18 * style->scale,
                              column_width >= 32 * style->scale ? DESCANT_TEXT_BODY : DESCANT_TEXT_SMALL - 1,
                              DESCANT_TEXT_CENTER | DESCANT_TEXT_BOLD, style->text_color, name.text);
    }
}
