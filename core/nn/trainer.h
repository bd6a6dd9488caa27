/* Backpropagation through a DescantNetwork. The caller supplies the gradient of the loss. */
#pragma once

#include "nn/network.h"

/* Per-thread state: the activations and their gradients. */
typedef struct DescantTrainer DescantTrainer;

/* Initializes the weights of @network randomly. */
void descant_network_randomize(DescantNetwork *network, guint64 seed);

/* Borrows @network, which must outlive the trainer. Returns: (transfer full) */
[[nodiscard]] DescantTrainer *descant_trainer_new(const DescantNetwork *network, size_t max_rows);
void descant_trainer_free(DescantTrainer *trainer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantTrainer, descant_trainer_free)

/* As descant_network_run(); @inputs must stay valid until descant_trainer_run_backward(). Returns:
 * (transfer none): the outputs. Overwrite each with the derivative of the loss with respect to it. */
float *descant_trainer_run_forward(DescantTrainer *trainer, const float *inputs, size_t input_stride,
                                   size_t row_count);

/* Adds the gradient of the last batch to @weight_gradients, which has one array per layer. */
void descant_trainer_run_backward(DescantTrainer *trainer, float *const *weight_gradients);
