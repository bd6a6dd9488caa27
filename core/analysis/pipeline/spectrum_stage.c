/* Emits a DescantSpectrum every DESCANT_SPECTRUM_STEP_FRAMES. */
#include "analysis/pipeline/stage.h"
#include "analysis/voice/spectrum.h"

static void *create_state([[maybe_unused]] DescantStageContext *context)
{
    return descant_spectrometer_new();
}

static void free_state(void *state)
{
    descant_spectrometer_free(state);
}

static void offset_spectrum(void *spectrum, gint64 offset_frames)
{
    ((DescantSpectrum *)spectrum)->time_s += descant_frame_index_to_seconds(offset_frames);
}

static void process_range(void *state, DescantStageContext *context, DescantFrameRange range)
{
    range = descant_delay_frame_range(range, 0, context->end_frame);
    for (gint64 index = range.first; index < range.first + (gint64)range.count; index++) {
        if (index % DESCANT_SPECTRUM_STEP_FRAMES != 0)
            continue;
        DescantSpectrum spectrum;
        descant_spectrometer_measure_spectrum(state, context->buffer, index, &spectrum);
        context->emit_result(context, &spectrum);
    }
}

const DescantStage descant_spectrum_stage = {
    .name = "spectrum",
    .result_size = sizeof(DescantSpectrum),
    .offset_result = offset_spectrum,
    .create_state = create_state,
    .free_state = free_state,
    .process_range = process_range,
};
