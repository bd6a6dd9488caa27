/* Functions for the result types that several stages share. */
#pragma once

#include "analysis/pipeline/stage.h"

static inline void descant_offset_frame(void *frame, gint64 offset_frames)
{
    ((DescantAnalysisFrame *)frame)->index += offset_frames;
}

/* Emits the frames of @range, delayed by @delay_frames, excluding the padding. */
static inline void descant_emit_frames(DescantStageContext *context, DescantFrameRange range,
                                       gint64 delay_frames)
{
    range = descant_delay_frame_range(range, delay_frames, context->end_frame);
    for (gint64 index = range.first; index < range.first + (gint64)range.count; index++)
        context->emit_result(context, descant_analysis_buffer_get_frame(context->buffer, index));
}

static inline void descant_offset_prediction(void *prediction, gint64 offset_frames)
{
    ((DescantPrediction *)prediction)->time_s += descant_frame_index_to_seconds(offset_frames);
}

/* A DescantPredictionFunc. */
static inline void descant_emit_prediction(void *context, const DescantPrediction *prediction)
{
    ((DescantStageContext *)context)->emit_result(context, prediction);
}
