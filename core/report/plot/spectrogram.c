#include "report/plot/spectrogram.h"

#include <glib/gi18n.h>

#include "report/plot/annotation.h"

constexpr int COLUMN_COUNT = DESCANT_SPECTROGRAM_COLUMNS;
constexpr int ROW_COUNT = DESCANT_SPECTRUM_POINTS;
constexpr double DB_PER_INTENSITY_STEP = -DESCANT_PLOT_FLOOR_DB / 255;

bool descant_spectrogram_add_column(DescantSpectrogram *spectrogram, const DescantSpectrum *spectrum)
{
    g_return_val_if_fail(spectrogram != nullptr && spectrum != nullptr, false);
    guint8 nonzero_bits = 0;
    for (int row = 0; row < ROW_COUNT; row++) {
        const double intensity = (spectrum->level_db[row] - DESCANT_PLOT_FLOOR_DB) / DB_PER_INTENSITY_STEP;
        nonzero_bits |= spectrogram->intensities[row][spectrogram->next_column] =
            (guint8)CLAMP(intensity, 0, 255);
    }
    spectrogram->next_column = (spectrogram->next_column + 1) % COLUMN_COUNT;
    const bool changed = nonzero_bits || spectrogram->remaining_active_columns > 0;
    spectrogram->remaining_active_columns =
        nonzero_bits ? COLUMN_COUNT : MAX(spectrogram->remaining_active_columns - 1, 0);
    return changed;
}

DescantAxes descant_compute_spectrogram_axes(const DescantStyle *style, DescantRect area)
{
    return descant_make_axes(
        style, area,
        (DescantRange){-descant_frame_index_to_seconds(COLUMN_COUNT * DESCANT_SPECTRUM_STEP_FRAMES), 0,
                       false},
        (DescantRange){DESCANT_SPECTRUM_LOW_HZ, DESCANT_SPECTRUM_HIGH_HZ, true});
}

void descant_plot_spectrogram_background(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes)
{
    descant_plot_x_axis(cr, style, axes, DESCANT_LABELS_NUMBER, _("s"));
    descant_plot_y_axis(cr, style, axes, DESCANT_LABELS_HZ, _("Hz"));
}

/* Lightness diverges monotonically from the background's, so the image is legible in grayscale. */
static void make_palette(const DescantStyle *style, guint32 *palette)
{
    static const DescantColor ramps[2][4] = {
        {{0.84f, 0.91f, 0.98f, 1},
         {0.36f, 0.61f, 0.90f, 1},
         {0.16f, 0.22f, 0.62f, 1},
         {0.10f, 0.02f, 0.20f, 1}},
        {{0.13f, 0.18f, 0.36f, 1},
         {0.18f, 0.46f, 0.80f, 1},
         {0.50f, 0.86f, 0.90f, 1},
         {1.00f, 1.00f, 0.85f, 1}},
    };
    constexpr double min_intensity = 25;
    constexpr double max_intensity = 205;
    const DescantColor *ramp = ramps[style->dark];
    for (int intensity = 0; intensity < 256; intensity++) {
        const double position =
            4 * CLAMP((intensity - min_intensity) / (max_intensity - min_intensity), 0, 0.9999);
        const int step = (int)position;
        const DescantColor c =
            descant_mix_colors(step ? ramp[step - 1] : style->background, ramp[step], position - step);
        palette[intensity] = 0xff000000 | (guint32)(255 * c.red) << 16 | (guint32)(255 * c.green) << 8 |
                             (guint32)(255 * c.blue);
    }
}

/* Each pixel row is the maximum of the spectrum points it covers, so that downsampling drops no harmonic.
 * Returns: (transfer full) */
static cairo_surface_t *render_image(const DescantStyle *style, const DescantSpectrogram *spectrogram,
                                     int height)
{
    guint32 palette[256];
    make_palette(style, palette);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, COLUMN_COUNT, height);
    guint32 *pixel = (guint32 *)(void *)cairo_image_surface_get_data(image);
    for (int y = height - 1; y >= 0; y--) {
        guint8 intensities[COLUMN_COUNT] = {};
        for (int row = y * ROW_COUNT / height; row < (y + 1) * ROW_COUNT / height; row++)
            for (int x = 0; x < COLUMN_COUNT; x++)
                intensities[x] = MAX(intensities[x], spectrogram->intensities[row][x]);
        for (int x = spectrogram->next_column; x < COLUMN_COUNT; x++)
            *pixel++ = palette[intensities[x]];
        for (int x = 0; x < spectrogram->next_column; x++)
            *pixel++ = palette[intensities[x]];
    }
    cairo_surface_mark_dirty(image);
    return image;
}

void descant_plot_spectrogram(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                              const DescantSpectrogram *spectrogram, const DescantPrediction *prediction)
{
    g_return_if_fail(style != nullptr && axes != nullptr);
    const DescantRect area = axes->area;
    const int height = CLAMP((int)area.height, 1, ROW_COUNT);
    cairo_surface_t *image = render_image(style, spectrogram, height);
    cairo_save(cr);
    descant_clip_rect(cr, area);
    cairo_translate(cr, area.x, area.y);
    cairo_scale(cr, area.width / COLUMN_COUNT, area.height / height);
    cairo_set_source_surface(cr, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_BILINEAR);
    cairo_pattern_set_extend(cairo_get_source(cr), CAIRO_EXTEND_PAD);
    cairo_paint(cr);
    cairo_restore(cr);
    cairo_surface_destroy(image);

    const double s = style->scale;
    for (guint i = 0; prediction && i < prediction->marker_count; i++)
        descant_fill_rect(cr,
                          (DescantRect){area.x + area.width + 2 * s,
                                        descant_axes_value_to_y(axes, prediction->markers[i].hz) - s, 8 * s,
                                        2 * s},
                          style->series[3]);
}

void descant_plot_spectrogram_readout(cairo_t *cr, const DescantStyle *style, const DescantAxes *axes,
                                      const DescantSpectrogram *spectrogram, double x, double y)
{
    g_return_if_fail(style != nullptr && axes != nullptr && spectrogram != nullptr);
    const double hz = descant_axes_y_to_value(axes, y), x_fraction = (x - axes->area.x) / axes->area.width;
    if (x_fraction < 0 || x_fraction >= 1 || hz < DESCANT_SPECTRUM_LOW_HZ || hz > DESCANT_SPECTRUM_HIGH_HZ)
        return;
    const long row = lround(descant_spectrum_hz_to_position(hz) * (ROW_COUNT - 1));
    const guint8 intensity =
        spectrogram
            ->intensities[row][(spectrogram->next_column + (int)(x_fraction * COLUMN_COUNT)) % COLUMN_COUNT];
    g_autofree char *text = descant_format_frequency_readout(
        &style->notation, hz, DESCANT_PLOT_FLOOR_DB + intensity * DB_PER_INTENSITY_STEP);
    descant_draw_horizontal_line(cr, axes->area, y, style->label_color);
    descant_plot_readout(cr, style, axes->area, x, y, text);
}
