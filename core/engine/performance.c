#include "engine/performance.h"

#include <stdatomic.h>

constexpr double LEAD_IN_S = 0.3;

struct DescantPerformanceBuilder {
    DescantPerformance *performance;
    DescantLoudnessMeter *loudness_meter;
};

DescantPerformanceBuilder *descant_performance_builder_new(void)
{
    DescantPerformance *performance = g_new(DescantPerformance, 1);
    *performance = (DescantPerformance){.analysis = descant_analysis_new(DESCANT_KEEP_SPECTRUM),
                                        .f0_hz = g_array_new(FALSE, FALSE, sizeof(float)),
                                        .ref_count = 1};
    DescantPerformanceBuilder *builder = g_new(DescantPerformanceBuilder, 1);
    *builder = (DescantPerformanceBuilder){performance, descant_loudness_meter_new()};
    return builder;
}

void descant_performance_builder_free(DescantPerformanceBuilder *builder)
{
    g_clear_pointer(&builder->performance, descant_performance_unref);
    descant_loudness_meter_free(builder->loudness_meter);
    g_free(builder);
}

void descant_performance_builder_add_samples(DescantPerformanceBuilder *builder, const float *samples,
                                             size_t count)
{
    g_return_if_fail(builder != nullptr && builder->performance != nullptr);
    descant_loudness_meter_push(builder->loudness_meter, samples, count);
}

void descant_performance_builder_add_result(DescantPerformanceBuilder *builder,
                                            const DescantStageResult *result)
{
    g_return_if_fail(builder != nullptr && builder->performance != nullptr && result != nullptr);
    const DescantSink sink = descant_analysis_get_sink(builder->performance->analysis);
    descant_sink_dispatch_result(&sink, result);
    if (result->stage == DESCANT_STAGE_GATE) {
        const DescantAnalysisFrame *frame = result->value;
        g_array_append_vals(builder->performance->f0_hz, &(float){frame->sung ? frame->f0_hz : 0}, 1);
    }
}

DescantPerformance *descant_performance_builder_finish(DescantPerformanceBuilder *builder, const char *path,
                                                       double duration_s, const char *decoder_warning)
{
    g_return_val_if_fail(builder != nullptr && builder->performance != nullptr && path != nullptr, nullptr);
    DescantPerformance *performance = g_steal_pointer(&builder->performance);
    DescantAnalysis *analysis = performance->analysis;
    analysis->duration_s = duration_s;
    analysis->decoder_warning = g_strdup(decoder_warning);
    performance->path = g_strdup(path);
    performance->title = g_filename_display_basename(path);
    performance->loudness = descant_loudness_meter_finish(builder->loudness_meter);
    if (analysis->notes->len > 0)
        performance->start_s = MAX(descant_analysis_get_note(analysis, 0)->start_s - LEAD_IN_S, 0);
    descant_analysis_get_spectrum(analysis, &performance->spectrum);
    return performance;
}

DescantPerformance *descant_performance_new_alias(DescantPerformance *performance, const char *path,
                                                  const char *title)
{
    g_return_val_if_fail(performance != nullptr && path != nullptr, nullptr);
    DescantPerformance *alias = g_new(DescantPerformance, 1);
    *alias = (DescantPerformance){.path = g_strdup(path),
                                  .title = title ? g_strdup(title) : g_filename_display_basename(path),
                                  .analysis = performance->analysis,
                                  .spectrum = performance->spectrum,
                                  .f0_hz = performance->f0_hz,
                                  .loudness = performance->loudness,
                                  .start_s = performance->start_s,
                                  .ref_count = 1,
                                  .data_owner = descant_performance_ref(performance)};
    return alias;
}

DescantPerformance *descant_performance_ref(DescantPerformance *performance)
{
    atomic_fetch_add(&performance->ref_count, 1);
    return performance;
}

void descant_performance_unref(DescantPerformance *performance)
{
    while (performance && atomic_fetch_sub(&performance->ref_count, 1) == 1) {
        DescantPerformance *data_owner = performance->data_owner;
        if (!data_owner) {
            g_array_unref(performance->f0_hz);
            descant_analysis_free(performance->analysis);
        }
        g_free(performance->path);
        g_free(performance->title);
        g_free(performance);
        performance = data_owner;
    }
}

DescantSpectrum descant_performance_compute_matched_spectrum(const DescantPerformance *performance,
                                                             const DescantPerformance *other)
{
    g_return_val_if_fail(performance != nullptr && other != nullptr, (DescantSpectrum){});
    const double gain_db = other->loudness.lufs - performance->loudness.lufs;
    DescantSpectrum spectrum = performance->spectrum;
    for (int point = 0; isfinite(gain_db) && point < DESCANT_SPECTRUM_POINTS; point++)
        spectrum.level_db[point] += (float)gain_db;
    return spectrum;
}
