/* Ridge regression, with which both detection methods adapt to one song. */
#pragma once

#include <stddef.h>

typedef struct {
    const float *rows;               /* @row_count rows of @feature_count zero-mean features */
    const float *weights, *targets;  /* one per row; the weights sum to 1 */
    size_t row_count, feature_count; /* @feature_count is a multiple of DESCANT_LANES */
} DescantRegressionData;

/* Writes the feature_count @coefficients that minimize the weighted squared error plus @penalty (positive)
 * times their squared norm. */
void descant_fit_ridge_regression(DescantRegressionData data, float penalty, float *coefficients);
