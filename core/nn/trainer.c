#include "nn/trainer.h"

#include "dsp/random.h"

struct DescantTrainer {
    const DescantNetwork *network;
    float *activations, *activation_gradients; /* both have the layout of descant_network_run()'s scratch */
    const float *inputs;                       /* (unowned) */
    size_t max_rows, input_stride, row_count;
};

void descant_network_randomize(DescantNetwork *network, guint64 seed)
{
    g_return_if_fail(network != nullptr);
    DescantRandom random = {seed};
    for (size_t i = 0; i < network->layer_count; i++) {
        const DescantLayer *layer = &network->layers[i];
        const float deviation = sqrtf((i + 1 < network->layer_count ? 2 : 0.5f) / (float)layer->input_count);
        for (size_t row = 0; row < layer->input_count; row++)
            for (size_t column = 0; column < layer->output_count; column++)
                layer->weights[row * layer->stride + column] =
                    deviation * descant_random_draw_normal(&random);
    }
}

DescantTrainer *descant_trainer_new(const DescantNetwork *network, size_t max_rows)
{
    g_return_val_if_fail(network != nullptr, nullptr);
    DescantTrainer *trainer = g_new(DescantTrainer, 1);
    *trainer = (DescantTrainer){network, descant_network_new_scratch(network, max_rows),
                                descant_network_new_scratch(network, max_rows), .max_rows = max_rows};
    return trainer;
}

void descant_trainer_free(DescantTrainer *trainer)
{
    g_free(trainer->activations);
    g_free(trainer->activation_gradients);
    g_free(trainer);
}

float *descant_trainer_run_forward(DescantTrainer *trainer, const float *inputs, size_t input_stride,
                                   size_t row_count)
{
    g_return_val_if_fail(trainer != nullptr && row_count <= trainer->max_rows, nullptr);
    trainer->inputs = inputs;
    trainer->input_stride = input_stride;
    trainer->row_count = row_count;
    const float *outputs =
        descant_network_run(trainer->network, inputs, input_stride, row_count, trainer->activations);
    return memcpy(trainer->activation_gradients + (outputs - trainer->activations), outputs,
                  row_count * descant_network_get_output_stride(trainer->network) * sizeof *outputs);
}

void descant_trainer_run_backward(DescantTrainer *trainer, float *const *weight_gradients)
{
    g_return_if_fail(trainer != nullptr && weight_gradients != nullptr);
    const DescantNetwork *network = trainer->network;
    size_t offsets[DESCANT_MAX_LAYERS] = {};
    for (size_t i = 1; i < network->layer_count; i++)
        offsets[i] = offsets[i - 1] + trainer->row_count * network->layers[i - 1].stride;
    for (size_t i = network->layer_count; i-- > 0;) {
        const DescantConvolution geometry = descant_network_get_geometry(
            network, i, i > 0 ? network->layers[i - 1].stride : trainer->input_stride);
        const DescantBackwardBuffers buffers = {
            .in = i > 0 ? trainer->activations + offsets[i - 1] : trainer->inputs,
            .out = trainer->activations + offsets[i],
            .out_gradient = trainer->activation_gradients + offsets[i],
            .weight_gradient = weight_gradients[i],
            .in_gradient = i > 0 ? trainer->activation_gradients + offsets[i - 1] : nullptr,
        };
        descant_layer_run_backward(&network->layers[i], &geometry, &buffers, trainer->row_count);
    }
}
