/* Emits each DescantAnalysisFrame without delay, with the fields that the preceding stages have set. */
#include "analysis/pipeline/stage_results.h"

static void process_range([[maybe_unused]] void *state, DescantStageContext *context, DescantFrameRange range)
{
    descant_emit_frames(context, range, 0);
}

const DescantStage descant_frames_stage = {
    .name = "frames",
    .result_size = sizeof(DescantAnalysisFrame),
    .offset_result = descant_offset_frame,
    .process_range = process_range,
};
