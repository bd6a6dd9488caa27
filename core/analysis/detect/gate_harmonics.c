#include "analysis/detect/gate_harmonics.h"

#include "analysis/analysis_buffer.h"
#include "dsp/fft.h"
#include "dsp/vector.h"

constexpr int FFT_SIZE = 1024;
constexpr int BIN_COUNT = 448; /* up to 7 kHz */
constexpr float BIN_HZ = (float)DESCANT_NARROWBAND_RATE_HZ / FFT_SIZE;
constexpr int MIN_F0_BINS = 2;
constexpr int MAX_HARMONIC_COUNT = BIN_COUNT / MIN_F0_BINS;
constexpr int ENVELOPE_POINT_COUNT = G_N_ELEMENTS((DescantGateHarmonics){}.harmonic_contrast);
constexpr int NOISE_BAND_COUNT = G_N_ELEMENTS((DescantGateHarmonics){}.noise_contrast);
constexpr float MIN_LEVEL = -4.25f;

struct DescantGateHarmonicAnalyzer {
    DescantFft *fft;
    float envelope_bins[ENVELOPE_POINT_COUNT];
    int noise_edge_bins[NOISE_BAND_COUNT + 1];
};

typedef struct {
    float levels[BIN_COUNT]; /* relative to the total power */
    float f0_bins;
    float harmonic_levels[MAX_HARMONIC_COUNT];
    int harmonic_count;
} Spectrum;

/* Maps @fraction, from 0 to 1, to the bins from @min_hz to 6.9 kHz on a mel scale. */
static float compute_mel_bin(float fraction, float min_hz)
{
    constexpr float corner_hz = 900;
    return ((min_hz + corner_hz) * powf((6900 + corner_hz) / (min_hz + corner_hz), fraction) - corner_hz) /
           BIN_HZ;
}

DescantGateHarmonicAnalyzer *descant_gate_harmonic_analyzer_new(void)
{
    DescantGateHarmonicAnalyzer *analyzer = g_new(DescantGateHarmonicAnalyzer, 1);
    analyzer->fft = descant_fft_new(FFT_SIZE, FFT_SIZE, DESCANT_WINDOW_HANN);
    for (int i = 0; i < ENVELOPE_POINT_COUNT; i++)
        analyzer->envelope_bins[i] = compute_mel_bin((float)i / (ENVELOPE_POINT_COUNT - 1), 150);
    for (int i = 0; i <= NOISE_BAND_COUNT; i++)
        analyzer->noise_edge_bins[i] = (int)lroundf(compute_mel_bin((float)i / NOISE_BAND_COUNT, 130));
    return analyzer;
}

void descant_gate_harmonic_analyzer_free(DescantGateHarmonicAnalyzer *analyzer)
{
    descant_fft_free(analyzer->fft);
    g_free(analyzer);
}

DESCANT_INLINE void compute_levels(DescantFft *fft, const float *center_sample, float *levels)
{
    constexpr float level_per_octave = 0.150515f;
    float power[FFT_SIZE / 2 + 1], total_power = 1e-14f;
    descant_fft_compute_power(fft, center_sample - FFT_SIZE / 2, power);
#pragma omp simd reduction(+ : total_power)
    for (int bin = 0; bin < BIN_COUNT; bin++)
        total_power += power[bin];
    const float scale = 1 / total_power, min_power_ratio = powf(10, 2 * MIN_LEVEL);
    for (int bin = 0; bin < BIN_COUNT; bin++)
        levels[bin] = level_per_octave * descant_approximate_log2(power[bin] * scale + min_power_ratio);
}

DESCANT_INLINE void find_harmonic_levels(Spectrum *spectrum)
{
    spectrum->harmonic_count = (int)((BIN_COUNT - 1) / spectrum->f0_bins);
    for (int k = 0; k < spectrum->harmonic_count; k++) {
        const float center = (float)(k + 1) * spectrum->f0_bins,
                    radius = MIN(0.3f * spectrum->f0_bins, 1 + 0.01f * center);
        const int last_bin = MIN((int)(center + radius + 0.5f), BIN_COUNT - 1);
        float level = MIN_LEVEL;
        for (int bin = (int)(center - radius + 0.5f); bin <= last_bin; bin++)
            level = MAX(level, spectrum->levels[bin]);
        spectrum->harmonic_levels[k] = level;
    }
}

DESCANT_INLINE float interpolate_envelope(const Spectrum *spectrum, float bin)
{
    const int last_index = spectrum->harmonic_count - 1;
    const float position = CLAMP(bin / spectrum->f0_bins - 1, 0, (float)last_index);
    const int index = (int)position;
    const float *levels = spectrum->harmonic_levels;
    return levels[index] + (position - (float)index) * (levels[MIN(index + 1, last_index)] - levels[index]);
}

