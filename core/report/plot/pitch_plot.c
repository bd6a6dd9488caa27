#include "report/plot/pitch_plot.h"

#include <glib/gi18n.h>

#include "music/tolerances.h"
#include "report/plot/annotation.h"
#include "report/plot/curve.h"

/* A larger change between consecutive frames is not a vocal glide, so the curve is split there. */
constexpr int DISCONTINUITY_SEMITONES = 3;

DescantLabel descant_format_cents_label(double cents)
{
    const long rounded_cents = lround(cents);
    char number[16];
    g_snprintf(number, sizeof number, "%s%ld",
               rounded_cents > 0   ? "+"
               : rounded_cents < 0 ? "−"
                                   : "±",
               labs(rounded_cents));
    DescantLabel label;
    g_snprintf(label.text, sizeof label.text, ngettext("%s cent", "%s cents", labs(rounded_cents)), number);
    return label;
}

static void plot_deviation_meter(cairo_t *cr, const DescantStyle *style, DescantRect track, double cents,
                                 DescantColor color)
{
    const double s = style->scale, center_x = track.x + track.width / 2, pixels_per_cent = track.width / 100;
    const double y = track.y + track.height / 2;
    descant_fill_rounded_rect(cr, track, track.height / 2, style->track);
    descant_fill_rect(cr,
                      (DescantRect){center_x - DESCANT_TUNER_TOLERANCE_CENTS * pixels_per_cent, track.y,
                                    2 * DESCANT_TUNER_TOLERANCE_CENTS * pixels_per_cent, track.height},
                      descant_multiply_alpha(style->success_color, 0.3));
    descant_fill_rect(cr, (DescantRect){center_x - s, y - 9 * s, 2 * s, 18 * s}, style->label_color);
    descant_draw_text(cr, style, track.x - 10 * s, y, 16, DESCANT_TEXT_CENTER, style->label_color, "♭");
    descant_draw_text(cr, style, track.x + track.width + 10 * s, y, 16, DESCANT_TEXT_CENTER,
                      style->label_color, "♯");
    if (isnan(cents))
        return;
    const DescantRect indicator = {center_x + cents * pixels_per_cent - 3.5 * s, y - 12 * s, 7 * s, 24 * s};
    descant_fill_rounded_rect(cr, descant_inset_rect(indicator, -1.5 * s, -1.5 * s, -1.5 * s, -1.5 * s),
                              5 * s, style->background);
    descant_fill_rounded_rect(cr, indicator, 3.5 * s, color);
}

/* Returns the solfa name if @notation uses letters, and the letter name if it uses solfa. */
static DescantNoteName get_alternate_note_name(DescantNotation notation, int midi)
{
    const bool is_solfa = notation.naming >= DESCANT_NAMING_FIXED_DO;
    notation.naming = is_solfa ? DESCANT_NAMING_LETTERS : DESCANT_NAMING_MOVABLE_DO;
    return descant_format_note_name(&notation, midi);
}

