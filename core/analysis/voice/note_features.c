#include "analysis/voice/note_features.h"

#include <float.h>
#include <string.h>

#include "dsp/fft.h"
#include "dsp/vector.h"

/* Indices into a row. */
constexpr int CURRENT_INDEX = 60;
constexpr int NEWEST_INDEX = CURRENT_INDEX + DESCANT_NOTE_LOOKAHEAD_FRAMES;
constexpr int CYCLE_FRAMES = 16; /* about one vibrato period */
constexpr int NEWEST_CENTER_INDEX = NEWEST_INDEX - CYCLE_FRAMES + 1;
/* A rise compares RISE_FRAMES before and after a frame, and must persist for PERSISTENCE_FRAMES more. */
constexpr int RISE_FRAMES = 3;
constexpr int PERSISTENCE_FRAMES = 8;
constexpr int NEWEST_RISE_INDEX = NEWEST_INDEX - RISE_FRAMES - PERSISTENCE_FRAMES;
constexpr int SLACK_FRAMES = 192; /* amortizes the cost of compacting the rows */
constexpr int STABLE_FRAMES = 7;
constexpr int PEAK_RADIUS_FRAMES = 2;
constexpr int VOWEL_FRAMES = 10;
constexpr int WINDOW_LENGTH = 384;
constexpr int BANDS = 7;
constexpr int BINS = 144;

constexpr float STABLE_RANGE_SEMITONES = 0.6f;
constexpr float MIN_RISE_DB = 1.5f;
constexpr float BACKGROUND_WEIGHT = 0.5f;
constexpr float VIBRATO_DB_PER_SEMITONE = 1.5f;
constexpr float MIN_PERIODIC_RISE_DB = 2.0f;
constexpr float MAX_PERIODICITY_DROP = 0.04f;
constexpr float DB_PER_PERIODICITY_DROP = 10.0f;
constexpr float DROPOUT_POWER_RATIO = 0.006f;
constexpr float DROPOUT_EDGE_RATIO = 0.15f;
constexpr float MIN_HARMONICITY = 0.3f;
/* Power floors relative to the total. In a dark vowel, a consonant changes only bands 30 to 50 dB down. */
constexpr float RISE_FLOOR = 1e-5f;
constexpr float VOWEL_FLOOR = 1e-3f;

/* Each row is a time series around the current frame. */
typedef enum {
    HIGH_MIDI,  /* the pitch, or minus infinity */
    LOW_MIDI,   /* the pitch, or infinity */
    CYCLE_HIGH, /* over the cycle that ends at that frame */
    CYCLE_LOW,
    CENTER_MIDI,
    VIBRATO_RANGE,
    RISE_DB,
    PERIODICITY,
    PERIODIC_DB, /* the level of the periodic component */
    VOWEL_DB,
    BAND_DB,
    ROW_COUNT = BAND_DB + BANDS
} Row;

struct DescantNoteFeatureExtractor {
    const DescantAnalysisBuffer *buffer;
    DescantFft *fft;
    float band_weights[BANDS][BINS];
    gint64 next_frame;
    int row_offset;
    float rows[ROW_COUNT][NEWEST_INDEX + 1 + SLACK_FRAMES];
};

DescantNoteFeatureExtractor *descant_note_feature_extractor_new(const DescantAnalysisBuffer *buffer)
{
    /* Triangular bands, wide enough that vibrato does not move a harmonic in and out of one. */
    static const float corner_hz[BANDS + 2] = {50, 350, 700, 1150, 1700, 2400, 3200, 4200, 5400};
    DescantNoteFeatureExtractor *extractor = g_new0(DescantNoteFeatureExtractor, 1);
    extractor->buffer = buffer;
    extractor->fft = descant_fft_new(WINDOW_LENGTH, WINDOW_LENGTH, DESCANT_WINDOW_HANN);
    for (int band = 0; band < BANDS; band++) {
        const float *hz = corner_hz + band;
        for (int bin = 0; bin < BINS; bin++) {
            const float bin_hz = (float)bin * DESCANT_NARROWBAND_RATE_HZ / WINDOW_LENGTH;
            extractor->band_weights[band][bin] =
                fmaxf(fminf((bin_hz - hz[0]) / (hz[1] - hz[0]), (hz[2] - bin_hz) / (hz[2] - hz[1])), 0);
        }
    }
    for (int i = 0; i <= NEWEST_INDEX; i++) {
        extractor->rows[HIGH_MIDI][i] = -INFINITY;
        extractor->rows[LOW_MIDI][i] = INFINITY;
        for (Row row = PERIODIC_DB; row < ROW_COUNT; row++)
            extractor->rows[row][i] = DESCANT_SILENCE_DB;
    }
    return extractor;
}

