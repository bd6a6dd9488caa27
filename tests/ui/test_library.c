#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>

#include "tests/support/history.h"
#include "tests/support/microphone.h"
#include "tests/ui/support/ui_driver.h"

static DescantLibrary *get_library(TestWindow *window)
{
    return descant_profile_get_library(descant_window_get_services(window)->profile);
}

static DescantLiveState get_state(TestWindow *window)
{
    return descant_playback_get_status(descant_window_get_services(window)->playback)->state;
}

static void record_for_two_seconds(TestWindow *window, TestMicrophone *microphone)
{
    g_autoptr(GArray) scale = test_synthesize_scale();
    test_press_keys(window, "ctrl+r");
    test_microphone_play_samples(microphone, scale);
    GtkWidget *clock_label;
    test_wait_until((clock_label = test_find_id(window, "duration_label")));
    test_wait_until(strcmp(gtk_label_get_text(GTK_LABEL(clock_label)), "0:02") >= 0);
}

static void test_recording(void)
{
    TestMicrophone *microphone = test_microphone_start(48000, 1);
    TestWindow *window = test_window_open(720, 600);
    DescantLibrary *library = get_library(window);
    test_wait_until(get_state(window) == DESCANT_LIVE_CAPTURING);

    record_for_two_seconds(window, microphone);
    g_assert_cmpuint(test_count_takes(library), ==, 0);
    test_microphone_free(microphone);
    test_wait_until(test_find_label(window, "The take so far"));
    test_wait_until(test_count_takes(library) == 1 && test_get_take(library, 0)->has_metrics);
    g_assert_cmpfloat(test_get_take(library, 0)->length_s, >=, 2);
    g_assert_nonnull(test_get_take(library, 0)->result.microphone);
    g_assert_cmpfloat(test_get_take(library, 0)->result.metrics.high_midi, >, 59.5);
    g_assert_null(test_find_id(window, "duration_label"));

    test_press_keys(window, "ctrl+shift+r");
    test_wait_until(test_count_takes(library) == 2);
    g_assert_cmpfloat(fmin(test_get_take(library, 0)->length_s, test_get_take(library, 1)->length_s), >=, 2);

    /* Recording switches the source to the microphone, and closing the window finalizes the take. */
    microphone = test_microphone_start(48000, 1);
    test_wait_until(get_state(window) == DESCANT_LIVE_CAPTURING);
    test_press_keys(window, "ctrl+d");
    record_for_two_seconds(window, microphone);
    g_assert_cmpint(descant_playback_get_source(descant_window_get_services(window)->playback), ==,
                    DESCANT_PLAYBACK_SOURCE_MICROPHONE);
    test_window_close(window);
    test_microphone_free(microphone);
    g_autoptr(DescantLibrary) reopened_library = test_library_open(nullptr);
    g_assert_cmpuint(test_count_takes(reopened_library), ==, 3);
    g_assert_cmpint(test_get_take(reopened_library, 0)->origin, ==, DESCANT_ORIGIN_SUNG);
    g_assert_cmpfloat(test_get_take(reopened_library, 0)->length_s, >=, 2);
}

static void test_singer_change_clears_recent_audio(void)
{
    TestMicrophone *microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = test_window_open(720, 600);
    test_wait_until(get_state(window) == DESCANT_LIVE_CAPTURING);
    record_for_two_seconds(window, microphone);
    test_microphone_free(microphone);
    test_wait_until(test_count_takes(get_library(window)) == 1);

    descant_library_add_singer(get_library(window), "Next", false);
    test_press_keys(window, "ctrl+shift+r");
    descant_library_flush(get_library(window));
    g_assert_cmpuint(test_count_takes(get_library(window)), ==, 0);
}

static bool has_audio_file(void)
{
    g_auto(TestProcessResult) run = test_run_process(
        (const char *const[]){"find", g_get_user_data_dir(), "-name", "*.flac", "-size", "+100k", nullptr});
    return *run.out != '\0';
}

static void test_take_is_recovered_after_sigkill(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autofree char *directory = g_path_get_dirname(g_getenv("DESCANT_CLI"));
    g_autofree char *path = g_build_filename(directory, "descant", nullptr);
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
    g_subprocess_launcher_setenv(launcher, "XDG_DATA_HOME", g_get_user_data_dir(), TRUE);
    g_subprocess_launcher_setenv(launcher, "XDG_DATA_DIRS", "/usr/share", TRUE);
    g_autoptr(GSubprocess) process = g_subprocess_launcher_spawn(launcher, nullptr, path, nullptr);
    g_auto(TestProcessResult) focus_run = test_run_process(
        (const char *const[]){"xdotool", "search", "--sync", "--onlyvisible", "--pid",
                              g_subprocess_get_identifier(process), "windowfocus", "--sync", nullptr});
    g_auto(TestProcessResult) key_run =
        test_run_process((const char *const[]){"xdotool", "key", "ctrl+r", nullptr});
    g_autoptr(GArray) scale = test_synthesize_scale();
    test_microphone_play_samples(microphone, scale);
    test_wait_until(has_audio_file() || !g_subprocess_get_identifier(process));
    g_subprocess_force_exit(process);
    g_assert_true(g_subprocess_wait(process, nullptr, nullptr));
    g_assert_cmpint(g_subprocess_get_status(process), ==, SIGKILL);

    g_autoptr(TestWindow) window = test_window_open(720, 600);
    test_wait_until(test_find_label(window, "1 interrupted take was recovered"));
    g_assert_cmpfloat(test_get_take(get_library(window), 0)->length_s, >, 0.6);
}

