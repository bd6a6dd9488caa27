#include "analysis/pitch/pitch_features.h"
#include "analysis/pitch/pitch_tracker.h"
#include "tests/support/training_corpus.h"
#include "train/candidate_dataset.h"
#include "train/data/pitch_labels.h"
#include "train/data/psola.h"
#include "train/data/scene.h"
#include "train/data/synthetic_clips.h"

/* Returns the fraction of the voiced frames of @expected where @actual_hz is within @tolerance_cents. */
static double compute_pitch_accuracy(const DescantLabeledClip *expected, const GArray *actual_hz,
                                     double tolerance_cents)
{
    size_t correct_count = 0, voiced_count = 0;
    for (guint i = 0; i < expected->f0_hz->len; i++) {
        const float hz = descant_labeled_clip_get_f0_hz(expected)[i];
        voiced_count += hz > 0;
        correct_count +=
            hz > 0 && fabs(descant_compute_interval_cents(hz, descant_samples_get_data(actual_hz)[i])) <
                          tolerance_cents;
    }
    g_assert_cmpuint(voiced_count, >, 50);
    return (double)correct_count / (double)voiced_count;
}

static void test_pitch_labels(void)
{
    const DescantMelodyNote notes[] = {{0, 0.2f}, {45, 0.5f}, {52, 0.5f}, {0, 0.4f}, {76, 0.9f}};
    const DescantVoice voice = descant_voice_get_default(200);
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), 1);
    g_autoptr(DescantLabeledClip) clip = descant_label_pitch(samples);
    const float *hz = descant_labeled_clip_get_f0_hz(clip);
    g_assert_cmpfloat(hz[10], ==, 0);
    g_assert_cmpfloat_with_epsilon(hz[45], 110, 0.1);
    g_assert_cmpfloat_with_epsilon(hz[95], descant_midi_to_hz(52), 0.1);
    g_assert_cmpfloat(hz[140], ==, 0);
    g_assert_cmpfloat_with_epsilon(hz[200], descant_midi_to_hz(76), 0.5);
}

static void test_labels_match_transformed_audio(void)
{
    DescantRandom random = {2};
    g_autoptr(GArray) samples = test_synthesize_syllables(50, 3);
    g_autoptr(DescantLabeledClip) speech = descant_label_pitch(samples);
    g_autoptr(DescantLabeledClip) song = descant_resynthesize_as_singing(speech, 1000, &random);
    g_assert_cmpuint(song->f0_hz->len, >, speech->f0_hz->len);
    g_autoptr(DescantLabeledClip) relabeled = descant_label_pitch(song->samples);
    g_assert_cmpfloat(compute_pitch_accuracy(song, relabeled->f0_hz, 40), >, 0.85);

    g_autoptr(DescantLabeledClip) resampled = descant_labeled_clip_sample_excerpt(song, 120, 1.3f, &random);
    g_autoptr(DescantLabeledClip) relabeled_resampled = descant_label_pitch(resampled->samples);
    g_assert_cmpfloat(compute_pitch_accuracy(resampled, relabeled_resampled->f0_hz, 40), >, 0.85);
}

/* The correct candidate has a positive first input; its second input is the target offset. */
static void test_fits_candidate_dataset(void)
{
    DescantRandom random = {4};
    g_autoptr(DescantCandidateDataset) dataset = descant_candidate_dataset_new(2, 2);
    for (int i = 0; i < 3000; i++) {
        const float offset = descant_random_draw_uniform(&random, -0.8f, 0.8f);
        const float rows[] = {i % 3 == 0 ? 1 : -1, offset, i % 3 == 1 ? 1 : -1, offset};
        descant_candidate_dataset_add(dataset, rows,
                                      (float[]){i % 3 == 0 ? offset : NAN, i % 3 == 1 ? offset : NAN});
    }
    g_autoptr(GPtrArray) datasets = g_ptr_array_new();
    g_ptr_array_add(datasets, dataset);
    g_autoptr(DescantNetwork) network = descant_train_candidate_selector(
        datasets,
        &(DescantCandidateTrainingOptions){.widths = (size_t[]){2, 16, 2}, .layer_count = 2, .epochs = 150});
    g_autofree float *scratch = descant_network_new_scratch(network, 2);
    const float *outputs = descant_network_run(network, (float[]){1, 0.5f, -1, 0.5f}, 2, 2, scratch);
    g_assert_cmpfloat(outputs[0], >, 2);
    g_assert_cmpfloat_with_epsilon(outputs[1], 0.5, 0.1);
    g_assert_cmpfloat(outputs[descant_network_get_output_stride(network)], <, -2);
}

