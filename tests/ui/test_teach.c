#include "analysis/bayes/model_private.h"
#include "audio/synth_source.h"
#include "base/leaks.h"
#include "config.h"
#include "tests/ui/support/ui_driver.h"
#include "ui/pages/teach/teach.h"

/* Returns: (transfer full): the file's path. */
static char *save_phrase(const char *name, float singers_formant, float vibrato_cents, float level_db,
                         float rest_s)
{
    const DescantMelodyNote melody[] = {{0, rest_s}, {55, 0.8f}, {57, 0.8f}, {59, 0.8f},
                                        {62, 1.2f},  {59, 0.8f}, {55, 1.6f}};
    DescantVoice voice = descant_get_demo_voice();
    voice.singers_formant = singers_formant;
    voice.vibrato_cents = vibrato_cents;
    voice.level_db = level_db;
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, melody, G_N_ELEMENTS(melody), 1);
    return test_save_audio(name, samples);
}

/* Returns: (transfer none) (nullable) */
static GtkWidget *find_window(bool (*matches)(GtkWindow *, const char *), const char *text)
{
    g_autoptr(GList) windows = gtk_window_list_toplevels();
    for (GList *item = windows; item; item = item->next)
        if (gtk_widget_get_mapped(item->data) && matches(item->data, text))
            return item->data;
    return nullptr;
}

static bool has_title(GtkWindow *window, const char *title)
{
    return g_strcmp0(gtk_window_get_title(window), title) == 0;
}

static bool has_label(GtkWindow *window, const char *text)
{
    return test_find_label(window, text);
}

static GtkWidget *wait_for_window(const char *title)
{
    test_wait_until(find_window(has_title, title));
    return find_window(has_title, title);
}

static void save_screenshot_if_enabled(void *window, const char *name)
{
    g_autofree char *path = g_getenv("DESCANT_SCREENSHOTS")
                                ? g_build_filename(g_getenv("DESCANT_SCREENSHOTS"), name, nullptr)
                                : nullptr;
    if (path)
        test_save_screenshot(window, path);
}

/* Selects @suffix in the format dialog and @path in the file dialog. */
static void complete_export_dialogs(const char *suffix, const char *path)
{
    test_wait_until(find_window(has_label, "Export "));
    adw_message_dialog_response(ADW_MESSAGE_DIALOG(find_window(has_label, "Export ")), suffix);
    gtk_window_destroy(GTK_WINDOW(find_window(has_label, "Export ")));
    GtkWidget *chooser = wait_for_window("Export");
    gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(chooser), path);
    test_run_main_loop(0.2);
    test_press_keys(chooser, "Return");
    test_wait_until(!find_window(has_title, "Export"));
}

static void assert_file_contains(const char *path, const char *substring)
{
    test_wait_until(g_file_test(path, G_FILE_TEST_EXISTS));
    g_autofree char *text = nullptr;
    g_assert_true(g_file_get_contents(path, &text, nullptr, nullptr));
    assert_contains(text, substring);
}

static void test_compare_window(void)
{
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    const DescantServices *services = descant_window_get_services(window);
    g_autofree char *weak_formant_path = save_phrase("September <plain> & soft.wav", 0, 0, -32, 0.5f);
    g_autofree char *strong_formant_path = save_phrase("December.wav", 0.8f, 50, -20, 2);
    descant_compare_present(GTK_WINDOW(window), services, (DescantTitledPath){weak_formant_path, nullptr},
                            (DescantTitledPath){strong_formant_path, nullptr});
    GtkWidget *compare_window = wait_for_window("Compare");
    test_wait_until(test_find_label(compare_window, "A was recorded 1"));
    g_assert_nonnull(test_find_label(compare_window, "September <plain> & soft.wav"));
    g_assert_nonnull(test_find_label(compare_window, "G3 to D4"));
    g_assert_nonnull(test_find_label(compare_window, "Singer"));
    g_assert_true(test_canvas_contains_text(compare_window, "Average Spectra", "dB in B"));
    save_screenshot_if_enabled(compare_window, "compare.png");

    test_press_keys(compare_window, "b");
    test_wait_until(descant_playback_get_status(services->playback)->cue_playing);
    test_press_keys(compare_window, "p");
    test_wait_until(!descant_playback_get_status(services->playback)->cue_playing);
    gtk_widget_activate_action(compare_window, "compare.swap", nullptr);
    g_assert_nonnull(test_find_label(compare_window, "B was recorded 1"));
    test_set_singer_is_child(window, true);
    g_assert_null(test_find_label(compare_window, "Singer"));

    gtk_widget_activate_action(compare_window, "compare.pin-a", nullptr);
    const DescantReference *reference = descant_results_get_reference(services->results);
    g_assert_cmpstr(reference->name, ==, "December.wav");
    g_assert_cmpfloat_with_epsilon(g_array_index(reference->f0_hz, float, 20), 196, 10);

    test_press_keys(compare_window, "a");
    test_wait_until(descant_playback_get_status(services->playback)->cue_playing);
    test_press_keys(compare_window, "ctrl+w");
    test_wait_until(!find_window(has_title, "Compare"));
    test_wait_until(!descant_playback_get_status(services->playback)->cue_playing);
}

