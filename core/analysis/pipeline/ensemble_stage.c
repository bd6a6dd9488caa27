/* Emits a DescantEnsembleFrame, with the simultaneous pitches of a choir, every DESCANT_ENSEMBLE_STEP_HOPS.
 */
#include "analysis/ensemble/ensemble_tracker.h"
#include "analysis/pipeline/stage.h"

static void emit_frame(void *data, const DescantEnsembleFrame *frame)
{
    DescantStageContext *context = data;
    if (frame->index * DESCANT_ENSEMBLE_STEP_HOPS < context->end_frame)
        context->emit_result(context, frame);
}

static void *create_state(DescantStageContext *context)
{
    return descant_ensemble_tracker_new(descant_analysis_buffer_get_thread_count(context->buffer), emit_frame,
                                        context);
}

static void free_state(void *state)
{
    descant_ensemble_tracker_free(state);
}

/* Rounds @offset_frames up to a multiple of DESCANT_ENSEMBLE_STEP_HOPS. */
static void offset_frame(void *frame, gint64 offset_frames)
{
    ((DescantEnsembleFrame *)frame)->index +=
        (offset_frames + DESCANT_ENSEMBLE_STEP_HOPS - 1) / DESCANT_ENSEMBLE_STEP_HOPS;
}

static void process_range(void *state, DescantStageContext *context, DescantFrameRange range)
{
    descant_ensemble_tracker_process_range(state, context->buffer, range);
}

const DescantStage descant_ensemble_stage = {
    .name = "ensemble",
    /* The spectrum's window exceeds the buffer's lookahead by one hop. */
    .latency_frames = DESCANT_ENSEMBLE_DELAY_FRAMES * DESCANT_ENSEMBLE_STEP_HOPS + 1,
    .on_demand = true,
    .result_size = sizeof(DescantEnsembleFrame),
    .offset_result = offset_frame,
    .create_state = create_state,
    .free_state = free_state,
    .process_range = process_range,
};
