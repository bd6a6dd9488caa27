/* Emits the singer, gender and user-model DescantPrediction for each classifier frame. The scale stage is an
 * input so that one flag enables every kind of prediction. */
#include "analysis/bayes/predictor.h"
#include "analysis/pipeline/stage_results.h"

static void *create_state(DescantStageContext *context)
{
    return descant_predictor_new(context->buffer, context->user_model);
}

static void free_state(void *state)
{
    descant_predictor_free(state);
}

static void process_range(void *state, DescantStageContext *context, DescantFrameRange range)
{
    range = descant_delay_frame_range(range, 0, context->end_frame);
    if (range.count > 0)
        descant_predictor_predict_voice(state, range, descant_emit_prediction, context);
}

const DescantStage descant_predictions_stage = {
    .name = "predictions",
    .inputs = DESCANT_STAGE_GATE | DESCANT_STAGE_METRICS | DESCANT_STAGE_SCALE,
    .result_size = sizeof(DescantPrediction),
    .offset_result = descant_offset_prediction,
    .create_state = create_state,
    .free_state = free_state,
    .process_range = process_range,
};
