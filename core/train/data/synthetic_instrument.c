#include "analysis/analysis_buffer.h"
#include "train/data/psola.h"
#include "train/data/synthetic_clips.h"

constexpr int HOP_SAMPLES = DESCANT_HOP_SAMPLES;
constexpr int WAVETABLE_SIZE = 512;
constexpr int PARTIAL_COUNT = 40;
constexpr int MAX_PARTIAL_HZ = 7500;

/* These instruments differ from a voice by a much steadier pitch, note changes without a glide, and a
 * timbre that depends on pitch and level instead of formants. */
typedef struct {
    float amplitudes[PARTIAL_COUNT], phases[PARTIAL_COUNT];
    float attack_frames, decay_per_frame, release_frames;
    float drift_cents, vibrato_cents, vibrato_hz, swell_db, noise_gain;
} Instrument;

static Instrument sample_instrument(DescantRandom *random)
{
    Instrument instrument = {};
    const bool is_percussive = descant_random_draw_bernoulli(random, 0.35f);
    const float slope = descant_random_draw_uniform(random, 0.3f, 2.2f),
                deviation_db = descant_random_draw_uniform(random, 2, 8);
    const float even_harmonic_gain = descant_random_draw_bernoulli(random, 0.2f) ? 0.15f : 1;
    const float knee = descant_random_draw_log_uniform(random, 1, 8);
    for (int k = 0; k < PARTIAL_COUNT; k++) {
        instrument.amplitudes[k] = powf(1 + (float)k / knee, -slope - 0.7f) *
                                   (k % 2 ? even_harmonic_gain : 1) *
                                   descant_db_to_gain(deviation_db * descant_random_draw_normal(random));
        instrument.phases[k] = descant_random_draw_uniform(random, 0, WAVETABLE_SIZE);
    }
    instrument.attack_frames = is_percussive ? 1 : descant_random_draw_log_uniform(random, 1.5f, 10);
    instrument.decay_per_frame =
        is_percussive ? expf(-descant_random_draw_log_uniform(random, 0.005f, 0.05f)) : 1;
    instrument.release_frames = descant_random_draw_log_uniform(random, 2, 12);
    instrument.drift_cents = descant_random_draw_log_uniform(random, 0.3f, is_percussive ? 1 : 2.5f);
    instrument.vibrato_cents = !is_percussive && descant_random_draw_bernoulli(random, 0.25f)
                                   ? descant_random_draw_uniform(random, 4, 18)
                                   : 0;
    instrument.vibrato_hz = descant_random_draw_uniform(random, 4.5f, 7);
    instrument.swell_db = is_percussive ? 0.2f : descant_random_draw_uniform(random, 0.4f, 1.8f);
    instrument.noise_gain = descant_random_draw_log_uniform(random, 0.0005f, is_percussive ? 0.003f : 0.04f);
    return instrument;
}

/* Fills @base_table with one period at a low level, and @brightness_table with the component that grows
 * with level. */
static void fill_wavetables(const Instrument *instrument, float hz, float base_table[WAVETABLE_SIZE + 1],
                            float brightness_table[WAVETABLE_SIZE + 1])
{
    float sine[WAVETABLE_SIZE];
    for (int i = 0; i < WAVETABLE_SIZE; i++)
        sine[i] = sinf(2 * (float)G_PI * (float)i / WAVETABLE_SIZE);
    for (int k = 0; k < PARTIAL_COUNT && (float)(k + 1) * hz < MAX_PARTIAL_HZ; k++) {
        const float base_fraction = 1 / (1 + 0.15f * (float)(k * k));
        for (int i = 0; i <= WAVETABLE_SIZE; i++) {
            const float value =
                instrument->amplitudes[k] * sine[((k + 1) * i + (int)instrument->phases[k]) % WAVETABLE_SIZE];
            base_table[i] += base_fraction * value;
            brightness_table[i] += (1 - base_fraction) * value;
        }
    }
}

static void render_note(const Instrument *instrument, float hz, size_t sustain_frames, float *samples,
                        size_t frame_count, DescantRandom *random)
{
    float base_table[WAVETABLE_SIZE + 1] = {}, brightness_table[WAVETABLE_SIZE + 1] = {};
    fill_wavetables(instrument, hz, base_table, brightness_table);
    float position = 0, gain = 0, envelope = 0, peak = 1, drift = 0, level_drift = 0, noise = 0;
    for (size_t frame = 0; frame < MIN(frame_count, sustain_frames + 6 * (size_t)instrument->release_frames);
         frame++) {
        peak *= instrument->decay_per_frame;
        envelope += frame < sustain_frames ? (peak - envelope) / instrument->attack_frames
                                           : -envelope / instrument->release_frames;
        drift = 0.93f * drift + 0.37f * descant_random_draw_normal(random);
        level_drift = 0.99f * level_drift + 0.14f * descant_random_draw_normal(random);
        const float vibrato =
            sinf(2 * (float)G_PI * instrument->vibrato_hz * (float)frame / DESCANT_FRAMES_PER_S);
        const float cents = instrument->drift_cents * drift + instrument->vibrato_cents * vibrato;
        const float position_step = hz * exp2f(cents / 1200) * WAVETABLE_SIZE / DESCANT_RATE_HZ;
        const float swell_db = instrument->swell_db * level_drift + instrument->vibrato_cents * vibrato / 10;
        const float gain_step = (envelope * descant_db_to_gain(swell_db) - gain) / HOP_SAMPLES;
        for (int i = 0; i < HOP_SAMPLES; i++) {
            position +=
                position + position_step < WAVETABLE_SIZE ? position_step : position_step - WAVETABLE_SIZE;
            const int index = MIN((int)position, WAVETABLE_SIZE - 1);
            const float lower_value = base_table[index] + gain * brightness_table[index],
                        upper_value = base_table[index + 1] + gain * brightness_table[index + 1];
            noise += 0.2f * (3 * descant_random_draw_normal(random) - noise);
            gain += gain_step;
            *samples++ += gain * (lower_value + (position - (float)index) * (upper_value - lower_value) +
                                  instrument->noise_gain * noise);
        }
    }
}

DescantLabeledClip *descant_generate_instrument_clip(size_t frame_count, DescantRandom *random)
{
    const Instrument instrument = sample_instrument(random);
    const float center_midi = descant_random_draw_uniform(random, 42, 86),
                beat_frames = descant_random_draw_log_uniform(random, 15, 400);
    DescantLabeledClip *clip = descant_labeled_clip_new(frame_count);
    float midi = center_midi;
    for (size_t frame = 0; frame < frame_count;) {
        const size_t sustain_frames =
            (size_t)(beat_frames * descant_random_draw_log_uniform(random, 0.6f, 1.8f));
        render_note(&instrument, (float)descant_midi_to_hz(midi), sustain_frames,
                    descant_samples_get_data(clip->samples) + frame * HOP_SAMPLES, frame_count - frame,
                    random);
        frame += sustain_frames +
                 (descant_random_draw_bernoulli(random, 0.6f) ? 0 : descant_random_draw_index(random, 40));
        midi += descant_sample_melodic_interval(random, midi - center_midi);
    }
    return clip;
}
