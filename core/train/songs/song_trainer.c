#include "train/songs/song_trainer.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "train/training_loop.h"

constexpr int LAYERS = DESCANT_SONG_LAYERS;
constexpr int POOLED_LAYER = DESCANT_SONG_SPECTROGRAM_LAYERS;
constexpr int STEPS = DESCANT_EXAMPLE_STEPS;
constexpr int SHARDS = 4;
constexpr int EXAMPLES_PER_SHARD = 3;

/* One thread's part of a batch. */
typedef struct {
    DescantSongActivations *activations, *gradient;
    DescantSongExample example;
} Shard;

typedef struct {
    const DescantSongNetwork *network;
    const DescantSongMixer *mixer;
    Shard shards[SHARDS];
} TrainingState;

DescantSongNetwork *descant_song_network_new_random(guint64 seed)
{
    DescantSongNetwork *network = descant_song_network_new();
    for (size_t i = 0; i < LAYERS; i++) {
        const DescantLayer *layer = network->layers[i]->layers;
        descant_network_randomize(network->layers[i], seed + i);
        /* descant_network_randomize() scales each as an output layer; a ReLU layer without a residual
         * connection needs a larger gain. */
        const float gain = i < POOLED_LAYER ? 2 : i == POOLED_LAYER ? 1 : 0.5f;
        descant_scale_values(layer->weights, gain, layer->input_count * layer->stride);
    }
    return network;
}

/* Channel dropout: zeroes random channels for the whole example, so that the output cannot depend on a
 * few. @gains: (out): one per pooled channel. */
static void drop_channels(DescantRandom *random, float *pooled, float *gains)
{
    const size_t channels = descant_song_layers[POOLED_LAYER].in.channel_count;
    constexpr float dropout = 0.1f;
    for (size_t k = 0; k < channels; k++)
        gains[k] = descant_random_draw_bernoulli(random, dropout) ? 0 : 1 / (1 - dropout);
    for (size_t step = 0; step < STEPS; step++)
        for (size_t k = 0; k < channels; k++)
            pooled[step * channels + k] *= gains[k];
}

/* Routes each register's gradient to the bin that had the maximum. */
DESCANT_VECTORIZED static void backpropagate_pooling(Shard *shard, const float *gains)
{
    const DescantLineShape shape = descant_song_layers[POOLED_LAYER - 1].out;
    const size_t bins_per_register = shape.bin_count / DESCANT_SONG_REGISTERS;
    for (size_t step = 0; step < STEPS; step++) {
        for (size_t bin = 0; bin < shape.bin_count; bin++) {
            const size_t offset = step * descant_line_get_stride(shape) + descant_line_get_padding(shape) +
                                  bin * shape.channel_count;
            const size_t channel = bin / bins_per_register * shape.channel_count;
            const size_t pooled_offset = step * DESCANT_SONG_REGISTERS * shape.channel_count + channel;
            const float *out = shard->activations->out[POOLED_LAYER - 1] + offset, *gain = gains + channel;
            const float *pooled = shard->activations->in[POOLED_LAYER] + pooled_offset;
            const float *pooled_gradient = shard->gradient->in[POOLED_LAYER] + pooled_offset;
            float *output_gradient = shard->gradient->out[POOLED_LAYER - 1] + offset;
#pragma omp simd
            for (size_t k = 0; k < shape.channel_count; k++)
                output_gradient[k] = out[k] * gain[k] >= pooled[k] ? pooled_gradient[k] * gain[k] : 0;
        }
    }
}

/* Computes the gradient of the cross-entropy, with label smoothing for inexact labels. */
static void compute_loss_gradient(Shard *shard, const float *logits, float *logit_gradient)
{
    static const float weights[DESCANT_SONG_OUTPUT_COUNT] = {1, 0.5f};
    constexpr float label_smoothing = 0.02f;
    for (size_t step = 0; step < STEPS; step++) {
        for (size_t output = 0; output < DESCANT_SONG_OUTPUT_COUNT; output++) {
            const DescantVoicePresence label = shard->example.labels[output][step];
            const size_t offset = step * DESCANT_LANES + output;
            const float residual = descant_compute_sigmoid(logits[offset]) -
                                   (label == DESCANT_VOICE_PRESENT ? 1 - label_smoothing : label_smoothing);
            logit_gradient[offset] = label == DESCANT_VOICE_UNKNOWN ? 0 : weights[output] * residual;
        }
    }
}

static void accumulate_shard_gradient(void *data, size_t shard_index, DescantRandom *random,
                                      float *const *weight_gradients)
{
    TrainingState *state = data;
    Shard *shard = &state->shards[shard_index];
    g_autofree float *gains = g_new(float, descant_song_layers[POOLED_LAYER].in.channel_count);
    for (int example = 0; example < EXAMPLES_PER_SHARD; example++) {
        descant_song_mixer_generate_example(state->mixer, random, &shard->example);
        descant_song_network_run_spectrogram_layers(state->network, shard->example.bands[0], STEPS,
                                                    shard->activations);
        drop_channels(random, shard->activations->in[POOLED_LAYER], gains);
        compute_loss_gradient(
            shard, descant_song_network_run_temporal_layers(state->network, STEPS, shard->activations),
            shard->gradient->out[LAYERS - 1]);
        for (size_t i = LAYERS; i-- > 0;) {
            const DescantBackwardBuffers buffers = {
                .in = shard->activations->in[i],
                .out = shard->activations->out[i],
                .out_gradient = shard->gradient->out[i],
                .weight_gradient = weight_gradients[i],
                .in_gradient = i > 0 ? shard->gradient->in[i] : nullptr,
            };
            descant_layer_run_backward(state->network->layers[i]->layers, &descant_song_layers[i], &buffers,
                                       descant_song_layer_get_line_count(i, STEPS));
            if (i == POOLED_LAYER)
                backpropagate_pooling(shard, gains);
        }
    }
}

void descant_song_network_fit(DescantSongNetwork *network, const GPtrArray *tracks,
                              DescantSongSchedule schedule, const DescantProgress *progress)
{
    g_return_if_fail(network != nullptr && tracks != nullptr);
    g_autoptr(DescantSongMixer) mixer = descant_song_mixer_new(tracks);
    g_autofree TrainingState *state = g_new0(TrainingState, 1);
    state->network = network;
    state->mixer = mixer;
    const DescantLayer *layers[LAYERS];
    for (size_t i = 0; i < LAYERS; i++)
        layers[i] = network->layers[i]->layers;
    DescantRandom seed_generator = {1};
    guint64 shard_seeds[SHARDS];
    for (size_t i = 0; i < SHARDS; i++) {
        state->shards[i].activations = descant_song_activations_new(STEPS);
        state->shards[i].gradient = descant_song_activations_new(STEPS);
        shard_seeds[i] = descant_random_next_bits(&seed_generator);
    }
    const DescantTrainingOptions options = {
        .optimizer = DESCANT_OPTIMIZER_MUON,
        .step_count = schedule.batch_count,
        .peak_learning_rate = schedule.learning_rate,
        .weight_decay = 0.02f,
        .output_rate_scale = 0.3f,
        .shard_count = SHARDS,
        .shard_seeds = shard_seeds,
        .progress = progress,
        .task = _("Fitting the network"),
    };
    descant_run_training_loop(layers, LAYERS, &options, accumulate_shard_gradient, state);
    for (size_t i = 0; i < SHARDS; i++) {
        descant_song_activations_free(state->shards[i].activations);
        descant_song_activations_free(state->shards[i].gradient);
    }
}
