#include "analysis/bayes/recording_conditions.h"

#include "dsp/vector.h"

constexpr int TRANSITION_BANDS = 4;
constexpr int MIN_CUTOFF_BAND = 10;
constexpr int MIN_SUSTAINED_FRAMES = 3;

void descant_recording_conditions_add_frame(DescantRecordingConditions *conditions,
                                            const DescantClassifierFrame *frame)
{
    g_return_if_fail(conditions != nullptr && frame != nullptr);
    constexpr float band_decay = 0.97f;
    float total_power = FLT_MIN;
    for (int band = 0; band < DESCANT_CLASSIFIER_FRAME_BANDS; band++)
        total_power += frame->band_power[band];
    descant_scale_values(conditions->band_fraction, band_decay, DESCANT_CLASSIFIER_FRAME_BANDS);
    descant_add_scaled(conditions->band_fraction, frame->band_power, 1 / total_power,
                       DESCANT_CLASSIFIER_FRAME_BANDS);
    if (frame->sustained_power > 0) {
        constexpr float power_decay = 0.9f;
        conditions->inharmonic_power = power_decay * conditions->inharmonic_power + frame->inharmonic_power;
        conditions->sustained_power = power_decay * conditions->sustained_power + frame->sustained_power;
        conditions->sustained_frame_count++;
    }
}

static float find_max_band_power(const float *bands, int first, int end)
{
    return bands[first + (int)descant_find_max_index(bands + first, (size_t)(end - first))];
}

/* A voice's spectrum rolls off gradually; only a filter gives a steep drop with no power above it. */
float descant_recording_conditions_find_cutoff_hz(const DescantRecordingConditions *conditions)
{
    g_return_val_if_fail(conditions != nullptr, 0);
    const float *bands = conditions->band_fraction,
                noise_floor = 1e-7f * find_max_band_power(bands, 0, DESCANT_CLASSIFIER_FRAME_BANDS);
    constexpr float max_stopband_ratio = 3e-3f;
    for (int cutoff_band = MIN_CUTOFF_BAND;
         cutoff_band + TRANSITION_BANDS + 1 < DESCANT_CLASSIFIER_FRAME_BANDS; cutoff_band++) {
        const float stopband_power =
            find_max_band_power(bands, cutoff_band + TRANSITION_BANDS, DESCANT_CLASSIFIER_FRAME_BANDS);
        if (stopband_power < noise_floor &&
            stopband_power < max_stopband_ratio *
                                 find_max_band_power(bands, cutoff_band - TRANSITION_BANDS + 1, cutoff_band))
            return (float)(cutoff_band * DESCANT_CLASSIFIER_BAND_HZ);
    }
    return INFINITY;
}

/* The inharmonic fraction is at most 0.1 with accompaniment at -10 dB, and nearly 0.5 with a second voice
 * of equal level. */
bool descant_recording_conditions_has_multiple_voices(const DescantRecordingConditions *conditions)
{
    g_return_val_if_fail(conditions != nullptr, false);
    return conditions->sustained_frame_count >= MIN_SUSTAINED_FRAMES &&
           conditions->inharmonic_power > 0.15f * conditions->sustained_power;
}
