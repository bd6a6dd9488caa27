#include "analysis/ensemble/ensemble_tracker.h"
#include "engine/queued_analyzer.h"
#include "tests/support/support.h"

/* A stage defined outside the product. For each window of gated frames it emits the number of sung
 * frames, and after the last window the number of notes. */
constexpr int WINDOW_FRAMES = 50;
constexpr int LATENCY_FRAMES = WINDOW_FRAMES - 1;

typedef struct {
    gint64 first_frame;
    gint64 count; /* a window's is multiplied by the stage's config, if any */
} WindowResult;

typedef struct {
    gint64 sung_count, note_count;
} WindowState;

static DescantStages window_stage_flag;

static void offset_window(void *result, gint64 offset_frames)
{
    ((WindowResult *)result)->first_frame += offset_frames;
}

static void *create_window_state([[maybe_unused]] DescantStageContext *context)
{
    return g_new0(WindowState, 1);
}

static void count_note(void *state, [[maybe_unused]] DescantStageContext *context,
                       const DescantStageResult *result)
{
    g_assert_cmpuint(result->stage, ==, DESCANT_STAGE_NOTES);
    ((WindowState *)state)->note_count++;
}

static void count_sung_frames(void *data, DescantStageContext *context, DescantFrameRange range)
{
    WindowState *state = data;
    const int weight = context->config ? *(const int *)context->config : 1;
    for (gint64 index = range.first; index < range.first + (gint64)range.count; index++) {
        state->sung_count += descant_analysis_buffer_get_frame(context->buffer, index)->sung;
        if (index % WINDOW_FRAMES == LATENCY_FRAMES) {
            context->emit_result(context,
                                 &(WindowResult){index - LATENCY_FRAMES, weight * state->sung_count});
            state->sung_count = 0;
        }
    }
}

static void emit_note_count(void *state, DescantStageContext *context)
{
    context->emit_result(context, &(WindowResult){context->end_frame, ((WindowState *)state)->note_count});
}

static const DescantStage window_stage = {
    .name = "window",
    .inputs = DESCANT_STAGE_NOTES,
    .latency_frames = LATENCY_FRAMES,
    .result_size = sizeof(WindowResult),
    .offset_result = offset_window,
    .create_state = create_window_state,
    .free_state = g_free,
    .consume_result = count_note,
    .process_range = count_sung_frames,
    .flush_results = emit_note_count,
};

typedef struct {
    WindowResult windows[32];
    size_t window_count, frame_count, ensemble_frame_count, result_count;
    DescantOverflow overflow;
} Collector;

static void collect_result(void *data, const DescantStageResult *result)
{
    Collector *collector = data;
    collector->result_count++;
    collector->frame_count += result->stage == DESCANT_STAGE_GATE;
    if (result->stage == DESCANT_STAGE_ENSEMBLE)
        g_assert_cmpint(((const DescantEnsembleFrame *)result->value)->index, ==,
                        collector->ensemble_frame_count++);
    if (result->stage == window_stage_flag) {
        g_assert_cmpuint(collector->window_count, <, G_N_ELEMENTS(collector->windows));
        collector->windows[collector->window_count++] = *(const WindowResult *)result->value;
    }
}

static void collect_overflow(void *collector, const DescantOverflow *overflow)
{
    ((Collector *)collector)->overflow = *overflow;
}

static DescantSink get_sink(Collector *collector)
{
    return (DescantSink){.on_result = collect_result, .on_overflow = collect_overflow, .data = collector};
}

/* 401 frames, so that the last of the 9 windows needs the stage's whole latency. */
static GArray *synthesize_two_notes(void)
{
    const DescantMelodyNote notes[] = {{55, 1.5f}, {0, 1}, {59, 1.6f}};
    DescantVoice voice = descant_voice_get_default(200);
    voice.vibrato_cents = 40;
    return g_array_set_size(descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), 1),
                            401 * DESCANT_HOP_SAMPLES);
}

static Collector analyze_in_blocks(const GArray *samples, DescantAnalyzerOptions options, size_t block_size)
{
    Collector collector = {};
    options.sink = get_sink(&collector);
    g_autoptr(DescantAnalyzer) analyzer = descant_analyzer_new(&options);
    for (size_t offset = 0; offset < samples->len; offset += block_size)
        descant_analyzer_push(analyzer, descant_samples_get_data(samples) + offset,
                              MIN(block_size, samples->len - offset));
    descant_analyzer_finish(analyzer);
    return collector;
}

