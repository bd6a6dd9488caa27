#include "analysis/pipeline/analyzer.h"
#include "report/plot/curve.h"
#include "report/plot/spectrogram.h"
#include "report/plot/spectrum_plot.h"
#include "tests/support/support.h"

constexpr int WIDTH = 800;
constexpr int HEIGHT = 400;

static const DescantRect canvas_area = {0, 0, WIDTH, HEIGHT};

static cairo_t *make_canvas(int scale)
{
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, WIDTH * scale, HEIGHT * scale);
    cairo_surface_set_device_scale(image, scale, scale);
    cairo_t *cr = cairo_create(image);
    cairo_surface_destroy(image);
    return cr;
}

static guint32 get_pixel(cairo_t *cr, int x, int y)
{
    cairo_surface_t *image = cairo_get_target(cr);
    cairo_surface_flush(image);
    return ((const guint32 *)(void *)cairo_image_surface_get_data(
        image))[y * cairo_image_surface_get_width(image) + x];
}

static void on_spectrum(void *output, const DescantSpectrum *spectrum)
{
    if (spectrum->time_s < 0.25)
        *(DescantSpectrum *)output = *spectrum;
}

/* Returns the spectrum of a sine of frequency @hz at -20 dB. */
static DescantSpectrum compute_sine_spectrum(double hz)
{
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(float));
    for (int i = 0; i < DESCANT_RATE_HZ / 2; i++)
        g_array_append_vals(samples,
                            &(float){(float)(0.1 * G_SQRT2 * sin(2 * G_PI * hz * i / DESCANT_RATE_HZ))}, 1);
    DescantSpectrum spectrum;
    descant_analyze_samples(
        samples, &(DescantAnalyzerOptions){DESCANT_STAGE_SPECTRUM, 1,
                                           .sink = {.on_spectrum = on_spectrum, .data = &spectrum}});
    return spectrum;
}

static void test_tone_is_drawn_at_axis_position(const void *data)
{
    const double hz = GPOINTER_TO_INT(data);
    const DescantStyle style = descant_make_style(DESCANT_THEME_DARK, 1);
    const DescantSpectrum spectrum = compute_sine_spectrum(hz);
    cairo_t *cr = make_canvas(1);
    DescantAxes axes = descant_compute_spectrum_axes(&style, canvas_area);
    descant_plot_spectrum_curve(cr, &style, &axes, &spectrum, style.text_color, 0);
    int peak_index = 0;
    while (get_pixel(cr, peak_index % WIDTH, peak_index / WIDTH) >> 24 < 100)
        peak_index++;
    const div_t peak_position = div(peak_index, WIDTH);
    g_assert_cmpfloat_with_epsilon(peak_position.rem, descant_axes_value_to_x(&axes, hz), 2.5);
    g_assert_cmpfloat_with_epsilon(peak_position.quot, descant_axes_value_to_y(&axes, -20), 2.5);

    g_autofree DescantSpectrogram *spectrogram = g_new0(DescantSpectrogram, 1);
    for (int i = 0; i < 10; i++)
        descant_spectrogram_add_column(spectrogram, &spectrum);
    axes = descant_compute_spectrogram_axes(&style, canvas_area);
    descant_plot_spectrogram(cr, &style, &axes, spectrogram, nullptr);
    const int recent_x = (int)descant_axes_value_to_x(&axes, -0.1),
              earlier_x = (int)descant_axes_value_to_x(&axes, -0.3);
    int brightest_y = 0;
    for (int y = 0; y < HEIGHT; y++)
        brightest_y = get_pixel(cr, recent_x, y) > get_pixel(cr, recent_x, brightest_y) ? y : brightest_y;
    g_assert_cmpfloat_with_epsilon(brightest_y, descant_axes_value_to_y(&axes, hz), 2.5);
    g_assert_cmphex(get_pixel(cr, earlier_x, brightest_y), <, 0xff202020);
    cairo_destroy(cr);
}

