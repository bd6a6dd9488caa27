#include "train/gate/gate_training.h"

#include <glib/gi18n-lib.h>

#include "analysis/detect/gate_features.h"
#include "analysis/pitch/pitch_tracker.h"
#include "base/parallel.h"
#include "train/candidate_dataset.h"
#include "train/data/scene.h"
#include "train/gate/gate_scenes.h"

constexpr int SCENE_COUNT = 7800;
constexpr int FRAME_STRIDE = 8;
constexpr int NOISE_FRAME_STRIDE = 2; /* few frames of noise are pitched */

/* Scene i is generated from the recordings of fold i % DESCANT_BANK_FOLDS. */
struct DescantGateExamples {
    GPtrArray *voice_datasets, *singing_datasets; /* (element-type DescantCandidateDataset): one per scene */
};

typedef struct {
    const DescantLabeledClip *scene;
    DescantAnalysisBuffer *buffer;
    DescantPitchTracker *tracker;
    DescantGateFeatureExtractor *extractor;
    DescantCandidateDataset *voice_dataset, *singing_dataset;
} DatasetBuilder;

static void collect_examples(void *data, DescantFrameRange range)
{
    const DatasetBuilder *builder = data;
    descant_pitch_tracker_process_range(builder->tracker, range);
    descant_gate_feature_extractor_process_frames(builder->extractor, range);
    const gint64 first = range.first - DESCANT_GATE_DELAY_FRAMES;
    for (gint64 index = MAX(first, 0); index < MIN(first + (gint64)range.count, DESCANT_GATE_SCENE_FRAMES);
         index++) {
        const float label = descant_labeled_clip_get_f0_hz(builder->scene)[index];
        const DescantAnalysisFrame *frame = descant_analysis_buffer_get_frame(builder->buffer, index);
        /* In a song or a choir, only a pitch with high voicing probability is likely to be a voice's. */
        const bool sung = label == DESCANT_GATE_LABEL_SUNG_IN_MIX ? frame->voicing > 0.8f : label > 0;
        const bool is_voice = sung || label == DESCANT_GATE_LABEL_SPEECH,
                   is_noise = label == DESCANT_GATE_LABEL_NOISE;
        if (index % (is_noise ? NOISE_FRAME_STRIDE : FRAME_STRIDE) != 0 || frame->f0_hz == 0 ||
            !(is_voice || is_noise || label == DESCANT_GATE_LABEL_NO_VOICE))
            continue;
        const float positive = 0, negative = NAN;
        float row[DESCANT_GATE_INPUTS];
        descant_gate_feature_extractor_write_features(builder->extractor, index, row);
        descant_candidate_dataset_add(builder->voice_dataset, row, is_voice ? &positive : &negative);
        if (is_voice)
            descant_candidate_dataset_add(builder->singing_dataset, row, sung ? &positive : &negative);
    }
}

typedef struct {
    const DescantGateFolds *folds;
    GPtrArray *voice_datasets, *singing_datasets;
    const DescantProgress *progress;
} CollectionJob;

static void collect_scene(void *data, guint thread, size_t index, [[maybe_unused]] size_t end)
{
    const CollectionJob *job = data;
    DescantRandom random = {index};
    g_autoptr(DescantLabeledClip) scene =
        descant_generate_gate_scene(&job->folds->folds[index % DESCANT_BANK_FOLDS].balanced, &random);
    g_autoptr(DescantAnalysisBuffer) buffer = descant_analysis_buffer_new(DESCANT_FRAMES_PER_S, 1);
    g_autoptr(DescantPitchTracker) tracker = descant_pitch_tracker_new(buffer);
    g_autoptr(DescantGateFeatureExtractor) extractor = descant_gate_feature_extractor_new(buffer);
    DatasetBuilder builder = {scene,
                              buffer,
                              tracker,
                              extractor,
                              descant_candidate_dataset_new(1, DESCANT_GATE_INPUTS),
                              descant_candidate_dataset_new(1, DESCANT_GATE_SINGING_INPUTS)};
    descant_process_clip_in_batches(scene->samples, DESCANT_GATE_DELAY_FRAMES, buffer, collect_examples,
                                    &builder);
    job->voice_datasets->pdata[index] = builder.voice_dataset;
    job->singing_datasets->pdata[index] = builder.singing_dataset;
    if (thread == 0)
        descant_progress_report(job->progress, _("Mixing singing, talk and instruments"),
                                (double)index / job->voice_datasets->len);
}

