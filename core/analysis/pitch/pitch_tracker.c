#include "analysis/pitch/pitch_tracker.h"

#include <pthread.h>

#include "analysis/pitch/pitch_features.h"
#include "analysis/pitch/pitch_path.h"
#include "analysis/pitch/pitch_refinement.h"
#include "base/parallel.h"

constexpr int CANDIDATES = DESCANT_PITCH_CANDIDATES;
constexpr int TOP_CANDIDATES = DESCANT_PITCH_TOP_CANDIDATES;
constexpr int LAG_FRAMES = DESCANT_PITCH_LAG_FRAMES;
constexpr int FRAMES_PER_CHUNK = 48;
/* The context network's rows are batched to fill the tiles of the matrix product. */
constexpr int ROWS_PER_INFERENCE = 6;

/* The smoothed probabilities below which the best and the second-best candidate are not passed to the context
 * network. */
constexpr float MIN_BEST_PROBABILITY = 0.002f;
constexpr float MIN_RUNNER_UP_PROBABILITY = 0.01f;
/* A detection raises the F1 measure if its probability exceeds half of that measure. */
constexpr float MIN_VOICING = 0.46f;

typedef struct {
    DescantPitchTransforms transforms;
    float *candidate_scratch, *context_scratch;
} Worker;

struct DescantPitchTracker {
    DescantAnalysisBuffer *buffer;
    DescantPitchModel model;
    DescantPitchHistory history;
    gint64 first_frame, end_frame, first_output_frame; /* of the current batch */
    Worker workers[DESCANT_MAX_THREADS];
};

/* Loaded once and shared by all trackers. */
static DescantPitchModel builtin_model;

static void load_builtin_model(void)
{
    g_autoptr(JsonObject) document =
        descant_json_load_builtin("pitch", DESCANT_PITCH_FORMAT, DESCANT_PITCH_VERSION);
    builtin_model.candidate_network =
        descant_network_read(document, "candidate_network", DESCANT_CANDIDATE_NETWORK_INPUTS,
                             DESCANT_CANDIDATE_NETWORK_OUTPUTS, nullptr);
    builtin_model.context_network =
        descant_network_read(document, "context_network", DESCANT_CONTEXT_NETWORK_INPUTS,
                             DESCANT_CONTEXT_NETWORK_OUTPUTS, nullptr);
    g_assert(builtin_model.candidate_network && builtin_model.context_network);
}

DescantPitchTracker *descant_pitch_tracker_new(DescantAnalysisBuffer *buffer)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_builtin_model);
    return descant_pitch_tracker_new_with_model(buffer, &builtin_model);
}

DescantPitchTracker *descant_pitch_tracker_new_with_model(DescantAnalysisBuffer *buffer,
                                                          const DescantPitchModel *model)
{
    g_return_val_if_fail(model != nullptr, nullptr);
    DescantPitchTracker *tracker = g_new0(DescantPitchTracker, 1);
    tracker->buffer = buffer;
    tracker->model = *model;
    tracker->history.count =
        descant_analysis_buffer_get_max_batch(buffer) + 2 * (size_t)DESCANT_PITCH_HISTORY_FRAMES;
    tracker->history.frames = g_new0(DescantPitchFrame, tracker->history.count);
    tracker->end_frame = -DESCANT_SHORT_WINDOW_LEAD_FRAMES;
    for (gint64 index = -DESCANT_PITCH_HISTORY_FRAMES - LAG_FRAMES; index < tracker->end_frame; index++) {
        DescantPitchFrame *frame = descant_pitch_history_get_frame(&tracker->history, index);
        frame->short_window_level = frame->recent_peak = frame->recent_floor = DESCANT_SILENCE_DB / 20;
        frame->unvoiced_probability = frame->unvoiced_forward_probability = 1;
    }
    for (guint i = 0; i < descant_analysis_buffer_get_thread_count(buffer); i++) {
        tracker->workers[i] = (Worker){
            descant_pitch_transforms_new(),
            model->candidate_network ? descant_network_new_scratch(model->candidate_network, CANDIDATES)
                                     : nullptr,
            model->context_network ? descant_network_new_scratch(model->context_network, ROWS_PER_INFERENCE)
                                   : nullptr};
    }
    return tracker;
}

