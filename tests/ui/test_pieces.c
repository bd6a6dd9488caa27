#include <glib/gstdio.h>

#include "config.h"
#include "library/repertoire.h"
#include "tests/support/microphone.h"
#include "tests/ui/support/ui_driver.h"

#define NOTE(step, octave)                                                                                   \
    "<note><pitch><step>" step "</step><octave>" octave "</octave></pitch><duration>1</duration></note>"
#define PART(id, octave)                                                                                     \
    "<part id='" id "'><measure number='1'><attributes><divisions>1</divisions><time><beats>2</beats>"       \
    "<beat-type>4</beat-type></time></attributes><sound tempo='75'/>" NOTE("C", octave)                      \
        NOTE("E", octave) "</measure><measure number='2'>" NOTE("G", octave)                                 \
            NOTE("D", octave) "</measure><measure number='3'>" NOTE("A", octave)                             \
                NOTE("F", octave) "</measure></part>"

static const char duet[] =
    "<score-partwise><work><work-title>Duet &amp; &lt;b&gt;</work-title></work><part-list>"
    "<score-part id='S'><part-name>Soprano</part-name></score-part>"
    "<score-part id='B'><part-name>Bass</part-name></score-part></part-list>" PART("S", "4")
        PART("B", "3") "</score-partwise>";
constexpr float NOTE_S = 0.8f;
constexpr size_t NOTE_COUNT = 6;
static const float soprano_midi[NOTE_COUNT] = {60, 64, 67, 62, 69, 65};

static TestWindow *open_window(void)
{
    TestWindow *window = test_window_open(1000, 700);
    const DescantServices *services = descant_window_get_services(window);
    g_settings_set_boolean(descant_settings_get_gsettings(services->settings), "headphones", TRUE);
    descant_library_flush(descant_profile_get_library(services->profile));
    gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", "practice");
    test_wait_until(descant_playback_get_status(services->playback)->state == DESCANT_LIVE_CAPTURING);
    return window;
}

static DescantLibrary *get_library(TestWindow *window)
{
    return descant_profile_get_library(descant_window_get_services(window)->profile);
}

static void open_path(TestWindow *window, const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    descant_window_open_file(window, file);
}

static void wait_for_title(TestWindow *window, const char *title)
{
    test_wait_until(test_find_canvas(window, "Your part") &&
                    test_find_label(test_find_id(window, "views"), title));
}

/* The original is deleted, so every test uses the library's copy. */
static void open_duet(TestWindow *window, bool waits)
{
    g_autoptr(GSettings) settings = g_settings_new(DESCANT_APP_ID ".Practice");
    g_settings_set_boolean(settings, "starting-note", FALSE);
    g_settings_set_boolean(settings, "wait-mode", waits);
    g_settings_set_boolean(settings, "speed-up", waits);
    g_autofree char *path = test_save_text("duet.musicxml", duet);
    open_path(window, path);
    wait_for_title(window, "Duet & <b>");
    g_assert_cmpint(g_remove(path), ==, 0);
}

static GArray *synthesize_notes(const float *midi, size_t note_count)
{
    DescantMelodyNote melody[NOTE_COUNT];
    for (size_t i = 0; i < note_count; i++)
        melody[i] = (DescantMelodyNote){midi[i], NOTE_S};
    const DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(midi[0]));
    GArray *samples = descant_synthesize_melody(&voice, melody, note_count, 1);
    descant_samples_extend(samples, DESCANT_RATE_HZ / 5);
    return samples;
}

/* @midi: (array) (nullable): nullptr for silence. */
static void sing_run(TestWindow *window, TestMicrophone *microphone, const float *midi)
{
    g_autoptr(GArray) samples = midi ? synthesize_notes(midi, NOTE_COUNT) : nullptr;
    g_autofree char *path = midi ? test_save_audio("voice.wav", samples) : nullptr;
    test_press_keys(window, "Page_Down");
    test_wait_until(test_canvas_contains_text(window, "Your part", "Measure"));
    if (path)
        test_microphone_play_file(microphone, path);
    test_wait_until(test_find_id(window, "tempo_percent_spin"));
}

static double get_spin_value(TestWindow *window, const char *id)
{
    test_wait_until(test_find_id(window, id));
    return gtk_spin_button_get_value(GTK_SPIN_BUTTON(test_find_id(window, id)));
}

