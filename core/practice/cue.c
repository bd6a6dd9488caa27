#include "practice/cue.h"

#include <complex.h>

#include "dsp/units.h"
#include "synth/piano_synth.h"

/* A piano note has decayed to near silence after this time. */
constexpr int MAX_PIANO_S = 4;
/* Holds one complete note that starts at any offset in a block. */
constexpr int PIANO_BUFFER_SAMPLES = (MAX_PIANO_S + 1) * DESCANT_RATE_HZ;
constexpr int BLOCK_SAMPLES = 480;
constexpr int PARTIAL_COUNT = 8;

constexpr double fade_s = 0.02;

typedef struct {
    DescantTone tone;
    double complex phasor; /* phase of a sustained tone */
} Oscillator;

typedef struct {
    DescantSource source;
    Oscillator *oscillators; /* (owned) */
    size_t oscillator_count;
    size_t position, end_position;
    float *piano_buffer; /* (owned): ring buffer of pending piano samples */
    float *note_buffer;  /* (owned): scratch space of the same size */
} Cue;

static void render_piano_note(Cue *cue, const DescantTone *tone, size_t start_position)
{
    const double sustain_s = MIN(tone->length_s, MAX_PIANO_S);
    const size_t count = descant_seconds_to_samples(sustain_s + DESCANT_PIANO_RELEASE_S);
    memset(cue->note_buffer, 0, count * sizeof(float));
    descant_piano_add_note(cue->note_buffer, count, descant_midi_to_hz(tone->midi), sustain_s, -18);
    for (size_t i = 0; i < count; i++)
        cue->piano_buffer[(start_position + i) % PIANO_BUFFER_SAMPLES] += cue->note_buffer[i];
}

/* Strong low partials keep the pitch audible on small loudspeakers. Consecutive tones crossfade, so the
 * segments of a slide join at constant level. */
static void render_sustained_tone(Oscillator *oscillator, double time_s, float *samples, size_t count)
{
    static const double partial_gains[PARTIAL_COUNT] = {1, 0.7, 0.45, 0.25, 0.12, 0.08, 0.04, 0.02};
    const DescantTone *tone = &oscillator->tone;
    const double gain = tone->kind == DESCANT_TONE_DRONE ? 0.04 : 0.1;
    const double fraction = CLAMP((time_s - tone->start_s) / tone->length_s, 0, 1);
    const double hz = descant_midi_to_hz(tone->midi + fraction * (tone->end_midi - tone->midi));
    const double complex rotation = cexp(2 * G_PI * I * hz / DESCANT_RATE_HZ);
    oscillator->phasor /= cabs(oscillator->phasor);
    for (size_t i = 0; i < count; i++) {
        const double elapsed_s = time_s + descant_samples_to_seconds(i) - tone->start_s;
        const double envelope = MIN(elapsed_s, tone->length_s + fade_s - elapsed_s) / fade_s;
        double complex harmonic = 1;
        double sum = 0;
        oscillator->phasor *= rotation;
        for (int k = 0; k < PARTIAL_COUNT; k++)
            sum += partial_gains[k] * cimag(harmonic *= oscillator->phasor);
        samples[i] += (float)(sum * gain * CLAMP(envelope, 0, 1));
    }
}

static void render_block(Cue *cue, float *samples, size_t count)
{
    const double time_s = descant_samples_to_seconds(cue->position);
    double complex previous_phasor = 1;
    for (size_t i = 0; i < cue->oscillator_count; i++) {
        const DescantTone *tone = &cue->oscillators[i].tone;
        const size_t start_position = descant_seconds_to_samples(tone->start_s);
        if (start_position >= cue->position + count)
            continue;
        /* The next segment of a slide continues with the same phase. */
        if (start_position >= cue->position)
            cue->oscillators[i].phasor = previous_phasor;
        previous_phasor = cue->oscillators[i].phasor;
        if (tone->kind == DESCANT_TONE_PIANO && start_position >= cue->position)
            render_piano_note(cue, tone, start_position);
        else if (tone->kind != DESCANT_TONE_PIANO && time_s < tone->start_s + tone->length_s + fade_s)
            render_sustained_tone(&cue->oscillators[i], time_s, samples, count);
    }
    for (size_t i = 0; i < count; i++, cue->position++) {
        float *piano_sample = &cue->piano_buffer[cue->position % PIANO_BUFFER_SAMPLES];
        samples[i] += *piano_sample;
        *piano_sample = 0;
    }
}

static size_t cue_read(DescantSource *source, float *samples, size_t count)
{
    Cue *cue = (Cue *)source;
    count = MIN(count, cue->end_position - cue->position);
    memset(samples, 0, count * sizeof(float));
    for (size_t offset = 0; offset < count; offset += BLOCK_SAMPLES)
        render_block(cue, samples + offset, MIN(count - offset, BLOCK_SAMPLES));
    return count;
}

static void cue_free(DescantSource *source)
{
    Cue *cue = (Cue *)source;
    g_free(cue->oscillators);
    g_free(cue->piano_buffer);
    g_free(cue->note_buffer);
    g_free(cue);
}

DescantSource *descant_cue_new(const DescantTone *tones, size_t tone_count)
{
    Cue *cue = g_new(Cue, 1);
    *cue = (Cue){
        .source = {.read = cue_read, .free = cue_free},
        .oscillators = g_new(Oscillator, tone_count),
        .oscillator_count = tone_count,
        .piano_buffer = g_new0(float, PIANO_BUFFER_SAMPLES),
        .note_buffer = g_new(float, PIANO_BUFFER_SAMPLES),
    };
    double end_s = 0;
    for (size_t i = 0; i < tone_count; i++) {
        cue->oscillators[i] = (Oscillator){tones[i], 1};
        end_s = MAX(end_s, tones[i].start_s + tones[i].length_s + DESCANT_PIANO_RELEASE_S);
    }
    cue->end_position = descant_seconds_to_samples(end_s);
    cue->source.length_s = end_s;
    return &cue->source;
}

DescantSource *descant_cue_new_drone(double midi)
{
    constexpr double max_length_s = 86400;
    return descant_cue_new(&(DescantTone){DESCANT_TONE_DRONE, 0, max_length_s, midi, midi}, 1);
}
