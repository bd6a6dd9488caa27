#include "analysis/pitch/pitch_path.h"

#include <string.h>

#include "dsp/vector.h"

enum {
    CANDIDATES = DESCANT_PITCH_CANDIDATES,
    UNVOICED_STATE = CANDIDATES,
    STATE_COUNT
};

/* Weight of a voiced-unvoiced transition, relative to 1 for keeping the same pitch or staying unvoiced. */
constexpr float VOICING_TRANSITION_WEIGHT = 0.15f;

/* An asymmetric one-pole filter: a partial enters the background in seconds and leaves it in 0.1 s. The ratio
 * of the background to the spectrum therefore encodes how long each partial has lasted. */
DESCANT_VECTORIZED static void update_background_spectrum(const DescantPitchFrame *previous,
                                                          DescantPitchFrame *frame)
{
    const float rise_rate = 0.004f, fall_rate = 0.08f;
#pragma omp simd
    for (int bin = 0; bin < DESCANT_LONG_WINDOW_BINS; bin++) {
        const float difference = frame->long_window[bin] - previous->background[bin];
        frame->background[bin] =
            previous->background[bin] + (difference > 0 ? rise_rate : fall_rate) * difference;
    }
}

void descant_pitch_update_background(const DescantPitchHistory *history, gint64 index)
{
    constexpr float peak_decay = 0.0015f;
    constexpr float floor_rise = 0.003f;
    constexpr float max_range = 3;
    constexpr float decay_retention = 0.999f;
    const DescantPitchFrame *previous = descant_pitch_history_get_frame(history, index - 1);
    DescantPitchFrame *frame = descant_pitch_history_get_frame(history, index);
    frame->recent_peak = MAX(previous->recent_peak - peak_decay, frame->short_window_level);
    frame->recent_floor = MAX(MIN(previous->recent_floor + floor_rise, frame->short_window_level),
                              frame->recent_peak - max_range);
    const float decay =
        descant_pitch_history_get_frame(history, index - 6)->short_window_level - frame->short_window_level;
    frame->max_decay = MAX(decay_retention * previous->max_decay, MIN(decay, 2));
    update_background_spectrum(previous, frame);
}

/* Propagates @source_probabilities from the states of @source to those of the adjacent frame @target. The
 * transition weights are symmetric in time. */
static void propagate_probabilities(const DescantPitchFrame *source, const float *source_probabilities,
                                    const DescantPitchFrame *target, float *target_probabilities)
{
    constexpr float leap_weight = 0.02f;
    constexpr float step_scale_octaves = 0.07f;
    float voiced = 0;
    for (int i = 0; i < CANDIDATES; i++)
        voiced += source_probabilities[i];
    for (int k = 0; k < CANDIDATES; k++)
        target_probabilities[k] =
            VOICING_TRANSITION_WEIGHT * source_probabilities[UNVOICED_STATE] + leap_weight * voiced;
    for (int i = 0; i < CANDIDATES; i++) {
        for (int k = 0; source_probabilities[i] > 1e-4f * voiced && k < CANDIDATES; k++) {
            const float step =
                (target->candidates[k].octaves - source->candidates[i].octaves) / step_scale_octaves;
            target_probabilities[k] += source_probabilities[i] / (1 + step * step * step * step);
        }
    }
    target_probabilities[UNVOICED_STATE] =
        source_probabilities[UNVOICED_STATE] + VOICING_TRANSITION_WEIGHT * voiced;
}

static void normalize_probabilities(float *probabilities)
{
    float total = 0;
    for (int i = 0; i < STATE_COUNT; i++)
        total += probabilities[i];
    for (int i = 0; i < STATE_COUNT; i++)
        probabilities[i] /= total;
}

static void apply_observation(const DescantPitchFrame *frame, float *probabilities)
{
    for (int i = 0; i < CANDIDATES; i++)
        probabilities[i] *= frame->candidates[i].probability;
    probabilities[UNVOICED_STATE] *= frame->unvoiced_probability;
    normalize_probabilities(probabilities);
}

