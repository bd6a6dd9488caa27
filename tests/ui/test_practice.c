#include "tests/support/history.h"
#include "tests/support/microphone.h"
#include "tests/ui/support/ui_driver.h"

static void activate_action(TestWindow *window, const char *action, const char *parameter)
{
    GtkWidget *page_child = test_find_id(window, "views");
    g_assert_true(gtk_widget_activate_action(page_child, action, parameter ? "s" : nullptr, parameter));
}

static TestWindow *open_practice_page(void)
{
    TestWindow *window = test_window_open(1000, 700);
    const DescantServices *services = descant_window_get_services(window);
    descant_library_flush(descant_profile_get_library(services->profile));
    test_wait_until(descant_playback_get_status(services->playback)->state == DESCANT_LIVE_CAPTURING);
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "practice");
    test_wait_until(test_find_label(window, "Your range"));
    return window;
}

static void set_tempo(TestWindow *window, double bpm)
{
    test_wait_until(test_find_id(window, "tempo_spin"));
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(test_find_id(window, "tempo_spin")), bpm);
}

static void play_melody(TestMicrophone *microphone, const DescantMelodyNote *melody, size_t note_count)
{
    const DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(melody[0].midi));
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, melody, note_count, 1);
    descant_samples_extend(samples, DESCANT_RATE_HZ / 5);
    test_microphone_play_samples(microphone, samples);
}

static guint count_results(TestWindow *window)
{
    DescantLibrary *library = descant_profile_get_library(descant_window_get_services(window)->profile);
    descant_library_flush(library);
    return g_list_model_get_n_items(descant_library_get_takes(library));
}

/* The loudspeaker output is looped back into the microphone for the whole test. */
static void test_injected_errors_are_detected(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    test_microphone_enable_loopback(microphone);
    g_autoptr(TestWindow) window = open_practice_page();
    g_assert_nonnull(test_find_label(window, "stop if it hurts"));
    g_autofree char *path =
        test_save_text("up.txt", "title: Up & <away>\ntempo: 110\nnotes: do re mi fa so la");
    activate_action(window, "practice.select-exercise", path);
    test_wait_until(test_find_label(window, "Up & <away>"));
    test_press_keys(window, "space");
    test_wait_until(test_canvas_contains_text(window, "Targets", "Your turn"));
    play_melody(microphone,
                (DescantMelodyNote[]){{48, 0.6f}, {50, 0.6f}, {51.7f, 0.6f}, {55, 0.6f}, {57, 0.6f}}, 5);

    test_wait_until(test_find_label(window, "4 of 6 notes in tune"));
    const char *assessment_text =
        descant_canvas_get_accessible_value(test_find_canvas(window, "Each note’s tuning"));
    char *remaining_text;
    assert_contains(assessment_text, "do: in tune; re: in tune; mi: ");
    g_assert_cmpfloat_with_epsilon(g_ascii_strtod(strstr(assessment_text, "mi: ") + 4, &remaining_text), 30,
                                   3.01);
    g_assert_cmpstr(remaining_text, ==, " cents flat; fa: missed; so: in tune; la: in tune");
    g_assert_nonnull(test_find_label(window, "fa was not heard."));
    g_assert_nonnull(test_find_label(window, "1 octave lower"));
    g_assert_cmpuint(count_results(window), ==, 1);

    g_assert_nonnull(test_find_id(window, "singer_tile"));
    test_set_singer_is_child(window, true);
    g_assert_null(test_find_id(window, "singer_tile"));
    g_assert_null(test_find_id(window, "voice_tile"));

    test_press_keys(window, "ctrl+k");
    test_wait_until(test_find_label(window, "try 1 of 3"));
    test_press_keys(window, "Escape");
    test_wait_until(test_find_canvas(window, "Exercise"));
    g_assert_null(test_find_label(window, "stop if it hurts"));
}

