/* Emits each DescantSungNote when it ends. */
#include "analysis/pipeline/stage.h"
#include "analysis/voice/note_segmenter.h"

static void *create_state(DescantStageContext *context)
{
    return descant_note_segmenter_new(context->buffer);
}

static void free_state(void *state)
{
    descant_note_segmenter_free(state);
}

static void offset_note(void *value, gint64 offset_frames)
{
    DescantSungNote *note = value;
    note->start_s += descant_frame_index_to_seconds(offset_frames);
    note->end_s += descant_frame_index_to_seconds(offset_frames);
}

static void emit_note(void *context, const DescantSungNote *note)
{
    ((DescantStageContext *)context)->emit_result(context, note);
}

static void flush_results(void *state, DescantStageContext *context)
{
    descant_note_segmenter_flush(state, emit_note, context);
}

static void process_range(void *state, DescantStageContext *context, DescantFrameRange range)
{
    range = descant_delay_frame_range(range, 0, context->end_frame);
    if (range.count > 0)
        descant_note_segmenter_process_range(state, range, emit_note, context);
}

const DescantStage descant_notes_stage = {
    .name = "notes",
    .inputs = DESCANT_STAGE_GATE | DESCANT_STAGE_METRICS,
    .result_size = sizeof(DescantSungNote),
    .offset_result = offset_note,
    .create_state = create_state,
    .free_state = free_state,
    .process_range = process_range,
    .flush_results = flush_results,
};
