#include "train/classifiers/examples.h"

DescantExamples *descant_examples_new(guint class_count, guint column_count)
{
    DescantExamples *examples = g_new(DescantExamples, 1);
    *examples =
        (DescantExamples){class_count, column_count, g_array_new(FALSE, FALSE, sizeof(DescantExampleLabel)),
                          g_array_new(FALSE, FALSE, sizeof(float))};
    return examples;
}

void descant_examples_free(DescantExamples *examples)
{
    g_array_unref(examples->labels);
    g_array_unref(examples->feature_vectors);
    g_free(examples);
}

void descant_examples_add(DescantExamples *examples, DescantExampleLabel label, const float *feature_vector)
{
    g_return_if_fail(examples != nullptr);
    g_array_append_val(examples->labels, label);
    g_array_append_vals(examples->feature_vectors, feature_vector, examples->column_count);
}

size_t descant_examples_find_sequence_end(const DescantExamples *examples, size_t first)
{
    g_return_val_if_fail(examples != nullptr, 0);
    size_t end = first;
    while (end < examples->labels->len && descant_examples_get_label(examples, end)->sequence_id ==
                                              descant_examples_get_label(examples, first)->sequence_id)
        end++;
    return end;
}