/* Writes the mean level between the harmonics per band. A band that a harmonic fills repeats the previous
 * band. */
DESCANT_INLINE void measure_noise(const Spectrum *spectrum, const int *edge_bins, float *noise_levels)
{
    const float f0_bins = spectrum->f0_bins, harmonics_per_bin = 1 / f0_bins;
    float weights[BIN_COUNT];
    for (int bin = 0; bin < BIN_COUNT; bin++) {
        const int nearest_harmonic = (int)((float)bin * harmonics_per_bin + 0.5f);
        const float distance = fabsf((float)bin - (float)MAX(nearest_harmonic, 1) * f0_bins);
        weights[bin] = distance >= MIN(0.3f * f0_bins, 3.5f + 0.015f * (float)bin) ? 1 : 0;
    }
    float level = spectrum->levels[edge_bins[0] / 2];
    for (int band = 0; band < NOISE_BAND_COUNT; band++) {
        float sum = 0, count = 0;
        for (int bin = edge_bins[band]; bin < edge_bins[band + 1]; bin++) {
            sum += weights[bin] * spectrum->levels[bin];
            count += weights[bin];
        }
        noise_levels[band] = level = count > 0 ? sum / count : level;
    }
}

/* Subtracts the moving average, which removes most of a microphone's frequency response. */
DESCANT_INLINE void compute_contrast(const float *levels, int count, int radius, float gain, float *contrast)
{
    for (int i = 0; i < count; i++) {
        float sum = 0;
        for (int offset = -radius; offset <= radius; offset++)
            sum += levels[CLAMP(i + offset, 0, count - 1)];
        contrast[i] = gain * (levels[i] - sum / (float)(2 * radius + 1));
    }
}

DESCANT_INLINE void measure_irregularity(const Spectrum *spectrum, float *irregularity)
{
    static const float upper_edges_hz[] = {1100, 2200, 4000, 7000};
    static_assert(sizeof upper_edges_hz == sizeof(DescantGateHarmonics){}.irregularity);
    const float *levels = spectrum->harmonic_levels, f0_hz = spectrum->f0_bins * BIN_HZ;
    int k = 1;
    for (size_t region = 0; region < G_N_ELEMENTS(upper_edges_hz); region++) {
        float sum = 0, count = 0;
        for (; k + 1 < spectrum->harmonic_count && (float)(k + 1) * f0_hz < upper_edges_hz[region];
             k++, count++)
            sum += fabsf(levels[k] - (levels[k - 1] + levels[k + 1]) / 2);
        irregularity[region] = count > 0 ? 5 * sum / count - 1.5f : 0;
    }
}

DESCANT_VECTORIZED void descant_gate_harmonic_analyzer_measure_frame(DescantGateHarmonicAnalyzer *analyzer,
                                                                     const float *center_sample, float f0_hz,
                                                                     DescantGateHarmonics *harmonics)
{
    g_return_if_fail(analyzer != nullptr && f0_hz > 0);
    Spectrum spectrum = {.f0_bins = CLAMP(f0_hz / BIN_HZ, MIN_F0_BINS, BIN_COUNT - 1)};
    compute_levels(analyzer->fft, center_sample, spectrum.levels);
    find_harmonic_levels(&spectrum);
    for (int k = 0; k < DESCANT_GATE_HARMONIC_COUNT; k++)
        harmonics->harmonic_levels[k] = 1.5f + spectrum.harmonic_levels[MIN(k, spectrum.harmonic_count - 1)];

    float envelope[ENVELOPE_POINT_COUNT], noise_levels[NOISE_BAND_COUNT];
    for (int i = 0; i < ENVELOPE_POINT_COUNT; i++)
        envelope[i] = interpolate_envelope(&spectrum, analyzer->envelope_bins[i]);
    compute_contrast(envelope, ENVELOPE_POINT_COUNT, 5, 3.5f, harmonics->harmonic_contrast);
    measure_noise(&spectrum, analyzer->noise_edge_bins, noise_levels);
    compute_contrast(noise_levels, NOISE_BAND_COUNT, 4, 4.5f, harmonics->noise_contrast);
    for (int band = 0; band < NOISE_BAND_COUNT; band += 2)
        harmonics->harmonic_to_noise[band / 2] =
            1.5f * (interpolate_envelope(&spectrum, (float)analyzer->noise_edge_bins[band + 1]) -
                    (noise_levels[band] + noise_levels[band + 1]) / 2 - 1);
    measure_irregularity(&spectrum, harmonics->irregularity);
}
