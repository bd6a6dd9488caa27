#include "train/candidate_dataset.h"

#include "dsp/random.h"
#include "dsp/samples.h"
#include "train/training_loop.h"

constexpr int STEPS_PER_UNIT = 4096;
constexpr int SHARD_COUNT = 2;
/* Each shard processes its rows in microbatches that fit in the cache. */
constexpr int ROWS_PER_MICROBATCH = 192;
constexpr int MICROBATCHES_PER_STEP = 4;
constexpr int MAX_CANDIDATES = 8;
constexpr int MASK_OFFSET_COUNT = 4096;

DescantCandidateDataset *descant_candidate_dataset_new(size_t candidate_count, size_t input_count)
{
    DescantCandidateDataset *dataset = g_new(DescantCandidateDataset, 1);
    *dataset = (DescantCandidateDataset){candidate_count, input_count,
                                         g_array_new(FALSE, FALSE, sizeof(gint16)), descant_samples_new(0)};
    return dataset;
}

void descant_candidate_dataset_free(DescantCandidateDataset *dataset)
{
    g_array_unref(dataset->rows);
    g_array_unref(dataset->target_offsets);
    g_free(dataset);
}

DESCANT_VECTORIZED void descant_candidate_dataset_add(DescantCandidateDataset *dataset, const float *rows,
                                                      const float *target_offsets)
{
    const guint count = (guint)(dataset->candidate_count * dataset->input_count), start = dataset->rows->len;
    gint16 *stored = &g_array_index(g_array_set_size(dataset->rows, start + count), gint16, start);
    for (size_t i = 0; i < count; i++)
        stored[i] = (gint16)CLAMP(rows[i] * STEPS_PER_UNIT, -G_MAXINT16, G_MAXINT16);
    g_array_append_vals(dataset->target_offsets, target_offsets, (guint)dataset->candidate_count);
}

typedef struct {
    const gint16 *rows;
    const float *target_offsets;
} Example;

typedef struct {
    GArray *examples;
    size_t candidate_count, input_count;
    bool has_offset_output;
    float *masks; /* (nullable): MASK_OFFSET_COUNT + @input_count factors, read from a random offset */
} TrainingState;

/* Replaces one example's @outputs by the gradient of the loss. */
static void compute_loss_gradient(const TrainingState *state, const float *target_offsets, float *outputs)
{
    constexpr float max_correctable_offset = 3;
    constexpr float correction_weight = 1.5f;
    const size_t count = state->candidate_count;
    float probabilities[MAX_CANDIDATES + 1] = {}, correct_probabilities[MAX_CANDIDATES], correct_total = 0;
    for (size_t i = 0; i < count; i++)
        probabilities[i] = outputs[i * DESCANT_LANES];
    descant_apply_softmax(probabilities, count + 1);
    for (size_t i = 0; i < count; i++) {
        float *correction = &outputs[i * DESCANT_LANES + 1];
        const float residual = *correction - target_offsets[i];
        correct_total += correct_probabilities[i] = fabsf(residual) < 1 ? probabilities[i] + 1e-20f : 0;
        *correction = state->has_offset_output && fabsf(target_offsets[i]) < max_correctable_offset
                          ? correction_weight * CLAMP(residual, -0.3f, 0.3f)
                          : 0;
    }
    for (size_t i = 0; i < count; i++)
        outputs[i * DESCANT_LANES] =
            probabilities[i] - (correct_probabilities[i] > 0 ? correct_probabilities[i] / correct_total : 0);
}

DESCANT_VECTORIZED static void dequantize_inputs(float *inputs, const gint16 *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        inputs[i] = (float)rows[i] / STEPS_PER_UNIT;
}

DESCANT_VECTORIZED static void apply_dropout_mask(float *inputs, const float *mask, size_t count)
{
    for (size_t i = 0; i < count; i++)
        inputs[i] *= mask[i];
}

/* Returns: (transfer full) */
static float *create_dropout_masks(size_t count, float dropout)
{
    DescantRandom random = {2};
    float *masks = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        masks[i] = descant_random_draw_bernoulli(&random, dropout) ? 0 : 1 / (1 - dropout);
    return masks;
}

static void accumulate_gradient(const void *data, const DescantDenseShard *shard)
{
    const TrainingState *state = data;
    const size_t example_count = ROWS_PER_MICROBATCH / state->candidate_count,
                 example_size = state->candidate_count * state->input_count;
    for (int microbatch = 0; microbatch < MICROBATCHES_PER_STEP; microbatch++) {
        Example batch[ROWS_PER_MICROBATCH];
        for (size_t i = 0; i < example_count; i++)
            batch[i] = g_array_index(state->examples, Example,
                                     descant_random_draw_index(shard->random, state->examples->len));
        for (size_t i = 0; i < example_count; i++)
            dequantize_inputs(shard->inputs + i * example_size, batch[i].rows, example_size);
        for (size_t row = 0; state->masks && row < example_count * state->candidate_count; row++)
            apply_dropout_mask(shard->inputs + row * state->input_count,
                               state->masks + descant_random_draw_index(shard->random, MASK_OFFSET_COUNT),
                               state->input_count);
        float *outputs = descant_trainer_run_forward(shard->trainer, shard->inputs, state->input_count,
                                                     example_count * state->candidate_count);
        for (size_t i = 0; i < example_count; i++)
            compute_loss_gradient(state, batch[i].target_offsets,
                                  outputs + i * state->candidate_count * DESCANT_LANES);
        descant_trainer_run_backward(shard->trainer, shard->weight_gradients);
    }
}

DescantNetwork *descant_train_candidate_selector(const GPtrArray *datasets,
                                                 const DescantCandidateTrainingOptions *options)
{
    g_return_val_if_fail(datasets != nullptr && options != nullptr, nullptr);
    g_autoptr(GArray) examples = g_array_new(FALSE, FALSE, sizeof(Example));
    g_autofree float *masks =
        options->dropout > 0 ? create_dropout_masks(MASK_OFFSET_COUNT + options->widths[0], options->dropout)
                             : nullptr;
    TrainingState state = {.masks = masks,
                           .examples = examples,
                           .input_count = options->widths[0],
                           .has_offset_output = options->widths[options->layer_count] > 1};
    for (guint i = 0; i < datasets->len; i++) {
        const DescantCandidateDataset *dataset = datasets->pdata[i];
        state.candidate_count = dataset->candidate_count;
        for (size_t row = 0; row < dataset->target_offsets->len; row += dataset->candidate_count) {
            const Example example = {&g_array_index(dataset->rows, gint16, row * dataset->input_count),
                                     descant_samples_get_data(dataset->target_offsets) + row};
            g_array_append_val(examples, example);
        }
    }
    const DescantTrainingOptions loop_options = {
        .optimizer = DESCANT_OPTIMIZER_ADAM,
        .step_count = (size_t)(options->epochs * (double)(examples->len * state.candidate_count) /
                               (SHARD_COUNT * MICROBATCHES_PER_STEP * ROWS_PER_MICROBATCH)),
        .peak_learning_rate = 0.004f,
        .weight_decay = 0.03f,
        .output_rate_scale = 1,
        .shard_count = SHARD_COUNT,
        .shard_seeds = (const guint64[SHARD_COUNT]){0, G_GUINT64_CONSTANT(1) << 32},
        .progress = options->progress,
        .task = options->task,
    };
    return descant_train_dense_network(options->widths, options->layer_count, ROWS_PER_MICROBATCH,
                                       &loop_options, accumulate_gradient, &state);
}
