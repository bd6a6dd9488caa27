#include "train/songs/baum_welch.h"

#include "dsp/random.h"
#include "dsp/vector.h"

constexpr int STATES = DESCANT_HMM_STATES;
constexpr int MIXTURES = DESCANT_HMM_MIXTURES;
constexpr int GAUSSIANS = DESCANT_HMM_GAUSSIANS;
constexpr int MAX_DIMENSIONS = DESCANT_HMM_MAX_DIMENSIONS;
constexpr int SUBSET_FRAME_COUNT = 600;

/* Floors that prevent a Gaussian from collapsing onto identical frames (digital silence) and any path from
 * having zero probability. */
constexpr double min_variance_fraction = 0.005;
constexpr double min_variance = 1e-4;
constexpr double min_probability = 1e-5;

/* A random subset of frames, divided by their standard deviation. */
typedef struct {
    size_t dimensions;
    float points[SUBSET_FRAME_COUNT][MAX_DIMENSIONS];
    float deviations[MAX_DIMENSIONS];
} FrameSubset;

static void sample_frames(FrameSubset *subset, const GArray *sequences, DescantRandom *random)
{
    for (size_t i = 0; i < SUBSET_FRAME_COUNT; i++) {
        const DescantSequence sequence =
            g_array_index(sequences, DescantSequence, descant_random_draw_index(random, sequences->len));
        memcpy(subset->points[i],
               sequence.values + descant_random_draw_index(random, sequence.frame_count) * sequence.stride,
               subset->dimensions * sizeof(float));
    }
    for (size_t d = 0; d < subset->dimensions; d++) {
        double sum = 0, square_sums = 0;
        for (size_t i = 0; i < SUBSET_FRAME_COUNT; i++) {
            sum += subset->points[i][d];
            square_sums += (double)subset->points[i][d] * subset->points[i][d];
        }
        subset->deviations[d] = (float)sqrt(
            MAX((square_sums - sum * sum / SUBSET_FRAME_COUNT) / SUBSET_FRAME_COUNT, min_variance));
        for (size_t i = 0; i < SUBSET_FRAME_COUNT; i++)
            subset->points[i][d] /= subset->deviations[d];
    }
}

typedef struct {
    float centroids[STATES][MAX_DIMENSIONS];
    float squared_error;
} Clusters;

/* Runs one k-means iteration. */
static void update_centroids(Clusters *clusters, const FrameSubset *subset)
{
    float sums[STATES][MAX_DIMENSIONS] = {}, counts[STATES] = {};
    clusters->squared_error = 0;
    for (size_t i = 0; i < SUBSET_FRAME_COUNT; i++) {
        float negative_distances[STATES] = {};
        for (size_t s = 0; s < STATES; s++) {
            for (size_t d = 0; d < subset->dimensions; d++) {
                const float distance = subset->points[i][d] - clusters->centroids[s][d];
                negative_distances[s] -= distance * distance;
            }
        }
        const size_t nearest = descant_find_max_index(negative_distances, STATES);
        descant_add_scaled(sums[nearest], subset->points[i], 1, subset->dimensions);
        counts[nearest]++;
        clusters->squared_error -= negative_distances[nearest];
    }
    for (size_t s = 0; s < STATES; s++)
        for (size_t d = 0; counts[s] > 0 && d < subset->dimensions; d++)
            clusters->centroids[s][d] = sums[s][d] / counts[s];
}

static Clusters find_clusters(const FrameSubset *subset, DescantRandom *random)
{
    Clusters best = {.squared_error = INFINITY};
    for (int attempt = 0; attempt < 6; attempt++) {
        Clusters clusters;
        for (size_t s = 0; s < STATES; s++)
            memcpy(clusters.centroids[s],
                   subset->points[descant_random_draw_index(random, SUBSET_FRAME_COUNT)],
                   sizeof clusters.centroids[s]);
        for (int iteration = 0; iteration < 8; iteration++)
            update_centroids(&clusters, subset);
        if (clusters.squared_error < best.squared_error)
            best = clusters;
    }
    return best;
}

void descant_hmm_initialize(DescantHmm *hmm, size_t dimensions, const GArray *sequences)
{
    DescantRandom random = {1};
    g_autofree FrameSubset *subset = g_new0(FrameSubset, 1);
    subset->dimensions = dimensions;
    sample_frames(subset, sequences, &random);
    const Clusters clusters = find_clusters(subset, &random);
    const float variance = MAX(clusters.squared_error / (float)(SUBSET_FRAME_COUNT * dimensions), 0.01f);

    *hmm = (DescantHmm){.dimensions = dimensions};
    for (size_t s = 0; s < STATES; s++) {
        hmm->start[s] = 1.0f / STATES;
        for (size_t to = 0; to < STATES; to++)
            hmm->transitions[s][to] = to == s ? 0.85f : 0.15f / (STATES - 1);
    }
    for (size_t g = 0; g < GAUSSIANS; g++) {
        hmm->weights[g] = 1.0f / MIXTURES;
        for (size_t d = 0; d < dimensions; d++) {
            const float offset = (g % MIXTURES ? 0.3f : -0.3f) * sqrtf(variance),
                        deviation = subset->deviations[d];
            hmm->means[d][g] = (clusters.centroids[g / MIXTURES][d] + offset) * deviation;
            hmm->variances[d][g] = variance * deviation * deviation;
        }
    }
}