typedef struct {
    DescantAnalysisBuffer *buffer;
    DescantPitchTracker *tracker;
    GArray *f0_hz;
} TrackingState;

static void append_pitches(void *data, DescantFrameRange range)
{
    const TrackingState *state = data;
    descant_pitch_tracker_process_range(state->tracker, range);
    for (gint64 index = MAX(range.first, 0); index < range.first + (gint64)range.count; index++)
        *descant_samples_extend(state->f0_hz, 1) =
            descant_analysis_buffer_get_frame(state->buffer, index)->f0_hz;
}

/* The trained tracker must be within 50 cents on 90 % of the voiced frames of held-out synthetic voices. */
static void test_held_out_accuracy(void)
{
    g_autofree char *corpus = test_create_training_corpus();
    g_autofree char *path = test_run_training("pitch", corpus, "0.01", "2");
    g_autoptr(JsonObject) document =
        descant_json_load(path, DESCANT_PITCH_FORMAT, DESCANT_PITCH_VERSION, nullptr);
    g_autoptr(DescantNetwork) candidate_network =
        descant_network_read(document, "candidate_network", DESCANT_CANDIDATE_NETWORK_INPUTS,
                             DESCANT_CANDIDATE_NETWORK_OUTPUTS, nullptr);
    g_autoptr(DescantNetwork) context_network =
        descant_network_read(document, "context_network", DESCANT_CONTEXT_NETWORK_INPUTS,
                             DESCANT_CONTEXT_NETWORK_OUTPUTS, nullptr);
    g_assert_true(candidate_network && context_network);

    DescantRandom random = {1000003};
    g_autoptr(DescantLabeledClip) voices = descant_labeled_clip_new(0);
    for (int i = 0; i < 10; i++) {
        g_autoptr(DescantLabeledClip) voice = descant_generate_voice_clip(200, &random);
        descant_labeled_clip_append(voices, voice);
    }
    g_autoptr(DescantAnalysisBuffer) buffer = descant_analysis_buffer_new(DESCANT_FRAMES_PER_S, 1);
    g_autoptr(DescantPitchTracker) tracker = descant_pitch_tracker_new_with_model(
        buffer,
        &(DescantPitchModel){.candidate_network = candidate_network, .context_network = context_network});
    g_autoptr(GArray) f0_hz = descant_samples_new(0);
    descant_process_clip_in_batches(voices->samples, 1, buffer, append_pitches,
                                    &(TrackingState){buffer, tracker, f0_hz});
    g_assert_cmpuint(f0_hz->len, >=, voices->f0_hz->len);
    const double accuracy = compute_pitch_accuracy(voices, f0_hz, 50);
    g_test_message("accuracy %.3f", accuracy);
    g_assert_cmpfloat(accuracy, >, 0.9);
}

static void test_rejects_invalid_arguments(void)
{
    g_autofree char *path = test_save_text("index.csv", "file,kind,use\n");
    g_autofree char *corpus = g_path_get_dirname(path);
    g_auto(TestProcessResult) empty_corpus_run = test_run_cli("train", "pitch", corpus, "--output", corpus);
    g_assert_cmpint(empty_corpus_run.status, ==, 1);
    assert_contains(empty_corpus_run.err, "the corpus needs");
    g_auto(TestProcessResult) missing_output_run = test_run_cli("train", "gate", corpus);
    g_assert_cmpint(missing_output_run.status, ==, 2);
    g_auto(TestProcessResult) zero_effort_run = test_run_cli("evaluate", "gate", corpus, "--effort", "0");
    g_assert_cmpint(zero_effort_run.status, ==, 2);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/pitch-training/labels", test_pitch_labels);
    g_test_add_func("/pitch-training/labels-match-transformed-audio", test_labels_match_transformed_audio);
    g_test_add_func("/pitch-training/choices", test_fits_candidate_dataset);
    g_test_add_func("/pitch-training/held-out-accuracy", test_held_out_accuracy);
    g_test_add_func("/pitch-training/refusals", test_rejects_invalid_arguments);
    return g_test_run();
}
