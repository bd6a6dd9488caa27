#include "report/plot/staff_plot.h"

#include "music/note_value.h"
#include "report/plot/music_glyph.h"

constexpr int STEPS_PER_OCTAVE = 7;
constexpr int STEP_COUNT = 12 * STEPS_PER_OCTAVE;
/* In staff spaces. */
constexpr double CLEF_WIDTH = 3.8;
constexpr double KEY_SIGN_WIDTH = 1;
constexpr double TIME_WIDTH = 2.8;
constexpr double HEAD_RADIUS = 0.62;
constexpr double STEM_LENGTH = 3.4;

static const DescantPieceMeasure *find_measure(const DescantPieceView *view, double position_quarters)
{
    return descant_piece_get_measure(view->piece, descant_piece_find_measure(view->piece, position_quarters));
}

/* The sounding step, from C0, of the middle line. */
static int get_middle_line_step(const DescantPieceLayout *layout)
{
    static const int steps[] = {
        [DESCANT_CLEF_TREBLE] = 34, [DESCANT_CLEF_TREBLE_OCTAVE_DOWN] = 27, [DESCANT_CLEF_BASS] = 22};
    return steps[layout->clef];
}

static DescantSpelling spell_note(const DescantPieceLayout *layout, const DescantPieceNote *note)
{
    return descant_transpose_spelling(note->spelling,
                                      find_measure(layout->view, note->onset_quarters)->key_fifths,
                                      layout->view->transposition);
}

int descant_staff_get_note_step(const DescantPieceLayout *layout, const DescantPieceNote *note)
{
    g_return_val_if_fail(layout != nullptr && note != nullptr, 0);
    const DescantSpelling spelling = spell_note(layout, note);
    return STEPS_PER_OCTAVE * spelling.octave + spelling.step - get_middle_line_step(layout);
}

double descant_staff_midi_to_step(const DescantPieceLayout *layout, double position_quarters, double midi)
{
    g_return_val_if_fail(layout != nullptr && isfinite(midi), 0);
    const int key_fifths = descant_transpose_key(find_measure(layout->view, position_quarters)->key_fifths,
                                                 layout->view->transposition);
    int lower_midi = 0;
    for (int step = MAX((int)((midi - 12) * STEPS_PER_OCTAVE / 12) - 2, 0);; step++) {
        const int8_t letter = (int8_t)(step % STEPS_PER_OCTAVE);
        const int step_midi = descant_spelling_to_midi((DescantSpelling){
            letter, (int8_t)descant_key_get_alter(key_fifths, letter), (int8_t)(step / STEPS_PER_OCTAVE)});
        if (step_midi > midi)
            return step - (step_midi - midi) / (step_midi - lower_midi) - get_middle_line_step(layout);
        lower_midi = step_midi;
    }
}

double descant_staff_compute_header_width(const DescantPieceView *view, double space)
{
    g_return_val_if_fail(view != nullptr, 0);
    /* The widest signature, so that the music does not shift at a key change. */
    int sign_count = 0;
    for (guint i = 0; i < view->piece->measures->len; i++)
        sign_count =
            MAX(sign_count, abs(descant_transpose_key(descant_piece_get_measure(view->piece, i)->key_fifths,
                                                      view->transposition)));
    return (CLEF_WIDTH + sign_count * KEY_SIGN_WIDTH + TIME_WIDTH) * space;
}

static double get_y(const DescantPieceLayout *layout, double step)
{
    return descant_axes_value_to_y(&layout->axes, step);
}

static void fill_line(const DescantPieceLayout *layout, double x, double width, int step, DescantColor color)
{
    const double thickness = MAX(1, round(layout->space / 14));
    descant_fill_rect(layout->cr, (DescantRect){x, get_y(layout, step) - thickness / 2, width, thickness},
                      color);
}

void descant_staff_draw_header(const DescantPieceLayout *layout)
{
    g_return_if_fail(layout != nullptr);
    static const int sharp_steps[] = {4, 1, 5, 2, -1, 3, 0}, flat_steps[] = {0, 3, -1, 2, -2, 1, -3};
    const double space = layout->space, middle_y = get_y(layout, 0);
    const DescantColor color = layout->style.text_color;
    for (int step = -4; step <= 4; step += 2)
        fill_line(layout, layout->area.x, layout->area.width, step, descant_multiply_alpha(color, 0.55));

    descant_set_color(layout->cr, color);
    descant_draw_glyph(layout->cr, (DescantGlyph)layout->clef, layout->area.x + CLEF_WIDTH / 2 * space,
                       middle_y, space);
    const DescantPieceMeasure *measure = find_measure(layout->view, layout->view->position_quarters);
    const int key_fifths = descant_transpose_key(measure->key_fifths, layout->view->transposition);
    double x = layout->area.x + CLEF_WIDTH * space;
    for (int i = 0; i < abs(key_fifths); i++, x += KEY_SIGN_WIDTH * space) {
        const int step =
            (key_fifths > 0 ? sharp_steps : flat_steps)[i] - (layout->clef == DESCANT_CLEF_BASS ? 2 : 0);
        descant_draw_glyph(layout->cr, key_fifths > 0 ? DESCANT_GLYPH_SHARP : DESCANT_GLYPH_FLAT,
                           x + KEY_SIGN_WIDTH / 2 * space, get_y(layout, step), space);
    }
    for (int row = 0; row < 2; row++) {
        char text[8];
        g_snprintf(text, sizeof text, "%u", row == 0 ? measure->beat_count : measure->beat_type);
        descant_draw_text(layout->cr, &layout->style, x + TIME_WIDTH / 2 * space,
                          get_y(layout, -4 * row) - 0.06 * space, 2.7 * space / layout->style.scale,
                          DESCANT_TEXT_CENTER | DESCANT_TEXT_BASELINE | DESCANT_TEXT_BOLD, color, text);
    }
}

