#include "nn/layer.h"

#include <math.h>
#include <string.h>

/* A layer is a sum of matrix products. Each multiplies @row_count input slices, @in_stride apart and @depth
 * long, by the weights of one time @tap and accumulates into consecutive output bins. */
typedef struct {
    size_t in_offset, in_stride, out_offset, row_count, depth, tap;
} Product;

typedef void (*ProductFunc)(const void *data, const Product *product);

DESCANT_INLINE size_t get_in_stride(const DescantConvolution *geometry)
{
    return geometry->in_stride ? geometry->in_stride : descant_line_get_stride(geometry->in);
}

/* With one bin per line, the rows of each product span the time axis. */
DESCANT_INLINE void for_each_tap(const DescantConvolution *geometry, size_t line_count, ProductFunc func,
                                 const void *data)
{
    const size_t in_stride = get_in_stride(geometry), center_tap = geometry->line_taps / 2;
    for (size_t tap = 0; tap < geometry->line_taps; tap++) {
        const size_t lookahead_lines = tap > center_tap ? (tap - center_tap) * geometry->line_dilation : 0;
        const size_t lookback_lines = tap < center_tap ? (center_tap - tap) * geometry->line_dilation : 0;
        if (lookahead_lines + lookback_lines < line_count)
            func(data,
                 &(Product){lookahead_lines * in_stride, in_stride,
                            lookback_lines * geometry->out.channel_count,
                            line_count - lookahead_lines - lookback_lines, geometry->in.channel_count, tap});
    }
}

DESCANT_INLINE void for_each_product(const DescantConvolution *geometry, size_t out_line_count,
                                     ProductFunc func, const void *data)
{
    const DescantLineShape in = geometry->in, out = geometry->out;
    if (in.bin_count == 1) {
        for_each_tap(geometry, out_line_count, func, data);
        return;
    }
    const size_t first_bin_offset =
        descant_line_get_padding(in) - (geometry->bin_taps - 1) / 2 * in.channel_count;
    const size_t lookback_lines = (geometry->line_taps - 1) / 2 * geometry->line_dilation;
    for (size_t line = 0; line < out_line_count; line++) {
        for (size_t tap = 0; tap < geometry->line_taps; tap++) {
            const size_t padded_line = line * geometry->line_stride + tap * geometry->line_dilation;
            if (padded_line < lookback_lines ||
                padded_line - lookback_lines >= out_line_count * geometry->line_stride)
                continue;
            func(data,
                 &(Product){
                     .in_offset = (padded_line - lookback_lines) * get_in_stride(geometry) + first_bin_offset,
                     .in_stride = in.bin_count / out.bin_count * in.channel_count,
                     .out_offset = line * descant_line_get_stride(out) + descant_line_get_padding(out),
                     .row_count = out.bin_count,
                     .depth = geometry->bin_taps * in.channel_count,
                     .tap = tap,
                 });
        }
    }
}

typedef struct {
    const DescantLayer *layer;
    const float *in;
    float *out;
} ForwardPass;

static inline void add_product(const void *data, const Product *product)
{
    const ForwardPass *pass = data;
    const size_t column_count = pass->layer->stride;
    descant_multiply_add(pass->out + product->out_offset,
                         (DescantStridedMatrix){pass->in + product->in_offset, product->in_stride, 1},
                         pass->layer->weights + product->tap * product->depth * column_count,
                         product->row_count, product->depth, column_count);
}

DESCANT_VECTORIZED void descant_layer_run_forward(const DescantLayer *layer,
                                                  const DescantConvolution *geometry, const float *in,
                                                  float *out, size_t out_line_count)
{
    g_return_if_fail(geometry->out.channel_count == layer->stride);
    const DescantLineShape shape = geometry->out;
    const size_t out_stride = descant_line_get_stride(shape), value_count = out_line_count * out_stride;
    const float *biases = layer->weights + layer->input_count * layer->stride;
    /* Unpadded lines are contiguous, so they are filled as one line. */
    const size_t run_length = shape.bin_count == 1 ? value_count : shape.bin_count * shape.channel_count;
    const size_t run_stride = shape.bin_count == 1 ? value_count : out_stride;
    for (size_t start = descant_line_get_padding(shape); start < value_count; start += run_stride)
        for (size_t offset = start; offset < start + run_length; offset += shape.channel_count)
            for (size_t channel = 0; channel < shape.channel_count; channel += DESCANT_LANES)
                memcpy(out + offset + channel, biases + channel, DESCANT_LANES * sizeof *biases);
    for_each_product(geometry, out_line_count, add_product, &(ForwardPass){layer, in, out});
    if (geometry->is_residual)
        descant_add_scaled(out, in, 1, value_count);
    if (geometry->has_relu)
        for (size_t first = 0; first < value_count; first += DESCANT_LANES) {
#pragma omp simd
            for (size_t k = 0; k < DESCANT_LANES; k++)
                out[first + k] = out[first + k] > 0 ? out[first + k] : 0;
        }
}