static void test_recorded_exercise_is_one_take(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = open_practice_page();
    DescantLibrary *library = descant_profile_get_library(descant_window_get_services(window)->profile);
    g_autofree char *path =
        test_save_text("triad.txt", "title: Triad\ntonic: C3\ntempo: 160\nnotes: do mi so");
    activate_action(window, "practice.select-exercise", path);
    test_wait_until(test_find_label(window, "Triad"));
    test_press_keys(window, "ctrl+r");
    activate_action(window, "practice.advance", nullptr);
    test_wait_until(test_canvas_contains_text(window, "Targets", "Your turn"));
    play_melody(microphone, (DescantMelodyNote[]){{47.6f, 0.5f}, {54.6f, 0.5f}}, 2);
    test_wait_until(test_find_label(window, "0 of 3 notes in tune"));
    test_press_keys(window, "ctrl+r");
    test_wait_until(test_find_label(window, "Take saved"));
    g_assert_cmpuint(count_results(window), ==, 1);
    const DescantTake *take = test_get_take(library, 0);
    g_assert_true(take->has_audio);
    g_assert_nonnull(take->result.exercise_checksum);
    g_assert_cmpfloat(take->result.run.a4_hz, ==, 440);
    g_assert_cmpfloat_with_epsilon(take->result.metrics.tuning_cents, (40 + 100 + 40) / 3.0, 3);

    /* The remarks of the next run do not include this one. */
    activate_action(window, "practice.advance", nullptr);
    test_wait_until(test_canvas_contains_text(window, "Targets", "Your turn"));
    play_melody(microphone, (DescantMelodyNote[]){{48, 0.5f}, {52, 0.5f}, {55, 0.5f}}, 3);
    test_wait_until(test_find_label(window, "3 of 3 notes in tune"));
    g_assert_null(test_find_label(window, "tries"));
}

static void test_loudspeaker_playback_is_not_assessed(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    test_microphone_enable_loopback(microphone);
    g_autoptr(TestWindow) window = open_practice_page();
    activate_action(window, "practice.select-exercise", "arpeggio");
    set_tempo(window, 240);
    gtk_check_button_set_active(GTK_CHECK_BUTTON(test_find_id(window, "drone")), TRUE);
    activate_action(window, "practice.advance", nullptr);
    test_wait_until(test_canvas_contains_text(window, "Targets", "Your turn"));
    g_assert_true(descant_playback_get_status(descant_window_get_services(window)->playback)->cue_playing);
    test_wait_until(test_find_label(window, "No singing was heard"));
    g_assert_null(test_find_canvas(window, "Each note’s tuning"));
    g_assert_cmpuint(count_results(window), ==, 0);
}

static void test_range_determines_tonics(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = open_practice_page();
    activate_action(window, "practice.select-exercise", "range");
    activate_action(window, "practice.advance", nullptr);
    play_melody(microphone, (DescantMelodyNote[]){{45, 1.2f}}, 1);
    test_wait_until(test_find_label(window, "Down to A2"));
    activate_action(window, "practice.advance", nullptr);
    play_melody(microphone, (DescantMelodyNote[]){{62, 1.2f}}, 1);
    test_wait_until(test_find_label(window, "Up to D4"));
    activate_action(window, "practice.advance", nullptr);
    test_wait_until(test_find_label(window, "Comfortable from"));
    activate_action(window, "practice.select-exercise", "five-notes");
    test_wait_until(test_find_label(window, "Climbs from C3 to C♯4"));
    test_wait_until(descant_library_get_voice_map(
        descant_profile_get_library(descant_window_get_services(window)->profile)));
}

static void test_files_and_loops(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = open_practice_page();
    g_autofree char *invalid_path = test_save_text("<bad>.txt", "\nnotes: do & re");
    activate_action(window, "practice.select-exercise", invalid_path);
    test_wait_until(test_find_label(window, "“<bad>.txt”: line 2: “&” is not a note"));

    activate_action(window, "practice.select-exercise", "sing-back");
    test_wait_until(test_find_label(window, "loop a phrase"));
    const DescantVoice voice = descant_voice_get_default(220);
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 3, 1);
    g_autofree char *song_path = test_save_audio("song.wav", samples);
    const DescantServices *services = descant_window_get_services(window);
    descant_playback_play_file(services->playback, song_path, nullptr, (DescantSpan){1, 2}, true);
    test_wait_until(test_canvas_contains_text(window, "Exercise", "On A3"));
    activate_action(window, "practice.advance", nullptr);
    test_wait_until(test_canvas_contains_text(window, "Targets", "Sing A3"));
    g_assert_cmpint(descant_playback_get_source(services->playback), ==, DESCANT_PLAYBACK_SOURCE_MICROPHONE);
}

int main(int argc, char **argv)
{
    test_ui_init(&argc, &argv);
    g_test_add_func("/practice/injected-errors-are-detected", test_injected_errors_are_detected);
    g_test_add_func("/practice/loudspeaker-playback-is-not-assessed",
                    test_loudspeaker_playback_is_not_assessed);
    g_test_add_func("/practice/recorded-exercise-is-one-take", test_recorded_exercise_is_one_take);
    g_test_add_func("/practice/range-determines-tonics", test_range_determines_tonics);
    g_test_add_func("/practice/files-and-loops", test_files_and_loops);
    return g_test_run();
}
