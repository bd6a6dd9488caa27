#include <json-glib/json-glib.h>

#include "analysis/bayes/model_private.h"
#include "analysis/bayes/prediction_mean.h"
#include "synth/piano_synth.h"
#include "tests/support/microphone.h"
#include "tests/ui/support/ui_driver.h"

typedef struct {
    TestMicrophone *microphone;
    TestWindow *window;
    const DescantServices *services;
    GSettings *settings;
} Fixture;

static void setup_fixture(Fixture *fixture, const void *data [[maybe_unused]])
{
    fixture->microphone = test_microphone_start(DESCANT_RATE_HZ, 1);
    fixture->window = test_window_open(1280, 800);
    fixture->services = descant_window_get_services(fixture->window);
    fixture->settings = descant_settings_get_gsettings(fixture->services->settings);
    test_wait_until(descant_playback_get_status(fixture->services->playback)->clock_s > 0.1);
}

static void teardown_fixture(Fixture *fixture, const void *data [[maybe_unused]])
{
    test_window_close(fixture->window);
    test_microphone_free(fixture->microphone);
}

static GArray *synthesize_note(double midi, double length_s)
{
    DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(midi));
    voice.vibrato_cents = 30;
    return descant_synthesize_note(&voice, length_s, 1);
}

/* The note lasts 20 s, longer than any expected wait. */
static void play_sustained_note(Fixture *fixture, double midi)
{
    g_autoptr(GArray) samples = synthesize_note(midi, 20);
    test_microphone_play_samples(fixture->microphone, samples);
}

static void on_prediction(DescantPredictionMean *means, const DescantPrediction *prediction)
{
    descant_prediction_mean_add(&means[prediction->kind], prediction);
}

static double get_card_percent(Fixture *fixture, const char *name)
{
    const char *value = descant_canvas_get_accessible_value(test_find_canvas(fixture->window, name));
    return g_ascii_strtod(value + strcspn(value, "0123456789"), nullptr);
}

static void test_note_and_predictions(Fixture *fixture, const void *data [[maybe_unused]])
{
    DescantPredictionMean live_means[DESCANT_PREDICTION_KIND_COUNT] = {};
    g_signal_connect_swapped(fixture->services->results, "prediction", G_CALLBACK(on_prediction), live_means);
    g_assert_true(test_canvas_contains_text(fixture->window, "Note", "sing a note"));
    g_autoptr(GArray) samples = synthesize_note(57.2, 3);
    g_autofree char *path = test_save_audio("la.wav", samples);
    test_microphone_play_file(fixture->microphone, path);

    test_wait_until(test_canvas_contains_text(fixture->window, "Note", "A3 +20 cents"));
    test_wait_until(test_canvas_contains_text(fixture->window, "Scale", "la"));
    test_wait_until(test_canvas_contains_text(fixture->window, "Pitch", "Last note: A3"));
    g_assert_true(test_canvas_contains_text(fixture->window, "Pitch", "vibrato 5.5 Hz"));
    test_wait_until(test_canvas_contains_text(fixture->window, "Singer", ", too quiet"));
    g_assert_true(test_canvas_contains_text(fixture->window, "Singer", "%, tone "));
    g_assert_true(test_canvas_contains_text(fixture->window, "Singer", ", vibrato +"));
    g_assert_nonnull(test_find_label(fixture->window, "Just now"));
    g_signal_handlers_disconnect_by_data(fixture->services->results, live_means);

    g_auto(TestProcessResult) run = test_run_cli("analyze", "--json", path);
    g_autoptr(JsonNode) root = json_from_string(run.out, nullptr);
    const double singer = json_object_get_double_member(json_node_get_object(root), "singer");
    const double male = json_object_get_double_member(json_node_get_object(root), "male");
    JsonArray *scale = json_object_get_array_member(json_node_get_object(root), "scale");
    g_assert_cmpfloat_with_epsilon(
        descant_prediction_mean_get_posterior(&live_means[DESCANT_PREDICTION_SINGER], 0), singer, 0.05);
    g_assert_cmpfloat_with_epsilon(
        descant_prediction_mean_get_posterior(&live_means[DESCANT_PREDICTION_GENDER], 0), male, 0.05);
    g_assert_cmpfloat_with_epsilon(
        descant_prediction_mean_get_posterior(&live_means[DESCANT_PREDICTION_SCALE], 5),
        json_array_get_double_element(scale, 5), 0.05);
    /* The cards show only the last second. */
    g_assert_cmpfloat_with_epsilon(get_card_percent(fixture, "Singer"), 100 * singer, 15);
    g_assert_cmpfloat_with_epsilon(get_card_percent(fixture, "Voice"), 100 * MAX(male, 1 - male), 15);

    /* After the trace stops scrolling, silence causes no redraws. */
    guint64 draw_count;
    test_wait_until((draw_count = descant_canvas_get_draw_statistics().draw_count, test_run_main_loop(0.6),
                     draw_count == descant_canvas_get_draw_statistics().draw_count));
}

