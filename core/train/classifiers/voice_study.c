#include "train/classifiers/voice_study.h"

#include <glib/gi18n-lib.h>
#include <gsl/gsl_statistics_float.h>

#include "music/note_names.h"
#include "train/classifiers/study_experiment.h"

/* The size index for eight frequencies, the paper's example. */
constexpr int DEFAULT_SIZE_INDEX = 5;

typedef struct {
    const GArray *clips;
    GPtrArray *figures;
    GHashTable *experiments; /* cached, as several figures use the same experiment */
    double sampling_scale;   /* as for descant_run_experiment() */
} Study;

static const char *const feature_names[DESCANT_FEATURES_COUNT] = {N_("the paper’s features"),
                                                                  N_("our features")};

/* Returns: (transfer none) (nullable) */
static const DescantExperiment *get_experiment(const Study *study, DescantExperimentConfig config)
{
    char *key = g_strdup_printf("%d %d %d %u %.0f", config.target, config.subset, config.features,
                                config.length_index, config.max_hz);
    void *experiment;
    if (!g_hash_table_lookup_extended(study->experiments, key, nullptr, &experiment)) {
        experiment = descant_run_experiment(study->clips, config, study->sampling_scale);
        g_hash_table_insert(study->experiments, g_strdup(key), experiment);
    }
    g_free(key);
    return experiment;
}

static DescantExperimentConfig create_config(DescantStudyTarget target, DescantStudySubset subset,
                                             DescantFeatureSet features)
{
    return (DescantExperimentConfig){target, subset, features, 0, 0};
}

static DescantFigure *add_figure(const Study *study, DescantFigureKind kind, const char *name,
                                 const char *title)
{
    DescantFigure *figure = descant_figure_new(kind, name, title);
    g_ptr_array_add(study->figures, figure);
    return figure;
}

static void add_accuracies(DescantFigure *figure, const char *label, DescantSeriesStyle style,
                           const double *accuracy)
{
    descant_figure_add_series(figure, label, style);
    for (guint size_index = 0; size_index < DESCANT_EXPERIMENT_SIZE_COUNT; size_index++)
        descant_figure_add_point(figure, descant_experiment_get_frequency_count(size_index),
                                 accuracy[size_index]);
}

static void add_mean_spectra(const Study *study, DescantStudyTarget target, const char *name,
                             const char *title)
{
    static const char *const categories[] = {N_("trained men"), N_("untrained men"), N_("trained women"),
                                             N_("untrained women")};
    g_autoptr(DescantExamples) examples = descant_create_experiment_examples(
        study->clips, create_config(target, DESCANT_SUBSET_ALL, DESCANT_FEATURES_PAPER));
    if (!examples)
        return;
    g_autoptr(DescantMoments) moments =
        descant_estimate_moments(examples, DESCANT_NO_FOLD, (DescantMixtureShape){.gaussians_per_class = 1});
    DescantFigure *figure = add_figure(study, DESCANT_FIGURE_SPECTRA, name, title);
    const DescantFrequencyAxis axis = descant_get_study_axis(DESCANT_FEATURES_PAPER, false);
    for (guint c = 0; c < examples->class_count; c++) {
        const char *degree = c + 1 < DESCANT_SCALE_DEGREES
                                 ? descant_get_solfa_name(descant_major_degree_to_semitones(c))
                                 : _("high do");
        descant_figure_add_series(figure, target == DESCANT_TARGET_SCALE ? degree : _(categories[c]),
                                  DESCANT_SERIES_STYLE_LINE);
        for (guint column = DESCANT_FIRST_LEVEL_COLUMN; column < axis.column_count; column++)
            descant_figure_add_point(figure, descant_axis_column_to_hz(axis, column),
                                     descant_moments_get_mean(moments, c)[column]);
    }
}

/* Adds two figures: accuracy against frequency count for selected and random frequencies, and the selected
 * frequencies. */