static void add_ellipse(cairo_t *cr, double x, double y, double x_radius, double y_radius, double angle)
{
    cairo_save(cr);
    cairo_translate(cr, x, y);
    cairo_rotate(cr, angle);
    cairo_scale(cr, x_radius, y_radius);
    cairo_new_sub_path(cr);
    cairo_arc(cr, 0, 0, 1, 0, 2 * G_PI);
    cairo_restore(cr);
}

static void draw_stem(const DescantPieceLayout *layout, double x, int step, DescantNoteValue value,
                      DescantColor color)
{
    cairo_t *cr = layout->cr;
    const double space = layout->space, direction = step < 0 ? -1 : 1, width = MAX(1, round(space / 9));
    const double stem_x = round(step < 0 ? x + HEAD_RADIUS * space - width : x - HEAD_RADIUS * space);
    const double root_y = get_y(layout, step) + direction * 0.15 * space,
                 tip_y = get_y(layout, step) + direction * STEM_LENGTH * space;
    descant_fill_rect(cr, (DescantRect){stem_x, MIN(root_y, tip_y), width, fabs(tip_y - root_y)}, color);
    for (int flag = 0; flag < -value.exponent; flag++) {
        const double y = tip_y - direction * flag * 0.75 * space, down = -direction * space,
                     left = stem_x + width / 2;
        cairo_move_to(cr, left, y);
        cairo_curve_to(cr, left + 0.15 * space, y + 0.9 * down, left + 1.5 * space, y + 1.2 * down,
                       left + 0.85 * space, y + 2.7 * down);
        cairo_curve_to(cr, left + 1.15 * space, y + 1.6 * down, left + 0.4 * space, y + 1.2 * down, left,
                       y + 1.0 * down);
        cairo_fill(cr);
    }
    if (value.is_triplet)
        descant_draw_text(cr, &layout->style, stem_x, tip_y + direction * 0.6 * space,
                          space / layout->style.scale, DESCANT_TEXT_CENTER, color, "3");
}

static void draw_dot(const DescantPieceLayout *layout, double x, int step, DescantColor color)
{
    descant_fill_circle(layout->cr, x + 1.2 * layout->space, get_y(layout, step | 1), 0.2 * layout->space,
                        color);
}

static void draw_note(const DescantPieceLayout *layout, double x, int step, DescantNoteValue value,
                      DescantColor color)
{
    cairo_t *cr = layout->cr;
    const double space = layout->space, y = get_y(layout, step);
    for (int ledger = 6; ledger <= abs(step); ledger += 2)
        fill_line(layout, x - space, 2 * space, step < 0 ? -ledger : ledger, color);
    descant_set_color(cr, color);
    const bool is_whole = value.exponent == 2;
    add_ellipse(cr, x, y, (is_whole ? 0.82 : 0.66) * space, (is_whole ? 0.5 : 0.45) * space,
                is_whole ? 0 : -0.4);
    if (value.exponent > 0)
        add_ellipse(cr, x, y, (is_whole ? 0.44 : 0.56) * space, (is_whole ? 0.3 : 0.22) * space,
                    is_whole ? 0.9 : -0.55);
    cairo_set_fill_rule(cr, CAIRO_FILL_RULE_EVEN_ODD);
    cairo_fill(cr);
    cairo_set_fill_rule(cr, CAIRO_FILL_RULE_WINDING);
    if (!is_whole)
        draw_stem(layout, x, step, value, color);
    if (value.is_dotted)
        draw_dot(layout, x, step, color);
}

static void draw_tie(const DescantPieceLayout *layout, double from_x, double to_x, int step,
                     DescantColor color)
{
    const double down = (step < 0 ? 1 : -1) * layout->space, y = get_y(layout, step) + 0.7 * down,
                 third = (to_x - from_x) / 3;
    descant_set_color(layout->cr, color);
    cairo_move_to(layout->cr, from_x + 0.3 * layout->space, y);
    cairo_curve_to(layout->cr, from_x + third, y + 0.9 * down, to_x - third, y + 0.9 * down,
                   to_x - 0.3 * layout->space, y);
    cairo_curve_to(layout->cr, to_x - third, y + 0.65 * down, from_x + third, y + 0.65 * down,
                   from_x + 0.3 * layout->space, y);
    cairo_fill(layout->cr);
}

