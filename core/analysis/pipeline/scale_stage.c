/* Emits a DescantPrediction of the scale degree for each classifier frame, without the gate's delay. */
#include "analysis/bayes/predictor.h"
#include "analysis/pipeline/stage_results.h"

static void *create_state(DescantStageContext *context)
{
    return descant_predictor_new(context->buffer, nullptr);
}

static void free_state(void *state)
{
    descant_predictor_free(state);
}

static void process_range(void *state, DescantStageContext *context, DescantFrameRange range)
{
    range = descant_delay_frame_range(range, 0, context->end_frame);
    if (range.count > 0)
        descant_predictor_predict_scale(state, range, context->tuning, descant_emit_prediction, context);
}

const DescantStage descant_scale_stage = {
    .name = "scale",
    .inputs = DESCANT_STAGE_METRICS,
    .result_size = sizeof(DescantPrediction),
    .offset_result = descant_offset_prediction,
    .create_state = create_state,
    .free_state = free_state,
    .process_range = process_range,
};
