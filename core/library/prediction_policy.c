#include "library/prediction_policy.h"

#include <math.h>

constexpr guint VOICE_KINDS = 1U << DESCANT_PREDICTION_SINGER | 1U << DESCANT_PREDICTION_GENDER;

DescantPredictionPolicy descant_prediction_policy_create(bool is_child, bool voice_predictions_enabled)
{
    return (DescantPredictionPolicy){.hidden_kinds = is_child || !voice_predictions_enabled ? VOICE_KINDS : 0,
                                     .unstored_kinds = is_child ? VOICE_KINDS : 0};
}

bool descant_prediction_policy_is_equal(DescantPredictionPolicy a, DescantPredictionPolicy b)
{
    return a.hidden_kinds == b.hidden_kinds && a.unstored_kinds == b.unstored_kinds;
}

bool descant_prediction_policy_allows_display(DescantPredictionPolicy policy, DescantPredictionKind kind)
{
    g_return_val_if_fail(kind < DESCANT_PREDICTION_KIND_COUNT, false);
    return !(policy.hidden_kinds & 1U << kind);
}

bool descant_prediction_policy_allows_storage(DescantPredictionPolicy policy, DescantPredictionKind kind)
{
    g_return_val_if_fail(kind < DESCANT_PREDICTION_KIND_COUNT, false);
    return !(policy.unstored_kinds & 1U << kind);
}

void descant_prediction_policy_filter_for_display(DescantPredictionPolicy policy, DescantTakeMetrics *metrics)
{
    g_return_if_fail(metrics != nullptr);
    if (!descant_prediction_policy_allows_display(policy, DESCANT_PREDICTION_SINGER))
        metrics->singer_score = metrics->singer_tone = metrics->singer_vibrato = NAN;
}

void descant_prediction_policy_filter_for_storage(DescantPredictionPolicy policy, DescantTakeMetrics *metrics)
{
    g_return_if_fail(metrics != nullptr);
    if (!descant_prediction_policy_allows_storage(policy, DESCANT_PREDICTION_SINGER))
        metrics->singer_score = metrics->singer_tone = metrics->singer_vibrato = NAN;
}
