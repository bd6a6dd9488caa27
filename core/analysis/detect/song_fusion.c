#include "analysis/detect/song_fusion.h"

#include <gsl/gsl_statistics_float.h>

constexpr float max_weight = 1.5f;
constexpr float confident_logit = 1;

/* Rises linearly from 0 at @min to 1 at @max. Returns 0 for NaN. */
static float compute_ramp(double value, double min, double max)
{
    return (float)fmin(fmax((value - min) / (max - min), 0), 1);
}

/* The models divide any recording into two classes, instrumental music too. So their @scores have weight only
 * if the network is confident of both classes in some fraction of the steps, and correlates with them. */
static float compute_fusion_weight(const float *scores, const float *logits, size_t step_count)
{
    size_t sung_count = 0, unsung_count = 0;
    for (size_t step = 0; step < step_count; step++) {
        sung_count += logits[step] > confident_logit;
        unsung_count += logits[step] < -confident_logit;
    }
    const double minority_fraction = (double)MIN(sung_count, unsung_count) / (double)step_count;
    const double correlation = gsl_stats_float_correlation(scores, 1, logits, 1, step_count);
    g_debug("song fusion: minority fraction %.2f, correlation %.2f", minority_fraction, correlation);
    return max_weight * compute_ramp(minority_fraction, 0.04, 0.12) * compute_ramp(correlation, 0.15, 0.35);
}

/* Returns a value from -1 (nonvocal) to 1 (vocal). */
static float get_score(const GArray *segments, size_t index)
{
    const DescantSegment segment = g_array_index(segments, DescantSegment, MIN(index, segments->len - 1));
    return fminf(segment.confidence, 1) * (segment.class == DESCANT_SEGMENT_NONVOCAL ? -1.0f : 1.0f);
}

/* Interpolates linearly between the centers of the one-second @segments. */
static float interpolate_score(const GArray *segments, size_t step)
{
    const double position = fmax((double)step * DESCANT_SONG_STEP_S - 0.5, 0);
    const size_t index = (size_t)position;
    const float fraction = (float)(position - (double)index);
    return (1 - fraction) * get_score(segments, index) + fraction * get_score(segments, index + 1);
}

void descant_fuse_hmm_decisions(const DescantSegmentClassifier *classifier, DescantFusionWindow window,
                                float *logits)
{
    g_return_if_fail(classifier != nullptr && window.cepstra != nullptr && logits != nullptr);
    const double length_s = (double)window.step_count * DESCANT_SONG_STEP_S;
    const size_t frame_count = MIN(window.cepstra->len, descant_seconds_to_cepstral_frame(length_s));
    if (length_s < DESCANT_MIN_ADAPTATION_S || frame_count == 0)
        return;
    g_autoptr(GArray) segments =
        descant_classify_seconds(classifier, window.cepstra, frame_count, window.start_s);
    g_autofree float *scores = g_new(float, window.step_count);
    for (size_t step = 0; step < window.step_count; step++)
        scores[step] = interpolate_score(segments, step);

    const float weight = compute_fusion_weight(scores, logits, window.step_count);
    /* The models classify speech as vocal. */
    for (size_t step = 0; step < window.step_count; step++)
        logits[step] += weight * scores[step] * (scores[step] > 0 ? 1 - window.speech_weights[step] : 1);
}
