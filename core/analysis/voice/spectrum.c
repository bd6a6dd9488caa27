#include "analysis/voice/spectrum.h"

#include "dsp/fft.h"
#include "dsp/vector.h"

constexpr int WINDOW_LENGTH = DESCANT_RATE_HZ / 10;
constexpr int BIN_HZ = 10;

struct DescantSpectrometer {
    DescantFft *fft;
    float bins[WINDOW_LENGTH / 2 + 1];
    float center_bin[DESCANT_SPECTRUM_POINTS];
    int first_bin[DESCANT_SPECTRUM_POINTS + 1];
};

static double point_to_bin(double point)
{
    return descant_spectrum_position_to_hz(point / (DESCANT_SPECTRUM_POINTS - 1)) / BIN_HZ;
}

DescantSpectrometer *descant_spectrometer_new(void)
{
    DescantSpectrometer *spectrometer = g_new0(DescantSpectrometer, 1);
    spectrometer->fft = descant_fft_new(WINDOW_LENGTH, WINDOW_LENGTH, DESCANT_WINDOW_HANN);
    for (int point = 0; point < DESCANT_SPECTRUM_POINTS; point++)
        spectrometer->center_bin[point] = (float)point_to_bin(point);
    for (int point = 0; point <= DESCANT_SPECTRUM_POINTS; point++)
        spectrometer->first_bin[point] = (int)ceil(point_to_bin(point - 0.5));
    return spectrometer;
}

void descant_spectrometer_free(DescantSpectrometer *spectrometer)
{
    descant_fft_free(spectrometer->fft);
    g_free(spectrometer);
}

void descant_spectrometer_measure_spectrum(DescantSpectrometer *spectrometer,
                                           const DescantAnalysisBuffer *buffer, gint64 index,
                                           DescantSpectrum *spectrum)
{
    g_return_if_fail(spectrometer != nullptr && spectrum != nullptr);
    float *bins = spectrometer->bins;
    descant_fft_compute_power(spectrometer->fft,
                              descant_analysis_buffer_get_wideband(buffer, index) - WINDOW_LENGTH / 2, bins);
    descant_powers_to_db(bins, bins, (size_t)spectrometer->first_bin[DESCANT_SPECTRUM_POINTS] + 1);
    spectrum->time_s = descant_frame_index_to_seconds(index);
    for (int point = 0; point < DESCANT_SPECTRUM_POINTS; point++) {
        /* Low points interpolate between bins; high points take the maximum of several bins, so that no
         * harmonic is missed. */
        const int lower_bin = (int)spectrometer->center_bin[point];
        const float fraction = spectrometer->center_bin[point] - (float)lower_bin;
        float level_db = bins[lower_bin] + fraction * (bins[lower_bin + 1] - bins[lower_bin]);
        for (int bin = spectrometer->first_bin[point]; bin < spectrometer->first_bin[point + 1]; bin++)
            level_db = MAX(level_db, bins[bin]);
        spectrum->level_db[point] = level_db;
    }
}
