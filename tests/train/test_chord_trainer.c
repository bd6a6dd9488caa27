#include "analysis/ensemble/ensemble_context.h"
#include "tests/support/choir.h"

/* Creates a corpus with enough people for a held-out set. Returns: (transfer full): its directory. */
static char *create_corpus(void)
{
    g_autoptr(GString) index = g_string_new("file,kind,use,person\n");
    g_autoptr(GArray) speech = test_synthesize_speech(2);
    g_free(test_save_audio("talk.wav", speech));
    for (int person = 0; person < 24; person++) {
        DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(40 + 1.7 * person));
        voice.pitch_noise_cents = 8;
        g_autoptr(GArray) note = descant_synthesize_note(&voice, 1, (guint64)person);
        g_autofree char *name = g_strdup_printf("%d.wav", person);
        g_free(test_save_audio(name, note));
        g_string_append_printf(index, "%s,voice,train,%d\ntalk.wav,speech,train,%d\n", name, person, person);
    }
    g_string_append(index, "never-read.wav,choir,test,\nnever-read.wav,voice,test,30\n");
    g_autofree char *path = test_save_text("index.csv", index->str);
    return g_path_get_dirname(path);
}

static void test_trains_chord_model(void)
{
    g_autofree char *corpus = create_corpus(), *directory = test_build_path("out"),
                    *path = test_build_path("out/chords.json");
    g_auto(TestProcessResult) run =
        test_run_cli("train", "chords", corpus, "--output", directory, "--minutes", "1");
    g_assert_cmpstr(run.err, ==, "");
    const char *label = "F1 of all pitches";
    assert_contains(run.out, label);
    const double held_out_f1 = g_ascii_strtod(strstr(run.out, label) + strlen(label), nullptr);
    g_test_message("accuracy (F1) %.3f", held_out_f1);
    g_assert_cmpfloat(held_out_f1, >, 0.6);

    g_autoptr(JsonObject) model =
        descant_json_load(path, DESCANT_CHORD_MODEL_FORMAT, DESCANT_CHORD_MODEL_VERSION, nullptr);
    g_autoptr(DescantNetwork) candidate_network = descant_network_read(
        model, "candidate_network", DESCANT_ENSEMBLE_FEATURES, DESCANT_ENSEMBLE_OUTPUT_COUNT, nullptr);
    g_assert_nonnull(candidate_network);
}

static void test_rejects_empty_corpus(void)
{
    g_autofree char *index = test_save_text("index.csv", "file,kind,use\n"),
                    *corpus = g_path_get_dirname(index);
    g_auto(TestProcessResult) run = test_run_cli("train", "chords", corpus, "--output", corpus);
    g_assert_cmpint(run.status, ==, 1);
    assert_contains(run.err, "held notes");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/chord-trainer/trains-model", test_trains_chord_model);
    g_test_add_func("/chord-trainer/rejects-empty-corpus", test_rejects_empty_corpus);
    return g_test_run();
}
