/* The forward and backward pass of one layer, used by every network. A layer convolves over time and
 * frequency; a dense layer is the case of one bin and one tap, with one line per input row. */
#pragma once

#include <glib.h>

#include "dsp/vector.h"

typedef struct {
    size_t input_count, output_count;
    size_t stride;  /* @output_count rounded up to a multiple of DESCANT_LANES */
    float *weights; /* (owned): @input_count rows of @stride, then one row of biases */
} DescantLayer;

static inline size_t descant_layer_get_weight_count(const DescantLayer *layer)
{
    return (layer->input_count + 1) * layer->stride;
}

/* Values are laid out as [line (time)][bin (frequency)][channel]. A line with more than one bin has this
 * many zero bins at each end. */
constexpr int DESCANT_PADDING_BINS = 2;

typedef struct {
    size_t bin_count, channel_count;
} DescantLineShape;

typedef struct {
    DescantLineShape in, out; /* in.bin_count / out.bin_count is the frequency stride */
    size_t line_taps, bin_taps;
    size_t line_stride, line_dilation; /* input lines between outputs, and between taps */
    bool has_relu;
    bool is_residual; /* adds the input before the ReLU; @in must equal @out */
    size_t in_stride; /* floats between input lines; 0 for descant_line_get_stride(@in) */
} DescantConvolution;

static inline size_t descant_line_get_padding(DescantLineShape shape)
{
    return shape.bin_count > 1 ? DESCANT_PADDING_BINS * shape.channel_count : 0;
}

static inline size_t descant_line_get_stride(DescantLineShape shape)
{
    return shape.bin_count * shape.channel_count + 2 * descant_line_get_padding(shape);
}

/* Returns the number of inputs that contribute to one output. */
static inline size_t descant_convolution_get_fan_in(const DescantConvolution *convolution)
{
    return convolution->line_taps * convolution->bin_taps * convolution->in.channel_count;
}

/* Writes @out_line_count lines to @out, whose padding must be zero. Lines outside @in are treated as zeros.
 * @geometry->out.channel_count must equal @layer->stride. */
void descant_layer_run_forward(const DescantLayer *layer, const DescantConvolution *geometry, const float *in,
                               float *out, size_t out_line_count);

/* Each gradient has the layout of the corresponding values. */
typedef struct {
    const float *in, *out;  /* of the forward pass */
    float *out_gradient;    /* overwritten with the gradient before the ReLU */
    float *weight_gradient; /* accumulated */
    float *in_gradient;     /* (out) (nullable): its padding is undefined; input lines must not overlap */
} DescantBackwardBuffers;

/* Backpropagates through descant_layer_run_forward(). Allocates memory. */
void descant_layer_run_backward(const DescantLayer *layer, const DescantConvolution *geometry,
                                const DescantBackwardBuffers *buffers, size_t out_line_count);
