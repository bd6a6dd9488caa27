#include "analysis/bayes/model_private.h"

#include <glib/gi18n-lib.h>
#include <pthread.h>

#include "base/error.h"
#include "base/json.h"

#define FORMAT "descant-model"

constexpr int VERSION = 1;
constexpr int MAX_TRIANGLE = DESCANT_MAX_INPUTS * (DESCANT_MAX_INPUTS + 1) / 2;

/* Far above any feature value, and small enough that sums of squares stay finite. */
constexpr int MAX_MEAN = 1000;

static const char *const named_inputs[DESCANT_FIRST_LEVEL_COLUMN] = {"pitch", "vibrato"};

DescantModel *descant_model_new(const char *title, const char *const *class_names, bool is_scale)
{
    DescantModel *model = g_new0(DescantModel, 1);
    model->title = g_strdup(title);
    model->class_names = g_strdupv((char **)class_names);
    model->is_scale = is_scale;
    return model;
}

DescantModel *descant_model_copy(const DescantModel *model)
{
    g_return_val_if_fail(model != nullptr, nullptr);
    DescantModel *copy =
        descant_model_new(model->title, (const char *const *)model->class_names, model->is_scale);
    copy->classifier = model->classifier;
    return copy;
}

void descant_model_free(DescantModel *model)
{
    g_free(model->title);
    g_strfreev(model->class_names);
    g_free(model);
}

const char *descant_model_get_title(const DescantModel *model)
{
    g_return_val_if_fail(model != nullptr, nullptr);
    return model->title;
}

const char *descant_model_get_class_name(const DescantModel *model, guint class_index)
{
    g_return_val_if_fail(model != nullptr, nullptr);
    return model->class_names[class_index];
}

guint descant_model_get_class_count(const DescantModel *model)
{
    g_return_val_if_fail(model != nullptr, 0);
    return model->classifier.class_count;
}

static bool set_format_error(GError **error, const char *message)
{
    return descant_set_error(error, DESCANT_ERROR_FORMAT, "%s", message);
}

static bool read_name(JsonObject *object, const char *member, char **name, GError **error)
{
    *name = g_strdup(descant_json_get_string(object, member, error));
    if (!*name)
        return false;
    bool is_valid = **name && g_utf8_strlen(*name, -1) <= DESCANT_MAX_NAME_CHARS;
    for (const char *cursor = *name; *cursor; cursor = g_utf8_next_char(cursor))
        is_valid &= !g_unichar_iscntrl(g_utf8_get_char(cursor));
    return is_valid ||
           descant_set_error(error, DESCANT_ERROR_FORMAT, _("“%s” must be one line of 1 to %d characters"),
                             member, DESCANT_MAX_NAME_CHARS);
}

/* Returns -1 for anything but a named input or a frequency on @axis. */
static int input_to_column(JsonNode *node, DescantFrequencyAxis axis)
{
    const GType type = json_node_get_value_type(node);
    for (int column = 0; type == G_TYPE_STRING && column < DESCANT_FIRST_LEVEL_COLUMN; column++)
        if (g_str_equal(json_node_get_string(node), named_inputs[column]))
            return column;
    const double hz = type == G_TYPE_DOUBLE || type == G_TYPE_INT64 ? json_node_get_double(node) : 0;
    if (!(hz > 0.99 * axis.low_hz && hz < 1.01 * descant_axis_column_to_hz(axis, axis.column_count - 1)))
        return -1;
    const int column = descant_axis_hz_to_column(axis, (float)hz);
    return fabs(hz / descant_axis_column_to_hz(axis, (guint)column) - 1) < 0.01 ? column : -1;
}

static bool read_inputs(JsonObject *document, DescantModel *model, GError **error)
{
    DescantClassifier *classifier = &model->classifier;
    JsonArray *inputs = descant_json_get_array(document, "inputs", JSON_NODE_VALUE, error);
    if (!inputs)
        return false;
    classifier->input_count = json_array_get_length(inputs);
    if (classifier->input_count < 1 || classifier->input_count > DESCANT_MAX_INPUTS)
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("a model needs 1 to %d inputs"),
                                 DESCANT_MAX_INPUTS);
    for (guint i = 0; i < classifier->input_count; i++) {
        const int column = input_to_column(json_array_get_element(inputs, i), descant_model_get_axis(model));
        if (column < 0 || (i > 0 && (guint)column <= classifier->columns[i - 1]))
            return descant_set_error(error, DESCANT_ERROR_FORMAT, _("input %u is unknown or out of order"),
                                     i + 1);
        classifier->columns[i] = (guint)column;
    }
    return true;
}

