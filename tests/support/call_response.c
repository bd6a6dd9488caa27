#include "tests/support/call_response.h"

#include "dsp/vector.h"
#include "synth/piano_synth.h"

const DescantSpan test_call_response_phrases[TEST_CALL_RESPONSE_PHRASE_COUNT] = {{6, 10}, {17, 21}, {28, 32}};

GArray *test_call_response_new(float lowest_midi)
{
    GArray *lesson = descant_samples_new(descant_seconds_to_samples(TEST_CALL_RESPONSE_S));
    DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(lowest_midi));
    voice.vibrato_hz = 5.5f;
    voice.vibrato_cents = 50;
    for (size_t i = 0; i < TEST_CALL_RESPONSE_PHRASE_COUNT; i++) {
        const float tonic_midi = lowest_midi + 2 * (float)i;
        const DescantMelodyNote notes[] = {
            {tonic_midi, 1}, {tonic_midi + 4, 1}, {tonic_midi + 7, 1}, {tonic_midi + 2, 1}};
        float *start = descant_samples_get_data(lesson) +
                       descant_seconds_to_samples(test_call_response_phrases[i].start_s);
        for (size_t k = 0; k < G_N_ELEMENTS(notes); k++)
            descant_piano_add_note(start - (5 - k) * DESCANT_RATE_HZ, 2 * (size_t)DESCANT_RATE_HZ,
                                   descant_midi_to_hz(notes[k].midi), 0.9, -22);
        g_autoptr(GArray) phrase = descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), i);
        descant_add_scaled(start, descant_samples_get_data(phrase), 1, phrase->len);
    }
    return lesson;
}