void descant_pitch_tracker_free(DescantPitchTracker *tracker)
{
    for (guint i = 0; i < DESCANT_MAX_THREADS; i++) {
        descant_pitch_transforms_clear(&tracker->workers[i].transforms);
        g_free(tracker->workers[i].candidate_scratch);
        g_free(tracker->workers[i].context_scratch);
    }
    g_free(tracker->history.frames);
    g_free(tracker);
}

static void measure_frames(void *data, guint thread, size_t begin, size_t end)
{
    const DescantPitchTracker *tracker = data;
    for (gint64 index = tracker->first_frame + (gint64)begin; begin < end; begin++, index++)
        descant_pitch_frame_measure(descant_pitch_history_get_frame(&tracker->history, index),
                                    &tracker->workers[thread].transforms,
                                    descant_analysis_buffer_get_narrowband(tracker->buffer, index));
}

static void classify_frame_candidates(const DescantPitchTracker *tracker, const Worker *worker, gint64 index)
{
    DescantPitchFrame *frame = descant_pitch_history_get_frame(&tracker->history, index);
    float rows[CANDIDATES * DESCANT_CANDIDATE_NETWORK_INPUTS], values[CANDIDATES + 1] = {};
    descant_pitch_frame_find_candidates(&tracker->history, index);
    descant_extract_harmonic_features(&tracker->history, index, rows);
    if (!tracker->model.candidate_network) {
        for (int i = 0; i < CANDIDATES; i++)
            values[i] = frame->candidates[i].octaves;
        tracker->model.on_training_rows(tracker->model.data, index, rows, values);
        return;
    }
    const float *logits =
        descant_network_run(tracker->model.candidate_network, rows, DESCANT_CANDIDATE_NETWORK_INPUTS,
                            CANDIDATES, worker->candidate_scratch);
    memcpy(frame->embeddings, logits - CANDIDATES * DESCANT_PITCH_EMBEDDING_SIZE, sizeof frame->embeddings);
    for (int i = 0; i < CANDIDATES; i++)
        values[i] = logits[i * DESCANT_LANES];
    descant_apply_softmax(values, CANDIDATES + 1);
    frame->unvoiced_probability = values[CANDIDATES];
    for (int i = 0; i < CANDIDATES; i++)
        frame->candidates[i].probability = values[i];
    descant_pitch_frame_refine_candidates(frame,
                                          descant_analysis_buffer_get_narrowband(tracker->buffer, index));
}

static void run_candidate_network(void *data, guint thread, size_t begin, size_t end)
{
    const DescantPitchTracker *tracker = data;
    for (gint64 index = tracker->first_frame + (gint64)begin; begin < end; begin++, index++) {
        DescantPitchFrame *frame = descant_pitch_history_get_frame(&tracker->history, index);
        memset(frame->candidates, 0, sizeof frame->candidates);
        frame->unvoiced_probability = 1;
        if (frame->silent)
            memset(frame->embeddings, 0, sizeof frame->embeddings);
        else
            classify_frame_candidates(tracker, &tracker->workers[thread], index);
    }
}

typedef struct {
    gint64 index;
    int count; /* 0 if no candidate is probable enough for the context network */
    int candidates[TOP_CANDIDATES];
    float octaves[TOP_CANDIDATES];
} TopCandidates;

static TopCandidates select_top_candidates(const DescantPitchHistory *history, gint64 index,
                                           float min_runner_up_probability)
{
    const DescantPitchFrame *frame = descant_pitch_history_get_frame(history, index);
    float probabilities[CANDIDATES];
    memcpy(probabilities, frame->smoothed_probabilities, sizeof probabilities);
    TopCandidates top = {.index = index};
    for (; top.count < TOP_CANDIDATES; top.count++) {
        const int best = (int)descant_find_max_index(probabilities, CANDIDATES);
        if (probabilities[best] < (top.count == 0 ? MIN_BEST_PROBABILITY : min_runner_up_probability))
            break;
        probabilities[best] = -1;
        top.candidates[top.count] = best;
        top.octaves[top.count] = frame->candidates[best].octaves;
    }
    return top;
}