void descant_plot_tuner(cairo_t *cr, const DescantStyle *style, DescantRect area, const DescantTuner *tuner,
                        const char *status_text)
{
    g_return_if_fail(tuner != nullptr);
    const DescantStyle scaled_style = descant_fit_layout(style, &area, 270, 270 * DESCANT_TUNER_HEIGHT_RATIO);
    style = &scaled_style;
    const double s = style->scale, center_x = area.x + area.width / 2, baseline = area.y + 76 * s;
    const double margin = fmax(32 * s, area.width / 2 - 135 * s);
    const DescantRect track = {area.x + margin, area.y + 106 * s, area.width - 2 * margin, 8 * s};
    const double footer_y = area.y + 143 * s;
    const bool active = tuner->voiced && !tuner->not_singing;
    const DescantColor dimmed_color =
        descant_mix_colors(style->background, style->label_color, style->high_contrast ? 0.8 : 0.62);
    if (tuner->midi == 0) {
        descant_draw_text(cr, style, center_x, baseline, 64, DESCANT_TEXT_CENTER | DESCANT_TEXT_BASELINE,
                          dimmed_color, "–");
        plot_deviation_meter(cr, style, track, NAN, dimmed_color);
        descant_draw_text(cr, style, center_x, footer_y, DESCANT_TEXT_BODY, DESCANT_TEXT_CENTER,
                          style->label_color, status_text ? status_text : "");
        return;
    }
    const double tuned_midi = descant_sounding_to_tuned_midi(&style->notation, tuner->midi),
                 cents = descant_compute_cents_offset(tuned_midi);
    const DescantNoteName name = descant_format_note_name(&style->notation, (int)lround(tuned_midi));
    const double available_width = 138 * s, default_size = 68;
    const double size =
        default_size * fmin(1, available_width / descant_measure_text_width(style, default_size,
                                                                            DESCANT_TEXT_BOLD, name.text));
    descant_draw_text(cr, style, center_x - 54 * s, baseline, size,
                      DESCANT_TEXT_CENTER | DESCANT_TEXT_BASELINE | DESCANT_TEXT_BOLD,
                      active ? style->text_color : dimmed_color, name.text);
    descant_draw_text(cr, style, center_x + 26 * s, baseline - 28 * s, 26, DESCANT_TEXT_BASELINE,
                      active ? style->label_color : dimmed_color,
                      get_alternate_note_name(style->notation, (int)lround(tuned_midi)).text);

    const bool in_tune = labs(lround(cents)) <= DESCANT_TUNER_TOLERANCE_CENTS;
    const DescantColor color = !active ? dimmed_color : in_tune ? style->success_color : style->voice;
    /* Sized for the widest label, so that the font size does not vary with the value. */
    const double max_label_width =
        descant_measure_text_width(style, 20, DESCANT_TEXT_BOLD, descant_format_cents_label(-48).text);
    const double cents_size = floor(20 * fmin(1, 104 * s / max_label_width));
    descant_draw_text(cr, style, center_x + 26 * s, baseline, cents_size,
                      DESCANT_TEXT_BASELINE | DESCANT_TEXT_BOLD, color,
                      descant_format_cents_label(cents).text);
    plot_deviation_meter(cr, style, track, cents, color);

    char caption[128];
    g_snprintf(caption, sizeof caption, "%s · %s",
               in_tune     ? _("in tune")
               : cents < 0 ? _("flat")
                           : _("sharp"),
               descant_format_hz_label(descant_midi_to_hz(tuner->midi)).text);
    descant_draw_text(cr, style, center_x, footer_y, DESCANT_TEXT_BODY,
                      DESCANT_TEXT_CENTER | (tuner->clipping ? DESCANT_TEXT_BOLD : 0),
                      tuner->clipping ? style->error_color : style->label_color,
                      status_text ? status_text : caption);
}

void descant_plot_f0(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes, const float *f0_hz,
                     size_t count, DescantColor color, double width)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    g_autofree DescantPoint *points = g_new(DescantPoint, count);
    double previous_midi = NAN;
    for (size_t i = 0; i < count; i++) {
        const double midi = f0_hz[i] > 0 ? descant_hz_to_tuned_midi(&style->notation, f0_hz[i]) : NAN;
        points[i] =
            (DescantPoint){(float)descant_axes_value_to_x(axes, descant_frame_index_to_seconds((gint64)i)),
                           fabs(midi - previous_midi) > DISCONTINUITY_SEMITONES
                               ? NAN
                               : (float)descant_axes_value_to_y(axes, midi)};
        previous_midi = midi;
    }
    descant_plot_curve(cr, style, axes->area, points, count, color, width);
}

DescantAxes descant_compute_trace_axes(const DescantStyle *style, DescantRect area,
                                       const DescantPitchTrace *trace)
{
    g_return_val_if_fail(style != nullptr && trace != nullptr, (DescantAxes){});
    const double s = style->scale, length_s = descant_frame_index_to_seconds(DESCANT_PITCH_TRACE_POINTS);
    /* With a reference, the axis extends into the future to show its upcoming pitch. */
    const double lookahead_s = trace->reference ? length_s * 0.4 : 0.15;
    const DescantRange pitch_range =
        trace->high_midi > 0
            ? (DescantRange){descant_sounding_to_tuned_midi(&style->notation, trace->low_midi),
                             descant_sounding_to_tuned_midi(&style->notation, trace->high_midi), false}
            : (DescantRange){54, 70, false};
    return (DescantAxes){descant_inset_rect(area, round(52 * s), round(8 * s), round(14 * s), round(8 * s)),
                         {lookahead_s - length_s, lookahead_s, false},
                         pitch_range};
}

static DescantPoint project_trace_point(const DescantStyle *style, const DescantAxes *axes, int age_frames,
                                        float midi)
{
    return (DescantPoint){(float)descant_axes_value_to_x(axes, -descant_frame_index_to_seconds(age_frames)),
                          midi > 0 ? (float)descant_axes_value_to_y(
                                         axes, descant_sounding_to_tuned_midi(&style->notation, midi))
                                   : NAN};
}

