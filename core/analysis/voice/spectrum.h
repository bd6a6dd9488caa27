/* The displayed spectrum: the last 0.1 s, on a log-frequency axis. */
#pragma once

#include "analysis/analysis_buffer.h"

constexpr int DESCANT_SPECTRUM_POINTS = 576;
constexpr double DESCANT_SPECTRUM_LOW_HZ = 50.0;
constexpr double DESCANT_SPECTRUM_HIGH_HZ = 12800.0;
/* The interval between spectra. */
constexpr int DESCANT_SPECTRUM_STEP_FRAMES = 2;

typedef struct {
    double time_s; /* the window's center */
    /* The strongest 10 Hz bin at each point; a sinusoid gives its RMS level in dBFS. */
    float level_db[DESCANT_SPECTRUM_POINTS];
} DescantSpectrum;

/* Maps frequency to position for both data and axes: 0 at the first point, 1 at the last. */
static inline double descant_spectrum_hz_to_position(double hz)
{
    return log(hz / DESCANT_SPECTRUM_LOW_HZ) / log(DESCANT_SPECTRUM_HIGH_HZ / DESCANT_SPECTRUM_LOW_HZ);
}

static inline double descant_spectrum_position_to_hz(double position)
{
    return DESCANT_SPECTRUM_LOW_HZ * pow(DESCANT_SPECTRUM_HIGH_HZ / DESCANT_SPECTRUM_LOW_HZ, position);
}

typedef struct DescantSpectrometer DescantSpectrometer;

/* Returns: (transfer full) */
[[nodiscard]] DescantSpectrometer *descant_spectrometer_new(void);
void descant_spectrometer_free(DescantSpectrometer *spectrometer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSpectrometer, descant_spectrometer_free)

void descant_spectrometer_measure_spectrum(DescantSpectrometer *spectrometer,
                                           const DescantAnalysisBuffer *buffer, gint64 index,
                                           DescantSpectrum *spectrum);
