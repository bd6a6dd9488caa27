/* The style of all plots, on screen and in print. A plot is a function of the form
 * void descant_plot_x(cairo_t *cr, const DescantStyle *style, DescantRect area, const Data *data)
 * The caller paints the background. Sizes are in pixels (points in a PDF). Plots may be drawn on any
 * thread. */
#pragma once

#include <cairo.h>

#include "music/note_names.h"

typedef struct {
    float red, green, blue, alpha;
} DescantColor;

typedef struct {
    double x, y, width, height;
} DescantRect;

typedef enum {
    DESCANT_THEME_LIGHT,
    DESCANT_THEME_DARK,
    DESCANT_THEME_CONTRAST_LIGHT,
    DESCANT_THEME_CONTRAST_DARK,
    DESCANT_THEME_PRINT,
} DescantTheme;

constexpr int DESCANT_SERIES_COUNT = 6;

typedef struct {
    DescantColor background;
    DescantColor text_color, label_color; /* body text; axis labels */
    DescantColor grid, lane;              /* grid lines; shaded bands */
    DescantColor track;                   /* the unfilled part of a meter */
    DescantColor voice;                   /* the sung signal */
    DescantColor reference;               /* the reference signal */
    DescantColor success_color, warning_color, error_color;
    DescantColor series[DESCANT_SERIES_COUNT]; /* classes and voices; the first equals @voice */
    bool dark, high_contrast;
    double scale; /* multiplies text sizes and line widths; above 1 for large text and presentation mode */
    const char *font; /* font family; a static or interned string */
    DescantNotation notation;
} DescantStyle;

/* Returns the style of @theme with the default notation. */
DescantStyle descant_make_style(DescantTheme theme, double scale);

static inline DescantColor descant_multiply_alpha(DescantColor color, double opacity)
{
    color.alpha *= (float)opacity;
    return color;
}

/* Interpolates linearly: @from at @fraction 0, @to at 1. */
DescantColor descant_mix_colors(DescantColor from, DescantColor to, double fraction);
void descant_set_color(cairo_t *cr, DescantColor color);
/* Sets @color, round joins and caps, and a line width of @width times the style's scale. */
void descant_set_stroke(cairo_t *cr, const DescantStyle *style, DescantColor color, double width);

/* Shapes. Straight edges snap to integer pixels, which avoids antialiasing and uses Cairo's fastest path. */

DescantRect descant_inset_rect(DescantRect area, double left, double top, double right, double bottom);
void descant_fill_rect(cairo_t *cr, DescantRect area, DescantColor color);
void descant_fill_rounded_rect(cairo_t *cr, DescantRect area, double radius, DescantColor color);
void descant_fill_circle(cairo_t *cr, double x, double y, double radius, DescantColor color);
/* One-pixel lines that span @area. */
void descant_draw_vertical_line(cairo_t *cr, DescantRect area, double x, DescantColor color);
void descant_draw_horizontal_line(cairo_t *cr, DescantRect area, double y, DescantColor color);
/* The clip applies until the caller's cairo_restore(). */
void descant_clip_rect(cairo_t *cr, DescantRect area);

/* Text is never parsed as markup. Sizes are multiplied by the style's scale. */

constexpr double DESCANT_TEXT_SMALL = 12.0;
constexpr double DESCANT_TEXT_BODY = 14.5;
constexpr double DESCANT_TEXT_TITLE = 20.0;

/* The anchor of the text at (x, y). The default is the left edge, centered vertically. */
typedef enum : unsigned {
    DESCANT_TEXT_LEFT = 0,
    DESCANT_TEXT_CENTER = 1 << 0,
    DESCANT_TEXT_RIGHT = 1 << 1,
    DESCANT_TEXT_TOP = 1 << 2,
    DESCANT_TEXT_BOTTOM = 1 << 3,
    DESCANT_TEXT_BASELINE = 1 << 4,
    DESCANT_TEXT_BOLD = 1 << 5,
} DescantTextFlags;

/* Draws one line with a cached layout. Returns its width. */
double descant_draw_text(cairo_t *cr, const DescantStyle *style, double x, double y, double size,
                         DescantTextFlags flags, DescantColor color, const char *text);
double descant_measure_text_width(const DescantStyle *style, double size, DescantTextFlags flags,
                                  const char *text);

/* Wraps @text to the width of @area, top-aligned, and ellipsizes it beyond the height of @area (0 for no
 * limit). @cr: (nullable): nullptr only measures. Returns the text height. */
double descant_draw_paragraph(cairo_t *cr, const DescantStyle *style, DescantRect area, double size,
                              DescantTextFlags flags, DescantColor color, const char *text);

/* Draws @text in the label color, centered in an empty plot. */
void descant_plot_message(cairo_t *cr, const DescantStyle *style, DescantRect area, const char *text);

/* Axes. Data, grid and labels use the same mapping. */

typedef struct {
    double low, high;
    bool logarithmic;
} DescantRange;

typedef struct {
    DescantRect area; /* the data area; labels are drawn outside it */
    DescantRange x, y;
} DescantAxes;

/* Reserves margins in @area for labels on the left and at the bottom. */
DescantAxes descant_make_axes(const DescantStyle *style, DescantRect area, DescantRange x, DescantRange y);

double descant_axes_value_to_x(const DescantAxes *axes, double value);
double descant_axes_value_to_y(const DescantAxes *axes, double value);
double descant_axes_x_to_value(const DescantAxes *axes, double x);
double descant_axes_y_to_value(const DescantAxes *axes, double y);

typedef enum {
    DESCANT_LABELS_NUMBER,
    DESCANT_LABELS_SIGNED,  /* +20 */
    DESCANT_LABELS_PERCENT, /* 0.2 is formatted as 20 % */
    DESCANT_LABELS_HZ,      /* 500, 2k */
    DESCANT_LABELS_TIME,    /* 90 is formatted as 1:30 */
} DescantLabelFormat;

/* Draws grid lines at round values, spaced so that their labels fit. @unit (nullable) is appended to the
 * last label. */
void descant_plot_x_axis(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                         DescantLabelFormat label_format, const char *unit);
void descant_plot_y_axis(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                         DescantLabelFormat label_format, const char *unit);

/* For a y axis of tuned MIDI pitch: draws a shaded lane for each note of the key, labeled on the left. */
void descant_plot_note_lanes(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes);

/* A short formatted string, such as "1:05" or "1:02:03". */
typedef struct {
    char text[32];
} DescantLabel;
DescantLabel descant_format_time_label(double seconds);

/* Replaces invalid UTF-8 and Unicode noncharacters, which cairo rejects, with U+FFFD.
 * Returns: (transfer full) */
[[nodiscard]] char *descant_make_drawable_text(const char *text);
