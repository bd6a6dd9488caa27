#include "engine/analysis.h"

#include <glib/gi18n.h>

#include "analysis/spans.h"
#include "audio/decoder.h"

/* A consonant does not end a sung span. */
constexpr int MAX_SPAN_GAP_FRAMES = 10;
constexpr int MIN_CLIPPED_FRAMES = 3;
/* Spectrum windows are 0.1 s long, so a few spectra per window length suffice for the average. */
constexpr int AVERAGE_STEP_FRAMES = 2 * DESCANT_SPECTRUM_STEP_FRAMES;

constexpr float MIN_CLIPPED_FRACTION = 0.004f;

typedef struct {
    double spectrum_power[DESCANT_SPECTRUM_POINTS];
    size_t spectrum_count;
} SpectrumSums;

struct DescantAnalysisTotals {
    SpectrumSums sung_sums, unsung_sums;
    GArray
        *pending_spectra; /* (element-type DescantSpectrum) (nullable): spectra without a gate decision yet */
    guint consumed_spectrum_count;
    size_t frame_count, clipped_frame_count;
    gint64 last_sung_frame;
    const DescantProgress *progress;
    double expected_s;
};

DescantAnalysis *descant_analysis_new(DescantKeepFlags keep_flags)
{
    DescantAnalysis *analysis = g_new0(DescantAnalysis, 1);
    analysis->sung_spans = descant_spans_new();
    analysis->notes = g_array_new(FALSE, FALSE, sizeof(DescantSungNote));
    analysis->totals = g_new0(DescantAnalysisTotals, 1);
    if (keep_flags & DESCANT_KEEP_FRAMES) {
        analysis->frames = g_array_new(FALSE, FALSE, sizeof(DescantAnalysisFrame));
        analysis->ungated_notes = g_array_new(FALSE, FALSE, sizeof(DescantSungNote));
    }
    if (keep_flags & DESCANT_KEEP_SPECTRUM)
        analysis->totals->pending_spectra = g_array_new(FALSE, FALSE, sizeof(DescantSpectrum));
    return analysis;
}

void descant_analysis_free(DescantAnalysis *analysis)
{
    g_array_unref(analysis->sung_spans);
    g_array_unref(analysis->notes);
    g_clear_pointer(&analysis->frames, g_array_unref);
    g_clear_pointer(&analysis->ungated_notes, g_array_unref);
    g_clear_pointer(&analysis->totals->pending_spectra, g_array_unref);
    g_free(analysis->totals);
    g_free(analysis->decoder_warning);
    g_free(analysis);
}

static float db_to_power(float db)
{
    return expf(db * (float)(G_LN10 / 10));
}

static void on_frame(void *data, const DescantAnalysisFrame *frame)
{
    const DescantAnalysisTotals *totals = ((DescantAnalysis *)data)->totals;
    if (totals->expected_s > 0 && frame->index % (10 * (gint64)DESCANT_FRAMES_PER_S) == 0)
        descant_progress_report(totals->progress, _("Analysing"),
                                MIN(descant_frame_index_to_seconds(frame->index) / totals->expected_s, 1));
}

static void on_spectrum(void *data, const DescantSpectrum *spectrum)
{
    GArray *pending_spectra = ((DescantAnalysis *)data)->totals->pending_spectra;
    if (pending_spectra && llround(spectrum->time_s * DESCANT_FRAMES_PER_S) % AVERAGE_STEP_FRAMES == 0)
        g_array_append_vals(pending_spectra, spectrum, 1);
}

static void accumulate_spectra_until(DescantAnalysisTotals *totals, double time_s, SpectrumSums *sums)
{
    GArray *pending_spectra = totals->pending_spectra;
    for (; totals->consumed_spectrum_count < pending_spectra->len; totals->consumed_spectrum_count++) {
        const DescantSpectrum *spectrum =
            &g_array_index(pending_spectra, DescantSpectrum, totals->consumed_spectrum_count);
        if (spectrum->time_s > time_s)
            break;
        for (int point = 0; point < DESCANT_SPECTRUM_POINTS; point++)
            sums->spectrum_power[point] += db_to_power(spectrum->level_db[point]);
        sums->spectrum_count++;
    }
    if (2 * totals->consumed_spectrum_count > pending_spectra->len) {
        g_array_remove_range(pending_spectra, 0, totals->consumed_spectrum_count);
        totals->consumed_spectrum_count = 0;
    }
}

static void extend_sung_span(DescantAnalysis *analysis, gint64 index)
{
    GArray *sung_spans = analysis->sung_spans;
    if (sung_spans->len == 0 || index - analysis->totals->last_sung_frame > MAX_SPAN_GAP_FRAMES + 1)
        g_array_append_vals(
            sung_spans,
            &(DescantSpan){descant_frame_index_to_seconds(index), descant_frame_index_to_seconds(index)}, 1);
    DescantSpan *span = &g_array_index(sung_spans, DescantSpan, sung_spans->len - 1);
    analysis->sung_s += descant_frame_index_to_seconds(index + 1) - span->end_s;
    span->end_s = descant_frame_index_to_seconds(index + 1);
    analysis->totals->last_sung_frame = index;
}

