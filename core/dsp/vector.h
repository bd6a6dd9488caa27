/* Arithmetic on float arrays, using the widest SIMD instructions available. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Compiles a function for each vector width and selects a version at load time, which is before sanitizers
 * initialize. Reductions need `#pragma omp simd reduction` to vectorize. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) &&                           \
    !defined(__SANITIZE_ADDRESS__)
#define DESCANT_VECTORIZED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define DESCANT_VECTORIZED
#endif

/* For callees of a DESCANT_VECTORIZED function, so that they are compiled for the caller's instruction
 * set. */
#define DESCANT_INLINE static inline __attribute__((always_inline))

/* descant_multiply_add() works on this many columns at a time. */
constexpr int DESCANT_LANES = 16;

/* Within 0.0002 of log2(@x) for a positive, normal @x. Unlike log2f() it vectorizes. */
DESCANT_INLINE float descant_approximate_log2(float x)
{
    union {
        float value;
        int32_t bits;
    } float_bits = {x};
    const float exponent = (float)((float_bits.bits >> 23) - 127);
    float_bits.bits = (float_bits.bits & 0x007fffff) | 0x3f800000;
    const float mantissa = float_bits.value - 1;
    return exponent + mantissa * (1.4380676f + mantissa * (-0.6746666f +
                                                           mantissa * (0.3179700f + mantissa * -0.0813710f)));
}

float descant_compute_dot_product(const float *a, const float *b, size_t count);
float descant_compute_mean_power(const float *samples, size_t count);

/* @sum += @gain * @values */
void descant_add_scaled(float *sum, const float *values, float gain, size_t count);
void descant_scale_values(float *values, float gain, size_t count);

/* Clamps to DESCANT_SILENCE_DB. @db may alias @power. */
void descant_powers_to_db(const float *power, float *db, size_t count);

/* Copies, replacing NaN and magnitudes above 65536 with 0. @destination may alias @source. */
void descant_copy_finite(float *destination, const float *source, size_t count);

/* The index of the first maximum. @count must be at least 1. */
size_t descant_find_max_index(const float *values, size_t count);

/* Converts log-likelihoods to probabilities in place. Returns their log-sum-exp. */
float descant_apply_softmax(float *values, size_t count);

/* The linearly interpolated quantile at @fraction (0 to 1). @count must be at least 1. Reorders @values. */
float descant_compute_quantile(float *values, size_t count, float fraction);

/* Element (row, column) is values[row * row_stride + column * column_stride]. */
typedef struct {
    const float *values;
    size_t row_stride, column_stride;
} DescantStridedMatrix;

/* @sum (row_count x column_count) += @a (row_count x depth) * @b (depth x column_count). @column_count is
 * a multiple of DESCANT_LANES. A row's result is independent of @row_count. */
void descant_multiply_add(float *sum, DescantStridedMatrix a, const float *b, size_t row_count, size_t depth,
                          size_t column_count);

/* Decaying filter states become denormal, which is slow. Enables flush-to-zero for the calling thread and
 * the threads it creates. Returns the previous mode, for descant_restore_denormals(). */
unsigned descant_flush_denormals(void);
void descant_restore_denormals(unsigned mode);
