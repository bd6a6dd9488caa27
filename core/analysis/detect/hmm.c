#include "analysis/detect/hmm.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "base/error.h"
#include "dsp/vector.h"

constexpr int STATE_COUNT = DESCANT_HMM_STATES;
constexpr int GAUSSIAN_COUNT = DESCANT_HMM_GAUSSIANS;

/* Precomputed terms of the Gaussian log densities. */
typedef struct {
    float half_precisions[DESCANT_HMM_MAX_DIMENSIONS][GAUSSIAN_COUNT];
    float log_coefficients[GAUSSIAN_COUNT];
} GaussianConstants;

DESCANT_INLINE void precompute_gaussian_constants(const DescantHmm *hmm, GaussianConstants *constants)
{
    for (size_t g = 0; g < GAUSSIAN_COUNT; g++) {
        double log_determinant = 0, partial_determinant = 1;
        for (size_t d = 0; d < hmm->dimensions; d++) {
            constants->half_precisions[d][g] = 0.5f / hmm->variances[d][g];
            partial_determinant *= 2 * G_PI * hmm->variances[d][g];
            if (d % 6 == 5 || d + 1 == hmm->dimensions) {
                log_determinant += log(partial_determinant);
                partial_determinant = 1;
            }
        }
        constants->log_coefficients[g] = logf(hmm->weights[g]) - (float)log_determinant / 2;
    }
}

/* Returns the logarithm of the factor by which the densities were divided. */
DESCANT_INLINE float compute_emissions(const DescantHmm *hmm, const GaussianConstants *constants,
                                       const float *x, DescantHmmFrame *frame)
{
    constexpr float min_log_density = -30;
    float log_densities[GAUSSIAN_COUNT], max_log_density = -INFINITY;
    memcpy(log_densities, constants->log_coefficients, sizeof log_densities);
    for (size_t d = 0; d < hmm->dimensions; d++)
#pragma omp simd
        for (size_t g = 0; g < GAUSSIAN_COUNT; g++)
            log_densities[g] -=
                (x[d] - hmm->means[d][g]) * (x[d] - hmm->means[d][g]) * constants->half_precisions[d][g];
    for (size_t g = 0; g < GAUSSIAN_COUNT; g++)
        max_log_density = MAX(max_log_density, log_densities[g]);
    memset(frame->emissions, 0, sizeof frame->emissions);
    for (size_t g = 0; g < GAUSSIAN_COUNT; g++) {
        frame->densities[g] = expf(MAX(log_densities[g] - max_log_density, min_log_density));
        frame->emissions[g / DESCANT_HMM_MIXTURES] += frame->densities[g];
    }
    return max_log_density;
}

DESCANT_VECTORIZED double descant_hmm_compute_log_likelihood(const DescantHmm *hmm, DescantSequence sequence,
                                                             DescantHmmFrame *trellis)
{
    GaussianConstants constants;
    precompute_gaussian_constants(hmm, &constants);
    float predicted_probabilities[STATE_COUNT];
    memcpy(predicted_probabilities, hmm->start, sizeof predicted_probabilities);
    double log_likelihood = 0;
    for (size_t t = 0; t < sequence.frame_count; t++) {
        DescantHmmFrame frame;
        log_likelihood += compute_emissions(hmm, &constants, sequence.values + t * sequence.stride, &frame);
        float total = 0;
        for (size_t s = 0; s < STATE_COUNT; s++)
            total += frame.filtered_probabilities[s] = predicted_probabilities[s] * frame.emissions[s];
        log_likelihood += logf(total);
        memset(predicted_probabilities, 0, sizeof predicted_probabilities);
        for (size_t from = 0; from < STATE_COUNT; from++) {
            frame.filtered_probabilities[from] /= total;
            for (size_t to = 0; to < STATE_COUNT; to++)
                predicted_probabilities[to] +=
                    frame.filtered_probabilities[from] * hmm->transitions[from][to];
        }
        if (trellis)
            trellis[t] = frame;
    }
    return log_likelihood;
}

static bool read_positive_floats(JsonObject *object, const char *name, float *values, size_t count,
                                 GError **error)
{
    if (!descant_json_get_floats(object, name, values, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (values[i] < 1e-9f)
            return descant_set_error(error, DESCANT_ERROR_FORMAT,
                                     _("“%s” holds a number that is not positive"), name);
    return true;
}

bool descant_hmm_read(DescantHmm *hmm, JsonObject *object, size_t dimensions, GError **error)
{
    g_return_val_if_fail(hmm != nullptr, false);
    hmm->dimensions = dimensions;
    return read_positive_floats(object, "start", hmm->start, STATE_COUNT, error) &&
           read_positive_floats(object, "transitions", (float *)hmm->transitions,
                                (size_t)STATE_COUNT * STATE_COUNT, error) &&
           read_positive_floats(object, "weights", hmm->weights, GAUSSIAN_COUNT, error) &&
           descant_json_get_floats(object, "means", (float *)hmm->means, dimensions * GAUSSIAN_COUNT,
                                   error) &&
           read_positive_floats(object, "variances", (float *)hmm->variances, dimensions * GAUSSIAN_COUNT,
                                error);
}

void descant_hmm_write(const DescantHmm *hmm, JsonObject *object)
{
    g_return_if_fail(hmm != nullptr);
    constexpr int decimals = 6;
    const size_t count = hmm->dimensions * GAUSSIAN_COUNT;
    descant_json_set_floats(object, "start", hmm->start, STATE_COUNT, decimals);
    descant_json_set_floats(object, "transitions", (const float *)hmm->transitions,
                            (size_t)STATE_COUNT * STATE_COUNT, decimals);
    descant_json_set_floats(object, "weights", hmm->weights, GAUSSIAN_COUNT, decimals);
    descant_json_set_floats(object, "means", (const float *)hmm->means, count, decimals);
    descant_json_set_floats(object, "variances", (const float *)hmm->variances, count, decimals);
}
