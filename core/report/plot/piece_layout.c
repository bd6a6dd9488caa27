#include "report/plot/piece_layout.h"

#include "dsp/vector.h"
#include "music/note_value.h"
#include "music/run_plan.h"

constexpr double CURSOR_FRACTION = 0.22;
/* Positions closer than this share an anchor. */
constexpr double MIN_STEP_QUARTERS = 0.05;

/* The interval between onsets that most notes exceed; it sets the horizontal scale. */
static double find_short_interval_quarters(const DescantPart *part)
{
    float intervals[128] = {1};
    const guint count = MIN(part->notes->len - 1, G_N_ELEMENTS(intervals));
    for (guint i = 0; i < count; i++) {
        const DescantPieceNote *note =
            descant_part_get_note(part, (guint)((size_t)i * (part->notes->len - 1) / count));
        intervals[i] = (float)(note[1].onset_quarters - note->onset_quarters);
    }
    return CLAMP(descant_compute_quantile(intervals, MAX(count, 1), 0.12f), 0.25, 2);
}

static void set_roll_anchors(DescantPieceLayout *layout, double cursor_x)
{
    layout->anchor_count = 2;
    layout->anchor_quarters[0] = layout->view->position_quarters;
    layout->anchor_quarters[1] = layout->view->position_quarters + find_short_interval_quarters(layout->part);
    layout->anchor_x[0] = cursor_x;
    layout->anchor_x[1] = cursor_x + 2.8 * layout->space;
}

/* The nearest onset, note end or bar line before (@direction -1) or after (1) @from_quarters. */
static double find_anchor(const DescantPieceLayout *layout, double from_quarters, int direction)
{
    const DescantPiece *piece = layout->view->piece;
    const double limit = from_quarters + direction * MIN_STEP_QUARTERS;
    const DescantPieceMeasure *measure =
        descant_piece_get_measure(piece, descant_piece_find_measure(piece, limit));
    double best = measure->start_quarters + (direction > 0 ? measure->duration_quarters : 0);
    if (limit < 0 || limit > piece->duration_quarters || direction * (best - limit) < 0)
        return direction > 0 ? floor(limit) + 1 : ceil(limit) - 1;
    const guint index = descant_part_find_note(layout->part, limit);
    for (guint i = MAX(index, 2) - 2; i < MIN(index + 2, layout->part->notes->len); i++) {
        const double candidates[] = {
            descant_quantize_position(descant_part_get_note(layout->part, i)->onset_quarters),
            descant_part_get_written_end_quarters(layout->part, i)};
        for (size_t k = 0; k < G_N_ELEMENTS(candidates); k++)
            if (direction * (candidates[k] - limit) > 0 && direction * (candidates[k] - best) < 0)
                best = candidates[k];
    }
    return best;
}

static double compute_segment_width(const DescantPieceLayout *layout, double start_quarters,
                                    double end_quarters)
{
    const DescantPiece *piece = layout->view->piece;
    const DescantPieceMeasure *next_measure =
        descant_piece_get_measure(piece, descant_piece_find_measure(piece, end_quarters + MIN_STEP_QUARTERS));
    const bool has_bar_line = end_quarters - next_measure->start_quarters < MIN_STEP_QUARTERS ||
                              end_quarters >= piece->duration_quarters;
    const double width =
        (MAX(4.6 * sqrt(end_quarters - start_quarters), 3.2) + (has_bar_line ? 1.2 : 0)) * layout->space;
    const guint index = descant_part_find_note(layout->part, start_quarters - 0.13);
    const DescantPieceNote *note =
        index < layout->part->notes->len ? descant_part_get_note(layout->part, index) : nullptr;
    const char *lyric = note && note->onset_quarters < start_quarters + 0.13
                            ? descant_piece_note_get_lyric(note, layout->view->verse_offset)
                            : "";
    const double lyric_size = DESCANT_LYRIC_SIZE * layout->space / layout->style.scale;
    return *lyric ? MAX(width, descant_measure_text_width(&layout->style, lyric_size, 0, lyric) +
                                   0.6 * layout->space)
                  : width;
}

static void set_staff_anchors(DescantPieceLayout *layout, double cursor_x)
{
    const double position = layout->view->position_quarters, margin = 8 * layout->space;
    double start = find_anchor(layout, position + MIN_STEP_QUARTERS, -1);
    const double end = find_anchor(layout, start, 1);
    double x = cursor_x - compute_segment_width(layout, start, end) * (position - start) / (end - start);

    /* Leftward first, then reversed. */
    int count = 0;
    for (;; count++) {
        layout->anchor_quarters[count] = start;
        layout->anchor_x[count] = x;
        if (x < layout->axes.area.x - margin || count == DESCANT_MAX_ANCHORS / 4)
            break;
        start = find_anchor(layout, start, -1);
        x -= compute_segment_width(layout, start, layout->anchor_quarters[count]);
    }
    for (int i = 0; i < count - i; i++) {
        const double quarters = layout->anchor_quarters[i], anchor_x = layout->anchor_x[i];
        layout->anchor_quarters[i] = layout->anchor_quarters[count - i];
        layout->anchor_x[i] = layout->anchor_x[count - i];
        layout->anchor_quarters[count - i] = quarters;
        layout->anchor_x[count - i] = anchor_x;
    }
    do {
        const double from = layout->anchor_quarters[count++];
        layout->anchor_quarters[count] = find_anchor(layout, from, 1);
        layout->anchor_x[count] =
            layout->anchor_x[count - 1] + compute_segment_width(layout, from, layout->anchor_quarters[count]);
    } while (count + 1 < DESCANT_MAX_ANCHORS &&
             layout->anchor_x[count] < layout->axes.area.x + layout->axes.area.width + margin);
    layout->anchor_count = count + 1;
}

void descant_piece_layout_set_anchors(DescantPieceLayout *layout)
{
    g_return_if_fail(layout != nullptr);
    const DescantRect area = layout->axes.area;
    (layout->is_staff ? set_staff_anchors : set_roll_anchors)(layout, area.x + CURSOR_FRACTION * area.width);
    layout->axes.x = (DescantRange){descant_piece_layout_get_quarters(layout, area.x),
                                    descant_piece_layout_get_quarters(layout, area.x + area.width), false};
}

/* Piecewise linear, and extrapolated at both ends. */
static double interpolate(const double *inputs, const double *outputs, int count, double value)
{
    int i = 0;
    while (i + 2 < count && inputs[i + 1] <= value)
        i++;
    return outputs[i] + (value - inputs[i]) * (outputs[i + 1] - outputs[i]) / (inputs[i + 1] - inputs[i]);
}

double descant_piece_layout_get_x(const DescantPieceLayout *layout, double position_quarters)
{
    g_return_val_if_fail(layout != nullptr, 0);
    return interpolate(layout->anchor_quarters, layout->anchor_x, layout->anchor_count, position_quarters);
}

double descant_piece_layout_get_quarters(const DescantPieceLayout *layout, double x)
{
    g_return_val_if_fail(layout != nullptr, 0);
    return interpolate(layout->anchor_x, layout->anchor_quarters, layout->anchor_count, x);
}