static GtkWidget *find_dialog(void)
{
    GListModel *windows = gtk_window_get_toplevels();
    for (guint i = 0; i < g_list_model_get_n_items(windows); i++) {
        g_autoptr(GtkWidget) window = g_list_model_get_item(windows, i);
        if (ADW_IS_MESSAGE_DIALOG(window) && gtk_widget_get_mapped(window))
            return window;
    }
    return nullptr;
}

static void test_full_disk(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = test_window_open(720, 600);
    g_autoptr(GArray) scale = test_synthesize_scale();
    test_wait_until(get_state(window) == DESCANT_LIVE_CAPTURING);
    test_microphone_play_samples(microphone, scale);
    test_press_keys(window, "ctrl+r");
    test_limit_file_size(50000);
    test_wait_until(find_dialog());
    test_limit_file_size(0);
    g_assert_nonnull(test_find_label(find_dialog(), g_strerror(EFBIG)));
    g_assert_nonnull(test_find_label(find_dialog(), "is in the Library"));
    g_assert_null(test_find_id(window, "duration_label"));
    test_wait_until(test_count_takes(get_library(window)) == 1);
}

static void click_button(GtkWidget *label)
{
    g_signal_emit_by_name(gtk_widget_get_ancestor(label, GTK_TYPE_BUTTON), "clicked");
    test_run_main_loop(0.05);
}

static void test_take_actions(void)
{
    TestWindow *window = test_window_open(720, 600);
    const DescantServices *services = descant_window_get_services(window);
    DescantLibrary *library = get_library(window);
    test_press_keys(window, "alt+4");
    test_wait_until(test_find_label(window, "No Takes Yet"));

    g_autoptr(GArray) scale = test_synthesize_scale();
    g_autofree char *path = test_save_audio("<b>a & b.wav", scale);
    descant_library_import(library, path);
    test_wait_until(test_find_label(window, "C4–C5"));
    test_press_keys(window, "ctrl+shift+l");
    test_wait_until(get_state(window) == DESCANT_LIVE_PLAYING);
    g_assert_cmpfloat(descant_playback_get_loop(services->playback).end_s, ==,
                      test_get_take(library, 0)->length_s);

    gtk_widget_activate_action(test_find_id(window, "play_button"), "take.pin", nullptr);
    test_wait_until(descant_results_get_reference(services->results));
    g_assert_cmpstr(descant_results_get_reference(services->results)->name, ==, "<b>a & b");

    /* Both Ctrl+Z and the Undo button must restore the take permanently, also after the toast is
     * dismissed. */
    for (int use_shortcut = 0; use_shortcut < 2; use_shortcut++) {
        test_press_keys(window, "Delete");
        test_wait_until(test_find_label(window, "“<b>a & b” deleted"));
        g_assert_cmpuint(test_count_takes(library), ==, 0);
        g_assert_null(descant_playback_get_path(services->playback));
        if (use_shortcut)
            test_press_keys(window, "ctrl+z");
        else
            click_button(test_find_label(window, "Undo"));
        test_wait_until(!test_find_label(window, "deleted"));
        descant_library_flush(library);
        g_assert_cmpuint(test_count_takes(library), ==, 1);
    }

    test_press_keys(window, "F2");
    test_press_keys(window, "x");
    test_press_keys(window, "Delete");
    test_press_keys(window, "Return");
    test_wait_until(g_strcmp0(test_get_take(library, 0)->title, "x") == 0);

    /* The renamed take's row was replaced while focused, and GTK moves the focus only after the next frame.
     */
    GdkFrameClock *frame_clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
    const gint64 frame_counter = gdk_frame_clock_get_frame_counter(frame_clock);
    gtk_widget_queue_draw(GTK_WIDGET(window));
    test_wait_until(gdk_frame_clock_get_frame_counter(frame_clock) > frame_counter);
    test_press_keys(window, "ctrl+f");
    test_press_keys(window, "q");
    test_wait_until(test_find_label(window, "No take matches"));
    test_press_keys(window, "Escape");
    test_wait_until(test_find_id(window, "notes_view"));

    test_press_keys(window, "alt+1");
    test_press_keys(window, "Delete");
    g_assert_cmpuint(test_count_takes(library), ==, 1);

    test_press_keys(window, "alt+4");
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(GTK_TEXT_VIEW(test_find_id(window, "notes_view"))),
                             "Last words", -1);
    test_window_close(window);
    g_autoptr(DescantLibrary) reopened_library = test_library_open(nullptr);
    g_assert_cmpstr(test_get_take(reopened_library, 0)->notes, ==, "Last words");
}