static void draw_rest(const DescantPieceLayout *layout, double x, DescantNoteValue value)
{
    const double space = layout->space;
    const DescantColor color = layout->style.text_color;
    descant_set_color(layout->cr, color);
    if (value.exponent > 0)
        descant_fill_rect(
            layout->cr,
            (DescantRect){x - 0.6 * space, get_y(layout, value.exponent), 1.2 * space, 0.5 * space}, color);
    else
        descant_draw_glyph(layout->cr, DESCANT_GLYPH_QUARTER_REST - value.exponent, x, get_y(layout, 0),
                           space);
    if (value.is_dotted)
        draw_dot(layout, x, 1, color);
}

/* Draws a note, or a rest if @step is nullptr, as one or more values that do not cross a bar line. */
static void draw_values(const DescantPieceLayout *layout, double start_quarters, double end_quarters,
                        const int *step, DescantColor color)
{
    constexpr double min_quarters = 0.1;
    const DescantPiece *piece = layout->view->piece;
    /* From one measure before the view, so that a tie enters it. */
    double position = MAX(
        start_quarters, descant_piece_get_measure(piece, MAX(layout->first_measure, 1) - 1)->start_quarters);
    for (double previous_x = NAN;
         position < end_quarters - min_quarters && !(previous_x > layout->area.x + layout->area.width);) {
        const DescantPieceMeasure *measure = find_measure(layout->view, position + min_quarters);
        const double measure_end = measure->start_quarters + measure->duration_quarters,
                     x = descant_piece_layout_get_x(layout, position);
        if (!step && position < measure->start_quarters + min_quarters &&
            end_quarters > measure_end - min_quarters && measure->pickup_quarters == 0) {
            const double center_x = (x + descant_piece_layout_get_x(layout, measure_end)) / 2 -
                                    DESCANT_BAR_LINE_OFFSET * layout->space;
            draw_rest(layout, center_x, (DescantNoteValue){.exponent = 2});
            position = MAX(measure_end, position + min_quarters);
            previous_x = x;
            continue;
        }
        /* A rest that starts off the beat first completes that beat. */
        const double beat_end = measure->start_quarters + ceil(position - measure->start_quarters - 0.01);
        const double limit =
            !step && beat_end > position + min_quarters ? MIN(beat_end, measure_end) : measure_end;
        const DescantNoteValue value = descant_find_note_value(MIN(end_quarters, limit) - position);
        if (step)
            draw_note(layout, x, *step, value, color);
        else
            draw_rest(layout, x, value);
        if (step && !isnan(previous_x))
            draw_tie(layout, previous_x, x, *step, color);
        previous_x = x;
        position += value.quarters;
    }
}

void descant_staff_draw_notes(const DescantPieceLayout *layout)
{
    g_return_if_fail(layout != nullptr);
    const DescantColor text_color = layout->style.text_color;
    const DescantPieceMeasure *current_measure = nullptr;
    int alters[STEP_COUNT] = {};
    double rest_quarters = layout->first_note > 0
                               ? descant_part_get_written_end_quarters(layout->part, layout->first_note - 1)
                               : 0;
    for (guint i = layout->first_note; i < layout->end_note; i++) {
        const DescantPieceNote *note = descant_part_get_note(layout->part, i);
        const double onset = descant_quantize_position(note->onset_quarters);
        const DescantPieceMeasure *measure = find_measure(layout->view, onset);
        for (int k = 0; measure != current_measure && k < STEP_COUNT; k++)
            alters[k] =
                descant_key_get_alter(descant_transpose_key(measure->key_fifths, layout->view->transposition),
                                      k % STEPS_PER_OCTAVE);
        current_measure = measure;
        draw_values(layout, rest_quarters, onset, nullptr, text_color);
        rest_quarters = descant_part_get_written_end_quarters(layout->part, i);

        const DescantColor color = descant_piece_layout_get_note_color(layout, i, text_color);
        const int step = descant_staff_get_note_step(layout, note), alter = spell_note(layout, note).alter;
        int *current_alter = &alters[CLAMP(step + get_middle_line_step(layout), 0, STEP_COUNT - 1)];
        descant_set_color(layout->cr, color);
        if (alter != *current_alter)
            descant_draw_glyph(layout->cr, DESCANT_GLYPH_NATURAL + CLAMP(alter, -2, 2),
                               descant_piece_layout_get_x(layout, onset) - 1.35 * layout->space,
                               get_y(layout, step), layout->space);
        *current_alter = alter;
        draw_values(layout, onset, rest_quarters, &step, color);
    }
    const bool has_next = layout->end_note < layout->part->notes->len;
    draw_values(layout, rest_quarters,
                has_next ? descant_quantize_position(
                               descant_part_get_note(layout->part, layout->end_note)->onset_quarters)
                         : layout->view->piece->duration_quarters,
                nullptr, text_color);
}
