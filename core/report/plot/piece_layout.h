/* The geometry that the staff and the piano roll share. */
#pragma once

#include "report/plot/piece_plot.h"

/* In staff spaces, to the left of the first note of a measure. */
constexpr double DESCANT_BAR_LINE_OFFSET = 2.1;

constexpr int DESCANT_MAX_ANCHORS = 256;
/* In staff spaces. */
constexpr double DESCANT_LYRIC_SIZE = 1.45;

typedef struct {
    cairo_t *cr;
    DescantStyle style;
    const DescantPieceView *view;
    const DescantPart *part;
    bool is_staff;
    DescantClef clef;
    DescantRect area;
    DescantAxes axes; /* x is the visible range in quarter notes; y in tuned MIDI pitch for a roll, in
                         diatonic steps for a staff */
    double space;     /* the distance between staff lines, which scales everything */
    /* Positions and their x, between which the horizontal mapping is linear; at least two. */
    double anchor_quarters[DESCANT_MAX_ANCHORS], anchor_x[DESCANT_MAX_ANCHORS];
    int anchor_count;
    double lyrics_y, header_y;
    guint first_measure, end_measure, first_note, end_note; /* the visible ones */
} DescantPieceLayout;

/* Sets the anchors and axes.x, from axes.area. On a staff, notes are spaced as in engraving: by the square
 * root of their duration, and wide enough for their syllable. */
void descant_piece_layout_set_anchors(DescantPieceLayout *layout);

double descant_piece_layout_get_x(const DescantPieceLayout *layout, double position_quarters);
double descant_piece_layout_get_quarters(const DescantPieceLayout *layout, double x);

/* The color of the note at @index: that of its result, or @fallback before it is assessed. */
static inline DescantColor descant_piece_layout_get_note_color(const DescantPieceLayout *layout, guint index,
                                                               DescantColor fallback)
{
    const GArray *marks = layout->view->marks;
    if (!marks || index >= marks->len || !g_array_index(marks, DescantPieceNoteMark, index).is_assessed)
        return fallback;
    switch (g_array_index(marks, DescantPieceNoteMark, index).outcome) {
    case DESCANT_NOTE_OUTCOME_IN_TUNE:
        return layout->style.success_color;
    case DESCANT_NOTE_OUTCOME_WRONG:
        return layout->style.error_color;
    case DESCANT_NOTE_OUTCOME_MISSED:
        return layout->style.label_color;
    default:
        return layout->style.warning_color;
    }
}
