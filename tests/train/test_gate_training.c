#include "analysis/detect/gate_features.h"
#include "analysis/pitch/pitch_tracker.h"
#include "tests/support/training_corpus.h"
#include "train/data/pitch_labels.h"
#include "train/data/scene.h"
#include "train/data/synthetic_clips.h"
#include "train/gate/gate_contours.h"
#include "train/gate/gate_training.h"

typedef struct {
    DescantAnalysisBuffer *buffer;
    DescantPitchTracker *tracker;
    DescantGate *gate;
    size_t pitched_count, sung_count;
} GatingState;

static void count_frames(void *data, DescantFrameRange range)
{
    GatingState *state = data;
    descant_pitch_tracker_process_range(state->tracker, range);
    descant_gate_run(state->gate, range);
    const gint64 first = range.first - DESCANT_GATE_DELAY_FRAMES;
    for (gint64 index = MAX(first, 0); index < first + (gint64)range.count; index++) {
        const DescantAnalysisFrame *frame = descant_analysis_buffer_get_frame(state->buffer, index);
        state->pitched_count += frame->f0_hz > 0;
        state->sung_count += frame->f0_hz > 0 && frame->sung;
    }
}

/* Returns the fraction of the pitched frames of @samples that @model classifies as sung. */
static double compute_sung_fraction(const DescantGateModel *model, const GArray *samples)
{
    g_autoptr(DescantAnalysisBuffer) buffer = descant_analysis_buffer_new(DESCANT_FRAMES_PER_S, 1);
    g_autoptr(DescantPitchTracker) tracker = descant_pitch_tracker_new(buffer);
    g_autoptr(DescantGate) gate = descant_gate_new_with_model(buffer, model);
    GatingState state = {buffer, tracker, gate, 0, 0};
    descant_process_clip_in_batches(samples, DESCANT_GATE_DELAY_FRAMES, buffer, count_frames, &state);
    g_assert_cmpuint(state.pitched_count, >, 50);
    const double fraction = (double)state.sung_count / (double)state.pitched_count;
    g_test_message("sung fraction %.3f", fraction);
    return fraction;
}

/* The accuracies are over the pitched frames of held-out audio. Speech is harder, because the trainer also
 * resynthesizes the same syllables as singing. */
static void test_held_out_accuracy(void)
{
    constexpr double min_accuracy = 0.8;
    constexpr double min_speech_accuracy = 0.6;
    g_autofree char *corpus = test_create_training_corpus();
    g_autofree char *path = test_run_training("gate", corpus, "0.02", "2");
    g_autoptr(JsonObject) document =
        descant_json_load(path, DESCANT_GATE_FORMAT, DESCANT_GATE_VERSION, nullptr);
    g_auto(DescantGateModel) model = {
        descant_network_read(document, "voice", DESCANT_GATE_INPUTS, 1, nullptr),
        descant_network_read(document, "singing", DESCANT_GATE_SINGING_INPUTS, 1, nullptr)};
    g_assert_true(model.voice && model.singing);

    DescantRandom random = {1000003};
    g_autoptr(DescantLabeledClip) voices = descant_labeled_clip_new(0);
    for (int i = 0; i < 10; i++) {
        g_autoptr(DescantLabeledClip) voice = descant_generate_voice_clip(200, &random);
        descant_labeled_clip_append(voices, voice);
    }
    g_autoptr(DescantLabeledClip) piano = descant_generate_piano_clip(1500, false, &random);
    g_autoptr(GArray) speech = test_synthesize_syllables(52, 11);
    g_assert_cmpfloat(compute_sung_fraction(&model, voices->samples), >, min_accuracy);
    g_assert_cmpfloat(compute_sung_fraction(&model, piano->samples), <, 1 - min_accuracy);
    g_assert_cmpfloat(compute_sung_fraction(&model, speech), <, 1 - min_speech_accuracy);
}

static char *train_and_read_model(const char *corpus, const char *thread_count)
{
    g_autofree char *path = test_run_training("gate", corpus, "0.001", thread_count);
    char *text = nullptr;
    g_assert_true(g_file_get_contents(path, &text, nullptr, nullptr));
    return text;
}

