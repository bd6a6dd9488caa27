#include "analysis/pitch/pitch_features.h"

#include <string.h>

#include "dsp/vector.h"

constexpr int HARMONICS = 16;
constexpr int LOW_HARMONICS = 8;
constexpr int SPECTRAL_INPUTS = 2 * HARMONICS + 10 * LOW_HARMONICS;
constexpr int BANDS = 12;
constexpr int SHARED_INPUTS = BANDS + 9;
constexpr int CANDIDATE_INPUTS = 4;
constexpr int PROFILE_STEPS = DESCANT_LANES;
constexpr int PROFILE_INPUTS = 3 * PROFILE_STEPS;
constexpr int MIDDLE_OCTAVES = 8; /* 256 Hz */

static_assert(SPECTRAL_INPUTS + SHARED_INPUTS + CANDIDATE_INPUTS == DESCANT_CANDIDATE_NETWORK_INPUTS);

/* Converts square roots of amplitudes to log levels, with a soft floor about 65 dB below @peak. */
DESCANT_INLINE void compress_magnitudes(float *values, int count, float peak)
{
    const float scale = 1 / peak;
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const float level = 1.5f + 0.6f * descant_approximate_log2(values[i] * scale + 0.02f);
        values[i] = level < 4 ? level : 4;
    }
}

DESCANT_INLINE float *gather_bins(float *destination, const float *spectrum, const int *bins, int count)
{
    for (int i = 0; i < count; i++)
        destination[i] = spectrum[bins[i]];
    return destination + count;
}

DESCANT_INLINE void compute_harmonic_bins(int *bins, const float *multiples, int count, float first_bin,
                                          int bin_count)
{
#pragma omp simd
    for (int i = 0; i < count; i++) {
        const int bin = (int)(multiples[i] * first_bin + 0.5f);
        bins[i] = MIN(bin, bin_count - 1);
    }
}

DESCANT_INLINE float compute_level_difference(float level, float reference)
{
    return CLAMP(level - reference, -2.5f, 2.5f);
}

/* Writes the features common to all candidates of a frame. Returns the maximum of its long-window
 * spectrum. */
DESCANT_INLINE float extract_shared_features(const DescantPitchHistory *history, gint64 index, float *shared)
{
    static const int edges[BANDS + 1] = {0, 16, 32, 48, 64, 96, 128, 176, 224, 304, 384, 496, 640};
    static const int neighbors[] = {2, 1, -1, -2, -5, -12};
    const DescantPitchFrame *frame = descant_pitch_history_get_frame(history, index);
    gint32 peak_bits = 0; /* an integer maximum vectorizes; a float maximum does not */
    for (int bin = 0; bin < DESCANT_LONG_WINDOW_BINS; bin++) {
        gint32 bits;
        memcpy(&bits, &frame->long_window[bin], sizeof bits);
        peak_bits = MAX(peak_bits, bits);
    }
    float peak;
    memcpy(&peak, &peak_bits, sizeof peak);
    peak += 1e-9f;
    for (int band = 0; band < BANDS; band++) {
        float lanes[4] = {};
        for (int bin = edges[band]; bin < edges[band + 1]; bin += 4)
            for (int i = 0; i < 4; i++)
                lanes[i] += frame->long_window[bin + i];
        shared[band] = (lanes[0] + lanes[1] + lanes[2] + lanes[3]) / (float)(edges[band + 1] - edges[band]);
    }
    compress_magnitudes(shared, BANDS, peak);

    const float level = descant_pitch_history_get_short_window_frame(history, index)->short_window_level;
    shared += BANDS;
    for (size_t i = 0; i < G_N_ELEMENTS(neighbors); i++)
        *shared++ = 2 * compute_level_difference(
                            descant_pitch_history_get_short_window_frame(history, index + neighbors[i])
                                ->short_window_level,
                            level);
    *shared++ = 2 * compute_level_difference(frame->recent_peak, level) - 1;
    *shared++ = 2 * frame->max_decay - 2;
    *shared = compute_level_difference(frame->recent_floor, level) + 1;
    return peak;
}