static void test_chooser_lists_takes(void)
{
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    DescantLibrary *library = descant_profile_get_library(descant_window_get_services(window)->profile);
    const DescantVoice voice = descant_voice_get_default(220);
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 2, 1);
    descant_library_flush(library);
    descant_library_add_recording(library, samples, nullptr);
    descant_library_flush(library);
    g_autoptr(DescantTake) take = g_list_model_get_item(descant_library_get_takes(library), 0);
    g_autofree char *default_title = descant_take_dup_full_title(take);
    g_assert_true(g_regex_match_simple("^Take, \\d+ \\w+ \\d{4}, [0-9:]{8}$", default_title, 0, 0));
    descant_library_rename_take(library, take, "Before the lesson");
    descant_library_add_result(library, &(DescantResult){.exercise = "siren"}, nullptr);
    descant_library_flush(library);

    gtk_widget_activate_action(GTK_WIDGET(window), "win.compare", nullptr);
    GtkWidget *compare_window = wait_for_window("Compare");
    gtk_widget_activate_action(compare_window, "compare.select-recording", "i", 1);
    test_press_keys(wait_for_window("Choose a Recording to Compare"), "Return");
    test_wait_until(test_find_label(compare_window, "Before the lesson") ==
                    test_find_id(compare_window, "name_b"));

    test_set_singer_is_child(window, true);
    test_set_singer_is_child(window, false);
    g_assert_null(find_window(has_title, "Compare"));
}

static void test_invalid_files(void)
{
    g_autoptr(TestWindow) window = test_window_open(720, 600);
    const DescantServices *services = descant_window_get_services(window);
    g_autofree char *text = test_save_text("invalid.wav", "not sound"),
                    *valid_path = save_phrase("valid.wav", 0, 0, -20, 0.1f);
    descant_compare_present(GTK_WINDOW(window), services, (DescantTitledPath){valid_path, nullptr},
                            (DescantTitledPath){text, nullptr});
    GtkWidget *compare_window = wait_for_window("Compare");
    test_wait_until(test_find_label(compare_window, "Cannot open “invalid.wav”") &&
                    test_find_label(compare_window, "Choose a Second"));
    save_screenshot_if_enabled(compare_window, "compare-empty.png");
    gtk_window_close(GTK_WINDOW(compare_window));

    gtk_widget_activate_action(GTK_WIDGET(window), "win.pin-recording", "(^ays)", valid_path, "A take");
    test_wait_until(descant_results_get_reference(services->results));
    g_assert_cmpstr(descant_results_get_reference(services->results)->name, ==, "A take");

    /* Closing the main window also closes a comparison that is still loading. */
    descant_compare_present(GTK_WINDOW(window), services, (DescantTitledPath){valid_path, nullptr},
                            (DescantTitledPath){valid_path, nullptr});
    g_clear_pointer(&window, test_window_close);
    g_assert_null(find_window(has_title, "Compare"));
}

static void set_slider(GtkWidget *lab, const char *title, double value)
{
    GtkWidget *label = test_find_label(test_find_id(lab, "controls"), title);
    gtk_range_set_value(GTK_RANGE(gtk_label_get_mnemonic_widget(GTK_LABEL(label))), value);
}

