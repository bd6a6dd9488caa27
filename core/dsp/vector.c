#include "dsp/vector.h"

#include <glib.h>
#include <gsl/gsl_statistics_float.h>
#include <string.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "dsp/units.h"

DESCANT_VECTORIZED float descant_compute_dot_product(const float *a, const float *b, size_t count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

float descant_compute_mean_power(const float *samples, size_t count)
{
    return count ? descant_compute_dot_product(samples, samples, count) / (float)count : 0;
}

DESCANT_VECTORIZED void descant_add_scaled(float *sum, const float *values, float gain, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum[i] += gain * values[i];
}

DESCANT_VECTORIZED void descant_scale_values(float *values, float gain, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] *= gain;
}

DESCANT_VECTORIZED void descant_powers_to_db(const float *power, float *db, size_t count)
{
    const float min_power = powf(10, DESCANT_SILENCE_DB / 10), db_per_doubling = 3.0103f;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        db[i] = db_per_doubling * descant_approximate_log2(power[i] > min_power ? power[i] : min_power);
}

DESCANT_VECTORIZED void descant_copy_finite(float *destination, const float *source, size_t count)
{
    constexpr float max_magnitude = 65536;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        destination[i] = fabsf(source[i]) <= max_magnitude ? source[i] : 0;
}

size_t descant_find_max_index(const float *values, size_t count)
{
    return gsl_stats_float_max_index(values, 1, count);
}

float descant_apply_softmax(float *values, size_t count)
{
    const float max_value = values[descant_find_max_index(values, count)];
    float total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i] = expf(values[i] - max_value);
    for (size_t i = 0; i < count; i++)
        values[i] /= total;
    return max_value + logf(total);
}

float descant_compute_quantile(float *values, size_t count, float fraction)
{
    const double position = (double)fraction * (double)(count - 1);
    const size_t lower_index = (size_t)position;
    const float lower_value = gsl_stats_float_select(values, 1, count, lower_index);
    if (lower_index + 1 >= count)
        return lower_value;
    return lower_value + (float)(position - (double)lower_index) *
                             (gsl_stats_float_select(values, 1, count, lower_index + 1) - lower_value);
}

/* Per-access sanitizer checks slow inference many times, so each array is checked once on entry. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define CHECKED_ON_ENTRY __attribute__((no_sanitize("address", "undefined")))
#define check_floats(values, count)                                                                          \
    g_assert(!__asan_region_is_poisoned((void *)(values), (count) * sizeof(float)))
#else
#define CHECKED_ON_ENTRY
#define check_floats(values, count) ((void)0)
#endif

/* A 6 x 16 tile fills the AVX2 registers without spilling. */
constexpr int TILE_ROWS = 6;

CHECKED_ON_ENTRY DESCANT_INLINE void multiply_tile(float *sum, DescantStridedMatrix a, const float *b,
                                                   size_t row_count, size_t depth, size_t column_count)
{
    float tile[TILE_ROWS][DESCANT_LANES];
    for (size_t row = 0; row < row_count; row++)
        memcpy(tile[row], sum + row * column_count, sizeof tile[row]);
    for (size_t k = 0; k < depth; k++) {
#pragma GCC unroll 6
        for (size_t row = 0; row < row_count; row++) {
            const float factor = a.values[row * a.row_stride + k * a.column_stride];
#pragma omp simd
            for (size_t lane = 0; lane < DESCANT_LANES; lane++)
                tile[row][lane] += factor * b[k * column_count + lane];
        }
    }
    for (size_t row = 0; row < row_count; row++)
        memcpy(sum + row * column_count, tile[row], sizeof tile[row]);
}

CHECKED_ON_ENTRY DESCANT_VECTORIZED void descant_multiply_add(float *sum, DescantStridedMatrix a,
                                                              const float *b, size_t row_count, size_t depth,
                                                              size_t column_count)
{
    check_floats(sum, row_count * column_count);
    check_floats(a.values,
                 row_count && depth ? (row_count - 1) * a.row_stride + (depth - 1) * a.column_stride + 1 : 0);
    check_floats(b, depth * column_count);
    for (size_t row = 0; row < row_count;) {
        const size_t tile_row_count = row_count - row >= TILE_ROWS ? TILE_ROWS : 1;
        const DescantStridedMatrix submatrix = {a.values + row * a.row_stride, a.row_stride, a.column_stride};
        for (size_t column = 0; column < column_count; column += DESCANT_LANES) {
            if (tile_row_count == TILE_ROWS)
                multiply_tile(sum + row * column_count + column, submatrix, b + column, TILE_ROWS, depth,
                              column_count);
            else
                multiply_tile(sum + row * column_count + column, submatrix, b + column, 1, depth,
                              column_count);
        }
        row += tile_row_count;
    }
}

unsigned descant_flush_denormals(void)
{
#ifdef __SSE__
    const unsigned mode = _mm_getcsr(), ftz_daz_mask = 0x8040;
    _mm_setcsr(mode | ftz_daz_mask);
    return mode;
#else
    return 0;
#endif
}

void descant_restore_denormals(unsigned mode)
{
#ifdef __SSE__
    _mm_setcsr(mode);
#else
    (void)mode;
#endif
}
