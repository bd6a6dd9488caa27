#include "analysis/ensemble/ensemble_spectra.h"

#include <string.h>

#include "base/parallel.h"
#include "dsp/vector.h"

constexpr int WINDOW_LENGTH = 2048;
constexpr int FFT_SIZE = 4096;
constexpr int BINS = DESCANT_ENSEMBLE_BINS;
constexpr int FIRST_CELL = 28 * DESCANT_CELLS_PER_SEMITONE;
constexpr int END_CELL = 114 * DESCANT_CELLS_PER_SEMITONE;
constexpr int SALIENT_HARMONICS = 8;
constexpr int SINGLE_BATCH_FRAMES = 8;

constexpr float dynamic_range_db = 60;

struct DescantEnsembleSpectra {
    guint thread_count;
    DescantFft *ffts[DESCANT_MAX_THREADS];
    size_t batch_size, capacity;
    DescantEnsembleSpectrum *ring_buffer;
    const DescantAnalysisBuffer
        *buffer;       /* (unowned): valid during descant_ensemble_spectra_process_range() */
    gint64 next_frame; /* the first frame not yet measured */
    float center_bin[END_CELL];
    int first_bin, end_bin; /* range of the bins that map to a cell */
    short cell_of_bin[BINS];
};

static double cell_to_bin(double cell)
{
    return descant_midi_to_hz(cell / DESCANT_CELLS_PER_SEMITONE) / DESCANT_ENSEMBLE_BIN_HZ;
}

static DescantEnsembleSpectrum *get_slot(const DescantEnsembleSpectra *spectra, gint64 frame)
{
    return &spectra->ring_buffer[(size_t)(frame + DESCANT_ENSEMBLE_HISTORY_FRAMES) % spectra->capacity];
}

DescantEnsembleSpectra *descant_ensemble_spectra_new(guint thread_count)
{
    DescantEnsembleSpectra *spectra = g_new0(DescantEnsembleSpectra, 1);
    spectra->thread_count = thread_count;
    for (guint i = 0; i < thread_count; i++)
        spectra->ffts[i] = descant_fft_new(WINDOW_LENGTH, FFT_SIZE, DESCANT_WINDOW_HANN);
    spectra->batch_size = thread_count > 1 ? DESCANT_ENSEMBLE_MAX_BATCH_FRAMES : SINGLE_BATCH_FRAMES;
    spectra->capacity =
        DESCANT_ENSEMBLE_HISTORY_FRAMES + spectra->batch_size + DESCANT_ENSEMBLE_LOOKAHEAD_FRAMES;
    spectra->ring_buffer = g_new0(DescantEnsembleSpectrum, spectra->capacity);
    for (size_t i = 0; i < spectra->capacity; i++) {
        spectra->ring_buffer[i].peak_db = DESCANT_SILENCE_DB;
        for (int cell = 0; cell < DESCANT_CELLS; cell++)
            spectra->ring_buffer[i].mixture.level_db[cell] = spectra->ring_buffer[i].voices.level_db[cell] =
                DESCANT_SILENCE_DB;
    }
    for (int cell = 0; cell < END_CELL; cell++)
        spectra->center_bin[cell] = (float)cell_to_bin(cell);
    spectra->first_bin = (int)ceil(cell_to_bin(FIRST_CELL));
    spectra->end_bin = (int)cell_to_bin(END_CELL - 1);
    for (int bin = spectra->first_bin; bin < spectra->end_bin; bin++)
        spectra->cell_of_bin[bin] = (short)lround(descant_hz_to_midi((float)bin * DESCANT_ENSEMBLE_BIN_HZ) *
                                                  DESCANT_CELLS_PER_SEMITONE);
    return spectra;
}

void descant_ensemble_spectra_free(DescantEnsembleSpectra *spectra)
{
    for (guint i = 0; i < spectra->thread_count; i++)
        descant_fft_free(spectra->ffts[i]);
    g_free(spectra->ring_buffer);
    g_free(spectra);
}