void descant_note_feature_extractor_free(DescantNoteFeatureExtractor *extractor)
{
    descant_fft_free(extractor->fft);
    g_free(extractor);
}

DESCANT_INLINE float *get_element(DescantNoteFeatureExtractor *extractor, Row row, int index)
{
    return extractor->rows[row] + extractor->row_offset + index;
}

DESCANT_INLINE float find_max(const float *values, int count)
{
    float high = -INFINITY;
#pragma omp simd reduction(max : high)
    for (int i = 0; i < count; i++)
        high = values[i] > high ? values[i] : high;
    return high;
}

DESCANT_INLINE float find_min(const float *values, int count)
{
    float low = INFINITY;
#pragma omp simd reduction(min : low)
    for (int i = 0; i < count; i++)
        low = values[i] < low ? values[i] : low;
    return low;
}

DESCANT_INLINE float compute_mean(const float *values, int count)
{
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum / (float)count;
}

/* The release of a consonant is abrupt, unlike a crescendo, and persists, unlike a click. */
DESCANT_INLINE float compute_band_rise_db(DescantNoteFeatureExtractor *extractor, int band, int index)
{
    /* The top bands also rise on an "s", before the vowel does. */
    static const float weights[BANDS] = {1, 1, 1, 1, 1, 0.75f, 0.75f};
    const float *level_db = get_element(extractor, BAND_DB + band, index);
    const float after_db = MIN(compute_mean(level_db + 1, RISE_FRAMES),
                               compute_mean(level_db + 1 + RISE_FRAMES, PERSISTENCE_FRAMES));
    return weights[band] * MAX(after_db - compute_mean(level_db - RISE_FRAMES, RISE_FRAMES), 0);
}

static void compute_spectrum(DescantNoteFeatureExtractor *extractor, gint64 index, float *power)
{
    descant_fft_compute_power(
        extractor->fft, descant_analysis_buffer_get_narrowband(extractor->buffer, index) - WINDOW_LENGTH / 2,
        power);
}

DESCANT_VECTORIZED static void update_band_rows(DescantNoteFeatureExtractor *extractor, gint64 index)
{
    float power[WINDOW_LENGTH / 2 + 1], total = 0, rise_db = 0;
    /* With RISE_FLOOR, then with VOWEL_FLOOR; padded to whole vectors. */
    float bands[2 * BANDS + 2] = {};
    compute_spectrum(extractor, index, power);
    for (int band = 0; band < BANDS; band++)
        total += bands[band] = descant_compute_dot_product(power, extractor->band_weights[band], BINS);
    for (int band = 0; band < BANDS; band++) {
        bands[BANDS + band] = bands[band] + total * VOWEL_FLOOR;
        bands[band] += total * RISE_FLOOR;
    }
    descant_powers_to_db(bands, bands, G_N_ELEMENTS(bands));
    for (int band = 0; band < BANDS; band++) {
        *get_element(extractor, BAND_DB + band, NEWEST_INDEX) = bands[band];
        rise_db += compute_band_rise_db(extractor, band, NEWEST_RISE_INDEX);
    }
    *get_element(extractor, VOWEL_DB, NEWEST_INDEX) = compute_mean(bands + BANDS, BANDS);
    *get_element(extractor, RISE_DB, NEWEST_RISE_INDEX) = rise_db / BANDS;
}

/* The mean of a morphological closing and opening removes vibrato and preserves steps. */
static void update_pitch_rows(DescantNoteFeatureExtractor *extractor, float f0_hz)
{
    const float midi = f0_hz > 0 ? (float)descant_hz_to_midi(f0_hz) : 0;
    *get_element(extractor, HIGH_MIDI, NEWEST_INDEX) = f0_hz > 0 ? midi : -INFINITY;
    *get_element(extractor, LOW_MIDI, NEWEST_INDEX) = f0_hz > 0 ? midi : INFINITY;
    *get_element(extractor, CYCLE_HIGH, NEWEST_INDEX) =
        find_max(get_element(extractor, HIGH_MIDI, NEWEST_CENTER_INDEX), CYCLE_FRAMES);
    *get_element(extractor, CYCLE_LOW, NEWEST_INDEX) =
        find_min(get_element(extractor, LOW_MIDI, NEWEST_CENTER_INDEX), CYCLE_FRAMES);
    const float upper = find_min(get_element(extractor, CYCLE_HIGH, NEWEST_CENTER_INDEX), CYCLE_FRAMES);
    const float lower = find_max(get_element(extractor, CYCLE_LOW, NEWEST_CENTER_INDEX), CYCLE_FRAMES);
    const bool is_voiced = isfinite(*get_element(extractor, HIGH_MIDI, NEWEST_CENTER_INDEX));
    *get_element(extractor, CENTER_MIDI, NEWEST_CENTER_INDEX) = is_voiced ? (upper + lower) / 2 : NAN;
    *get_element(extractor, VIBRATO_RANGE, NEWEST_CENTER_INDEX) = is_voiced ? upper - lower : 0;
}