static void test_commands(void)
{
    g_autofree char *corpus = test_create_training_corpus();
    g_autofree char *single_threaded_json = train_and_read_model(corpus, "1");
    g_autofree char *multithreaded_json = train_and_read_model(corpus, "3");
    g_assert_true(g_str_equal(single_threaded_json, multithreaded_json));
    g_auto(TestProcessResult) no_force_run = test_run_cli("train", "gate", corpus, "--output", corpus);
    assert_contains(no_force_run.err, "gate.json: the file exists");
    g_auto(TestProcessResult) run = test_run_cli("evaluate", "gate", corpus, "--effort", "0.001");
    g_assert_cmpint(run.status, ==, 0);
    assert_contains(run.out, "instruments");
}

static void test_instrument_kinds_share_a_fold(void)
{
    g_autoptr(GPtrArray) rows = descant_corpus_parse("file,kind,use,content\n"
                                                     "a.wav,instrument,train,cello; phrase\n"
                                                     "b.wav,instrument,train,violin; phrase\n"
                                                     "c.wav,instrument,train,cello section; single note\n"
                                                     "d.wav,instrument,train,alto recorder\n",
                                                     ".", nullptr);
    g_autoptr(DescantLabeledClip) clip = descant_labeled_clip_new(100);
    g_autoptr(GPtrArray) no_entries = g_ptr_array_new();
    g_autoptr(GPtrArray) instruments = g_ptr_array_new();
    DescantBankEntry entries[4];
    for (guint i = 0; i < G_N_ELEMENTS(entries); i++) {
        entries[i] = (DescantBankEntry){clip, i % DESCANT_BANK_FOLDS, rows->pdata[i]};
        g_ptr_array_add(instruments, &entries[i]);
    }
    DescantClipBank bank = {.held_out_fold = -1};
    for (DescantClipCategory category = 0; category < DESCANT_CLIP_CATEGORY_COUNT; category++)
        bank.categories[category] = category == DESCANT_CLIP_CATEGORY_INSTRUMENTS ? instruments : no_entries;
    g_autoptr(DescantGateFolds) folds = descant_gate_folds_new(&bank);
    guint entry_count = 0;
    for (int fold = 0; fold < DESCANT_BANK_FOLDS; fold++) {
        GPtrArray *members = folds->folds[fold].recordings.categories[DESCANT_CLIP_CATEGORY_INSTRUMENTS];
        const bool has_cello = g_ptr_array_find(members, &entries[0], nullptr);
        g_assert_cmpint(g_ptr_array_find(members, &entries[2], nullptr), ==, has_cello);
        g_assert_false(has_cello && g_ptr_array_find(members, &entries[1], nullptr));
        entry_count += members->len;
    }
    g_assert_cmpuint(entry_count, ==, G_N_ELEMENTS(entries));
    g_assert_cmpint(descant_get_instrument_family(entries[2].row), ==, DESCANT_INSTRUMENT_FAMILY_BOWED);
    g_assert_cmpint(descant_get_instrument_family(entries[3].row), ==, DESCANT_INSTRUMENT_FAMILY_WIND);
}

static void test_pitch_correction_transposes_to_semitones(void)
{
    const float recorded_midi = 57.4f;
    const DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(recorded_midi));
    g_autoptr(GArray) note = descant_synthesize_note(&voice, 1, 1);
    g_autoptr(DescantLabeledClip) recording = descant_label_pitch(note);
    double midi_sum = 0, frame_count = 0;
    for (guint64 seed = 0; seed < 20; seed++) {
        g_autoptr(DescantLabeledClip) corrected =
            descant_apply_random_contour(recording, 80, 1, 0.001f, 1, &(DescantRandom){seed});
        g_autoptr(DescantLabeledClip) measured = descant_label_pitch(corrected->samples);
        for (size_t frame = 0; frame < measured->f0_hz->len; frame++) {
            const float midi = descant_labeled_clip_get_midi(measured, frame);
            midi_sum += midi;
            frame_count += midi > 0;
        }
    }
    g_assert_cmpfloat_with_epsilon(midi_sum / frame_count, 57, 0.1);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/gate-training/held-out-accuracy", test_held_out_accuracy);
    g_test_add_func("/gate-training/commands", test_commands);
    g_test_add_func("/gate-training/instrument-kinds", test_instrument_kinds_share_a_fold);
    g_test_add_func("/gate-training/pitch-correction", test_pitch_correction_transposes_to_semitones);
    return g_test_run();
}
