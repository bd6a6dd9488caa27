#include <glib/gi18n-lib.h>

#include "music/tolerances.h"
#include "report/plot/choir.h"
#include "report/plot/choir_panel.h"
#include "report/text/rehearsal_text.h"

constexpr int ERROR_THRESHOLD_CENTS = 20;
constexpr int METER_RANGE_CENTS = 50;

static void plot_deviation_meter(cairo_t *cr, const DescantStyle *style, DescantRect row, double cents)
{
    const double y = row.y + row.height / 2, center = row.x + row.width / 2;
    const double radius = MIN(0.24 * row.height, 11 * style->scale), track_height = MAX(0.55 * radius, 2);
    const double pixels_per_cent = (row.width / 2 - radius) / METER_RANGE_CENTS;
    const double x = center + pixels_per_cent * CLAMP(cents, -METER_RANGE_CENTS, METER_RANGE_CENTS);
    const DescantColor color =
        descant_get_cents_color(style, cents, DESCANT_CHORD_TOLERANCE_CENTS, ERROR_THRESHOLD_CENTS);
    descant_fill_rounded_rect(cr, (DescantRect){row.x, y - track_height / 2, row.width, track_height},
                              track_height / 2, style->grid);
    descant_fill_rect(cr, (DescantRect){MIN(x, center), y - track_height / 2, fabs(x - center), track_height},
                      color);
    descant_draw_vertical_line(cr, row, center, style->label_color);
    descant_fill_circle(cr, x, y, radius, color);
}

/* Rows are ordered by pitch, highest at the top. */
static void plot_notes(cairo_t *cr, const DescantStyle *style, DescantRect area,
                       const DescantChordAnalysis *chord)
{
    const double height = MIN(area.height / DESCANT_MAX_VOICES, 0.13 * area.width);
    const double size = MAX(0.46 * height / style->scale, DESCANT_TEXT_SMALL), em = size * style->scale;
    const double name_width = 2.8 * em, cents_width = 2.6 * em;
    const double role_size = MAX(0.66 * size, DESCANT_TEXT_SMALL);
    const double role_width = chord->quality != DESCANT_CHORD_UNNAMED ? 4.2 * role_size * style->scale : 0;
    const double bottom = area.y + (area.height + height * (double)chord->count) / 2;
    for (size_t i = 0; i < chord->count; i++) {
        const DescantChordNote *note = &chord->notes[i];
        const DescantRect row = {area.x, bottom - height * (double)(i + 1), area.width, height};
        const double y = row.y + height / 2;
        g_autofree char *cents = descant_format_cents(note->cents);
        descant_draw_fitted_text(cr, style, row.x, y, name_width - 0.2 * em, size, DESCANT_TEXT_BOLD,
                                 style->text_color,
                                 descant_chord_get_note_name(chord, i, &style->notation).text);
        if (chord->quality != DESCANT_CHORD_UNNAMED)
            descant_draw_fitted_text(cr, style, row.x + name_width, y, role_width, role_size,
                                     DESCANT_TEXT_LEFT, style->label_color,
                                     descant_chord_role_get_name(note->role));
        plot_deviation_meter(cr, style, descant_inset_rect(row, name_width + role_width, 0, cents_width, 0),
                             note->cents);
        descant_draw_text(cr, style, row.x + row.width, y, floor(size),
                          DESCANT_TEXT_RIGHT | (i == chord->worst_index ? DESCANT_TEXT_BOLD : 0),
                          style->text_color, cents);
    }
}

void descant_plot_chord(cairo_t *cr, const DescantStyle *style, DescantRect area, const DescantChord *chord,
                        DescantTemperament temperament)
{
    g_return_if_fail(style != nullptr);
    const DescantRect body = descant_draw_choir_heading(
        cr, style, area, _("Chord"),
        temperament == DESCANT_TEMPERAMENT_JUST ? _("cents from just tuning") : _("cents from equal tuning"));
    if (!chord) {
        descant_plot_message(cr, style, body, _("Hold a chord to see how each of its notes is tuned"));
        return;
    }
    const DescantChordAnalysis tuning = descant_analyze_chord(chord, temperament);
    g_autofree char *name = descant_chord_format_name(&tuning, &style->notation);
    g_autofree char *summary_text = descant_chord_format_tuning(&tuning, &style->notation);

    /* The text is above the meters, or to their left if the panel is wide. */
    const bool side_by_side = body.width > 2.6 * body.height;
    const DescantRect text_area = {body.x, body.y, (side_by_side ? 0.42 : 1) * body.width,
                                   (side_by_side ? 1 : 0.36) * body.height};
    const double height = MIN(text_area.height, 0.36 * text_area.width),
                 top = text_area.y + (text_area.height - height) / 2;
    const double size_unit = height / style->scale;
    descant_draw_fitted_text(cr, style, text_area.x, top + 0.28 * height, text_area.width, 0.42 * size_unit,
                             DESCANT_TEXT_BOLD, style->text_color, name);
    descant_draw_fitted_text(cr, style, text_area.x, top + 0.74 * height, text_area.width,
                             MAX(0.25 * size_unit, DESCANT_TEXT_BODY), DESCANT_TEXT_BOLD,
                             descant_get_cents_color(style, tuning.notes[tuning.worst_index].cents,
                                                     DESCANT_CHORD_TOLERANCE_CENTS, ERROR_THRESHOLD_CENTS),
                             summary_text);
    plot_notes(cr, style,
               descant_inset_rect(body, side_by_side ? text_area.width + 16 * style->scale : 0,
                                  side_by_side ? 0 : text_area.height, 0, 0),
               &tuning);
}