/* Returns the value in @column of the summary row whose label contains @title, or NaN if there is no such
 * row yet. */
static double get_summary_value(GtkWidget *lab, const char *title, int column)
{
    GtkWidget *summary_grid = test_find_id(lab, "summary_grid"),
              *label = summary_grid ? test_find_label(summary_grid, title) : nullptr;
    for (int i = 0; label && i < column; i++)
        label = gtk_widget_get_next_sibling(label);
    const char *text = label ? gtk_label_get_text(GTK_LABEL(label)) : "nan";
    return g_str_has_prefix(text, "−") ? -g_ascii_strtod(text + strlen("−"), nullptr)
                                       : g_ascii_strtod(text, nullptr);
}

static void on_frame(float *f0_hz, const DescantAnalysisFrame *frame)
{
    *f0_hz = frame->center_hz;
}

static void test_lab_voice(void)
{
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    const DescantServices *services = descant_window_get_services(window);
    descant_lab_present(GTK_WINDOW(window), services);
    GtkWidget *lab = wait_for_window("Voice Lab");
    test_wait_until(isfinite(get_summary_value(lab, "Ring", 1)));
    const double ring_db = get_summary_value(lab, "Ring", 1), hnr_db = get_summary_value(lab, "Clarity", 1);
    set_slider(lab, "Singer’s formant", 1);
    set_slider(lab, "Vibrato rate", 7);
    test_wait_until(get_summary_value(lab, "Ring", 1) > ring_db + 6 &&
                    fabs(get_summary_value(lab, "Vibrato rate", 1) - 7) < 0.15);
    save_screenshot_if_enabled(lab, "lab.png");
    set_slider(lab, "Breathiness", 0.6);
    test_wait_until(get_summary_value(lab, "Clarity", 1) < hnr_db - 4);

    float detected_hz = 0;
    const gulong handler_id =
        g_signal_connect_swapped(services->results, "frame", G_CALLBACK(on_frame), &detected_hz);
    test_press_keys(lab, "ctrl+space");
    set_slider(lab, "Pitch", 57);
    test_wait_until(fabsf(detected_hz - 220) < 3 && test_find_label(lab, "Stop"));
    g_signal_handler_disconnect(services->results, handler_id);
    gtk_window_close(GTK_WINDOW(lab));
    g_assert_cmpint(descant_playback_get_source(services->playback), ==, DESCANT_PLAYBACK_SOURCE_MICROPHONE);
}

static void test_lab_recording(void)
{
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    const DescantServices *services = descant_window_get_services(window);
    g_autofree char *path = save_phrase("phrase.wav", 0, 30, -20, 0.1f);
    descant_playback_open_file(services->playback, path, nullptr);
    test_wait_until(descant_playback_get_path(services->playback));
    descant_lab_present(GTK_WINDOW(window), services);
    GtkWidget *lab = wait_for_window("Voice Lab");
    test_wait_until(get_summary_value(lab, "Ring", 3) == 0);
    g_assert_nonnull(test_find_label(lab, "heard no improvement"));
    set_slider(lab, "Boost or cut", 12);
    test_wait_until(get_summary_value(lab, "Ring", 3) > 6 && get_summary_value(lab, "Singer", 3) > 0);
    const double hnr_db = get_summary_value(lab, "Clarity", 2);
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(test_find_id(lab, "noise_10k")), TRUE);
    test_wait_until(get_summary_value(lab, "Clarity", 2) < hnr_db - 2);
    test_press_keys(lab, "ctrl+space");
    test_wait_until(test_find_label(window, "phrase.wav, altered"));
    save_screenshot_if_enabled(lab, "lab-recording.png");
}

/* Resizes @tool_window to 720×600 and asserts that its rightmost widget, @id, is not clipped. */
static void assert_fits_small_screen(GtkWidget *tool_window, const char *id, const char *screenshot_name)
{
    gtk_window_set_default_size(GTK_WINDOW(tool_window), 720, 600);
    test_wait_until(gtk_widget_get_width(tool_window) <= 720 && test_find_id(tool_window, id));
    graphene_rect_t bounds;
    test_wait_until(gtk_widget_compute_bounds(test_find_id(tool_window, id), tool_window, &bounds) &&
                    bounds.origin.x + bounds.size.width <= 720);
    save_screenshot_if_enabled(tool_window, screenshot_name);
}

