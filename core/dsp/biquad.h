/* Second-order filters at DESCANT_RATE_HZ. */
#pragma once

#include <stddef.h>

typedef struct {
    double b0, b1, b2, a1, a2;
} DescantBiquad;

/* Zero-initialize. Separate from the coefficients, so that those can change during processing. */
typedef struct {
    double x1, x2, y1, y2;
} DescantBiquadState;

DescantBiquad descant_biquad_design_low_pass(double cutoff_hz, double q);
DescantBiquad descant_biquad_design_high_pass(double cutoff_hz, double q);
/* Unity gain at @center_hz. */
DescantBiquad descant_biquad_design_band_pass(double center_hz, double q);
/* @gain_db at @center_hz, unity gain far from it. */
DescantBiquad descant_biquad_design_peak(double center_hz, double q, double gain_db);
/* A two-pole formant resonator with unity gain at 0 Hz. */
DescantBiquad descant_biquad_design_resonator(double center_hz, double bandwidth_hz);

double descant_biquad_compute_power_gain(const DescantBiquad *filter, double hz);

static inline double descant_biquad_process_sample(const DescantBiquad *filter, DescantBiquadState *state,
                                                   double x)
{
    const double y = filter->b0 * x + filter->b1 * state->x1 + filter->b2 * state->x2 -
                     filter->a2 * state->y2 - filter->a1 * state->y1;
    *state = (DescantBiquadState){x, state->x1, y, state->y1};
    return y;
}

void descant_biquad_process_block(const DescantBiquad *filter, DescantBiquadState *state, float *samples,
                                  size_t count);