const DescantEnsembleSpectrum *descant_ensemble_spectra_get_frame(const DescantEnsembleSpectra *spectra,
                                                                  gint64 frame)
{
    return get_slot(spectra, frame);
}

/* Sets the levels of @layer, writes the per-cell levels to @cell_db, and returns their maximum. */
DESCANT_INLINE float measure_cells(const DescantEnsembleSpectra *spectra, DescantEnsembleLayer *layer,
                                   float *cell_db)
{
    const float *bin_db = layer->bin_db;
#pragma omp simd
    for (int cell = FIRST_CELL; cell < END_CELL; cell++) {
        const int lower_bin = (int)spectra->center_bin[cell];
        const float fraction = spectra->center_bin[cell] - (float)lower_bin;
        cell_db[cell] = bin_db[lower_bin] + fraction * (bin_db[lower_bin + 1] - bin_db[lower_bin]);
    }
    for (int bin = spectra->first_bin; bin < spectra->end_bin; bin++)
        cell_db[spectra->cell_of_bin[bin]] = MAX(cell_db[spectra->cell_of_bin[bin]], bin_db[bin]);
    for (int cell = FIRST_CELL + 1; cell < END_CELL - 1; cell++)
        layer->level_db[cell] = MAX(cell_db[cell], MAX(cell_db[cell - 1], cell_db[cell + 1]));
    float peak_db = DESCANT_SILENCE_DB;
#pragma omp simd reduction(max : peak_db)
    for (int cell = DESCANT_LOWEST_PITCH_CELL; cell < END_CELL; cell++)
        peak_db = MAX(peak_db, cell_db[cell]);
    return peak_db;
}

DESCANT_INLINE void measure_salience(const DescantEnsembleSpectra *spectra, DescantEnsembleLayer *layer,
                                     const float *cell_db, float peak_db)
{
    /* The floor makes the features of a low-noise recording match those of any other. */
    const float floor_db = peak_db - dynamic_range_db;
    float prefix_sums[BINS + 1], strength[DESCANT_CELLS] = {}, sum = 0;
    for (int i = 0; i < BINS; i++)
        prefix_sums[i + 1] = MAX(layer->bin_db[i] - floor_db, 0);
    prefix_sums[0] = 0;
    for (int i = 1; i <= BINS; i++)
        prefix_sums[i] = sum += prefix_sums[i];
#pragma omp simd
    for (int cell = FIRST_CELL + 1; cell < END_CELL - 1; cell++) {
        const int bin = (int)spectra->center_bin[cell], radius = 14 + bin / 12;
        const int low = MAX(bin - radius, 4), high = MIN(bin + radius + 1, BINS);
        const float local_mean_db = floor_db + (prefix_sums[high] - prefix_sums[low]) / (float)(high - low);
        const float smoothed_db = 0.5f * (cell_db[cell] + layer->level_db[cell]);
        layer->prominence_db[cell] = MAX(layer->level_db[cell] - local_mean_db, -10);
        strength[cell] =
            MAX(smoothed_db - local_mean_db, 0) * (smoothed_db - floor_db) / (20 * dynamic_range_db);
    }

    memset(layer->salience, 0, sizeof layer->salience);
    float weight = 0.4f;
    for (int harmonic = 1; harmonic <= SALIENT_HARMONICS; harmonic++) {
        const float *shifted = strength + lroundf(descant_ratio_to_cells((float)harmonic));
        for (int cell = FIRST_CELL; cell < DESCANT_HIGHEST_PITCH_CELL + 8; cell++)
            layer->salience[cell] += weight * shifted[cell];
        weight *= 0.82f;
    }
}