static void test_large_text(void)
{
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    g_object_set(gtk_settings_get_default(), "gtk-xft-dpi", 144 * 1024, nullptr);
    const DescantServices *services = descant_window_get_services(window);
    g_autofree char *weak_formant_path = save_phrase("weak.wav", 0, 0, -32, 0.5f),
                    *strong_formant_path = save_phrase("strong.wav", 0.8f, 50, -20, 1);
    descant_compare_present(GTK_WINDOW(window), services, (DescantTitledPath){weak_formant_path, nullptr},
                            (DescantTitledPath){strong_formant_path, nullptr});
    GtkWidget *compare_window = wait_for_window("Compare");
    test_wait_until(test_find_label(compare_window, "A was recorded"));
    test_wait_until(gtk_widget_get_width(GTK_WIDGET(test_find_canvas(compare_window, "Pitch"))) > 1000);
    save_screenshot_if_enabled(compare_window, "large-compare-wide.png");
    assert_fits_small_screen(compare_window, "summary_grid", "large-compare.png");
    gtk_window_close(GTK_WINDOW(compare_window));

    descant_playback_open_file(services->playback, weak_formant_path, nullptr);
    test_wait_until(descant_playback_get_path(services->playback));
    descant_lab_present(GTK_WINDOW(window), services);
    GtkWidget *lab = wait_for_window("Voice Lab");
    test_wait_until(get_summary_value(lab, "Ring", 3) == 0);
    save_screenshot_if_enabled(lab, "large-lab-wide.png");
    assert_fits_small_screen(lab, "summary_grid", "large-lab-recording.png");
    gtk_stack_set_visible_child_name(
        gtk_stack_switcher_get_stack(GTK_STACK_SWITCHER(test_find_id(lab, "switcher"))), "voice");
    test_wait_until(isfinite(get_summary_value(lab, "Vibrato rate", 1)));
    assert_fits_small_screen(lab, "summary_grid", "large-lab-voice.png");
    gtk_settings_reset_property(gtk_settings_get_default(), "gtk-xft-dpi");
}

static void assert_pdf_contains(const char *path, const char *substring)
{
    assert_file_contains(path, "%PDF");
    g_auto(TestProcessResult) run = test_run_process((const char *const[]){"pdftotext", path, "-", nullptr});
    assert_contains(run.out, substring);
}

static void load_user_model(const DescantServices *services, const char *title)
{
    g_autofree char *path = test_build_path("model.json");
    g_autoptr(DescantModel) model =
        descant_model_new(title, (const char *const[]){"Oak", "Oak too", nullptr}, false);
    model->classifier = descant_get_builtin_model(DESCANT_BUILTIN_GENDER)->classifier;
    g_assert_true(descant_model_save(model, path, nullptr));
    descant_results_open_user_model(services->results, path);
    test_wait_until(descant_results_get_user_model(services->results));
}

/* Saves an equal-tempered major chord, whose third is 14 cents wider than just. Returns: (transfer full) */
static char *save_chord(void)
{
    static const float pitches[] = {48, 55, 64};
    constexpr double length_s = 4;
    g_autoptr(GArray) mix = descant_samples_new(descant_seconds_to_samples(length_s));
    for (size_t part = 0; part < G_N_ELEMENTS(pitches); part++) {
        DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(pitches[part]));
        voice.pitch_noise_cents = 4;
        g_autoptr(GArray) voice_samples = descant_synthesize_note(&voice, length_s, part);
        for (guint i = 0; i < MIN(mix->len, voice_samples->len); i++)
            descant_samples_get_data(mix)[i] += descant_samples_get_data(voice_samples)[i];
    }
    return test_save_audio("Tuesday.wav", mix);
}