static void extract_context_rows(const DescantPitchHistory *history, const TopCandidates *top, float *rows)
{
    for (int i = 0; i < top->count; i++)
        descant_extract_pitch_context_features(history, top->index, top->candidates[i],
                                               rows + i * DESCANT_CONTEXT_NETWORK_INPUTS);
}

static float validate_pitch_range(float hz)
{
    return hz >= DESCANT_MIN_PITCH_HZ && hz <= DESCANT_MAX_PITCH_HZ ? hz : 0;
}

/* Rectifier hum, an octave above the mains frequency, has overtones; a sinusoid does not. */
static bool is_sine_above_mains(const DescantPitchFrame *frame, float octaves)
{
    const float bin = exp2f(octaves) / DESCANT_LONG_WINDOW_BIN_HZ, max_overtone_root_ratio = 0.12f;
    return octaves > log2f(80) &&
           fmaxf(frame->long_window[lroundf(2 * bin)], frame->long_window[lroundf(3 * bin)]) <
               max_overtone_root_ratio * frame->long_window[lroundf(bin)];
}

/* Mains hum is strongest in its first harmonics; a vowel on the same pitch is strongest at a formant. */
static bool has_formant_peak(const DescantPitchFrame *frame, float octaves)
{
    constexpr float min_harmonic = 4.5f;
    const size_t peak_bin = descant_find_max_index(frame->long_window, DESCANT_LONG_WINDOW_BINS);
    return frame->unvoiced_probability < 0.1f &&
           (float)peak_bin * DESCANT_LONG_WINDOW_BIN_HZ > min_harmonic * exp2f(octaves);
}

/* Whether @candidate has the level of the recent voice, and is periodic or continues a confident path. A
 * click, a trill or a second voice can lower the context network's voicing in the middle of such a note. */
static bool is_sustained_note(const DescantPitchHistory *history, gint64 index, int candidate)
{
    constexpr float max_level_gap = 0.1f;
    const DescantPitchFrame *frame = descant_pitch_history_get_frame(history, index);
    const bool continues_path =
        frame->smoothed_probabilities[candidate] > 0.8f &&
        descant_pitch_history_get_frame(history, index - 4)->unvoiced_forward_probability < 0.5f;
    const bool is_periodic =
        frame->candidates[candidate].periodicity > 0.8f && frame->candidates[candidate].probability > 0.25f;
    return (continues_path || is_periodic) &&
           descant_pitch_history_get_short_window_frame(history, index)->short_window_level >
               frame->voice_level - max_level_gap &&
           descant_compute_mains_similarity(frame->candidates[candidate].octaves) < 0.05f;
}

/* Whether a stationary tone at @octaves is a drone heard in the singer's rest: it has entered the background
 * spectrum, and the recent voice was louder and at another pitch. */
static bool is_drone(const DescantPitchHistory *history, gint64 index, float octaves)
{
    constexpr float min_level_gap = 0.12f;
    constexpr float min_interval_octaves = 0.17f;
    constexpr float min_background_ratio = 0.6f;
    const DescantPitchFrame *frame = descant_pitch_history_get_frame(history, index);
    const float level = descant_pitch_history_get_short_window_frame(history, index)->short_window_level;
    const long bin = lroundf(exp2f(octaves) / DESCANT_LONG_WINDOW_BIN_HZ);
    return level < frame->voice_level - min_level_gap &&
           fabsf(octaves - frame->voice_octaves) > min_interval_octaves &&
           frame->background[bin] > min_background_ratio * frame->long_window[bin];
}

/* A highly periodic signal of constant level is voiced regardless of its level or timbre, unless it is
 * mains hum. */