static void test_progress_and_singers(void)
{
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    const DescantServices *services = descant_window_get_services(window);
    DescantLibrary *library = get_library(window);
    test_write_history(library, 100, 60);
    test_press_keys(window, "alt+4");
    test_wait_until(test_find_label(window, "Singer Score"));
    test_press_keys(window, "ctrl+t");
    test_wait_until(test_canvas_contains_text(window, "Tuning", "Closer"));
    g_assert_true(test_canvas_contains_text(window, "Singer Score", "No clear change. 50 results."));
    g_assert_nonnull(test_find_label(window, "Hollow dots"));

    gtk_widget_activate_action(test_find_id(window, "singer_button"), "singer.add", nullptr);
    test_wait_until(find_dialog());
    gtk_editable_set_text(GTK_EDITABLE(test_find_id(find_dialog(), "name")), "Kim_<3");
    gtk_check_button_set_active(GTK_CHECK_BUTTON(test_find_id(find_dialog(), "child")), TRUE);
    click_button(test_find_label(find_dialog(), "Save"));
    test_wait_until(test_find_label(window, "No Results Yet"));
    g_assert_false(descant_results_has_prediction_kind(services->results, DESCANT_PREDICTION_SINGER));
    test_write_history(library, 20, 20);
    test_wait_until(test_find_canvas(window, "Tuning"));
    g_assert_null(test_find_canvas(window, "Singer Score"));
    test_press_keys(window, "ctrl+t");
    test_wait_until(test_find_label(window, "Steadiness"));
    g_assert_null(test_find_label(window, "Singer Score"));

    test_press_keys(window, "ctrl+u");
    test_wait_until(test_count_takes(library) == 100);
    g_assert_true(descant_results_has_prediction_kind(services->results, DESCANT_PREDICTION_SINGER));
    click_button(test_find_label(window, "Kim_<3"));
    test_wait_until(test_count_takes(library) == 20);

    gtk_widget_activate_action(test_find_id(window, "singer_button"), "singer.delete", nullptr);
    test_wait_until(find_dialog());
    g_assert_nonnull(test_find_label(find_dialog(), "20 takes"));
    adw_message_dialog_response(ADW_MESSAGE_DIALOG(find_dialog()), "delete");
    gtk_window_destroy(GTK_WINDOW(find_dialog()));
    test_wait_until(test_count_takes(library) == 100);
    click_button(test_find_label(window, "Undo"));
    test_wait_until(test_count_takes(library) == 20);
}

static void test_unsaved_notes_and_missing_audio_are_shown(void)
{
    g_autoptr(TestWindow) window = test_window_open(720, 600);
    DescantLibrary *library = get_library(window);
    g_autoptr(GArray) scale = test_synthesize_scale();
    descant_library_add_recording(library, scale, nullptr);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "library");
    test_wait_until(test_find_label(window, "C4–C5"));

    test_limit_file_size(1);
    gtk_text_buffer_set_text(gtk_text_view_get_buffer(GTK_TEXT_VIEW(test_find_id(window, "notes_view"))),
                             "Breathe", -1);
    test_wait_until(test_find_label(window, "Not saved yet"));
    test_limit_file_size(0);
    test_wait_until(!test_find_label(window, "Not saved yet"));
    g_assert_cmpstr(test_get_take(library, 0)->notes, ==, "Breathe");

    g_autofree char *audio_path = descant_take_dup_audio_path(test_get_take(library, 0));
    g_assert_cmpint(g_unlink(audio_path), ==, 0);
    descant_library_reload(library);
    test_wait_until(test_find_label(window, "The sound file is missing"));
    g_assert_null(test_find_label(window, "result only"));
}

int main(int argc, char **argv)
{
    test_ui_init(&argc, &argv);
    g_test_add_func("/library/recording", test_recording);
    g_test_add_func("/library/singer-change-clears-recent-audio", test_singer_change_clears_recent_audio);
    g_test_add_func("/library/recovery-after-sigkill", test_take_is_recovered_after_sigkill);
    g_test_add_func("/library/full-disk", test_full_disk);
    g_test_add_func("/library/unsaved-notes-and-missing-audio",
                    test_unsaved_notes_and_missing_audio_are_shown);
    g_test_add_func("/library/takes", test_take_actions);
    g_test_add_func("/library/progress-and-singers", test_progress_and_singers);
    return g_test_run();
}
