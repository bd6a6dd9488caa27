#include "nn/network.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"

constexpr int MAX_WIDTH = 4096;

DescantNetwork *descant_network_new(const size_t *widths, size_t layer_count)
{
    DescantNetwork *network = g_new0(DescantNetwork, 1);
    network->layer_count = layer_count;
    for (size_t i = 0; i < layer_count; i++) {
        const size_t stride = (widths[i + 1] + DESCANT_LANES - 1) / DESCANT_LANES * DESCANT_LANES;
        float *weights = g_aligned_alloc0((widths[i] + 1) * stride, sizeof(float), 64);
        network->layers[i] = (DescantLayer){widths[i], widths[i + 1], stride, weights};
    }
    return network;
}

void descant_network_free(DescantNetwork *network)
{
    for (size_t i = 0; i < network->layer_count; i++)
        g_aligned_free(network->layers[i].weights);
    g_free(network);
}

DescantNetwork *descant_network_read(JsonObject *object, const char *name, size_t input_count,
                                     size_t output_count, GError **error)
{
    JsonArray *layers = descant_json_get_array(object, name, JSON_NODE_OBJECT, error);
    if (!layers)
        return nullptr;
    const guint layer_count = json_array_get_length(layers);
    size_t widths[DESCANT_MAX_LAYERS + 1] = {input_count};
    for (guint i = 0; i < MIN(layer_count, DESCANT_MAX_LAYERS); i++) {
        double width = 0;
        if (!descant_json_get_number(json_array_get_object_element(layers, i), "outputs", 1, MAX_WIDTH,
                                     &width, error))
            return nullptr;
        widths[i + 1] = (size_t)width;
    }
    if (layer_count == 0 || layer_count > DESCANT_MAX_LAYERS || widths[layer_count] != output_count) {
        descant_set_error(error, DESCANT_ERROR_FORMAT, _("the network “%s” has the wrong shape"), name);
        return nullptr;
    }

    g_autoptr(DescantNetwork) network = descant_network_new(widths, layer_count);
    for (guint i = 0; i < layer_count; i++) {
        const DescantLayer *layer = &network->layers[i];
        g_autofree float *packed_weights = g_new(float, (layer->input_count + 1) * layer->output_count);
        if (!descant_json_get_packed(json_array_get_object_element(layers, i), "weights", packed_weights,
                                     (layer->input_count + 1) * layer->output_count, error))
            return nullptr;
        for (size_t row = 0; row <= layer->input_count; row++)
            memcpy(layer->weights + row * layer->stride, packed_weights + row * layer->output_count,
                   layer->output_count * sizeof *packed_weights);
    }
    return g_steal_pointer(&network);
}

void descant_network_write(const DescantNetwork *network, JsonObject *object, const char *name)
{
    g_return_if_fail(network != nullptr);
    JsonArray *layers = json_array_new();
    for (size_t i = 0; i < network->layer_count; i++) {
        const DescantLayer *layer = &network->layers[i];
        g_autoptr(GArray) packed_weights = g_array_new(FALSE, FALSE, sizeof(float));
        for (size_t row = 0; row <= layer->input_count; row++)
            g_array_append_vals(packed_weights, layer->weights + row * layer->stride,
                                (guint)layer->output_count);
        JsonObject *entry = json_object_new();
        json_object_set_int_member(entry, "outputs", (gint64)layer->output_count);
        descant_json_set_packed(entry, "weights", &g_array_index(packed_weights, float, 0),
                                packed_weights->len);
        json_array_add_object_element(layers, entry);
    }
    json_object_set_array_member(object, name, layers);
}

float *descant_network_new_scratch(const DescantNetwork *network, size_t max_rows)
{
    g_return_val_if_fail(network != nullptr, nullptr);
    size_t floats_per_row = 0;
    for (size_t i = 0; i < network->layer_count; i++)
        floats_per_row += network->layers[i].stride;
    return g_new0(float, floats_per_row *max_rows);
}

float *descant_network_run(const DescantNetwork *network, const float *inputs, size_t input_stride,
                           size_t row_count, float *scratch)
{
    for (size_t i = 0;; i++) {
        const DescantConvolution geometry = descant_network_get_geometry(network, i, input_stride);
        descant_layer_run_forward(&network->layers[i], &geometry, inputs, scratch, row_count);
        if (i + 1 == network->layer_count)
            return scratch;
        inputs = scratch;
        input_stride = network->layers[i].stride;
        scratch += row_count * input_stride;
    }
}