static bool is_stationary_tone(const DescantPitchHistory *history, gint64 index, float octaves)
{
    /* The level of a low note ripples, because the window spans only two periods. */
    const float level = descant_pitch_history_get_short_window_frame(history, index)->short_window_level,
                level_tolerance = octaves < log2f(80) ? 0.2f : 0.08f;
    for (gint64 other = index - 3 * LAG_FRAMES; other <= index + LAG_FRAMES; other += LAG_FRAMES) {
        const DescantPitchCandidate *candidates = descant_pitch_history_get_frame(history, other)->candidates;
        bool found = false;
        for (int i = 0; i < CANDIDATES; i++)
            found |= candidates[i].periodicity > 0.97f && fabsf(candidates[i].octaves - octaves) < 0.01f;
        if (!found || fabsf(descant_pitch_history_get_short_window_frame(history, other)->short_window_level -
                            level) > level_tolerance)
            return false;
    }
    const DescantPitchFrame *frame = descant_pitch_history_get_frame(history, index);
    return descant_compute_mains_similarity(octaves) < 0.05f || is_sine_above_mains(frame, octaves) ||
           has_formant_peak(frame, octaves);
}

static void write_frame_pitch(const DescantPitchTracker *tracker, const TopCandidates *top_candidates,
                              const float *outputs)
{
    float probabilities[TOP_CANDIDATES + 1] = {};
    const size_t count = (size_t)top_candidates->count;
    for (size_t i = 0; i < count; i++)
        probabilities[i] = outputs[i * DESCANT_LANES];
    descant_apply_softmax(probabilities, count + 1);
    const size_t best = descant_find_max_index(probabilities, count);
    DescantAnalysisFrame *frame = descant_analysis_buffer_get_frame(tracker->buffer, top_candidates->index);
    frame->voicing = 1 - probabilities[count];
    if (frame->voicing < MIN_VOICING &&
        is_sustained_note(&tracker->history, top_candidates->index, top_candidates->candidates[best]))
        frame->voicing = MIN_VOICING;
    const bool matches_drone =
        is_drone(&tracker->history, top_candidates->index, top_candidates->octaves[best]);
    if ((matches_drone || frame->voicing < 0.9f) &&
        is_stationary_tone(&tracker->history, top_candidates->index, top_candidates->octaves[best]))
        frame->voicing = matches_drone ? 0 : 0.9f;
    if (frame->voicing < MIN_VOICING)
        return;

    /* A highly periodic frame needs no correction; reverberation makes a changing pitch lag. */
    const DescantPitchCandidate *best_candidate =
        &descant_pitch_history_get_frame(&tracker->history, top_candidates->index)
             ->candidates[top_candidates->candidates[best]];
    const float cents = DESCANT_CORRECTION_CENTS * outputs[best * DESCANT_LANES + 1];
    const float correction_weight = descant_compute_ramp(fabsf(cents), 8, 20) *
                                    (1 - descant_compute_ramp(best_candidate->periodicity, 0.95f, 0.99f));
    frame->f0_hz = validate_pitch_range(exp2f(best_candidate->octaves + correction_weight * cents / 1200));
    frame->periodicity = frame->f0_hz > 0 ? best_candidate->periodicity : 0;
}

/* The context network has not evaluated @newest, so starting a pitch requires more confidence than
 * continuing one. */
static float estimate_provisional_f0_hz(const DescantPitchFrame *newest, float f0_hz)
{
    for (int i = 0; i < CANDIDATES; i++) {
        const DescantPitchCandidate *candidate = &newest->candidates[i];
        if (candidate->forward_probability <= 0.5f)
            continue;
        const float hz = exp2f(candidate->octaves);
        const bool is_continuation = fabsf(hz - f0_hz) < 0.1f * f0_hz;
        const bool is_confident = candidate->probability > 0.85f && candidate->periodicity > 0.6f &&
                                  descant_compute_mains_similarity(candidate->octaves) < 0.05f;
        return is_continuation || is_confident ? validate_pitch_range(hz) : f0_hz;
    }
    return newest->unvoiced_forward_probability > 0.9f ? 0 : f0_hz;
}

/* Runs the context network on the candidates of @frame_count frames, which total at most ROWS_PER_INFERENCE.
 */
