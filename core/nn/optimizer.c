#include "nn/optimizer.h"

#include <math.h>
#include <string.h>

struct DescantOptimizer {
    DescantOptimizerKind kind;
    const DescantLayer *layer;
    float *first_moment;
    float *second_moment; /* (nullable): Adam only */
    guint step_count;
};

DescantOptimizer *descant_optimizer_new(DescantOptimizerKind kind, const DescantLayer *layer)
{
    g_return_val_if_fail(layer != nullptr, nullptr);
    const size_t weight_count = descant_layer_get_weight_count(layer);
    DescantOptimizer *optimizer = g_new(DescantOptimizer, 1);
    *optimizer =
        (DescantOptimizer){kind, layer, g_new0(float, weight_count),
                           kind == DESCANT_OPTIMIZER_ADAM ? g_new0(float, weight_count) : nullptr, 0};
    return optimizer;
}

void descant_optimizer_free(DescantOptimizer *optimizer)
{
    g_free(optimizer->first_moment);
    g_free(optimizer->second_moment);
    g_free(optimizer);
}

/* Newton-Schulz iteration: X <- X (a + b X'X + c (X'X)^2) brings every singular value near to one. */
static void orthogonalize_matrix(float *matrix, size_t row_count, size_t column_count)
{
    constexpr float a = 3.4445f;
    constexpr float b = -4.7750f;
    constexpr float c = 2.0315f;
    const size_t element_count = row_count * column_count, gram_size = column_count * column_count;
    g_autofree float *scratch = g_new(float, 2 * gram_size + element_count);
    float *gram = scratch, *polynomial = gram + gram_size, *next = polynomial + gram_size;
    descant_scale_values(matrix,
                         1 / (sqrtf(descant_compute_dot_product(matrix, matrix, element_count)) + 1e-12f),
                         element_count);
    for (int iteration = 0; iteration < 5; iteration++) {
        memset(scratch, 0, (2 * gram_size + element_count) * sizeof *scratch);
        descant_multiply_add(gram, (DescantStridedMatrix){matrix, 1, column_count}, matrix, column_count,
                             row_count, column_count);
        descant_multiply_add(polynomial, (DescantStridedMatrix){gram, column_count, 1}, gram, column_count,
                             column_count, column_count);
        descant_scale_values(polynomial, c, gram_size);
        descant_add_scaled(polynomial, gram, b, gram_size);
        for (size_t i = 0; i < column_count; i++)
            polynomial[i * column_count + i] += a;
        descant_multiply_add(next, (DescantStridedMatrix){matrix, column_count, 1}, polynomial, row_count,
                             column_count, column_count);
        memcpy(matrix, next, element_count * sizeof *matrix);
    }
}

static void apply_muon_step(const DescantLayer *layer, float *gradient, float *momentum, float learning_rate,
                            float weight_decay)
{
    constexpr float momentum_factor = 0.9f;
    const size_t row_count = layer->input_count + 1, element_count = row_count * layer->stride;
    descant_scale_values(momentum, momentum_factor, element_count);
    descant_add_scaled(momentum, gradient, 1, element_count);
    descant_add_scaled(gradient, momentum, momentum_factor, element_count);
    orthogonalize_matrix(gradient, row_count, layer->stride);
    descant_scale_values(layer->weights, 1 - learning_rate * weight_decay, element_count);
    descant_add_scaled(layer->weights, gradient, -learning_rate, element_count);
}

DESCANT_VECTORIZED static void apply_adam_step(const DescantOptimizer *optimizer, const float *gradient,
                                               float learning_rate, float weight_decay)
{
    constexpr float beta1 = 0.9f;
    constexpr float beta2 = 0.995f;
    const float step_count = (float)optimizer->step_count, decay_factor = 1 - learning_rate * weight_decay;
    const float step_size =
        learning_rate * sqrtf(1 - powf(beta2, step_count)) / (1 - powf(beta1, step_count));
    const size_t weight_count = descant_layer_get_weight_count(optimizer->layer);
    float *weights = optimizer->layer->weights;
    float *first_moment = optimizer->first_moment, *second_moment = optimizer->second_moment;
#pragma omp simd
    for (size_t k = 0; k < weight_count; k++) {
        first_moment[k] = beta1 * first_moment[k] + (1 - beta1) * gradient[k];
        second_moment[k] = beta2 * second_moment[k] + (1 - beta2) * gradient[k] * gradient[k];
        weights[k] =
            decay_factor * weights[k] - step_size * first_moment[k] / (sqrtf(second_moment[k]) + 1e-8f);
    }
}

void descant_optimizer_update_weights(DescantOptimizer *optimizer, float *gradient, float learning_rate,
                                      float weight_decay)
{
    g_return_if_fail(optimizer != nullptr && gradient != nullptr);
    g_return_if_fail(learning_rate >= 0 && weight_decay >= 0);
    optimizer->step_count++;
    if (optimizer->kind == DESCANT_OPTIMIZER_ADAM)
        apply_adam_step(optimizer, gradient, learning_rate, weight_decay);
    else
        apply_muon_step(optimizer->layer, gradient, optimizer->first_moment, learning_rate, weight_decay);
}

float descant_compute_learning_rate(float peak_rate, double progress)
{
    constexpr double warmup_fraction = 0.02;
    return (float)(peak_rate * MIN(1, (progress + 1e-4) / warmup_fraction) * (1 + cos(G_PI * progress)) / 2);
}
