#include "train/classifiers/figure.h"

#include <glib/gi18n-lib.h>

#include "base/csv.h"

static const struct {
    const char *x_title, *y_title, *header;
} kinds[] = {
    [DESCANT_FIGURE_SPECTRA] = {N_("Frequency in Hz"), N_("Share of the power in 10 Hz, in dB"),
                                "series,hz,db\n"},
    [DESCANT_FIGURE_ACCURACY] = {N_("Number of frequencies"), N_("Right on people left out"),
                                 "series,frequencies,accuracy\n"},
    [DESCANT_FIGURE_LENGTH] = {N_("Seconds of sound in all"), N_("Right on people left out"),
                               "series,seconds,accuracy\n"},
    [DESCANT_FIGURE_FREQUENCIES] = {N_("Frequency in Hz"), N_("Number of frequencies"),
                                    "series,hz,frequencies\n"},
    [DESCANT_FIGURE_RATINGS] = {N_("Experts’ rating"), N_("Posterior of “trained”"),
                                "series,rating,posterior\n"},
};

static void series_clear(void *data)
{
    DescantSeries *series = data;
    g_free(series->label);
    g_array_unref(series->points);
}

DescantFigure *descant_figure_new(DescantFigureKind kind, const char *name, const char *title)
{
    DescantFigure *figure = g_new(DescantFigure, 1);
    *figure = (DescantFigure){kind, g_strdup(name), g_strdup(title),
                              g_array_new(FALSE, FALSE, sizeof(DescantSeries))};
    g_array_set_clear_func(figure->series, series_clear);
    return figure;
}

void descant_figure_free(DescantFigure *figure)
{
    g_free(figure->name);
    g_free(figure->title);
    g_array_unref(figure->series);
    g_free(figure);
}

void descant_figure_add_series(DescantFigure *figure, const char *label, DescantSeriesStyle style)
{
    g_return_if_fail(figure != nullptr);
    const DescantSeries series = {g_strdup(label), style,
                                  g_array_new(FALSE, FALSE, sizeof(DescantDataPoint))};
    g_array_append_val(figure->series, series);
}

void descant_figure_add_point(DescantFigure *figure, double x, double y)
{
    g_return_if_fail(figure != nullptr);
    const DescantDataPoint point = {(float)x, (float)y};
    g_array_append_val(g_array_index(figure->series, DescantSeries, figure->series->len - 1).points, point);
}

const char *descant_figure_get_x_title(const DescantFigure *figure)
{
    g_return_val_if_fail(figure != nullptr, nullptr);
    return _(kinds[figure->kind].x_title);
}

const char *descant_figure_get_y_title(const DescantFigure *figure)
{
    g_return_val_if_fail(figure != nullptr, nullptr);
    return _(kinds[figure->kind].y_title);
}

char *descant_figure_to_csv(const DescantFigure *figure)
{
    g_return_val_if_fail(figure != nullptr, nullptr);
    GString *text = g_string_new(kinds[figure->kind].header);
    for (guint s = 0; s < figure->series->len; s++) {
        const DescantSeries *series = &g_array_index(figure->series, DescantSeries, s);
        for (guint i = 0; i < series->points->len; i++) {
            descant_csv_append_text(text, series->label);
            descant_csv_append_number(g_string_append_c(text, ','),
                                      g_array_index(series->points, DescantDataPoint, i).x, 2);
            descant_csv_append_number(g_string_append_c(text, ','),
                                      g_array_index(series->points, DescantDataPoint, i).y, 3);
            g_string_append_c(text, '\n');
        }
    }
    return g_string_free(text, FALSE);
}

static void append_selections(GString *text, const DescantSeries *series)
{
    g_string_append_printf(text, "  %s", series->label);
    for (guint i = 0; i < series->points->len; i++) {
        const DescantDataPoint *point = &g_array_index(series->points, DescantDataPoint, i);
        if (i == 0 || point->y != point[-1].y)
            g_string_append_printf(text, "\n  %4.0f:", point->y);
        g_string_append_printf(text, " %.0f", point->x);
    }
    g_string_append_c(text, '\n');
}

char *descant_figure_to_text(const DescantFigure *figure)
{
    g_return_val_if_fail(figure != nullptr, nullptr);
    const bool is_table = figure->kind == DESCANT_FIGURE_ACCURACY || figure->kind == DESCANT_FIGURE_LENGTH;
    GString *text = g_string_append_c(g_string_new(figure->title), '\n');
    for (guint s = 0; s < figure->series->len; s++) {
        const DescantSeries *series = &g_array_index(figure->series, DescantSeries, s);
        if (figure->kind == DESCANT_FIGURE_FREQUENCIES) {
            append_selections(text, series);
            continue;
        }
        if (is_table && s == 0) {
            for (guint i = 0; i < series->points->len; i++)
                g_string_append_printf(text, "%7g", g_array_index(series->points, DescantDataPoint, i).x);
            g_string_append_printf(text, "  %s\n", descant_figure_get_x_title(figure));
        }
        for (guint i = 0; is_table && i < series->points->len; i++)
            g_string_append_printf(text, "%5.0f %%",
                                   100 * g_array_index(series->points, DescantDataPoint, i).y);
        g_string_append_printf(text, "  %s\n", series->label);
    }
    return g_string_free(text, FALSE);
}