static void advance_frame(DescantNoteFeatureExtractor *extractor)
{
    if (extractor->row_offset == SLACK_FRAMES) {
        for (Row row = 0; row < ROW_COUNT; row++)
            memcpy(extractor->rows[row], get_element(extractor, row, 0), (NEWEST_INDEX + 1) * sizeof(float));
        extractor->row_offset = 0;
    }
    extractor->row_offset++;
    const DescantAnalysisFrame *frame =
        descant_analysis_buffer_get_frame(extractor->buffer, extractor->next_frame);
    update_pitch_rows(extractor, descant_get_foreground_f0_hz(frame));
    const bool is_background = descant_get_foreground_f0_hz(frame) != frame->f0_hz;
    const float periodicity =
        is_background ? *get_element(extractor, PERIODICITY, NEWEST_INDEX - 1) : frame->periodicity;
    *get_element(extractor, PERIODICITY, NEWEST_INDEX) = periodicity;
    *get_element(extractor, PERIODIC_DB, NEWEST_INDEX) =
        frame->level_db + descant_power_to_db(MAX(periodicity, 0.1f));
    update_band_rows(extractor, extractor->next_frame++);
}

static float find_stable_midi(DescantNoteFeatureExtractor *extractor, int count)
{
    const float *center = get_element(extractor, CENTER_MIDI, CURRENT_INDEX);
    const float midi = compute_mean(center, count);
    return !isnan(midi) && find_max(center, count) - find_min(center, count) < STABLE_RANGE_SEMITONES ? midi
                                                                                                      : NAN;
}

static gint64 get_current_frame(const DescantNoteFeatureExtractor *extractor)
{
    return extractor->next_frame - 1 - DESCANT_NOTE_LOOKAHEAD_FRAMES;
}

/* Returns the autocorrelation at the pitch period of the bands that rise at the current frame: about 1 if
 * they contain the singer's harmonics, and about 0 if they contain another source. */
static float compute_rise_harmonicity(DescantNoteFeatureExtractor *extractor)
{
    float sum = 0, weight_sum = FLT_MIN;
    for (int offset = RISE_FRAMES; offset <= RISE_FRAMES + PERSISTENCE_FRAMES; offset += RISE_FRAMES) {
        const gint64 index = get_current_frame(extractor) + offset;
        const float f0_hz = descant_analysis_buffer_get_frame(extractor->buffer, index)->f0_hz;
        if (f0_hz == 0)
            continue;
        const float relative_lag = DESCANT_NARROWBAND_RATE_HZ / f0_hz / WINDOW_LENGTH;
        /* Approximates the Hann window's autocorrelation. */
        const float window_gain = fmaxf(expf(-6.8f * relative_lag * relative_lag), 0.2f);
        float power[WINDOW_LENGTH / 2 + 1], comb_power[BINS];
        compute_spectrum(extractor, index, power);
        for (int bin = 0; bin < BINS; bin++)
            comb_power[bin] = power[bin] * cosf(2 * (float)G_PI * relative_lag * (float)bin) / window_gain;
        for (int band = 0; band < BANDS; band++) {
            const float weight = compute_band_rise_db(extractor, band, CURRENT_INDEX);
            sum += weight * descant_compute_dot_product(comb_power, extractor->band_weights[band], BINS) /
                   (descant_compute_dot_product(power, extractor->band_weights[band], BINS) + FLT_MIN);
            weight_sum += weight;
        }
    }
    return sum / weight_sum;
}

/* Whether the rise at the current frame comes from another source, such as a talker: the periodic component
 * does not rise, and either the periodicity falls or the rising bands lack the singer's harmonics. */
static bool is_interference(DescantNoteFeatureExtractor *extractor)
{
    constexpr int count = 6;
    constexpr int before_offset = -count - 1;
    const float *periodicity = get_element(extractor, PERIODICITY, CURRENT_INDEX);
    const float *periodic_db = get_element(extractor, PERIODIC_DB, CURRENT_INDEX);
    const float periodicity_drop =
        compute_mean(periodicity + before_offset, count) - compute_mean(periodicity + RISE_FRAMES, count);
    if (compute_mean(periodic_db + 2, count) - compute_mean(periodic_db + before_offset, count) >
        MIN_PERIODIC_RISE_DB + DB_PER_PERIODICITY_DROP * MAX(periodicity_drop, 0))
        return false;
    return periodicity_drop > MAX_PERIODICITY_DROP || compute_rise_harmonicity(extractor) < MIN_HARMONICITY;
}

