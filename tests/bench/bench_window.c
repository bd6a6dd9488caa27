/* Benchmarks the window: time to first frame, draw time on every page, redraws while idle or hidden, and
 * memory. Usage: tests/on-virtual-screen bench-window [SECONDS_PER_SCENARIO] */
#include <stdio.h>
#include <time.h>

#include "audio/synth_source.h"
#include "tests/support/microphone.h"
#include "tests/ui/support/ui_driver.h"

#define START_TIME_VARIABLE "DESCANT_BENCH_STARTED_AT_US"

static double scenario_s = 8;

typedef struct {
    double total_draw_s;
    GArray *frame_times_ms;
} FrameTimings;

static double get_cpu_time_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void on_after_paint(FrameTimings *timings)
{
    const double total_draw_s = descant_canvas_get_draw_statistics().cpu_time_s;
    if (total_draw_s > timings->total_draw_s)
        g_array_append_vals(timings->frame_times_ms, &(double){1000 * (total_draw_s - timings->total_draw_s)},
                            1);
    timings->total_draw_s = total_draw_s;
}

/* Runs in a separate process, so that the time includes dynamic linking. */
static void report_first_frame_time(void)
{
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    test_wait_until(descant_canvas_get_draw_statistics().draw_count > 0);
    gdk_display_sync(gdk_display_get_default());
    const gint64 started_us = g_ascii_strtoll(g_getenv(START_TIME_VARIABLE), nullptr, 10);
    g_print("First frame: %.2f s after the start, %.2f s of processor time\n",
            1e-6 * (double)(g_get_monotonic_time() - started_us), get_cpu_time_s());
}

static void measure_startup(void)
{
    for (int i = 0; i < 3; i++) {
        g_autofree char *environment_entry =
            g_strdup_printf(START_TIME_VARIABLE "=%" G_GINT64_FORMAT, g_get_monotonic_time());
        g_autofree char *program = g_file_read_link("/proc/self/exe", nullptr);
        g_auto(TestProcessResult) run =
            test_run_process((const char *const[]){"env", environment_entry, program, nullptr});
        const char *line = strstr(run.out, "First frame");
        g_assert_nonnull(line);
        g_print("%.*s\n", (int)strcspn(line, "\n"), line);
    }
}

static void measure_scenario(TestWindow *window, const char *title)
{
    test_run_main_loop(1);
    g_autoptr(GArray) frame_times_ms = g_array_new(FALSE, FALSE, sizeof(double));
    FrameTimings timings = {descant_canvas_get_draw_statistics().cpu_time_s, frame_times_ms};
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
    const gulong handler =
        g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(on_after_paint), &timings);
    const double start_cpu_s = get_cpu_time_s();
    test_run_main_loop(scenario_s);
    g_signal_handler_disconnect(clock, handler);
    g_print("%-26s %6u %9.2f %9.2f %7.1f %% %5.0f MB\n", title, frame_times_ms->len,
            test_compute_percentile(frame_times_ms, 50), test_compute_percentile(frame_times_ms, 99),
            100 * (get_cpu_time_s() - start_cpu_s) / scenario_s, test_get_resident_mb());
}

static void measure_scenarios(void)
{
    static const struct {
        const char *title, *keys[4];
    } scenarios[] = {
        {"Live", {nullptr}},
        {"Live, details, reference", {"d", "p"}},
        {"Live, spectrogram", {"d", "p", "s"}},
        {"Presentation", {"s", "F11"}},
        {"Practice, an exercise", {"F11", "alt+2", "alt+Down", "space"}},
        {"Choir", {"Escape", "alt+3"}},
        {"Library", {"alt+4"}},
        {"Live, frozen", {"alt+1", "space"}},
    };
    g_autoptr(TestMicrophone) microphone = test_microphone_start(DESCANT_RATE_HZ, 1);
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    const DescantVoice voice = descant_get_demo_voice();
    g_autoptr(DescantSynthControl) control = descant_synth_control_new(&voice);
    g_autoptr(DescantSource) scale = descant_synth_source_new_scale(control);
    const size_t scenario_count = G_N_ELEMENTS(scenarios);
    GArray *samples = descant_source_read_all(scale, (scenario_s + 2) * (double)(scenario_count + 2));
    test_microphone_play_samples(microphone, samples);
    g_array_unref(samples);

    g_print("%-26s %6s %9s %9s %9s %8s\n", "", "frames", "median ms", "99 % ms", "of a core", "memory");
    for (size_t i = 0; i < scenario_count; i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(scenarios[i].keys) && scenarios[i].keys[k]; k++)
            test_press_keys(window, scenarios[i].keys[k]);
        measure_scenario(window, scenarios[i].title);
    }
    test_press_keys(window, "space");
    gtk_widget_hide(GTK_WIDGET(window));
    measure_scenario(window, "Hidden");
    gtk_widget_show(GTK_WIDGET(window));
    g_autoptr(GArray) last_note = descant_synthesize_note(&voice, 0.5, 1);
    test_microphone_play_samples(microphone, last_note);
    test_run_main_loop(3);
    measure_scenario(window, "Live, in silence");
}

int main(int argc, char **argv)
{
    test_ui_init(&argc, &argv);
    scenario_s = argc > 1 ? g_ascii_strtod(argv[1], nullptr) : scenario_s;
    if (g_getenv(START_TIME_VARIABLE)) {
        g_test_add_func("/first-frame", report_first_frame_time);
    } else {
        g_test_add_func("/first-frames", measure_startup);
        g_test_add_func("/scenarios", measure_scenarios);
    }
    return g_test_run();
}
