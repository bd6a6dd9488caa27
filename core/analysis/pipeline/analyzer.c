#include "analysis/pipeline/analyzer.h"

#include "base/parallel.h"
#include "dsp/samples.h"
#include "dsp/vector.h"

/* Long batches amortize thread creation; a single thread is faster with batches that fit in its cache. */
constexpr int THREADED_BATCH_FRAMES = 1000;
constexpr int SINGLE_BATCH_FRAMES = 100;

typedef struct {
    DescantStageContext context; /* first, so that emit_result() can cast it */
    DescantAnalyzer *analyzer;
    const DescantStage *stage;
    DescantStages flag;
    void *state;
    /* Both are relative to the buffer's newest frame. */
    int input_delay_frames;
    int padding_frames; /* the delay of the last output that depends on this stage */
} StageInstance;

struct DescantAnalyzer {
    DescantAnalyzerOptions options;
    DescantAnalysisBuffer *buffer;
    StageInstance instances[DESCANT_MAX_STAGES]; /* in execution order */
    guint instance_count;
    size_t sample_count;
    gint64 end_frame; /* frames from this index on are padding */
};

static DescantStages add_input_stages(DescantStages stages)
{
    for (guint index = descant_get_stage_count(); index-- > 0;)
        if (stages & 1u << index)
            stages |= descant_get_stage(index)->inputs;
    return stages;
}

static void emit_result(DescantStageContext *context, const void *value)
{
    StageInstance *producer = (StageInstance *)context;
    DescantAnalyzer *analyzer = producer->analyzer;
    const DescantStageResult result = {producer->flag, value};
    for (StageInstance *consumer = producer + 1; consumer < analyzer->instances + analyzer->instance_count;
         consumer++)
        if (consumer->stage->consume_result && consumer->stage->inputs & producer->flag)
            consumer->stage->consume_result(consumer->state, &consumer->context, &result);
    descant_sink_dispatch_result(&analyzer->options.sink, &result);
}

static int get_output_delay_frames(const StageInstance *instance)
{
    return instance->input_delay_frames + instance->stage->latency_frames;
}

static void add_instance(DescantAnalyzer *analyzer, guint stage_index)
{
    const DescantAnalyzerOptions *options = &analyzer->options;
    const DescantStage *stage = descant_get_stage(stage_index);
    g_assert(stage->inputs >> stage_index == 0 && stage->latency_frames >= 0);
    g_assert((stage->result_size > 0) == (stage->offset_result != nullptr));
    StageInstance *instance = &analyzer->instances[analyzer->instance_count++];
    *instance = (StageInstance){
        .context = {.buffer = analyzer->buffer,
                    .tuning = options->tuning.a4_hz > 0 ? options->tuning : DESCANT_TUNING_DEFAULT,
                    .user_model = options->user_model,
                    .end_frame = G_MAXINT64,
                    .emit_result = emit_result},
        .analyzer = analyzer,
        .stage = stage,
        .flag = 1u << stage_index,
    };
    for (size_t i = 0; i < options->config_count; i++)
        if (options->configs[i].stage == instance->flag)
            instance->context.config = options->configs[i].value;

    for (const StageInstance *input = analyzer->instances; input < instance; input++)
        if (stage->inputs & input->flag)
            instance->input_delay_frames = MAX(instance->input_delay_frames, get_output_delay_frames(input));
    g_assert(instance->input_delay_frames < DESCANT_HISTORY_FRAMES);
    const DescantStages dependencies = add_input_stages(instance->flag);
    for (StageInstance *dependency = analyzer->instances; dependency <= instance; dependency++)
        if (dependencies & dependency->flag)
            dependency->padding_frames = MAX(dependency->padding_frames, get_output_delay_frames(instance));

    if (stage->create_state)
        instance->state = stage->create_state(&instance->context);
}

DescantAnalyzer *descant_analyzer_new(const DescantAnalyzerOptions *options)
{
    g_return_val_if_fail(options != nullptr && options->thread_count <= DESCANT_MAX_THREADS, nullptr);
    const DescantStages stages =
        add_input_stages(options->stages | (options->sink.on_frame ? DESCANT_STAGE_FRAMES : 0));
    const guint thread_count = options->thread_count ? options->thread_count : descant_get_thread_count();
    DescantAnalyzer *analyzer = g_new0(DescantAnalyzer, 1);
    analyzer->options = *options;
    analyzer->buffer = descant_analysis_buffer_new(
        thread_count > 1 ? THREADED_BATCH_FRAMES : SINGLE_BATCH_FRAMES, thread_count);
    analyzer->end_frame = G_MAXINT64;
    for (guint index = 0; index < descant_get_stage_count(); index++)
        if (stages & 1u << index)
            add_instance(analyzer, index);
    return analyzer;
}

void descant_analyzer_free(DescantAnalyzer *analyzer)
{
    for (guint i = 0; i < analyzer->instance_count; i++)
        if (analyzer->instances[i].stage->free_state)
            analyzer->instances[i].stage->free_state(analyzer->instances[i].state);
    descant_analysis_buffer_free(analyzer->buffer);
    g_free(analyzer);
}

struct DescantPreload {
    DescantStages stages;
    GThread *thread;
};

