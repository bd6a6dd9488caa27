#include "analysis/voice/pitch_partition.h"

#include <math.h>

#include "dsp/vector.h"

constexpr int HISTORY_FRAMES = 128;
/* The number of start frames under consideration for the newest segment. */
constexpr int HYPOTHESIS_COUNT = 32;
/* Model 0 has no vibrato. The others average frames half a period apart, which cancels a vibrato of 7.1,
 * 5.6, 4.2 or 3.3 Hz. */
constexpr int MODEL_COUNT = 5;
constexpr int FIRST_SLOW_MODEL = 3;
static const int half_period_frames[MODEL_COUNT] = {0, 7, 9, 12, 15};

/* A segment costs its length times the log of its variance, plus these; all in bits. */
constexpr float SEGMENT_COST = 20.0f;
constexpr float VIBRATO_COST = 45.0f;
constexpr float VARIANCE_FLOOR = 0.016f; /* in square semitones */
/* The fraction of the vibrato's variance that is charged, so that alternating notes remain separate. */
constexpr float VIBRATO_RESIDUAL = 0.025f;
constexpr float MIN_HALF_PERIODS = 2.8f;
/* Frames that move faster than this, in semitones per frame, are transitions and get less weight. */
constexpr float TRANSITION_SLOPE = 0.12f;
constexpr float MIN_SLIDE_SLOPE = 0.02f;
/* Every part of a slide has at least this fraction of its mean slope. */
constexpr float MIN_SLOPE_FRACTION = 0.6f;
/* Tolerance of that test, and its window as a fraction of the segment. */
constexpr float JITTER_SEMITONES = 0.09f;
constexpr float SLOPE_WINDOW_FRACTION = 0.35f;
constexpr int MIN_SLOPE_WINDOW_FRAMES = 4;
constexpr int JUMP_FRAMES = 18;
constexpr int MAX_GAP_FRAMES = 12;

/* Weighted moments of each hypothesis's pitches, relative to its first pitch. */
typedef struct {
    float weight[HYPOTHESIS_COUNT], sum[HYPOTHESIS_COUNT], square_sum[HYPOTHESIS_COUNT];
} Moments;

typedef struct {
    float midi; /* NaN if unvoiced */
    /* The last segment of the best partition that ends with this frame. */
    int length;
    float center_midi, variance;
    int model;
} Node;

/* The voiced frames before an index. */
typedef struct {
    double midi_sum, count;
} PrefixSum;

struct DescantPitchPartition {
    gint64 frame_count;
    int gap_frames;
    Node nodes[HISTORY_FRAMES];
    PrefixSum prefix_sums[2 * HISTORY_FRAMES];
    /* Per hypothesis. Costs are relative to the best partition; an unused slot's is infinite. */
    float prefix_cost[HYPOTHESIS_COUNT], cost[HYPOTHESIS_COUNT], first_midi[HYPOTHESIS_COUNT];
    float length[HYPOTHESIS_COUNT], voiced_count[HYPOTHESIS_COUNT];
    float plain_sum[HYPOTHESIS_COUNT], plain_square_sum[HYPOTHESIS_COUNT];
    Moments moments[MODEL_COUNT];
};

static void clear_hypotheses(DescantPitchPartition *partition)
{
    for (int i = 0; i < HYPOTHESIS_COUNT; i++)
        partition->prefix_cost[i] = partition->cost[i] = INFINITY;
}

DescantPitchPartition *descant_pitch_partition_new(void)
{
    DescantPitchPartition *partition = g_new0(DescantPitchPartition, 1);
    clear_hypotheses(partition);
    return partition;
}

DESCANT_INLINE float get_midi(const DescantPitchPartition *partition, gint64 index)
{
    return index >= 0 && index < partition->frame_count ? partition->nodes[index % HISTORY_FRAMES].midi : NAN;
}

/* Replaces the hypothesis that is least likely to become the best with one that starts at @midi. */
DESCANT_INLINE void start_hypothesis(DescantPitchPartition *partition, float midi)
{
    /* A hypothesis cannot show its vibrato until it is this long, so its cost is discounted. So is that of
     * the best ones, or the young ones would evict them and limit every segment to this length. */
    constexpr float young_frames = 48;
    int worst = 0;
    float worst_cost = -INFINITY;
    for (int i = 0; i < HYPOTHESIS_COUNT; i++) {
        const bool is_discounted =
            (partition->length[i] < young_frames) | (partition->cost[i] < SEGMENT_COST);
        const float cost = partition->cost[i] - (is_discounted ? VIBRATO_COST : 0);
        worst = cost > worst_cost ? i : worst;
        worst_cost = MAX(cost, worst_cost);
    }
    partition->prefix_cost[worst] = SEGMENT_COST;
    partition->first_midi[worst] = midi;
    partition->length[worst] = partition->voiced_count[worst] = 0;
    partition->plain_sum[worst] = partition->plain_square_sum[worst] = 0;
    for (Moments *moments = partition->moments; moments < partition->moments + MODEL_COUNT; moments++)
        moments->weight[worst] = moments->sum[worst] = moments->square_sum[worst] = 0;
}

