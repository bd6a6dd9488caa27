#include "engine/file_cache.h"
#include "tests/support/choir.h"
#include "tests/support/microphone.h"
#include "tests/ui/support/ui_driver.h"

static TestWindow *open_page(int width, int height)
{
    TestWindow *window = test_window_open(width, height);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "choir");
    test_wait_until(test_canvas_contains_text(window, "Drift", "No singing yet"));
    return window;
}

static void activate_row(TestWindow *window, const char *text)
{
    gtk_widget_activate(gtk_widget_get_ancestor(test_find_label(window, text), GTK_TYPE_LIST_BOX_ROW));
}

static void test_live_rehearsal(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = open_page(1280, 800);
    const DescantLiveStatus *status =
        descant_playback_get_status(descant_window_get_services(window)->playback);
    test_wait_until(status->state == DESCANT_LIVE_CAPTURING);
    test_press_keys(window, "g");
    test_wait_until(status->cue_playing);
    test_wait_until(!status->cue_playing && !status->echo_expected);

    const float midi[] = {47.8f, 54.8f, 64.1f, 71.8f};
    g_autoptr(GArray) chord = test_synthesize_chord((TestChoir){}, midi, 4, 6);
    test_microphone_play_samples(microphone, chord);
    test_wait_until(test_canvas_contains_text(window, "Chord", "C major: The third is"));
    test_wait_until(test_canvas_contains_text(window, "Drift", "flat. Against the given pitch"));

    test_press_keys(window, "space");
    test_wait_until(test_find_label(window, "Marked to return to"));
    activate_row(window, "Marked to return to");
    test_wait_until(status->cue_playing);
    test_press_keys(window, "Escape");
    test_wait_until(!status->cue_playing);
    g_assert_true(test_canvas_contains_text(window, "Chord", "C major"));
}

static void test_rehearsal_continues_until_ended(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = open_page(1280, 800);
    const DescantLiveStatus *status =
        descant_playback_get_status(descant_window_get_services(window)->playback);
    test_wait_until(status->state == DESCANT_LIVE_CAPTURING);

    /* The choir sinks during the middle three chords, while the Live page is showing. */
    g_autoptr(GArray) hymn = test_synthesize_hymn((TestChoir){.to_cents = -40, .abrupt_drift = true}, 13);
    test_microphone_play_samples(microphone, hymn);
    test_wait_until(!test_canvas_contains_text(window, "Chord", "No chord yet"));
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "live");
    test_wait_until(!test_find_canvas(window, "Drift"));
    const double return_time_s = status->clock_s + 12;
    test_wait_until(status->clock_s > return_time_s);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "choir");
    test_wait_until(test_canvas_contains_text(window, "Drift", "cents flat"));
    const char *drift_text = descant_canvas_get_accessible_value(test_find_canvas(window, "Drift"));
    g_assert_cmpfloat_with_epsilon(g_ascii_strtod(drift_text, nullptr), 40, 5);

    test_press_keys(window, "e");
    test_wait_until(test_find_label(window, "Resume"));
    const float midi[] = {51, 58, 66, 70};
    g_autoptr(GArray) chord = test_synthesize_chord((TestChoir){}, midi, 4, 6);
    g_autofree char *final_chord_text =
        g_strdup(descant_canvas_get_accessible_value(test_find_canvas(window, "Chord")));
    test_microphone_play_samples(microphone, chord);
    const double resume_time_s = status->clock_s + 2.5;
    test_wait_until(status->clock_s > resume_time_s);
    g_assert_true(test_canvas_contains_text(window, "Chord", final_chord_text));
    test_press_keys(window, "e");
    test_wait_until(test_find_label(window, "End Rehearsal"));
    test_microphone_play_samples(microphone, chord);
    test_wait_until(!test_canvas_contains_text(window, "Chord", final_chord_text));
}

static void test_recorded_rehearsal(void)
{
    constexpr float unison_midi = 57;
    g_autoptr(GArray) samples =
        test_synthesize_chord((TestChoir){.singer_count = 4, .spread_cents = 14}, &unison_midi, 1, 3);
    test_append_samples(samples,
                        test_synthesize_hymn((TestChoir){.to_cents = -35, .abrupt_drift = true}, 24));
    g_autofree char *path = test_save_audio("rehearsal.wav", samples);
    g_autoptr(TestWindow) window = open_page(1280, 800);
    const DescantServices *services = descant_window_get_services(window);
    descant_playback_open_file(services->playback, path, nullptr);
    test_wait_until(test_find_label(window, "below its start"));
    /* The timeline's scan and this page share one pass. */
    g_assert_cmpuint(descant_file_cache_get_statistics(descant_file_cache_get_default()).decode_count, ==, 1);

    activate_row(window, "Sank ");
    const DescantSpan loop = descant_playback_get_loop(services->playback);
    g_assert_true(loop.start_s < 14 && loop.end_s > 16);
    g_assert_nonnull(test_find_id(window, "stop_button"));
    test_press_keys(window, "Escape");
    test_wait_until(descant_playback_get_status(services->playback)->state == DESCANT_LIVE_PAUSED);
    g_assert_null(test_find_id(window, "stop_button"));

    descant_playback_seek(services->playback, 26.5);
    test_wait_until(test_canvas_contains_text(window, "Chord", "C major: In tune"));
    g_assert_true(test_canvas_contains_text(window, "Drift", "cents flat"));
    g_assert_true(test_canvas_contains_text(window, "Blend", "Close"));
    test_press_keys(window, "j");
    test_wait_until(test_canvas_contains_text(window, "Chord", "C major: The third is 1"));
    test_press_keys(window, "j");
    test_wait_until(test_canvas_contains_text(window, "Chord", "In tune"));
    const DescantDrawStatistics totals = descant_canvas_get_draw_statistics();
    g_test_message("%.2f ms a drawing", 1000 * totals.cpu_time_s / (double)totals.draw_count);
}

int main(int argc, char **argv)
{
    test_ui_init(&argc, &argv);
    g_test_add_func("/choir-page/live", test_live_rehearsal);
    g_test_add_func("/choir-page/continues-until-ended", test_rehearsal_continues_until_ended);
    g_test_add_func("/choir-page/recording", test_recorded_rehearsal);
    return g_test_run();
}
