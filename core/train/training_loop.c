#include "train/training_loop.h"

#include "base/parallel.h"

constexpr int MAX_PROGRESS_REPORTS = 500;

typedef struct {
    const DescantLayer *const *layers;
    size_t layer_count;
    const DescantTrainingOptions *options;
    DescantShardFunc func;
    void *data;
    DescantOptimizer **optimizers; /* one per layer */
    float **gradients;             /* [shard][layer] */
    DescantRandom *randoms;        /* one per shard */
    float learning_rate;
} TrainingLoop;

static void compute_shard_gradient(void *data, [[maybe_unused]] guint thread, size_t shard_index,
                                   [[maybe_unused]] size_t end)
{
    const TrainingLoop *loop = data;
    float *const *gradients = loop->gradients + shard_index * loop->layer_count;
    for (size_t i = 0; i < loop->layer_count; i++)
        memset(gradients[i], 0, descant_layer_get_weight_count(loop->layers[i]) * sizeof(float));
    /* A local copy avoids false sharing between the shards' generators. */
    DescantRandom random = loop->randoms[shard_index];
    loop->func(loop->data, shard_index, &random, gradients);
    loop->randoms[shard_index] = random;
}

static void update_layer(void *data, [[maybe_unused]] guint thread, size_t layer_index,
                         [[maybe_unused]] size_t end)
{
    const TrainingLoop *loop = data;
    float *gradient = loop->gradients[layer_index];
    for (size_t shard_index = 1; shard_index < loop->options->shard_count; shard_index++)
        descant_add_scaled(gradient, loop->gradients[shard_index * loop->layer_count + layer_index], 1,
                           descant_layer_get_weight_count(loop->layers[layer_index]));
    const float rate_scale = layer_index + 1 == loop->layer_count ? loop->options->output_rate_scale : 1;
    descant_optimizer_update_weights(loop->optimizers[layer_index], gradient,
                                     loop->learning_rate * rate_scale, loop->options->weight_decay);
}

static void run_steps(TrainingLoop *loop)
{
    const DescantTrainingOptions *options = loop->options;
    const guint thread_count = descant_get_thread_count();
    /* An Adam update takes less time than starting a thread. */
    const guint update_thread_count = options->optimizer == DESCANT_OPTIMIZER_ADAM ? 1 : thread_count;
    const unsigned denormal_mode = descant_flush_denormals();
    for (size_t step = 0; step < options->step_count; step++) {
        const double completed_fraction = (double)step / (double)options->step_count;
        if (step % (options->step_count / MAX_PROGRESS_REPORTS + 1) == 0)
            descant_progress_report(options->progress, options->task, completed_fraction);
        descant_parallel_for(thread_count, options->shard_count, 1, compute_shard_gradient, loop);
        loop->learning_rate = descant_compute_learning_rate(options->peak_learning_rate, completed_fraction);
        descant_parallel_for(update_thread_count, loop->layer_count, 1, update_layer, loop);
    }
    descant_restore_denormals(denormal_mode);
}

void descant_run_training_loop(const DescantLayer *const *layers, size_t layer_count,
                               const DescantTrainingOptions *options, DescantShardFunc func, void *data)
{
    g_return_if_fail(layers != nullptr && layer_count > 0 && options != nullptr && func != nullptr);
    g_return_if_fail(options->shard_count > 0 && options->shard_seeds != nullptr);
    g_return_if_fail(options->peak_learning_rate > 0 && options->output_rate_scale > 0);
    g_autoptr(GPtrArray) optimizers = g_ptr_array_new_with_free_func((GDestroyNotify)descant_optimizer_free);
    g_autoptr(GPtrArray) gradients = g_ptr_array_new_with_free_func(g_free);
    g_autofree DescantRandom *randoms = g_new(DescantRandom, options->shard_count);
    for (size_t i = 0; i < layer_count; i++)
        g_ptr_array_add(optimizers, descant_optimizer_new(options->optimizer, layers[i]));
    for (size_t shard_index = 0; shard_index < options->shard_count; shard_index++) {
        randoms[shard_index].state = options->shard_seeds[shard_index];
        for (size_t i = 0; i < layer_count; i++)
            g_ptr_array_add(gradients, g_new(float, descant_layer_get_weight_count(layers[i])));
    }
    run_steps(&(TrainingLoop){layers, layer_count, options, func, data,
                              (DescantOptimizer **)optimizers->pdata, (float **)gradients->pdata, randoms,
                              0});
}

typedef struct {
    DescantDenseShard *shards;
    DescantDenseShardFunc func;
    const void *data;
} DenseTraining;

static void compute_dense_gradient(void *data, size_t shard_index, DescantRandom *random,
                                   float *const *weight_gradients)
{
    const DenseTraining *training = data;
    const DescantDenseShard *shard = &training->shards[shard_index];
    training->func(training->data,
                   &(DescantDenseShard){shard->trainer, shard->inputs, random, weight_gradients});
}

DescantNetwork *descant_train_dense_network(const size_t *widths, size_t layer_count, size_t max_rows,
                                            const DescantTrainingOptions *options, DescantDenseShardFunc func,
                                            const void *data)
{
    g_return_val_if_fail(widths != nullptr && options != nullptr && func != nullptr, nullptr);
    g_return_val_if_fail(layer_count > 0 && layer_count <= DESCANT_MAX_LAYERS && max_rows > 0, nullptr);
    DescantNetwork *network = descant_network_new(widths, layer_count);
    descant_network_randomize(network, 1);
    const DescantLayer *layers[DESCANT_MAX_LAYERS];
    for (size_t i = 0; i < layer_count; i++)
        layers[i] = &network->layers[i];
    g_autofree DescantDenseShard *shards = g_new(DescantDenseShard, options->shard_count);
    for (size_t i = 0; i < options->shard_count; i++)
        shards[i] = (DescantDenseShard){.trainer = descant_trainer_new(network, max_rows),
                                        .inputs = g_new(float, (max_rows * widths[0]))};
    descant_run_training_loop(layers, layer_count, options, compute_dense_gradient,
                              &(DenseTraining){shards, func, data});
    for (size_t i = 0; i < options->shard_count; i++) {
        descant_trainer_free(shards[i].trainer);
        g_free(shards[i].inputs);
    }
    return network;
}
