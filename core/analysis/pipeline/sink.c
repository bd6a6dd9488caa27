#include "analysis/pipeline/sink.h"

void descant_sink_dispatch_result(const DescantSink *sink, const DescantStageResult *result)
{
    g_return_if_fail(sink != nullptr && result != nullptr);
    if (sink->on_result)
        sink->on_result(sink->data, result);
    if (result->stage == DESCANT_STAGE_FRAMES && sink->on_frame)
        sink->on_frame(sink->data, result->value);
    else if (result->stage == DESCANT_STAGE_GATE && sink->on_gated_frame)
        sink->on_gated_frame(sink->data, result->value);
    else if (result->stage == DESCANT_STAGE_SPECTRUM && sink->on_spectrum)
        sink->on_spectrum(sink->data, result->value);
    else if (result->stage & (DESCANT_STAGE_SCALE | DESCANT_STAGE_PREDICTIONS) && sink->on_prediction)
        sink->on_prediction(sink->data, result->value);
    else if (result->stage == DESCANT_STAGE_NOTES && sink->on_note)
        sink->on_note(sink->data, result->value);
}
