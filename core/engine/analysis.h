/* The summary of a whole recording, computed from a source or accumulated from live results. */
#pragma once

#include "analysis/bayes/prediction_mean.h"
#include "analysis/pipeline/analyzer.h"
#include "analysis/voice/note_metric.h"
#include "audio/decoder.h"
#include "base/progress.h"

/* Optional data to retain in addition to the summary. */
typedef enum : unsigned {
    DESCANT_KEEP_SUMMARY = 0,
    DESCANT_KEEP_FRAMES = 1 << 0,   /* 20 MB per hour */
    DESCANT_KEEP_SPECTRUM = 1 << 1, /* the average spectrum */
} DescantKeepFlags;

typedef struct DescantAnalysisTotals DescantAnalysisTotals;

/* The fields are public for reading, and are updated after each result. */
typedef struct {
    double duration_s;
    double sung_s;
    double clipped_s;
    GArray *sung_spans; /* (element-type DescantSpan) */
    GArray *notes;      /* (element-type DescantSungNote) */
    /* (element-type DescantSungNote) (nullable): also those that the gate rejected; kept with the frames */
    GArray *ungated_notes;
    GArray *frames; /* (element-type DescantAnalysisFrame) (nullable): every frame, after its gate decision */
    DescantPredictionMean predictions[DESCANT_PREDICTION_KIND_COUNT];
    DescantTrackInfo track_info; /* zero unless a file was analyzed */
    char *decoder_warning;       /* (nullable): why part of the file was not decoded */
    DescantAnalysisTotals *totals;
} DescantAnalysis;

/* Returns: (transfer full): an empty analysis, to be filled through its sink. */
[[nodiscard]] DescantAnalysis *descant_analysis_new(DescantKeepFlags keep_flags);
void descant_analysis_free(DescantAnalysis *analysis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantAnalysis, descant_analysis_free)

/* Sets every callback of the sink. Timestamps are not rebased; `duration_s` counts from the first frame. */
DescantSink descant_analysis_get_sink(DescantAnalysis *analysis);

/* Zero-initialized fields select the defaults. */
typedef struct {
    DescantKeepFlags keep_flags;
    DescantTuning tuning;
    const DescantModel *user_model;  /* (nullable) */
    guint thread_count;              /* 0 for one thread per core */
    GCancellable *cancellable;       /* (nullable) */
    const DescantProgress *progress; /* (nullable) */
} DescantAnalysisOptions;

/* If canceled, covers the samples read so far. @options: (nullable). Returns: (transfer full) */
[[nodiscard]] DescantAnalysis *descant_analysis_new_from_source(DescantSource *source,
                                                                const DescantAnalysisOptions *options);

/* The error message omits the file name. @options: (nullable). Returns: (transfer full) (nullable) */
[[nodiscard]] DescantAnalysis *
descant_analysis_new_from_file(const char *path, const DescantAnalysisOptions *options, GError **error);

/* The duration-weighted mean of @metric over the notes where it is finite; NaN if there are none. */
double descant_analysis_get_metric(const DescantAnalysis *analysis, DescantNoteMetric metric);

/* The mean power spectrum of the sung frames, or of all frames if none is sung. Returns false without
 * DESCANT_KEEP_SPECTRUM. */
bool descant_analysis_get_spectrum(const DescantAnalysis *analysis, DescantSpectrum *spectrum);

/* Translated warnings about clipping and file corruption. Returns: (transfer full) */
GStrv descant_analysis_dup_warnings(const DescantAnalysis *analysis);

static inline const DescantSungNote *descant_analysis_get_note(const DescantAnalysis *analysis, guint index)
{
    return &g_array_index(analysis->notes, DescantSungNote, index);
}
