/* A windowed real FFT. Use each instance from one thread; creating and freeing are thread-safe. */
#pragma once

#include <glib.h>

typedef enum {
    DESCANT_WINDOW_NONE,
    DESCANT_WINDOW_HANN,
    DESCANT_WINDOW_HAMMING,
} DescantWindowShape;

typedef struct {
    float re, im;
} DescantBin;

typedef struct DescantFft DescantFft;

/* Transforms @length samples, multiplied by @window and zero-padded to @size. Returns: (transfer full) */
[[nodiscard]] DescantFft *descant_fft_new(size_t length, size_t size, DescantWindowShape window);
void descant_fft_free(DescantFft *fft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantFft, descant_fft_free)

/* Returns: (transfer none): size / 2 + 1 unscaled bins, writable and valid until the next call. */
DescantBin *descant_fft_compute_forward(DescantFft *fft, const float *samples);

/* Writes size / 2 + 1 values to @power, scaled so that a sine at a bin frequency yields its mean square. */
void descant_fft_compute_power(DescantFft *fft, const float *samples, float *power);

/* Creates the inverse plan, which is optional. Call it once before descant_fft_compute_inverse(). */
void descant_fft_plan_inverse(DescantFft *fft);

/* Writes the @size samples of the inverse transform of the bins from descant_fft_compute_forward(), and
 * overwrites those bins. */
void descant_fft_compute_inverse(DescantFft *fft, float *samples);

/* Writes a window that peaks at @length / 2. */
void descant_window_fill(DescantWindowShape window, float *weights, size_t length);