static bool read_gaussian(JsonObject *object, guint input_count, DescantGaussian *gaussian, GError **error)
{
    float triangle[MAX_TRIANGLE];
    double weight;
    if (!descant_json_get_number(object, "weight", 1e-6, 1, &weight, error) ||
        !descant_json_get_floats(object, "mean", gaussian->mean, input_count, error) ||
        !descant_json_get_packed(object, "covariance", triangle, input_count * (input_count + 1) / 2, error))
        return false;
    gaussian->weight = (float)weight;
    for (guint row = 0, triangle_index = 0; row < input_count; row++) {
        if (fabsf(gaussian->mean[row]) > MAX_MEAN)
            return set_format_error(error, _("a mean is out of range"));
        for (guint column = 0; column <= row; column++)
            gaussian->covariance[row][column] = triangle[triangle_index++];
    }
    return descant_gaussian_prepare(gaussian, input_count) ||
           set_format_error(error, _("a covariance is not positive definite"));
}

static bool read_class(JsonObject *object, guint class_index, DescantModel *model, GError **error)
{
    DescantClassifier *classifier = &model->classifier;
    if (!read_name(object, "name", &model->class_names[class_index], error))
        return false;
    JsonArray *gaussians = descant_json_get_array(object, "gaussians", JSON_NODE_OBJECT, error);
    if (!gaussians)
        return false;
    if (classifier->gaussian_count + json_array_get_length(gaussians) > DESCANT_MAX_GAUSSIANS)
        return descant_set_error(error, DESCANT_ERROR_LIMIT, _("a model may have at most %d Gaussians"),
                                 DESCANT_MAX_GAUSSIANS);
    float total_weight = 0;
    for (guint i = 0; i < json_array_get_length(gaussians); i++) {
        DescantGaussian *gaussian = &classifier->gaussians[classifier->gaussian_count++];
        gaussian->class_index = class_index;
        if (!read_gaussian(json_array_get_object_element(gaussians, i), classifier->input_count, gaussian,
                           error))
            return false;
        total_weight += gaussian->weight;
    }
    return fabsf(total_weight - 1) < 0.01f ||
           set_format_error(error, _("the weights of a class do not add up to 1"));
}

static bool read_classes(JsonObject *document, DescantModel *model, GError **error)
{
    JsonArray *classes = descant_json_get_array(document, "classes", JSON_NODE_OBJECT, error);
    if (!classes)
        return false;
    const guint count = model->classifier.class_count = json_array_get_length(classes);
    if (count < 2 || count > DESCANT_MAX_CLASSES)
        return descant_set_error(error, DESCANT_ERROR_FORMAT, _("a model needs 2 to %d classes"),
                                 DESCANT_MAX_CLASSES);
    model->class_names = g_new0(char *, count + 1);
    for (guint c = 0; c < count; c++)
        if (!read_class(json_array_get_object_element(classes, c), c, model, error))
            return false;
    return true;
}

/* @document: (transfer full) (nullable) */
static DescantModel *read_model(JsonObject *document, bool is_scale, GError **error)
{
    g_autoptr(JsonObject) owned_document = document;
    const char *feature_type =
        owned_document ? descant_json_get_string(owned_document, "reads", error) : nullptr;
    if (!feature_type)
        return nullptr;
    if (!g_str_equal(feature_type, is_scale ? "scale" : "envelope")) {
        set_format_error(error, _("“reads” must be “envelope”"));
        return nullptr;
    }
    g_autoptr(DescantModel) model = descant_model_new(nullptr, nullptr, is_scale);
    double inverse_temperature, novelty_threshold;
    if (!read_name(document, "title", &model->title, error) || !read_inputs(document, model, error) ||
        !descant_json_get_number(document, "sharpness", 0, 10, &inverse_temperature, error) ||
        !descant_json_get_number(document, "familiar_distance", 0, 1e9, &novelty_threshold, error) ||
        !read_classes(document, model, error))
        return nullptr;
    model->classifier.inverse_temperature = (float)inverse_temperature;
    model->classifier.novelty_threshold = (float)novelty_threshold;
    return g_steal_pointer(&model);
}

DescantModel *descant_model_load(const char *path, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    return read_model(descant_json_load(path, FORMAT, VERSION, error), false, error);
}

