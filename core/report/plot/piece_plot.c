#include "report/plot/piece_plot.h"

#include "music/run_plan.h"
#include "report/plot/curve.h"
#include "report/plot/staff_plot.h"

constexpr int MAX_TRACE_POINTS = 2048;
constexpr guint MAX_DRAWN_PARTS = 12;

/* The part's own clef, unless a transposition leaves it more than a sixth away. */
static DescantClef choose_clef(const DescantPieceView *view, const DescantPart *part)
{
    static const int middle_midi[] = {
        [DESCANT_CLEF_TREBLE] = 71, [DESCANT_CLEF_TREBLE_OCTAVE_DOWN] = 59, [DESCANT_CLEF_BASS] = 50};
    const int center_midi = (part->low_midi + part->high_midi) / 2 + view->transposition;
    if (abs(center_midi - middle_midi[part->clef]) <= 9)
        return part->clef;
    return center_midi >= 63   ? DESCANT_CLEF_TREBLE
           : center_midi >= 56 ? DESCANT_CLEF_TREBLE_OCTAVE_DOWN
                               : DESCANT_CLEF_BASS;
}

/* A narrow view shows fewer notes rather than much smaller ones. */
static double get_max_space(DescantRect area)
{
    return 7 + area.width / 95;
}

static void lay_out_staff(DescantPieceLayout *layout)
{
    /* In staff spaces from the middle line: room for ledger lines, then for the rows of text. */
    constexpr double top_margin = 3.2;
    constexpr double bottom_margin = 2.8;
    const DescantRect area = layout->area;
    layout->clef = choose_clef(layout->view, layout->part);
    const double above = CLAMP(
        descant_staff_midi_to_step(layout, 0, layout->part->high_midi + layout->view->transposition) / 2 + 1,
        4, 8);
    const double below = CLAMP(
        -descant_staff_midi_to_step(layout, 0, layout->part->low_midi + layout->view->transposition) / 2 + 1,
        4.2, 8);
    const double total = top_margin + above + below + bottom_margin;
    const double space = layout->space =
        MAX(2 * floor(MIN(MIN(area.height / total, get_max_space(area)), 26 * layout->style.scale) / 2), 4);
    const double middle_y = round(area.y + (area.height - total * space) / 2 + (top_margin + above) * space);
    const double header_width = descant_staff_compute_header_width(layout->view, space);
    layout->axes.area = (DescantRect){area.x + header_width, middle_y - above * space,
                                      MAX(area.width - header_width, 1), (above + below) * space};
    layout->axes.y = (DescantRange){-2 * below, 2 * above, false};
}

static void lay_out_roll(DescantPieceLayout *layout)
{
    const DescantRect area = layout->area;
    const double space = layout->space =
        CLAMP(round(MIN(area.height / 24, get_max_space(area))), 4, 22 * layout->style.scale);
    const double margin = MAX(2, (14 - (layout->part->high_midi - layout->part->low_midi)) / 2.0);
    const int transposition = layout->view->transposition;
    layout->axes = descant_make_axes(&layout->style, area, (DescantRange){},
                                     (DescantRange){layout->part->low_midi + transposition - margin,
                                                    layout->part->high_midi + transposition + margin, false});
    layout->axes.area.y = area.y + 3.2 * space;
    layout->axes.area.height = MAX(area.height - 6 * space, 1);
    const DescantPiece *piece = layout->view->piece;
    const int key_fifths =
        descant_piece_get_measure(piece, descant_piece_find_measure(piece, layout->view->position_quarters))
            ->key_fifths;
    layout->style.notation.tonic = descant_semitones_to_pitch_class(7 * key_fifths + transposition);
}

static DescantPieceLayout create_layout(cairo_t *cr, const DescantStyle *style, DescantRect area,
                                        const DescantPieceView *view)
{
    const DescantPiece *piece = view->piece;
    DescantPieceLayout layout = {.cr = cr,
                                 .style = *style,
                                 .view = view,
                                 .part = descant_piece_get_part(piece, view->part_index),
                                 .area = area,
                                 .is_staff = view->kind == DESCANT_PIECE_VIEW_STAFF &&
                                             descant_piece_get_measure(piece, 0)->beat_type > 0};
    (layout.is_staff ? lay_out_staff : lay_out_roll)(&layout);
    layout.header_y = layout.axes.area.y - 2.2 * layout.space;
    layout.lyrics_y = layout.axes.area.y + layout.axes.area.height + 1.3 * layout.space;

    descant_piece_layout_set_anchors(&layout);
    layout.first_measure = descant_piece_find_measure(piece, layout.axes.x.low);
    layout.end_measure = descant_piece_find_measure(piece, layout.axes.x.high + 1) + 1;
    /* From the note before the first measure, which may be held into it. */
    layout.first_note =
        MAX(descant_part_find_note(layout.part,
                                   descant_piece_get_measure(piece, layout.first_measure)->start_quarters),
            1) -
        1;
    layout.end_note = descant_part_find_note(layout.part, layout.axes.x.high + 1);
    return layout;
}