DESCANT_VECTORIZED static void measure_mixture_layer(void *data, guint thread, size_t begin, size_t end)
{
    const DescantEnsembleSpectra *spectra = data;
    const float sine_to_mean_square = 8.0f / (WINDOW_LENGTH * WINDOW_LENGTH);
    for (gint64 frame = spectra->next_frame + (gint64)begin; frame < spectra->next_frame + (gint64)end;
         frame++) {
        DescantEnsembleSpectrum *spectrum = get_slot(spectra, frame);
        const float *center =
            descant_analysis_buffer_get_narrowband(spectra->buffer, frame * DESCANT_ENSEMBLE_STEP_HOPS);
        const DescantBin *bins =
            descant_fft_compute_forward(spectra->ffts[thread], center - WINDOW_LENGTH / 2);
        float power[BINS], cell_db[END_CELL];
        memcpy(spectrum->bins, bins, sizeof spectrum->bins);
        for (int i = 0; i < BINS; i++)
            power[i] = sine_to_mean_square * (bins[i].re * bins[i].re + bins[i].im * bins[i].im);
        descant_powers_to_db(power, spectrum->mixture.bin_db, BINS);
        spectrum->peak_db = measure_cells(spectra, &spectrum->mixture, cell_db);
        measure_salience(spectra, &spectrum->mixture, cell_db, spectrum->peak_db);
    }
}

/* Lags by one frame, because it needs the following frame. */
DESCANT_VECTORIZED static void measure_voice_layer(void *data, [[maybe_unused]] guint thread, size_t begin,
                                                   size_t end)
{
    const DescantEnsembleSpectra *spectra = data;
    constexpr float voice_nonstationarity = 0.12f;
    constexpr float min_gain = 0.01f;
    constexpr float db_per_doubling = 3.0103f;
    for (gint64 frame = spectra->next_frame + (gint64)begin - 1;
         frame < spectra->next_frame + (gint64)end - 1; frame++) {
        DescantEnsembleSpectrum *spectrum = get_slot(spectra, frame);
        const DescantBin *previous_bins = get_slot(spectra, frame - 1)->bins,
                         *next_bins = get_slot(spectra, frame + 1)->bins;
        float cell_db[END_CELL];
#pragma omp simd
        for (int i = 0; i < BINS; i++) {
            const float nonstationarity_ratio =
                descant_compute_nonstationarity(previous_bins[i], spectrum->bins[i], next_bins[i]) /
                voice_nonstationarity;
            spectrum->voices.bin_db[i] =
                spectrum->mixture.bin_db[i] +
                db_per_doubling *
                    descant_approximate_log2(nonstationarity_ratio / (1 + nonstationarity_ratio) + min_gain);
        }
        measure_salience(spectra, &spectrum->voices, cell_db,
                         measure_cells(spectra, &spectrum->voices, cell_db));
    }
}

void descant_ensemble_spectra_process_range(DescantEnsembleSpectra *spectra,
                                            const DescantAnalysisBuffer *buffer, DescantFrameRange range,
                                            DescantFramesReadyFunc func, void *data)
{
    g_return_if_fail(spectra != nullptr);
    /* The window exceeds an analysis frame's lookahead, so an ensemble frame is delayed by one hop. */
    static_assert(WINDOW_LENGTH / 2 <= DESCANT_NARROWBAND_LOOKAHEAD_SAMPLES + DESCANT_NARROWBAND_HOP_SAMPLES);
    const gint64 end =
        (range.first + (gint64)range.count + DESCANT_ENSEMBLE_STEP_HOPS - 2) / DESCANT_ENSEMBLE_STEP_HOPS;
    spectra->buffer = buffer;
    while (range.count > 0 && spectra->next_frame < end) {
        const size_t count = MIN(spectra->batch_size, (size_t)(end - spectra->next_frame));
        const gint64 first_ready = MAX(spectra->next_frame - DESCANT_ENSEMBLE_LOOKAHEAD_FRAMES, 0);
        descant_parallel_for(spectra->thread_count, count, 16, measure_mixture_layer, spectra);
        descant_parallel_for(spectra->thread_count, count, 16, measure_voice_layer, spectra);
        spectra->next_frame += (gint64)count;
        if (spectra->next_frame - DESCANT_ENSEMBLE_LOOKAHEAD_FRAMES > first_ready)
            func(data, first_ready,
                 (size_t)(spectra->next_frame - DESCANT_ENSEMBLE_LOOKAHEAD_FRAMES - first_ready));
    }
}
