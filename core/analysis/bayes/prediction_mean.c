#include "analysis/bayes/prediction_mean.h"

#include <math.h>
#include <string.h>

static void insert_frequency(DescantPredictionMean *mean, float hz)
{
    guint index = 0;
    while (index < mean->hz_count && mean->hz[index] < hz)
        index++;
    if ((index < mean->hz_count && mean->hz[index] == hz) || mean->hz_count == G_N_ELEMENTS(mean->hz))
        return;
    memmove(mean->hz + index + 1, mean->hz + index, (mean->hz_count++ - index) * sizeof *mean->hz);
    mean->hz[index] = hz;
}

void descant_prediction_mean_add(DescantPredictionMean *mean, const DescantPrediction *prediction)
{
    g_return_if_fail(mean != nullptr && prediction != nullptr);
    mean->frame_counts[prediction->rejection_reason]++;
    if (prediction->rejection_reason)
        return;
    mean->class_count = prediction->class_count;
    for (guint i = 0; i < prediction->class_count; i++)
        mean->posterior_sums[i] += prediction->frame_posterior[i];
    mean->tone_sum += prediction->frame_tone;
    if (prediction->kind == DESCANT_PREDICTION_GENDER)
        descant_evidence_add_frame(&mean->gender_evidence, prediction->frame_posterior[0], 1);
    for (guint i = 0; i < prediction->marker_count; i++)
        insert_frequency(mean, prediction->markers[i].hz);
}

DescantRejectionReason descant_prediction_mean_get_rejection_reason(const DescantPredictionMean *mean)
{
    g_return_val_if_fail(mean != nullptr, 0);
    const guint *counts = mean->frame_counts, accepted_count = counts[DESCANT_REJECTION_NONE];
    DescantRejectionReason dominant_reason = DESCANT_REJECTION_CLIPPING;
    for (DescantRejectionReason reason = dominant_reason; reason < DESCANT_REJECTION_COUNT; reason++)
        dominant_reason = counts[reason] > counts[dominant_reason] ? reason : dominant_reason;
    /* The accepted frames of a mostly rejected recording are not representative. Pitch-related reasons are
     * exempt: a melody may be mostly outside the key or very high, and its other notes remain valid. */
    const bool is_pitch_related =
        dominant_reason == DESCANT_REJECTION_BETWEEN_NOTES || dominant_reason == DESCANT_REJECTION_TOO_HIGH;
    const bool mostly_rejected = counts[dominant_reason] > accepted_count && !is_pitch_related;
    if (accepted_count > 0)
        return mostly_rejected ? dominant_reason : DESCANT_REJECTION_NONE;
    if (counts[dominant_reason] > 0)
        return dominant_reason;
    /* A recording shorter than a frame has no quiet frame either. */
    const bool all_quiet =
        counts[DESCANT_REJECTION_TOO_QUIET] > 0 && counts[DESCANT_REJECTION_NOT_SINGING] == 0;
    return all_quiet ? DESCANT_REJECTION_TOO_QUIET : DESCANT_REJECTION_NOT_SINGING;
}

static double divide_by_accepted_count(const DescantPredictionMean *mean, double sum)
{
    return descant_prediction_mean_get_rejection_reason(mean)
               ? NAN
               : sum / mean->frame_counts[DESCANT_REJECTION_NONE];
}

double descant_prediction_mean_get_posterior(const DescantPredictionMean *mean, guint class_index)
{
    g_return_val_if_fail(mean != nullptr && class_index < DESCANT_MAX_CLASSES, NAN);
    if (mean->gender_evidence.frame_count == 0 || descant_prediction_mean_get_rejection_reason(mean))
        return divide_by_accepted_count(mean, mean->posterior_sums[class_index]);
    const double male_posterior = descant_evidence_get_posterior(&mean->gender_evidence);
    return class_index == 0 ? male_posterior : 1 - male_posterior;
}

double descant_prediction_mean_get_tone(const DescantPredictionMean *mean)
{
    g_return_val_if_fail(mean != nullptr, NAN);
    return divide_by_accepted_count(mean, mean->tone_sum);
}

double descant_prediction_mean_get_vibrato(const DescantPredictionMean *mean)
{
    g_return_val_if_fail(mean != nullptr, NAN);
    return divide_by_accepted_count(mean, mean->posterior_sums[0] - mean->tone_sum);
}
