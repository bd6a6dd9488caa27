#include "tests/support/choir.h"

#include "dsp/random.h"
#include "dsp/vector.h"
#include "synth/piano_synth.h"

constexpr int PART_COUNT = 4;
constexpr int HYMN_CHORD_COUNT = 8;

static const float hymn[HYMN_CHORD_COUNT][PART_COUNT] = {{48, 55, 64, 72}, {53, 57, 65, 72}, {50, 57, 65, 69},
                                                         {43, 59, 62, 67}, {45, 57, 64, 72}, {41, 57, 60, 69},
                                                         {43, 55, 62, 71}, {48, 55, 64, 67}};

/* Evenly spaced offsets whose standard deviation is choir.spread_cents. */
static float compute_detuning_cents(TestChoir choir, int singer)
{
    const float count = (float)choir.singer_count;
    return count > 1
               ? choir.spread_cents * ((float)singer - (count - 1) / 2) / sqrtf((count * count - 1) / 12)
               : 0;
}

static void add_section(GArray *mix, TestChoir choir, const DescantMelodyNote *notes, size_t count,
                        size_t part)
{
    const int singer_count = MAX(choir.singer_count, 1);
    for (int singer = 0; singer < singer_count; singer++) {
        DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(notes[0].midi));
        voice.level_db = -28 - 10 * log10f((float)singer_count);
        voice.tract_scale *= 1 + 0.01f * (float)singer;
        voice.pitch_noise_cents = 3;
        voice.vibrato_cents = choir.vibrato_cents;
        g_autofree DescantMelodyNote *detuned_notes = g_memdup2(notes, count * sizeof *notes);
        for (size_t i = 0; i < count; i++)
            detuned_notes[i].midi += compute_detuning_cents(choir, singer) / 100;
        g_autoptr(GArray) voice_samples =
            descant_synthesize_melody(&voice, detuned_notes, count, 100 * part + (guint64)singer);
        g_array_set_size(mix, voice_samples->len);
        descant_add_scaled(descant_samples_get_data(mix), descant_samples_get_data(voice_samples), 1,
                           voice_samples->len);
    }
}

GArray *test_synthesize_chord(TestChoir choir, const float *midi, size_t count, double length_s)
{
    GArray *mix = descant_samples_new(0);
    for (size_t part = 0; part < count; part++)
        add_section(mix, choir, &(DescantMelodyNote){midi[part], (float)length_s}, 1, part);
    return mix;
}

GArray *test_synthesize_hymn(TestChoir choir, size_t chord_count)
{
    GArray *mix = descant_samples_new(0);
    g_autofree DescantMelodyNote *notes = g_new(DescantMelodyNote, chord_count);
    for (size_t part = 0; part < PART_COUNT; part++) {
        for (size_t i = 0; i < chord_count; i++) {
            const float linear_fraction = (float)i / (float)(chord_count - 1);
            const float fraction = choir.abrupt_drift
                                       ? CLAMP(0.5f + (linear_fraction - 0.5f) * (float)chord_count / 3, 0, 1)
                                       : linear_fraction;
            const float cents = choir.from_cents + fraction * (choir.to_cents - choir.from_cents);
            notes[i] = (DescantMelodyNote){hymn[i % HYMN_CHORD_COUNT][part] +
                                               (float)choir.transposition_semitones + cents / 100,
                                           choir.chord_s > 0 ? choir.chord_s : 1};
        }
        add_section(mix, choir, notes, chord_count, part);
    }
    return mix;
}

void test_add_piano_hymn(GArray *samples, size_t chord_count, float level_db)
{
    for (size_t i = 0; i < chord_count; i++)
        for (size_t part = 0; part < PART_COUNT; part++)
            descant_piano_add_note(descant_samples_get_data(samples) + i * DESCANT_RATE_HZ,
                                   samples->len - i * DESCANT_RATE_HZ,
                                   descant_midi_to_hz(hymn[i % HYMN_CHORD_COUNT][part]), 0.95, level_db);
}

GArray *test_synthesize_speech(double length_s)
{
    const size_t step_samples = DESCANT_RATE_HZ / 100;
    g_autoptr(DescantVoiceSynth) synth = descant_voice_synth_new(1);
    GArray *samples = descant_samples_new(0);
    DescantRandom random = {1};
    while (descant_samples_to_seconds(samples->len) < length_s) {
        DescantVoice voice = descant_voice_get_default(descant_random_draw_uniform(&random, 100, 170));
        descant_voice_set_vowel(&voice,
                                (DescantVowel)descant_random_draw_index(&random, DESCANT_VOWEL_COUNT));
        voice.level_db = descant_random_draw_uniform(&random, -30, -20);
        const float glide_ratio = descant_random_draw_index(&random, 3) ? 0.988f : 1.012f;
        const int voiced_step_count = (int)descant_random_draw_uniform(&random, 8, 22);
        const int step_count = voiced_step_count + (int)descant_random_draw_uniform(&random, 5, 14);
        for (int i = 0; i < step_count; i++) {
            voice.f0_hz *= i < voiced_step_count ? glide_ratio : 0;
            descant_voice_synth_render(synth, &voice, descant_samples_extend(samples, step_samples),
                                       step_samples);
        }
    }
    return samples;
}

void test_append_samples(GArray *samples, GArray *suffix)
{
    g_array_append_vals(samples, suffix->data, suffix->len);
    g_array_unref(suffix);
}