static void test_curves_match_cairo(const void *data)
{
    const int scale = GPOINTER_TO_INT(data);
    const DescantStyle style = descant_make_style(DESCANT_THEME_LIGHT, 1);
    DescantPoint points[300];
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++)
        points[i] =
            (DescantPoint){3.0f * (float)i - 20, i % 70 == 35 ? NAN : 200 + 230 * sinf(0.1f * (float)i)};
    cairo_t *actual = make_canvas(scale), *expected = make_canvas(scale);
    /* Any non-identity scale selects Cairo's own stroking. */
    cairo_scale(expected, 1 + 1e-9, 1);
    descant_plot_curve(actual, &style, descant_inset_rect(canvas_area, 9, 9, 9, 9), points,
                       G_N_ELEMENTS(points), style.text_color, 3);
    descant_plot_curve(expected, &style, descant_inset_rect(canvas_area, 9, 9, 9, 9), points,
                       G_N_ELEMENTS(points), style.text_color, 3);
    double total_alpha = 0, difference = 0;
    for (int y = 0; y < HEIGHT * scale; y++)
        for (int x = 0; x < WIDTH * scale; x++) {
            total_alpha += get_pixel(expected, x, y) >> 24;
            difference += abs((int)(get_pixel(actual, x, y) >> 24) - (int)(get_pixel(expected, x, y) >> 24));
        }
    g_assert_cmpfloat(difference, <, 0.03 * total_alpha);
    cairo_destroy(actual);
    cairo_destroy(expected);
}

static double compute_luminance(DescantColor color)
{
    const double weights[] = {0.2126, 0.7152, 0.0722}, channels[] = {color.red, color.green, color.blue};
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += weights[i] *
               (channels[i] <= 0.04045 ? channels[i] / 12.92 : pow((channels[i] + 0.055) / 1.055, 2.4));
    return sum;
}

/* Uses the WCAG 2 contrast ratio. */
static void test_colors_meet_contrast_ratio(void)
{
    for (DescantTheme theme = 0; theme <= DESCANT_THEME_PRINT; theme++) {
        const DescantStyle style = descant_make_style(theme, 1);
        DescantColor colors[DESCANT_SERIES_COUNT + 4] = {style.label_color, style.success_color,
                                                         style.warning_color, style.error_color};
        memcpy(colors + 4, style.series, sizeof style.series);
        for (size_t i = 0; i < G_N_ELEMENTS(colors); i++) {
            const double ratio =
                (compute_luminance(colors[i]) + 0.05) / (compute_luminance(style.background) + 0.05);
            g_assert_cmpfloat(fmax(ratio, 1 / ratio), >=, style.high_contrast ? 6.5 : 4.5);
        }
    }
}

static void test_marker_dots_lie_on_harmonics(void)
{
    const DescantVoice voice = descant_voice_get_default(440);
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 0.5, 1);
    DescantSpectrum spectrum;
    descant_analyze_samples(
        samples, &(DescantAnalyzerOptions){DESCANT_STAGE_SPECTRUM, 1,
                                           .sink = {.on_spectrum = on_spectrum, .data = &spectrum}});
    const DescantPrediction prediction = {DESCANT_PREDICTION_SINGER, .marker_count = 4,
                                          .markers = {{.hz = 250}, {.hz = 700}, {.hz = 800}, {.hz = 2750}}};
    DescantMarkerPlot plot = {.prediction = &prediction, .spectrum = &spectrum, .f0_hz = 440};
    const double expected_hz[] = {0, 0, 880, 2640};
    for (guint i = 0; i < prediction.marker_count; i++) {
        const DescantMarkerDot dot = descant_locate_marker_dot(&plot, i);
        g_assert_cmpint(isnan(dot.level_db) != 0, ==, expected_hz[i] == 0);
        if (expected_hz[i] == 0)
            continue;
        g_assert_cmpfloat_with_epsilon(dot.hz / expected_hz[i], 1, 0.01);
        const long point = lround(descant_spectrum_hz_to_position(dot.hz) * (DESCANT_SPECTRUM_POINTS - 1));
        g_assert_cmpfloat(dot.level_db, ==, spectrum.level_db[point]);
    }
    plot.f0_hz = 0;
    g_assert_true(isnan(descant_locate_marker_dot(&plot, 2).level_db));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/live-plots/500-hz", GINT_TO_POINTER(500), test_tone_is_drawn_at_axis_position);
    g_test_add_data_func("/live-plots/5-khz", GINT_TO_POINTER(5000), test_tone_is_drawn_at_axis_position);
    g_test_add_data_func("/live-plots/curve", GINT_TO_POINTER(1), test_curves_match_cairo);
    g_test_add_data_func("/live-plots/curve-at-2x", GINT_TO_POINTER(2), test_curves_match_cairo);
    g_test_add_func("/live-plots/contrast", test_colors_meet_contrast_ratio);
    g_test_add_func("/live-plots/marker-dots", test_marker_dots_lie_on_harmonics);
    return g_test_run();
}
