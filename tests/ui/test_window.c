#include <stdatomic.h>

#include "tests/support/microphone.h"
#include "tests/ui/support/ui_driver.h"

static DescantLiveState get_state(TestWindow *window)
{
    return descant_playback_get_status(descant_window_get_services(window)->playback)->state;
}

static void test_microphone_hotplug(void)
{
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    test_wait_until(test_find_label(window, "No microphone was found"));
    g_assert_nonnull(test_find_label(window, "Demonstration Voice"));

    TestMicrophone *microphone = test_microphone_start(48000, 1);
    test_wait_until(test_find_label(window, "Listening to"));
    test_wait_until(!test_find_label(window, "No microphone was found"));

    GSettings *settings = descant_settings_get_gsettings(descant_window_get_services(window)->settings);
    g_settings_set_string(settings, "input-name", "unplugged");
    test_wait_until(test_find_label(window, "you chose is not connected"));

    test_microphone_free(microphone);
    test_wait_until(test_find_label(window, "has stopped"));
    test_press_keys(window, "ctrl+d");
    test_wait_until(test_find_label(window, "Synthetic"));
    g_assert_cmpint(get_state(window), ==, DESCANT_LIVE_PLAYING);
}

static bool drop_file(TestWindow *window, const char *path)
{
    g_auto(GValue) value = G_VALUE_INIT;
    g_value_take_object(g_value_init(&value, G_TYPE_FILE), g_file_new_for_path(path));
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(GTK_WIDGET(window));
    gboolean accepted = FALSE;
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GObject) controller = g_list_model_get_item(controllers, i);
        if (GTK_IS_DROP_TARGET(controller))
            g_signal_emit_by_name(controller, "drop", &value, 0.0, 0.0, &accepted);
    }
    return accepted;
}

static void test_opening_files(void)
{
    g_autoptr(TestWindow) window = test_window_open(720, 600);
    const DescantServices *services = descant_window_get_services(window);
    g_autofree char *text = test_save_text("<notes> & more.wav", "not sound");
    descant_playback_open_file(services->playback, text, nullptr);
    test_wait_until(test_find_label(window, "Cannot open “<notes> & more.wav”"));
    g_assert_cmpint(descant_playback_get_source(services->playback), ==, DESCANT_PLAYBACK_SOURCE_MICROPHONE);

    const DescantVoice voice = descant_voice_get_default(220);
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 60, 1);
    g_autofree char *path = test_save_audio("a & b.wav", samples);
    g_assert_true(drop_file(window, path));
    test_wait_until(test_find_label(window, "/ 1:00"));
    g_assert_nonnull(test_find_label(window, "a & b.wav"));
    test_press_keys(window, "ctrl+space");
    test_wait_until(get_state(window) == DESCANT_LIVE_PAUSED);
    descant_playback_seek(services->playback, 20);
    test_press_keys(window, "alt+Right");
    test_wait_until(test_find_label(window, "0:25 / 1:00"));
    test_press_keys(window, "ctrl+m");
    test_wait_until(!test_find_label(window, "a & b.wav"));
    g_assert_null(descant_playback_get_path(services->playback));
}

/* GTK derives a button's accessible name from its child label. */
static bool has_accessible_name(GtkWidget *widget)
{
    GtkAccessible *accessible = GTK_ACCESSIBLE(widget);
    GtkWidget *parent = gtk_widget_get_parent(widget);
    const bool is_composite_part = GTK_IS_MENU_BUTTON(parent) || GTK_IS_DROP_DOWN(parent) ||
                                   GTK_IS_SPIN_BUTTON(parent) || GTK_IS_MENU_BUTTON(widget);
    return gtk_test_accessible_has_property(accessible, GTK_ACCESSIBLE_PROPERTY_LABEL) ||
           gtk_test_accessible_has_relation(accessible, GTK_ACCESSIBLE_RELATION_LABELLED_BY) ||
           (!GTK_IS_DROP_DOWN(widget) && test_find_label(widget, "")) ||
           (is_composite_part && has_accessible_name(parent));
}

static void assert_accessible_names(GtkWidget *widget)
{
    if (!gtk_widget_get_mapped(widget))
        return;
    if ((GTK_IS_BUTTON(widget) || GTK_IS_RANGE(widget) || GTK_IS_SWITCH(widget) || GTK_IS_DROP_DOWN(widget) ||
         GTK_IS_SPIN_BUTTON(widget) || DESCANT_IS_CANVAS(widget)) &&
        !has_accessible_name(widget))
        g_test_fail_printf("a %s in a %s has no accessible name", G_OBJECT_TYPE_NAME(widget),
                           G_OBJECT_TYPE_NAME(gtk_widget_get_parent(widget)));
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child && !GTK_IS_SCROLLBAR(child);
         child = gtk_widget_get_next_sibling(child))
        assert_accessible_names(child);
}

