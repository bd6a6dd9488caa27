/* The widget that hosts a Cairo view. It supplies the style and has a transparent background. Size it with
 * width-request, height-request and the expand properties; the CSS class "plot" adds a rounded background.
 * Redraw with gtk_widget_queue_draw(), a no-op while the widget is unmapped. */
#pragma once

#include <adwaita.h>

#include "report/plot/style.h"
#include "ui/services/settings.h"

#define DESCANT_TYPE_CANVAS (descant_canvas_get_type())
G_DECLARE_FINAL_TYPE(DescantCanvas, descant_canvas, DESCANT, CANVAS, GtkWidget)

/* The layout must depend only on @area and @style: presentation mode and export pass different values. */
typedef void (*DescantDrawFunc)(cairo_t *cr, const DescantStyle *style, DescantRect area, void *data);
typedef void (*DescantHoverFunc)(cairo_t *cr, const DescantStyle *style, DescantRect area, double x, double y,
                                 void *data);

typedef struct {
    const char *name; /* translated; for screen readers, presentation and export */
    DescantDrawFunc draw;
    /* (nullable): the static layer under @draw. Cached as an image until the size or the style changes, or
     * until descant_canvas_invalidate_background(). */
    DescantDrawFunc background;
    /* (nullable): the top layer, drawn while the pointer is over the view. Makes the view focusable; Shift
     * with the arrow keys emulates pointer motion. */
    DescantHoverFunc hover;
    void *data;
    bool presentable; /* available for presentation and export; false for views such as level meters */
} DescantView;

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_canvas_new(DescantSettings *settings, const DescantView *view);
/* For a canvas from a template, whose owner calls g_type_ensure(DESCANT_TYPE_CANVAS). Copies @view. */
void descant_canvas_set_view(DescantCanvas *self, DescantSettings *settings, const DescantView *view);

void descant_canvas_invalidate_background(DescantCanvas *self);

/* For a view with a fixed aspect ratio: requests at least @width by @height, scaled by the text size, and
 * preserves the ratio at larger widths. */
void descant_canvas_set_design_size(DescantCanvas *self, double width, double height);

/* Sets the text equivalent of the view for screen readers. A no-op if the text is unchanged. */
void descant_canvas_set_accessible_value(DescantCanvas *self, const char *accessible_value);
/* Returns: (transfer none) */
const char *descant_canvas_get_accessible_value(DescantCanvas *self);
const char *descant_canvas_get_name(DescantCanvas *self);

/* The on-screen style and area, for hit testing. */
DescantStyle descant_canvas_get_style(DescantCanvas *self);
DescantRect descant_canvas_get_area(DescantCanvas *self);

/* Draws the view on any surface, using @style with the user's notation. */
void descant_canvas_draw_view(DescantCanvas *self, cairo_t *cr, const DescantStyle *style, DescantRect area);

/* Lists the mapped presentable canvases under @root, by descending area.
 * Returns: (transfer container) (element-type DescantCanvas) */
GPtrArray *descant_canvas_list_presentable(GtkWidget *root);

/* For presentation mode: draws the view of @mirror_source (nullable) enlarged, and suppresses drawing in
 * the window's other canvases. Emits `mirror-source-changed` when the name or accessible value of
 * @mirror_source may have changed. */
void descant_canvas_set_mirror_source(DescantCanvas *self, DescantCanvas *mirror_source);

/* Cumulative CPU time, including rasterization, and draw count of all canvases. */
typedef struct {
    double cpu_time_s;
    guint64 draw_count;
} DescantDrawStatistics;
DescantDrawStatistics descant_canvas_get_draw_statistics(void);
