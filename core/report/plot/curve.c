#include "report/plot/curve.h"

/* Coverage of each device pixel, which Cairo uses as a mask to paint the color in one pass. */
typedef struct {
    guint8 *pixels;
    int width, height, stride;
    float left, top, scale; /* origin in user space; device pixels per user unit */
} Mask;

static DescantPoint user_to_mask(const Mask *mask, DescantPoint point)
{
    /* Coverage is sampled at pixel centers. */
    return (DescantPoint){(point.x - mask->left) * mask->scale - 0.5f,
                          (point.y - mask->top) * mask->scale - 0.5f};
}

static int clamp_to_int(float value, int low, int high)
{
    return value <= (float)low ? low : value >= (float)high ? high : (int)value;
}

static void rasterize_segment(const Mask *mask, DescantPoint from, DescantPoint to, float radius)
{
    const float outer_radius = radius + 0.5f, dx = to.x - from.x, dy = to.y - from.y;
    const float inverse_squared_length = 1 / (dx * dx + dy * dy + 1e-6f);
    const int left = clamp_to_int(MIN(from.x, to.x) - outer_radius + 1, 0, mask->width);
    const int right = clamp_to_int(MAX(from.x, to.x) + outer_radius + 1, 0, mask->width);
    const int top = clamp_to_int(MIN(from.y, to.y) - outer_radius + 1, 0, mask->height);
    const int bottom = clamp_to_int(MAX(from.y, to.y) + outer_radius + 1, 0, mask->height);
    for (int y = top; y < bottom; y++) {
        guint8 *row = mask->pixels + (size_t)y * mask->stride;
        for (int x = left; x < right; x++) {
            const float px = (float)x - from.x, py = (float)y - from.y;
            const float projection = CLAMP((px * dx + py * dy) * inverse_squared_length, 0, 1);
            const float ex = px - projection * dx, ey = py - projection * dy;
            const float coverage = CLAMP(outer_radius - sqrtf(ex * ex + ey * ey), 0, 1);
            row[x] = MAX(row[x], (guint8)(255 * coverage));
        }
    }
}

static void rasterize_fill(const Mask *mask, const DescantPoint *points, size_t point_count, guint8 coverage)
{
    g_autofree gint16 *fill_start_y = g_new(gint16, mask->width);
    size_t i = 0;
    for (int x = 0; x < mask->width; x++) {
        while (i + 2 < point_count && user_to_mask(mask, points[i + 1]).x < (float)x)
            i++;
        const DescantPoint from = user_to_mask(mask, points[i]), to = user_to_mask(mask, points[i + 1]);
        const float fraction = ((float)x - from.x) / (to.x - from.x);
        const float y =
            fraction >= 0 && fraction <= 1 ? from.y + fraction * (to.y - from.y) : (float)mask->height;
        fill_start_y[x] = (gint16)clamp_to_int(y + 0.5f, 0, mask->height);
    }
    const int width = mask->width;
    for (int y = 0; y < mask->height; y++) {
        guint8 *row = mask->pixels + (size_t)y * mask->stride;
#pragma omp simd
        for (int x = 0; x < width; x++)
            row[x] = (gint16)y >= fill_start_y[x] ? coverage : 0;
    }
}

/* Returns the curve's bounding box, clipped to @area and rounded to integer user units. */
static DescantRect compute_bounds(DescantRect area, const DescantPoint *points, size_t point_count,
                                  double margin, bool shaded)
{
    float left = INFINITY, right = -INFINITY, top = INFINITY, bottom = shaded ? INFINITY : -INFINITY;
    for (size_t i = 0; i < point_count; i++) {
        if (isnan(points[i].y))
            continue;
        left = MIN(left, points[i].x);
        right = MAX(right, points[i].x);
        top = MIN(top, points[i].y);
        bottom = MAX(bottom, points[i].y);
    }
    const double x = round(fmax(left - margin, area.x)), y = round(fmax(top - margin, area.y));
    return (DescantRect){x, y, round(fmin(right + margin, area.x + area.width)) - x,
                         round(fmin(bottom + margin, area.y + area.height)) - y};
}

static void paint_pixels(cairo_t *cr, DescantRect area, const DescantPoint *points, size_t point_count,
                         double opacity)
{
    const double line_width = cairo_get_line_width(cr);
    const DescantRect bounds = compute_bounds(area, points, point_count, line_width / 2 + 2, opacity > 0);
    if (!(bounds.width >= 1 && bounds.height >= 1))
        return;
    double scale, unused;
    cairo_surface_get_device_scale(cairo_get_target(cr), &scale, &unused);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_A8, (int)(bounds.width * scale),
                                                        (int)(bounds.height * scale));
    const Mask mask = {cairo_image_surface_get_data(image),
                       cairo_image_surface_get_width(image),
                       cairo_image_surface_get_height(image),
                       cairo_image_surface_get_stride(image),
                       (float)bounds.x,
                       (float)bounds.y,
                       (float)scale};
    if (opacity > 0)
        rasterize_fill(&mask, points, point_count, (guint8)(255 * opacity));
    for (size_t i = 1; i < point_count; i++)
        if (!isnan(points[i - 1].y) && !isnan(points[i].y))
            rasterize_segment(&mask, user_to_mask(&mask, points[i - 1]), user_to_mask(&mask, points[i]),
                              (float)(line_width * scale / 2));
    cairo_surface_mark_dirty(image);
    cairo_surface_set_device_scale(image, scale, scale);
    cairo_mask_surface(cr, image, bounds.x, bounds.y);
    cairo_surface_destroy(image);
}

static void add_path(cairo_t *cr, const DescantPoint *points, size_t point_count)
{
    cairo_new_path(cr);
    for (size_t i = 0; i < point_count; i++) {
        if (isnan(points[i].y))
            cairo_new_sub_path(cr);
        else
            cairo_line_to(cr, points[i].x, points[i].y);
    }
}

static bool is_unscaled_image_surface(cairo_t *cr)
{
    cairo_matrix_t matrix;
    cairo_get_matrix(cr, &matrix);
    return cairo_surface_get_type(cairo_get_target(cr)) == CAIRO_SURFACE_TYPE_IMAGE && matrix.xx == 1 &&
           matrix.yy == 1 && matrix.xy == 0 && matrix.yx == 0;
}

void descant_plot_shaded_curve(cairo_t *cr, const DescantStyle *style, DescantRect area,
                               const DescantPoint *points, size_t point_count, DescantColor color,
                               double width, double opacity)
{
    if (point_count < 2)
        return;
    cairo_save(cr);
    descant_clip_rect(cr, area);
    descant_set_stroke(cr, style, color, width);
    if (is_unscaled_image_surface(cr)) {
        paint_pixels(cr, area, points, point_count, opacity);
    } else {
        add_path(cr, points, point_count);
        cairo_stroke_preserve(cr);
        if (opacity > 0) {
            cairo_line_to(cr, points[point_count - 1].x, area.y + area.height);
            cairo_line_to(cr, points[0].x, area.y + area.height);
            descant_set_color(cr, descant_multiply_alpha(color, opacity));
            cairo_fill(cr);
        }
        cairo_new_path(cr);
    }
    cairo_restore(cr);
}

void descant_plot_curve(cairo_t *cr, const DescantStyle *style, DescantRect area, const DescantPoint *points,
                        size_t point_count, DescantColor color, double width)
{
    descant_plot_shaded_curve(cr, style, area, points, point_count, color, width, 0);
}
