/* Sets the voice metrics of each frame. */
#include "analysis/pipeline/stage.h"
#include "analysis/voice/voice_meter.h"

static void *create_state(DescantStageContext *context)
{
    return descant_voice_meter_new(context->buffer);
}

static void free_state(void *state)
{
    descant_voice_meter_free(state);
}

static void process_range(void *state, [[maybe_unused]] DescantStageContext *context, DescantFrameRange range)
{
    descant_voice_meter_process_range(state, range);
}

const DescantStage descant_metrics_stage = {
    .name = "metrics",
    .inputs = DESCANT_STAGE_PITCH,
    .create_state = create_state,
    .free_state = free_state,
    .process_range = process_range,
};
