#include "report/plot/measure_map.h"

constexpr double MAX_CELL_WIDTH = 64;
constexpr double CELL_ASPECT = 0.66;

typedef struct {
    double cell_width, cell_height;
    guint column_count;
} Grid;

static Grid fit_grid(const DescantStyle *style, DescantRect area, guint cell_count)
{
    Grid grid = {.column_count = (guint)MAX(ceil(area.width / (MAX_CELL_WIDTH * style->scale)), 1)};
    for (;; grid.column_count++) {
        grid.cell_width = MAX(area.width / grid.column_count, 1);
        grid.cell_height = grid.cell_width * CELL_ASPECT;
        if (ceil((double)cell_count / grid.column_count) * grid.cell_height <= area.height ||
            grid.cell_width <= 2)
            return grid;
    }
}

int descant_measure_map_find_cell(const DescantStyle *style, DescantRect area,
                                  const DescantPieceAssessment *assessment, double x, double y)
{
    g_return_val_if_fail(style != nullptr && assessment != nullptr, -1);
    const Grid grid = fit_grid(style, area, assessment->measures->len);
    const double column = floor((x - area.x) / grid.cell_width),
                 index = floor((y - area.y) / grid.cell_height) * grid.column_count + column;
    return column >= 0 && column < grid.column_count && index >= 0 && index < assessment->measures->len
               ? (int)index
               : -1;
}

void descant_plot_measure_map(cairo_t *cr, const DescantStyle *style, DescantRect area,
                              const DescantPieceAssessment *assessment)
{
    g_return_if_fail(cr != nullptr && style != nullptr && assessment != nullptr);
    static const char *const symbols[] = {
        [DESCANT_NOTE_FAULT_WRONG] = "✕", [DESCANT_NOTE_FAULT_MISSED] = "–", [DESCANT_NOTE_FAULT_FLAT] = "▼",
        [DESCANT_NOTE_FAULT_SHARP] = "▲", [DESCANT_NOTE_FAULT_LATE] = "→",   [DESCANT_NOTE_FAULT_EARLY] = "←",
        [DESCANT_NOTE_FAULT_SHORT] = "…", [DESCANT_NOTE_FAULT_NONE] = "✓",
    };
    const Grid grid = fit_grid(style, area, assessment->measures->len);
    for (guint i = 0; i < assessment->measures->len; i++) {
        const DescantMeasureResult *result = &g_array_index(assessment->measures, DescantMeasureResult, i);
        const guint row = i / grid.column_count;
        const double gap = MIN(4, grid.cell_width / 8);
        const DescantRect cell = {area.x + i % grid.column_count * grid.cell_width,
                                  area.y + row * grid.cell_height, grid.cell_width - gap,
                                  grid.cell_height - gap};
        const DescantColor color = result->fault == DESCANT_NOTE_FAULT_NONE     ? style->success_color
                                   : result->fault <= DESCANT_NOTE_FAULT_MISSED ? style->error_color
                                                                                : style->warning_color;
        descant_fill_rounded_rect(cr, cell, 1.5 * gap,
                                  descant_multiply_alpha(color, 0.18 + 0.25 * result->error));
        g_autofree char *label =
            g_strconcat(cell.width >= 40 * style->scale
                            ? descant_piece_get_measure(assessment->piece, result->measure_index)->number
                            : "",
                        cell.width >= 40 * style->scale ? " " : "", symbols[result->fault], nullptr);
        if (cell.width >= 14 * style->scale)
            descant_draw_text(cr, style, cell.x + cell.width / 2, cell.y + cell.height / 2,
                              cell.width >= 54 * style->scale ? DESCANT_TEXT_BODY : DESCANT_TEXT_SMALL,
                              DESCANT_TEXT_CENTER, style->text_color, label);
    }
}
