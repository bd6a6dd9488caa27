#include "report/export/figure.h"

#include "report/export/drawing.h"

constexpr int WIDTH = 760;
constexpr int HEIGHT = 460;
constexpr int MARGIN = 20;
constexpr int LINE_HEIGHT = 22;
constexpr int SWATCH_WIDTH = 28;

typedef struct {
    DescantColor color;
    guint shape; /* marker shape, so that series are distinguishable without color */
    bool dashed;
} SeriesAppearance;

static SeriesAppearance get_series_appearance(const DescantStyle *style, const DescantFigure *figure,
                                              guint index)
{
    guint style_index = 0;
    for (guint s = 1; s <= index; s++)
        style_index +=
            g_array_index(figure->series, DescantSeries, s).style != DESCANT_SERIES_STYLE_DASHED_MARKERS;
    const bool is_baseline =
        g_array_index(figure->series, DescantSeries, index).style == DESCANT_SERIES_STYLE_DASHED_MARKERS;
    return (SeriesAppearance){style->series[style_index % DESCANT_SERIES_COUNT], style_index,
                              is_baseline || style_index >= DESCANT_SERIES_COUNT};
}

static void draw_marker(cairo_t *cr, const DescantStyle *style, SeriesAppearance appearance, double x,
                        double y)
{
    const int vertex_count = (const int[]){24, 3, 4, 5}[appearance.shape % 4];
    const double radius = (vertex_count == 24 ? 3.5 : 5) * style->scale;
    for (int i = 0; i < vertex_count; i++)
        cairo_line_to(cr, x + radius * sin(2 * G_PI * i / vertex_count),
                      y - radius * cos(2 * G_PI * i / vertex_count));
    cairo_close_path(cr);
    descant_set_color(cr, appearance.dashed ? style->background : appearance.color);
    cairo_fill_preserve(cr);
    descant_set_stroke(cr, style, appearance.color, 1.2);
    cairo_stroke(cr);
}

static void stroke_line(cairo_t *cr, const DescantStyle *style, SeriesAppearance appearance)
{
    descant_set_stroke(cr, style, appearance.color, 1.6);
    cairo_set_dash(cr, (const double[]){5, 4}, appearance.dashed ? 2 : 0, 0);
    cairo_stroke(cr);
    cairo_set_dash(cr, nullptr, 0, 0);
}

static void draw_series(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                        const DescantFigure *figure, guint index)
{
    const DescantSeries *series = &g_array_index(figure->series, DescantSeries, index);
    const DescantDataPoint *points = (const DescantDataPoint *)(void *)series->points->data;
    const SeriesAppearance appearance = get_series_appearance(style, figure, index);
    for (guint i = 0; series->style != DESCANT_SERIES_STYLE_MARKERS && i < series->points->len; i++)
        cairo_line_to(cr, descant_axes_value_to_x(axes, points[i].x),
                      descant_axes_value_to_y(axes, points[i].y));
    stroke_line(cr, style, appearance);
    /* Offsets the markers, because two selections of equal size would overlap. */
    const double y_offset =
        figure->kind == DESCANT_FIGURE_FREQUENCIES ? (index == 0 ? 4 : -4) * style->scale : 0;
    for (guint i = 0; series->style != DESCANT_SERIES_STYLE_LINE && i < series->points->len; i++)
        draw_marker(cr, style, appearance, descant_axes_value_to_x(axes, points[i].x),
                    descant_axes_value_to_y(axes, points[i].y) - y_offset);
}

/* Returns the legend height. */
static double draw_legend(cairo_t *cr, const DescantStyle *style, DescantRect area,
                          const DescantFigure *figure)
{
    const double line_height = LINE_HEIGHT * style->scale, swatch_width = SWATCH_WIDTH * style->scale;
    double x = area.x, y = area.y + line_height / 2;
    for (guint s = 0; s < figure->series->len; s++) {
        const DescantSeries *series = &g_array_index(figure->series, DescantSeries, s);
        const double width =
            1.2 * swatch_width +
            descant_measure_text_width(style, DESCANT_TEXT_SMALL, DESCANT_TEXT_LEFT, series->label);
        if (x > area.x && x + width > area.x + area.width) {
            x = area.x;
            y += line_height;
        }
        const SeriesAppearance appearance = get_series_appearance(style, figure, s);
        if (series->style != DESCANT_SERIES_STYLE_MARKERS) {
            cairo_move_to(cr, x, y);
            cairo_line_to(cr, x + swatch_width, y);
            stroke_line(cr, style, appearance);
        }
        if (series->style != DESCANT_SERIES_STYLE_LINE)
            draw_marker(cr, style, appearance, x + swatch_width / 2, y);
        descant_draw_text(cr, style, x + 1.2 * swatch_width, y, DESCANT_TEXT_SMALL, DESCANT_TEXT_LEFT,
                          style->text_color, series->label);
        cairo_new_path(cr);
        x += width + swatch_width / 2;
    }
    return y + line_height / 2 - area.y;
}