static void update_voice_statistics(const DescantPitchFrame *previous, DescantPitchFrame *frame, float level)
{
    constexpr float rate = 0.01f;
    constexpr float decay = 0.999f;
    const DescantPitchCandidate *best = frame->candidates;
    for (int i = 1; i < CANDIDATES; i++)
        best = frame->candidates[i].forward_probability > best->forward_probability ? &frame->candidates[i]
                                                                                    : best;
    const float weight = rate * best->probability * best->forward_probability;
    frame->voice_weight = previous->voice_weight * decay * (1 - weight) + weight;
    const float fraction = weight / (frame->voice_weight + 1e-9f);
    frame->voice_level = previous->voice_level + fraction * (level - previous->voice_level);
    frame->voice_octaves = previous->voice_octaves + fraction * (best->octaves - previous->voice_octaves);
    frame->voice_periodicity =
        previous->voice_periodicity + fraction * (best->periodicity - previous->voice_periodicity);
    const float *embedding = frame->embeddings[best - frame->candidates];
    for (int i = 0; i < DESCANT_PITCH_EMBEDDING_SIZE; i++)
        frame->voice_embedding[i] =
            previous->voice_embedding[i] + fraction * (embedding[i] - previous->voice_embedding[i]);
}

static long get_fundamental_bin(const DescantPitchCandidate *candidate)
{
    return lroundf(exp2f(candidate->octaves) / DESCANT_LONG_WINDOW_BIN_HZ);
}

/* A note sung on a harmonic of a drone gives a mixture with the drone's period. If the most probable
 * candidate is in the background and far below the recent voice, this moves its probability to a newer,
 * stronger harmonic. */
static void prefer_voice_to_drone(const DescantPitchFrame *previous, DescantPitchFrame *frame)
{
    constexpr float min_interval_octaves = 0.4f;
    constexpr float min_drone_background_ratio = 0.6f;
    constexpr float min_ratio_difference = 0.15f;
    DescantPitchCandidate *drone = nullptr;
    for (int i = 0; i < CANDIDATES; i++)
        drone = frame->candidates[i].probability > 0.5f ? &frame->candidates[i] : drone;
    if (!drone || previous->voice_octaves - drone->octaves < min_interval_octaves)
        return;
    const long drone_bin = get_fundamental_bin(drone);
    const float drone_ratio = frame->background[drone_bin] / (frame->long_window[drone_bin] + 1e-9f);
    for (int i = 0; i < CANDIDATES && drone_ratio > min_drone_background_ratio; i++) {
        DescantPitchCandidate *voice = &frame->candidates[i];
        const long bin = get_fundamental_bin(voice);
        const float multiple = exp2f(voice->octaves - drone->octaves);
        if (multiple > 1.5f && fabsf(multiple / roundf(multiple) - 1) < 0.02f &&
            voice->probability > 0.002f &&
            fabsf(voice->octaves - previous->voice_octaves) < previous->voice_octaves - drone->octaves &&
            frame->long_window[bin] > frame->long_window[drone_bin] &&
            frame->background[bin] < (MIN(drone_ratio, 1) - min_ratio_difference) * frame->long_window[bin]) {
            voice->probability += drone->probability;
            drone->probability = 0;
            return;
        }
    }
}

void descant_pitch_run_forward_backward(const DescantPitchHistory *history, gint64 index)
{
    const DescantPitchFrame *previous = descant_pitch_history_get_frame(history, index - 1);
    DescantPitchFrame *frame = descant_pitch_history_get_frame(history, index);
    prefer_voice_to_drone(previous, frame);
    float prior[STATE_COUNT], current[STATE_COUNT];
    for (int i = 0; i < CANDIDATES; i++)
        prior[i] = previous->candidates[i].forward_probability;
    prior[UNVOICED_STATE] = previous->unvoiced_forward_probability;
    propagate_probabilities(previous, prior, frame, current);
    apply_observation(frame, current);
    for (int i = 0; i < CANDIDATES; i++)
        frame->candidates[i].forward_probability = current[i];
    frame->unvoiced_forward_probability = current[UNVOICED_STATE];
    update_voice_statistics(previous, frame,
                            descant_pitch_history_get_short_window_frame(history, index)->short_window_level);

    float backward[STATE_COUNT];
    for (int i = 0; i < STATE_COUNT; i++)
        backward[i] = 1;
    for (int lag = 1; lag <= DESCANT_PITCH_LAG_FRAMES; lag++) {
        DescantPitchFrame *earlier = descant_pitch_history_get_frame(history, index - lag);
        apply_observation(frame, backward);
        memcpy(current, backward, sizeof current);
        propagate_probabilities(frame, current, earlier, backward);
        frame = earlier;
    }
    for (int i = 0; i < CANDIDATES; i++)
        backward[i] *= frame->candidates[i].forward_probability;
    backward[UNVOICED_STATE] *= frame->unvoiced_forward_probability;
    normalize_probabilities(backward);
    memcpy(frame->smoothed_probabilities, backward, sizeof frame->smoothed_probabilities);
}
