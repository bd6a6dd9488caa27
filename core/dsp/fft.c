#include "dsp/fft.h"

#include <fftw3.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "dsp/vector.h"

struct DescantFft {
    size_t length, size;
    float *weights, *samples;
    DescantBin *bins;
    float power_scale;
    fftwf_plan forward, inverse;
};

/* FFTW's planner is not thread-safe. Plans use FFTW_ESTIMATE: FFTW_MEASURE takes seconds and makes
 * rounding nondeterministic. */
static pthread_mutex_t planner_lock = PTHREAD_MUTEX_INITIALIZER;

void descant_window_fill(DescantWindowShape window, float *weights, size_t length)
{
    const double cosine_coefficient = window == DESCANT_WINDOW_HANN      ? 0.5
                                      : window == DESCANT_WINDOW_HAMMING ? 0.46
                                                                         : 0;
    for (size_t i = 0; i < length; i++)
        weights[i] =
            (float)(1 - cosine_coefficient - cosine_coefficient * cos(2 * G_PI * (double)i / (double)length));
}

DescantFft *descant_fft_new(size_t length, size_t size, DescantWindowShape window)
{
    DescantFft *fft = g_new0(DescantFft, 1);
    fft->length = length;
    fft->size = size;
    fft->weights = g_new(float, length);
    descant_window_fill(window, fft->weights, length);
    double weight_sum = 0;
    for (size_t i = 0; i < length; i++)
        weight_sum += fft->weights[i];
    fft->power_scale = (float)(2 / (weight_sum * weight_sum));

    pthread_mutex_lock(&planner_lock);
    fft->samples = fftwf_alloc_real(size);
    fft->bins = (DescantBin *)fftwf_alloc_complex(size / 2 + 1);
    fft->forward = fftwf_plan_dft_r2c_1d((int)size, fft->samples, (fftwf_complex *)fft->bins, FFTW_ESTIMATE);
    pthread_mutex_unlock(&planner_lock);
    memset(fft->samples, 0, size * sizeof *fft->samples);
    return fft;
}

void descant_fft_plan_inverse(DescantFft *fft)
{
    g_return_if_fail(fft != nullptr);
    pthread_mutex_lock(&planner_lock);
    fft->inverse =
        fftwf_plan_dft_c2r_1d((int)fft->size, (fftwf_complex *)fft->bins, fft->samples, FFTW_ESTIMATE);
    pthread_mutex_unlock(&planner_lock);
}

void descant_fft_free(DescantFft *fft)
{
    pthread_mutex_lock(&planner_lock);
    fftwf_destroy_plan(fft->forward);
    g_clear_pointer(&fft->inverse, fftwf_destroy_plan);
    fftwf_free(fft->samples);
    fftwf_free(fft->bins);
    pthread_mutex_unlock(&planner_lock);
    g_free(fft->weights);
    g_free(fft);
}

DESCANT_VECTORIZED DescantBin *descant_fft_compute_forward(DescantFft *fft, const float *samples)
{
    for (size_t i = 0; i < fft->length; i++)
        fft->samples[i] = samples[i] * fft->weights[i];
    fftwf_execute(fft->forward);
    return fft->bins;
}

DESCANT_VECTORIZED void descant_fft_compute_power(DescantFft *fft, const float *samples, float *power)
{
    const DescantBin *bins = descant_fft_compute_forward(fft, samples);
    const float scale = fft->power_scale;
    for (size_t i = 0; i <= fft->size / 2; i++)
        power[i] = scale * (bins[i].re * bins[i].re + bins[i].im * bins[i].im);
}

void descant_fft_compute_inverse(DescantFft *fft, float *samples)
{
    g_return_if_fail(fft != nullptr);
    fftwf_execute(fft->inverse);
    memcpy(samples, fft->samples, fft->size * sizeof *samples);
    descant_scale_values(samples, 1 / (float)fft->size, fft->size);
    memset(fft->samples + fft->length, 0, (fft->size - fft->length) * sizeof *samples);
}
