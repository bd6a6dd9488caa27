#include "analysis/detect/song_model.h"

static const char format[] = "descant-songs";
constexpr int version = 1;

/* Returns: (transfer full) (nullable) */
static DescantSongNetwork *read_network(JsonObject *root, const char *name, GError **error)
{
    JsonObject *object = descant_json_get_object(root, name, error);
    return object ? descant_song_network_read(object, error) : nullptr;
}

static bool read_classifier(JsonObject *root, const char *name, DescantSegmentClassifier *classifier,
                            GError **error)
{
    JsonObject *object = descant_json_get_object(root, name, error);
    return object && descant_segment_classifier_read(classifier, object, error);
}

/* @classifier: (out) (transfer full): unchanged if @root has no member @name. */
static bool read_adapted_classifier(JsonObject *root, const char *name, DescantSegmentClassifier **classifier,
                                    GError **error)
{
    if (!json_object_has_member(root, name))
        return true;
    *classifier = g_new0(DescantSegmentClassifier, 1);
    (*classifier)->variant = DESCANT_SEGMENT_ADAPTED;
    return read_classifier(root, name, *classifier, error);
}

/* @document: (transfer full) (nullable) */
static DescantSongModel *document_to_model(JsonObject *document, GError **error)
{
    g_autoptr(JsonObject) root = document;
    g_autoptr(DescantSongModel) model = g_new0(DescantSongModel, 1);
    if (!root || !(model->network = read_network(root, "network", error)) ||
        !read_classifier(root, "paper", &model->hmm_classifier, error))
        return nullptr;
    if (json_object_has_member(root, "speech_network") &&
        !(model->speech_network = read_network(root, "speech_network", error)))
        return nullptr;
    if (!read_adapted_classifier(root, "paper_adapted", &model->adapted_hmm_classifier, error) ||
        !read_adapted_classifier(root, "fusion", &model->fusion_classifier, error))
        return nullptr;
    return g_steal_pointer(&model);
}

DescantSongModel *descant_song_model_load_builtin(void)
{
    g_autoptr(GError) error = nullptr;
    DescantSongModel *model = document_to_model(descant_json_load_builtin("songs", format, version), &error);
    if (!model)
        g_error("failed to parse the built-in song model: %s", error->message);
    return model;
}

DescantSongModel *descant_song_model_load(const char *path, GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    return document_to_model(descant_json_load(path, format, version, error), error);
}

DescantSongModel *descant_song_model_parse(GBytes *text, GError **error)
{
    return document_to_model(descant_json_parse(text, format, version, error), error);
}

void descant_song_model_free(DescantSongModel *model)
{
    g_clear_pointer(&model->network, descant_song_network_free);
    g_clear_pointer(&model->speech_network, descant_song_network_free);
    g_free(model->adapted_hmm_classifier);
    g_free(model->fusion_classifier);
    g_free(model);
}

/* Returns: (transfer none) */
static JsonObject *add_object(JsonObject *parent, const char *name)
{
    JsonObject *object = json_object_new();
    json_object_set_object_member(parent, name, object);
    return object;
}

bool descant_song_model_save(const DescantSongModel *model, const char *path, GError **error)
{
    g_return_val_if_fail(model != nullptr && path != nullptr, false);
    g_autoptr(JsonObject) document = descant_json_new_document(format, version);
    descant_song_network_write(model->network, add_object(document, "network"));
    if (model->speech_network)
        descant_song_network_write(model->speech_network, add_object(document, "speech_network"));
    descant_segment_classifier_write(&model->hmm_classifier, add_object(document, "paper"));
    if (model->adapted_hmm_classifier)
        descant_segment_classifier_write(model->adapted_hmm_classifier,
                                         add_object(document, "paper_adapted"));
    if (model->fusion_classifier)
        descant_segment_classifier_write(model->fusion_classifier, add_object(document, "fusion"));
    return descant_json_save(document, path, error);
}