double descant_piece_view_x_to_quarters(const DescantPieceView *view, const DescantStyle *style,
                                        DescantRect area, double x)
{
    g_return_val_if_fail(view != nullptr && style != nullptr && view->part_index < view->piece->parts->len,
                         0);
    const DescantPieceLayout layout = create_layout(nullptr, style, area, view);
    return descant_piece_layout_get_quarters(
        &layout, x + (layout.is_staff ? DESCANT_BAR_LINE_OFFSET * layout.space : 0));
}

static double get_bar_line_x(const DescantPieceLayout *layout, double position_quarters)
{
    return descant_piece_layout_get_x(layout, position_quarters) -
           (layout->is_staff ? DESCANT_BAR_LINE_OFFSET * layout->space : 0);
}

static double draw_label(const DescantPieceLayout *layout, double x, double y, double size_spaces,
                         DescantTextFlags flags, DescantColor color, const char *text)
{
    return descant_draw_text(layout->cr, &layout->style, x, y,
                             MAX(size_spaces * layout->space / layout->style.scale, 10), flags, color, text);
}

/* Signature changes are announced above the bar line, since the signatures at the left follow the cursor. */
static void append_signature_changes(GString *label, const DescantPieceLayout *layout,
                                     const DescantPieceMeasure *measure)
{
    if (measure->beat_count != measure[-1].beat_count || measure->beat_type != measure[-1].beat_type)
        g_string_append_printf(label, "  %u/%u", measure->beat_count, measure->beat_type);
    const int key_fifths = descant_transpose_key(measure->key_fifths, layout->view->transposition);
    if (measure->key_fifths != measure[-1].key_fifths)
        g_string_append(label, key_fifths == 0 ? "  ♮" : "  ");
    for (int i = 0; measure->key_fifths != measure[-1].key_fifths && i < abs(key_fifths); i++)
        g_string_append(label, key_fifths > 0 ? "♯" : "♭");
}

static void draw_measure_header(const DescantPieceLayout *layout, guint index)
{
    const DescantPieceMeasure *measure = descant_piece_get_measure(layout->view->piece, index);
    const DescantStyle *style = &layout->style;
    double x = get_bar_line_x(layout, measure->start_quarters);
    if (measure->pickup_quarters == 0)
        x += draw_label(layout, x, layout->header_y, 1, 0, style->label_color, measure->number);
    g_autoptr(GString) label = g_string_new(nullptr);
    if (measure->rehearsal_mark)
        g_string_append_printf(label, "  [%s]", measure->rehearsal_mark);
    if (index > 0)
        append_signature_changes(label, layout, measure);
    if (label->len > 0)
        x += draw_label(layout, x, layout->header_y, 1, DESCANT_TEXT_BOLD, style->text_color, label->str);

    const double end_x = get_bar_line_x(layout, measure->start_quarters + measure->duration_quarters);
    for (guint i = 0; layout->view->annotations && i < layout->view->annotations->len; i++) {
        const DescantMeasureAnnotation *annotation =
            &g_array_index(layout->view->annotations, DescantMeasureAnnotation, i);
        if (annotation->printed_index != measure->printed_index)
            continue;
        const DescantRect remark_area = {x + layout->space / 2, layout->header_y - 0.7 * layout->space,
                                         end_x - x - layout->space, 1.5 * layout->space};
        if (annotation->remark && remark_area.width > 0)
            descant_draw_paragraph(layout->cr, style, remark_area, MAX(layout->space / style->scale, 10), 0,
                                   style->reference, annotation->remark);
        if (annotation->has_breath)
            draw_label(layout, end_x - 0.6 * layout->space, layout->axes.area.y + layout->space, 3,
                       DESCANT_TEXT_CENTER | DESCANT_TEXT_BOLD, style->reference, "’");
    }
}

