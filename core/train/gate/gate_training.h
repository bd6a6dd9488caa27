/* Trains the singing gate's networks. */
#pragma once

#include "analysis/detect/gate.h"
#include "base/progress.h"
#include "train/gate/gate_folds.h"

/* The features and labels of the training scenes. Each scene draws on one fold, so that cross-validation
 * computes them once. */
typedef struct DescantGateExamples DescantGateExamples;

/* @data_scale multiplies the amount of training audio; the built-in model uses 1. @progress: (nullable).
 * Returns: (transfer full) */
[[nodiscard]] DescantGateExamples *descant_gate_examples_new(const DescantGateFolds *folds, double data_scale,
                                                             const DescantProgress *progress);
void descant_gate_examples_free(DescantGateExamples *examples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantGateExamples, descant_gate_examples_free)

/* Fits on all folds but @held_out_fold, which is -1 for none. Returns: (transfer full) */
DescantGateModel descant_fit_gate(const DescantGateExamples *examples, int held_out_fold,
                                  const DescantProgress *progress);
void descant_gate_model_clear(DescantGateModel *model);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DescantGateModel, descant_gate_model_clear)

/* Fits on all of @bank. Returns: (transfer full): the document for resources/models/gate.json. */
[[nodiscard]] JsonObject *descant_train_gate(const DescantClipBank *bank, double data_scale,
                                             const DescantProgress *progress);
