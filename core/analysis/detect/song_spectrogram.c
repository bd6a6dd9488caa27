#include "analysis/detect/song_spectrogram.h"

#include <string.h>

#include "dsp/vector.h"

constexpr int BAND_COUNT = DESCANT_SONG_BANDS;
constexpr int BASS_BANDS = 16;
constexpr int STATIONARY_FRAMES = 8; /* a partial that stays in one band for this many frames is stationary */
constexpr int LEVEL_FRAMES = DESCANT_SONG_SPECTROGRAM_CONTEXT_FRAMES - STATIONARY_FRAMES;
constexpr int NEIGHBOR_BANDS = 6; /* on each side, for the spectral envelope */

/* Bands are evenly spaced in log(hz + knee_hz), because the window limits the resolution at low
 * frequencies. */
constexpr float min_hz = 60;
constexpr float max_hz = 7200;
constexpr float knee_hz = 400;
/* The power floor is floor_fraction of the local mean power plus floor_power, the level of 16-bit dither. */
constexpr float floor_fraction = 3e-6f;
constexpr float floor_power = 1e-12f;

const DescantFraming descant_song_framing = {3072, 3072, DESCANT_RATE_HZ / DESCANT_SONG_FRAMES_PER_S,
                                             DESCANT_WINDOW_HANN, DESCANT_SONG_BINS};

DescantFilterBank *descant_song_bands_new(float transposition)
{
    const float ratio = powf((max_hz + knee_hz) / (min_hz + knee_hz), 1.0f / (BAND_COUNT - 1));
    DescantFilter filters[BAND_COUNT];
    float warped_hz = min_hz + knee_hz;
    for (size_t band = 0; band < BAND_COUNT; band++, warped_hz *= ratio) {
        const float center_hz = (warped_hz - knee_hz) / transposition;
        const float half_width_hz = warped_hz * (ratio - 1) / transposition;
        filters[band] = descant_trapezoid_to_filter(
            (DescantTrapezoid){center_hz - half_width_hz, center_hz, center_hz, center_hz + half_width_hz});
    }
    return descant_filter_bank_new(filters, BAND_COUNT, DESCANT_SONG_BINS, DESCANT_SONG_BIN_HZ);
}

DESCANT_VECTORIZED float descant_song_compute_frame_power(const float *bands)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t band = BASS_BANDS; band < BAND_COUNT; band++)
        sum += bands[band];
    return sum;
}

/* The mean of each band and its neighbors. */
DESCANT_INLINE void smooth_bands(const float *values, float *means)
{
    float padded[BAND_COUNT + 2 * NEIGHBOR_BANDS];
    memcpy(padded + NEIGHBOR_BANDS, values, BAND_COUNT * sizeof *values);
    for (size_t i = 0; i < NEIGHBOR_BANDS; i++) {
        padded[i] = values[0];
        padded[NEIGHBOR_BANDS + BAND_COUNT + i] = values[BAND_COUNT - 1];
    }
#pragma omp simd
    for (size_t band = 0; band < BAND_COUNT; band++) {
        float sum = 0;
#pragma GCC unroll 16
        for (size_t shift = 0; shift <= 2 * NEIGHBOR_BANDS; shift++)
            sum += padded[band + shift];
        means[band] = sum * (1.0f / (2 * NEIGHBOR_BANDS + 1));
    }
}

/* Base-2 logarithms of amplitudes, one row of bands per frame. */
typedef struct {
    float *detail;   /* with the spectral minima between partials raised, because lossy codecs alter them */
    float *envelope; /* relative to the floor */
    float *peaks;    /* @detail relative to the envelope */
} LogSpectra;

DESCANT_VECTORIZED static void compute_log_spectra(const float *bands, size_t frame_count,
                                                   LogSpectra log_spectra)
{
    g_autofree float *powers = g_new(float, frame_count);
    for (size_t frame = 0; frame < frame_count; frame++)
        powers[frame] = descant_song_compute_frame_power(bands + frame * BAND_COUNT);
    for (size_t frame = 0; frame < frame_count; frame++) {
        const size_t first = frame - MIN(frame, LEVEL_FRAMES), end = MIN(frame_count, frame + LEVEL_FRAMES);
        float sum = 0, amplitudes[BAND_COUNT], envelope[BAND_COUNT];
#pragma omp simd reduction(+ : sum)
        for (size_t neighbor_frame = first; neighbor_frame < end; neighbor_frame++)
            sum += powers[neighbor_frame];
        const float floor = floor_fraction * sum / (float)(end - first) + floor_power;
        const float floor_log = descant_approximate_log2(sqrtf(floor));
#pragma omp simd
        for (size_t band = 0; band < BAND_COUNT; band++)
            amplitudes[band] = sqrtf(bands[frame * BAND_COUNT + band] + floor);
        smooth_bands(amplitudes, envelope);
#pragma omp simd
        for (size_t band = 0; band < BAND_COUNT; band++) {
            const float detail = descant_approximate_log2(amplitudes[band] + 0.4f * envelope[band]);
            const float log_envelope = descant_approximate_log2(envelope[band]);
            log_spectra.detail[frame * BAND_COUNT + band] = detail;
            log_spectra.envelope[frame * BAND_COUNT + band] = log_envelope - floor_log;
            log_spectra.peaks[frame * BAND_COUNT + band] = detail - log_envelope;
        }
    }
}

