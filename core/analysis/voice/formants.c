#include "analysis/voice/formants.h"

#include "analysis/analysis_buffer.h"
#include "dsp/vector.h"

constexpr int LPC_ORDER = 18;
constexpr int WINDOW_LENGTH = 384;
constexpr int REWEIGHTING_PASSES = 2;
constexpr int EXCITATION_RADIUS = 6; /* assumed extent of an excitation on each side, in samples */
constexpr int ROOT_LANES = 24;
constexpr int MAX_ROOT_ITERATIONS = 40;

constexpr int MAX_BANDWIDTH_HZ = 800;

/* Least squares for the filter 1 + a[1] z^-1 + ... that best whitens @x, by Cholesky's method. */
DESCANT_VECTORIZED static bool solve_weighted_lpc(const float *x, const float *weights,
                                                  float a[LPC_ORDER + 1])
{
    double c[LPC_ORDER + 1][LPC_ORDER + 1];
    for (int i = 0; i <= LPC_ORDER; i++) {
        float weighted[WINDOW_LENGTH];
        for (int n = 0; n < WINDOW_LENGTH; n++)
            weighted[n] = weights[n] * x[n - LPC_ORDER + i];
        for (int j = 0; j <= i; j++) {
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int n = 0; n < WINDOW_LENGTH; n++)
                sum += weighted[n] * x[n - LPC_ORDER + j];
            c[i][j] = sum;
        }
        c[i][i] *= 1 + 3e-6; /* diagonal loading against rounding errors in the sums */
    }
    for (int i = 0; i <= LPC_ORDER; i++) {
        for (int j = 0; j <= i && j < LPC_ORDER; j++) {
            double residual = c[i][j];
            for (int k = 0; k < j; k++)
                residual -= c[i][k] * c[j][k];
            if (i == j && !(residual > 0))
                return false;
            c[i][j] = i == j ? 1 / sqrt(residual) : residual * c[j][j];
        }
    }
    a[0] = 1;
    for (int i = LPC_ORDER - 1; i >= 0; i--) {
        for (int k = i + 1; k < LPC_ORDER; k++)
            c[LPC_ORDER][i] -= c[k][i] * c[LPC_ORDER][k];
        c[LPC_ORDER][i] *= c[i][i];
        a[LPC_ORDER - i] = (float)-c[LPC_ORDER][i];
    }
    return true;
}

DESCANT_VECTORIZED static void compute_residual_weights(const float *x, const float a[LPC_ORDER + 1],
                                                        float *weights)
{
    float error[WINDOW_LENGTH + 2 * EXCITATION_RADIUS] = {}, total_energy = 0;
    for (int k = 0; k <= LPC_ORDER; k++)
        for (int n = 0; n < WINDOW_LENGTH + 2 * EXCITATION_RADIUS; n++)
            error[n] += a[k] * x[n - EXCITATION_RADIUS - k];
#pragma omp simd reduction(+ : total_energy)
    for (int n = 0; n < WINDOW_LENGTH + 2 * EXCITATION_RADIUS; n++) {
        error[n] *= error[n];
        total_energy += error[n];
    }
    for (int n = 0; n < WINDOW_LENGTH; n++) {
        float local_energy = 0;
        for (int k = 0; k <= 2 * EXCITATION_RADIUS; k++)
            local_energy += error[n + k];
        weights[n] =
            1 / (0.01f + local_energy * WINDOW_LENGTH / (2 * EXCITATION_RADIUS * total_energy + 1e-30f));
    }
}

