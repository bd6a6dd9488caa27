#include "train/chords/chord_training.h"

#include <glib/gi18n-lib.h>

#include "base/parallel.h"
#include "train/chords/choir_mix.h"
#include "train/chords/chord_dataset.h"
#include "train/training_loop.h"

constexpr int MIXES_PER_MINUTE = 60 * DESCANT_FRAMES_PER_S / DESCANT_MIX_FRAME_COUNT;
constexpr int MIXES_PER_BATCH = 2 * MIXES_PER_MINUTE;
constexpr int VALIDATION_MIX_COUNT = 180;
constexpr int SHARD_COUNT = 2;
constexpr int BATCH_ROWS = 1024;
constexpr int EPOCHS = 7;

static void run_builder(void *builders, [[maybe_unused]] guint thread, size_t index,
                        [[maybe_unused]] size_t end)
{
    descant_chord_dataset_builder_run((DescantChordDatasetBuilder *)builders + index);
}

/* Collects examples for the context network, or for the candidate network if @candidate_network (nullable)
 * is nullptr. Returns: (transfer full) (element-type DescantChordExample) */
static GArray *collect_examples(const DescantChoirClipPool *pool, const DescantNetwork *candidate_network,
                                guint mix_count, const DescantProgress *progress)
{
    GArray *examples = g_array_new(FALSE, FALSE, sizeof(DescantChordExample));
    DescantRandom seeds = {candidate_network ? 6 : 7};
    for (guint completed_count = 0; completed_count < mix_count; completed_count += MIXES_PER_BATCH) {
        descant_progress_report(progress, _("Mixing choirs"), (double)completed_count / mix_count);
        DescantChordDatasetBuilder builders[MIXES_PER_BATCH];
        for (size_t i = 0; i < MIXES_PER_BATCH; i++)
            builders[i] = (DescantChordDatasetBuilder){
                .pool = pool,
                .seed = descant_random_next_bits(&seeds),
                .candidate_network = candidate_network,
                .examples = g_array_new(FALSE, FALSE, sizeof(DescantChordExample))};
        descant_parallel_for(descant_get_thread_count(), MIXES_PER_BATCH, 1, run_builder, builders);
        for (size_t i = 0; i < MIXES_PER_BATCH; i++) {
            g_array_append_vals(examples, builders[i].examples->data, builders[i].examples->len);
            g_array_unref(builders[i].examples);
        }
    }
    return examples;
}

/* Overwrites the logits of @outputs from DESCANT_ENSEMBLE_OUTPUT_ACCURATE on with the gradient of the
 * refinement loss. Returns the error of the refined pitch in cents; 0 if @example has no true pitch. */
static float compute_refinement_gradient(const DescantChordExample *example, float *outputs)
{
    constexpr float exact_cents = 8;
    constexpr float refinement_weight = 0.08f;
    if (isnan(example->true_cents)) {
        memset(outputs + DESCANT_ENSEMBLE_OUTPUT_ACCURATE, 0,
               (1 + DESCANT_ENSEMBLE_ESTIMATES) * sizeof *outputs);
        return 0;
    }
    const float cents = descant_ensemble_compute_correction_cents(example->estimate_cents, outputs),
                error = cents - example->true_cents;
    const float slope = refinement_weight * CLAMP(error / 2, -1, 1);
    outputs[DESCANT_ENSEMBLE_OUTPUT_ACCURATE] =
        0.5f * (descant_compute_sigmoid(outputs[DESCANT_ENSEMBLE_OUTPUT_ACCURATE]) -
                (float)(fabsf(error) < exact_cents));
    for (size_t h = 0; h < DESCANT_ENSEMBLE_ESTIMATES; h++)
        outputs[DESCANT_ENSEMBLE_OUTPUT_WEIGHTS + h] *= slope * (example->estimate_cents[h] - cents);
    return error;
}

/* Overwrites @outputs with the gradient of the loss. If @is_final, no later network can correct the pitch, so
 * a refined pitch outside the tolerance is a negative example. */
static void compute_loss_gradient(const DescantChordExample *example, bool is_final, float *outputs)
{
    const float error_cents = compute_refinement_gradient(example, outputs);
    const bool is_usable = !is_final || fabsf(error_cents) < DESCANT_CHORD_TOLERANCE_CENTS;
    for (size_t k = 0; k < G_N_ELEMENTS(example->targets); k++)
        outputs[k] = (float)example->weight *
                     (descant_compute_sigmoid(outputs[k]) - (float)(example->targets[k] && is_usable));
}

typedef struct {
    const GArray *examples;
    size_t input_count; /* a prefix of each example's features */
    bool is_final;
} BatchSource;

DESCANT_VECTORIZED static void dequantize_features(const DescantChordExample *restrict example,
                                                   float *restrict features, size_t feature_count)
{
    for (size_t k = 0; k < feature_count; k++)
        features[k] = (float)example->features[k] / DESCANT_FEATURE_STEPS;
}