DESCANT_VECTORIZED void descant_extract_harmonic_features(const DescantPitchHistory *history, gint64 index,
                                                          float *rows)
{
    /* Harmonics, the midpoints below them, and the harmonics of lower pitches. */
    static const float multiples[] = {
        1,     2,     3,     4,     5,      6,      7,      8,      9,    10,   11,    12,   13,    14,
        15,    16,    0.5f,  1.5f,  2.5f,   3.5f,   4.5f,   5.5f,   6.5f, 7.5f, 8.5f,  9.5f, 10.5f, 11.5f,
        12.5f, 13.5f, 14.5f, 15.5f, 0.333f, 0.667f, 1.333f, 1.667f, 0.8f, 1.2f, 2.25f, 2.75f};
    const DescantPitchFrame *frame = descant_pitch_history_get_frame(history, index);
    const float *recent_spectrum = descant_pitch_history_get_frame(history, index - 5)->long_window;
    const float *older_spectrum = descant_pitch_history_get_frame(history, index - 12)->long_window;
    const float *previous_spectrum =
        descant_pitch_history_get_short_window_frame(history, index - 2)->short_window;
    const float *current_spectrum =
        descant_pitch_history_get_short_window_frame(history, index)->short_window;
    float shared[SHARED_INPUTS];
    const float peak = extract_shared_features(history, index, shared);

    for (int i = 0; i < DESCANT_PITCH_CANDIDATES; i++) {
        const DescantPitchCandidate *candidate = &frame->candidates[i];
        const float first_bin = exp2f(candidate->octaves) / DESCANT_LONG_WINDOW_BIN_HZ;
        int long_window_bins[G_N_ELEMENTS(multiples)], short_window_bins[2 * HARMONICS];
        compute_harmonic_bins(long_window_bins, multiples, G_N_ELEMENTS(long_window_bins), first_bin,
                              DESCANT_LONG_WINDOW_BINS);
        compute_harmonic_bins(short_window_bins, multiples, G_N_ELEMENTS(short_window_bins), first_bin / 2,
                              DESCANT_SHORT_WINDOW_BINS);

        float *row = rows + i * DESCANT_CANDIDATE_NETWORK_INPUTS;
        float *next = gather_bins(row, frame->long_window, long_window_bins, G_N_ELEMENTS(long_window_bins));
        next = gather_bins(next, recent_spectrum, long_window_bins, LOW_HARMONICS);
        next = gather_bins(next, older_spectrum, long_window_bins, LOW_HARMONICS);
        next = gather_bins(next, previous_spectrum, short_window_bins, LOW_HARMONICS);
        next = gather_bins(next, current_spectrum, short_window_bins, LOW_HARMONICS);
        next = gather_bins(next, current_spectrum, short_window_bins + HARMONICS, LOW_HARMONICS);
        next = gather_bins(next, frame->short_window, short_window_bins, LOW_HARMONICS);
        next = gather_bins(next, frame->short_window, short_window_bins + HARMONICS, LOW_HARMONICS);
        next = gather_bins(next, frame->background, long_window_bins, LOW_HARMONICS);
        next = gather_bins(next, frame->background, long_window_bins + HARMONICS, LOW_HARMONICS / 2);
        next = gather_bins(next, frame->background, long_window_bins + 2 * HARMONICS, LOW_HARMONICS / 2);
        compress_magnitudes(row, SPECTRAL_INPUTS, peak);
        memcpy(next, shared, sizeof shared);
        next += SHARED_INPUTS;
        next[0] = candidate->octaves - MIDDLE_OCTAVES;
        next[1] = MIN(candidate->salience / peak, 10) / 2 - 1;
        next[2] = 3 * candidate->salience / (frame->candidates[0].salience + 1e-9f) - 2;
        next[3] = CLAMP(candidate->octaves - frame->candidates[0].octaves, -2, 2);
    }
}

float descant_compute_mains_similarity(float octaves)
{
    static const float mains_hz[] = {50, 60, 100, 120};
    constexpr float width_octaves = 0.006f;
    float similarity = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(mains_hz); i++) {
        const float distance = (octaves - descant_approximate_log2(mains_hz[i])) / width_octaves;
        similarity += 1 / (1 + distance * distance * distance * distance);
    }
    return similarity;
}