/* Computes the level that each band sustains for STATIONARY_FRAMES before or after @frame. A piano partial
 * does not exceed it, even at its onset; a vocal partial does, because it moves between bands. */
DESCANT_INLINE void compute_stationary_level(const float *log_spectra, size_t frame_count, size_t frame,
                                             float *stationary_level)
{
    float past_minimum[BAND_COUNT], future_minimum[BAND_COUNT];
    memcpy(past_minimum, log_spectra + frame * BAND_COUNT, sizeof past_minimum);
    memcpy(future_minimum, past_minimum, sizeof future_minimum);
    for (size_t lag = 1; lag < STATIONARY_FRAMES; lag++) {
        const float *past_row = log_spectra + (frame - MIN(frame, lag)) * BAND_COUNT;
        const float *future_row = log_spectra + MIN(frame + lag, frame_count - 1) * BAND_COUNT;
#pragma omp simd
        for (size_t band = 0; band < BAND_COUNT; band++) {
            past_minimum[band] = MIN(past_minimum[band], past_row[band]);
            future_minimum[band] = MIN(future_minimum[band], future_row[band]);
        }
    }
#pragma omp simd
    for (size_t band = 0; band < BAND_COUNT; band++)
        stationary_level[band] = MAX(past_minimum[band], future_minimum[band]);
}

/* Least-squares estimate of the frame-to-frame frequency shift of the peaks around each band. The
 * harmonics of a voice shift together. */
DESCANT_INLINE void estimate_frequency_shift(const float *previous_peaks, const float *current_peaks,
                                             float *frequency_shift)
{
    float gradient_product[BAND_COUNT] = {}, squared_slope[BAND_COUNT] = {}, mean_squared_slope[BAND_COUNT];
#pragma omp simd
    for (size_t band = 1; band < BAND_COUNT - 1; band++) {
        const float slope = (previous_peaks[band + 1] + current_peaks[band + 1] - previous_peaks[band - 1] -
                             current_peaks[band - 1]) /
                            4;
        gradient_product[band] = slope * (previous_peaks[band] - current_peaks[band]);
        squared_slope[band] = slope * slope;
    }
    smooth_bands(gradient_product, frequency_shift);
    smooth_bands(squared_slope, mean_squared_slope);
#pragma omp simd
    for (size_t band = 0; band < BAND_COUNT; band++)
        frequency_shift[band] /= mean_squared_slope[band] + 0.03f;
}

DESCANT_VECTORIZED void descant_song_spectrogram_compute(const float *bands, size_t frame_count, float *lines,
                                                         size_t line_stride)
{
    g_autofree float *scratch = g_new(float, 3 * frame_count * BAND_COUNT);
    const LogSpectra log_spectra = {scratch, scratch + frame_count * BAND_COUNT,
                                    scratch + 2 * frame_count * BAND_COUNT};
    compute_log_spectra(bands, frame_count, log_spectra);
    for (size_t frame = 0; frame < frame_count; frame++) {
        const size_t offset = frame * BAND_COUNT;
        float stationary_level[BAND_COUNT], frequency_shift[BAND_COUNT];
        compute_stationary_level(log_spectra.detail, frame_count, frame, stationary_level);
        estimate_frequency_shift(log_spectra.peaks + offset - MIN(offset, BAND_COUNT),
                                 log_spectra.peaks + offset, frequency_shift);
        float *features = lines + frame / 2 * line_stride + frame % 2 * DESCANT_SONG_FEATURE_MAPS;
        /* The constants normalize each feature map to approximately zero mean and unit standard deviation. */
        for (size_t band = 0; band < BAND_COUNT; band++, features += DESCANT_SONG_CHANNELS) {
            features[0] = 0.6f * (log_spectra.envelope[offset + band] - 4);
            features[1] = 2 * (log_spectra.peaks[offset + band] - 0.3f);
            features[2] = 2 * (log_spectra.detail[offset + band] - stationary_level[band] - 0.4f);
            features[3] = 3 * frequency_shift[band];
        }
    }
}
