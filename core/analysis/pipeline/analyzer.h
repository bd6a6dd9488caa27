/* The analysis pipeline from samples to results, shared by live input, files and training. Results are
 * independent of the block size and the thread count. */
#pragma once

#include <gio/gio.h>

#include "analysis/bayes/predictor.h"
#include "analysis/pipeline/sink.h"
#include "audio/source.h"

/* Observes the analysis buffer after the stages have run on a batch, for feature extraction in training. The
 * frames in @gated_frames have their gate decision. Neither range extends past the end of the input. */
typedef void (*DescantStageFunc)(void *data, const DescantAnalysisBuffer *buffer,
                                 DescantFrameRange new_frames, DescantFrameRange gated_frames);

typedef struct {
    DescantStages stages; /* their inputs are enabled too, and DESCANT_STAGE_FRAMES by sink.on_frame */
    guint thread_count;   /* 0 for one thread per core */
    DescantTuning tuning; /* zero-initialized means C major at 440 Hz */
    const DescantModel *user_model; /* (nullable): must outlive the analyzer */
    DescantSink sink;
    DescantStageFunc extra_stage;      /* (nullable): receives sink.data */
    const DescantStageConfig *configs; /* (array length=config_count) (nullable) */
    size_t config_count;
} DescantAnalyzerOptions;

typedef struct DescantAnalyzer DescantAnalyzer;

/* Returns: (transfer full) */
[[nodiscard]] DescantAnalyzer *descant_analyzer_new(const DescantAnalyzerOptions *options);
void descant_analyzer_free(DescantAnalyzer *analyzer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantAnalyzer, descant_analyzer_free)

typedef struct DescantPreload DescantPreload;

/* Loads the models for @stages in the background, so that loading overlaps with opening the file.
 * Returns: (transfer full): may be freed at any time; freeing blocks until loading ends. */
[[nodiscard]] DescantPreload *descant_preload_start(DescantStages stages);
void descant_preload_free(DescantPreload *preload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantPreload, descant_preload_free)

void descant_analyzer_set_tuning(DescantAnalyzer *analyzer, DescantTuning tuning);

/* Calls the sink, on the calling thread, with every result that @samples complete. Does not allocate if
 * thread_count is 1. */
void descant_analyzer_push(DescantAnalyzer *analyzer, const float *samples, size_t count);

/* Ends the input and flushes the pending results. No samples may be pushed afterwards. */
void descant_analyzer_finish(DescantAnalyzer *analyzer);

/* The total duration of the pushed samples. */
double descant_analyzer_get_duration_s(const DescantAnalyzer *analyzer);

/* Analyzes all of @samples (element-type float). */
void descant_analyze_samples(const GArray *samples, const DescantAnalyzerOptions *options);

/* Analyzes @source to its end, or until @cancellable (nullable) is canceled, decoding on another thread.
 * Returns the analyzed duration in seconds. */
double descant_analyze_source(DescantSource *source, const DescantAnalyzerOptions *options,
                              GCancellable *cancellable);
