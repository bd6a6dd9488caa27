/* A hidden Markov model as Khine, Nwe and Li use it: four states, each a mixture of two Gaussians with
 * diagonal covariance. Any state may follow any other, since a segment is cut from a song at an arbitrary
 * time. train/songs/baum_welch.h fits one. */
#pragma once

#include "base/json.h"

constexpr int DESCANT_HMM_STATES = 4;
constexpr int DESCANT_HMM_MIXTURES = 2;
/* The Gaussians of state s start at index s * DESCANT_HMM_MIXTURES. */
constexpr int DESCANT_HMM_GAUSSIANS = DESCANT_HMM_STATES * DESCANT_HMM_MIXTURES;
constexpr int DESCANT_HMM_MAX_DIMENSIONS = 52;

typedef struct {
    size_t dimensions;
    float start[DESCANT_HMM_STATES];
    float transitions[DESCANT_HMM_STATES][DESCANT_HMM_STATES]; /* indexed [from][to] */
    float weights[DESCANT_HMM_GAUSSIANS];
    float means[DESCANT_HMM_MAX_DIMENSIONS][DESCANT_HMM_GAUSSIANS];
    float variances[DESCANT_HMM_MAX_DIMENSIONS][DESCANT_HMM_GAUSSIANS];
} DescantHmm;

/* Observation vectors that start @stride floats apart. */
typedef struct {
    const float *values;
    size_t stride, frame_count;
} DescantSequence;

/* Forward-pass values of one frame. */
typedef struct {
    float densities[DESCANT_HMM_GAUSSIANS];           /* weighted, and scaled so that the largest is 1 */
    float emissions[DESCANT_HMM_STATES];              /* sum of @densities per state */
    float filtered_probabilities[DESCANT_HMM_STATES]; /* the probability of each state given the frames so far
                                                       */
} DescantHmmFrame;

/* Returns the natural logarithm of the density of @sequence, summed over all state paths.
 * @trellis: (out) (optional): one element per frame. */
double descant_hmm_compute_log_likelihood(const DescantHmm *hmm, DescantSequence sequence,
                                          DescantHmmFrame *trellis);

/* Fails if the array lengths do not match @dimensions, or if a probability or a variance is not positive. */
[[nodiscard]] bool descant_hmm_read(DescantHmm *hmm, JsonObject *object, size_t dimensions, GError **error);
void descant_hmm_write(const DescantHmm *hmm, JsonObject *object);