typedef struct {
    const DescantBackwardBuffers *buffers;
    size_t column_count, padded_depth;
    const float *transposed; /* for each time tap, @column_count rows of @padded_depth weights */
    float *block;            /* scratch for BLOCK_ROWS rows of @padded_depth */
} BackwardPass;

constexpr int BLOCK_ROWS = 12;

DESCANT_VECTORIZED static void backpropagate_product(const void *data, const Product *product)
{
    const BackwardPass *pass = data;
    const DescantBackwardBuffers *buffers = pass->buffers;
    const size_t depth = product->depth, padded_depth = pass->padded_depth, column_count = pass->column_count;
    const float *out_gradient = buffers->out_gradient + product->out_offset;
    descant_multiply_add(buffers->weight_gradient + product->tap * depth * column_count,
                         (DescantStridedMatrix){buffers->in + product->in_offset, 1, product->in_stride},
                         out_gradient, depth, product->row_count, column_count);
    /* Input slices may overlap, so their gradients are computed in a separate block and then added. */
    for (size_t first = 0; buffers->in_gradient && first < product->row_count; first += BLOCK_ROWS) {
        const size_t row_count = MIN(BLOCK_ROWS, product->row_count - first);
        float *block = memset(pass->block, 0, row_count * padded_depth * sizeof *block);
        descant_multiply_add(block,
                             (DescantStridedMatrix){out_gradient + first * column_count, column_count, 1},
                             pass->transposed + product->tap * padded_depth * column_count, row_count,
                             column_count, padded_depth);
        for (size_t row = 0; row < row_count; row++) {
            float *in_gradient =
                buffers->in_gradient + product->in_offset + (first + row) * product->in_stride;
#pragma omp simd
            for (size_t k = 0; k < depth; k++)
                in_gradient[k] += block[row * padded_depth + k];
        }
    }
}

/* Returns: (transfer full): see BackwardPass. */
static float *transpose_weights(const DescantLayer *layer, size_t tap_count, size_t padded_depth)
{
    const size_t depth = layer->input_count / tap_count;
    float *transposed = g_new0(float, (tap_count * layer->stride * padded_depth));
    for (size_t tap = 0; tap < tap_count; tap++)
        for (size_t output = 0; output < layer->output_count; output++)
            for (size_t input = 0; input < depth; input++)
                transposed[(tap * layer->stride + output) * padded_depth + input] =
                    layer->weights[(tap * depth + input) * layer->stride + output];
    return transposed;
}

DESCANT_VECTORIZED static void backpropagate_relu_and_biases(const DescantConvolution *geometry,
                                                             const DescantBackwardBuffers *buffers,
                                                             size_t out_line_count)
{
    const DescantLineShape shape = geometry->out;
    const float threshold = geometry->has_relu ? 0 : -INFINITY;
    float *bias_gradient =
        buffers->weight_gradient + descant_convolution_get_fan_in(geometry) * shape.channel_count;
    for (size_t line = 0; line < out_line_count; line++) {
        for (size_t bin = 0; bin < shape.bin_count; bin++) {
            const size_t offset = line * descant_line_get_stride(shape) + descant_line_get_padding(shape) +
                                  bin * shape.channel_count;
            const float *out = buffers->out + offset;
            float *out_gradient = buffers->out_gradient + offset;
#pragma omp simd
            for (size_t k = 0; k < shape.channel_count; k++) {
                out_gradient[k] = out[k] > threshold ? out_gradient[k] : 0;
                bias_gradient[k] += out_gradient[k];
            }
        }
    }
}

void descant_layer_run_backward(const DescantLayer *layer, const DescantConvolution *geometry,
                                const DescantBackwardBuffers *buffers, size_t out_line_count)
{
    g_return_if_fail(layer != nullptr && geometry != nullptr && buffers != nullptr);
    g_return_if_fail(geometry->out.channel_count == layer->stride);
    g_return_if_fail(descant_convolution_get_fan_in(geometry) == layer->input_count);
    backpropagate_relu_and_biases(geometry, buffers, out_line_count);

    const size_t padded_depth =
        (layer->input_count / geometry->line_taps + DESCANT_LANES - 1) / DESCANT_LANES * DESCANT_LANES;
    g_autofree float *transposed = nullptr, *block = nullptr;
    if (buffers->in_gradient) {
        const size_t byte_count =
            out_line_count * geometry->line_stride * get_in_stride(geometry) * sizeof(float);
        if (geometry->is_residual)
            memcpy(buffers->in_gradient, buffers->out_gradient, byte_count);
        else
            memset(buffers->in_gradient, 0, byte_count);
        transposed = transpose_weights(layer, geometry->line_taps, padded_depth);
        block = g_new(float, (BLOCK_ROWS * padded_depth));
    }
    for_each_product(geometry, out_line_count, backpropagate_product,
                     &(BackwardPass){buffers, layer->stride, padded_depth, transposed, block});
}