static void test_key_and_note_names(Fixture *fixture, const void *data [[maybe_unused]])
{
    play_sustained_note(fixture, 58);
    test_wait_until(test_canvas_contains_text(fixture->window, "Scale", "between notes"));
    g_assert_true(test_canvas_contains_text(fixture->window, "Note", "B♭3"));
    test_press_keys(fixture->window, "k");
    test_wait_until(test_find_label(fixture->window, "The key is now B♭ major"));
    test_wait_until(
        g_str_equal(descant_canvas_get_accessible_value(test_find_canvas(fixture->window, "Scale")), "do"));

    g_settings_set_string(fixture->settings, "note-names", "german");
    g_settings_set_double(fixture->settings, "a4-hz", 415.3);
    test_wait_until(test_canvas_contains_text(fixture->window, "Note", "H3 ±0 cents"));
    g_assert_nonnull(test_find_label(fixture->window, "B major"));
    g_assert_cmpuint(g_settings_get_uint(fixture->settings, "tonic"), ==, 10);
}

static void test_piano_shows_note_without_voice_predictions(Fixture *fixture,
                                                            const void *data [[maybe_unused]])
{
    g_autoptr(GArray) samples =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(float)), 20 * DESCANT_RATE_HZ);
    for (size_t start = 0; start < samples->len; start += 2 * DESCANT_RATE_HZ)
        descant_piano_add_note(&g_array_index(samples, float, start), samples->len - start,
                               descant_midi_to_hz(67), 1.5, -18);
    test_microphone_play_samples(fixture->microphone, samples);
    test_wait_until(test_canvas_contains_text(fixture->window, "Scale", "so, not singing") &&
                    test_canvas_contains_text(fixture->window, "Singer", "–, not singing"));
    g_assert_true(test_canvas_contains_text(fixture->window, "Note", "G4"));
    g_assert_true(test_canvas_contains_text(fixture->window, "Note", "not singing"));
}

static void test_freeze_and_pin(Fixture *fixture, const void *data [[maybe_unused]])
{
    play_sustained_note(fixture, 60);
    test_wait_until(test_canvas_contains_text(fixture->window, "Singer", "%"));
    test_press_keys(fixture->window, "space");
    test_wait_until(
        gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(test_find_id(fixture->window, "freeze_button"))));
    play_sustained_note(fixture, 67);
    test_run_main_loop(0.7);
    g_assert_true(test_canvas_contains_text(fixture->window, "Note", "C4"));

    test_press_keys(fixture->window, "p");
    test_wait_until(descant_results_get_reference(fixture->services->results));
    const DescantReference *reference = descant_results_get_reference(fixture->services->results);
    const float last_hz = g_array_index(reference->f0_hz, float, reference->f0_hz->len - 1);
    g_assert_cmpfloat_with_epsilon(descant_hz_to_midi(last_hz), 60, 0.5);
    const long bin = lround(descant_spectrum_hz_to_position(last_hz) * (DESCANT_SPECTRUM_POINTS - 1));
    g_assert_cmpfloat(reference->spectrum.level_db[bin], >, -50);

    test_press_keys(fixture->window, "space");
    test_wait_until(test_canvas_contains_text(fixture->window, "Note", "G4"));
    test_press_keys(fixture->window, "d");
    test_wait_until(test_canvas_contains_text(fixture->window, "Measures", "Vibrato rate 5.5 Hz"));
    test_press_keys(fixture->window, "p");
    test_wait_until(!descant_results_get_reference(fixture->services->results));
}

static void add_kind_to_mask(guint *mask, const DescantPrediction *prediction)
{
    *mask |= 1U << prediction->kind;
}

static void assert_delivered_kinds(Fixture *fixture, guint expected_displayed, guint expected_storable)
{
    DescantResults *results = fixture->services->results;
    guint displayed = 0, storable = 0;
    g_signal_connect_swapped(results, "prediction", G_CALLBACK(add_kind_to_mask), &displayed);
    g_signal_connect_swapped(results, "storable-prediction", G_CALLBACK(add_kind_to_mask), &storable);
    const DescantLiveStatus *status = descant_playback_get_status(fixture->services->playback);
    const double end_s = status->clock_s + 0.6;
    test_wait_until(status->clock_s > end_s && (displayed & expected_displayed) == expected_displayed);
    g_signal_handlers_disconnect_by_data(results, &displayed);
    g_signal_handlers_disconnect_by_data(results, &storable);
    g_assert_cmphex(displayed, ==, expected_displayed);
    g_assert_cmphex(storable, ==, expected_storable);
}

static void test_hidden_predictions_are_not_emitted(Fixture *fixture, const void *data [[maybe_unused]])
{
    constexpr guint scale_mask = 1U << DESCANT_PREDICTION_SCALE;
    constexpr guint builtin_mask =
        scale_mask | 1U << DESCANT_PREDICTION_SINGER | 1U << DESCANT_PREDICTION_GENDER;
    play_sustained_note(fixture, 57);
    assert_delivered_kinds(fixture, builtin_mask, builtin_mask);
    test_set_singer_is_child(fixture->window, true);
    assert_delivered_kinds(fixture, scale_mask, scale_mask);
    test_set_singer_is_child(fixture->window, false);
    g_settings_set_boolean(fixture->settings, "show-voice-scores", FALSE);
    assert_delivered_kinds(fixture, scale_mask, builtin_mask);
}

