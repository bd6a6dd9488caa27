#include "report/plot/note_plot.h"

#include <glib/gi18n.h>

#include "analysis/voice/note_metric.h"
#include "report/plot/annotation.h"
#include "report/plot/pitch_plot.h"
#include "report/text/note_metric_text.h"
#include "synth/voice_synth.h"

char *descant_note_dup_summary(const DescantSungNote *note, const DescantNotation *notation,
                               bool is_in_progress)
{
    g_return_val_if_fail(note != nullptr && notation != nullptr, nullptr);
    constexpr float min_scoop_cents = 40;
    constexpr float min_fall_cents = 100; /* every release drops the pitch a little */
    constexpr float min_drift_cents = 20;
    constexpr float min_drift_duration_s = 0.6f;
    const double tuned_midi = descant_sounding_to_tuned_midi(notation, note->midi);
    GString *text = g_string_new("");
    if (is_in_progress)
        g_string_printf(text, _("%.1f s"), note->end_s - note->start_s);
    else
        g_string_printf(text, _("%s %s · %.1f s"),
                        descant_format_note_name(notation, (int)lround(tuned_midi)).text,
                        descant_format_cents_label(descant_compute_cents_offset(tuned_midi)).text,
                        note->end_s - note->start_s);
    if (!isnan(note->vibrato_hz))
        g_string_append_printf(text, _(" · vibrato %.1f Hz, ±%.0f cents"), note->vibrato_hz,
                               note->vibrato_cents);
    if (fabsf(note->scoop_cents) >= min_scoop_cents)
        g_string_append_printf(
            text, note->scoop_cents > 0 ? _(" · began %.0f cents below") : _(" · began %.0f cents above"),
            fabsf(note->scoop_cents));
    if (fabsf(note->drift_cents) >= min_drift_cents && note->end_s - note->start_s >= min_drift_duration_s)
        g_string_append_printf(text,
                               note->drift_cents > 0 ? _(" · rose %.0f cents") : _(" · sank %.0f cents"),
                               fabsf(note->drift_cents));
    if (fabsf(note->fall_cents) >= min_fall_cents)
        g_string_append_printf(
            text, note->fall_cents > 0 ? _(" · ended %.0f cents below") : _(" · ended %.0f cents above"),
            fabsf(note->fall_cents));
    return g_string_free(text, FALSE);
}

/* The fall is listed below the scoop; the other metrics are in their enumeration order. */
static DescantNoteMetric get_row_metric(int row)
{
    constexpr int fall_row = DESCANT_NOTE_METRIC_SCOOP + 1;
    if (row == fall_row)
        return DESCANT_NOTE_METRIC_FALL;
    return (DescantNoteMetric)(row - (row > fall_row && row <= DESCANT_NOTE_METRIC_FALL));
}

void descant_plot_note_metrics(cairo_t *cr, const DescantStyle *style, DescantRect area, const char *title,
                               const DescantSungNote *note, bool is_in_progress)
{
    constexpr double header_height = 38;
    constexpr double row_height = 23;
    constexpr double text_size = 13;
    const DescantStyle scaled_style =
        descant_fit_layout(style, &area, DESCANT_NOTE_METRICS_WIDTH, DESCANT_NOTE_METRICS_HEIGHT);
    style = &scaled_style;
    const double s = style->scale, margin = fmax(12 * s, area.width / 2 - 200 * s);
    area = descant_inset_rect(area, margin, 0, margin, 0);
    descant_draw_text(cr, style, area.x, area.y + 20 * s, 15, DESCANT_TEXT_BOLD, style->text_color, title);
    if (note && !is_in_progress)
        descant_draw_text(
            cr, style, area.x + area.width, area.y + 20 * s, 15, DESCANT_TEXT_BOLD | DESCANT_TEXT_RIGHT,
            style->text_color,
            descant_format_note_name(
                &style->notation, (int)lround(descant_sounding_to_tuned_midi(&style->notation, note->midi)))
                .text);
    for (int row = 0; row < DESCANT_NOTE_METRIC_COUNT; row++) {
        const DescantNoteMetric metric = get_row_metric(row);
        const double top = area.y + (header_height + row_height * row) * s;
        g_autofree char *value = descant_note_metric_format_value(
            metric, note ? descant_sung_note_get_metric(note, metric) : NAN, false);
        if (metric % 3 == 0 && metric != DESCANT_NOTE_METRIC_FALL)
            descant_draw_horizontal_line(cr, area, top, style->grid);
        const double width = descant_measure_text_width(style, text_size, DESCANT_TEXT_BOLD, value);
        descant_draw_text(cr, style, area.x + area.width, top + 4 * s, text_size,
                          DESCANT_TEXT_RIGHT | DESCANT_TEXT_TOP | DESCANT_TEXT_BOLD, style->text_color,
                          value);
        descant_draw_paragraph(cr, style, (DescantRect){area.x, top + 4 * s, area.width - width - 4 * s, 1},
                               text_size, 0, style->label_color, descant_note_metric_get_title(metric));
    }
}