DESCANT_INLINE float probability_to_log_odds(float probability)
{
    return 0.25f * descant_approximate_log2((probability + 0.002f) / (1.002f - probability));
}

/* Preserves resolution for small intervals and saturates for large ones. */
DESCANT_INLINE float compress_interval(float octaves)
{
    return 3 * octaves / (fabsf(octaves) + 0.06f);
}

/* Returns the index of the candidate of @frame that best continues a pitch of @octaves. */
DESCANT_INLINE int find_continuation(const DescantPitchFrame *frame, float octaves)
{
    int best = 0;
    float best_affinity = 0;
    for (int i = 0; i < DESCANT_PITCH_CANDIDATES; i++) {
        const float step = frame->candidates[i].octaves - octaves;
        const float affinity = (frame->candidates[i].probability + 0.02f) / (step * step + 0.004f);
        best = affinity > best_affinity ? i : best;
        best_affinity = MAX(affinity, best_affinity);
    }
    return best;
}

/* Writes PROFILE_INPUTS values: sums over the harmonics of each pitch within 150 cents of @octaves, in the
 * current spectrum, in its increase over the last 30 ms, and in its increase over the next 30 ms.
 * Reverberation sustains earlier pitches, so the increases locate the direct sound. */
DESCANT_INLINE void extract_pitch_profiles(const DescantPitchHistory *history, gint64 index, float octaves,
                                           float *profiles)
{
    static const float harmonic_octaves[] = {0, 1, 1.585f, 2, 2.3219f, 2.585f, 2.8074f, 3, 3.1699f, 3.3219f};
    constexpr float decay = 0.8f;
    constexpr float center = (PROFILE_STEPS - 1) / 2.0f;
    const float *past = descant_pitch_history_get_short_window_frame(history, index - 3)->log_axis;
    const float *current = descant_pitch_history_get_short_window_frame(history, index)->log_axis;
    const float *future = descant_pitch_history_get_short_window_frame(history, index + 3)->log_axis;
    const float axis_octaves = octaves - log2f(DESCANT_LOG_AXIS_START_HZ);
    float sums[3][PROFILE_STEPS] = {};
    for (size_t harmonic = 0; harmonic < G_N_ELEMENTS(harmonic_octaves); harmonic++) {
        const float position =
            DESCANT_LOG_AXIS_STEPS_PER_OCTAVE * (axis_octaves + harmonic_octaves[harmonic]) - center;
        const int first = (int)position;
        if (first < 0 || first + PROFILE_STEPS >= DESCANT_LOG_AXIS_STEPS)
            break;
        const float upper = position - (float)first, lower = 1 - upper;
#pragma omp simd
        for (int i = 0; i < PROFILE_STEPS; i++) {
            const float before = lower * past[first + i] + upper * past[first + i + 1];
            const float now = lower * current[first + i] + upper * current[first + i + 1];
            const float after = lower * future[first + i] + upper * future[first + i + 1];
            sums[0][i] += now;
            sums[1][i] += MAX(now - decay * before, 0);
            sums[2][i] += MAX(after - decay * now, 0);
        }
    }
    float total = 1e-9f;
    for (int i = 0; i < PROFILE_STEPS; i++)
        total += sums[0][i];
    const float scale = 4 * PROFILE_STEPS / total;
    for (int i = 0; i < PROFILE_STEPS; i++) {
        profiles[i] = MIN(scale * sums[0][i] - 4, 4);
        profiles[PROFILE_STEPS + i] = MIN(scale * sums[1][i] - 1, 4);
        profiles[2 * PROFILE_STEPS + i] = MIN(scale * sums[2][i] - 1, 4);
    }
}

/* Scales @embedding to the input range. Returns the end of the values written to @row. */
DESCANT_INLINE float *append_embedding(float *row, const float *embedding)
{
#pragma omp simd
    for (int i = 0; i < DESCANT_PITCH_EMBEDDING_SIZE; i++)
        row[i] = MIN(0.5f * embedding[i], 7);
    return row + DESCANT_PITCH_EMBEDDING_SIZE;
}

/* Writes the embeddings of the continuations of @octaves in one later and one earlier frame, and their
 * smoothed probabilities in the three previous frames. Returns the end of the values written to @row. */
