#include "tests/support/call_response.h"
#include "tests/ui/support/ui_driver.h"
#include "ui/widgets/seek_input.h"

static const DescantSpan *const phrases = test_call_response_phrases;
constexpr double tolerance_s = 1;

/* Returns: (transfer full): the file's path. */
static char *save_call_response(void)
{
    g_autoptr(GArray) samples = test_call_response_new(57);
    return test_save_audio("lesson.wav", samples);
}

static const DescantServices *open_file_paused(TestWindow *window, const char *path)
{
    const DescantServices *services = descant_window_get_services(window);
    descant_playback_open_file(services->playback, path, nullptr);
    test_wait_until(descant_playback_get_status(services->playback)->state == DESCANT_LIVE_PLAYING);
    descant_playback_set_paused(services->playback, true);
    descant_playback_seek(services->playback, 0);
    return services;
}

static bool is_at_position(const DescantServices *services, double time_s)
{
    return fabs(descant_playback_get_status(services->playback)->position_s - time_s) < tolerance_s;
}

static bool is_looping_span(const DescantServices *services, DescantSpan span)
{
    const DescantSpan loop = descant_playback_get_loop(services->playback);
    return fabs(loop.start_s - span.start_s) < tolerance_s && fabs(loop.end_s - span.end_s) < tolerance_s;
}

static void test_keyboard_navigation(void)
{
    g_autoptr(TestWindow) window = test_window_open(720, 600);
    g_autofree char *path = save_call_response();
    const DescantServices *services = open_file_paused(window, path);
    test_wait_until(test_canvas_contains_text(window, "Timeline", "3 sung stretches"));

    test_press_keys(window, "ctrl+Right");
    test_wait_until(is_at_position(services, phrases[0].start_s));
    test_press_keys(window, "ctrl+Right");
    test_wait_until(is_at_position(services, phrases[1].start_s));
    test_press_keys(window, "ctrl+l");
    test_wait_until(is_looping_span(services, phrases[1]));
    g_assert_true(test_canvas_contains_text(window, "Timeline", "Looping from 0:1"));
    test_press_keys(window, "ctrl+Left");
    test_wait_until(is_looping_span(services, phrases[0]) && is_at_position(services, phrases[0].start_s));
    test_press_keys(window, "ctrl+l");
    test_wait_until(is_looping_span(services, (DescantSpan){0, 0}));

    gtk_widget_grab_focus(GTK_WIDGET(test_find_canvas(window, "Timeline")));
    test_press_keys(window, "Home");
    test_wait_until(is_at_position(services, 0));
    test_press_keys(window, "Right");
    test_wait_until(is_at_position(services, TEST_CALL_RESPONSE_S / 10));
    for (int i = 0; i < 4; i++)
        test_press_keys(window, "shift+Right");
    test_wait_until(
        is_looping_span(services, (DescantSpan){TEST_CALL_RESPONSE_S / 10, TEST_CALL_RESPONSE_S / 10 + 2}));
}

/* Moves the X11 pointer to @time_s on the seek bar, then runs the xdotool @commands. */
static void move_pointer(TestWindow *window, double time_s, const char *commands)
{
    DescantCanvas *seek_bar = test_find_canvas(window, "Timeline");
    const DescantAxes axes = descant_seek_input_get_axes(seek_bar);
    double x, y, left, top;
    gtk_widget_translate_coordinates(GTK_WIDGET(seek_bar), GTK_WIDGET(window),
                                     descant_axes_value_to_x(&axes, time_s), 20, &x, &y);
    gtk_native_get_surface_transform(GTK_NATIVE(window), &left, &top);
    g_autofree char *command_line =
        g_strdup_printf("xdotool mousemove %.0f %.0f %s", x + left, y + top, commands);
    g_auto(GStrv) argv = g_strsplit(command_line, " ", -1);
    g_auto(TestProcessResult) run = test_run_process((const char *const *)argv);
    g_assert_cmpint(run.status, ==, 0);
    test_run_main_loop(0.05);
}

