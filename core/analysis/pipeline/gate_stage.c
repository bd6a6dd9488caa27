/* Sets `sung` in each DescantAnalysisFrame, and emits the frame. */
#include "analysis/detect/gate.h"
#include "analysis/pipeline/stage_results.h"

static void *create_state(DescantStageContext *context)
{
    return descant_gate_new(context->buffer);
}

static void free_state(void *state)
{
    descant_gate_free(state);
}

static void process_range(void *state, DescantStageContext *context, DescantFrameRange range)
{
    descant_gate_run(state, range);
    descant_emit_frames(context, range, DESCANT_GATE_DELAY_FRAMES);
}

const DescantStage descant_gate_stage = {
    .name = "gate",
    .inputs = DESCANT_STAGE_PITCH,
    .latency_frames = DESCANT_GATE_DELAY_FRAMES,
    .result_size = sizeof(DescantAnalysisFrame),
    .offset_result = descant_offset_frame,
    .create_state = create_state,
    .free_state = free_state,
    .process_range = process_range,
};
