#include "report/plot/card_plot.h"

#include <glib/gi18n.h>

#include "report/plot/annotation.h"

constexpr int HEADER_HEIGHT = 42;
constexpr int FOOTER_HEIGHT = 30;
constexpr int CLASS_ROW_HEIGHT = 20;
constexpr int BAR_HEIGHT = 12;
constexpr int LEGEND_HEIGHT = 18;

static bool has_rows(const DescantPredictionDisplay *card)
{
    return card->kind == DESCANT_PREDICTION_USER_MODEL;
}

double descant_card_get_height(const DescantPredictionDisplay *card)
{
    g_return_val_if_fail(card != nullptr, 0);
    if (has_rows(card))
        return HEADER_HEIGHT + CLASS_ROW_HEIGHT * descant_prediction_display_get_class_count(card) +
               FOOTER_HEIGHT - 4;
    if (card->kind == DESCANT_PREDICTION_SINGER)
        return HEADER_HEIGHT + BAR_HEIGHT + LEGEND_HEIGHT + FOOTER_HEIGHT;
    return HEADER_HEIGHT + (card->kind == DESCANT_PREDICTION_SCALE ? 46 : BAR_HEIGHT) + FOOTER_HEIGHT;
}

static void fill_bar(cairo_t *cr, DescantRect bar, double fraction, DescantColor color)
{
    bar.width = bar.height + fraction * (bar.width - bar.height);
    if (fraction >= 0.005)
        descant_fill_rounded_rect(cr, bar, bar.height / 2, color);
}

static void plot_bar(cairo_t *cr, const DescantStyle *style, DescantRect bar, double fraction,
                     DescantColor color)
{
    descant_fill_rounded_rect(cr, bar, bar.height / 2, style->track);
    fill_bar(cr, bar, fraction, color);
}

/* A stacked bar of tone and vibrato, above a legend with their values. */
static void plot_contributions(cairo_t *cr, const DescantStyle *style, DescantRect body,
                               const DescantPredictionDisplay *card, DescantColor color,
                               DescantColor text_color)
{
    const double s = style->scale, legend_y = body.y + (BAR_HEIGHT + 12) * s;
    const DescantRect bar = {body.x, body.y + s, body.width, (BAR_HEIGHT - 2) * s};
    const DescantColor colors[] = {color, descant_multiply_alpha(color, 0.45)};
    plot_bar(cr, style, bar, card->has_prediction ? card->prediction.posterior[0] : 0, colors[1]);
    fill_bar(cr, bar, card->has_prediction ? card->prediction.tone : 0, colors[0]);

    g_autofree char *tone_text = descant_prediction_display_format_tone(card),
                    *vibrato_text = descant_prediction_display_format_vibrato(card);
    const char *const texts[] = {tone_text, vibrato_text};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const double x = body.x + 0.42 * body.width * (double)i;
        descant_fill_circle(cr, x + 4 * s, legend_y, 4 * s, colors[i]);
        descant_draw_text(cr, style, x + 13 * s, legend_y, DESCANT_TEXT_SMALL, 0, text_color, texts[i]);
    }
}

static void plot_slider(cairo_t *cr, const DescantStyle *style, DescantRect body,
                        const DescantPredictionDisplay *card, DescantColor color)
{
    const double s = style->scale, y = body.y + body.height / 2;
    const double left_label_width =
        descant_draw_text(cr, style, body.x, y, DESCANT_TEXT_SMALL, 0, style->label_color,
                          descant_prediction_display_get_class_name(card, 0));
    const double right_label_width =
        descant_draw_text(cr, style, body.x + body.width, y, DESCANT_TEXT_SMALL, DESCANT_TEXT_RIGHT,
                          style->label_color, descant_prediction_display_get_class_name(card, 1));
    const DescantRect track =
        descant_inset_rect(body, left_label_width + 14 * s, 4 * s, right_label_width + 14 * s, 4 * s);
    descant_fill_rounded_rect(cr, track, track.height / 2, style->track);
    /* Between these lines the header reads "unsure". */
    for (int side = -1; side <= 1; side += 2)
        descant_draw_vertical_line(
            cr, body, track.x + (0.5 + side * (DESCANT_MIN_GENDER_CONFIDENCE - 0.5)) * track.width,
            style->label_color);
    if (card->has_prediction)
        descant_fill_circle(cr, track.x + card->prediction.posterior[1] * track.width, y, 7 * s, color);
}

static void plot_degrees(cairo_t *cr, const DescantStyle *style, DescantRect body,
                         const DescantPredictionDisplay *card, DescantColor color)
{
    const double s = style->scale, step = body.width / DESCANT_SCALE_DEGREES,
                 column_height = body.height - 19 * s;
    const bool highlight_best =
        card->has_prediction && !card->is_stale && card->rejection_reason != DESCANT_REJECTION_BETWEEN_NOTES;
    for (guint degree = 0; degree < DESCANT_SCALE_DEGREES; degree++) {
        const DescantRect column = {body.x + degree * step + 2 * s, body.y, step - 4 * s, column_height};
        const double height = card->has_prediction ? card->prediction.posterior[degree] * column_height : 0;
        const bool is_best = highlight_best && degree == card->prediction.best_class;
        descant_fill_rounded_rect(cr, column, 3 * s, descant_multiply_alpha(style->track, 0.6));
        if (height >= 1)
            descant_fill_rounded_rect(cr, descant_inset_rect(column, 0, column_height - height, 0, 0), 3 * s,
                                      color);
        descant_draw_text(cr, style, column.x + column.width / 2, body.y + column_height + 10 * s, 13,
                          DESCANT_TEXT_CENTER | (is_best ? DESCANT_TEXT_BOLD : 0),
                          is_best ? style->text_color : style->label_color,
                          descant_prediction_display_get_class_name(card, degree));
    }
}

