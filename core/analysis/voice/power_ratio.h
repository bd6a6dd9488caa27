/* Ring: the singing power ratio of Omori et al. (Journal of Voice 10, 1996). */
#pragma once

/* Returns the ratio of the strongest harmonic from 2 to 4 kHz to the strongest below 2 kHz; NaN if either
 * band has none.
 * @power: bins @bin_hz apart, extending to 4 kHz + @f0_hz / 2. */
float descant_compute_singing_power_ratio_db(const float *power, float bin_hz, float f0_hz);
