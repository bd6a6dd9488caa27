#include "analysis/voice/vibrato.h"

#include <math.h>

#include "analysis/analysis_frame.h"

constexpr double MIN_RATE_HZ = 2.8;
/* Random pitch variation is often this slow, so a slower vibrato must be wider. */
constexpr double SLOW_RATE_HZ = 3.5;
constexpr int MIN_SLOW_EXTENT_CENTS = 30;
constexpr double MAX_RATE_HZ = 9.5;
constexpr int MIN_EXTENT_CENTS = 8;
constexpr double MIN_REGULARITY = 0.4;

constexpr int MIN_HALF_CYCLES = 4;
/* This much vibrato is reported regardless of the note's length. */
constexpr int SUFFICIENT_FRAMES = DESCANT_FRAMES_PER_S;

typedef struct {
    float *position, *midi;
    size_t count;
} Extrema;

typedef struct {
    double half_cycles, frame_count, peak_to_peak_semitones;
    double cycle_frames,
        cycle_count; /* whole cycles, which a trend or an asymmetric waveform does not bias */
    double period_deviation, amplitude_deviation;
} Totals;

static void smooth_pitch(const float *midi, size_t count, float *smoothed)
{
    for (size_t i = 2; i + 2 < count; i++)
        smoothed[i - 2] = (midi[i - 2] + midi[i + 2] + 4 * (midi[i - 1] + midi[i + 1]) + 6 * midi[i]) / 16;
}

static double compute_smoothing_gain(double hz)
{
    return pow(cos(G_PI * hz / DESCANT_FRAMES_PER_S), 4);
}

static void add_extremum(Extrema *extrema, const float *midi, size_t index)
{
    const float slope = (midi[index + 1] - midi[index - 1]) / 2,
                curvature = midi[index + 1] - 2 * midi[index] + midi[index - 1];
    const float shift = curvature != 0 ? -slope / curvature : 0;
    extrema->position[extrema->count] = (float)index + shift;
    extrema->midi[extrema->count++] = midi[index] + slope * shift / 2;
}

/* An extremum is accepted once the pitch has reversed by more than hysteresis_semitones, which rejects
 * jitter. */
static void find_extrema(const float *midi, size_t count, Extrema *extrema)
{
    const float hysteresis_semitones = MIN_EXTENT_CENTS / 100.0f;
    float direction = midi[1] > midi[0] ? 1 : -1;
    size_t extremum_index = 1;
    for (size_t i = 2; i < count; i++) {
        const float excursion = direction * (midi[i] - midi[extremum_index]);
        if (excursion < -hysteresis_semitones) {
            add_extremum(extrema, midi, extremum_index);
            direction = -direction;
        }
        if (excursion > 0 || excursion < -hysteresis_semitones)
            extremum_index = i;
    }
}

static double compute_peak_to_peak(const Extrema *extrema, size_t index)
{
    return fabsf(extrema->midi[index + 1] - extrema->midi[index]);
}

/* Whether the three extrema from @first form a vibrato cycle. */
static bool is_cycle(const Extrema *extrema, size_t first)
{
    constexpr double max_asymmetry = 2.5;
    const double first_duration = extrema->position[first + 1] - extrema->position[first];
    const double second_duration = extrema->position[first + 2] - extrema->position[first + 1];
    const double hz = DESCANT_FRAMES_PER_S / (first_duration + second_duration);
    const double first_amplitude = compute_peak_to_peak(extrema, first),
                 second_amplitude = compute_peak_to_peak(extrema, first + 1);
    const bool is_wide = 50 * MIN(first_amplitude, second_amplitude) >= MIN_SLOW_EXTENT_CENTS;
    return hz >= (is_wide ? MIN_RATE_HZ : SLOW_RATE_HZ) && hz <= MAX_RATE_HZ &&
           MAX(first_duration, second_duration) < max_asymmetry * MIN(first_duration, second_duration) &&
           MAX(first_amplitude, second_amplitude) < max_asymmetry * MIN(first_amplitude, second_amplitude);
}

static void accumulate_segment(Totals *totals, const Extrema *extrema, size_t first, size_t last)
{
    if (last - first < MIN_HALF_CYCLES)
        return;
    totals->half_cycles += (double)(last - first);
    totals->frame_count += extrema->position[last] - extrema->position[first];
    const double mean_period =
        2.0 * (extrema->position[last] - extrema->position[first]) / (double)(last - first);
    for (size_t i = first; i + 2 <= last; i++) {
        const double period = extrema->position[i + 2] - extrema->position[i];
        const double first_amplitude = compute_peak_to_peak(extrema, i),
                     second_amplitude = compute_peak_to_peak(extrema, i + 1);
        totals->cycle_count++;
        totals->cycle_frames += period;
        totals->peak_to_peak_semitones += (first_amplitude + second_amplitude) / 2;
        totals->period_deviation += fabs(period / mean_period - 1);
        totals->amplitude_deviation +=
            fabs(first_amplitude - second_amplitude) / (first_amplitude + second_amplitude);
    }
}

DescantVibrato descant_measure_vibrato(const float *midi, size_t count, float *scratch)
{
    const DescantVibrato no_vibrato = {NAN, NAN, NAN};
    if ((double)count < MIN_HALF_CYCLES * DESCANT_FRAMES_PER_S / (2 * MAX_RATE_HZ))
        return no_vibrato;
    Extrema extrema = {scratch + count, scratch + 2 * count, 0};
    smooth_pitch(midi, count, scratch);
    find_extrema(scratch, count - 4, &extrema);

    Totals totals = {};
    for (size_t first = 0, next = 0; next + 2 <= extrema.count; next++) {
        if (next + 2 == extrema.count || !is_cycle(&extrema, next)) {
            accumulate_segment(&totals, &extrema, first, next + 1);
            first = next + 1;
        }
    }
    if (totals.frame_count < MIN((double)count / 3, SUFFICIENT_FRAMES))
        return no_vibrato;
    const double rate_hz = DESCANT_FRAMES_PER_S * totals.cycle_count / totals.cycle_frames;
    const double extent_cents =
        50 * totals.peak_to_peak_semitones / totals.cycle_count / compute_smoothing_gain(rate_hz);
    const double regularity =
        1 - (3 * totals.period_deviation + 1.5 * totals.amplitude_deviation) / totals.cycle_count;
    if (extent_cents < MIN_EXTENT_CENTS || regularity < MIN_REGULARITY)
        return no_vibrato;
    return (DescantVibrato){(float)rate_hz, (float)extent_cents, (float)regularity};
}