static GPtrArray *create_dataset_array(double count)
{
    GPtrArray *datasets = g_ptr_array_new_with_free_func((GDestroyNotify)descant_candidate_dataset_free);
    g_ptr_array_set_size(datasets, (int)ceil(count));
    return datasets;
}

DescantGateExamples *descant_gate_examples_new(const DescantGateFolds *folds, double data_scale,
                                               const DescantProgress *progress)
{
    g_return_val_if_fail(folds != nullptr && data_scale > 0, nullptr);
    DescantGateExamples *examples = g_new(DescantGateExamples, 1);
    *examples = (DescantGateExamples){create_dataset_array(data_scale * SCENE_COUNT),
                                      create_dataset_array(data_scale * SCENE_COUNT)};
    descant_parallel_for(
        descant_get_thread_count(), examples->voice_datasets->len, 1, collect_scene,
        &(CollectionJob){folds, examples->voice_datasets, examples->singing_datasets, progress});
    return examples;
}

void descant_gate_examples_free(DescantGateExamples *examples)
{
    g_ptr_array_unref(examples->voice_datasets);
    g_ptr_array_unref(examples->singing_datasets);
    g_free(examples);
}

static DescantNetwork *fit_network(const GPtrArray *datasets, int held_out_fold,
                                   const DescantCandidateTrainingOptions *options)
{
    constexpr double min_presented_count = 150000;
    constexpr double max_epochs = 30;
    g_autoptr(GPtrArray) training_datasets = g_ptr_array_new();
    double example_count = 0;
    for (guint i = 0; i < datasets->len; i++) {
        DescantCandidateDataset *dataset = datasets->pdata[i];
        if ((int)(i % DESCANT_BANK_FOLDS) != held_out_fold) {
            g_ptr_array_add(training_datasets, dataset);
            example_count += dataset->target_offsets->len;
        }
    }
    /* A small dataset needs more epochs for the optimizer to converge. */
    DescantCandidateTrainingOptions adjusted_options = *options;
    adjusted_options.epochs = CLAMP(min_presented_count / MAX(example_count, 1), options->epochs, max_epochs);
    return descant_train_candidate_selector(training_datasets, &adjusted_options);
}

DescantGateModel descant_fit_gate(const DescantGateExamples *examples, int held_out_fold,
                                  const DescantProgress *progress)
{
    g_return_val_if_fail(examples != nullptr && held_out_fold < DESCANT_BANK_FOLDS, (DescantGateModel){});
    static const size_t voice_widths[] = {DESCANT_GATE_INPUTS, 96, 32, 1};
    static const size_t singing_widths[] = {DESCANT_GATE_SINGING_INPUTS, 48, 16, 1};
    const char *task = _("Fitting the gate");
    return (DescantGateModel){
        fit_network(examples->voice_datasets, held_out_fold,
                    &(DescantCandidateTrainingOptions){voice_widths, 3, 12, progress, task, 0.15f}),
        fit_network(examples->singing_datasets, held_out_fold,
                    &(DescantCandidateTrainingOptions){singing_widths, 3, 4, progress, task, 0.2f})};
}

void descant_gate_model_clear(DescantGateModel *model)
{
    g_clear_pointer(&model->voice, descant_network_free);
    g_clear_pointer(&model->singing, descant_network_free);
}

JsonObject *descant_train_gate(const DescantClipBank *bank, double data_scale,
                               const DescantProgress *progress)
{
    g_autoptr(DescantGateFolds) folds = descant_gate_folds_new(bank);
    g_autoptr(DescantGateExamples) examples = descant_gate_examples_new(folds, data_scale, progress);
    g_auto(DescantGateModel) model = descant_fit_gate(examples, -1, progress);
    JsonObject *document = descant_json_new_document(DESCANT_GATE_FORMAT, DESCANT_GATE_VERSION);
    descant_network_write(model.voice, document, "voice");
    descant_network_write(model.singing, document, "singing");
    return document;
}