static void add_task_figures(const Study *study, DescantStudyTarget target, DescantStudySubset subset,
                             const char *name, const char *subject)
{
    if (!get_experiment(study, create_config(target, subset, DESCANT_FEATURES_PAPER)))
        return;
    g_autofree char *accuracy_title = g_strdup_printf(_("%s: accuracy"), subject);
    g_autofree char *selection_title = g_strdup_printf(_("%s: the frequencies selected"), subject);
    g_autofree char *selection_name = g_strconcat(name, "-frequencies", nullptr);
    DescantFigure *accuracy = add_figure(study, DESCANT_FIGURE_ACCURACY, name, accuracy_title);
    DescantFigure *selection_figure =
        add_figure(study, DESCANT_FIGURE_FREQUENCIES, selection_name, selection_title);
    for (DescantFeatureSet features = 0; features < DESCANT_FEATURES_COUNT; features++) {
        const DescantExperiment *experiment = get_experiment(study, create_config(target, subset, features));
        g_autofree char *selected_label = g_strdup_printf(_("%s, selected"), _(feature_names[features]));
        g_autofree char *random_label = g_strdup_printf(_("%s, random"), _(feature_names[features]));
        add_accuracies(accuracy, selected_label, DESCANT_SERIES_STYLE_LINE_MARKERS, experiment->accuracy);
        add_accuracies(accuracy, random_label, DESCANT_SERIES_STYLE_DASHED_MARKERS,
                       experiment->random_accuracy);
        descant_figure_add_series(selection_figure, _(feature_names[features]), DESCANT_SERIES_STYLE_MARKERS);
        for (guint size_index = 0; size_index < DESCANT_EXPERIMENT_SIZE_COUNT; size_index++) {
            const DescantClassifier *full_classifier =
                &experiment->classifiers[DESCANT_STUDY_FOLDS][size_index];
            for (guint i = 0; i < full_classifier->input_count; i++)
                descant_figure_add_point(
                    selection_figure,
                    descant_axis_column_to_hz(experiment->axis, full_classifier->columns[i]),
                    full_classifier->input_count);
        }
    }
}

/* Tests whether the paper's feature for women, near 10 kHz, improves on the bandwidth of a 16 kHz
 * recording. */
static void add_bandwidth_figure(const Study *study)
{
    DescantFigure *figure = nullptr;
    const float max_frequencies_hz[] = {6200, 11500};
    for (size_t i = 0; i < G_N_ELEMENTS(max_frequencies_hz); i++) {
        const DescantExperiment *experiment = get_experiment(
            study, (DescantExperimentConfig){DESCANT_TARGET_SINGER, DESCANT_SUBSET_WIDE_BAND_WOMEN,
                                             DESCANT_FEATURES_PAPER, 0, max_frequencies_hz[i]});
        if (!experiment)
            return;
        if (!figure)
            figure = add_figure(study, DESCANT_FIGURE_ACCURACY, "singer-women-treble",
                                _("Trained or not, women in wide-band recordings: the cue at 10 kHz"));
        g_autofree char *label = g_strdup_printf(_("bins up to %.1f kHz"), max_frequencies_hz[i] / 1000);
        add_accuracies(figure, label, DESCANT_SERIES_STYLE_LINE_MARKERS, experiment->accuracy);
    }
}

enum {
    GENDER,
    SINGER,
    GENDER_GIVEN_TRAINED,
    GENDER_GIVEN_UNTRAINED,
    SINGER_GIVEN_MALE,
    SINGER_GIVEN_FEMALE,
    JOINT,
    COMPONENT_COUNT,
    METHOD_COUNT = 4,
};

/* Accumulates one frame's joint posterior by each of the paper's four methods. */
static void add_joint_posteriors(const DescantExperiment *const *components, guint fold, guint size_index,
                                 const float *feature_vector, float sums[METHOD_COUNT][4])
{
    DescantClassification classifications[COMPONENT_COUNT];
    for (int component = 0; component < COMPONENT_COUNT; component++) {
        const DescantClassifier *classifier = &components[component]->classifiers[fold][size_index];
        descant_classifier_classify(classifier, feature_vector, classifier->input_count,
                                    &classifications[component]);
    }
    for (int c = 0; c < 4; c++) {
        const int gender = c / 2, singer = c % 2;
        sums[0][c] += classifications[GENDER].posterior[gender] * classifications[SINGER].posterior[singer];
        sums[1][c] += classifications[GENDER_GIVEN_TRAINED + singer].posterior[gender] *
                      classifications[SINGER].posterior[singer];
        sums[2][c] += classifications[SINGER_GIVEN_MALE + gender].posterior[singer] *
                      classifications[GENDER].posterior[gender];
        sums[3][c] += classifications[JOINT].posterior[c];
    }
}

