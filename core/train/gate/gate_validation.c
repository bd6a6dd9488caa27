#include "train/gate/gate_validation.h"

#include <string.h>

#include "analysis/pitch/pitch_tracker.h"
#include "base/parallel.h"
#include "train/data/psola.h"
#include "train/data/scene.h"
#include "train/gate/gate_training.h"

constexpr int MAX_MELODY_FRAMES = 1000;

typedef struct {
    const DescantLabeledClip *clip;
    bool is_voice;
    DescantAnalysisBuffer *buffer;
    DescantPitchTracker *tracker;
    DescantGate *gate;
    DescantGateCounts counts;
} AnalysisState;

static void count_sung_frames(void *data, DescantFrameRange range)
{
    AnalysisState *state = data;
    descant_pitch_tracker_process_range(state->tracker, range);
    descant_gate_run(state->gate, range);
    const gint64 first = range.first - DESCANT_GATE_DELAY_FRAMES;
    const gint64 end = MIN(first + (gint64)range.count, state->clip->f0_hz->len);
    for (gint64 index = MAX(first, 0); index < end; index++) {
        const DescantAnalysisFrame *frame = descant_analysis_buffer_get_frame(state->buffer, index);
        if (!state->is_voice ||
            (frame->f0_hz > 0 && descant_labeled_clip_get_f0_hz(state->clip)[index] > 0)) {
            state->counts.frame_count++;
            state->counts.sung_count += frame->sung;
        }
    }
}

typedef struct {
    const GPtrArray *entries;
    const DescantGateModel *model;
    DescantGateGroup group;
    DescantGateCounts *counts; /* one per entry */
} EvaluationJob;

static void evaluate_entry(void *data, [[maybe_unused]] guint thread, size_t index,
                           [[maybe_unused]] size_t end)
{
    const EvaluationJob *job = data;
    const DescantBankEntry *entry = job->entries->pdata[index];
    g_autoptr(DescantLabeledClip) resynthesized =
        job->group == DESCANT_GATE_GROUP_RESYNTHESIZED
            ? descant_resynthesize_as_singing(entry->clip, MAX_MELODY_FRAMES, &(DescantRandom){index})
            : nullptr;
    g_autoptr(DescantAnalysisBuffer) buffer = descant_analysis_buffer_new(DESCANT_FRAMES_PER_S, 1);
    g_autoptr(DescantPitchTracker) tracker = descant_pitch_tracker_new(buffer);
    g_autoptr(DescantGate) gate = descant_gate_new_with_model(buffer, job->model);
    AnalysisState state = {resynthesized ? resynthesized : entry->clip,
                           job->group < DESCANT_GATE_GROUP_SPEECH,
                           buffer,
                           tracker,
                           gate,
                           {}};
    descant_process_clip_in_batches(state.clip->samples, DESCANT_GATE_DELAY_FRAMES, buffer, count_sung_frames,
                                    &state);
    job->counts[index] = state.counts;
}

static void add_counts(DescantGateCounts *sum, DescantGateCounts counts)
{
    sum->sung_count += counts.sung_count;
    sum->frame_count += counts.frame_count;
}

static bool is_straight_note(const DescantCorpusRow *row)
{
    return (strstr(row->content, "long tone") && strstr(row->content, "straight")) ||
           strstr(row->content, "one held note") || strstr(row->content, "on one note");
}

static void add_source_counts(GArray *sources, const char *source, DescantGateCounts counts)
{
    for (guint i = 0; i < sources->len; i++) {
        DescantGateSourceCounts *existing = &g_array_index(sources, DescantGateSourceCounts, i);
        if (g_str_equal(existing->source, source)) {
            add_counts(&existing->counts, counts);
            return;
        }
    }
    g_array_append_vals(sources, &(DescantGateSourceCounts){source, counts}, 1);
}

