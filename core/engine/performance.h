/* A recording with the analysis data for comparisons and reports. Immutable, so threads may share it. */
#pragma once

#include "audio/loudness.h"
#include "engine/analysis.h"

typedef struct DescantPerformance {
    char *path;
    char *title;
    DescantAnalysis *analysis; /* without the frames */
    DescantSpectrum spectrum;  /* the average spectrum */
    GArray *f0_hz;             /* (element-type float): one per frame; 0 for unsung frames */
    DescantLoudness loudness;
    double start_s; /* 0.3 s before the first note */

    /* Private. */
    _Atomic int ref_count;
    struct DescantPerformance *data_owner; /* (nullable): owns @analysis and @f0_hz if this is an alias */
} DescantPerformance;

/* Shares the data of @performance under another @path and @title (nullable), which defaults to the base name
 * of @path. Returns: (transfer full) */
[[nodiscard]] DescantPerformance *descant_performance_new_alias(DescantPerformance *performance,
                                                                const char *path, const char *title);
DescantPerformance *descant_performance_ref(DescantPerformance *performance);
void descant_performance_unref(DescantPerformance *performance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantPerformance, descant_performance_unref)

/* The average spectrum of @performance, scaled to the loudness of @other. */
DescantSpectrum descant_performance_compute_matched_spectrum(const DescantPerformance *performance,
                                                             const DescantPerformance *other);

/* Accumulates a performance from a recording's samples and the results of DESCANT_PERFORMANCE_STAGES. */
typedef struct DescantPerformanceBuilder DescantPerformanceBuilder;

constexpr DescantStages DESCANT_PERFORMANCE_STAGES =
    DESCANT_STAGE_NOTES | DESCANT_STAGE_PREDICTIONS | DESCANT_STAGE_SPECTRUM;

/* Returns: (transfer full) */
[[nodiscard]] DescantPerformanceBuilder *descant_performance_builder_new(void);
void descant_performance_builder_free(DescantPerformanceBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantPerformanceBuilder, descant_performance_builder_free)

void descant_performance_builder_add_samples(DescantPerformanceBuilder *builder, const float *samples,
                                             size_t count);
void descant_performance_builder_add_result(DescantPerformanceBuilder *builder,
                                            const DescantStageResult *result);
/* Nothing may be added afterwards. @decoder_warning: (nullable). Returns: (transfer full) */
[[nodiscard]] DescantPerformance *descant_performance_builder_finish(DescantPerformanceBuilder *builder,
                                                                     const char *path, double duration_s,
                                                                     const char *decoder_warning);
