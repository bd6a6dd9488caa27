#include "engine/rehearsal.h"

#include <glib/gi18n-lib.h>

#include "analysis/ensemble/chord_tracker.h"
#include "analysis/pipeline/analyzer.h"

struct DescantRehearsal {
    DescantRehearsalOptions options;
    float a4_semitones; /* offset from 440 Hz */
    DescantRunThroughTracker *run_through_tracker;
    DescantChordTracker held_chord;
    DescantUnisonTracker unison;
    float peak_singing_db; /* slowly decaying peak level of sung frames */
    DescantRehearsalSummary *summary;
};

static void track_chord(DescantRehearsal *rehearsal, const DescantEnsembleFrame *frame)
{
    GArray *chords = rehearsal->summary->chords;
    DescantChord chord;
    if (!descant_chord_tracker_add_frame(&rehearsal->held_chord, frame, &chord))
        return;
    chord.tuning_cents = descant_run_through_tracker_get_tuning_cents(rehearsal->run_through_tracker);
    if (chords->len > 0 &&
        g_array_index(chords, DescantChord, chords->len - 1).span.start_s == chord.span.start_s)
        g_array_set_size(chords, chords->len - 1);
    g_array_append_val(chords, chord);
}

/* A frame more than range_db below the singing level is room noise or a reverberation tail. */
static bool is_background(DescantRehearsal *rehearsal, const DescantEnsembleFrame *frame)
{
    constexpr float range_db = 40;
    constexpr float decay_db_per_frame = 0.002f;
    rehearsal->peak_singing_db -= decay_db_per_frame;
    if (frame->count > 0 && descant_pitch_is_sung(&frame->pitches[0]))
        rehearsal->peak_singing_db = MAX(rehearsal->peak_singing_db, frame->peak_db);
    return frame->peak_db < rehearsal->peak_singing_db - range_db;
}

static void on_result(void *data, const DescantStageResult *result)
{
    if (result->stage != DESCANT_STAGE_ENSEMBLE)
        return;
    DescantRehearsal *rehearsal = data;
    const DescantEnsembleFrame *input_frame = result->value;
    if (rehearsal->options.frame_func)
        rehearsal->options.frame_func(rehearsal->options.data, input_frame);

    DescantEnsembleFrame frame = is_background(rehearsal, input_frame)
                                     ? (DescantEnsembleFrame){.index = input_frame->index}
                                     : *input_frame;
    for (size_t i = 0; i < frame.count; i++)
        frame.pitches[i].midi -= rehearsal->a4_semitones;
    descant_run_through_tracker_add_frame(rehearsal->run_through_tracker, &frame);
    track_chord(rehearsal, &frame);
    DescantBlend blend;
    if (descant_unison_tracker_add_frame(&rehearsal->unison, &frame, &blend))
        g_array_append_val(rehearsal->summary->blends, blend);
}

DescantRehearsal *descant_rehearsal_new(const DescantRehearsalOptions *options)
{
    g_return_val_if_fail(options != nullptr, nullptr);
    DescantRehearsal *rehearsal = g_new0(DescantRehearsal, 1);
    rehearsal->options = *options;
    descant_rehearsal_set_a4(rehearsal, options->a4_hz > 0 ? options->a4_hz : DESCANT_STANDARD_A4_HZ);
    rehearsal->run_through_tracker = descant_run_through_tracker_new();
    rehearsal->peak_singing_db = DESCANT_SILENCE_DB;
    rehearsal->summary = g_new(DescantRehearsalSummary, 1);
    *rehearsal->summary = (DescantRehearsalSummary){
        .run_throughs =
            g_array_ref(descant_run_through_tracker_get_run_throughs(rehearsal->run_through_tracker)),
        .chords = g_array_new(FALSE, FALSE, sizeof(DescantChord)),
        .blends = g_array_new(FALSE, FALSE, sizeof(DescantBlend)),
        .markers = g_array_new(FALSE, FALSE, sizeof(double)),
    };
    return rehearsal;
}

void descant_rehearsal_free(DescantRehearsal *rehearsal)
{
    descant_run_through_tracker_free(rehearsal->run_through_tracker);
    g_clear_pointer(&rehearsal->summary, descant_rehearsal_summary_free);
    g_free(rehearsal);
}

DescantSink descant_rehearsal_get_sink(DescantRehearsal *rehearsal)
{
    return (DescantSink){.on_result = on_result, .data = rehearsal};
}

void descant_rehearsal_set_a4(DescantRehearsal *rehearsal, double a4_hz)
{
    g_return_if_fail(rehearsal != nullptr);
    rehearsal->a4_semitones = (float)(descant_hz_to_midi(a4_hz) - 69);
}

void descant_rehearsal_restart(DescantRehearsal *rehearsal, bool reference_pitch_given)
{
    g_return_if_fail(rehearsal != nullptr);
    descant_run_through_tracker_restart(rehearsal->run_through_tracker, reference_pitch_given);
}

DescantRehearsalSummary *descant_rehearsal_get_summary(const DescantRehearsal *rehearsal)
{
    g_return_val_if_fail(rehearsal != nullptr, nullptr);
    return rehearsal->summary;
}

typedef struct {
    DescantAnalyzer *analyzer;
    double length_s;
    const DescantProgress *progress;
    GCancellable *cancellable;
} PushContext;

static bool push_block(void *data, const float *samples, size_t count)
{
    const PushContext *context = data;
    descant_analyzer_push(context->analyzer, samples, count);
    if (context->length_s > 0)
        descant_progress_report(
            context->progress, _("Listening to the rehearsal"),
            MIN(descant_analyzer_get_duration_s(context->analyzer) / context->length_s, 1));
    return !g_cancellable_is_cancelled(context->cancellable);
}

DescantRehearsalSummary *descant_summarize_rehearsal(DescantSource *source,
                                                     const DescantRehearsalOptions *options,
                                                     const DescantProgress *progress,
                                                     GCancellable *cancellable)
{
    g_return_val_if_fail(source != nullptr, nullptr);
    g_autoptr(DescantRehearsal) rehearsal = descant_rehearsal_new(options);
    g_autoptr(DescantAnalyzer) analyzer =
        descant_analyzer_new(&(DescantAnalyzerOptions){.stages = DESCANT_STAGE_ENSEMBLE,
                                                       .thread_count = options->thread_count,
                                                       .sink = descant_rehearsal_get_sink(rehearsal)});
    descant_source_foreach_block(source, push_block,
                                 &(PushContext){analyzer, source->length_s, progress, cancellable});
    descant_analyzer_finish(analyzer);
    rehearsal->summary->duration_s = descant_analyzer_get_duration_s(analyzer);
    return g_steal_pointer(&rehearsal->summary);
}
