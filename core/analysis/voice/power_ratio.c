#include "analysis/voice/power_ratio.h"

#include <glib.h>

#include "dsp/units.h"

constexpr int RING_LOW_HZ = 2000;
constexpr int RING_HIGH_HZ = 4000;

/* A harmonic's power is summed over the bins nearest to it, because vibrato broadens the high harmonics. */
float descant_compute_singing_power_ratio_db(const float *power, float bin_hz, float f0_hz)
{
    const float spacing_bins = f0_hz / bin_hz;
    float max_power[2] = {};
    int bin = (int)(spacing_bins / 2) + 1;
    for (int harmonic = 1; (float)harmonic * f0_hz <= RING_HIGH_HZ; harmonic++) {
        float sum = 0;
        for (; (float)bin <= ((float)harmonic + 0.5f) * spacing_bins; bin++)
            sum += power[bin];
        const bool is_high_band = (float)harmonic * f0_hz >= RING_LOW_HZ;
        max_power[is_high_band] = MAX(max_power[is_high_band], sum);
    }
    return max_power[0] > 0 && max_power[1] > 0 ? descant_power_to_db(max_power[1] / max_power[0]) : NAN;
}
