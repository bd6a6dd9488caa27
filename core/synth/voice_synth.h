/* A source-filter singing synthesizer: band-limited glottal pulses and breath noise through a cascade of
 * formant filters. */
#pragma once

#include <glib.h>

constexpr int DESCANT_SYNTH_FORMANTS = 3;

typedef enum {
    DESCANT_VOWEL_A,
    DESCANT_VOWEL_E,
    DESCANT_VOWEL_I,
    DESCANT_VOWEL_O,
    DESCANT_VOWEL_U,
    DESCANT_VOWEL_COUNT,
} DescantVowel;

typedef struct {
    float f0_hz;    /* the center pitch; 0 is a rest */
    float level_db; /* RMS, in dBFS */
    /* For a male vocal tract; multiplied by @tract_scale (about 1.17 for a female one). */
    float formant_hz[DESCANT_SYNTH_FORMANTS];
    float tract_scale;
    float vibrato_hz, vibrato_cents; /* peak deviation */
    float pitch_noise_cents;         /* standard deviation of slow random pitch variation */
    float breathiness;               /* 0 to 1 */
    float brightness;                /* 0 for soft glottal closure, 1 for pressed phonation */
    float singers_formant;           /* 0 to 1: up to 18 dB near 3 kHz */
    float glide_s;                   /* the time constant of pitch changes */
} DescantVoice;

/* The vowel "a" at -20 dB without vibrato, with a female vocal tract if @f0_hz is C4 or higher. */
DescantVoice descant_voice_get_default(float f0_hz);
void descant_voice_set_vowel(DescantVoice *voice, DescantVowel vowel);

typedef struct DescantVoiceSynth DescantVoiceSynth;

/* Returns: (transfer full) */
[[nodiscard]] DescantVoiceSynth *descant_voice_synth_new(guint64 seed);
void descant_voice_synth_free(DescantVoiceSynth *synth);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantVoiceSynth, descant_voice_synth_free)

/* Writes the next @count samples, interpolating the parameters toward @voice. Does not allocate. */
void descant_voice_synth_render(DescantVoiceSynth *synth, const DescantVoice *voice, float *samples,
                                size_t count);

/* The pitch of the last sample, vibrato included; 0 in a rest. */
float descant_voice_synth_get_f0_hz(const DescantVoiceSynth *synth);

typedef struct {
    float midi; /* 0 is a rest */
    float length_s;
} DescantMelodyNote;

/* Synthesizes @notes legato with @voice. Returns: (transfer full) (element-type float) */
[[nodiscard]] GArray *descant_synthesize_melody(const DescantVoice *voice, const DescantMelodyNote *notes,
                                                size_t count, guint64 seed);

/* Synthesizes one note at @voice's f0_hz. Returns: (transfer full) (element-type float) */
[[nodiscard]] GArray *descant_synthesize_note(const DescantVoice *voice, double length_s, guint64 seed);