static DescantAxes fit_axes(const DescantStyle *style, DescantRect area, const DescantFigure *figure)
{
    DescantRange x = {INFINITY, -INFINITY, false}, y = x;
    for (guint s = 0; s < figure->series->len; s++) {
        const GArray *points = g_array_index(figure->series, DescantSeries, s).points;
        for (guint i = 0; i < points->len; i++) {
            const DescantDataPoint point = g_array_index(points, DescantDataPoint, i);
            x = (DescantRange){MIN(x.low, point.x), MAX(x.high, point.x), false};
            y = (DescantRange){MIN(y.low, point.y), MAX(y.high, point.y), false};
        }
    }
    const DescantRange frequency_range = {50, 21000, true},
                       fraction_range = {MIN(floor(10 * y.low - 0.2) / 10, 0.5), 1.01, false};
    switch (figure->kind) {
    case DESCANT_FIGURE_SPECTRA:
        return descant_make_axes(style, area, frequency_range, (DescantRange){y.low - 3, y.high + 3, false});
    case DESCANT_FIGURE_FREQUENCIES:
        return descant_make_axes(style, area, frequency_range, (DescantRange){0, y.high + 1, false});
    case DESCANT_FIGURE_RATINGS:
        return descant_make_axes(style, area, (DescantRange){x.low - 0.25, x.high + 0.25, false},
                                 (DescantRange){-0.02, 1.02, false});
    default:
        return descant_make_axes(style, area, (DescantRange){0, 1.05 * x.high, false}, fraction_range);
    }
}

void descant_plot_figure(cairo_t *cr, const DescantStyle *style, DescantRect area,
                         const DescantFigure *figure)
{
    g_return_if_fail(style != nullptr && figure != nullptr);
    const double line_height = LINE_HEIGHT * style->scale;
    const bool has_frequency_axis =
        figure->kind == DESCANT_FIGURE_SPECTRA || figure->kind == DESCANT_FIGURE_FREQUENCIES;
    descant_draw_text(cr, style, area.x, area.y + line_height / 2, DESCANT_TEXT_BODY, DESCANT_TEXT_BOLD,
                      style->text_color, figure->title);
    cairo_new_path(cr);
    area = descant_inset_rect(area, 0, 1.2 * line_height, 0, 0);
    area = descant_inset_rect(area, 0, draw_legend(cr, style, area, figure), 0, 0);
    descant_draw_text(cr, style, area.x, area.y + 0.7 * line_height, DESCANT_TEXT_SMALL, DESCANT_TEXT_LEFT,
                      style->label_color, descant_figure_get_y_title(figure));
    descant_draw_text(cr, style, area.x + area.width / 2, area.y + area.height, DESCANT_TEXT_SMALL,
                      DESCANT_TEXT_CENTER | DESCANT_TEXT_BOTTOM, style->label_color,
                      descant_figure_get_x_title(figure));

    const DescantAxes axes =
        fit_axes(style, descant_inset_rect(area, 0, 1.4 * line_height, 0, line_height), figure);
    descant_plot_x_axis(cr, style, &axes, has_frequency_axis ? DESCANT_LABELS_HZ : DESCANT_LABELS_NUMBER,
                        nullptr);
    descant_plot_y_axis(cr, style, &axes, has_frequency_axis ? DESCANT_LABELS_NUMBER : DESCANT_LABELS_PERCENT,
                        nullptr);
    cairo_new_path(cr);
    for (guint s = 0; s < figure->series->len; s++)
        draw_series(cr, style, &axes, figure, s);
}

bool descant_figure_save(const DescantFigure *figure, const char *output_directory, GError **error)
{
    g_return_val_if_fail(figure != nullptr && output_directory != nullptr, false);
    g_autofree char *table_path = g_strdup_printf("%s/%s.csv", output_directory, figure->name),
                    *table = descant_figure_to_csv(figure);
    if (!g_file_set_contents(table_path, table, -1, error))
        return false;

    const DescantStyle style = descant_make_style(DESCANT_THEME_PRINT, 1);
    const DescantRect page = {0, 0, WIDTH, HEIGHT};
    g_autoptr(DescantDrawing) drawing = descant_drawing_new(&style, page);
    descant_plot_figure(drawing, &style, descant_inset_rect(page, MARGIN, MARGIN, MARGIN, MARGIN), figure);
    g_autofree char *path = g_strdup_printf("%s/%s.png", output_directory, figure->name);
    const bool saved = descant_drawing_save(drawing, DESCANT_FORMAT_PNG, path, error);
    if (!saved)
        g_prefix_error(error, "%s: ", path);
    return saved;
}
