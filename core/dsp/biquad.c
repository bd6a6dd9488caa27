#include "dsp/biquad.h"

#include "dsp/units.h"

static double hz_to_radians(double hz)
{
    return 2 * M_PI * hz / DESCANT_RATE_HZ;
}

/* The bilinear transform of (high s² + band s + low) / (s² + damping s + 1), with s = 1 at @hz. */
static DescantBiquad apply_bilinear_transform(double hz, double damping, double high, double band, double low)
{
    const double k = tan(hz_to_radians(hz) / 2), kk = k * k, scale = 1 / (1 + damping * k + kk);
    return (DescantBiquad){(high + band * k + low * kk) * scale, 2 * (low * kk - high) * scale,
                           (high - band * k + low * kk) * scale, 2 * (kk - 1) * scale,
                           (1 - damping * k + kk) * scale};
}

DescantBiquad descant_biquad_design_low_pass(double cutoff_hz, double q)
{
    return apply_bilinear_transform(cutoff_hz, 1 / q, 0, 0, 1);
}

DescantBiquad descant_biquad_design_high_pass(double cutoff_hz, double q)
{
    return apply_bilinear_transform(cutoff_hz, 1 / q, 1, 0, 0);
}

DescantBiquad descant_biquad_design_band_pass(double center_hz, double q)
{
    return apply_bilinear_transform(center_hz, 1 / q, 0, 1 / q, 0);
}

DescantBiquad descant_biquad_design_peak(double center_hz, double q, double gain_db)
{
    const double half_gain = pow(10, gain_db / 40);
    return apply_bilinear_transform(center_hz, 1 / (q * half_gain), 1, half_gain / q, 1);
}

DescantBiquad descant_biquad_design_resonator(double center_hz, double bandwidth_hz)
{
    const double radius = exp(-hz_to_radians(bandwidth_hz) / 2);
    const double a1 = -2 * radius * cos(hz_to_radians(center_hz)), a2 = radius * radius;
    return (DescantBiquad){.b0 = 1 + a1 + a2, .a1 = a1, .a2 = a2};
}

static double compute_squared_magnitude(double c0, double c1, double c2, double cosine)
{
    return c1 * c1 + (c0 - c2) * (c0 - c2) + 2 * cosine * (c1 * (c0 + c2) + 2 * c0 * c2 * cosine);
}

double descant_biquad_compute_power_gain(const DescantBiquad *filter, double hz)
{
    const double cosine = cos(hz_to_radians(hz));
    return compute_squared_magnitude(filter->b0, filter->b1, filter->b2, cosine) /
           compute_squared_magnitude(1, filter->a1, filter->a2, cosine);
}

void descant_biquad_process_block(const DescantBiquad *filter, DescantBiquadState *state, float *samples,
                                  size_t count)
{
    DescantBiquadState local_state = *state;
    for (size_t i = 0; i < count; i++)
        samples[i] = (float)descant_biquad_process_sample(filter, &local_state, samples[i]);
    *state = local_state;
}
