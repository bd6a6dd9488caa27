#include "engine/file_analysis.h"

#include <glib/gi18n-lib.h>

#include "audio/decoder.h"
#include "engine/rehearsal.h"

typedef struct {
    double length_s;
    DescantFileProgressFunc progress_func;
    void *data;
    DescantAnalyzer *analyzer;
    /* Each is nullptr unless its product is selected. */
    DescantSongMapper *mapper;
    DescantRehearsal *rehearsal;
    DescantPerformanceBuilder *performance_builder;
} Pass;

static void on_result(void *data, const DescantStageResult *result)
{
    const Pass *pass = data;
    if (pass->rehearsal) {
        const DescantSink sink = descant_rehearsal_get_sink(pass->rehearsal);
        descant_sink_dispatch_result(&sink, result);
    }
    if (pass->performance_builder)
        descant_performance_builder_add_result(pass->performance_builder, result);
}

static bool process_block(void *data, const float *samples, size_t count)
{
    const Pass *pass = data;
    if (pass->mapper)
        descant_song_mapper_push(pass->mapper, samples, count);
    if (pass->performance_builder)
        descant_performance_builder_add_samples(pass->performance_builder, samples, count);
    descant_analyzer_push(pass->analyzer, samples, count);
    const double fraction =
        pass->length_s > 0 ? MIN(descant_analyzer_get_duration_s(pass->analyzer) / pass->length_s, 1) : 0;
    return pass->progress_func(pass->data, fraction, pass->mapper);
}

static void finish_pass(const Pass *pass, const char *path, const char *warning, DescantFileResults *results)
{
    descant_analyzer_finish(pass->analyzer);
    const double duration_s = descant_analyzer_get_duration_s(pass->analyzer);
    *results = (DescantFileResults){.decoder_warning = g_strdup(warning)};
    if (pass->mapper) {
        descant_song_mapper_finish(pass->mapper);
        results->values[DESCANT_PRODUCT_SONG_MAP] = descant_song_mapper_dup_map(pass->mapper);
    }
    if (pass->rehearsal) {
        DescantRehearsalSummary *summary = descant_rehearsal_get_summary(pass->rehearsal);
        summary->duration_s = duration_s;
        results->values[DESCANT_PRODUCT_REHEARSAL] = descant_rehearsal_summary_copy(summary);
    }
    if (pass->performance_builder)
        results->values[DESCANT_PRODUCT_PERFORMANCE] =
            descant_performance_builder_finish(pass->performance_builder, path, duration_s, warning);
}

bool descant_analyze_file(const char *path, const bool selected[DESCANT_PRODUCT_COUNT],
                          const DescantAnalysisOptions *options, DescantFileProgressFunc progress_func,
                          void *data, DescantFileResults *results, GError **error)
{
    g_return_val_if_fail(path != nullptr && options != nullptr, false);
    g_return_val_if_fail(progress_func != nullptr && results != nullptr, false);
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, error);
    if (!decoder)
        return false;

    g_autoptr(DescantSongModel) song_model =
        selected[DESCANT_PRODUCT_SONG_MAP] ? descant_song_model_load_builtin() : nullptr;
    g_autoptr(DescantSongMapper) mapper =
        song_model ? descant_song_mapper_new(song_model, DESCANT_SONG_METHOD_NETWORK) : nullptr;
    g_autoptr(DescantRehearsal) rehearsal =
        selected[DESCANT_PRODUCT_REHEARSAL]
            ? descant_rehearsal_new(&(DescantRehearsalOptions){.a4_hz = options->tuning.a4_hz})
            : nullptr;
    g_autoptr(DescantPerformanceBuilder) builder =
        selected[DESCANT_PRODUCT_PERFORMANCE] ? descant_performance_builder_new() : nullptr;
    Pass pass = {decoder->length_s, progress_func, data, nullptr, mapper, rehearsal, builder};
    g_autoptr(DescantAnalyzer) analyzer = descant_analyzer_new(&(DescantAnalyzerOptions){
        .stages = (rehearsal ? DESCANT_STAGE_ENSEMBLE : 0) | (builder ? DESCANT_PERFORMANCE_STAGES : 0),
        .thread_count = options->thread_count,
        .tuning = options->tuning,
        .user_model = options->user_model,
        .sink = {.on_result = on_result, .data = &pass},
    });
    pass.analyzer = analyzer;

    if (!descant_source_foreach_block(decoder, process_block, &pass)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "the file analysis was canceled");
        return false;
    }
    finish_pass(&pass, path, descant_decoder_get_warning(decoder), results);
    return true;
}

static bool report_progress(void *data, double fraction, [[maybe_unused]] const DescantSongMapper *mapper)
{
    const DescantAnalysisOptions *options = data;
    if (fraction > 0)
        descant_progress_report(options->progress, _("Analysing"), fraction);
    return !g_cancellable_is_cancelled(options->cancellable);
}

DescantPerformance *descant_performance_load(const char *path, const char *title,
                                             const DescantAnalysisOptions *options, GError **error)
{
    const bool selected[DESCANT_PRODUCT_COUNT] = {[DESCANT_PRODUCT_PERFORMANCE] = true};
    DescantFileResults results;
    if (!descant_analyze_file(path, selected, options, report_progress, (void *)options, &results, error))
        return nullptr;
    g_free(results.decoder_warning);
    g_autoptr(DescantPerformance) performance = results.values[DESCANT_PRODUCT_PERFORMANCE];
    return descant_performance_new_alias(performance, path, title);
}