DescantAxes descant_compute_vowel_axes(const DescantStyle *style, DescantRect area)
{
    g_return_val_if_fail(style != nullptr, (DescantAxes){});
    return descant_make_axes(style, descant_inset_rect(area, -8 * style->scale, 26 * style->scale, 0, 0),
                             (DescantRange){3000, 500, false}, (DescantRange){1050, 180, false});
}

void descant_plot_vowel_background(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    static const char *const letters[DESCANT_VOWEL_COUNT] = {"a", "e", "i", "o", "u"};
    const double s = style->scale, female_tract_scale = descant_voice_get_default(440).tract_scale;
    const DescantRect area = axes->area;
    descant_draw_text(cr, style, area.x - 32 * s, area.y - 18 * s, 15, DESCANT_TEXT_BOLD, style->text_color,
                      _("Vowel"));
    descant_draw_text(cr, style, area.x + area.width, area.y - 17 * s, DESCANT_TEXT_SMALL, DESCANT_TEXT_RIGHT,
                      style->label_color, _("F1 down, F2 across, in Hz"));
    descant_plot_x_axis(cr, style, axes, DESCANT_LABELS_NUMBER, nullptr);
    descant_plot_y_axis(cr, style, axes, DESCANT_LABELS_NUMBER, nullptr);
    for (DescantVowel vowel = 0; vowel < DESCANT_VOWEL_COUNT; vowel++) {
        DescantVoice voice;
        descant_voice_set_vowel(&voice, vowel);
        const double x[2] = {descant_axes_value_to_x(axes, voice.formant_hz[1]),
                             descant_axes_value_to_x(axes, voice.formant_hz[1] * female_tract_scale)};
        const double y[2] = {descant_axes_value_to_y(axes, voice.formant_hz[0]),
                             descant_axes_value_to_y(axes, voice.formant_hz[0] * female_tract_scale)};
        descant_set_stroke(cr, style, descant_mix_colors(style->background, style->text_color, 0.09), 22);
        cairo_move_to(cr, x[0], y[0]);
        cairo_line_to(cr, x[1], y[1]);
        cairo_stroke(cr);
        descant_draw_text(cr, style, (x[0] + x[1]) / 2, (y[0] + y[1]) / 2 - s, 16,
                          DESCANT_TEXT_CENTER | DESCANT_TEXT_BOLD, style->label_color, letters[vowel]);
    }
}

void descant_plot_vowel_history(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                const DescantVowelPoint *history, size_t count, bool dimmed)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    for (size_t i = 0; i < count; i++) {
        const bool is_latest = i + 1 == count;
        descant_fill_circle(cr,
                            descant_axes_value_to_x(axes, CLAMP(history[i].f2_hz, axes->x.high, axes->x.low)),
                            descant_axes_value_to_y(axes, CLAMP(history[i].f1_hz, axes->y.high, axes->y.low)),
                            (is_latest ? 6 : 3) * style->scale,
                            descant_multiply_alpha(dimmed ? style->label_color : style->voice,
                                                   is_latest ? 1 : 0.5 * (double)(i + 1) / (double)count));
    }
}