static void plot_rows(cairo_t *cr, const DescantStyle *style, DescantRect body,
                      const DescantPredictionDisplay *card, DescantColor color)
{
    const double s = style->scale, label_width = body.width * 0.56;
    for (guint i = 0; i < descant_prediction_display_get_class_count(card); i++) {
        const double y = body.y + i * CLASS_ROW_HEIGHT * s;
        const bool is_best = card->has_prediction && i == card->prediction.best_class;
        descant_draw_paragraph(cr, style, (DescantRect){body.x, y - 2 * s, label_width - 6 * s, 1},
                               DESCANT_TEXT_SMALL, is_best ? DESCANT_TEXT_BOLD : 0,
                               is_best ? style->text_color : style->label_color,
                               descant_prediction_display_get_class_name(card, i));
        plot_bar(cr, style, (DescantRect){body.x + label_width, y + 2 * s, body.width - label_width, 8 * s},
                 card->has_prediction ? card->prediction.posterior[i] : 0, color);
    }
}

static void plot_header(cairo_t *cr, const DescantStyle *style, DescantRect area,
                        const DescantPredictionDisplay *card, DescantColor color)
{
    const double s = style->scale, title_size = 15, default_size = 23;
    const char *title = descant_prediction_display_get_title(card);
    const double title_width =
        fmin(descant_measure_text_width(style, title_size, DESCANT_TEXT_BOLD, title) + 2, area.width * 0.62);
    descant_draw_paragraph(cr, style, (DescantRect){area.x, area.y + 15 * s, title_width, 1}, title_size,
                           DESCANT_TEXT_BOLD, style->text_color, title);

    g_autofree char *value_text = descant_prediction_display_format_summary(card, true);
    const double available_width = area.width - title_width - 10 * s;
    const double fitted_size = default_size * 0.96 * available_width /
                               descant_measure_text_width(style, default_size, DESCANT_TEXT_BOLD, value_text);
    const double size = floor(CLAMP(
        fitted_size, 13, card->rejection_reason == DESCANT_REJECTION_BETWEEN_NOTES ? 17 : default_size));
    descant_draw_paragraph(
        cr, style,
        (DescantRect){area.x + area.width - available_width, area.y + (30 - size) * s, available_width, 1},
        size, DESCANT_TEXT_BOLD | DESCANT_TEXT_RIGHT, color, value_text);
}

/* Returns: (transfer full) */
static char *dup_caption(const DescantPredictionDisplay *card, const DescantNotation *notation)
{
    if (card->kind == DESCANT_PREDICTION_SCALE)
        return g_strdup_printf(_("do is %s, in any octave"), descant_format_key_name(notation).text);
    if (card->kind == DESCANT_PREDICTION_SINGER)
        return g_strdup(_("likeness to classical singers"));
    return g_strdup(card->kind == DESCANT_PREDICTION_GENDER ? _("how it sounds, not who sings")
                                                            : _("your own model"));
}

void descant_plot_card(cairo_t *cr, const DescantStyle *style, DescantRect area,
                       const DescantPredictionDisplay *card, const char *status_text)
{
    g_return_if_fail(card != nullptr);
    const DescantStyle scaled_style =
        descant_fit_layout(style, &area, DESCANT_CARD_WIDTH, descant_card_get_height(card));
    style = &scaled_style;
    const double s = style->scale;
    const bool dimmed = status_text || card->rejection_reason || card->is_stale;
    const DescantColor dimmed_color =
        descant_multiply_alpha(style->label_color, style->high_contrast ? 0.8 : 0.55);
    const DescantColor color = dimmed ? dimmed_color : style->voice;
    area = descant_inset_rect(area, 14 * s, 0, 14 * s, 0);
    const DescantColor text_color = dimmed ? style->label_color : style->text_color;
    plot_header(cr, style, area, card, text_color);

    const DescantRect body = descant_inset_rect(area, 0, HEADER_HEIGHT * s, 0, FOOTER_HEIGHT * s);
    if (has_rows(card))
        plot_rows(cr, style, body, card, color);
    else if (card->kind == DESCANT_PREDICTION_SCALE)
        plot_degrees(cr, style, body, card, color);
    else if (card->kind == DESCANT_PREDICTION_GENDER)
        plot_slider(cr, style, body, card, color);
    else
        plot_contributions(cr, style, body, card, color, text_color);

    g_autofree char *caption = dup_caption(card, &style->notation);
    descant_draw_paragraph(
        cr, style, (DescantRect){area.x, area.y + area.height - (FOOTER_HEIGHT - 6) * s, area.width, 1},
        DESCANT_TEXT_SMALL,
        status_text && card->rejection_reason != DESCANT_REJECTION_TOO_QUIET ? DESCANT_TEXT_BOLD : 0,
        style->label_color, status_text ? status_text : caption);
}