static void add_joint_figure(const Study *study, DescantFeatureSet features, const char *name)
{
    static const char *const method_names[METHOD_COUNT] = {N_("independently"), N_("singer, then gender"),
                                                           N_("gender, then singer"), N_("simultaneously")};
    g_autoptr(DescantExamples) examples = descant_create_experiment_examples(
        study->clips, create_config(DESCANT_TARGET_JOINT, DESCANT_SUBSET_ALL, features));
    if (!examples)
        return;
    const DescantExperiment *const components[COMPONENT_COUNT] = {
        get_experiment(study, create_config(DESCANT_TARGET_GENDER, DESCANT_SUBSET_ALL, features)),
        get_experiment(study, create_config(DESCANT_TARGET_SINGER, DESCANT_SUBSET_ALL, features)),
        get_experiment(study, create_config(DESCANT_TARGET_GENDER, DESCANT_SUBSET_TRAINED, features)),
        get_experiment(study, create_config(DESCANT_TARGET_GENDER, DESCANT_SUBSET_UNTRAINED, features)),
        get_experiment(study, create_config(DESCANT_TARGET_SINGER, DESCANT_SUBSET_MEN, features)),
        get_experiment(study, create_config(DESCANT_TARGET_SINGER, DESCANT_SUBSET_WOMEN, features)),
        get_experiment(study, create_config(DESCANT_TARGET_JOINT, DESCANT_SUBSET_ALL, features)),
    };
    double accuracy[METHOD_COUNT][DESCANT_EXPERIMENT_SIZE_COUNT];
    for (guint size_index = 0; size_index < DESCANT_EXPERIMENT_SIZE_COUNT; size_index++) {
        DescantAccuracyCounts counts[METHOD_COUNT] = {};
        for (size_t first = 0; first < examples->labels->len; first += DESCANT_STUDY_FRAMES) {
            const DescantExampleLabel *label = descant_examples_get_label(examples, first);
            float sums[METHOD_COUNT][4] = {{0}};
            for (size_t i = first; i < first + DESCANT_STUDY_FRAMES; i++)
                add_joint_posteriors(components, label->fold, size_index,
                                     descant_examples_get_feature_vector(examples, i), sums);
            for (int method = 0; method < METHOD_COUNT; method++)
                descant_accuracy_counts_add(&counts[method], sums[method], 4, label->class_index);
        }
        for (int method = 0; method < METHOD_COUNT; method++)
            accuracy[method][size_index] = descant_compute_balanced_accuracy(&counts[method]);
    }
    g_autofree char *title =
        g_strdup_printf(_("Gender and singer together, with %s"), _(feature_names[features]));
    DescantFigure *figure = add_figure(study, DESCANT_FIGURE_ACCURACY, name, title);
    for (int method = 0; method < METHOD_COUNT; method++)
        add_accuracies(figure, _(method_names[method]), DESCANT_SERIES_STYLE_LINE_MARKERS, accuracy[method]);
}

/* Returns the mean posterior of "trained" over the rated clips of @person, under the classifier trained
 * without them. */
static float compute_rated_posterior(const GArray *clips, const char *person,
                                     const DescantExperiment *experiment, DescantFeatureSet features)
{
    float sum = 0, count = 0;
    for (guint i = 0; i < clips->len; i++) {
        const DescantStudyClip *clip = &g_array_index(clips, DescantStudyClip, i);
        if (isnan(clip->rating) || !g_str_equal(clip->row->person, person))
            continue;
        const DescantClassifier *classifier = &experiment->classifiers[clip->fold][DEFAULT_SIZE_INDEX];
        for (guint frame = 0; frame < DESCANT_STUDY_FRAMES; frame++, count++) {
            DescantClassification classification;
            descant_classifier_classify(
                classifier, clip->feature_vectors[features][0] + frame * experiment->axis.column_count,
                classifier->input_count, &classification);
            sum += classification.posterior[0];
        }
    }
    return sum / count;
}

