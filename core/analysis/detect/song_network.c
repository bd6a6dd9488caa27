#include "analysis/detect/song_network.h"

#include <glib/gi18n-lib.h>

#include "base/error.h"

constexpr int POOLED_LAYER =
    DESCANT_SONG_SPECTROGRAM_LAYERS; /* the layer whose input is the pooled registers */

const DescantConvolution descant_song_layers[DESCANT_SONG_LAYERS] = {
    {{DESCANT_SONG_BANDS, DESCANT_SONG_CHANNELS}, {96, 16}, 3, 4, 1, 1, .has_relu = true},
    {{96, 16}, {48, 32}, 4, 3, 2, 1, .has_relu = true},
    {{48, 32}, {24, 32}, 3, 3, 1, 1, .has_relu = true},
    {{24, 32}, {12, 48}, 3, 5, 1, 1, .has_relu = true},
    {{1, 48 * DESCANT_SONG_REGISTERS}, {1, 64}, 3, 1, 1, 1, .has_relu = true},
    {{1, 64}, {1, 64}, 3, 1, 1, 2, .has_relu = true, .is_residual = true},
    {{1, 64}, {1, 64}, 3, 1, 1, 4, .has_relu = true, .is_residual = true},
    {{1, 64}, {1, 64}, 3, 1, 1, 8, .has_relu = true, .is_residual = true},
    {{1, 64}, {1, DESCANT_LANES}, 1, 1, 1, 1, .has_relu = false},
};

DescantSongNetwork *descant_song_network_new(void)
{
    DescantSongNetwork *network = g_new(DescantSongNetwork, 1);
    for (size_t i = 0; i < DESCANT_SONG_LAYERS; i++) {
        const DescantConvolution *layer = &descant_song_layers[i];
        network->layers[i] = descant_network_new(
            (size_t[]){descant_convolution_get_fan_in(layer), layer->out.channel_count}, 1);
    }
    return network;
}

void descant_song_network_free(DescantSongNetwork *network)
{
    for (size_t i = 0; i < DESCANT_SONG_LAYERS; i++)
        g_clear_pointer(&network->layers[i], descant_network_free);
    g_free(network);
}

static char *dup_member_name(size_t layer)
{
    return g_strdup_printf("convolution_%zu", layer + 1);
}

DescantSongNetwork *descant_song_network_read(JsonObject *object, GError **error)
{
    g_autoptr(DescantSongNetwork) network = g_new0(DescantSongNetwork, 1);
    for (size_t i = 0; i < DESCANT_SONG_LAYERS; i++) {
        const DescantConvolution *layer = &descant_song_layers[i];
        g_autofree char *name = dup_member_name(i);
        network->layers[i] = descant_network_read(object, name, descant_convolution_get_fan_in(layer),
                                                  layer->out.channel_count, error);
        if (!network->layers[i])
            return nullptr;
        if (network->layers[i]->layer_count != 1) {
            descant_set_error(error, DESCANT_ERROR_FORMAT, _("the network “%s” has the wrong shape"), name);
            return nullptr;
        }
    }
    return g_steal_pointer(&network);
}

void descant_song_network_write(const DescantSongNetwork *network, JsonObject *object)
{
    g_return_if_fail(network != nullptr);
    for (size_t i = 0; i < DESCANT_SONG_LAYERS; i++) {
        g_autofree char *name = dup_member_name(i);
        descant_network_write(network->layers[i], object, name);
    }
}

size_t descant_song_layer_get_line_count(size_t layer, size_t step_count)
{
    for (size_t later_layer = layer + 1; later_layer < DESCANT_SONG_LAYERS; later_layer++)
        step_count *= descant_song_layers[later_layer].line_stride;
    return step_count;
}

static bool has_own_input_buffer(size_t layer)
{
    return layer == 0 || layer == POOLED_LAYER;
}

DescantSongActivations *descant_song_activations_new(size_t max_steps)
{
    DescantSongActivations *activations = g_new(DescantSongActivations, 1);
    for (size_t i = 0; i < DESCANT_SONG_LAYERS; i++) {
        const DescantConvolution *layer = &descant_song_layers[i];
        const size_t line_count = descant_song_layer_get_line_count(i, max_steps);
        activations->out[i] =
            g_aligned_alloc0(line_count * descant_line_get_stride(layer->out), sizeof(float), 64);
        activations->in[i] =
            has_own_input_buffer(i)
                ? g_new0(float, (line_count * layer->line_stride * descant_line_get_stride(layer->in)))
                : activations->out[i - 1];
    }
    return activations;
}

void descant_song_activations_free(DescantSongActivations *activations)
{
    for (size_t i = 0; i < DESCANT_SONG_LAYERS; i++) {
        g_aligned_free(activations->out[i]);
        if (has_own_input_buffer(i))
            g_free(activations->in[i]);
    }
    g_free(activations);
}

static void run_layer(const DescantSongNetwork *network, size_t i, size_t step_count,
                      DescantSongActivations *activations)
{
    descant_layer_run_forward(network->layers[i]->layers, &descant_song_layers[i], activations->in[i],
                              activations->out[i], descant_song_layer_get_line_count(i, step_count));
}

DESCANT_VECTORIZED static void pool_registers(size_t step_count, DescantSongActivations *activations)
{
    const DescantLineShape shape = descant_song_layers[POOLED_LAYER - 1].out;
    const size_t bins_per_register = shape.bin_count / DESCANT_SONG_REGISTERS;
    memset(activations->in[POOLED_LAYER], 0,
           step_count * DESCANT_SONG_REGISTERS * shape.channel_count * sizeof(float));
    for (size_t step = 0; step < step_count; step++) {
        const float *values = activations->out[POOLED_LAYER - 1] + step * descant_line_get_stride(shape) +
                              descant_line_get_padding(shape);
        for (size_t bin = 0; bin < shape.bin_count; bin++, values += shape.channel_count) {
            float *maxima = activations->in[POOLED_LAYER] +
                            (step * DESCANT_SONG_REGISTERS + bin / bins_per_register) * shape.channel_count;
            for (size_t channel = 0; channel < shape.channel_count; channel++)
                maxima[channel] = MAX(maxima[channel], values[channel]);
        }
    }
}

void descant_song_network_run_spectrogram_layers(const DescantSongNetwork *network, const float *bands,
                                                 size_t step_count, DescantSongActivations *activations)
{
    g_return_if_fail(activations != nullptr);
    const DescantLineShape input_shape = descant_song_layers[0].in;
    descant_song_spectrogram_compute(bands, step_count * DESCANT_SONG_STEP_FRAMES,
                                     activations->in[0] + descant_line_get_padding(input_shape),
                                     descant_line_get_stride(input_shape));
    for (size_t i = 0; i < POOLED_LAYER; i++)
        run_layer(network, i, step_count, activations);
    pool_registers(step_count, activations);
}

float *descant_song_network_run_temporal_layers(const DescantSongNetwork *network, size_t step_count,
                                                DescantSongActivations *activations)
{
    g_return_val_if_fail(activations != nullptr, nullptr);
    for (size_t i = POOLED_LAYER; i < DESCANT_SONG_LAYERS; i++)
        run_layer(network, i, step_count, activations);
    return activations->out[DESCANT_SONG_LAYERS - 1];
}
