/* Recent spectra of an ensemble on a pitch axis, with a window long enough to resolve adjacent voices. */
#pragma once

#include "analysis/analysis_buffer.h"
#include "dsp/fft.h"
#include "dsp/vector.h"

/* Ensemble frame n is centered on analysis frame n * DESCANT_ENSEMBLE_STEP_HOPS. */
constexpr int DESCANT_ENSEMBLE_STEP_HOPS = 4;
#define DESCANT_ENSEMBLE_STEP_S ((double)DESCANT_ENSEMBLE_STEP_HOPS / DESCANT_FRAMES_PER_S)
constexpr int DESCANT_ENSEMBLE_HISTORY_FRAMES = 16;
constexpr int DESCANT_ENSEMBLE_LOOKAHEAD_FRAMES = 7;
constexpr int DESCANT_ENSEMBLE_MAX_BATCH_FRAMES = 250;

/* 128 ms of the narrowband signal, zero-padded to twice that, up to 6 kHz. */
constexpr int DESCANT_ENSEMBLE_BINS = 1536;
constexpr float DESCANT_ENSEMBLE_BIN_HZ = DESCANT_NARROWBAND_RATE_HZ / 4096.0f;

/* Cells of 20 cents from MIDI pitch 0. Cells outside the spectrum are at the silence level. */
constexpr int DESCANT_CELLS_PER_SEMITONE = 5;
constexpr int DESCANT_CELLS = 688;
constexpr int DESCANT_LOWEST_PITCH_CELL = 34 * DESCANT_CELLS_PER_SEMITONE;
constexpr int DESCANT_HIGHEST_PITCH_CELL = 89 * DESCANT_CELLS_PER_SEMITONE;

typedef struct {
    float bin_db[DESCANT_ENSEMBLE_BINS];
    float level_db[DESCANT_CELLS];      /* maximum over the cell and its two neighbors */
    float prominence_db[DESCANT_CELLS]; /* level_db above the local mean of the spectrum */
    float salience[DESCANT_CELLS];      /* weighted prominence of the harmonics of the cell's pitch */
} DescantEnsembleLayer;

typedef struct {
    DescantBin bins[DESCANT_ENSEMBLE_BINS];
    DescantEnsembleLayer mixture;
    DescantEnsembleLayer voices; /* stationary partials attenuated; not yet valid in the newest frame */
    float peak_db;
} DescantEnsembleSpectrum;

/* @a, @b and @c are one bin in three evenly spaced frames. Returns a power ratio: 0 for an exponentially
 * decaying sinusoid such as a string partial, because @b is then the geometric mean of @a and @c; about 1
 * for a voice. */
DESCANT_INLINE float descant_compute_nonstationarity(DescantBin a, DescantBin b, DescantBin c)
{
    const float outer_re = a.re * c.re - a.im * c.im, outer_im = a.re * c.im + a.im * c.re;
    const float error_re = outer_re - (b.re * b.re - b.im * b.im), error_im = outer_im - 2 * b.re * b.im;
    const float middle_power = b.re * b.re + b.im * b.im;
    return (error_re * error_re + error_im * error_im) /
           (outer_re * outer_re + outer_im * outer_im + middle_power * middle_power + 1e-30f);
}

typedef struct DescantEnsembleSpectra DescantEnsembleSpectra;

/* Returns: (transfer full) */
[[nodiscard]] DescantEnsembleSpectra *descant_ensemble_spectra_new(guint thread_count);
void descant_ensemble_spectra_free(DescantEnsembleSpectra *spectra);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantEnsembleSpectra, descant_ensemble_spectra_free)

/* Receives up to DESCANT_ENSEMBLE_MAX_BATCH_FRAMES frames whose history and lookahead are both available. */
typedef void (*DescantFramesReadyFunc)(void *data, gint64 first, size_t count);

/* Call with consecutive ranges of new analysis frames. */
void descant_ensemble_spectra_process_range(DescantEnsembleSpectra *spectra,
                                            const DescantAnalysisBuffer *buffer, DescantFrameRange range,
                                            DescantFramesReadyFunc func, void *data);

/* Returns: (transfer none): silence for a negative @frame. */
const DescantEnsembleSpectrum *descant_ensemble_spectra_get_frame(const DescantEnsembleSpectra *spectra,
                                                                  gint64 frame);

/* Converts a frequency @ratio to an interval in cells. */
static inline float descant_ratio_to_cells(float ratio)
{
    return 12 * DESCANT_CELLS_PER_SEMITONE * log2f(ratio);
}
