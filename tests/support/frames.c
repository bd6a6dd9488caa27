#include "tests/support/frames.h"

#include "dsp/samples.h"

static void collect_frame(void *frames, const DescantAnalysisFrame *frame)
{
    g_array_append_vals(frames, frame, 1);
}

GArray *test_analyze_frames_in_blocks(const GArray *samples, DescantStages stages, size_t block_size,
                                      guint thread_count)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(DescantAnalysisFrame));
    DescantAnalyzerOptions options = {.stages = stages, .thread_count = thread_count, .sink.data = frames};
    *(stages & DESCANT_STAGE_GATE ? &options.sink.on_gated_frame : &options.sink.on_frame) = collect_frame;
    g_autoptr(DescantAnalyzer) analyzer = descant_analyzer_new(&options);
    for (size_t offset = 0; offset < samples->len; offset += block_size)
        descant_analyzer_push(analyzer, descant_samples_get_data(samples) + offset,
                              MIN(block_size, samples->len - offset));
    descant_analyzer_finish(analyzer);
    return frames;
}

GArray *test_analyze_frames(const GArray *samples, DescantStages stages)
{
    return test_analyze_frames_in_blocks(samples, stages, samples->len, 1);
}
