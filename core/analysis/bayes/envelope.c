#include "analysis/bayes/envelope.h"

#include "dsp/units.h"
#include "dsp/vector.h"

constexpr int OVERSAMPLING = 4; /* envelope points per column */
constexpr int MAX_ENVELOPE_POINTS = OVERSAMPLING * 64;

/* Ratio of a sinusoid's summed bin power to its peak bin under a Hann window. */
constexpr float HANN_BANDWIDTH_DB = 1.76f;
/* Upper limit of the reference power: the telephone bandwidth. */
constexpr int REFERENCE_HIGH_HZ = 4000;
/* Lower levels are noise on most microphones, and codecs discard them. */
constexpr float FLOOR_POWER = 1e-4f;

void descant_harmonics_measure(const float *power, size_t bin_count, float f0_hz, DescantHarmonics *harmonics)
{
    g_return_if_fail(harmonics != nullptr);
    const float spacing_bins = f0_hz / DESCANT_BIN_HZ;
    harmonics->f0_hz = f0_hz;
    harmonics->count = MIN((guint)((float)(bin_count - 1) / spacing_bins - 0.5f), DESCANT_MAX_HARMONICS);
    for (guint i = 0; i < harmonics->count; i++) {
        /* The radius covers vibrato, yet excludes mains hum at low frequencies. */
        const float center = spacing_bins * (float)(i + 1),
                    radius = MIN(spacing_bins / 2, 2 + 0.07f * center);
        float sum = 0;
        for (int bin = (int)(center - radius) + 1; bin <= (int)(center + radius); bin++)
            sum += power[bin];
        harmonics->level_db[i] = sum;
    }
    descant_powers_to_db(harmonics->level_db, harmonics->level_db, harmonics->count);
}

float descant_harmonics_interpolate_level_db(const DescantHarmonics *harmonics, float hz)
{
    g_return_val_if_fail(harmonics != nullptr, 0);
    const float position = CLAMP(hz / harmonics->f0_hz - 1, 0, (float)(harmonics->count - 1));
    const guint lower_index = (guint)position, upper_index = MIN(lower_index + 1, harmonics->count - 1);
    return harmonics->level_db[lower_index] +
           (position - (float)lower_index) *
               (harmonics->level_db[upper_index] - harmonics->level_db[lower_index]);
}

float descant_extract_envelope_features(const DescantHarmonics *harmonics, DescantFrequencyAxis axis,
                                        float *feature_vector)
{
    g_return_val_if_fail(harmonics != nullptr, 0);
    const guint level_count = axis.column_count - DESCANT_FIRST_LEVEL_COLUMN;
    const float step = exp2f(1 / (axis.steps_per_octave * OVERSAMPLING));
    float envelope[MAX_ENVELOPE_POINTS], hz = axis.low_hz * exp2f(-1 / axis.steps_per_octave),
                                         total_power = 0;
    g_assert((level_count + 1) * OVERSAMPLING <= MAX_ENVELOPE_POINTS);
    for (guint i = 0; i < (level_count + 1) * OVERSAMPLING; i++, hz *= step) {
        envelope[i] = expf(descant_harmonics_interpolate_level_db(harmonics, hz) * (float)(G_LN10 / 10));
        if (hz < REFERENCE_HIGH_HZ)
            total_power += envelope[i] * hz * (step - 1) / 1000;
    }

    float *levels = feature_vector + DESCANT_FIRST_LEVEL_COLUMN;
    for (guint i = 0; i < level_count; i++) {
        const float *center = envelope + (i + 1) * OVERSAMPLING;
        float sum = 0;
        for (int k = 1 - OVERSAMPLING; k < OVERSAMPLING; k++)
            sum += center[k] * (float)(OVERSAMPLING - ABS(k));
        levels[i] = sum / (OVERSAMPLING * OVERSAMPLING * total_power) + FLOOR_POWER;
    }
    descant_powers_to_db(levels, levels, level_count);
    feature_vector[DESCANT_COLUMN_PITCH] = (float)descant_hz_to_midi(harmonics->f0_hz);
    return descant_power_to_db(total_power) - HANN_BANDWIDTH_DB;
}

float descant_extract_bin_features(const float *power, size_t bin_count, DescantFrequencyAxis axis,
                                   float floor_db, float *feature_vector)
{
    float total_power = 0;
    for (size_t bin = 0; bin < bin_count; bin++)
        total_power += power[bin];
    const float total_db = descant_power_to_db(total_power), step = exp2f(1 / axis.steps_per_octave);
    float position = axis.low_hz / DESCANT_BIN_HZ;
    for (guint column = DESCANT_FIRST_LEVEL_COLUMN; column < axis.column_count; column++, position *= step) {
        const size_t lower_index = MIN((size_t)position, bin_count - 2);
        const float fraction = MIN(position - (float)lower_index, 1);
        const float level_db = (1 - fraction) * descant_power_to_db(power[lower_index]) +
                               fraction * descant_power_to_db(power[lower_index + 1]);
        feature_vector[column] = MAX(level_db - total_db, floor_db);
    }
    return total_db;
}