/* Creating an analyzer loads the models and fills FFTW's plan cache; later analyzers reuse both. */
static void *run_preload_thread(void *data)
{
    const DescantPreload *preload = data;
    descant_analyzer_free(
        descant_analyzer_new(&(DescantAnalyzerOptions){.stages = preload->stages, .thread_count = 1}));
    return nullptr;
}

DescantPreload *descant_preload_start(DescantStages stages)
{
    DescantPreload *preload = g_new(DescantPreload, 1);
    preload->stages = stages;
    preload->thread = g_thread_new("preload", run_preload_thread, preload);
    return preload;
}

void descant_preload_free(DescantPreload *preload)
{
    g_thread_join(preload->thread);
    g_free(preload);
}

void descant_analyzer_set_tuning(DescantAnalyzer *analyzer, DescantTuning tuning)
{
    g_return_if_fail(analyzer != nullptr);
    for (guint i = 0; i < analyzer->instance_count; i++)
        analyzer->instances[i].context.tuning = tuning;
}

double descant_analyzer_get_duration_s(const DescantAnalyzer *analyzer)
{
    g_return_val_if_fail(analyzer != nullptr, 0);
    return descant_samples_to_seconds(analyzer->sample_count);
}

static void run_stages(DescantAnalyzer *analyzer, DescantFrameRange range)
{
    DescantFrameRange gated_frames = {};
    for (guint i = 0; i < analyzer->instance_count; i++) {
        StageInstance *instance = &analyzer->instances[i];
        const gint64 end_frame =
            analyzer->end_frame == G_MAXINT64
                ? G_MAXINT64
                : analyzer->end_frame + instance->padding_frames - instance->input_delay_frames;
        const DescantFrameRange input_range =
            descant_delay_frame_range(range, instance->input_delay_frames, end_frame);
        if (input_range.count > 0 && instance->stage->process_range)
            instance->stage->process_range(instance->state, &instance->context, input_range);
        if (instance->flag == DESCANT_STAGE_GATE)
            gated_frames =
                descant_delay_frame_range(range, get_output_delay_frames(instance), analyzer->end_frame);
    }
    if (analyzer->options.extra_stage)
        analyzer->options.extra_stage(analyzer->options.sink.data, analyzer->buffer,
                                      descant_delay_frame_range(range, 0, analyzer->end_frame), gated_frames);
}

/* @samples: (nullable): nullptr is silence. */
static void process_samples(DescantAnalyzer *analyzer, const float *samples, size_t count)
{
    const unsigned saved_fp_mode = descant_flush_denormals();
    for (size_t processed_count = 0; processed_count < count;) {
        processed_count += descant_analysis_buffer_append(
            analyzer->buffer, samples ? samples + processed_count : nullptr, count - processed_count);
        const DescantFrameRange range = descant_analysis_buffer_advance(analyzer->buffer);
        if (range.count > 0)
            run_stages(analyzer, range);
    }
    descant_restore_denormals(saved_fp_mode);
}

void descant_analyzer_push(DescantAnalyzer *analyzer, const float *samples, size_t count)
{
    g_return_if_fail(analyzer != nullptr);
    analyzer->sample_count += count;
    process_samples(analyzer, samples, count);
}

void descant_analyzer_finish(DescantAnalyzer *analyzer)
{
    g_return_if_fail(analyzer != nullptr);
    analyzer->end_frame = (gint64)((analyzer->sample_count + DESCANT_HOP_SAMPLES - 1) / DESCANT_HOP_SAMPLES);
    int padding_frames = 0;
    for (guint i = 0; i < analyzer->instance_count; i++) {
        analyzer->instances[i].context.end_frame = analyzer->end_frame;
        padding_frames = MAX(padding_frames, analyzer->instances[i].padding_frames);
    }
    process_samples(analyzer, nullptr,
                    (size_t)(DESCANT_LOOKAHEAD_FRAMES + padding_frames) * DESCANT_HOP_SAMPLES);
    for (guint i = 0; i < analyzer->instance_count; i++) {
        StageInstance *instance = &analyzer->instances[i];
        if (instance->stage->flush_results)
            instance->stage->flush_results(instance->state, &instance->context);
    }
}

void descant_analyze_samples(const GArray *samples, const DescantAnalyzerOptions *options)
{
    g_return_if_fail(samples != nullptr);
    g_autoptr(DescantAnalyzer) analyzer = descant_analyzer_new(options);
    descant_analyzer_push(analyzer, descant_samples_get_data(samples), samples->len);
    descant_analyzer_finish(analyzer);
}

typedef struct {
    DescantAnalyzer *analyzer;
    GCancellable *cancellable;
} PushContext;

static bool push_block(void *data, const float *samples, size_t count)
{
    const PushContext *context = data;
    descant_analyzer_push(context->analyzer, samples, count);
    return !g_cancellable_is_cancelled(context->cancellable);
}

double descant_analyze_source(DescantSource *source, const DescantAnalyzerOptions *options,
                              GCancellable *cancellable)
{
    g_autoptr(DescantAnalyzer) analyzer = descant_analyzer_new(options);
    descant_source_foreach_block(source, push_block, &(PushContext){analyzer, cancellable});
    descant_analyzer_finish(analyzer);
    return descant_analyzer_get_duration_s(analyzer);
}