static void check_rehearsal_exports(TestWindow *window)
{
    const DescantServices *services = descant_window_get_services(window);
    g_autoptr(GSettings) choir_settings = g_settings_new(DESCANT_APP_ID ".Choir");
    g_autofree char *chord = save_chord(), *pdf = test_build_path("choir.pdf"),
                    *csv = test_build_path("choir.csv");
    g_settings_set_boolean(choir_settings, "just-tuning", TRUE);
    descant_export_rehearsal(GTK_WINDOW(window), services, (DescantTitledPath){chord, nullptr});
    complete_export_dialogs(".pdf", pdf);
    assert_pdf_contains(pdf, "Tuesday");
    assert_pdf_contains(pdf, "against just tuning");
    descant_export_rehearsal(GTK_WINDOW(window), services, (DescantTitledPath){chord, nullptr});
    complete_export_dialogs(".csv", csv);
    assert_file_contains(csv, "\nchord-note,");

    g_autofree char *invalid_path = test_save_text("invalid.wav", "not sound"),
                    *output_path = test_build_path("invalid.pdf");
    descant_export_rehearsal(GTK_WINDOW(window), services, (DescantTitledPath){invalid_path, nullptr});
    complete_export_dialogs(".pdf", output_path);
    test_wait_until(test_find_label(window, "“invalid.pdf” was not saved: Cannot open “invalid”"));
    g_assert_false(g_file_test(output_path, G_FILE_TEST_EXISTS));
}

static void test_exports(void)
{
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    const DescantServices *services = descant_window_get_services(window);
    check_rehearsal_exports(window);
    g_autofree char *valid_path = save_phrase("valid.wav", 0, 0, -20, 0.1f);
    g_autofree char *pdf = test_build_path("take.pdf"), *comparison_pdf = test_build_path("comparison.pdf");
    load_user_model(services, "Timber");
    descant_export_report(GTK_WINDOW(window), services, (DescantTitledPath){valid_path, nullptr});
    descant_results_open_user_model(services->results, nullptr);
    complete_export_dialogs(".pdf", pdf);
    assert_pdf_contains(pdf, "Timber");
    assert_pdf_contains(pdf, "Oak");

    descant_compare_present(GTK_WINDOW(window), services, (DescantTitledPath){valid_path, nullptr},
                            (DescantTitledPath){valid_path, nullptr});
    GtkWidget *compare_window = wait_for_window("Compare");
    test_wait_until(test_find_label(compare_window, "equally loud"));
    load_user_model(services, "Grain");
    test_wait_until(test_find_label(compare_window, "Grain") && test_find_label(compare_window, "Oak"));
    gtk_widget_activate_action(compare_window, "compare.report", nullptr);
    descant_results_open_user_model(services->results, nullptr);
    complete_export_dialogs(".pdf", comparison_pdf);
    assert_pdf_contains(comparison_pdf, "Oak");
    test_wait_until(test_find_label(compare_window, "Ring"));
    g_assert_null(test_find_label(compare_window, "Grain"));
    g_autofree char *csv = test_build_path("comparison.csv"), *svg = test_build_path("pitch.svg");
    gtk_widget_activate_action(compare_window, "compare.report", nullptr);
    complete_export_dialogs(".csv", csv);
    assert_file_contains(csv, "ring_db,");
    gtk_widget_activate_action(compare_window, "compare.save-view", "s", "pitch");
    complete_export_dialogs(".svg", svg);
    assert_file_contains(svg, "<path");
}

int main(int argc, char **argv)
{
    /* The file dialog needs the system schemas; load them before the test's isolated XDG directories hide
     * them. */
    descant_set_leak_detection(false);
    g_settings_schema_source_get_default();
    descant_set_leak_detection(true);
    test_ui_init(&argc, &argv);
    g_test_add_func("/teach/compare", test_compare_window);
    g_test_add_func("/teach/chooser-lists-takes", test_chooser_lists_takes);
    g_test_add_func("/teach/invalid-files", test_invalid_files);
    g_test_add_func("/teach/lab-voice", test_lab_voice);
    g_test_add_func("/teach/lab-recording", test_lab_recording);
    g_test_add_func("/teach/large-text", test_large_text);
    /* Must run last: GTK keeps writing its recent files list to this test's directory. */
    g_test_add_func("/teach/exports", test_exports);
    return g_test_run();
}