static void test_prediction_cards(Fixture *fixture, const void *data [[maybe_unused]])
{
    test_press_keys(fixture->window, "2");
    test_wait_until(test_find_label(fixture->window, "men’s or women’s"));
    test_set_singer_is_child(fixture->window, true);
    g_assert_null(test_find_canvas(fixture->window, "Singer"));
    g_assert_null(test_find_canvas(fixture->window, "Voice"));
    test_press_keys(fixture->window, "1");
    g_assert_nonnull(test_find_label(fixture->window, "major scale"));
    test_set_singer_is_child(fixture->window, false);
    g_assert_nonnull(test_find_canvas(fixture->window, "Singer"));
    g_settings_set_boolean(fixture->settings, "show-voice-scores", FALSE);
    g_assert_null(test_find_canvas(fixture->window, "Singer"));

    g_autofree char *corrupt_path = test_save_text("corrupt.json", "{}"),
                    *path = test_build_path("model.json");
    descant_results_open_user_model(fixture->services->results, corrupt_path);
    test_wait_until(test_find_label(fixture->window, "Cannot use the model “corrupt.json”"));
    DescantModel model = *descant_get_builtin_model(DESCANT_BUILTIN_GENDER);
    model.title = (char[]){"<Our> & choir"};
    g_assert_true(descant_model_save(&model, path, nullptr));
    descant_results_open_user_model(fixture->services->results, path);
    play_sustained_note(fixture, 50);
    test_wait_until(test_canvas_contains_text(fixture->window, model.title, "%"));

    TestWindow *second_window = test_window_open(720, 600);
    test_wait_until(test_find_canvas(second_window, model.title));
    descant_results_open_user_model(fixture->services->results, nullptr);
    g_assert_null(test_find_canvas(fixture->window, model.title));
    test_window_close(second_window);
}

static void test_presentation(Fixture *fixture, const void *data [[maybe_unused]])
{
    play_sustained_note(fixture, 64);
    test_press_keys(fixture->window, "F11");
    GtkWidget *presentation;
    test_wait_until((presentation = test_find_id(fixture->window, "presentation")));
    for (int press_count = 0; !test_find_label(presentation, "Note"); press_count++) {
        g_assert_cmpint(press_count, <, 6);
        test_press_keys(fixture->window, "Right");
    }
    DescantCanvas *presentation_canvas = DESCANT_CANVAS(test_find_id(presentation, "canvas"));
    test_wait_until(strstr(descant_canvas_get_accessible_value(presentation_canvas), "E4"));
    g_assert_cmpfloat(descant_canvas_get_style(presentation_canvas).scale, >, 2);
    const guint64 draw_count = descant_canvas_get_draw_statistics().draw_count;
    test_wait_until(descant_canvas_get_draw_statistics().draw_count > draw_count + 5);
    test_press_keys(fixture->window, "Escape");
    test_wait_until(!test_find_id(fixture->window, "presentation"));

    test_press_keys(fixture->window, "alt+4");
    test_press_keys(fixture->window, "alt+1");
    test_press_keys(fixture->window, "space");
    test_wait_until(
        gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(test_find_id(fixture->window, "freeze_button"))));
    test_press_keys(fixture->window, "space");
    test_press_keys(fixture->window, "s");
    test_wait_until(test_find_canvas(fixture->window, "Spectrogram"));
    gtk_widget_hide(GTK_WIDGET(fixture->window));
    const guint64 hidden_draw_count = descant_canvas_get_draw_statistics().draw_count;
    test_run_main_loop(0.3);
    g_assert_cmpuint(descant_canvas_get_draw_statistics().draw_count, ==, hidden_draw_count);
}

int main(int argc, char **argv)
{
    test_ui_init(&argc, &argv);
    g_test_add("/live-page/note-and-predictions", Fixture, nullptr, setup_fixture, test_note_and_predictions,
               teardown_fixture);
    g_test_add("/live-page/key-and-names", Fixture, nullptr, setup_fixture, test_key_and_note_names,
               teardown_fixture);
    g_test_add("/live-page/freeze-and-pin", Fixture, nullptr, setup_fixture, test_freeze_and_pin,
               teardown_fixture);
    g_test_add("/live-page/piano", Fixture, nullptr, setup_fixture,
               test_piano_shows_note_without_voice_predictions, teardown_fixture);
    g_test_add("/live-page/cards", Fixture, nullptr, setup_fixture, test_prediction_cards, teardown_fixture);
    g_test_add("/live-page/hidden-predictions", Fixture, nullptr, setup_fixture,
               test_hidden_predictions_are_not_emitted, teardown_fixture);
    g_test_add("/live-page/presentation", Fixture, nullptr, setup_fixture, test_presentation,
               teardown_fixture);
    return g_test_run();
}