typedef enum {
    SERIES_REFERENCE,
    SERIES_DIMMED,
    SERIES_PITCH,
    SERIES_CENTER
} TraceSeries;

static float get_series_midi(const DescantPitchTrace *trace, TraceSeries series, int age_frames)
{
    if (series == SERIES_REFERENCE)
        return descant_pitch_trace_get_reference(trace, age_frames);
    if (age_frames < 0)
        return 0;
    const DescantPitchTracePoint *point = descant_pitch_trace_get_point(trace, age_frames);
    if (point->dimmed != (series == SERIES_DIMMED))
        return 0;
    return series == SERIES_CENTER ? point->center_midi : point->midi;
}

static void plot_series(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                        const DescantPitchTrace *trace, TraceSeries series, DescantColor color, double width)
{
    const int first_age_frames = (int)(-axes->x.high * DESCANT_FRAMES_PER_S);
    DescantPoint points[DESCANT_PITCH_TRACE_POINTS];
    float previous_midi = 0;
    for (int i = 0; i < DESCANT_PITCH_TRACE_POINTS; i++) {
        const float midi = get_series_midi(trace, series, first_age_frames + i);
        const bool is_discontinuity =
            previous_midi > 0 && fabsf(midi - previous_midi) > DISCONTINUITY_SEMITONES;
        points[i] = project_trace_point(style, axes, first_age_frames + i, is_discontinuity ? 0 : midi);
        previous_midi = midi;
    }
    descant_plot_curve(cr, style, axes->area, points, DESCANT_PITCH_TRACE_POINTS, color, width);
}

void descant_plot_trace(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                        const DescantPitchTrace *trace, const char *reference_name)
{
    g_return_if_fail(style != nullptr && axes != nullptr && trace != nullptr);
    if (trace->reference) {
        descant_draw_vertical_line(cr, axes->area, descant_axes_value_to_x(axes, 0), style->label_color);
        plot_series(cr, style, axes, trace, SERIES_REFERENCE, descant_multiply_alpha(style->reference, 0.6),
                    3.5);
    }
    plot_series(cr, style, axes, trace, SERIES_DIMMED, descant_multiply_alpha(style->label_color, 0.6), 1.4);
    plot_series(cr, style, axes, trace, SERIES_PITCH, descant_multiply_alpha(style->voice, 0.6), 1.4);
    plot_series(cr, style, axes, trace, SERIES_CENTER, style->voice, 3);

    const DescantPitchTracePoint *latest = descant_pitch_trace_get_point(trace, 0);
    const DescantPoint latest_position = project_trace_point(style, axes, 0, latest->center_midi);
    if (latest_position.y >= axes->area.y && latest_position.y <= axes->area.y + axes->area.height)
        descant_fill_circle(cr, latest_position.x, latest_position.y, 5 * style->scale,
                            latest->dimmed ? style->label_color : style->voice);
    if (trace->reference && reference_name)
        descant_plot_reference_name(cr, style, axes->area, reference_name);
}

void descant_plot_trace_readout(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                const DescantPitchTrace *trace, double x, double y)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    const long age_frames = lround(-descant_axes_x_to_value(axes, x) * DESCANT_FRAMES_PER_S);
    if (x < axes->area.x)
        return;
    const float sung_midi = age_frames >= 0 && age_frames < DESCANT_PITCH_TRACE_POINTS
                                ? descant_pitch_trace_get_point(trace, (int)age_frames)->center_midi
                                : 0;
    const double tuned_midi = sung_midi > 0 ? descant_sounding_to_tuned_midi(&style->notation, sung_midi)
                                            : round(descant_axes_y_to_value(axes, y));
    const DescantNoteName name = descant_format_note_name(&style->notation, (int)lround(tuned_midi));
    g_autofree char *text = g_strdup_printf(
        "%s%s%s · %s", name.text, sung_midi > 0 ? " " : "",
        sung_midi > 0 ? descant_format_cents_label(descant_compute_cents_offset(tuned_midi)).text : "",
        descant_format_hz_label(descant_tuned_midi_to_hz(&style->notation, tuned_midi)).text);
    y = descant_axes_value_to_y(axes, tuned_midi);
    descant_draw_vertical_line(cr, axes->area, x, style->label_color);
    descant_fill_circle(cr, x, y, 4 * style->scale, style->text_color);
    descant_plot_readout(cr, style, axes->area, x, y, text);
}
