/* A singer's part as staff notation or as a piano roll, with the sung pitch over it. */
#pragma once

#include "music/measure_annotation.h"
#include "music/piece.h"
#include "practice/piece_marks.h"
#include "report/plot/style.h"

typedef enum : uint8_t {
    DESCANT_PIECE_VIEW_STAFF, /* unmetered music is drawn as a piano roll all the same */
    DESCANT_PIECE_VIEW_ROLL,
} DescantPieceViewKind;

typedef struct {
    const DescantPiece *piece;
    guint part_index;
    DescantPieceViewKind kind;
    int transposition; /* in semitones */
    guint verse_offset;
    double position_quarters; /* at the cursor, which stays in the left part of the view */
    /* Shaded if the range is not empty. */
    double selection_start_quarters, selection_end_quarters;
    /* Each is (nullable). */
    const GArray *trace;       /* (element-type DescantPieceTracePoint): by position */
    const GArray *marks;       /* (element-type DescantPieceNoteMark): indexed like the part's notes */
    const GArray *annotations; /* (element-type DescantMeasureAnnotation) */
} DescantPieceView;

void descant_plot_piece(cairo_t *cr, const DescantStyle *style, DescantRect area,
                        const DescantPieceView *view);

/* The position that descant_plot_piece() draws at @x. */
double descant_piece_view_x_to_quarters(const DescantPieceView *view, const DescantStyle *style,
                                        DescantRect area, double x);
