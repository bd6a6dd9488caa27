#include "train/chords/chord_dataset.h"

#include "analysis/pipeline/analyzer.h"
#include "train/chords/choir_mix.h"

constexpr int ENSEMBLE_FRAME_COUNT = DESCANT_MIX_FRAME_COUNT / DESCANT_ENSEMBLE_STEP_HOPS;
constexpr int PARTS = DESCANT_MIX_PARTS;
constexpr int FRAME_STRIDE = 3; /* adjacent frames give nearly identical candidate examples */
constexpr int TOP_RANK_COUNT = 8;
constexpr int NEGATIVE_STRIDE = 4;

typedef struct {
    DescantChordDatasetBuilder *builder;
    const DescantChoirMix *mix;
    DescantEnsembleSpectra *spectra;
    float *scratch;
    DescantPitchHypotheses *hypotheses; /* points to frame 0, which is preceded by empty entries */
    gint64 frame_count;
} AnalysisState;

/* Returns the offset in cents from @midi to the nearest of @count @pitches; large if all are 0. */
static float compute_nearest_offset_cents(float midi, const float *pitches, size_t count)
{
    float best = 1e4f;
    for (size_t i = 0; i < count; i++)
        best = fabsf(100 * (pitches[i] - midi)) < fabsf(best) ? 100 * (pitches[i] - midi) : best;
    return best;
}

static bool is_within_tolerance(float cents)
{
    return fabsf(cents) < DESCANT_CHORD_TOLERANCE_CENTS;
}

/* The spectral peaks of a wide vibrato are at its extremes, so those count as the sung pitch too. */
static bool is_within_vibrato(float midi, const DescantMixLabels *labels)
{
    constexpr float margin_semitones = 0.25f;
    for (size_t part = 0; part < PARTS; part++)
        if (fabsf(labels->sung[part] - midi) < labels->vibrato_semitones[part] + margin_semitones)
            return true;
    return false;
}

/* A pitch that is clearly nearer to a piano note is not labeled as sung, even if a section is within
 * tolerance. */
static DescantChordExample create_example(const DescantEnsembleCandidate *candidate,
                                          const DescantMixLabels *labels)
{
    const float midi = candidate->midi;
    const float sung_cents = compute_nearest_offset_cents(midi, labels->sung, PARTS), margin_cents = 25;
    const float instrument_cents =
        compute_nearest_offset_cents(midi, labels->instrument, G_N_ELEMENTS(labels->instrument));
    const bool is_sung = (is_within_tolerance(sung_cents) || is_within_vibrato(midi, labels)) &&
                         fabsf(sung_cents) < fabsf(instrument_cents) + margin_cents;
    const bool is_instrument =
        is_within_tolerance(instrument_cents) && fabsf(instrument_cents) < fabsf(sung_cents) + margin_cents;
    const bool is_spoken = is_within_tolerance(compute_nearest_offset_cents(midi, &labels->spoken, 1));
    DescantChordExample example = {
        .true_cents = is_sung         ? sung_cents
                      : is_instrument ? instrument_cents
                                      : NAN,
        .weight = 1,
        .targets = {is_sung || is_instrument || is_spoken, is_sung, is_instrument}};
    memcpy(example.estimate_cents, candidate->estimate_cents, sizeof example.estimate_cents);
    return example;
}

static void append_example(GArray *examples, DescantChordExample *example, const float *features,
                           size_t feature_count)
{
    for (size_t k = 0; k < feature_count; k++)
        example->features[k] = (gint8)lrintf(features[k] * DESCANT_FEATURE_STEPS);
    g_array_append_vals(examples, example, 1);
}

static void append_candidate_examples(GArray *examples, const DescantEnsembleCandidates *candidates,
                                      const DescantMixLabels *labels, size_t subsample_offset)
{
    for (size_t i = 0; i < candidates->count; i++) {
        DescantChordExample example = create_example(&candidates->items[i], labels);
        example.weight =
            !example.targets[DESCANT_ENSEMBLE_OUTPUT_PRESENT] && i >= TOP_RANK_COUNT ? NEGATIVE_STRIDE : 1;
        if ((i + subsample_offset) % example.weight == 0)
            append_example(examples, &example, candidates->features[i], DESCANT_ENSEMBLE_FEATURES);
    }
}

/* Appends to @distinct those @pitches that are nonzero and not among its first @count. Returns the new
 * count. */
static size_t add_distinct(float *distinct, size_t count, const float *pitches, size_t pitch_count)
{
    for (size_t i = 0; i < pitch_count; i++)
        if (pitches[i] > 0 && !is_within_tolerance(compute_nearest_offset_cents(pitches[i], distinct, count)))
            distinct[count++] = pitches[i];
    return count;
}

/* Whether the sung parts have a mean vibrato of more than ±50 cents. */
static bool has_wide_vibrato(const DescantMixLabels *labels)
{
    float excess_semitones = 0;
    for (size_t part = 0; part < PARTS; part++)
        excess_semitones += labels->sung[part] > 0 ? labels->vibrato_semitones[part] - 0.5f : 0;
    return excess_semitones > 0;
}