static void test_pages_fit_and_have_accessible_names(void)
{
    g_autoptr(TestWindow) window = test_window_open(720, 600);
    descant_playback_play_demo(descant_window_get_services(window)->playback);
    AdwViewStack *pages = ADW_VIEW_STACK(test_find_id(window, "pages"));
    g_autoptr(GListModel) list = G_LIST_MODEL(adw_view_stack_get_pages(pages));
    for (guint i = 0; i < g_list_model_get_n_items(list); i++) {
        g_autoptr(AdwViewStackPage) page = g_list_model_get_item(list, i);
        gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", adw_view_stack_page_get_name(page));
        test_run_main_loop(0.1);
        g_assert_true(gtk_widget_get_mapped(adw_view_stack_page_get_child(page)));
        GtkRequisition min_size;
        gtk_widget_get_preferred_size(GTK_WIDGET(window), &min_size, nullptr);
        g_assert_cmpint(min_size.width, <=, 720);
        g_assert_cmpint(min_size.height, <=, 600);
        assert_accessible_names(GTK_WIDGET(window));
    }
}

/* Adds each key of @trigger to @keys, and fails the test on a duplicate. */
static void add_unique_keys(GHashTable *keys, GtkShortcutTrigger *trigger)
{
    g_autofree char *text = gtk_shortcut_trigger_to_string(trigger);
    g_auto(GStrv) alternatives = g_strsplit(text, "|", -1);
    for (char **key = alternatives; *key; key++)
        if (!g_hash_table_add(keys, g_strdup(*key)))
            g_test_fail_printf("%s is bound to two shortcuts", *key);
}

static guint count_unique_keys(TestWindow *window)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GListModel) controllers = gtk_widget_observe_controllers(GTK_WIDGET(window));
    for (guint i = 0; i < g_list_model_get_n_items(controllers); i++) {
        g_autoptr(GtkEventController) controller = g_list_model_get_item(controllers, i);
        /* Skips GTK's built-in controllers, which are named. */
        if (!GTK_IS_SHORTCUT_CONTROLLER(controller) || gtk_event_controller_get_name(controller))
            continue;
        for (guint k = 0; k < g_list_model_get_n_items(G_LIST_MODEL(controller)); k++) {
            g_autoptr(GtkShortcut) shortcut = g_list_model_get_item(G_LIST_MODEL(controller), k);
            add_unique_keys(keys, gtk_shortcut_get_trigger(shortcut));
        }
    }
    return g_hash_table_size(keys);
}

/* While a library take is playing, every shortcut of each page is enabled. */
static void test_shortcuts_apply_to_visible_page(void)
{
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    DescantLibrary *library = descant_profile_get_library(descant_window_get_services(window)->profile);
    const DescantVoice voice = descant_voice_get_default(220);
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 3, 1);
    descant_library_flush(library);
    descant_library_add_recording(library, samples, nullptr);
    test_press_keys(window, "alt+4");
    test_wait_until(test_find_id(window, "notes_view"));
    test_press_keys(window, "ctrl+p");
    test_wait_until(test_find_label(window, "/ 0:03"));

    GtkWidget *pages = test_find_id(window, "pages");
    static const char *const names[] = {"choir", "practice", "live", "library"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_assert_true(gtk_widget_child_focus(adw_view_stack_get_visible_child(ADW_VIEW_STACK(pages)),
                                             GTK_DIR_TAB_FORWARD));
        gtk_widget_activate_action(GTK_WIDGET(window), "win.page", "s", names[i]);
        test_run_main_loop(0.1);
        g_assert_true(gtk_window_get_focus(GTK_WINDOW(window)) == pages);
        g_assert_cmpuint(count_unique_keys(window), >, 25);
    }

    test_press_keys(window, "F10");
    test_wait_until(gtk_window_get_focus(GTK_WINDOW(window)) != pages);
    gtk_popover_popdown(GTK_POPOVER(gtk_widget_get_native(gtk_window_get_focus(GTK_WINDOW(window)))));
    test_wait_until(gtk_window_get_focus(GTK_WINDOW(window)) == pages);

    test_press_keys(window, "alt+3");
    test_wait_until(test_find_label(window, "Mark"));
    g_assert_true(gtk_widget_grab_focus(gtk_widget_get_parent(test_find_label(window, "Mark"))));
    test_wait_until((test_press_keys(window, "m"), test_find_label(window, "Marked to return to")));
}

