/* Sets the pitch fields of each frame. */
#include "analysis/pipeline/stage.h"
#include "analysis/pitch/pitch_tracker.h"

static void *create_state(DescantStageContext *context)
{
    return descant_pitch_tracker_new(context->buffer);
}

static void free_state(void *state)
{
    descant_pitch_tracker_free(state);
}

static void process_range(void *state, [[maybe_unused]] DescantStageContext *context, DescantFrameRange range)
{
    descant_pitch_tracker_process_range(state, range);
}

const DescantStage descant_pitch_stage = {
    .name = "pitch",
    .create_state = create_state,
    .free_state = free_state,
    .process_range = process_range,
};
