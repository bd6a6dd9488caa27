/* Trains a network that selects one of several candidates, or none. Each candidate is a row of inputs; its
 * first output is a logit, and "none" has logit 0. With one candidate this is binary classification. */
#pragma once

#include "base/progress.h"
#include "nn/network.h"

typedef struct {
    size_t candidate_count, input_count;
    /* Inputs are stored as 16-bit fixed point and must be between -8 and 8. */
    GArray *rows; /* (owned) (element-type gint16) */
    /* A candidate is correct if its target offset is within 1 of 0, or of the network's second output,
     * which is regressed on the offset. NaN if no candidate can be correct. */
    GArray *target_offsets; /* (owned) (element-type float) */
} DescantCandidateDataset;

/* Returns: (transfer full) */
[[nodiscard]] DescantCandidateDataset *descant_candidate_dataset_new(size_t candidate_count,
                                                                     size_t input_count);
void descant_candidate_dataset_free(DescantCandidateDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantCandidateDataset, descant_candidate_dataset_free)

void descant_candidate_dataset_add(DescantCandidateDataset *dataset, const float *rows,
                                   const float *target_offsets);

typedef struct {
    const size_t *widths; /* as for descant_network_new() */
    size_t layer_count;
    double epochs;
    const DescantProgress *progress; /* (nullable) */
    const char *task;
    float dropout; /* the fraction of inputs zeroed at random, to reduce overfitting */
} DescantCandidateTrainingOptions;

/* @datasets: (element-type DescantCandidateDataset). The result is independent of the thread count.
 * Returns: (transfer full) */
[[nodiscard]] DescantNetwork *
descant_train_candidate_selector(const GPtrArray *datasets, const DescantCandidateTrainingOptions *options);