/* All roots at once, by the method of Durand and Kerner. */
DESCANT_VECTORIZED static void find_roots(const float a[LPC_ORDER + 1], float *restrict re,
                                          float *restrict im)
{
    for (int i = 0; i < ROOT_LANES; i++) {
        const float angle = 2 * (float)G_PI * ((float)i + 0.3f) / LPC_ORDER;
        re[i] = 0.93f * cosf(angle);
        im[i] = 0.93f * sinf(angle);
    }
    for (int iteration = 0, unconverged = 1; iteration < MAX_ROOT_ITERATIONS && unconverged; iteration++) {
        float p_re[ROOT_LANES], p_im[ROOT_LANES], q_re[ROOT_LANES], q_im[ROOT_LANES];
        for (int i = 0; i < ROOT_LANES; i++) {
            p_re[i] = q_re[i] = 1;
            p_im[i] = q_im[i] = 0;
        }
        for (int k = 0; k < LPC_ORDER; k++) {
            for (int i = 0; i < ROOT_LANES; i++) {
                const float d_re = re[i] - re[k] + (float)(i == k), d_im = im[i] - im[k];
                const float p = p_re[i], q = q_re[i];
                p_re[i] = p * re[i] - p_im[i] * im[i] + a[k + 1];
                p_im[i] = p * im[i] + p_im[i] * re[i];
                q_re[i] = q * d_re - q_im[i] * d_im;
                q_im[i] = q * d_im + q_im[i] * d_re;
            }
        }
        unconverged = 0;
        for (int i = 0; i < LPC_ORDER; i++) {
            const float scale = 1 / (q_re[i] * q_re[i] + q_im[i] * q_im[i] + 1e-30f);
            const float d_re = (p_re[i] * q_re[i] + p_im[i] * q_im[i]) * scale;
            const float d_im = (p_im[i] * q_re[i] - p_re[i] * q_im[i]) * scale;
            re[i] -= d_re;
            im[i] -= d_im;
            unconverged |= d_re * d_re + d_im * d_im > 1e-6f;
        }
    }
}

static void select_formants(const float *re, const float *im, float formant_hz[DESCANT_FORMANT_COUNT])
{
    static const float low_hz[] = {200, 550, 1700}, high_hz[] = {1200, 3200, 4000};
    const float hz_per_radian = DESCANT_NARROWBAND_RATE_HZ / (2 * (float)G_PI);
    float hz[LPC_ORDER];
    for (int i = 0; i < LPC_ORDER; i++) {
        hz[i] = im[i] > 0 ? atan2f(im[i], re[i]) * hz_per_radian : 0;
        if (hz[i] > 0 && -logf(re[i] * re[i] + im[i] * im[i]) * hz_per_radian > MIN(MAX_BANDWIDTH_HZ, hz[i]))
            hz[i] = 0;
    }
    float floor_hz = 0;
    for (int formant = 0; formant < DESCANT_FORMANT_COUNT; formant++) {
        float lowest_hz = INFINITY;
        for (int i = 0; i < LPC_ORDER; i++)
            if (hz[i] > MAX(floor_hz, low_hz[formant]))
                lowest_hz = MIN(lowest_hz, hz[i]);
        if (lowest_hz > high_hz[formant])
            return;
        formant_hz[formant] = floor_hz = lowest_hz;
    }
}

void descant_measure_formants(const float *center, float f0_hz, float formant_hz[DESCANT_FORMANT_COUNT])
{
    for (int i = 0; i < DESCANT_FORMANT_COUNT; i++)
        formant_hz[i] = NAN;
    if (f0_hz > DESCANT_FORMANTS_MAX_F0_HZ)
        return;
    float emphasized[LPC_ORDER + WINDOW_LENGTH + 2 * EXCITATION_RADIUS], weights[WINDOW_LENGTH],
        a[LPC_ORDER + 1];
    const float *samples = center - G_N_ELEMENTS(emphasized) / 2,
                *x = emphasized + LPC_ORDER + EXCITATION_RADIUS;
    /* The source spectrum rolls off from about @f0_hz, so that is the corner of the pre-emphasis. */
    const float emphasis = expf(-2 * (float)G_PI * f0_hz / DESCANT_NARROWBAND_RATE_HZ);
    for (int n = 0; n < (int)G_N_ELEMENTS(emphasized); n++)
        emphasized[n] = samples[n] - emphasis * samples[n - 1];
    for (int n = 0; n < WINDOW_LENGTH; n++)
        weights[n] = 1;
    for (int pass = 0; pass <= REWEIGHTING_PASSES; pass++) {
        if (pass > 0)
            compute_residual_weights(x, a, weights);
        if (!solve_weighted_lpc(x, weights, a))
            return;
    }
    float re[ROOT_LANES], im[ROOT_LANES];
    find_roots(a, re, im);
    select_formants(re, im, formant_hz);
}
