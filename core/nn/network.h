/* A small fully connected network with ReLU hidden layers and a linear output. See nn/trainer.h for
 * training. */
#pragma once

#include <math.h>

#include "base/json.h"
#include "nn/layer.h"

constexpr int DESCANT_MAX_LAYERS = 6;

/* Inference does not modify it, so threads may share an instance. */
typedef struct {
    size_t layer_count;
    DescantLayer layers[DESCANT_MAX_LAYERS];
} DescantNetwork;

/* @widths: the input count, then each layer's output count. Returns: (transfer full): with all weights
 * zero. */
[[nodiscard]] DescantNetwork *descant_network_new(const size_t *widths, size_t layer_count);
void descant_network_free(DescantNetwork *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantNetwork, descant_network_free)

/* Reads member @name. Fails unless the network has @input_count inputs and @output_count outputs. Returns:
 * (transfer full) (nullable) */
[[nodiscard]] DescantNetwork *descant_network_read(JsonObject *object, const char *name, size_t input_count,
                                                   size_t output_count, GError **error);
void descant_network_write(const DescantNetwork *network, JsonObject *object, const char *name);

/* Returns: (transfer full): a scratch buffer for descant_network_run() on up to @max_rows; free with
 * g_free(). */
[[nodiscard]] float *descant_network_new_scratch(const DescantNetwork *network, size_t max_rows);

/* Returns the geometry of layer @index, whose input rows are @input_stride floats apart. */
static inline DescantConvolution descant_network_get_geometry(const DescantNetwork *network, size_t index,
                                                              size_t input_stride)
{
    const DescantLayer *layer = &network->layers[index];
    return (DescantConvolution){{1, layer->input_count},
                                {1, layer->stride},
                                1,
                                1,
                                1,
                                1,
                                .has_relu = index + 1 < network->layer_count,
                                .in_stride = input_stride};
}

/* The stride between output rows, in floats. */
static inline size_t descant_network_get_output_stride(const DescantNetwork *network)
{
    return network->layers[network->layer_count - 1].stride;
}

/* Evaluates @row_count input rows that are @input_stride apart; overlapping rows implement a convolution.
 * The layers' outputs are stored consecutively in @scratch.
 * Returns: (transfer none): the last layer's output, with rows descant_network_get_output_stride() apart. */
float *descant_network_run(const DescantNetwork *network, const float *inputs, size_t input_stride,
                           size_t row_count, float *scratch);

static inline float descant_compute_sigmoid(float logit)
{
    return 1 / (1 + expf(-logit));
}
