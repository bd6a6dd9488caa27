/* Compares backpropagated gradients with finite differences. The loss is the dot product of the outputs with
 * random coefficients, so it is piecewise linear in each weight and input. */
#include "dsp/random.h"
#include "nn/trainer.h"
#include "tests/support/support.h"

constexpr int LINE_COUNT = 14;
constexpr int SAMPLE_COUNT = 150;

typedef struct {
    DescantNetwork *network;
    const DescantConvolution *geometry; /* (nullable): of the only layer; nullptr for a dense network */
    float *in, *scratch, *coefficients;
    size_t out_count;
} Fixture;

static double compute_loss(const Fixture *fixture)
{
    const float *out = fixture->scratch;
    if (fixture->geometry)
        descant_layer_run_forward(fixture->network->layers, fixture->geometry, fixture->in, fixture->scratch,
                                  LINE_COUNT);
    else
        out = descant_network_run(fixture->network, fixture->in, fixture->network->layers[0].input_count,
                                  LINE_COUNT, fixture->scratch);
    double loss = 0;
    for (size_t i = 0; i < fixture->out_count; i++)
        loss += (double)out[i] * fixture->coefficients[i];
    return loss;
}

/* Checks @gradient at sampled indices of @values, excluding padding, which is exactly zero. */
static void assert_gradient_matches(const Fixture *fixture, float *values, const float *gradient,
                                    size_t count)
{
    constexpr float step = 2e-3f;
    constexpr double tolerance = 0.01;
    DescantRandom random = {1};
    const double loss = compute_loss(fixture);
    size_t nonzero_count = 0;
    for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
        const size_t index = descant_random_draw_index(&random, count);
        const float value = values[index];
        if (value == 0)
            continue;
        values[index] = value + step;
        const double right_slope = (compute_loss(fixture) - loss) / step;
        values[index] = value - step;
        const double left_slope = (loss - compute_loss(fixture)) / step;
        values[index] = value;
        /* The slopes differ if a ReLU changes state within the step. */
        if (fabs(right_slope - left_slope) > tolerance)
            continue;
        g_assert_cmpfloat_with_epsilon(gradient[index], (left_slope + right_slope) / 2, tolerance);
        nonzero_count += fabsf(gradient[index]) > 5 * tolerance;
    }
    g_assert_cmpuint(nonzero_count, >=, 10);
}

static void assert_layer_gradient_matches(const Fixture *fixture, const DescantLayer *layer,
                                          const float *gradient)
{
    const size_t bias_offset = layer->input_count * layer->stride;
    assert_gradient_matches(fixture, layer->weights, gradient, bias_offset);
    assert_gradient_matches(fixture, layer->weights + bias_offset, gradient + bias_offset, layer->stride);
}

/* Returns: (transfer full): @line_count lines of random values with zero padding. */
static float *create_lines(DescantLineShape shape, size_t line_count, guint64 seed)
{
    DescantRandom random = {seed};
    float *values = g_new0(float, (line_count * descant_line_get_stride(shape)));
    for (size_t line = 0; line < line_count; line++)
        for (size_t i = 0; i < shape.bin_count * shape.channel_count; i++)
            values[line * descant_line_get_stride(shape) + descant_line_get_padding(shape) + i] =
                descant_random_draw_normal(&random);
    return values;
}

static DescantNetwork *create_network(const size_t *widths, size_t layer_count)
{
    DescantNetwork *network = descant_network_new(widths, layer_count);
    descant_network_randomize(network, 2);
    for (const DescantLayer *layer = network->layers; layer < network->layers + layer_count; layer++)
        for (size_t i = 0; i < layer->output_count; i++)
            layer->weights[layer->input_count * layer->stride + i] = i % 2 ? 0.1f : -0.1f;
    return network;
}