/* Expected counts, and sums of the frames weighted by them. */
typedef struct {
    double starts[STATES], transitions[STATES][STATES], occupancies[GAUSSIANS];
    double sums[MAX_DIMENSIONS][GAUSSIANS], square_sums[MAX_DIMENSIONS][GAUSSIANS];
} SufficientStatistics;

DESCANT_INLINE void accumulate_frame(const DescantHmm *hmm, const float *x, const DescantHmmFrame *frame,
                                     const float *occupancy, SufficientStatistics *statistics)
{
    double responsibilities[GAUSSIANS];
    for (size_t g = 0; g < GAUSSIANS; g++) {
        responsibilities[g] = occupancy[g / MIXTURES] * frame->densities[g] / frame->emissions[g / MIXTURES];
        statistics->occupancies[g] += responsibilities[g];
    }
    for (size_t d = 0; d < hmm->dimensions; d++) {
        const double value = x[d];
#pragma omp simd
        for (size_t g = 0; g < GAUSSIANS; g++) {
            statistics->sums[d][g] += responsibilities[g] * value;
            statistics->square_sums[d][g] += responsibilities[g] * value * value;
        }
    }
}

/* The backward pass, formulated on each state's posterior given the whole sequence. */
DESCANT_VECTORIZED static void accumulate_sequence(const DescantHmm *hmm, DescantSequence sequence,
                                                   const DescantHmmFrame *trellis,
                                                   SufficientStatistics *statistics)
{
    float occupancy[STATES];
    memcpy(occupancy, trellis[sequence.frame_count - 1].filtered_probabilities, sizeof occupancy);
    for (size_t t = sequence.frame_count - 1;; t--) {
        accumulate_frame(hmm, sequence.values + t * sequence.stride, &trellis[t], occupancy, statistics);
        if (t == 0)
            break;
        const float *forward_probabilities = trellis[t - 1].filtered_probabilities;
        float predicted[STATES] = {}, previous_occupancy[STATES] = {};
        for (size_t from = 0; from < STATES; from++)
            for (size_t to = 0; to < STATES; to++)
                predicted[to] += forward_probabilities[from] * hmm->transitions[from][to];
        for (size_t from = 0; from < STATES; from++) {
            for (size_t to = 0; to < STATES; to++) {
                const float joint_probability =
                    forward_probabilities[from] * hmm->transitions[from][to] * occupancy[to] / predicted[to];
                statistics->transitions[from][to] += joint_probability;
                previous_occupancy[from] += joint_probability;
            }
        }
        memcpy(occupancy, previous_occupancy, sizeof occupancy);
    }
    for (size_t s = 0; s < STATES; s++)
        statistics->starts[s] += occupancy[s];
}

static void set_probabilities(float *probabilities, const double *counts, size_t length)
{
    double total = 1e-30, floored_total = 0;
    for (size_t i = 0; i < length; i++)
        total += counts[i];
    for (size_t i = 0; i < length; i++)
        floored_total += MAX(counts[i], min_probability * total);
    for (size_t i = 0; i < length; i++)
        probabilities[i] = (float)(MAX(counts[i], min_probability * total) / floored_total);
}

static void update_parameters(DescantHmm *hmm, const SufficientStatistics *statistics, double frame_count)
{
    set_probabilities(hmm->start, statistics->starts, STATES);
    for (size_t s = 0; s < STATES; s++) {
        set_probabilities(hmm->transitions[s], statistics->transitions[s], STATES);
        set_probabilities(hmm->weights + s * MIXTURES, statistics->occupancies + s * MIXTURES, MIXTURES);
    }
    for (size_t d = 0; d < hmm->dimensions; d++) {
        double mean = 0, mean_square = 0;
        for (size_t g = 0; g < GAUSSIANS; g++) {
            mean += statistics->sums[d][g] / frame_count;
            mean_square += statistics->square_sums[d][g] / frame_count;
        }
        const double variance_floor = MAX(min_variance_fraction * (mean_square - mean * mean), min_variance);
        for (size_t g = 0; g < GAUSSIANS; g++) {
            if (statistics->occupancies[g] < 1)
                continue;
            mean = statistics->sums[d][g] / statistics->occupancies[g];
            hmm->means[d][g] = (float)mean;
            hmm->variances[d][g] = (float)MAX(
                statistics->square_sums[d][g] / statistics->occupancies[g] - mean * mean, variance_floor);
        }
    }
}

double descant_hmm_reestimate(DescantHmm *hmm, const GArray *sequences)
{
    g_return_val_if_fail(sequences != nullptr, 0);
    const unsigned denormal_mode = descant_flush_denormals();
    SufficientStatistics statistics = {};
    double log_likelihood = 0, frame_count = 0;
    for (guint i = 0; i < sequences->len; i++) {
        const DescantSequence sequence = g_array_index(sequences, DescantSequence, i);
        g_autofree DescantHmmFrame *trellis = g_new(DescantHmmFrame, sequence.frame_count);
        log_likelihood += descant_hmm_compute_log_likelihood(hmm, sequence, trellis);
        accumulate_sequence(hmm, sequence, trellis, &statistics);
        frame_count += (double)sequence.frame_count;
    }
    update_parameters(hmm, &statistics, frame_count);
    descant_restore_denormals(denormal_mode);
    return log_likelihood / frame_count;
}
