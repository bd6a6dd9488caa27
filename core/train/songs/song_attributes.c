#include "train/songs/song_attributes.h"

#include "dsp/vector.h"

constexpr int BINS = DESCANT_SONG_BINS;
constexpr int FRAMES_PER_S = DESCANT_SONG_FRAMES_PER_S;

static void read_levels(const DescantSongTrack *track, size_t frame, float *levels_db)
{
    descant_song_track_read(track, frame, 1, levels_db);
    for (size_t bin = 0; bin < BINS; bin++)
        levels_db[bin] += 1e-6f * track->power;
    descant_powers_to_db(levels_db, levels_db, BINS);
}

/* Returns: (transfer full): the positive spectral flux of each frame, minus its mean. */
static float *compute_onset_strengths(const DescantSongTrack *track)
{
    float *onsets = g_new0(float, track->frame_count), levels_db[2][BINS], mean = 0;
    read_levels(track, 0, levels_db[0]);
    for (size_t frame = 1; frame < track->frame_count; frame++) {
        read_levels(track, frame, levels_db[frame % 2]);
        for (size_t bin = 0; bin < BINS; bin++)
            onsets[frame] += MAX(levels_db[frame % 2][bin] - levels_db[1 - frame % 2][bin], 0);
        mean += onsets[frame] / (float)track->frame_count;
    }
    for (size_t frame = 1; frame < track->frame_count; frame++)
        onsets[frame] -= mean;
    return onsets;
}

float descant_estimate_tempo_bpm(const DescantSongTrack *track)
{
    g_return_val_if_fail(track != nullptr, 0);
    const float frames_per_minute = 60 * FRAMES_PER_S, prior_bpm = 115;
    g_autofree float *onsets = compute_onset_strengths(track);
    float best_bpm = prior_bpm, best_strength = 0;
    for (size_t lag = 16; lag <= FRAMES_PER_S && lag < track->frame_count; lag++) {
        /* Half and double tempo also correlate, so a prior favors tempos near prior_bpm, as listeners do. */
        const float bpm = frames_per_minute / (float)lag, octaves = log2f(bpm / prior_bpm);
        const float strength = descant_compute_dot_product(onsets, onsets + lag, track->frame_count - lag) *
                               expf(-octaves * octaves);
        if (strength > best_strength) {
            best_strength = strength;
            best_bpm = bpm;
        }
    }
    return best_bpm;
}

static void measure_backing(const DescantSongTrack *track, float *mean_db)
{
    float levels_db[BINS], count = 0;
    for (size_t frame = 0; frame < track->frame_count; frame += 10) {
        if (track->voice_labels[frame] != DESCANT_VOICE_ABSENT)
            continue;
        read_levels(track, frame, levels_db);
        descant_add_scaled(mean_db, levels_db, 1, BINS);
        count++;
    }
    descant_scale_values(mean_db, 1 / MAX(count, 1), BINS);
}

/* Returns the pitch with the greatest level difference between its harmonics and the midpoints between
 * them. */
static float find_strongest_pitch_hz(const float *levels_db)
{
    constexpr int CANDIDATES = 128;
    constexpr int HARMONICS = 10;
    constexpr float min_hz = 100;
    constexpr float candidates_per_octave = 48;
    float strengths[CANDIDATES] = {};
    for (size_t i = 0; i < CANDIDATES; i++) {
        const float harmonic_spacing_bins =
            min_hz * exp2f((float)i / candidates_per_octave) / DESCANT_SONG_BIN_HZ;
        for (int harmonic = 1; harmonic <= HARMONICS; harmonic++) {
            const float peak = (float)harmonic * harmonic_spacing_bins + 0.5f;
            strengths[i] +=
                levels_db[(size_t)peak] - (levels_db[(size_t)(peak - harmonic_spacing_bins / 2)] +
                                           levels_db[(size_t)(peak + harmonic_spacing_bins / 2)]) /
                                              2;
        }
    }
    return min_hz * exp2f((float)descant_find_max_index(strengths, CANDIDATES) / candidates_per_octave);
}

float descant_estimate_voice_hz(const DescantSongTrack *track, DescantSpan span)
{
    constexpr int SAMPLED_FRAME_COUNT = 60;
    float backing_db[BINS] = {}, pitches_hz[SAMPLED_FRAME_COUNT];
    measure_backing(track, backing_db);
    for (size_t i = 0; i < SAMPLED_FRAME_COUNT; i++) {
        const double time_s =
            span.start_s + (span.end_s - span.start_s) * ((double)i + 0.5) / SAMPLED_FRAME_COUNT;
        float levels_db[BINS];
        read_levels(track, (size_t)(time_s * FRAMES_PER_S), levels_db);
        descant_add_scaled(levels_db, backing_db, -1, BINS);
        pitches_hz[i] = find_strongest_pitch_hz(levels_db);
    }
    return descant_compute_quantile(pitches_hz, SAMPLED_FRAME_COUNT, 0.5f);
}

DescantSegmentClass descant_get_vocal_class(float voice_hz, float tempo_bpm)
{
    constexpr float middle_c_hz = 262;
    constexpr float min_medium_bpm = 100;
    constexpr float min_fast_bpm = 125;
    return (voice_hz < middle_c_hz ? DESCANT_SEGMENT_MALE_SLOW : DESCANT_SEGMENT_FEMALE_SLOW) +
           (tempo_bpm >= min_medium_bpm) + (tempo_bpm >= min_fast_bpm);
}
