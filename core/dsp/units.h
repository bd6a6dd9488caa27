/* The sample rate, and conversions between the units of pitch and of level. */
#pragma once

#include <math.h>
#include <stddef.h>

/* All audio after the decoder and the input device is mono at this rate. */
constexpr int DESCANT_RATE_HZ = 48000;
constexpr double DESCANT_STANDARD_A4_HZ = 440.0;
/* The lower bound of levels, so that digital silence is finite in dB. */
constexpr float DESCANT_SILENCE_DB = -140.0f;

/* Fractional MIDI pitch: 69 is A4 at 440 Hz, independent of the user's tuning. */
static inline double descant_hz_to_midi(double hz)
{
    return 69 + 12 * log2(hz / DESCANT_STANDARD_A4_HZ);
}

static inline double descant_midi_to_hz(double midi)
{
    return DESCANT_STANDARD_A4_HZ * exp2((midi - 69) / 12);
}

static inline double descant_compute_interval_cents(double from_hz, double to_hz)
{
    return 1200 * log2(to_hz / from_hz);
}

static inline float descant_power_to_db(float power)
{
    return fmaxf(10 * log10f(power), DESCANT_SILENCE_DB);
}

static inline float descant_db_to_gain(float db)
{
    return powf(10, db / 20);
}

static inline size_t descant_seconds_to_samples(double seconds)
{
    return (size_t)llround(seconds * DESCANT_RATE_HZ);
}

static inline double descant_samples_to_seconds(size_t sample_count)
{
    return (double)sample_count / DESCANT_RATE_HZ;
}
