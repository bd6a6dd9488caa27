#include "train/data/pitch_labels.h"

#include <string.h>

#include "analysis/pipeline/analyzer.h"
#include "analysis/pitch/period.h"
#include "dsp/fft.h"
#include "dsp/vector.h"

constexpr int WINDOW_LENGTH = 640;
constexpr int FFT_SIZE = 1024;
constexpr int MIN_LAG = 12;
constexpr int MAX_LAG = 240;
constexpr int STATES = 7; /* state 0 is unvoiced */
constexpr int MIN_RUN_FRAMES = 4;

typedef struct {
    float level_db;
    float octaves[STATES], strength[STATES], f0_hz[STATES];
    int previous[STATES];
} Frame;

typedef struct {
    DescantFft *fft;
    float window_correlation[FFT_SIZE];
    GArray *frames;
} Labeler;

/* The spectrum is low-pass filtered, because high frequencies give peaks narrower than one lag. */
static void compute_autocorrelation(DescantFft *fft, const float *samples, float *correlation)
{
    const float corner_bin = 2000.0f * FFT_SIZE / DESCANT_NARROWBAND_RATE_HZ;
    DescantBin *bins = descant_fft_compute_forward(fft, samples);
    for (int i = 0; i <= FFT_SIZE / 2; i++) {
        const float x = (float)(i * i) / (corner_bin * corner_bin);
        bins[i] = (DescantBin){(bins[i].re * bins[i].re + bins[i].im * bins[i].im) / (1 + x * x), 0};
    }
    descant_fft_compute_inverse(fft, correlation);
    descant_scale_values(correlation, 1 / (correlation[0] + 1e-20f), MAX_LAG + 2);
}

static void find_peaks(Labeler *labeler, const float *center, Frame *frame)
{
    constexpr float octave_preference = 0.025f;
    constexpr float min_refinement_strength = 0.6f;
    float autocorrelation[FFT_SIZE];
    compute_autocorrelation(labeler->fft, center - WINDOW_LENGTH / 2, autocorrelation);
    for (int lag = 0; lag <= MAX_LAG + 1; lag++)
        autocorrelation[lag] /= labeler->window_correlation[lag];
    for (int lag = MIN_LAG; lag <= MAX_LAG; lag++) {
        if (autocorrelation[lag] < 0.2f || autocorrelation[lag] <= autocorrelation[lag - 1] ||
            autocorrelation[lag] < autocorrelation[lag + 1])
            continue;
        const float shift = descant_interpolate_parabolic_peak(autocorrelation[lag - 1], autocorrelation[lag],
                                                               autocorrelation[lag + 1]);
        const float hz = DESCANT_NARROWBAND_RATE_HZ / ((float)lag + shift);
        const float strength =
            MIN(autocorrelation[lag] - 0.25f * (autocorrelation[lag - 1] - autocorrelation[lag + 1]) * shift,
                1) +
            octave_preference * log2f(hz / 200);
        int weakest = 1;
        for (int i = 2; i < STATES; i++)
            weakest = frame->strength[i] < frame->strength[weakest] ? i : weakest;
        if (strength > frame->strength[weakest]) {
            frame->strength[weakest] = strength;
            frame->f0_hz[weakest] = hz;
            frame->octaves[weakest] = log2f(hz);
        }
    }
    for (int i = 1; i < STATES; i++)
        if (frame->strength[i] > min_refinement_strength &&
            frame->strength[i] > frame->strength[descant_find_max_index(frame->strength, STATES)] - 0.03f)
            frame->f0_hz[i] = descant_measure_period(center, frame->f0_hz[i]).f0_hz;
}

static void add_frames(void *data, const DescantAnalysisBuffer *buffer, DescantFrameRange new_frames,
                       [[maybe_unused]] DescantFrameRange gated_frames)
{
    Labeler *labeler = data;
    for (gint64 index = new_frames.first; index < new_frames.first + (gint64)new_frames.count; index++) {
        Frame frame = {.level_db = descant_analysis_buffer_get_frame(buffer, index)->level_db};
        find_peaks(labeler, descant_analysis_buffer_get_narrowband(buffer, index), &frame);
        g_array_append_val(labeler->frames, frame);
    }
}