static void test_pointer_input(void)
{
    g_autoptr(TestWindow) window = test_window_open(1000, 600);
    g_autofree char *path = save_call_response();
    const DescantServices *services = open_file_paused(window, path);
    test_wait_until(test_canvas_contains_text(window, "Timeline", "3 sung stretches"));
    test_run_main_loop(0.2);

    move_pointer(window, 12, "mousedown 1");
    test_wait_until(is_at_position(services, 12));
    move_pointer(window, 25, "mouseup 1");
    test_wait_until(is_at_position(services, 25));

    move_pointer(window, 14, "mousedown 3");
    move_pointer(window, 3, "mouseup 3");
    test_wait_until(is_looping_span(services, (DescantSpan){3, 14}) && is_at_position(services, 3));
    move_pointer(window, descant_playback_get_loop(services->playback).end_s, "mousedown 1");
    move_pointer(window, 23, "mouseup 1");
    test_wait_until(is_looping_span(services, (DescantSpan){3, 23}));

    move_pointer(window, 30, "click --repeat 2 --delay 30 1");
    test_wait_until(is_looping_span(services, phrases[2]));
}

static void toggle_scan(TestWindow *window)
{
    gtk_widget_activate_action(test_find_id(window, "seek_bar"), "timeline.toggle-scan", nullptr);
}

static void test_scan_cancellation(void)
{
    g_autoptr(TestWindow) window = test_window_open(720, 600);
    g_autofree char *path = save_call_response();
    const DescantServices *services = open_file_paused(window, path);
    test_wait_until(test_canvas_contains_text(window, "Timeline", "3 sung stretches"));

    /* The main loop does not iterate between the toggles, so the scan is stopped regardless of its speed. */
    toggle_scan(window);
    g_assert_true(test_canvas_contains_text(window, "Timeline", "Looking for singing"));
    toggle_scan(window);
    g_assert_true(test_canvas_contains_text(window, "Timeline", "was stopped"));
    test_wait_until(test_find_id(window, "rescan_button") && !test_find_id(window, "stop_scan_button"));
    descant_playback_seek(services->playback, 20);
    test_wait_until(test_canvas_contains_text(window, "Timeline", "At 0:20. The search"));

    g_autoptr(GArray) silence = descant_samples_new(5 * (size_t)DESCANT_RATE_HZ);
    g_autofree char *silent_path = test_save_audio("silence.wav", silence);
    descant_playback_open_file(services->playback, silent_path, nullptr);
    test_wait_until(test_canvas_contains_text(window, "Timeline", "No singing was found"));
}

static void test_seek_while_paused_updates_views(void)
{
    const DescantMelodyNote notes[] = {{57, 6}, {64, 3}};
    const DescantVoice voice = descant_voice_get_default(220);
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), 1);
    g_autofree char *path = test_save_audio("two-notes.wav", samples);
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    DescantPlayback *playback = descant_window_get_services(window)->playback;
    descant_playback_open_file(playback, path, nullptr);
    test_wait_until(test_canvas_contains_text(window, "Note", "A3"));
    descant_playback_set_paused(playback, true);
    descant_playback_seek(playback, 8);
    test_wait_until(test_canvas_contains_text(window, "Note", "E4"));
    descant_playback_seek(playback, 1);
    test_wait_until(test_canvas_contains_text(window, "Note", "A3"));
    g_assert_cmpint(descant_playback_get_status(playback)->state, ==, DESCANT_LIVE_PAUSED);
}

int main(int argc, char **argv)
{
    test_ui_init(&argc, &argv);
    g_test_add_func("/timeline/keys", test_keyboard_navigation);
    g_test_add_func("/timeline/pointer", test_pointer_input);
    g_test_add_func("/timeline/scan-cancellation", test_scan_cancellation);
    g_test_add_func("/timeline/seek-while-paused", test_seek_while_paused_updates_views);
    return g_test_run();
}