static guint count_results(TestWindow *window)
{
    descant_library_flush(get_library(window));
    return g_list_model_get_n_items(descant_library_get_takes(get_library(window)));
}

static void test_runs_are_assessed(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = open_window();
    open_duet(window, false);
    sing_run(window, microphone, nullptr);
    g_assert_nonnull(test_find_label(window, "No singing was heard"));
    g_assert_cmpuint(count_results(window), ==, 0);

    sing_run(window, microphone, soprano_midi);
    g_assert_nonnull(test_find_label(window, "6 of 6 notes"));
    g_assert_cmpuint(count_results(window), ==, 1);

    sing_run(window, microphone, (const float[]){60, 64, 66, 62, 69, 65});
    g_assert_nonnull(test_find_label(window, "5 of 6 notes"));
    g_assert_nonnull(test_find_label(window, "Measure 2: the G is sung as"));

    /* The weakest measure is offered in the next window, and one key loops it. */
    test_window_close(g_steal_pointer(&window));
    window = open_window();
    test_wait_until(test_find_label(window, "To work on from last time"));
    test_press_keys(window, "1");
    test_wait_until(test_canvas_contains_text(window, "Your part", "last pass: 0 of 2"));
    test_press_keys(window, "space");
    g_assert_cmpfloat(get_spin_value(window, "first_measure_spin"), ==, 1);
    g_assert_cmpfloat(get_spin_value(window, "last_measure_spin"), ==, 1);
    test_press_keys(window, "Home");
    g_assert_cmpfloat(get_spin_value(window, "last_measure_spin"), ==, 2);
}

/* The own part is loud, and the loudspeaker is looped into the microphone. */
static void test_loudspeaker_is_not_assessed(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    test_microphone_enable_loopback(microphone);
    g_autoptr(TestWindow) window = open_window();
    g_settings_reset(descant_settings_get_gsettings(descant_window_get_services(window)->settings),
                     "headphones");
    open_duet(window, false);
    sing_run(window, microphone, nullptr);
    g_assert_nonnull(test_find_label(window, "No singing was heard"));
    g_assert_cmpuint(count_results(window), ==, 0);
}

static void test_waiting_loop_speeds_up(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = open_window();
    open_duet(window, true);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(test_find_id(window, "last_measure_spin")), 0);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(test_find_id(window, "tempo_percent_spin")), 90);
    test_press_keys(window, "Page_Up");
    test_wait_until(test_canvas_contains_text(window, "Your part", "Measure 1"));

    /* A pass that did not wait would be over by then. */
    DescantPlayback *playback = descant_window_get_services(window)->playback;
    const double end_s = descant_playback_get_status(playback)->clock_s + 3.5;
    test_wait_until(descant_playback_get_status(playback)->clock_s > end_s);
    g_assert_false(test_canvas_contains_text(window, "Your part", "last pass"));
    g_autoptr(GArray) samples = synthesize_notes((const float[]){60, 60, 64, 64}, 4);
    test_microphone_play_samples(microphone, samples);
    test_wait_until(test_canvas_contains_text(window, "Your part", "tempo 95 % · last pass: 2 of 2"));
    test_press_keys(window, "Page_Down");
    test_wait_until(test_find_id(window, "measure_map") &&
                    gtk_widget_get_height(test_find_id(window, "measure_map")) > 0);
}

static GtkWindow *open_dialog(TestWindow *window, const char *action)
{
    g_assert_true(gtk_widget_activate_action(test_find_id(window, "start_button"), action, nullptr));
    g_autoptr(GList) toplevels = gtk_window_list_toplevels();
    for (GList *item = toplevels; item; item = item->next)
        if (ADW_IS_MESSAGE_DIALOG(item->data) && gtk_widget_get_visible(item->data))
            return item->data;
    g_assert_not_reached();
}

static void accept_dialog(GtkWindow *dialog)
{
    adw_message_dialog_response(ADW_MESSAGE_DIALOG(dialog), "accept");
    gtk_window_destroy(dialog);
}