static void accumulate_gradient(const void *data, const DescantDenseShard *shard)
{
    /* The output rows of both networks then have a stride of DESCANT_LANES. */
    static_assert(DESCANT_ENSEMBLE_OUTPUT_COUNT == DESCANT_LANES);
    const BatchSource *batch_source = data;
    const GArray *examples = batch_source->examples;
    const DescantChordExample *batch[BATCH_ROWS];
    for (size_t row = 0; row < BATCH_ROWS; row++) {
        batch[row] = &g_array_index(examples, DescantChordExample,
                                    descant_random_draw_index(shard->random, examples->len));
        for (size_t byte_offset = 0; byte_offset < sizeof **batch; byte_offset += 64)
            __builtin_prefetch((const char *)batch[row] + byte_offset, 0, 2);
    }
    for (size_t row = 0; row < BATCH_ROWS; row++)
        dequantize_features(batch[row], shard->inputs + row * batch_source->input_count,
                            batch_source->input_count);
    float *outputs =
        descant_trainer_run_forward(shard->trainer, shard->inputs, batch_source->input_count, BATCH_ROWS);
    for (size_t row = 0; row < BATCH_ROWS; row++)
        compute_loss_gradient(batch[row], batch_source->is_final, outputs + row * DESCANT_LANES);
    descant_trainer_run_backward(shard->trainer, shard->weight_gradients);
}

/* @examples: (transfer full). Returns: (transfer full) */
static DescantNetwork *train_network(GArray *examples, const size_t *widths, size_t layer_count,
                                     bool is_final, const DescantProgress *progress)
{
    const DescantTrainingOptions options = {
        .optimizer = DESCANT_OPTIMIZER_MUON,
        .step_count = (size_t)EPOCHS * examples->len / ((size_t)SHARD_COUNT * BATCH_ROWS),
        .peak_learning_rate = 0.02f,
        .weight_decay = 0.02f,
        .output_rate_scale = 0.3f,
        .shard_count = SHARD_COUNT,
        .shard_seeds = (const guint64[SHARD_COUNT]){100, 101},
        .progress = progress,
        .task = _("Fitting"),
    };
    DescantNetwork *network =
        descant_train_dense_network(widths, layer_count, BATCH_ROWS, &options, accumulate_gradient,
                                    &(BatchSource){examples, widths[0], is_final});
    g_array_unref(examples);
    return network;
}

static double compute_f1(DescantDetectionCounts counts)
{
    return 2.0 * (double)counts.correct / (double)MAX(counts.reported + counts.actual, 1);
}

static DescantChordMetrics evaluate_networks(DescantChordDatasetBuilder builder, guint mix_count)
{
    DescantRandom seeds = {8};
    for (guint i = 0; i < mix_count; i++) {
        builder.seed = descant_random_next_bits(&seeds);
        descant_chord_dataset_builder_run(&builder);
    }
    const DescantChordCounts *counts = &builder.counts;
    return (DescantChordMetrics){
        .f1 = compute_f1(counts->all),
        .sung_f1 = compute_f1(counts->sung),
        .unaccompanied_f1 = compute_f1(counts->unaccompanied),
        .wide_vibrato_f1 = compute_f1(counts->wide_vibrato),
        .false_singing_rate = (double)counts->falsely_sung_frames / (double)MAX(counts->unsung_frames, 1),
        .error_cents = counts->error_cents / (double)MAX(counts->sung.correct, 1),
    };
}

JsonObject *descant_train_chords(const GPtrArray *corpus, guint minutes, const DescantProgress *progress,
                                 DescantChordMetrics *metrics, GError **error)
{
    static const size_t candidate_widths[] = {DESCANT_ENSEMBLE_FEATURES, 144, 96, 64,
                                              DESCANT_ENSEMBLE_OUTPUT_COUNT};
    static const size_t context_widths[] = {DESCANT_CONTEXT_FEATURES, 96, 48, DESCANT_ENSEMBLE_OUTPUT_COUNT};
    descant_progress_report(progress, _("Finding held notes"), 0);
    g_autoptr(DescantChoirClipPool) validation_pool = descant_choir_clip_pool_new(corpus, TRUE, error);
    g_autoptr(DescantChoirClipPool) pool =
        validation_pool ? descant_choir_clip_pool_new(corpus, FALSE, error) : nullptr;
    if (!pool)
        return nullptr;

    /* The context network trains on new mixes, so that the candidate network's errors match those at
     * inference. */
    const guint mix_count = minutes * MIXES_PER_MINUTE, context_mix_count = MAX(2 * mix_count / 5, 1);
    g_autoptr(DescantNetwork) candidate_network =
        train_network(collect_examples(pool, nullptr, mix_count - context_mix_count, progress),
                      candidate_widths, G_N_ELEMENTS(candidate_widths) - 1, false, progress);
    g_autoptr(DescantNetwork) context_network =
        train_network(collect_examples(pool, candidate_network, context_mix_count, progress), context_widths,
                      G_N_ELEMENTS(context_widths) - 1, true, progress);
    *metrics = evaluate_networks((DescantChordDatasetBuilder){.pool = validation_pool,
                                                              .candidate_network = candidate_network,
                                                              .context_network = context_network},
                                 MIN(mix_count, VALIDATION_MIX_COUNT));

    JsonObject *document = descant_json_new_document(DESCANT_CHORD_MODEL_FORMAT, DESCANT_CHORD_MODEL_VERSION);
    descant_network_write(candidate_network, document, "candidate_network");
    descant_network_write(context_network, document, "context_network");
    return document;
}
