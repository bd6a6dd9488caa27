#include "train/pitch/pitch_training.h"

#include <glib/gi18n-lib.h>

#include "analysis/pitch/pitch_features.h"
#include "analysis/pitch/pitch_tracker.h"
#include "base/parallel.h"
#include "train/candidate_dataset.h"
#include "train/data/scene.h"
#include "train/pitch/pitch_scene.h"

constexpr int CANDIDATE_SCENE_COUNT = 6000;
constexpr int CONTEXT_SCENE_COUNT = 7500;

typedef struct {
    const DescantLabeledClip *scene;
    DescantCandidateDataset *dataset;
    gint64 frame_stride;
    float tolerance_cents, tolerance_hz; /* the larger tolerance applies */
} DatasetBuilder;

static void collect_example(void *data, gint64 index, const float *rows, const float *octaves)
{
    const DatasetBuilder *builder = data;
    if (index < 0 || index >= builder->scene->f0_hz->len || index % builder->frame_stride != 0)
        return;
    const float hz = descant_labeled_clip_get_f0_hz(builder->scene)[index];
    if (isnan(hz) || (hz > 0 && (hz < DESCANT_MIN_PITCH_HZ || hz > DESCANT_MAX_PITCH_HZ)))
        return;
    float target_offsets[DESCANT_PITCH_CANDIDATES];
    const float tolerance_cents = MAX(builder->tolerance_cents, 1200 * log2f(1 + builder->tolerance_hz / hz));
    for (size_t i = 0; i < builder->dataset->candidate_count; i++)
        target_offsets[i] = hz > 0 ? 1200 * (log2f(hz) - octaves[i]) / tolerance_cents : NAN;
    descant_candidate_dataset_add(builder->dataset, rows, target_offsets);
}

typedef struct {
    const DescantClipBank *bank;
    const DescantNetwork
        *candidate_network; /* (nullable): if set, the examples are for the context network */
    GPtrArray *datasets;
    const DescantProgress *progress;
} CollectionJob;

static void run_tracker(void *tracker, DescantFrameRange range)
{
    descant_pitch_tracker_process_range(tracker, range);
}

static void collect_scene(void *data, guint thread, size_t index, [[maybe_unused]] size_t end)
{
    const CollectionJob *job = data;
    DescantRandom random = {2 * index + (job->candidate_network != nullptr)};
    /* Only the context network has the pitch resolution to distinguish mains hum from a steady low voice. */
    g_autoptr(DescantLabeledClip) scene =
        descant_generate_pitch_scene(job->bank, job->candidate_network != nullptr, &random);
    /* The candidate network uses every third frame, as adjacent frames are redundant, and a wider
     * tolerance, as the pitch is refined later. */
    DatasetBuilder builder =
        job->candidate_network
            ? (DatasetBuilder){scene,
                               descant_candidate_dataset_new(DESCANT_PITCH_TOP_CANDIDATES,
                                                             DESCANT_CONTEXT_NETWORK_INPUTS),
                               1, DESCANT_CORRECTION_CENTS, 0}
            : (DatasetBuilder){
                  scene,
                  descant_candidate_dataset_new(DESCANT_PITCH_CANDIDATES, DESCANT_CANDIDATE_NETWORK_INPUTS),
                  3, 80, 6};
    g_autoptr(DescantAnalysisBuffer) buffer = descant_analysis_buffer_new(100, 1);
    g_autoptr(DescantPitchTracker) tracker = descant_pitch_tracker_new_with_model(
        buffer, &(DescantPitchModel){job->candidate_network, nullptr, collect_example, &builder});
    descant_process_clip_in_batches(scene->samples, 0, buffer, run_tracker, tracker);
    job->datasets->pdata[index] = builder.dataset;
    if (thread == 0)
        descant_progress_report(job->progress, _("Mixing voices with rooms, noise and backing"),
                                (double)index / job->datasets->len);
}

static DescantNetwork *train_network(const DescantClipBank *bank, const DescantNetwork *candidate_network,
                                     double scene_count, const DescantCandidateTrainingOptions *options)
{
    g_autoptr(GPtrArray) datasets =
        g_ptr_array_new_with_free_func((GDestroyNotify)descant_candidate_dataset_free);
    g_ptr_array_set_size(datasets, (int)ceil(scene_count));
    descant_parallel_for(descant_get_thread_count(), datasets->len, 1, collect_scene,
                         &(CollectionJob){bank, candidate_network, datasets, options->progress});
    return descant_train_candidate_selector(datasets, options);
}

JsonObject *descant_train_pitch(const DescantClipBank *bank, double data_scale,
                                const DescantProgress *progress)
{
    static const size_t candidate_widths[] = {DESCANT_CANDIDATE_NETWORK_INPUTS, 112,
                                              DESCANT_PITCH_EMBEDDING_SIZE,
                                              DESCANT_CANDIDATE_NETWORK_OUTPUTS};
    static const size_t context_widths[] = {DESCANT_CONTEXT_NETWORK_INPUTS, 128, 64,
                                            DESCANT_CONTEXT_NETWORK_OUTPUTS};
    g_autoptr(DescantNetwork) candidate_network =
        train_network(bank, nullptr, data_scale * CANDIDATE_SCENE_COUNT,
                      &(DescantCandidateTrainingOptions){candidate_widths, 3, 11, progress,
                                                         _("Fitting the candidate network"), 0});
    g_autoptr(DescantNetwork) context_network =
        train_network(bank, candidate_network, data_scale * CONTEXT_SCENE_COUNT,
                      &(DescantCandidateTrainingOptions){context_widths, 3, 7, progress,
                                                         _("Fitting the context network"), 0});
    JsonObject *document = descant_json_new_document(DESCANT_PITCH_FORMAT, DESCANT_PITCH_VERSION);
    descant_network_write(candidate_network, document, "candidate_network");
    descant_network_write(context_network, document, "context_network");
    return document;
}