static void add_rating_figure(const Study *study)
{
    g_autoptr(GHashTable) seen_persons = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) rated_clips = g_ptr_array_new();
    for (guint i = 0; i < study->clips->len; i++) {
        DescantStudyClip *clip = &g_array_index(study->clips, DescantStudyClip, i);
        if (!isnan(clip->rating) && g_hash_table_add(seen_persons, clip->row->person))
            g_ptr_array_add(rated_clips, clip);
    }
    if (rated_clips->len < 3 ||
        !get_experiment(study,
                        create_config(DESCANT_TARGET_SINGER, DESCANT_SUBSET_ALL, DESCANT_FEATURES_PAPER)))
        return;
    DescantFigure *figure =
        add_figure(study, DESCANT_FIGURE_RATINGS, "ratings", _("Trained or not, against experts’ ratings"));
    g_autofree float *ratings = g_new(float, rated_clips->len), *posteriors = g_new(float, rated_clips->len);
    for (DescantFeatureSet features = 0; features < DESCANT_FEATURES_COUNT; features++) {
        const DescantExperiment *experiment =
            get_experiment(study, create_config(DESCANT_TARGET_SINGER, DESCANT_SUBSET_ALL, features));
        for (guint i = 0; i < rated_clips->len; i++) {
            const DescantStudyClip *clip = rated_clips->pdata[i];
            ratings[i] = clip->rating;
            posteriors[i] = compute_rated_posterior(study->clips, clip->row->person, experiment, features);
        }
        const double correlation = gsl_stats_float_correlation(ratings, 1, posteriors, 1, rated_clips->len);
        g_autofree char *label =
            isfinite(correlation)
                ? g_strdup_printf(ngettext("%s: r = %.2f over %u person", "%s: r = %.2f over %u people",
                                           rated_clips->len),
                                  _(feature_names[features]), correlation, rated_clips->len)
                : g_strdup_printf(_("%s: no spread to correlate"), _(feature_names[features]));
        descant_figure_add_series(figure, label, DESCANT_SERIES_STYLE_MARKERS);
        for (guint i = 0; i < rated_clips->len; i++)
            descant_figure_add_point(figure, ratings[i], posteriors[i]);
    }
}

static void add_duration_figure(const Study *study, DescantStudyTarget target, const char *name,
                                const char *subject)
{
    if (!get_experiment(study, create_config(target, DESCANT_SUBSET_ALL, DESCANT_FEATURES_PAPER)))
        return;
    g_autofree char *title = g_strdup_printf(_("%s: accuracy against the length of sound"), subject);
    DescantFigure *figure = add_figure(study, DESCANT_FIGURE_LENGTH, name, title);
    for (DescantFeatureSet features = 0; features < DESCANT_FEATURES_COUNT; features++) {
        descant_figure_add_series(figure, _(feature_names[features]), DESCANT_SERIES_STYLE_LINE_MARKERS);
        for (guint length_index = DESCANT_STUDY_LENGTHS; length_index-- > 0;)
            descant_figure_add_point(
                figure, descant_get_study_length_fraction(length_index),
                get_experiment(
                    study, (DescantExperimentConfig){target, DESCANT_SUBSET_ALL, features, length_index, 0})
                    ->accuracy[DEFAULT_SIZE_INDEX]);
    }
}

GPtrArray *descant_run_voice_study(const GArray *clips, double sampling_scale,
                                   const DescantProgress *progress)
{
    const char *task = _("Choosing frequencies"), *gender = _("Male or female"),
               *singer = _("Trained or not");
    g_autoptr(GHashTable) experiments = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const Study study = {clips, g_ptr_array_new_with_free_func((GDestroyNotify)descant_figure_free),
                         experiments, sampling_scale};
    descant_progress_report(progress, task, 0);
    add_mean_spectra(&study, DESCANT_TARGET_SCALE, "spectra-scale",
                     _("Mean spectra of the degrees of the scale"));
    add_mean_spectra(&study, DESCANT_TARGET_JOINT, "spectra-voices",
                     _("Mean spectra by gender and training"));
    add_task_figures(&study, DESCANT_TARGET_SCALE, DESCANT_SUBSET_ALL, "scale", _("Degree of the scale"));
    descant_progress_report(progress, task, 0.3);
    add_task_figures(&study, DESCANT_TARGET_GENDER, DESCANT_SUBSET_ALL, "gender", gender);
    add_task_figures(&study, DESCANT_TARGET_SINGER, DESCANT_SUBSET_ALL, "singer", singer);
    add_task_figures(&study, DESCANT_TARGET_SINGER, DESCANT_SUBSET_MEN, "singer-men",
                     _("Trained or not, men"));
    add_task_figures(&study, DESCANT_TARGET_SINGER, DESCANT_SUBSET_WOMEN, "singer-women",
                     _("Trained or not, women"));
    add_bandwidth_figure(&study);
    descant_progress_report(progress, task, 0.55);
    add_joint_figure(&study, DESCANT_FEATURES_PAPER, "together-paper");
    add_joint_figure(&study, DESCANT_FEATURES_ENVELOPE, "together-ours");
    add_rating_figure(&study);
    descant_progress_report(progress, task, 0.75);
    add_duration_figure(&study, DESCANT_TARGET_GENDER, "gender-length", gender);
    add_duration_figure(&study, DESCANT_TARGET_SINGER, "singer-length", singer);
    return study.figures;
}