/* Whether samples are missing near the current frame. A dropout starts and ends within a few milliseconds,
 * whereas the closure of a consonant takes tens. */
static bool has_dropout(const DescantNoteFeatureExtractor *extractor)
{
    constexpr int block_samples = DESCANT_HOP_SAMPLES / 4;
    constexpr int block_count = 88;
    constexpr int past_block_count = 60;
    constexpr int max_gap_blocks = 36;
    constexpr int edge_blocks = 4; /* 10 ms */
    const gint64 index = get_current_frame(extractor);
    const float *samples =
        descant_analysis_buffer_get_wideband(extractor->buffer, index) - past_block_count * block_samples;
    float power[block_count];
    for (int i = 0; i < block_count; i++, samples += block_samples) {
        const float dc_offset = compute_mean(samples, block_samples);
        power[i] = descant_compute_mean_power(samples, block_samples) - dc_offset * dc_offset;
    }
    const float peak_power = find_max(power, block_count);
    for (int first = edge_blocks, end; first < block_count; first = end + 1) {
        for (end = first; end < block_count && power[end] < DROPOUT_POWER_RATIO * peak_power;)
            end++;
        if (end - first >= 3 && end - first <= max_gap_blocks && end + edge_blocks <= block_count &&
            find_max(power + first - edge_blocks, edge_blocks) > DROPOUT_EDGE_RATIO * peak_power &&
            find_max(power + end, edge_blocks) > DROPOUT_EDGE_RATIO * peak_power)
            return true;
    }
    return false;
}

/* Subtracts the level fluctuation caused by reverberation and by vibrato moving harmonics through
 * formants, which are not onsets. */
static float compute_onset_db(DescantNoteFeatureExtractor *extractor, float vibrato_range_semitones)
{
    const float *rise_db = get_element(extractor, RISE_DB, CURRENT_INDEX);
    if (*rise_db < MIN_RISE_DB || *rise_db <= find_max(rise_db - PEAK_RADIUS_FRAMES, PEAK_RADIUS_FRAMES) ||
        *rise_db < find_max(rise_db + 1, PEAK_RADIUS_FRAMES))
        return 0;
    const float onset_db =
        *rise_db -
        BACKGROUND_WEIGHT * compute_mean(get_element(extractor, RISE_DB, 0), NEWEST_RISE_INDEX + 1) -
        VIBRATO_DB_PER_SEMITONE * vibrato_range_semitones;
    return onset_db < MIN_RISE_DB || is_interference(extractor) || has_dropout(extractor) ? 0 : onset_db;
}

DescantNoteFeatures descant_note_feature_extractor_process_frame(DescantNoteFeatureExtractor *extractor,
                                                                 gint64 index)
{
    g_return_val_if_fail(extractor != nullptr, (DescantNoteFeatures){});
    constexpr float max_range_semitones = 2;
    const int range_start = CURRENT_INDEX - 5;
    while (extractor->next_frame <= index + DESCANT_NOTE_LOOKAHEAD_FRAMES)
        advance_frame(extractor);
    const float range_semitones = fminf(compute_mean(get_element(extractor, VIBRATO_RANGE, range_start),
                                                     NEWEST_CENTER_INDEX + 1 - range_start),
                                        max_range_semitones);
    /* The first and last half-cycle of a vibrato are not removed, so the required duration grows with the
     * vibrato range. */
    const int stable_frames =
        MIN(STABLE_FRAMES + (int)(2 * range_semitones), NEWEST_CENTER_INDEX + 1 - CURRENT_INDEX);
    return (DescantNoteFeatures){
        .center_midi = *get_element(extractor, CENTER_MIDI, CURRENT_INDEX),
        .stable_midi = find_stable_midi(extractor, stable_frames),
        .short_stable_midi = find_stable_midi(extractor, STABLE_FRAMES),
        .vibrato_range_semitones = range_semitones,
        .onset_db = compute_onset_db(extractor, range_semitones),
        .vowel_db = *get_element(extractor, VOWEL_DB, CURRENT_INDEX),
        .next_vowel_db = compute_mean(get_element(extractor, VOWEL_DB, CURRENT_INDEX + 3), VOWEL_FRAMES),
    };
}
