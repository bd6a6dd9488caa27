/* Updates the weights of one layer from their gradient. */
#pragma once

#include "nn/layer.h"

typedef enum {
    DESCANT_OPTIMIZER_ADAM,
    /* Orthogonalized momentum. A few directions, such as the input mean, dominate a layer's gradient;
     * equalizing the step size across directions makes a deep network converge in far fewer steps. */
    DESCANT_OPTIMIZER_MUON,
} DescantOptimizerKind;

typedef struct DescantOptimizer DescantOptimizer;

/* Borrows @layer, which must outlive the optimizer. Returns: (transfer full) */
[[nodiscard]] DescantOptimizer *descant_optimizer_new(DescantOptimizerKind kind, const DescantLayer *layer);
void descant_optimizer_free(DescantOptimizer *optimizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantOptimizer, descant_optimizer_free)

/* @gradient has the layout of the weights and may be overwritten. @weight_decay is decoupled. */
void descant_optimizer_update_weights(DescantOptimizer *optimizer, float *gradient, float learning_rate,
                                      float weight_decay);

/* Linear warmup to @peak_rate, then cosine decay to 0. @progress is from 0 to 1. */
float descant_compute_learning_rate(float peak_rate, double progress);