DESCANT_INLINE float compute_variance(float weight, float sum, float square_sum)
{
    const float inverse_weight = 1 / (weight + 1e-6f), mean = sum * inverse_weight;
    return MAX(square_sum * inverse_weight - mean * mean, 0);
}

DESCANT_INLINE void accumulate_moments(DescantPitchPartition *partition, float midi)
{
    const gint64 index = partition->frame_count - 1;
    for (int i = 0; i < HYPOTHESIS_COUNT; i++) {
        const float offset = midi - partition->first_midi[i];
        partition->voiced_count[i]++;
        partition->plain_sum[i] += offset;
        partition->plain_square_sum[i] += offset * offset;
    }
    const float slope = (midi - get_midi(partition, index - 1)) / TRANSITION_SLOPE;
    for (int model = 0; model < MODEL_COUNT; model++) {
        const float center = (midi + get_midi(partition, index - half_period_frames[model])) / 2;
        const float weight = model > 0 || isnan(slope) ? 1 : 0.05f + 1 / (1 + slope * slope);
        const float min_length = (float)half_period_frames[model];
        Moments *moments = &partition->moments[model];
        if (isnan(center))
            continue;
#pragma omp simd
        for (int i = 0; i < HYPOTHESIS_COUNT; i++) {
            const float offset = center - partition->first_midi[i];
            const float used_weight = partition->length[i] > min_length ? weight : 0;
            moments->weight[i] += used_weight;
            moments->sum[i] += used_weight * offset;
            moments->square_sum[i] += used_weight * offset * offset;
        }
    }
}

/* Returns the node of the cheapest hypothesis. */
DESCANT_VECTORIZED static Node update_hypotheses(DescantPitchPartition *partition, float midi)
{
    accumulate_moments(partition, midi);
    float variances[HYPOTHESIS_COUNT], model_costs[HYPOTHESIS_COUNT];
    int models[HYPOTHESIS_COUNT] = {};
    for (int i = 0; i < HYPOTHESIS_COUNT; i++) {
        variances[i] = compute_variance(partition->voiced_count[i], partition->plain_sum[i],
                                        partition->plain_square_sum[i]);
        model_costs[i] = INFINITY;
    }
    for (int model = 0; model < MODEL_COUNT; model++) {
        const Moments *moments = &partition->moments[model];
        const float min_weight = (MIN_HALF_PERIODS - 1) * (float)half_period_frames[model];
        const float residual = model > 0 ? VIBRATO_RESIDUAL : 0, fixed_cost = model > 0 ? VIBRATO_COST : 0;
#pragma omp simd
        for (int i = 0; i < HYPOTHESIS_COUNT; i++) {
            const float variance =
                residual * variances[i] +
                compute_variance(moments->weight[i], moments->sum[i], moments->square_sum[i]);
            const float cost = fixed_cost + partition->voiced_count[i] *
                                                descant_approximate_log2(1 + variance / VARIANCE_FLOOR);
            const bool is_better = (moments->weight[i] >= min_weight) & (cost < model_costs[i]);
            models[i] = is_better ? model : models[i];
            model_costs[i] = is_better ? cost : model_costs[i];
        }
    }
    int best = 0;
    for (int i = 0; i < HYPOTHESIS_COUNT; i++) {
        partition->cost[i] = partition->prefix_cost[i] + model_costs[i];
        best = partition->cost[i] < partition->cost[best] ? i : best;
    }
    const float best_cost = partition->cost[best];
    for (int i = 0; i < HYPOTHESIS_COUNT; i++) {
        partition->prefix_cost[i] -= best_cost;
        partition->cost[i] -= best_cost;
    }
    const Moments *moments = &partition->moments[models[best]];
    float min_variance = variances[best];
    for (const Moments *other = partition->moments; other < partition->moments + MODEL_COUNT; other++)
        if (2 * other->weight[best] > partition->voiced_count[best])
            min_variance = fminf(min_variance, compute_variance(other->weight[best], other->sum[best],
                                                                other->square_sum[best]));
    return (Node){midi, (int)partition->length[best],
                  partition->first_midi[best] + moments->sum[best] / moments->weight[best], min_variance,
                  models[best]};
}

