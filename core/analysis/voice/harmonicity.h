/* The harmonics-to-noise ratio by cross-correlation (Boersma, Proceedings of the Institute of Phonetic
 * Sciences 17, 1993): the ratio of periodic to aperiodic power. */
#pragma once

/* @center points into samples at DESCANT_RATE_HZ that are valid for 25 ms in both directions. */
float descant_measure_hnr_db(const float *center, float f0_hz);