static void evaluate_top_candidates(const DescantPitchTracker *tracker, const Worker *worker,
                                    const TopCandidates *frames, size_t frame_count)
{
    float rows[ROWS_PER_INFERENCE * DESCANT_CONTEXT_NETWORK_INPUTS];
    size_t row_count = 0;
    for (size_t i = 0; i < frame_count; row_count += (size_t)frames[i++].count)
        extract_context_rows(&tracker->history, &frames[i],
                             rows + row_count * DESCANT_CONTEXT_NETWORK_INPUTS);
    if (row_count == 0)
        return;
    /* A full tile is faster than five single rows. */
    if (row_count == ROWS_PER_INFERENCE - 1)
        memset(rows + row_count++ * DESCANT_CONTEXT_NETWORK_INPUTS, 0,
               DESCANT_CONTEXT_NETWORK_INPUTS * sizeof *rows);
    const float *outputs =
        descant_network_run(tracker->model.context_network, rows, DESCANT_CONTEXT_NETWORK_INPUTS, row_count,
                            worker->context_scratch);
    for (size_t i = 0; i < frame_count; outputs += frames[i++].count * DESCANT_LANES)
        write_frame_pitch(tracker, &frames[i], outputs);
}

static void emit_context_training_rows(const DescantPitchTracker *tracker, DescantFrameRange range)
{
    for (gint64 index = range.first; index < range.first + (gint64)range.count; index++) {
        const TopCandidates top = select_top_candidates(&tracker->history, index, 0);
        float rows[TOP_CANDIDATES * DESCANT_CONTEXT_NETWORK_INPUTS];
        extract_context_rows(&tracker->history, &top, rows);
        if (top.count == TOP_CANDIDATES)
            tracker->model.on_training_rows(tracker->model.data, index, rows, top.octaves);
    }
}

static void run_context_network(void *data, guint thread, size_t begin, size_t end)
{
    const DescantPitchTracker *tracker = data;
    const gint64 first = tracker->first_output_frame + (gint64)begin,
                 last = tracker->first_output_frame + (gint64)end - 1;
    TopCandidates pending[ROWS_PER_INFERENCE] = {};
    size_t pending_count = 0;
    int row_count = 0;
    for (gint64 index = first; index <= last; index++) {
        const TopCandidates top = select_top_candidates(&tracker->history, index, MIN_RUNNER_UP_PROBABILITY);
        if (row_count + top.count > ROWS_PER_INFERENCE) {
            evaluate_top_candidates(tracker, &tracker->workers[thread], pending, pending_count);
            pending_count = 0;
            row_count = 0;
        }
        if (top.count > 0)
            pending[pending_count++] = top;
        row_count += top.count;
    }
    evaluate_top_candidates(tracker, &tracker->workers[thread], pending, pending_count);
    for (gint64 index = first; index <= last; index++) {
        DescantAnalysisFrame *frame = descant_analysis_buffer_get_frame(tracker->buffer, index);
        frame->provisional_f0_hz = estimate_provisional_f0_hz(
            descant_pitch_history_get_frame(&tracker->history, index + LAG_FRAMES), frame->f0_hz);
    }
}

void descant_pitch_tracker_process_range(DescantPitchTracker *tracker, DescantFrameRange range)
{
    g_return_if_fail(tracker != nullptr);
    const guint thread_count = descant_analysis_buffer_get_thread_count(tracker->buffer);
    tracker->first_output_frame = range.first;
    tracker->first_frame = tracker->end_frame;
    tracker->end_frame = range.first + (gint64)range.count + LAG_FRAMES;
    const size_t frame_count = (size_t)(tracker->end_frame - tracker->first_frame);

    descant_parallel_for(thread_count, frame_count, FRAMES_PER_CHUNK, measure_frames, tracker);
    for (gint64 index = tracker->first_frame; index < tracker->end_frame; index++)
        descant_pitch_update_background(&tracker->history, index);
    descant_parallel_for(thread_count, frame_count, FRAMES_PER_CHUNK, run_candidate_network, tracker);
    if (!tracker->model.candidate_network)
        return;
    for (gint64 index = tracker->first_frame; index < tracker->end_frame; index++)
        descant_pitch_run_forward_backward(&tracker->history, index);
    if (!tracker->model.context_network)
        emit_context_training_rows(tracker, range);
    else
        descant_parallel_for(thread_count, range.count, FRAMES_PER_CHUNK, run_context_network, tracker);
}
