#include "train/classifiers/builtin_training.h"

#include "train/classifiers/nuisance.h"
#include "train/classifiers/voice_examples.h"

static guint hz_to_envelope_column(float hz)
{
    return (guint)descant_axis_hz_to_column(DESCANT_ENVELOPE_AXIS, hz);
}

static DescantClassifierConfig get_classifier_config(DescantBuiltinModelId model_id)
{
    /* Pitch is appended after the selection: conditioned on it, the Bayes risk would be too low to rank
     * frequencies. */
    if (model_id == DESCANT_BUILTIN_SCALE)
        return (DescantClassifierConfig){{.gaussians_per_class = 1, .pooling = 0.5f, .ridge = 0.25f},
                                         DESCANT_FIRST_LEVEL_COLUMN,
                                         DESCANT_FEATURE_COLUMNS,
                                         .selected_count = 8,
                                         .append_pitch = true,
                                         .sharpness_scale = 1};
    if (model_id == DESCANT_BUILTIN_GENDER)
        return (DescantClassifierConfig){{.gaussians_per_class = 16, .pooling = 0.5f, .ridge = 0.5f},
                                         hz_to_envelope_column(200),
                                         DESCANT_FEATURE_COLUMNS,
                                         .selected_count = 23,
                                         .condition_on_pitch = true,
                                         .is_discriminative = true,
                                         .sharpness_scale = 1};
    /* All trained voices were recorded in one studio, so cross-validation is optimistic and the sharpness
     * is reduced. Levels below 300 Hz depend mostly on the room and the pitch. */
    return (DescantClassifierConfig){{.gaussians_per_class = 1, .pooling = 0, .ridge = 3},
                                     hz_to_envelope_column(300),
                                     hz_to_envelope_column(5200) + 1,
                                     .selected_count = 12,
                                     .condition_on_pitch = true,
                                     .sharpness_scale = 0.7f};
}

DescantCrossValidation *descant_fit_builtin_model(const GArray *clips, DescantBuiltinModelId model_id)
{
    const bool is_singer =
        model_id == DESCANT_BUILTIN_SINGER_MALE || model_id == DESCANT_BUILTIN_SINGER_FEMALE;
    const DescantGenderLabel gender =
        model_id == DESCANT_BUILTIN_SINGER_MALE ? DESCANT_GENDER_MALE : DESCANT_GENDER_FEMALE;
    g_autoptr(DescantExamples) examples = is_singer ? descant_sample_singer_examples(clips, gender)
                                          : model_id == DESCANT_BUILTIN_GENDER
                                              ? descant_sample_gender_examples(clips)
                                              : descant_sample_scale_examples(clips);
    g_autofree float *nuisances = is_singer ? descant_compute_singer_nuisances(clips, gender) : nullptr;
    DescantClassifierConfig config = get_classifier_config(model_id);
    config.fold_nuisances = nuisances;
    return descant_cross_validate_classifier(examples, DESCANT_VOICE_FOLDS, &config);
}

bool descant_save_builtin_model(DescantBuiltinModelId model_id, const DescantClassifier *classifier,
                                const char *directory, GError **error)
{
    g_return_val_if_fail(directory != nullptr, false);
    static const char *const class_names[DESCANT_BUILTIN_MODEL_COUNT][DESCANT_SCALE_DEGREES + 1] = {
        [DESCANT_BUILTIN_SINGER_MALE] = {"trained", "untrained"},
        [DESCANT_BUILTIN_SINGER_FEMALE] = {"trained", "untrained"},
        [DESCANT_BUILTIN_GENDER] = {"male", "female"},
        [DESCANT_BUILTIN_SCALE] = {"do", "re", "mi", "fa", "so", "la", "ti", "high do"},
    };
    const char *name = descant_get_builtin_model_name(model_id);
    g_autoptr(DescantModel) model =
        descant_model_new(name, class_names[model_id], model_id == DESCANT_BUILTIN_SCALE);
    model->classifier = *classifier;
    g_autofree char *path = g_strdup_printf("%s/%s.json", directory, name);
    return descant_model_save(model, path, error);
}
