#include "tests/support/support.h"
#include "train/training_loop.h"

constexpr int INPUT_COUNT = 3;
constexpr int ROW_COUNT = 48;

static float compute_output(const DescantNetwork *network, const float *inputs)
{
    g_autofree float *scratch = descant_network_new_scratch(network, 1);
    return *descant_network_run(network, inputs, INPUT_COUNT, 1, scratch);
}

/* The target is the product of the first two inputs; the loss is the squared error. */
static void accumulate_product_gradient([[maybe_unused]] const void *data, const DescantDenseShard *shard)
{
    for (int i = 0; i < ROW_COUNT * INPUT_COUNT; i++)
        shard->inputs[i] = descant_random_draw_uniform(shard->random, -1, 1);
    float *outputs = descant_trainer_run_forward(shard->trainer, shard->inputs, INPUT_COUNT, ROW_COUNT);
    for (size_t row = 0; row < ROW_COUNT; row++)
        outputs[row * DESCANT_LANES] -=
            shard->inputs[row * INPUT_COUNT] * shard->inputs[row * INPUT_COUNT + 1];
    descant_trainer_run_backward(shard->trainer, shard->weight_gradients);
}

static void test_fits_product_and_round_trips_json(const void *optimizer)
{
    const DescantTrainingOptions options = {.optimizer = GPOINTER_TO_UINT(optimizer),
                                            .step_count = 1000,
                                            .peak_learning_rate = 0.01f,
                                            .output_rate_scale = 1,
                                            .shard_count = 1,
                                            .shard_seeds = (const guint64[]){2}};
    g_autoptr(DescantNetwork) network =
        descant_train_dense_network((const size_t[]){INPUT_COUNT, 24, 20, 1}, 3, ROW_COUNT, &options,
                                    accumulate_product_gradient, nullptr);
    const float test_inputs[INPUT_COUNT] = {0.7f, -0.6f, 0.2f}, output = compute_output(network, test_inputs);
    g_assert_cmpfloat_with_epsilon(output, -0.42, 0.04);

    g_autoptr(JsonObject) object = json_object_new();
    descant_network_write(network, object, "network");
    g_autoptr(DescantNetwork) loaded = descant_network_read(object, "network", INPUT_COUNT, 1, nullptr);
    g_assert_cmpfloat_with_epsilon(compute_output(loaded, test_inputs), output, 1e-4);
    g_assert_null(descant_network_read(object, "network", INPUT_COUNT + 1, 1, nullptr));
}

static void test_weight_decay_shrinks_weights(const void *kind)
{
    g_autoptr(DescantNetwork) network = descant_network_new((const size_t[]){INPUT_COUNT, 1}, 1);
    const DescantLayer *layer = &network->layers[0];
    g_autofree float *zero_gradient = g_new0(float, descant_layer_get_weight_count(layer));
    g_autoptr(DescantOptimizer) optimizer = descant_optimizer_new(GPOINTER_TO_UINT(kind), layer);
    layer->weights[0] = 2;
    descant_optimizer_update_weights(optimizer, zero_gradient, 0.1f, 0.5f);
    g_assert_cmpfloat_with_epsilon(layer->weights[0], 2 * (1 - 0.1 * 0.5), 1e-6);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_data_func("/trainer/adam", GUINT_TO_POINTER(DESCANT_OPTIMIZER_ADAM),
                         test_fits_product_and_round_trips_json);
    g_test_add_data_func("/trainer/muon", GUINT_TO_POINTER(DESCANT_OPTIMIZER_MUON),
                         test_fits_product_and_round_trips_json);
    g_test_add_data_func("/trainer/adam-weight-decay", GUINT_TO_POINTER(DESCANT_OPTIMIZER_ADAM),
                         test_weight_decay_shrinks_weights);
    g_test_add_data_func("/trainer/muon-weight-decay", GUINT_TO_POINTER(DESCANT_OPTIMIZER_MUON),
                         test_weight_decay_shrinks_weights);
    return g_test_run();
}
