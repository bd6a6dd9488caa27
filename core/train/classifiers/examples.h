/* Labeled feature vectors for training a classifier. */
#pragma once

#include "analysis/bayes/classifier.h"

typedef struct {
    guint class_index;
    guint fold;        /* all of one person's examples are in one fold */
    guint sequence_id; /* consecutive examples with the same ID are classified together, by their mean
                          posterior */
} DescantExampleLabel;

typedef struct {
    guint class_count, column_count;
    GArray *labels;          /* (owned) (element-type DescantExampleLabel) */
    GArray *feature_vectors; /* (owned) (element-type float) */
} DescantExamples;

/* Returns: (transfer full) */
[[nodiscard]] DescantExamples *descant_examples_new(guint class_count, guint column_count);
void descant_examples_free(DescantExamples *examples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantExamples, descant_examples_free)

void descant_examples_add(DescantExamples *examples, DescantExampleLabel label, const float *feature_vector);

static inline const DescantExampleLabel *descant_examples_get_label(const DescantExamples *examples,
                                                                    size_t index)
{
    return &g_array_index(examples->labels, DescantExampleLabel, index);
}

static inline const float *descant_examples_get_feature_vector(const DescantExamples *examples, size_t index)
{
    return &g_array_index(examples->feature_vectors, float, index * examples->column_count);
}

/* Returns the index after the sequence that starts at @first. */
size_t descant_examples_find_sequence_end(const DescantExamples *examples, size_t first);