static void on_gated_frame(void *data, const DescantAnalysisFrame *frame)
{
    DescantAnalysis *analysis = data;
    DescantAnalysisTotals *totals = analysis->totals;
    totals->clipped_frame_count += frame->clipped_fraction >= MIN_CLIPPED_FRACTION;
    analysis->clipped_s = descant_frame_index_to_seconds((gint64)totals->clipped_frame_count);
    analysis->duration_s = descant_frame_index_to_seconds((gint64)++totals->frame_count);
    if (frame->sung)
        extend_sung_span(analysis, frame->index);
    if (analysis->frames)
        g_array_append_vals(analysis->frames, frame, 1);
    if (totals->pending_spectra)
        accumulate_spectra_until(totals, descant_frame_index_to_seconds(frame->index),
                                 frame->sung ? &totals->sung_sums : &totals->unsung_sums);
}

static void on_prediction(void *data, const DescantPrediction *prediction)
{
    descant_prediction_mean_add(&((DescantAnalysis *)data)->predictions[prediction->kind], prediction);
}

static void on_note(void *data, const DescantSungNote *note)
{
    DescantAnalysis *analysis = data;
    if (!note->is_rejected)
        g_array_append_vals(analysis->notes, note, 1);
    if (analysis->ungated_notes)
        g_array_append_vals(analysis->ungated_notes, note, 1);
}

DescantSink descant_analysis_get_sink(DescantAnalysis *analysis)
{
    return (DescantSink){.on_frame = on_frame,
                         .on_gated_frame = on_gated_frame,
                         .on_spectrum = on_spectrum,
                         .on_prediction = on_prediction,
                         .on_note = on_note,
                         .data = analysis};
}

DescantAnalysis *descant_analysis_new_from_source(DescantSource *source,
                                                  const DescantAnalysisOptions *options)
{
    g_return_val_if_fail(source != nullptr, nullptr);
    const DescantAnalysisOptions effective_options = options ? *options : (DescantAnalysisOptions){};
    DescantAnalysis *analysis = descant_analysis_new(effective_options.keep_flags);
    analysis->totals->progress = effective_options.progress;
    analysis->totals->expected_s = source->length_s;
    const DescantAnalyzerOptions analyzer_options = {
        .stages = DESCANT_STAGE_NOTES | DESCANT_STAGE_PREDICTIONS |
                  (effective_options.keep_flags & DESCANT_KEEP_SPECTRUM ? DESCANT_STAGE_SPECTRUM : 0),
        .thread_count = effective_options.thread_count,
        .tuning = effective_options.tuning,
        .user_model = effective_options.user_model,
        .sink = descant_analysis_get_sink(analysis),
    };
    analysis->duration_s = descant_analyze_source(source, &analyzer_options, effective_options.cancellable);
    analysis->totals->progress = nullptr;
    return analysis;
}

DescantAnalysis *descant_analysis_new_from_file(const char *path, const DescantAnalysisOptions *options,
                                                GError **error)
{
    g_return_val_if_fail(path != nullptr, nullptr);
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, error);
    if (!decoder)
        return nullptr;
    g_autoptr(DescantAnalysis) analysis = descant_analysis_new_from_source(decoder, options);
    if (options && g_cancellable_set_error_if_cancelled(options->cancellable, error))
        return nullptr;
    analysis->track_info = descant_decoder_get_track_info(decoder);
    analysis->decoder_warning = g_strdup(descant_decoder_get_warning(decoder));
    return g_steal_pointer(&analysis);
}

double descant_analysis_get_metric(const DescantAnalysis *analysis, DescantNoteMetric metric)
{
    g_return_val_if_fail(analysis != nullptr, 0);
    double sum = 0, total_s = 0;
    for (guint i = 0; i < analysis->notes->len; i++) {
        const DescantSungNote *note = descant_analysis_get_note(analysis, i);
        const float value = descant_sung_note_get_metric(note, metric);
        if (isfinite(value)) {
            sum += value * (note->end_s - note->start_s);
            total_s += note->end_s - note->start_s;
        }
    }
    return total_s > 0 ? sum / total_s : NAN;
}

bool descant_analysis_get_spectrum(const DescantAnalysis *analysis, DescantSpectrum *spectrum)
{
    g_return_val_if_fail(analysis != nullptr && spectrum != nullptr, false);
    const DescantAnalysisTotals *totals = analysis->totals;
    const SpectrumSums *sums =
        totals->sung_sums.spectrum_count > 0 ? &totals->sung_sums : &totals->unsung_sums;
    spectrum->time_s = analysis->duration_s / 2;
    for (int point = 0; point < DESCANT_SPECTRUM_POINTS; point++)
        spectrum->level_db[point] =
            descant_power_to_db((float)(sums->spectrum_power[point] / (double)MAX(sums->spectrum_count, 1)));
    return sums->spectrum_count > 0;
}

GStrv descant_analysis_dup_warnings(const DescantAnalysis *analysis)
{
    g_return_val_if_fail(analysis != nullptr, nullptr);
    g_autoptr(GStrvBuilder) warnings = g_strv_builder_new();
    if (analysis->decoder_warning)
        g_strv_builder_add(warnings, analysis->decoder_warning);
    if (analysis->totals->clipped_frame_count >= MIN_CLIPPED_FRAMES) {
        char seconds_text[G_ASCII_DTOSTR_BUF_SIZE];
        g_autofree char *line = g_strdup_printf(
            _("the sound is clipping for %s s, which adds ring and noise; record it more quietly"),
            g_ascii_formatd(seconds_text, sizeof seconds_text, "%.2f", analysis->clipped_s));
        g_strv_builder_add(warnings, line);
    }
    return g_strv_builder_end(warnings);
}