static void count_detections(DescantChordCounts *counts, const DescantEnsemblePitch *pitches,
                             size_t detected_count, const DescantMixLabels *labels)
{
    float actual[3 * PARTS + 1];
    const size_t sung_count = add_distinct(actual, 0, labels->sung, PARTS);
    size_t actual_count =
        add_distinct(actual, sung_count, labels->instrument, G_N_ELEMENTS(labels->instrument));
    const bool unaccompanied = sung_count > 1 && !labels->instrument[0] && actual_count == sung_count;
    actual_count = add_distinct(actual, actual_count, &labels->spoken, 1);
    counts->all.actual += actual_count;
    counts->sung.actual += sung_count;
    counts->unaccompanied.actual += unaccompanied ? actual_count : 0;
    const bool wide_vibrato = unaccompanied && has_wide_vibrato(labels);
    counts->wide_vibrato.actual += wide_vibrato ? actual_count : 0;

    bool any_sung = false;
    for (size_t i = 0; i < detected_count; i++) {
        const bool correct =
            is_within_tolerance(compute_nearest_offset_cents(pitches[i].midi, actual, actual_count));
        const float error_cents = compute_nearest_offset_cents(pitches[i].midi, actual, sung_count);
        const bool sung = descant_pitch_is_sung(&pitches[i]);
        counts->all.reported++;
        counts->all.correct += correct;
        counts->unaccompanied.reported += unaccompanied && i < PARTS;
        counts->unaccompanied.correct += unaccompanied && i < PARTS && correct;
        counts->wide_vibrato.reported += wide_vibrato && i < PARTS;
        counts->wide_vibrato.correct += wide_vibrato && i < PARTS && correct;
        counts->sung.reported += sung;
        counts->sung.correct += sung && is_within_tolerance(error_cents);
        counts->error_cents += sung && is_within_tolerance(error_cents) ? fabsf(error_cents) : 0;
        any_sung |= sung;
    }
    counts->unsung_frames += sung_count == 0 && actual_count > 0;
    counts->falsely_sung_frames += sung_count == 0 && actual_count > 0 && any_sung;
}

static void on_ensemble_frames(void *data, gint64 first, size_t count)
{
    AnalysisState *state = data;
    const DescantChordDatasetBuilder *builder = state->builder;
    state->frame_count = first + (gint64)count;
    for (gint64 frame = first; frame < state->frame_count; frame++) {
        if (!builder->candidate_network && frame % FRAME_STRIDE != 0)
            continue;
        DescantEnsembleCandidates candidates;
        descant_ensemble_find_candidates(state->spectra, frame, &candidates);
        if (builder->candidate_network)
            descant_ensemble_classify_candidates(builder->candidate_network, &candidates, state->scratch,
                                                 &state->hypotheses[frame]);
        else
            append_candidate_examples(builder->examples, &candidates,
                                      &state->mix->labels[frame * DESCANT_ENSEMBLE_STEP_HOPS],
                                      (size_t)frame / FRAME_STRIDE);
    }
}

static void on_analysis_frames(void *data, const DescantAnalysisBuffer *buffer, DescantFrameRange new_frames,
                               [[maybe_unused]] DescantFrameRange gated_frames)
{
    descant_ensemble_spectra_process_range(((AnalysisState *)data)->spectra, buffer, new_frames,
                                           on_ensemble_frames, data);
}

static void run_context_stage(const AnalysisState *state)
{
    DescantChordDatasetBuilder *builder = state->builder;
    g_autofree float *scratch =
        builder->context_network
            ? descant_network_new_scratch(builder->context_network, DESCANT_MAX_PITCH_HYPOTHESES)
            : nullptr;
    for (gint64 frame = 0; frame + DESCANT_CONTEXT_LOOKAHEAD_FRAMES < state->frame_count; frame++) {
        const DescantMixLabels *labels = &state->mix->labels[frame * DESCANT_ENSEMBLE_STEP_HOPS];
        DescantContextInput context;
        DescantEnsemblePitch pitches[DESCANT_ENSEMBLE_PITCHES];
        descant_ensemble_extract_context_features(&state->hypotheses[frame], &context);
        if (builder->context_network)
            count_detections(
                &builder->counts, pitches,
                descant_ensemble_select_pitches(builder->context_network, &context, scratch, pitches),
                labels);
        for (size_t i = 0; i < context.count && !builder->context_network; i++) {
            DescantChordExample example = create_example(&context.items[i], labels);
            append_example(builder->examples, &example, context.features[i], DESCANT_CONTEXT_FEATURES);
        }
    }
}

void descant_chord_dataset_builder_run(DescantChordDatasetBuilder *builder)
{
    g_return_if_fail(builder != nullptr);
    g_autoptr(DescantChoirMix) mix = descant_choir_mix_new(builder->pool, builder->seed);
    g_autoptr(DescantEnsembleSpectra) spectra = descant_ensemble_spectra_new(1);
    g_autofree DescantPitchHypotheses *hypotheses =
        g_new0(DescantPitchHypotheses, DESCANT_CONTEXT_HISTORY_FRAMES + ENSEMBLE_FRAME_COUNT);
    g_autofree float *scratch =
        builder->candidate_network
            ? descant_network_new_scratch(builder->candidate_network, DESCANT_ENSEMBLE_CANDIDATES)
            : nullptr;
    AnalysisState state = {builder, mix, spectra, scratch, hypotheses + DESCANT_CONTEXT_HISTORY_FRAMES, 0};
    descant_analyze_samples(
        mix->samples,
        &(DescantAnalyzerOptions){.thread_count = 1, .sink.data = &state, .extra_stage = on_analysis_frames});
    if (builder->candidate_network)
        run_context_stage(&state);
}
