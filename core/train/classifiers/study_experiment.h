/* One experiment of the study, cross-validated by person for each frequency count. */
#pragma once

#include "train/classifiers/classifier_training.h"
#include "train/classifiers/study_clips.h"

constexpr int DESCANT_EXPERIMENT_SIZE_COUNT = 7;

/* Returns the number of frequencies at @size_index. */
guint descant_experiment_get_frequency_count(guint size_index);

typedef enum {
    DESCANT_TARGET_SCALE,
    DESCANT_TARGET_GENDER,
    DESCANT_TARGET_SINGER,
    DESCANT_TARGET_JOINT, /* the class is 2 * gender + singer */
} DescantStudyTarget;

typedef enum {
    DESCANT_SUBSET_ALL,
    DESCANT_SUBSET_MEN,
    DESCANT_SUBSET_WOMEN,
    DESCANT_SUBSET_TRAINED,
    DESCANT_SUBSET_UNTRAINED,
    DESCANT_SUBSET_WIDE_BAND_WOMEN,
} DescantStudySubset;

typedef struct {
    DescantStudyTarget target;
    DescantStudySubset subset;
    DescantFeatureSet features;
    guint length_index;
    float max_hz; /* of the candidate frequencies; 0 for no limit */
} DescantExperimentConfig;

/* Creates one sequence per clip. Returns: (transfer full) (nullable): nullptr unless each class spans at
 * least two folds. */
[[nodiscard]] DescantExamples *descant_create_experiment_examples(const GArray *clips,
                                                                  DescantExperimentConfig config);

typedef struct {
    DescantFrequencyAxis axis;
    double accuracy[DESCANT_EXPERIMENT_SIZE_COUNT];
    double random_accuracy[DESCANT_EXPERIMENT_SIZE_COUNT]; /* with frequencies sampled log-uniformly */
    /* One per held-out fold; the last is trained on all folds. */
    DescantClassifier classifiers[DESCANT_STUDY_FOLDS + 1][DESCANT_EXPERIMENT_SIZE_COUNT];
} DescantExperiment;

/* @clips: (element-type DescantStudyClip). @sampling_scale multiplies the numbers of Monte Carlo draws and
 * random selections. Returns: (transfer full) (nullable): free with g_free(); nullptr
 * if descant_create_experiment_examples() returns nullptr. */
[[nodiscard]] DescantExperiment *descant_run_experiment(const GArray *clips, DescantExperimentConfig config,
                                                        double sampling_scale);
