#include "analysis/detect/label_track.h"
#include "analysis/detect/song_model.h"
#include "audio/decoder.h"
#include "tests/support/call_response.h"
#include "train/data/corpus.h"

static const char call_response_labels[] = "\xef\xbb\xbf"
                                           "6,0\t10,0\tsing\r\n17,0\t21,0\tsing\r\n28,0\t32,0\tsing\r\n";

static void save_call_response(const char *name, float min_midi, const char *labels)
{
    g_autoptr(GArray) samples = test_call_response_new(min_midi);
    g_autofree char *audio_name = g_strconcat(name, ".wav", nullptr),
                    *labels_name = g_strconcat(name, ".txt", nullptr);
    g_free(test_save_audio(audio_name, samples));
    if (labels)
        g_free(test_save_text(labels_name, labels));
}

static double compute_sung_fraction(const TestProcessResult *run, DescantSpan span)
{
    g_assert_cmpstr(run->err, ==, "");
    g_autoptr(DescantLabelTrack) labels = descant_label_track_parse(run->out, nullptr);
    g_assert_true(g_str_has_prefix(run->out, "0.000\t"));
    g_assert_cmpfloat(labels->end_s, >=, TEST_CALL_RESPONSE_S);
    return descant_spans_compute_coverage(labels->sung, span);
}

static void assert_finds_phrases(const TestProcessResult *run)
{
    for (size_t i = 0; i < TEST_CALL_RESPONSE_PHRASE_COUNT; i++) {
        const DescantSpan phrase = test_call_response_phrases[i];
        g_assert_cmpfloat(compute_sung_fraction(run, phrase), >, 0.7);
        g_assert_cmpfloat(compute_sung_fraction(run, (DescantSpan){phrase.start_s - 5, phrase.start_s}), <,
                          0.25);
    }
}

static void assert_run_fails(TestProcessResult run, int status, const char *message)
{
    g_assert_cmpint(run.status, ==, status);
    assert_contains(run.err, message);
    g_assert_cmpstr(run.out, ==, "");
    test_process_result_clear(&run);
}

static void test_train_on_user_songs(void)
{
    g_autofree char *directory = test_build_path(""), *model_path = test_build_path("mine.json"),
                    *song_path = test_build_path("c.wav");
    assert_run_fails(test_run_cli("train", "songs", directory, "-o", model_path), 1, "holds no sound files");
    save_call_response("c", 56, nullptr);
    assert_run_fails(test_run_cli("train", "songs", directory, "-o", model_path), 1,
                     "no song has a label track");
    save_call_response("a", 55, call_response_labels);
    assert_run_fails(test_run_cli("train", "songs", directory, "-o", model_path), 1, "at least 20 seconds");
    save_call_response("b", 57, "6\t10\tchorus\n");
    assert_run_fails(test_run_cli("train", "songs", directory, "-o", model_path), 1,
                     "b.txt: the label “chorus” on line 1");
    g_free(test_save_text("b.txt", "6\t10\tsing\n60\t70\tsing\n"));
    assert_run_fails(test_run_cli("train", "songs", directory, "-o", model_path), 1,
                     "b.wav: its label track marks singing after");
    g_free(test_save_text("b.txt", call_response_labels));

    g_auto(TestProcessResult) train_run =
        test_run_cli("train", "songs", directory, "-o", model_path, "--effort", "0.002");
    g_assert_cmpstr(train_run.err, ==, "");
    assert_contains(train_run.out, "unlabelled");
    g_auto(TestProcessResult) network_run = test_run_cli("detect", "--model", model_path, song_path);
    assert_finds_phrases(&network_run);
    g_auto(TestProcessResult) paper_method_run =
        test_run_cli("detect", "--model", model_path, "--method", "paper", song_path);
    assert_finds_phrases(&paper_method_run);
    g_autoptr(DescantSongModel) model = descant_song_model_load(model_path, nullptr);
    g_assert_nonnull(model->speech_network);
    g_assert_nonnull(model->adapted_hmm_classifier);

    assert_run_fails(test_run_cli("detect", "--model", song_path, song_path), 1, "c.wav");
    assert_run_fails(test_run_cli("detect", "--method", "guess", song_path), 2, "--method");
    assert_run_fails(test_run_cli("detect", model_path), 1, "mine.json");
}

/* Per-song normalization would remove the difference between the classes. */
static void test_single_class_songs_are_not_normalized(void)
{
    const DescantVoice voice = descant_voice_get_default(220);
    g_autoptr(GArray) singing = descant_synthesize_note(&voice, 31, 1),
                      silence = descant_samples_new(singing->len);
    g_autofree char *directory = test_build_path(""), *model_path = test_build_path("mine.json"),
                    *song_path = test_save_audio("a.wav", singing);
    g_free(test_save_audio("b.wav", silence));
    g_free(test_save_text("a.txt", "0\t31\tsing\n"));
    g_free(test_save_text("b.txt", "0\t31\tnosing\n"));
    g_auto(TestProcessResult) train_run =
        test_run_cli("train", "songs", directory, "-o", model_path, "--effort", "0.001");
    g_assert_cmpstr(train_run.err, ==, "");
    g_auto(TestProcessResult) run =
        test_run_cli("detect", "--model", model_path, "--method", "paper", song_path);
    g_assert_cmpstr(run.out, ==, "0.000\t31.000\tsing\n");
}