static size_t get_prefix_index(const DescantPitchPartition *partition, gint64 index)
{
    return (size_t)CLAMP(index, 0, partition->frame_count) % G_N_ELEMENTS(partition->prefix_sums);
}

void descant_pitch_partition_add_frame(DescantPitchPartition *partition, float midi)
{
    g_return_if_fail(partition != nullptr);
    Node *node = &partition->nodes[partition->frame_count++ % HISTORY_FRAMES];
    *node = (Node){midi, 1, NAN, NAN, 0};
    const PrefixSum prefix = partition->prefix_sums[get_prefix_index(partition, partition->frame_count - 1)];
    partition->prefix_sums[get_prefix_index(partition, partition->frame_count)] =
        isnan(midi) ? prefix : (PrefixSum){prefix.midi_sum + midi, prefix.count + 1};
    if (!isnan(midi))
        start_hypothesis(partition, midi);
    for (int i = 0; i < HYPOTHESIS_COUNT; i++)
        partition->length[i]++;
    partition->gap_frames = isnan(midi) ? MIN(partition->gap_frames + 1, MAX_GAP_FRAMES + 2) : 0;
    if (partition->gap_frames == 0)
        *node = update_hypotheses(partition, midi);
    else if (partition->gap_frames == MAX_GAP_FRAMES + 1)
        clear_hypotheses(partition);
}

/* Whether frames [@first, @end) move in one direction, with no plateau or reversal. */
static bool is_slide(const DescantPitchPartition *partition, gint64 first, gint64 end)
{
    const int window = MAX(MIN_SLOPE_WINDOW_FRAMES, (int)(SLOPE_WINDOW_FRACTION * (float)(end - first)));
    const float slope =
        (get_midi(partition, end - 1) - get_midi(partition, first)) / (float)(end - 1 - first);
    if (!(fabsf(slope) >= MIN_SLIDE_SLOPE))
        return false;
    for (gint64 i = first; i + window < end; i++) {
        const float change = get_midi(partition, i + window) - get_midi(partition, i);
        if ((change + copysignf(JITTER_SEMITONES, slope)) / (slope * (float)window) < MIN_SLOPE_FRACTION)
            return false;
    }
    return true;
}

/* The mean of the voiced frames in [@first, @end), or NaN. */
static float compute_mean_midi(const DescantPitchPartition *partition, gint64 first, gint64 end)
{
    const PrefixSum *start = &partition->prefix_sums[get_prefix_index(partition, first)];
    const PrefixSum *stop = &partition->prefix_sums[get_prefix_index(partition, end)];
    return (float)((stop->midi_sum - start->midi_sum) / (stop->count - start->count));
}

DescantPitchSegment descant_pitch_partition_find_segment(const DescantPitchPartition *partition, gint64 index)
{
    DescantPitchSegment segment = {.midi = NAN};
    g_return_val_if_fail(partition != nullptr && index >= 0 && index < partition->frame_count, segment);
    g_return_val_if_fail(partition->frame_count - index <= DESCANT_PITCH_PARTITION_MAX_AGE_FRAMES, segment);
    const Node *node;
    segment.first = partition->frame_count;
    do {
        node = &partition->nodes[(segment.first - 1) % HISTORY_FRAMES];
        segment = (DescantPitchSegment){
            .first = segment.first - node->length, .end = segment.first, .midi = node->center_midi};
    } while (segment.first > index);
    segment.has_vibrato = node->model > 0;
    segment.has_slow_vibrato = node->model >= FIRST_SLOW_MODEL;
    segment.spread_semitones = sqrtf(node->variance);
    if (segment.first - JUMP_FRAMES < partition->frame_count - HISTORY_FRAMES)
        return segment;
    segment.jump_semitones = compute_mean_midi(partition, segment.first, segment.first + JUMP_FRAMES) -
                             compute_mean_midi(partition, segment.first - JUMP_FRAMES, segment.first);
    if (node->model == 0) {
        float means[3];
        for (int i = 0; i < 3; i++)
            means[i] =
                compute_mean_midi(partition, segment.first + (1 + 2 * i) * (segment.end - segment.first) / 8,
                                  segment.first + (3 + 2 * i) * (segment.end - segment.first) / 8);
        segment.early_trend_semitones = means[1] - means[0];
        segment.late_trend_semitones = means[2] - means[1];
        segment.is_slide = is_slide(partition, segment.first, segment.end);
    }
    return segment;
}
