#include "analysis/bayes/model_private.h"
#include "dsp/random.h"
#include "tests/support/support.h"

/* The covariances are the identity: 1, 0, 1. */
static const char valid_json[] =
    "{\"format\":\"descant-model\",\"version\":1,\"title\":\"Parts\",\"reads\":\"envelope\","
    "\"inputs\":[\"pitch\",2828],\"sharpness\":1,\"familiar_distance\":9,\"classes\":["
    "{\"name\":\"alto\",\"gaussians\":[{\"weight\":1,\"mean\":[60,-20],\"covariance\":\"AACAPwAAAAAAAIA/"
    "\"}]},"
    "{\"name\":\"bass\",\"gaussians\":[{\"weight\":1,\"mean\":[48,-10],\"covariance\":\"AACAPwAAAAAAAIA/"
    "\"}]}]}";

static DescantModel *parse_model(const char *text, size_t length, GError **error)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, length);
    return descant_model_parse(bytes, error);
}

static void test_round_trip(void)
{
    const DescantModel *builtin = descant_get_builtin_model(DESCANT_BUILTIN_GENDER);
    g_autofree char *path = test_build_path("model.json");
    g_assert_true(descant_model_save(builtin, path, nullptr));
    g_autoptr(DescantModel) model = descant_model_load(path, nullptr);
    g_assert_cmpstr(descant_model_get_class_name(model, 1), ==, "female");
    g_assert_cmpmem(&model->classifier, sizeof model->classifier, &builtin->classifier,
                    sizeof builtin->classifier);
}

static void test_error_identifies_invalid_field(void)
{
    static const struct {
        const char *from, *to, *message;
    } corruptions[] = {
        {"descant-model", "other", "not a"},
        {"\"version\":1", "\"version\":2", "newer"},
        {"envelope", "scale", "reads"},
        {"Parts", "two\\nlines", "title"},
        {"2828", "2900", "input 2"},
        {"2828", "20000", "input 2"},
        {"2828", "\"pitch\"", "input 2"},
        {"[\"pitch\",2828]", "[]", "inputs"},
        {"[60,-20]", "[60]", "mean"},
        {"[60,-20]", "[60,1e30]", "mean"},
        {"AACAPwAAAAAAAIA/", "AACAPwAAAEAAAIA/", "positive definite"},
        {"AACAPwAAAAAAAIA/", "AACAPw==", "covariance"},
        {"\"weight\":1", "\"weight\":0.5", "weights"},
        {"\"sharpness\":1", "\"sharpness\":-1", "sharpness"},
        {"\"name\":\"bass\",", "", "name"},
    };
    g_autoptr(DescantModel) valid_model = parse_model(valid_json, strlen(valid_json), nullptr);
    g_assert_cmpstr(descant_model_get_title(valid_model), ==, "Parts");
    for (size_t i = 0; i < G_N_ELEMENTS(corruptions); i++) {
        g_autoptr(GString) text = g_string_new(valid_json);
        g_assert_cmpuint(g_string_replace(text, corruptions[i].from, corruptions[i].to, 1), ==, 1);
        g_autoptr(GError) error = nullptr;
        g_assert_null(parse_model(text->str, text->len, &error));
        assert_contains(error->message, corruptions[i].message);
    }
}

/* Every model that parses must produce posteriors that sum to 1. */
static void test_random_corruption(void)
{
    DescantRandom random = {1};
    for (int attempt = 0; attempt < 2000; attempt++) {
        g_autofree char *text = g_strdup(valid_json);
        text[descant_random_draw_index(&random, strlen(valid_json))] =
            (char)(' ' + descant_random_draw_index(&random, 95));
        g_autoptr(GError) error = nullptr;
        g_autoptr(DescantModel) model = parse_model(text, strlen(valid_json), &error);
        g_assert_true(!model == !!error);
        if (!model)
            continue;
        DescantClassification classification;
        descant_classifier_classify(&model->classifier, (const float[DESCANT_FEATURE_COLUMNS]){55}, 2,
                                    &classification);
        g_assert_cmpfloat_with_epsilon(classification.posterior[0] + classification.posterior[1], 1, 1e-4);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/model/round-trip", test_round_trip);
    g_test_add_func("/model/error-identifies-invalid-field", test_error_identifies_invalid_field);
    g_test_add_func("/model/random-corruption", test_random_corruption);
    return g_test_run();
}
