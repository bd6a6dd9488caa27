/* `descant-cli evaluate accuracy` on a synthetic corpus whose labels are right, or wrong by a known amount.
 */
#include "tests/support/support.h"

static const DescantMelodyNote melody[] = {{0, 0.5f}, {55, 1}, {59, 1}, {62, 1}, {57, 1}, {0, 0.5f}};

/* The labels of the first @wrong_count notes are two semitones too high. Returns: (transfer full) */
static char *create_corpus(size_t wrong_count)
{
    DescantVoice voice = descant_voice_get_default(200);
    voice.vibrato_hz = 5.5f;
    voice.vibrato_cents = 20;
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, melody, G_N_ELEMENTS(melody), 1);
    g_autoptr(GArray) backing = descant_samples_new(samples->len);
    for (guint i = 0; i < backing->len; i += DESCANT_RATE_HZ / 2)
        descant_samples_get_data(backing)[i] = 0.5f;
    g_free(test_save_audio("voice.wav", samples));
    g_free(test_save_audio("voice-backing.wav", backing));

    g_autoptr(GString) pitches = g_string_new(nullptr), notes = g_string_new(nullptr);
    for (size_t i = 1; i + 1 < G_N_ELEMENTS(melody); i++) {
        const double start_s = (double)i - 0.5, midi = melody[i].midi + (i <= wrong_count ? 2 : 0);
        g_string_append_printf(notes, "%f\t%f\t%f\n", start_s, start_s + 1, midi);
        for (int step = 3; step < 8; step++)
            g_string_append_printf(pitches, "%f,%f\n", start_s + 0.1 * step, descant_midi_to_hz(midi));
    }
    g_free(test_save_text("voice.f0.csv", pitches->str));
    g_free(test_save_text("voice.notes.tsv", notes->str));
    g_autofree char *index_path = test_save_text("index.csv", "file,kind,use,labels,person\n"
                                                              "voice.wav,voice,test,voice.f0.csv,a\n"
                                                              "voice.wav,voice,test,voice.notes.tsv,a\n"
                                                              "voice-backing.wav,backing,test,,b\n");
    return g_path_get_dirname(index_path);
}

static void test_figures_count_wrong_labels(const void *data)
{
    const size_t wrong_count = GPOINTER_TO_SIZE(data);
    g_autofree char *corpus = create_corpus(wrong_count);
    g_auto(TestProcessResult) result = test_run_cli("evaluate", "accuracy", corpus);
    g_assert_cmpint(result.status, ==, 0);
    static const char *const names[] = {"pitch.f1_clean", "notes.f1", "scale.accuracy"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *expected = g_strdup_printf("%s %.3f\n", names[i], 1 - (double)wrong_count / 4);
        assert_contains(result.out, expected);
    }
    assert_contains(result.out, "pitch.f1_room -\n");
    assert_contains(result.out, "songs.error -\n");
}

static void test_invalid_input_is_reported(void)
{
    g_autofree char *corpus = create_corpus(0);
    g_auto(TestProcessResult) unknown_task = test_run_cli("evaluate", "accuracy", corpus, "tempo");
    g_assert_cmpint(unknown_task.status, ==, 2);
    assert_contains(unknown_task.err, "tempo");

    g_free(test_save_text("voice.f0.csv", "0.1,220\n-5,220\n"));
    g_auto(TestProcessResult) invalid_label = test_run_cli("evaluate", "accuracy", corpus, "pitch");
    g_assert_cmpint(invalid_label.status, ==, 1);
    assert_contains(invalid_label.err, "voice.f0.csv: line 2");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/accuracy/correct-labels", GSIZE_TO_POINTER(0), test_figures_count_wrong_labels);
    g_test_add_data_func("/accuracy/one-wrong-label", GSIZE_TO_POINTER(1), test_figures_count_wrong_labels);
    g_test_add_func("/accuracy/invalid-input", test_invalid_input_is_reported);
    return g_test_run();
}