/* Saves 40 s of the corpus's read speech. Returns: (transfer full): its path. */
static char *save_corpus_speech(const char *corpus_directory)
{
    g_autoptr(GPtrArray) corpus = descant_corpus_load(corpus_directory, nullptr);
    g_autoptr(GPtrArray) rows = descant_corpus_select(corpus, "speech", "train");
    g_autoptr(GArray) speech = descant_samples_new(0);
    for (guint i = 0; descant_samples_to_seconds(speech->len) < 40; i++) {
        g_assert_cmpuint(i, <, rows->len);
        g_autoptr(GArray) clip = descant_decode_file(((DescantCorpusRow *)rows->pdata[i])->path, 8, nullptr);
        g_array_append_vals(speech, clip->data, clip->len);
    }
    return test_save_audio(".speech.wav", speech); /* hidden files are not trained on */
}

static void test_user_model_rejects_real_speech(void)
{
    g_autofree char *corpus_directory = test_build_corpus_path("");
    if (!corpus_directory)
        return;
    g_autofree char *directory = test_build_path(""), *model_path = test_build_path("mine.json"),
                    *speech_path = save_corpus_speech(corpus_directory);
    save_call_response("a", 55, call_response_labels);
    save_call_response("b", 57, call_response_labels);
    g_auto(TestProcessResult) train_run =
        test_run_cli("train", "songs", directory, "-o", model_path, "--effort", "0.1");
    g_assert_cmpstr(train_run.err, ==, "");
    g_auto(TestProcessResult) run = test_run_cli("detect", "--model", model_path, speech_path);
    g_assert_cmpfloat(compute_sung_fraction(&run, (DescantSpan){0, 40}), <, 0.15);
}

/* The labels annotate the piano instead of the voice, so only a detector trained on them can match them.
 * c.wav, by @test_person, is held out. */
static void save_corpus(const char *test_person)
{
    static const char piano_labels[] = "1\t5\tsing\n12\t16\tsing\n23\t27\tsing\n";
    save_call_response("a", 55, piano_labels);
    save_call_response("b", 57, piano_labels);
    save_call_response("c", 56, piano_labels);
    g_autofree char *index = g_strdup_printf("file,labels,kind,use,person\na.wav,a.txt,song,train,Ann\n"
                                             "b.wav,b.txt,song,train,Bo\nc.wav,c.txt,song,test,%s\n",
                                             test_person);
    g_free(test_save_text("index.csv", index));
}

/* Each hidden Markov model must misclassify less than 20 % of the held-out seconds. */
static void test_hmm_held_out_accuracy(void)
{
    g_autofree char *directory = test_build_path("");
    save_corpus("Bo");
    assert_run_fails(test_run_cli("evaluate", "songs", directory), 1, "“Bo” has songs among both");
    save_corpus("Cy");
    g_auto(TestProcessResult) evaluate_run = test_run_cli("evaluate", "songs", directory);
    g_assert_cmpstr(evaluate_run.err, ==, "");
    static const char *const names[] = {"\nMFCC ",
                                        "OFCC vib ",
                                        "OFCC har ",
                                        "TBCC ",
                                        "CoAL vib,har ",
                                        "CoAL vib,har,MFCC ",
                                        "CoALL vib,har ",
                                        "CoALL vib,har,MFCC ",
                                        "Normalized MFCC ",
                                        "Normalized vib ",
                                        "Normalized har ",
                                        "Adapted MFCC ",
                                        "Adapted CoALL ",
                                        "Confident CoALL ",
                                        "\n1 ",
                                        "\n2 "};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_contains(evaluate_run.out, names[i]);
        g_assert_cmpfloat(g_ascii_strtod(strstr(evaluate_run.out, names[i]) + strlen(names[i]), nullptr), <,
                          20);
    }
}

/* A network trained from random weights must classify 80 % of the held-out piano and silence correctly. The
 * voice is not scored, because the trainer's synthetic singers contradict its labels. */
static void test_network_held_out_accuracy(void)
{
    constexpr double min_accuracy = 0.8;
    g_autofree char *directory = test_build_path(""), *model_path = test_build_path("songs.json"),
                    *song_path = test_build_path("c.wav");
    save_corpus("Cy");
    g_auto(TestProcessResult) train_run =
        test_run_cli("train", "songs", directory, "-o", directory, "--effort", "0.002");
    g_assert_cmpstr(train_run.err, ==, "");
    g_auto(TestProcessResult) run = test_run_cli("detect", "--model", model_path, song_path);
    double recall = 0;
    for (size_t i = 0; i < TEST_CALL_RESPONSE_PHRASE_COUNT; i++) {
        const DescantSpan piano_span = {test_call_response_phrases[i].start_s - 5,
                                        test_call_response_phrases[i].start_s - 1};
        recall += compute_sung_fraction(&run, piano_span) / TEST_CALL_RESPONSE_PHRASE_COUNT;
    }
    g_test_message("recall %.3f", recall);
    g_assert_cmpfloat(recall, >, min_accuracy);
    g_assert_cmpfloat(compute_sung_fraction(&run, (DescantSpan){33, 38}), <, 1 - min_accuracy);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/songs/user-songs", test_train_on_user_songs);
    g_test_add_func("/songs/single-class-songs", test_single_class_songs_are_not_normalized);
    g_test_add_func("/songs/user-model-rejects-real-speech", test_user_model_rejects_real_speech);
    g_test_add_func("/songs/hmm-accuracy", test_hmm_held_out_accuracy);
    g_test_add_func("/songs/network-accuracy", test_network_held_out_accuracy);
    return g_test_run();
}
