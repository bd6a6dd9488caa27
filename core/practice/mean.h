/* A running mean that ignores non-finite values. */
#pragma once

#include <math.h>

/* Zero-initialize before use. */
typedef struct {
    float sum;
    unsigned count;
} DescantMean;

static inline void descant_mean_add(DescantMean *mean, float value)
{
    if (isfinite(value)) {
        mean->sum += value;
        mean->count++;
    }
}

/* NaN if count is 0. */
static inline float descant_mean_get(DescantMean mean)
{
    return mean.count > 0 ? mean.sum / (float)mean.count : NAN;
}