static void add_row_counts(DescantGateMetrics *metrics, DescantGateGroup group, const DescantCorpusRow *row,
                           DescantGateCounts counts)
{
    add_counts(&metrics->groups[group], counts);
    if (group <= DESCANT_GATE_GROUP_OTHER_VOICES && counts.frame_count > 0) {
        add_source_counts(metrics->voice_sources, row->source, counts);
        if (is_straight_note(row))
            add_counts(&metrics->groups[DESCANT_GATE_GROUP_STRAIGHT_NOTES], counts);
    } else if (group == DESCANT_GATE_GROUP_INSTRUMENTS) {
        const DescantInstrumentFamily family = descant_get_instrument_family(row);
        if (family == DESCANT_INSTRUMENT_FAMILY_BOWED)
            add_counts(&metrics->groups[DESCANT_GATE_GROUP_BOWED_STRINGS], counts);
        else if (family == DESCANT_INSTRUMENT_FAMILY_WIND)
            add_counts(&metrics->groups[DESCANT_GATE_GROUP_WINDS], counts);
    }
}

static void evaluate_fold(DescantGateMetrics *metrics, const DescantGateFold *fold,
                          const DescantGateModel *model)
{
    static const struct {
        DescantGateGroup group;
        DescantClipCategory category;
    } passes[] = {{DESCANT_GATE_GROUP_TRAINED_VOICES, DESCANT_CLIP_CATEGORY_SINGING},
                  {DESCANT_GATE_GROUP_OTHER_VOICES, DESCANT_CLIP_CATEGORY_VOWELS},
                  {DESCANT_GATE_GROUP_RESYNTHESIZED, DESCANT_CLIP_CATEGORY_SPEECH},
                  {DESCANT_GATE_GROUP_SPEECH, DESCANT_CLIP_CATEGORY_SPEECH},
                  {DESCANT_GATE_GROUP_INSTRUMENTS, DESCANT_CLIP_CATEGORY_INSTRUMENTS},
                  {DESCANT_GATE_GROUP_NOISES, DESCANT_CLIP_CATEGORY_NOISES},
                  {DESCANT_GATE_GROUP_BACKING, DESCANT_CLIP_CATEGORY_BACKING}};
    for (size_t pass = 0; pass < G_N_ELEMENTS(passes); pass++) {
        const GPtrArray *entries = fold->recordings.categories[passes[pass].category];
        g_autofree DescantGateCounts *counts = g_new(DescantGateCounts, entries->len);
        descant_parallel_for(descant_get_thread_count(), entries->len, 1, evaluate_entry,
                             &(EvaluationJob){entries, model, passes[pass].group, counts});
        for (guint i = 0; i < entries->len; i++) {
            const DescantBankEntry *entry = entries->pdata[i];
            add_row_counts(metrics, passes[pass].group, entry->row, counts[i]);
        }
    }
}

double descant_gate_counts_get_sung_fraction(DescantGateCounts counts)
{
    return counts.frame_count > 0 ? (double)counts.sung_count / (double)counts.frame_count : NAN;
}

static int compare_sung_fractions(const void *a, const void *b)
{
    const double difference =
        descant_gate_counts_get_sung_fraction(((const DescantGateSourceCounts *)a)->counts) -
        descant_gate_counts_get_sung_fraction(((const DescantGateSourceCounts *)b)->counts);
    return (difference > 0) - (difference < 0);
}

void descant_gate_metrics_clear(DescantGateMetrics *metrics)
{
    g_clear_pointer(&metrics->voice_sources, g_array_unref);
}

DescantGateMetrics descant_cross_validate_gate(const DescantClipBank *bank, double data_scale,
                                               const DescantProgress *progress)
{
    g_return_val_if_fail(bank != nullptr && data_scale > 0, (DescantGateMetrics){});
    g_autoptr(DescantGateFolds) folds = descant_gate_folds_new(bank);
    g_autoptr(DescantGateExamples) examples = descant_gate_examples_new(folds, data_scale, progress);
    DescantGateMetrics metrics = {.voice_sources =
                                      g_array_new(FALSE, FALSE, sizeof(DescantGateSourceCounts))};
    for (int fold = 0; fold < DESCANT_BANK_FOLDS; fold++) {
        g_auto(DescantGateModel) model = descant_fit_gate(examples, fold, progress);
        evaluate_fold(&metrics, &folds->folds[fold], &model);
    }
    g_array_sort(metrics.voice_sources, compare_sung_fractions);
    return metrics;
}