static void test_registered_stage_runs_directly(void)
{
    g_autoptr(GArray) samples = synthesize_two_notes();
    const Collector expected = analyze_in_blocks(
        samples, (DescantAnalyzerOptions){.stages = window_stage_flag, .thread_count = 1}, 331);
    g_assert_cmpuint(expected.frame_count, ==, 401);
    g_assert_cmpuint(expected.window_count, ==, 9 + 1);
    g_assert_cmpint(expected.windows[1].first_frame, ==, WINDOW_FRAMES);
    g_assert_cmpint(expected.windows[1].count, ==, WINDOW_FRAMES);
    g_assert_cmpint(expected.windows[3].count, <, WINDOW_FRAMES / 2);
    g_assert_cmpint(expected.windows[9].count, ==, 2);

    /* An unrelated stage with a longer latency must not change the results either. */
    const Collector actual = analyze_in_blocks(
        samples,
        (DescantAnalyzerOptions){.stages = window_stage_flag | DESCANT_STAGE_ENSEMBLE, .thread_count = 3},
        samples->len);
    g_assert_cmpmem(actual.windows, sizeof actual.windows, expected.windows, sizeof expected.windows);
}

static void test_stage_receives_config(void)
{
    g_autoptr(GArray) samples = synthesize_two_notes();
    const DescantStageConfig config = {window_stage_flag, &(int){3}};
    const Collector collector = analyze_in_blocks(
        samples, (DescantAnalyzerOptions){.stages = window_stage_flag, .configs = &config, .config_count = 1},
        samples->len);
    g_assert_cmpint(collector.windows[1].count, ==, 3 * WINDOW_FRAMES);
}

static void test_registered_stage_runs_queued(void)
{
    g_autoptr(GArray) samples = synthesize_two_notes();
    const Collector expected =
        analyze_in_blocks(samples, (DescantAnalyzerOptions){.stages = window_stage_flag}, samples->len);
    g_autoptr(DescantQueuedAnalyzer) analyzer = descant_queued_analyzer_new();
    for (gint64 pass = 0; pass < 2; pass++) {
        descant_queued_analyzer_push(analyzer, descant_samples_get_data(samples), samples->len,
                                     DESCANT_TUNING_DEFAULT);
        descant_queued_analyzer_restart(analyzer);
        Collector actual = {};
        const DescantSink sink = get_sink(&actual);
        descant_queued_analyzer_poll(analyzer, &sink);
        g_assert_cmpuint(actual.overflow.result_count, ==, 0);
        g_assert_cmpuint(actual.ensemble_frame_count, ==, 0);
        g_assert_cmpuint(actual.window_count, ==, expected.window_count);
        for (size_t i = 0; i < expected.window_count; i++) {
            g_assert_cmpint(actual.windows[i].first_frame, ==, expected.windows[i].first_frame + 401 * pass);
            g_assert_cmpint(actual.windows[i].count, ==, expected.windows[i].count);
        }
    }
}

static void test_ensemble_stage_covers_input(void)
{
    for (size_t frame_count = 100; frame_count <= 104; frame_count++) {
        g_autoptr(GArray) samples = descant_samples_new(frame_count * DESCANT_HOP_SAMPLES);
        const Collector collector =
            analyze_in_blocks(samples, (DescantAnalyzerOptions){.stages = DESCANT_STAGE_ENSEMBLE}, 1000);
        g_assert_cmpuint(collector.ensemble_frame_count, ==, frame_count == 100 ? 25 : 26);
    }
}

static void test_overflow_is_reported_with_length(void)
{
    constexpr size_t block_count = 3000;
    g_autoptr(DescantQueuedAnalyzer) analyzer = descant_queued_analyzer_new();
    descant_queued_analyzer_set_stages(analyzer, DESCANT_STAGE_SPECTRUM, nullptr, 0);
    static const float block[DESCANT_SPECTRUM_STEP_FRAMES * DESCANT_HOP_SAMPLES];
    const double block_s = descant_samples_to_seconds(G_N_ELEMENTS(block));
    for (size_t i = 0; i < block_count; i++)
        descant_queued_analyzer_push(analyzer, block, G_N_ELEMENTS(block), DESCANT_TUNING_DEFAULT);

    Collector collector = {};
    const DescantSink sink = get_sink(&collector);
    descant_queued_analyzer_poll(analyzer, &sink);
    /* Each block completes one spectrum, except the two within the initial lookahead. */
    g_assert_cmpuint(collector.overflow.result_count, >, 0);
    g_assert_cmpuint(collector.result_count + collector.overflow.result_count, ==, block_count - 2);
    g_assert_cmpfloat_with_epsilon(collector.overflow.duration_s,
                                   block_s * (double)collector.overflow.result_count, 1e-9);

    collector = (Collector){};
    descant_queued_analyzer_push(analyzer, block, G_N_ELEMENTS(block), DESCANT_TUNING_DEFAULT);
    descant_queued_analyzer_poll(analyzer, &sink);
    g_assert_cmpuint(collector.result_count, ==, 1);
    g_assert_cmpuint(collector.overflow.result_count, ==, 0);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    window_stage_flag = descant_register_stage(&window_stage);
    g_test_add_func("/stages/direct", test_registered_stage_runs_directly);
    g_test_add_func("/stages/config", test_stage_receives_config);
    g_test_add_func("/stages/queued", test_registered_stage_runs_queued);
    g_test_add_func("/stages/ensemble-length", test_ensemble_stage_covers_input);
    g_test_add_func("/stages/overflow", test_overflow_is_reported_with_length);
    return g_test_run();
}