static void draw_measures(const DescantPieceLayout *layout)
{
    const DescantPieceView *view = layout->view;
    DescantRect band = layout->axes.area;
    if (view->selection_end_quarters > view->selection_start_quarters) {
        band.x = MAX(get_bar_line_x(layout, view->selection_start_quarters), layout->area.x);
        band.width = MAX(
            MIN(get_bar_line_x(layout, view->selection_end_quarters), layout->area.x + layout->area.width) -
                band.x,
            0);
        descant_fill_rect(layout->cr, band, descant_multiply_alpha(layout->style.voice, 0.08));
    }
    if (layout->is_staff)
        band = (DescantRect){0, descant_axes_value_to_y(&layout->axes, 4), 0, 4 * layout->space};
    for (guint i = layout->first_measure; i < layout->end_measure; i++) {
        const DescantPieceMeasure *measure = descant_piece_get_measure(view->piece, i);
        band.x = get_bar_line_x(layout, measure->start_quarters + measure->duration_quarters);
        band.width = MAX(1, round(layout->space / (i + 1 == view->piece->measures->len ? 2.5 : 10)));
        descant_fill_rect(layout->cr, band,
                          descant_multiply_alpha(layout->style.text_color, layout->is_staff ? 0.7 : 0.25));
        draw_measure_header(layout, i);
    }
}

static double get_note_y(const DescantPieceLayout *layout, const DescantPieceNote *note)
{
    return descant_axes_value_to_y(&layout->axes, layout->is_staff
                                                      ? descant_staff_get_note_step(layout, note)
                                                      : note->midi + layout->view->transposition);
}

static void draw_note_bar(const DescantPieceLayout *layout, const DescantPieceNote *note, double height,
                          DescantColor color)
{
    const double x = descant_piece_layout_get_x(layout, note->onset_quarters), y = get_note_y(layout, note);
    const double end_x = descant_piece_layout_get_x(layout, note->onset_quarters + note->duration_quarters) -
                         (layout->is_staff ? layout->space : 2);
    if (y >= layout->axes.area.y && y <= layout->axes.area.y + layout->axes.area.height && end_x > x)
        descant_fill_rounded_rect(layout->cr, (DescantRect){x, y - height / 2, end_x - x, height},
                                  MIN(height, end_x - x) / 3, color);
}

static void draw_note_bars(const DescantPieceLayout *layout)
{
    const DescantPiece *piece = layout->view->piece;
    const DescantColor text_color = layout->style.text_color;
    const double height =
        layout->is_staff ? 0.6 * layout->space
                         : MIN(0.85 * layout->axes.area.height / (layout->axes.y.high - layout->axes.y.low),
                               1.6 * layout->space);
    for (guint p = 0; p < MIN(piece->parts->len, MAX_DRAWN_PARTS); p++) {
        const DescantPart *part = descant_piece_get_part(piece, p);
        if (part == layout->part || part->kind != layout->part->kind)
            continue;
        const guint end = descant_part_find_note(part, layout->axes.x.high);
        for (guint i = MAX(descant_part_find_note(part, layout->axes.x.low), 1) - 1; i < end; i++)
            draw_note_bar(layout, descant_part_get_note(part, i), height / 2,
                          descant_multiply_alpha(text_color, 0.08));
    }
    for (guint i = layout->first_note; i < layout->end_note; i++) {
        const DescantColor color = descant_piece_layout_get_note_color(
            layout, i, layout->is_staff ? layout->style.voice : text_color);
        draw_note_bar(layout, descant_part_get_note(layout->part, i), height,
                      descant_multiply_alpha(color, layout->is_staff ? 0.16 : 0.5));
    }
}

static void draw_lyrics(const DescantPieceLayout *layout, const GArray *notes, guint first, guint end)
{
    double min_x = -INFINITY;
    for (guint i = first; i < end; i++) {
        const DescantPieceNote *note = &g_array_index(notes, DescantPieceNote, i);
        const char *lyric = descant_piece_note_get_lyric(note, layout->view->verse_offset);
        if (!*lyric || note->onset_quarters > layout->axes.x.high + 1 ||
            note->onset_quarters < layout->axes.x.low - 16)
            continue;
        const double elapsed_quarters = layout->view->position_quarters - note->onset_quarters;
        const DescantColor color = elapsed_quarters < 0                         ? layout->style.text_color
                                   : elapsed_quarters < note->duration_quarters ? layout->style.voice
                                                                                : layout->style.label_color;
        /* A long syllable pushes the next one to the right. */
        const double x = MAX(descant_piece_layout_get_x(layout, note->onset_quarters) -
                                 (layout->is_staff ? 0.8 * layout->space : 0),
                             min_x);
        min_x = x + draw_label(layout, x, layout->lyrics_y, DESCANT_LYRIC_SIZE, 0, color, lyric) +
                0.3 * layout->space;
    }
}

