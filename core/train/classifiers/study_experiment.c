#include "train/classifiers/study_experiment.h"

#include "base/parallel.h"
#include "dsp/random.h"

constexpr int MONTE_CARLO_SAMPLE_COUNT = 2048;
constexpr int RANDOM_SELECTION_COUNT = 10;

guint descant_experiment_get_frequency_count(guint size_index)
{
    return (const guint[DESCANT_EXPERIMENT_SIZE_COUNT]){1, 2, 3, 4, 6, 8, 12}[size_index];
}

static bool is_in_subset(const DescantStudyClip *clip, DescantStudySubset subset)
{
    switch (subset) {
    case DESCANT_SUBSET_MEN:
        return clip->gender == 0;
    case DESCANT_SUBSET_WOMEN:
        return clip->gender == 1;
    case DESCANT_SUBSET_TRAINED:
        return clip->singer == 0;
    case DESCANT_SUBSET_UNTRAINED:
        return clip->singer == 1;
    case DESCANT_SUBSET_WIDE_BAND_WOMEN:
        return clip->gender == 1 && clip->wide_band;
    default:
        return true;
    }
}

/* Returns: (transfer none) (nullable): the feature vectors of @clip if it belongs to @class_index. */
static const float *get_class_feature_vectors(const DescantStudyClip *clip, DescantExperimentConfig config,
                                              int class_index)
{
    if (config.target == DESCANT_TARGET_SCALE)
        return clip->scale_feature_vectors[config.features][class_index];
    const bool matches =
        config.target == DESCANT_TARGET_JOINT
            ? clip->gender == class_index / 2 && clip->singer == class_index % 2
            : (config.target == DESCANT_TARGET_GENDER ? clip->gender : clip->singer) == class_index;
    return matches ? clip->feature_vectors[config.features][config.length_index] : nullptr;
}

DescantExamples *descant_create_experiment_examples(const GArray *clips, DescantExperimentConfig config)
{
    g_return_val_if_fail(clips != nullptr, nullptr);
    const guint class_count = config.target == DESCANT_TARGET_SCALE   ? DESCANT_SCALE_DEGREES
                              : config.target == DESCANT_TARGET_JOINT ? 4
                                                                      : 2;
    const DescantFrequencyAxis axis =
        descant_get_study_axis(config.features, config.target == DESCANT_TARGET_SCALE);
    g_autoptr(DescantExamples) examples = descant_examples_new(class_count, axis.column_count);
    for (guint c = 0; c < class_count; c++) {
        guint fold_mask = 0;
        for (guint i = 0; i < clips->len; i++) {
            const DescantStudyClip *clip = &g_array_index(clips, DescantStudyClip, i);
            const float *feature_vectors =
                is_in_subset(clip, config.subset) ? get_class_feature_vectors(clip, config, (int)c) : nullptr;
            const DescantExampleLabel label = {c, clip->fold, examples->labels->len};
            for (guint frame = 0; feature_vectors && frame < DESCANT_STUDY_FRAMES; frame++)
                descant_examples_add(examples, label, feature_vectors + frame * axis.column_count);
            fold_mask |= feature_vectors ? 1u << clip->fold : 0;
        }
        if ((fold_mask & (fold_mask - 1)) == 0)
            return nullptr;
    }
    return g_steal_pointer(&examples);
}

typedef struct {
    const DescantExamples *examples;
    DescantSearchOptions search;
    int random_selection_count;
    DescantExperiment *experiment;
    DescantMoments *moments[DESCANT_STUDY_FOLDS + 1];
} ExperimentJob;

static void fit_folds(void *data, [[maybe_unused]] guint thread, size_t begin, size_t end)
{
    ExperimentJob *job = data;
    for (guint fold = (guint)begin; fold < end; fold++) {
        job->moments[fold] = descant_estimate_moments(
            job->examples, fold, (DescantMixtureShape){.gaussians_per_class = 1, .ridge = 0.5f});
        DescantFeatureSelection selection = {};
        for (guint size_index = 0; size_index < DESCANT_EXPERIMENT_SIZE_COUNT; size_index++) {
            descant_select_features(job->moments[fold], job->search,
                                    descant_experiment_get_frequency_count(size_index), &selection);
            descant_classifier_init_from_moments(job->moments[fold], &selection,
                                                 &job->experiment->classifiers[fold][size_index]);
        }
    }
}

static DescantFeatureSelection select_random_columns(DescantSearchOptions search, guint count,
                                                     DescantRandom *random)
{
    DescantFeatureSelection selection = {};
    for (guint column = search.first_column; selection.count < count; column++)
        if (descant_random_draw_index(random, search.end_column - column) < count - selection.count)
            selection.columns[selection.count++] = column;
    return selection;
}

static void evaluate_sizes(void *data, [[maybe_unused]] guint thread, size_t begin, size_t end)
{
    const ExperimentJob *job = data;
    g_autofree DescantClassifier *classifier = g_new(DescantClassifier, 1);
    for (guint size_index = (guint)begin; size_index < end; size_index++) {
        DescantRandom random = {size_index};
        DescantAccuracyCounts selected_counts = {}, random_counts = {};
        for (guint fold = 0; fold < DESCANT_STUDY_FOLDS; fold++) {
            descant_accuracy_counts_add_fold(&selected_counts, job->examples, fold,
                                             &job->experiment->classifiers[fold][size_index]);
            for (int attempt = 0; attempt < job->random_selection_count; attempt++) {
                const DescantFeatureSelection selection = select_random_columns(
                    job->search, descant_experiment_get_frequency_count(size_index), &random);
                descant_classifier_init_from_moments(job->moments[fold], &selection, classifier);
                descant_accuracy_counts_add_fold(&random_counts, job->examples, fold, classifier);
            }
        }
        job->experiment->accuracy[size_index] = descant_compute_balanced_accuracy(&selected_counts);
        job->experiment->random_accuracy[size_index] = descant_compute_balanced_accuracy(&random_counts);
    }
}

DescantExperiment *descant_run_experiment(const GArray *clips, DescantExperimentConfig config,
                                          double sampling_scale)
{
    g_return_val_if_fail(sampling_scale > 0, nullptr);
    g_autoptr(DescantExamples) examples = descant_create_experiment_examples(clips, config);
    if (!examples)
        return nullptr;
    DescantExperiment *experiment = g_new0(DescantExperiment, 1);
    experiment->axis = descant_get_study_axis(config.features, config.target == DESCANT_TARGET_SCALE);
    const guint end_column = config.max_hz > 0
                                 ? (guint)descant_axis_hz_to_column(experiment->axis, config.max_hz) + 1
                                 : experiment->axis.column_count;
    ExperimentJob job = {
        examples,
        {DESCANT_FIRST_LEVEL_COLUMN, end_column, 0, (guint)ceil(sampling_scale * MONTE_CARLO_SAMPLE_COUNT)},
        (int)ceil(sampling_scale * RANDOM_SELECTION_COUNT),
        .experiment = experiment};
    descant_parallel_for(descant_get_thread_count(), DESCANT_STUDY_FOLDS + 1, 1, fit_folds, &job);
    descant_parallel_for(descant_get_thread_count(), DESCANT_EXPERIMENT_SIZE_COUNT, 1, evaluate_sizes, &job);
    for (guint fold = 0; fold <= DESCANT_STUDY_FOLDS; fold++)
        descant_moments_free(job.moments[fold]);
    return experiment;
}
