#include "synth/piano_synth.h"

#include <complex.h>
#include <glib.h>

#include "dsp/units.h"

constexpr int MAX_PARTIALS = 20;
constexpr int MAX_PARTIAL_HZ = 9000;
constexpr int ATTACK_SAMPLES = 144;

void descant_piano_add_note(float *samples, size_t count, double f0_hz, double duration_s, float level_db)
{
    const size_t sustain_samples = descant_seconds_to_samples(duration_s);
    const size_t release_samples = descant_seconds_to_samples(DESCANT_PIANO_RELEASE_S);
    const double stiffness = 1e-4 * pow(f0_hz / 220, 0.8), hammer_position = 0.12;

    double complex phasors[MAX_PARTIALS], rotations[MAX_PARTIALS];
    double power = 0;
    int partial_count = 0;
    for (int n = 1; n <= MAX_PARTIALS && (n == 1 || n * f0_hz < MAX_PARTIAL_HZ); n++, partial_count++) {
        const double hz = n * f0_hz * sqrt((1 + stiffness * n * n) / (1 + stiffness));
        const double amplitude = sin(G_PI * n * hammer_position) / pow(n, 1.6) * exp(-hz / 4000);
        const double decay_per_s = 0.7 + hz / 700;
        phasors[partial_count] = amplitude;
        rotations[partial_count] = cexp((-decay_per_s + 2 * G_PI * hz * I) / DESCANT_RATE_HZ);
        power += amplitude * amplitude / 2;
    }

    const double gain = descant_db_to_gain(level_db) / sqrt(power);
    for (size_t i = 0; i < MIN(count, sustain_samples + release_samples); i++) {
        double sum = 0;
        for (int k = 0; k < partial_count; k++)
            sum += cimag(phasors[k] *= rotations[k]);
        const double release_envelope =
            i < sustain_samples ? 1 : 1 - (double)(i - sustain_samples) / (double)release_samples;
        samples[i] += (float)(sum * gain * MIN(1, (double)i / ATTACK_SAMPLES) * release_envelope *
                              release_envelope * release_envelope);
    }
}
