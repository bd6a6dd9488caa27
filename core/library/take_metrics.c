#include "library/take_metrics.h"

#include <complex.h>

#include "analysis/bayes/model.h"

/* Shorter notes are mostly passing notes or pitch tracking errors. */
constexpr double min_note_s = 0.2;
/* The grid offset overfits with fewer notes. */
constexpr guint min_notes_for_tuning = 5;

void descant_take_metrics_set_singer_score(DescantTakeMetrics *metrics, const DescantAnalysis *analysis)
{
    g_return_if_fail(metrics != nullptr && analysis != nullptr);
    const DescantPredictionMean *mean = &analysis->predictions[DESCANT_PREDICTION_SINGER];
    metrics->singer_score = (float)descant_prediction_mean_get_posterior(mean, 0);
    metrics->singer_tone = (float)descant_prediction_mean_get_tone(mean);
    metrics->singer_vibrato = (float)descant_prediction_mean_get_vibrato(mean);
}

DescantTakeMetrics descant_compute_analysis_metrics(const DescantAnalysis *analysis)
{
    g_return_val_if_fail(analysis != nullptr, (DescantTakeMetrics){});
    DescantTakeMetrics metrics = DESCANT_TAKE_METRICS_NONE;
    metrics.unsteadiness_cents =
        (float)descant_analysis_get_metric(analysis, DESCANT_NOTE_METRIC_UNSTEADINESS);
    metrics.ring_db = (float)descant_analysis_get_metric(analysis, DESCANT_NOTE_METRIC_RING);
    descant_take_metrics_set_singer_score(&metrics, analysis);

    g_autoptr(GArray) pitches = g_array_new(FALSE, FALSE, sizeof(float));
    double complex phasor_sum = 0;
    for (guint i = 0; i < analysis->notes->len; i++) {
        const DescantSungNote *note = descant_analysis_get_note(analysis, i);
        if (note->end_s - note->start_s < min_note_s)
            continue;
        g_array_append_val(pitches, note->midi);
        phasor_sum += cexp(2 * G_PI * I * note->midi);
        metrics.low_midi = fminf(metrics.low_midi, note->midi);
        metrics.high_midi = fmaxf(metrics.high_midi, note->midi);
    }
    const double grid_offset = carg(phasor_sum) / (2 * G_PI);
    double sum_cents = 0;
    for (guint i = 0; i < pitches->len; i++)
        sum_cents += 100 * fabs(remainder(g_array_index(pitches, float, i) - grid_offset, 1));
    if (pitches->len >= min_notes_for_tuning)
        metrics.tuning_cents = (float)(sum_cents / pitches->len);
    return metrics;
}

bool descant_take_compute_metrics(DescantTake *take, GCancellable *cancellable, GError **error)
{
    g_return_val_if_fail(take != nullptr, false);
    g_autofree char *path = descant_take_dup_audio_path(take);
    const DescantAnalysisOptions options = {.thread_count = 1, .cancellable = cancellable};
    g_autoptr(DescantAnalysis) analysis = descant_analysis_new_from_file(path, &options, error);
    if (!analysis || g_cancellable_set_error_if_cancelled(cancellable, error))
        return false;
    DescantResult result = take->result;
    result.metrics = descant_compute_analysis_metrics(analysis);
    result.model_version = descant_get_builtin_models_version();
    descant_take_set_result(take, &result);
    take->has_metrics = true;
    return true;
}
