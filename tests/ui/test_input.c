#include "tests/support/microphone.h"
#include "tests/ui/support/ui_driver.h"

static GtkWidget *find_in_dialog(const char *text)
{
    GListModel *windows = gtk_window_get_toplevels();
    g_autoptr(GtkWindow) last_window = g_list_model_get_item(windows, g_list_model_get_n_items(windows) - 1);
    return test_find_label(last_window, text);
}

static void activate_ancestor(GtkWidget *label)
{
    while (!gtk_widget_activate(label) || GTK_IS_LABEL(label))
        label = gtk_widget_get_parent(label);
}

static void test_menu_updates_on_hotplug(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    const DescantServices *services = descant_window_get_services(window);
    test_wait_until(test_find_label(window, "Monitor of mic"));
    const DescantVoice voice = descant_voice_get_default(220);
    g_autoptr(GArray) note = descant_synthesize_note(&voice, 5, 1);
    test_microphone_play_samples(microphone, note);
    GtkWidget *meter = test_find_id(window, "meter");
    test_wait_until(fabs(gtk_level_bar_get_value(GTK_LEVEL_BAR(meter)) - 5.0 / 7) < 0.05);

    gtk_widget_activate_action(meter, "input.show-menu", nullptr);
    const guint device_id = test_microphone_add_input(microphone, "usb_desk", 44100, 2);
    test_wait_until(test_find_label(window, "Monitor of usb_desk"));
    activate_ancestor(test_find_label(window, "Monitor of usb_desk"));
    test_wait_until(descant_playback_get_status(services->playback)->input_rate_hz == 44100);

    gtk_widget_activate_action(meter, "input.show-menu", nullptr);
    test_wait_until(test_find_label(window, "Channel"));
    gtk_widget_activate_action(meter, "input.input-channel", "i", 1);
    g_assert_cmpint(g_settings_get_int(descant_settings_get_gsettings(services->settings), "input-channel"),
                    ==, 1);
    test_microphone_remove_input(microphone, device_id);
    test_wait_until(!test_find_label(window, "Monitor of usb_desk"));
}

static void test_sound_check(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    test_wait_until(test_find_label(window, "Monitor of mic"));
    gtk_widget_activate_action(test_find_id(window, "meter"), "input.show-sound-check", nullptr);
    test_wait_until(find_in_dialog("Start"));
    activate_ancestor(find_in_dialog("Start"));

    DescantVoice voice = descant_voice_get_default(196);
    voice.level_db = -3;
    g_autoptr(GArray) note = descant_synthesize_note(&voice, 5.6, 1);
    test_wait_until(find_in_dialog("Sing “Ah”"));
    test_microphone_play_samples(microphone, note);
    test_wait_until(find_in_dialog("Lower the input volume"));
    g_assert_null(find_in_dialog("faded"));
}

int main(int argc, char **argv)
{
    test_ui_init(&argc, &argv);
    g_test_add_func("/input/menu", test_menu_updates_on_hotplug);
    g_test_add_func("/input/sound-check", test_sound_check);
    return g_test_run();
}
