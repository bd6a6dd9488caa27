/* Audio data augmentation: reverberation, noise, equalization and speed change. All arrays are
 * (element-type float); all random values come from the caller's generator. */
#pragma once

#include "dsp/biquad.h"
#include "dsp/random.h"
#include "dsp/samples.h"

/* Synthesizes a unit-energy room impulse response without the direct path: early reflections, then a tail
 * that decays by 60 dB in @reverb_s, high frequencies first. Returns: (transfer full) */
[[nodiscard]] GArray *descant_synthesize_room_response(DescantRandom *random, float reverb_s);

/* Removes the direct path from the measured @response and normalizes it to unit energy. Returns: (transfer
 * full) */
GArray *descant_extract_room_response(const GArray *response);

/* Adds @samples convolved with @room_response, at @wet_db relative to the dry signal. The length is
 * unchanged. */
void descant_add_reverb(GArray *samples, const GArray *room_response, float wet_db);

/* Synthesizes unit-power noise that falls by 6 dB per octave above @corner_hz. Returns: (transfer full) */
[[nodiscard]] GArray *descant_synthesize_noise(DescantRandom *random, size_t sample_count, float corner_hz);

/* Adds @interference, from a random offset and looped if necessary, @snr_db below the power of @samples. */
void descant_mix_interference(GArray *samples, const GArray *interference, float snr_db,
                              DescantRandom *random);

void descant_apply_filters(GArray *samples, const DescantBiquad *filters, size_t filter_count);

/* Applies a random smooth equalization with a deviation of about @deviation_db, to simulate microphone
 * responses. */
void descant_apply_random_equalizer(GArray *samples, float deviation_db, DescantRandom *random);

/* Attenuates by 12 dB per octave below @low_hz and above @high_hz; 0 disables that filter. */
void descant_limit_band(GArray *samples, float low_hz, float high_hz);

void descant_set_level(GArray *samples, float level_db);

/* Resamples @samples to @ratio times the speed, which scales pitch and formants equally. Returns:
 * (transfer full) */
[[nodiscard]] GArray *descant_change_speed(const GArray *samples, double ratio);

/* Copies up to @sample_count samples from index @start. Returns: (transfer full) */
[[nodiscard]] GArray *descant_samples_copy_range(const GArray *samples, size_t start, size_t sample_count);