DESCANT_INLINE float *append_continuations(const DescantPitchHistory *history, gint64 index, float octaves,
                                           float *row)
{
    static const int embedding_offsets[] = {DESCANT_PITCH_LAG_FRAMES, -3};
    for (size_t i = 0; i < G_N_ELEMENTS(embedding_offsets); i++) {
        const DescantPitchFrame *other =
            descant_pitch_history_get_frame(history, index + embedding_offsets[i]);
        row = append_embedding(row, other->embeddings[find_continuation(other, octaves)]);
    }
    for (int lag = 1; lag <= 3; lag++) {
        const DescantPitchFrame *other = descant_pitch_history_get_frame(history, index - lag);
        *row++ = probability_to_log_odds(other->smoothed_probabilities[find_continuation(other, octaves)]);
    }
    return row;
}

DESCANT_VECTORIZED void descant_extract_pitch_context_features(const DescantPitchHistory *history,
                                                               gint64 index, int candidate, float *row)
{
    static const int neighbors[] = {2, 1, -1, -2, -3, -5, -8, -12, -19, 2 - DESCANT_PITCH_HISTORY_FRAMES};
    static_assert(4 * DESCANT_PITCH_EMBEDDING_SIZE + PROFILE_INPUTS + 19 + 5 * G_N_ELEMENTS(neighbors) ==
                  DESCANT_CONTEXT_NETWORK_INPUTS);
    const DescantPitchFrame *frame = descant_pitch_history_get_frame(history, index);
    const DescantPitchCandidate *target = &frame->candidates[candidate];
    const float level = descant_pitch_history_get_short_window_frame(history, index)->short_window_level;
    row = append_embedding(row, frame->embeddings[candidate]);
    extract_pitch_profiles(history, index, target->octaves, row);
    row += PROFILE_INPUTS;
    *row++ = 2 * frame->max_decay - 2;
    *row++ = 3 * MAX(probability_to_log_odds(frame->voice_periodicity), -1) - 2;
    row = append_embedding(row, frame->voice_embedding);
    row = append_continuations(history, index, target->octaves, row);

    float mains_evidence = descant_compute_mains_similarity(target->octaves);
    *row++ = mains_evidence;
    for (size_t i = 0; i < G_N_ELEMENTS(neighbors); i++) {
        const DescantPitchFrame *other = descant_pitch_history_get_frame(history, index + neighbors[i]);
        const DescantPitchCandidate *next = &other->candidates[find_continuation(other, target->octaves)];
        *row++ = probability_to_log_odds(next->probability);
        *row++ = compress_interval(next->octaves - target->octaves);
        *row++ = 2 * next->periodicity - 1;
        *row++ = 1 - 2 * other->unvoiced_probability;
        *row++ = 2 * compute_level_difference(
                         descant_pitch_history_get_short_window_frame(history, index + neighbors[i])
                             ->short_window_level,
                         level);
        mains_evidence += fabsf(next->octaves - target->octaves) < 0.003f ? 1.0f : 0;
    }
    const float voice_confidence = MIN(5 * frame->voice_weight, 1);
    *row++ = mains_evidence / 5 - 1;
    *row++ = probability_to_log_odds(frame->smoothed_probabilities[candidate]);
    *row++ = probability_to_log_odds(target->forward_probability);
    *row++ = probability_to_log_odds(target->probability);
    *row++ = probability_to_log_odds(frame->unvoiced_probability);
    *row++ = probability_to_log_odds(target->periodicity);
    *row++ = 2 * target->periodicity - 1;
    *row++ = compress_interval(target->refinement_octaves);
    *row++ = target->octaves - MIDDLE_OCTAVES;
    *row++ = 2 * frame->voice_weight - 1;
    *row++ = 3 * voice_confidence * compute_level_difference(level, frame->voice_level);
    *row++ = 2 * voice_confidence * CLAMP(target->octaves - frame->voice_octaves, -2, 2);
    *row = 2 *
           compute_level_difference(
               descant_pitch_history_get_frame(history, index + DESCANT_PITCH_LAG_FRAMES)->short_window_level,
               level);
}