static void test_layer_gradient(const void *data)
{
    const DescantConvolution *geometry = data;
    g_autoptr(DescantNetwork) network = create_network(
        (const size_t[]){descant_convolution_get_fan_in(geometry), geometry->out.channel_count}, 1);
    const size_t in_line_count = LINE_COUNT * geometry->line_stride;
    const size_t in_count = in_line_count * descant_line_get_stride(geometry->in);
    const size_t out_count = LINE_COUNT * descant_line_get_stride(geometry->out);
    g_autofree float *in = create_lines(geometry->in, in_line_count, 3);
    g_autofree float *in_gradient = create_lines(geometry->in, in_line_count, 4);
    g_autofree float *out = g_new0(float, out_count);
    g_autofree float *coefficients = create_lines(geometry->out, LINE_COUNT, 5);
    g_autofree float *out_gradient = g_memdup2(coefficients, out_count * sizeof *coefficients);
    g_autofree float *weight_gradient = g_new0(float, descant_layer_get_weight_count(network->layers));
    descant_layer_run_forward(network->layers, geometry, in, out, LINE_COUNT);
    descant_layer_run_backward(network->layers, geometry,
                               &(DescantBackwardBuffers){in, out, out_gradient, weight_gradient, in_gradient},
                               LINE_COUNT);
    const Fixture fixture = {network, geometry, in, out, coefficients, out_count};
    assert_layer_gradient_matches(&fixture, network->layers, weight_gradient);
    assert_gradient_matches(&fixture, in, in_gradient, in_count);
}

static void test_dense_network_gradient(void)
{
    constexpr int LAYER_COUNT = 3;
    constexpr int INPUT_COUNT = 5;
    g_autoptr(DescantNetwork) network =
        create_network((const size_t[]){INPUT_COUNT, 24, 20, DESCANT_LANES}, LAYER_COUNT);
    g_autoptr(DescantTrainer) trainer = descant_trainer_new(network, LINE_COUNT);
    g_autofree float *in = create_lines((DescantLineShape){1, INPUT_COUNT}, LINE_COUNT, 3);
    g_autofree float *coefficients = create_lines((DescantLineShape){1, DESCANT_LANES}, LINE_COUNT, 5);
    g_autofree float *scratch = descant_network_new_scratch(network, LINE_COUNT);
    const Fixture fixture = {network, nullptr, in, scratch, coefficients, (size_t)LINE_COUNT * DESCANT_LANES};
    float *gradients[LAYER_COUNT];
    for (size_t i = 0; i < LAYER_COUNT; i++)
        gradients[i] = g_new0(float, descant_layer_get_weight_count(&network->layers[i]));
    memcpy(descant_trainer_run_forward(trainer, in, INPUT_COUNT, LINE_COUNT), coefficients,
           fixture.out_count * sizeof *coefficients);
    descant_trainer_run_backward(trainer, gradients);
    for (size_t i = 0; i < LAYER_COUNT; i++) {
        assert_layer_gradient_matches(&fixture, &network->layers[i], gradients[i]);
        g_free(gradients[i]);
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *path;
        DescantConvolution geometry;
    } cases[] = {
        {"/gradients/dense-layer", {{1, 21}, {1, 32}, 1, 1, 1, 1, .has_relu = true}},
        {"/gradients/linear-convolution", {{8, 3}, {8, 16}, 3, 5, 1, 1, .has_relu = false}},
        {"/gradients/strided-convolution", {{8, 16}, {4, 32}, 4, 3, 2, 1, .has_relu = true}},
        {"/gradients/even-kernel", {{8, 2}, {4, 16}, 3, 4, 1, 1, .has_relu = true}},
        {"/gradients/dilated-residual",
         {{1, 16}, {1, 16}, 3, 1, 1, 4, .has_relu = true, .is_residual = true}},
    };
    test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].path, &cases[i].geometry, test_layer_gradient);
    g_test_add_func("/gradients/dense-network", test_dense_network_gradient);
    return g_test_run();
}