/* Symbols, so that color is not the only signal. */
static void draw_marks(const DescantPieceLayout *layout)
{
    static const char *const symbols[] = {[DESCANT_NOTE_OUTCOME_MISSED] = "–",
                                          [DESCANT_NOTE_OUTCOME_IN_TUNE] = "✓",
                                          [DESCANT_NOTE_OUTCOME_FLAT] = "▼",
                                          [DESCANT_NOTE_OUTCOME_SHARP] = "▲",
                                          [DESCANT_NOTE_OUTCOME_WRONG] = "✕"};
    const GArray *marks = layout->view->marks;
    for (guint i = layout->first_note; marks && i < MIN(layout->end_note, marks->len); i++) {
        const DescantPieceNoteMark mark = g_array_index(marks, DescantPieceNoteMark, i);
        const double x =
            descant_piece_layout_get_x(layout, descant_part_get_note(layout->part, i)->onset_quarters);
        if (mark.is_assessed)
            draw_label(layout, x, layout->axes.area.y - 0.7 * layout->space, 1.1,
                       (layout->is_staff ? DESCANT_TEXT_CENTER : 0) | DESCANT_TEXT_BOLD,
                       descant_piece_layout_get_note_color(layout, i, layout->style.text_color),
                       symbols[mark.outcome]);
    }
}

/* The sung pitch is drawn in the octave of the written note. On a staff, a pitch near the note is drawn
 * relative to it, so that a correct F♯ lies on the F line. */
static double get_trace_y(const DescantPieceLayout *layout, DescantPieceTracePoint point)
{
    const guint index =
        MAX(descant_part_find_note(layout->part, point.position_quarters + 2 * DESCANT_QUARTERS_EPSILON), 1) -
        1;
    const DescantPieceNote *note = descant_part_get_note(layout->part, index);
    const int written_midi = note->midi + layout->view->transposition;
    const double midi = written_midi + remainder(point.midi - written_midi, 12);
    if (!layout->is_staff)
        return descant_axes_value_to_y(&layout->axes, midi);
    const double offset_steps = descant_staff_get_note_step(layout, note) -
                                descant_staff_midi_to_step(layout, note->onset_quarters, written_midi);
    return descant_axes_value_to_y(&layout->axes,
                                   descant_staff_midi_to_step(layout, note->onset_quarters, midi) +
                                       offset_steps * MAX(1 - fabs(midi - written_midi) / 3, 0));
}

static void draw_trace(const DescantPieceLayout *layout)
{
    const GArray *trace = layout->view->trace;
    DescantPoint points[MAX_TRACE_POINTS];
    size_t count = 0;
    float previous_midi = NAN;
    for (guint i = 0; trace && i < trace->len && count + 1 < MAX_TRACE_POINTS; i++) {
        const DescantPieceTracePoint point = g_array_index(trace, DescantPieceTracePoint, i);
        if (point.position_quarters < layout->axes.x.low || point.position_quarters > layout->axes.x.high)
            continue;
        const float x = (float)descant_piece_layout_get_x(layout, point.position_quarters);
        const bool is_continuous = fabsf(point.midi - previous_midi) < 3;
        if (count > 0 && is_continuous && x - points[count - 1].x < 1)
            continue;
        if (count > 0 && !is_continuous && !isnan(points[count - 1].y))
            points[count++] = (DescantPoint){x, NAN};
        if (isfinite(point.midi))
            points[count++] = (DescantPoint){x, (float)get_trace_y(layout, point)};
        previous_midi = point.midi;
    }
    descant_plot_curve(layout->cr, &layout->style, layout->axes.area, points, count, layout->style.voice,
                       MAX(2.5, layout->space / 6 / layout->style.scale));
}

void descant_plot_piece(cairo_t *cr, const DescantStyle *style, DescantRect area,
                        const DescantPieceView *view)
{
    g_return_if_fail(cr != nullptr && style != nullptr && view != nullptr &&
                     view->part_index < view->piece->parts->len);
    const DescantPieceLayout layout = create_layout(cr, style, area, view);
    const DescantRect music_area = layout.axes.area;
    if (layout.is_staff)
        descant_staff_draw_header(&layout);
    else
        descant_plot_note_lanes(cr, &layout.style, &layout.axes);

    cairo_save(cr);
    descant_clip_rect(cr, (DescantRect){music_area.x, area.y, music_area.width, area.height});
    draw_measures(&layout);
    draw_note_bars(&layout);
    const double cursor_x = descant_piece_layout_get_x(&layout, view->position_quarters);
    descant_fill_rect(
        cr, (DescantRect){cursor_x - style->scale, music_area.y, 2 * style->scale, music_area.height},
        descant_multiply_alpha(style->voice, 0.55));
    if (layout.is_staff)
        descant_staff_draw_notes(&layout);
    draw_lyrics(&layout, layout.part->notes, layout.first_note, layout.end_note);
    draw_lyrics(&layout, layout.part->spoken_notes, 0, layout.part->spoken_notes->len);
    draw_marks(&layout);
    draw_trace(&layout);
    cairo_restore(cr);
}