static float compute_transition_cost(const Frame *previous_frame, int from, const Frame *frame, int to)
{
    constexpr float switch_cost = 0.2f;
    constexpr float cost_per_octave = 0.6f;
    if (previous_frame->f0_hz[from] > 0 && frame->f0_hz[to] > 0)
        return cost_per_octave * fabsf(previous_frame->octaves[from] - frame->octaves[to]);
    return from == to ? 0 : switch_cost;
}

static void find_viterbi_path(Frame *frames, size_t frame_count, float *f0_hz)
{
    constexpr float min_periodicity = 0.47f;
    constexpr float quiet_threshold_db = 25;
    constexpr float unvoiced_strength_per_db = 0.05f;
    float max_level_db = DESCANT_SILENCE_DB;
    for (size_t t = 0; t < frame_count; t++)
        max_level_db = MAX(max_level_db, frames[t].level_db);
    for (size_t t = 0; t < frame_count; t++) {
        Frame *frame = &frames[t];
        frame->strength[0] =
            min_periodicity +
            unvoiced_strength_per_db * MAX(max_level_db - frame->level_db - quiet_threshold_db, 0);
        for (int to = 0; t > 0 && to < STATES; to++) {
            float totals[STATES];
            for (int from = 0; from < STATES; from++)
                totals[from] = frame[-1].strength[from] - compute_transition_cost(frame - 1, from, frame, to);
            frame->previous[to] = (int)descant_find_max_index(totals, STATES);
            frame->strength[to] += totals[frame->previous[to]];
        }
    }
    int state = frame_count > 0 ? (int)descant_find_max_index(frames[frame_count - 1].strength, STATES) : 0;
    for (size_t t = frame_count; t-- > 0; state = frames[t].previous[state])
        f0_hz[t] = frames[t].f0_hz[state];
}

/* Sets to NaN the runs shorter than MIN_RUN_FRAMES and those more than 0.75 octave from the local median. */
static void invalidate_outliers(float *f0_hz, size_t frame_count)
{
    constexpr int RADIUS = 40;
    g_autofree float *original_hz = g_memdup2(f0_hz, frame_count * sizeof *original_hz);
    for (size_t start = 0, end; start < frame_count; start = end) {
        for (end = start + 1; end < frame_count &&
                              fabsf(original_hz[end] - original_hz[end - 1]) < 0.25f * original_hz[end - 1];)
            end++;
        if (original_hz[start] == 0)
            continue;
        float neighbors_hz[2 * RADIUS];
        size_t neighbor_count = 0;
        const size_t middle = (start + end) / 2;
        for (size_t t = middle > RADIUS ? middle - RADIUS : 0; t < MIN(middle + RADIUS, frame_count); t++)
            if (original_hz[t] > 0)
                neighbors_hz[neighbor_count++] = original_hz[t];
        const bool is_outlier =
            fabsf(log2f(original_hz[middle] / descant_compute_quantile(neighbors_hz, neighbor_count, 0.5f))) >
            0.75f;
        for (size_t t = start; t < end && (is_outlier || end - start < MIN_RUN_FRAMES); t++)
            f0_hz[t] = NAN;
    }
}

DescantLabeledClip *descant_label_pitch(const GArray *samples)
{
    g_return_val_if_fail(samples != nullptr, nullptr);
    g_autoptr(DescantFft) fft = descant_fft_new(WINDOW_LENGTH, FFT_SIZE, DESCANT_WINDOW_HANN);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    descant_fft_plan_inverse(fft);
    Labeler labeler = {.fft = fft, .frames = frames};
    float ones[WINDOW_LENGTH];
    descant_window_fill(DESCANT_WINDOW_NONE, ones, WINDOW_LENGTH);
    compute_autocorrelation(fft, ones, labeler.window_correlation);
    descant_analyze_samples(
        samples,
        &(DescantAnalyzerOptions){.thread_count = 1, .sink.data = &labeler, .extra_stage = add_frames});

    DescantLabeledClip *clip = descant_labeled_clip_new(frames->len);
    memcpy(clip->samples->data, samples->data, samples->len * sizeof(float));
    find_viterbi_path(&g_array_index(frames, Frame, 0), frames->len, descant_labeled_clip_get_f0_hz(clip));
    invalidate_outliers(descant_labeled_clip_get_f0_hz(clip), frames->len);
    return clip;
}