DescantModel *descant_model_parse(GBytes *text, GError **error)
{
    return read_model(descant_json_parse(text, FORMAT, VERSION, error), false, error);
}

static JsonObject *serialize_class(const DescantModel *model, guint class_index)
{
    const DescantClassifier *classifier = &model->classifier;
    JsonArray *gaussians = json_array_new();
    for (guint g = 0; g < classifier->gaussian_count; g++) {
        const DescantGaussian *gaussian = &classifier->gaussians[g];
        if (gaussian->class_index != class_index)
            continue;
        float triangle[MAX_TRIANGLE];
        size_t count = 0;
        for (guint row = 0; row < classifier->input_count; row++)
            for (guint column = 0; column <= row; column++)
                triangle[count++] = gaussian->covariance[row][column];
        JsonObject *object = json_object_new();
        json_object_set_member(object, "weight", descant_json_new_number(gaussian->weight, 6));
        descant_json_set_floats(object, "mean", gaussian->mean, classifier->input_count, 4);
        descant_json_set_packed(object, "covariance", triangle, count);
        json_array_add_object_element(gaussians, object);
    }
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "name", model->class_names[class_index]);
    json_object_set_array_member(object, "gaussians", gaussians);
    return object;
}

bool descant_model_save(const DescantModel *model, const char *path, GError **error)
{
    g_return_val_if_fail(model != nullptr && path != nullptr, false);
    const DescantClassifier *classifier = &model->classifier;
    JsonArray *inputs = json_array_new(), *classes = json_array_new();
    for (guint i = 0; i < classifier->input_count; i++) {
        const guint column = classifier->columns[i];
        if (column < DESCANT_FIRST_LEVEL_COLUMN)
            json_array_add_string_element(inputs, named_inputs[column]);
        else
            json_array_add_int_element(
                inputs, lroundf(descant_axis_column_to_hz(descant_model_get_axis(model), column)));
    }
    for (guint c = 0; c < classifier->class_count; c++)
        json_array_add_object_element(classes, serialize_class(model, c));

    g_autoptr(JsonObject) document = descant_json_new_document(FORMAT, VERSION);
    json_object_set_string_member(document, "title", model->title);
    json_object_set_string_member(document, "reads", model->is_scale ? "scale" : "envelope");
    json_object_set_array_member(document, "inputs", inputs);
    json_object_set_member(document, "sharpness",
                           descant_json_new_number(classifier->inverse_temperature, 4));
    json_object_set_member(document, "familiar_distance",
                           descant_json_new_number(MIN(classifier->novelty_threshold, 1e9), 2));
    json_object_set_array_member(document, "classes", classes);
    return descant_json_save(document, path, error);
}

const char *descant_get_builtin_model_name(DescantBuiltinModelId model_id)
{
    return (const char *const[]){"singer-male", "singer-female", "gender", "scale"}[model_id];
}

static DescantModel *builtin_models[DESCANT_BUILTIN_MODEL_COUNT];
static char builtin_version[13];
static pthread_once_t builtin_once = PTHREAD_ONCE_INIT;

static void load_builtin_models(void)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    for (DescantBuiltinModelId model_id = 0; model_id < DESCANT_BUILTIN_MODEL_COUNT; model_id++) {
        g_autoptr(GError) error = nullptr;
        const char *name = descant_get_builtin_model_name(model_id);
        builtin_models[model_id] = read_model(descant_json_load_builtin(name, FORMAT, VERSION),
                                              model_id == DESCANT_BUILTIN_SCALE, &error);
        if (!builtin_models[model_id])
            g_error("built-in model %s: %s", name, error->message);
        const DescantClassifier *classifier = &builtin_models[model_id]->classifier;
        g_checksum_update(checksum, (const guchar *)&classifier->inverse_temperature,
                          sizeof classifier->inverse_temperature);
        for (guint g = 0; g < classifier->gaussian_count; g++)
            g_checksum_update(checksum, (const guchar *)classifier->gaussians[g].mean,
                              (gssize)(classifier->input_count * sizeof(float)));
    }
    g_strlcpy(builtin_version, g_checksum_get_string(checksum), sizeof builtin_version);
}

const DescantModel *descant_get_builtin_model(DescantBuiltinModelId model_id)
{
    pthread_once(&builtin_once, load_builtin_models);
    return builtin_models[model_id];
}

const char *descant_get_builtin_models_version(void)
{
    pthread_once(&builtin_once, load_builtin_models);
    return builtin_version;
}
