/* Describes a fitted classifier, for the output of training. */
#pragma once

#include "analysis/bayes/model_private.h"

/* A human-readable list, such as "pitch, 707 Hz, 2828 Hz". Returns: (transfer full) */
[[nodiscard]] char *descant_classifier_format_inputs(const DescantClassifier *classifier,
                                                     DescantFrequencyAxis axis);