static void block_worker_once(void *call_count, const DescantLiveBlock *block [[maybe_unused]])
{
    /* Sleeps longer than the 4 s capture buffer lasts. */
    if (atomic_fetch_add((atomic_int *)call_count, 1) == 0)
        g_usleep(5 * G_USEC_PER_SEC);
}

static void test_overruns_are_counted(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(TestWindow) window = test_window_open(720, 600);
    DescantLive *live = descant_playback_get_engine(descant_window_get_services(window)->playback);
    test_wait_until(get_state(window) == DESCANT_LIVE_CAPTURING);
    g_assert_null(test_find_label(window, "dropout"));
    atomic_int call_count = 0;
    descant_live_add_tap(live, block_worker_once, &call_count);
    test_wait_until(test_find_label(window, "dropout"));
    test_wait_until(call_count > 1);
    descant_live_remove_tap(live, block_worker_once, &call_count);
    g_assert_cmpuint(descant_live_get_status(live).overrun_count, <, 5);
}

static GtkWidget *find_window(const char *title)
{
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (const GList *item = windows; item; item = item->next)
        if (g_strcmp0(gtk_window_get_title(item->data), title) == 0 && gtk_widget_get_mapped(item->data))
            return item->data;
    return nullptr;
}

static void test_dialogs(void)
{
    g_autoptr(TestWindow) window = test_window_open(720, 600);
    GtkWidget *dialog;
    test_press_keys(window, "ctrl+comma");
    test_wait_until((dialog = find_window("Preferences")));
    assert_accessible_names(dialog);
    adw_combo_row_set_selected(ADW_COMBO_ROW(test_find_id(dialog, "key")), 3);
    adw_combo_row_set_selected(ADW_COMBO_ROW(test_find_id(dialog, "naming")), DESCANT_NAMING_GERMAN);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(test_find_id(dialog, "a4_button")), 442);
    const DescantNotation notation =
        descant_settings_get_notation(descant_window_get_services(window)->settings);
    const DescantNoteName key_name = descant_format_key_name(&notation);
    g_assert_cmpstr(key_name.text, ==, "Es");
    g_assert_cmpfloat(notation.a4_hz, ==, 442);
    gtk_window_close(GTK_WINDOW(dialog));

    test_press_keys(window, "ctrl+question");
    test_wait_until((dialog = find_window("Keyboard Shortcuts")));
    g_assert_nonnull(test_find_label(dialog, "Freeze the view"));
    gtk_window_close(GTK_WINDOW(dialog));
}

static void on_uninhibit_timeout(void *shutdown)
{
    g_object_set_data(shutdown, "uninhibited", shutdown);
    descant_shutdown_uninhibit(shutdown);
}

static void on_shutdown_started(DescantShutdown *shutdown)
{
    g_timeout_add_once(100, on_uninhibit_timeout, shutdown);
}

static void test_shutdown_waits_for_inhibitors(void)
{
    TestWindow *window = test_window_open(720, 600);
    DescantServices services = descant_services_copy(descant_window_get_services(window));
    descant_shutdown_inhibit(services.shutdown);
    g_signal_connect(services.shutdown, "started", G_CALLBACK(on_shutdown_started), nullptr);
    test_window_close(window);
    g_assert_nonnull(g_object_get_data(G_OBJECT(services.shutdown), "uninhibited"));

    /* No widget leaks a reference to a service. */
    void *weak_pointers[] = {services.settings, services.messages, services.shutdown,
                             services.playback, services.profile,  services.results};
    for (size_t i = 0; i < G_N_ELEMENTS(weak_pointers); i++)
        g_object_add_weak_pointer(weak_pointers[i], &weak_pointers[i]);
    descant_services_clear(&services);
    for (size_t i = 0; i < G_N_ELEMENTS(weak_pointers); i++)
        test_wait_until(weak_pointers[i] == nullptr);
}

int main(int argc, char **argv)
{
    g_setenv("GTK_A11Y", "test", TRUE);
    test_ui_init(&argc, &argv);
    g_test_add_func("/window/pages", test_pages_fit_and_have_accessible_names);
    g_test_add_func("/window/shortcuts-apply-to-visible-page", test_shortcuts_apply_to_visible_page);
    g_test_add_func("/window/overruns-are-counted", test_overruns_are_counted);
    g_test_add_func("/window/dialogs", test_dialogs);
    g_test_add_func("/window/microphone-hotplug", test_microphone_hotplug);
    g_test_add_func("/window/files", test_opening_files);
    g_test_add_func("/window/shutdown-waits-for-inhibitors", test_shutdown_waits_for_inhibitors);
    return g_test_run();
}