/* Returns: (transfer none): the option below the text. */
static GtkWidget *set_dialog_text(GtkWindow *dialog, const char *text)
{
    GtkWidget *box = adw_message_dialog_get_extra_child(ADW_MESSAGE_DIALOG(dialog));
    gtk_editable_set_text(GTK_EDITABLE(gtk_widget_get_first_child(box)), text);
    return gtk_widget_get_last_child(box);
}

static void test_edits_are_stored(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = open_window();
    descant_library_set_range(get_library(window), 43, 60);
    open_duet(window, false);
    g_assert_nonnull(test_find_label(window, "C3 to A3 · Bass suits your range best"));
    GtkWindow *dialog = open_dialog(window, "piece.correct-part");
    gtk_drop_down_set_selected(GTK_DROP_DOWN(set_dialog_text(dialog, "Men")), 3);
    accept_dialog(dialog);
    test_wait_until(test_find_label(window, "C2 to A2"));
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(test_find_id(window, "first_measure_spin")), 2);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(test_find_id(window, "transposition_spin")), -2);
    dialog = open_dialog(window, "piece.annotate");
    gtk_check_button_set_active(GTK_CHECK_BUTTON(set_dialog_text(dialog, "look \"up\"")), TRUE);
    accept_dialog(dialog);

    test_window_close(g_steal_pointer(&window));
    window = open_window();
    wait_for_title(window, "C2 to A2");
    g_assert_nonnull(test_find_label(test_find_id(window, "part_chooser"), "Men"));
    g_assert_cmpfloat(get_spin_value(window, "transposition_spin"), ==, -2);
    g_autofree char *directory = descant_library_dup_repertoire_directory(get_library(window));
    g_autoptr(GPtrArray) entries = descant_repertoire_list_entries(directory, nullptr);
    g_assert_cmpuint(entries->len, ==, 1);
    const DescantMeasureAnnotation annotation = descant_repertoire_entry_get_annotation(entries->pdata[0], 2);
    g_assert_true(annotation.has_breath);
    g_assert_cmpstr(annotation.remark, ==, "look \"up\"");

    accept_dialog(open_dialog(window, "piece.remove"));
    test_wait_until(!test_find_label(window, "Duet"));
    g_autoptr(GPtrArray) remaining_entries = descant_repertoire_list_entries(directory, nullptr);
    g_assert_cmpuint(remaining_entries->len, ==, 0);
}

static void test_files_are_routed(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = open_window();
    g_autofree char *song_path = test_save_text(
        "song.txt",
        "#TITLE:Karaoke\n#ARTIST:Nobody\n#MP3:backing.wav\n#BPM:200\n: 0 8 0 la\n: 8 8 2 la\nE\n");
    open_path(window, song_path);
    test_wait_until(test_find_label(window, "The recording “backing.wav” is missing"));
    g_autoptr(GArray) samples = synthesize_notes(soprano_midi, 1);
    g_autofree char *audio_path = test_save_audio("backing.wav", samples);
    g_autofree char *song_directory = g_path_get_dirname(song_path);
    open_path(window, song_directory);
    test_wait_until(!test_find_label(window, "is missing"));

    g_autofree char *pdf_path = test_save_text("score.pdf", "%PDF-1.4\n");
    open_path(window, pdf_path);
    test_wait_until(test_find_label(window, "open a MusicXML, MIDI or UltraStar file"));
    wait_for_title(window, "Karaoke");

    /* A recording replaces the microphone, which ends the run. */
    test_press_keys(window, "space");
    test_wait_until(test_canvas_contains_text(window, "Your part", "Get ready") ||
                    test_canvas_contains_text(window, "Your part", "Measure"));
    open_path(window, audio_path);
    test_wait_until(descant_playback_get_path(descant_window_get_services(window)->playback));
    test_wait_until(test_find_id(window, "tempo_percent_spin"));
}

int main(int argc, char **argv)
{
    test_ui_init(&argc, &argv);
    g_test_add_func("/pieces/files-are-routed", test_files_are_routed);
    g_test_add_func("/pieces/edits-are-stored", test_edits_are_stored);
    g_test_add_func("/pieces/runs-are-assessed", test_runs_are_assessed);
    g_test_add_func("/pieces/loudspeaker-is-not-assessed", test_loudspeaker_is_not_assessed);
    g_test_add_func("/pieces/waiting-loop-speeds-up", test_waiting_loop_speeds_up);
    return g_test_run();
}
