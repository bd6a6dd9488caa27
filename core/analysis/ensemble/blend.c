#include "analysis/ensemble/blend.h"

#include <complex.h>

#include "analysis/voice/power_ratio.h"
#include "dsp/vector.h"

/* Below this the window's main lobe is wider than the analysis band. */
constexpr float min_harmonic_hz = 330;
constexpr float dynamic_range_db = 25;
constexpr float min_prominence_db = 7;
/* The band is flat within passband_cents and ends before the next harmonic. */
constexpr float passband_cents = 85;
constexpr float stopband_cents = 135;
constexpr float cents_per_ratio = 1731.2f;

/* Returns the derivative of the log amplitude of the band around @hz at the window's center, as a
 * frequency. */
static float measure_beat_hz(const DescantEnsembleSpectrum *spectrum, float hz)
{
    /* The center is at a quarter of the padded length, which rotates the phase by 90 degrees per bin. */
    static const float complex phase_factors[] = {1, I, -1, -I};
    const float radius_hz = hz * stopband_cents / cents_per_ratio;
    float complex value = 0, slope = 0;
    for (int bin = (int)ceilf((hz - radius_hz) / DESCANT_ENSEMBLE_BIN_HZ);
         (float)bin * DESCANT_ENSEMBLE_BIN_HZ < hz + radius_hz; bin++) {
        const float offset_hz = (float)bin * DESCANT_ENSEMBLE_BIN_HZ - hz;
        const float taper =
            (1 - fabsf(offset_hz) / radius_hz) * stopband_cents / (stopband_cents - passband_cents);
        const float complex term =
            MIN(taper, 1) * phase_factors[bin % 4] * (spectrum->bins[bin].re + I * spectrum->bins[bin].im);
        value += term;
        slope += I * offset_hz * term;
    }
    return fabsf(crealf(slope / value));
}

DescantBlendFrame descant_measure_blend_frame(const DescantEnsembleSpectrum *spectrum, float f0_hz)
{
    g_return_val_if_fail(spectrum != nullptr, (DescantBlendFrame){});
    float power[DESCANT_ENSEMBLE_BINS];
    for (int i = 0; i < DESCANT_ENSEMBLE_BINS; i++)
        power[i] = spectrum->bins[i].re * spectrum->bins[i].re + spectrum->bins[i].im * spectrum->bins[i].im;
    DescantBlendFrame blend_frame = {
        .ring_db = descant_compute_singing_power_ratio_db(power, DESCANT_ENSEMBLE_BIN_HZ, f0_hz)};
    for (int harmonic = 1; harmonic <= DESCANT_BLEND_HARMONICS && (float)harmonic * f0_hz < 4000;
         harmonic++) {
        const float hz = (float)harmonic * f0_hz;
        const long cell = lround(descant_hz_to_midi(hz) * DESCANT_CELLS_PER_SEMITONE);
        if (hz >= min_harmonic_hz &&
            spectrum->mixture.level_db[cell] > spectrum->peak_db - dynamic_range_db &&
            spectrum->mixture.prominence_db[cell] > min_prominence_db)
            blend_frame.beat_cents[blend_frame.count++] =
                fminf(cents_per_ratio * measure_beat_hz(spectrum, hz) / hz, stopband_cents);
    }
    return blend_frame;
}

float descant_estimate_pitch_spread_cents(float *beat_cents, size_t count)
{
    /* The median is 1 / sqrt(3) of the deviation for many voices, and more for a few; this ratio suits 4
     * to 8. Unlike a mean, it is robust to consonants. */
    constexpr float median_to_deviation_ratio = 0.65f;
    return descant_compute_quantile(beat_cents, count, 0.5f) / median_to_deviation_ratio;
}
