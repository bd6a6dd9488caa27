/* Benchmarks the application window with 5,000 takes and with a one-hour take. Each step prints its wall
 * time and the CPU time of all threads. Usage: tests/on-virtual-screen bench-library */
#include <glib/gstdio.h>
#include <stdio.h>

#include "audio/decoder.h"
#include "library/index.h"
#include "library/take_writer.h"
#include "tests/support/history.h"
#include "tests/ui/support/ui_driver.h"

constexpr int TAKE_COUNT = 5000;
constexpr int FRAME_COUNT = 200;
constexpr int SEEK_COUNT = 20;

typedef struct {
    double wall_ms, cpu_ms;
} Timestamp;

static Timestamp get_timestamp(void)
{
    struct timespec cpu_time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu_time);
    return (Timestamp){1e-3 * (double)g_get_monotonic_time(),
                       1e3 * (double)cpu_time.tv_sec + 1e-6 * (double)cpu_time.tv_nsec};
}

static void print_timing(const char *label, Timestamp start, int iteration_count)
{
    const Timestamp end = get_timestamp();
    printf("# %-52s %7.1f ms, %7.1f ms CPU, %3.0f MB\n", label,
           (end.wall_ms - start.wall_ms) / iteration_count, (end.cpu_ms - start.cpu_ms) / iteration_count,
           test_get_resident_mb());
}

static void set_flag(bool *flag)
{
    *flag = true;
}

static void wait_for_frame(TestWindow *window)
{
    bool painted = false;
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
    const gulong handler = g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(set_flag), &painted);
    gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
    while (!painted)
        g_main_context_iteration(nullptr, TRUE);
    g_signal_handler_disconnect(clock, handler);
}

static void measure_loading(const char *label)
{
    const Timestamp start = get_timestamp();
    g_autoptr(DescantLibrary) library = test_library_open(nullptr);
    print_timing(label, start, 1);
    g_assert_cmpuint(test_count_takes(library), ==, TAKE_COUNT);
}

static void measure_scrolling(TestWindow *window, const char *label, double pixels)
{
    GtkAdjustment *adjustment = gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(test_find_id(window, "list")));
    const Timestamp start = get_timestamp();
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        gtk_adjustment_set_value(adjustment, gtk_adjustment_get_value(adjustment) + pixels);
        wait_for_frame(window);
    }
    print_timing(label, start, FRAME_COUNT);
}

static void benchmark_many_takes(void)
{
    DescantLibrary *library = test_library_open(nullptr);
    test_write_history(library, TAKE_COUNT, 3 * 365);
    g_autofree char *index_path =
        g_build_filename(test_get_take(library, 0)->directory, "..", DESCANT_INDEX_NAME, nullptr);
    g_object_unref(library);
    g_unlink(index_path);
    measure_loading("reading 5,000 takes, with no index");
    measure_loading("reading 5,000 takes");

    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    descant_library_flush(descant_profile_get_library(descant_window_get_services(window)->profile));
    test_run_main_loop(1);
    Timestamp start = get_timestamp();
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "library");
    wait_for_frame(window);
    print_timing("showing the Library page", start, 1);
    measure_scrolling(window, "a frame of scrolling by 20 px", 20);
    measure_scrolling(window, "a frame of scrolling by 1,000 px", 1000);

    start = get_timestamp();
    gtk_widget_activate_action(test_find_id(window, "list"), "library.toggle-view", nullptr);
    wait_for_frame(window);
    print_timing("showing three months of progress", start, 1);
    start = get_timestamp();
    gtk_drop_down_set_selected(GTK_DROP_DOWN(test_find_id(window, "period")), 3);
    wait_for_frame(window);
    print_timing("showing three years of progress", start, 1);
}

static void write_one_hour_take(DescantLibrary *library, bool finished)
{
    g_autoptr(GArray) scale = test_synthesize_scale();
    g_autoptr(DescantTake) take = descant_library_create_take(library, nullptr);
    g_autoptr(DescantTakeWriter) writer = descant_take_writer_open(take, nullptr);
    for (size_t sample_count = 0; sample_count < descant_seconds_to_samples(3600); sample_count += scale->len)
        g_assert_true(
            descant_take_writer_append(writer, descant_samples_get_data(scale), scale->len, nullptr));
    g_assert_true(!finished || descant_take_writer_finish(writer, nullptr, nullptr));
}

static void measure_decoder(const DescantTake *take)
{
    g_autofree char *path = descant_take_dup_audio_path(take);
    float block[DESCANT_RATE_HZ / 100];
    Timestamp start = get_timestamp();
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, nullptr);
    print_timing("opening its file", start, 1);
    start = get_timestamp();
    for (int i = 0; i < SEEK_COUNT; i++) {
        decoder->seek(decoder, g_test_rand_double_range(0, 3590));
        g_assert_cmpuint(decoder->read(decoder, block, G_N_ELEMENTS(block)), ==, G_N_ELEMENTS(block));
    }
    print_timing("a seek in its file", start, SEEK_COUNT);
}

static void wait_for_playback_position(const DescantServices *services, double position_s)
{
    while (descant_playback_get_status(services->playback)->position_s <= position_s)
        g_main_context_iteration(nullptr, TRUE);
}

static void benchmark_long_take(const void *finished)
{
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    const DescantServices *services = descant_window_get_services(window);
    DescantLibrary *library = descant_profile_get_library(services->profile);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "library");
    descant_library_flush(library);
    write_one_hour_take(library, finished != nullptr);
    test_run_main_loop(0.5);

    Timestamp start = get_timestamp();
    descant_library_refresh(library);
    while (test_count_takes(library) == 0)
        g_main_context_iteration(nullptr, TRUE);
    print_timing(finished ? "listing a take of an hour" : "recovering a take of an hour", start, 1);
    g_assert_cmpfloat(test_get_take(library, 0)->length_s, >, 3599);

    /* The following steps run concurrently with the take's metric and timeline computation. */
    measure_decoder(test_get_take(library, 0));
    wait_for_frame(window);
    start = get_timestamp();
    gtk_widget_activate_action(test_find_id(window, "play_button"), "take.play-live", nullptr);
    wait_for_playback_position(services, 0);
    print_timing("from Play to its first sound", start, 1);
    start = get_timestamp();
    for (int i = 1; i <= SEEK_COUNT; i++) {
        descant_playback_seek(services->playback, i * 3500.0 / SEEK_COUNT);
        wait_for_playback_position(services, i * 3500.0 / SEEK_COUNT);
    }
    print_timing("from a seek to its first sound", start, SEEK_COUNT);

    double peak_mb = 0;
    start = get_timestamp();
    for (; !test_get_take(library, 0)->has_metrics; test_run_main_loop(0.05))
        peak_mb = fmax(peak_mb, test_get_resident_mb());
    print_timing("until it has been measured", start, 1);
    printf("# peak resident memory: %.0f MB\n", peak_mb);
}

int main(int argc, char **argv)
{
    test_ui_init(&argc, &argv);
    g_test_add_func("/bench/many-takes", benchmark_many_takes);
    g_test_add_data_func("/bench/recovered-hour", nullptr, benchmark_long_take);
    g_test_add_data_func("/bench/hour", "finished", benchmark_long_take);
    return g_test_run();
}
