#include "analysis/ensemble/ensemble_tracker.h"

#include "base/parallel.h"

constexpr int RETAINED_FRAMES = DESCANT_CONTEXT_HISTORY_FRAMES + DESCANT_CONTEXT_LOOKAHEAD_FRAMES;
constexpr int FRAMES_PER_CHUNK = 16;

struct DescantEnsembleTracker {
    guint thread_count;
    DescantEnsembleFunc func;
    void *data;
    DescantEnsembleSpectra *spectra;
    DescantNetwork *candidate_network, *context_network;
    float *candidate_scratch[DESCANT_MAX_THREADS], *context_scratch[DESCANT_MAX_THREADS];
    gint64 first_frame; /* of the batch, whose hypotheses follow the RETAINED_FRAMES earlier ones */
    DescantPitchHypotheses hypotheses[RETAINED_FRAMES + DESCANT_ENSEMBLE_MAX_BATCH_FRAMES];
    DescantEnsembleFrame
        frames[DESCANT_ENSEMBLE_MAX_BATCH_FRAMES]; /* DESCANT_CONTEXT_LOOKAHEAD_FRAMES behind the batch */
};

static DescantNetwork *read_network(JsonObject *model, const char *name, size_t input_count)
{
    g_autoptr(GError) error = nullptr;
    DescantNetwork *network =
        descant_network_read(model, name, input_count, DESCANT_ENSEMBLE_OUTPUT_COUNT, &error);
    g_assert_no_error(error);
    return network;
}

DescantEnsembleTracker *descant_ensemble_tracker_new(guint thread_count, DescantEnsembleFunc func, void *data)
{
    DescantEnsembleTracker *tracker = g_new0(DescantEnsembleTracker, 1);
    g_autoptr(JsonObject) model =
        descant_json_load_builtin("chords", DESCANT_CHORD_MODEL_FORMAT, DESCANT_CHORD_MODEL_VERSION);
    tracker->candidate_network = read_network(model, "candidate_network", DESCANT_ENSEMBLE_FEATURES);
    tracker->context_network = read_network(model, "context_network", DESCANT_CONTEXT_FEATURES);
    tracker->thread_count = thread_count;
    tracker->func = func;
    tracker->data = data;
    tracker->spectra = descant_ensemble_spectra_new(thread_count);
    for (guint i = 0; i < thread_count; i++) {
        tracker->candidate_scratch[i] =
            descant_network_new_scratch(tracker->candidate_network, DESCANT_ENSEMBLE_CANDIDATES);
        tracker->context_scratch[i] =
            descant_network_new_scratch(tracker->context_network, DESCANT_MAX_PITCH_HYPOTHESES);
    }
    return tracker;
}

void descant_ensemble_tracker_free(DescantEnsembleTracker *tracker)
{
    for (guint i = 0; i < tracker->thread_count; i++) {
        g_free(tracker->candidate_scratch[i]);
        g_free(tracker->context_scratch[i]);
    }
    descant_network_free(tracker->candidate_network);
    descant_network_free(tracker->context_network);
    descant_ensemble_spectra_free(tracker->spectra);
    g_free(tracker);
}

static void run_candidate_network(void *data, guint thread, size_t begin, size_t end)
{
    DescantEnsembleTracker *tracker = data;
    for (size_t i = begin; i < end; i++) {
        DescantEnsembleCandidates candidates;
        descant_ensemble_find_candidates(tracker->spectra, tracker->first_frame + (gint64)i, &candidates);
        descant_ensemble_classify_candidates(tracker->candidate_network, &candidates,
                                             tracker->candidate_scratch[thread],
                                             &tracker->hypotheses[RETAINED_FRAMES + i]);
    }
}

/* A unison with wide spread may be detected as two close pitches, or with a low-probability pitch at a
 * strong harmonic. */
static float find_unison(const DescantEnsembleFrame *frame)
{
    constexpr float max_spread_semitones = 0.85f;
    constexpr float max_harmonic_probability = 0.8f;
    constexpr float harmonic_tolerance = 0.03f;
    float sum = 0, count = 0;
    for (const DescantEnsemblePitch *pitch = frame->pitches;
         pitch < frame->pitches + frame->count && descant_pitch_is_sung(pitch); pitch++) {
        const float interval = pitch->midi - frame->pitches[0].midi, ratio = exp2f(interval / 12);
        if (fabsf(interval) < max_spread_semitones) {
            sum += pitch->midi;
            count++;
        } else if (pitch->sung > max_harmonic_probability ||
                   fabsf(roundf(ratio) / ratio - 1) > harmonic_tolerance) {
            return 0;
        }
    }
    return count > 0 ? sum / count : 0;
}

static void run_context_network(void *data, guint thread, size_t begin, size_t end)
{
    static_assert(DESCANT_CONTEXT_LOOKAHEAD_FRAMES <= DESCANT_ENSEMBLE_HISTORY_FRAMES);
    DescantEnsembleTracker *tracker = data;
    for (size_t i = begin; i < end; i++) {
        DescantEnsembleFrame *frame = &tracker->frames[i];
        const gint64 index = tracker->first_frame + (gint64)i - DESCANT_CONTEXT_LOOKAHEAD_FRAMES;
        const DescantEnsembleSpectrum *spectrum = descant_ensemble_spectra_get_frame(tracker->spectra, index);
        DescantContextInput context_input;
        *frame = (DescantEnsembleFrame){.index = index, .peak_db = spectrum->peak_db};
        descant_ensemble_extract_context_features(&tracker->hypotheses[DESCANT_CONTEXT_HISTORY_FRAMES + i],
                                                  &context_input);
        frame->count = descant_ensemble_select_pitches(tracker->context_network, &context_input,
                                                       tracker->context_scratch[thread], frame->pitches);
        frame->unison_midi = find_unison(frame);
        if (frame->unison_midi > 0)
            frame->blend =
                descant_measure_blend_frame(spectrum, (float)descant_midi_to_hz(frame->unison_midi));
    }
}

static void on_frames_ready(void *data, gint64 first_frame, size_t count)
{
    DescantEnsembleTracker *tracker = data;
    tracker->first_frame = first_frame;
    descant_parallel_for(tracker->thread_count, count, FRAMES_PER_CHUNK, run_candidate_network, tracker);
    descant_parallel_for(tracker->thread_count, count, FRAMES_PER_CHUNK, run_context_network, tracker);
    memmove(tracker->hypotheses, tracker->hypotheses + count, RETAINED_FRAMES * sizeof *tracker->hypotheses);
    for (size_t i = 0; i < count; i++)
        if (tracker->frames[i].index >= 0)
            tracker->func(tracker->data, &tracker->frames[i]);
}

void descant_ensemble_tracker_process_range(DescantEnsembleTracker *tracker,
                                            const DescantAnalysisBuffer *buffer, DescantFrameRange range)
{
    g_return_if_fail(tracker != nullptr);
    descant_ensemble_spectra_process_range(tracker->spectra, buffer, range, on_frames_ready, tracker);
}
