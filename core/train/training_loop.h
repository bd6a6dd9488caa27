/* The stochastic gradient descent loop of every network. A batch is divided into a fixed number of shards,
 * which run in parallel, so the result is independent of the thread count. */
#pragma once

#include "base/progress.h"
#include "dsp/random.h"
#include "nn/optimizer.h"
#include "nn/trainer.h"

typedef struct {
    DescantOptimizerKind optimizer;
    size_t step_count;
    float peak_learning_rate, weight_decay;
    float output_rate_scale; /* multiplies the learning rate of the last layer */
    size_t shard_count;
    const guint64 *shard_seeds;      /* (array length=shard_count) */
    const DescantProgress *progress; /* (nullable) */
    const char *task;                /* reported to @progress */
} DescantTrainingOptions;

/* Samples one shard's examples with @random and adds their gradient to @weight_gradients, which has one
 * array per layer. Called concurrently for different shards. */
typedef void (*DescantShardFunc)(void *data, size_t shard_index, DescantRandom *random,
                                 float *const *weight_gradients);

/* Updates the weights of @layers, in order from input to output. */
void descant_run_training_loop(const DescantLayer *const *layers, size_t layer_count,
                               const DescantTrainingOptions *options, DescantShardFunc func, void *data);

/* The buffers of one shard of a dense network. */
typedef struct {
    DescantTrainer *trainer;
    float *inputs; /* scratch for @max_rows input rows */
    DescantRandom *random;
    float *const *weight_gradients;
} DescantDenseShard;

/* As DescantShardFunc. */
typedef void (*DescantDenseShardFunc)(const void *data, const DescantDenseShard *shard);

/* Trains a dense network from random weights. @widths: as for descant_network_new(). @max_rows: the limit of
 * one forward pass. Returns: (transfer full) */
[[nodiscard]] DescantNetwork *descant_train_dense_network(const size_t *widths, size_t layer_count,
                                                          size_t max_rows,
                                                          const DescantTrainingOptions *options,
                                                          DescantDenseShardFunc func, const void *data);
