#include "music/spelling.h"

#include "music/note_names.h"

constexpr int STEP_COUNT = 7;

/* Position on the line of fifths: F is -1, C 0 and B 5; each sharp adds 7. */
static int step_to_fifths(int step)
{
    return (2 * step + 1) % STEP_COUNT - 1;
}

int descant_spelling_to_midi(DescantSpelling spelling)
{
    return 12 * (spelling.octave + 1) + descant_major_degree_to_semitones((guint)spelling.step) +
           spelling.alter;
}

DescantSpelling descant_spell_in_key(int midi, int key_fifths)
{
    g_return_val_if_fail(midi >= 0 && midi <= 127 && ABS(key_fifths) <= STEP_COUNT, (DescantSpelling){});
    /* The twelve pitches from three fifths below the tonic: E♭ to G♯ in C major. */
    const int min_fifths = key_fifths - 3;
    const int fifths = min_fifths + descant_semitones_to_pitch_class(7 * midi - min_fifths);
    const int alter = (fifths + 1 + 2 * STEP_COUNT) / STEP_COUNT - 2;
    const int step = (4 * (fifths - STEP_COUNT * alter) + STEP_COUNT) % STEP_COUNT;
    const int octave = (midi - alter - descant_major_degree_to_semitones((guint)step)) / 12 - 1;
    return (DescantSpelling){(int8_t)step, (int8_t)alter, (int8_t)octave};
}

int descant_key_get_alter(int key_fifths, int step)
{
    g_return_val_if_fail(step >= 0 && step < STEP_COUNT, 0);
    const int offset = step_to_fifths(step) - key_fifths;
    return offset < -1 ? 1 : offset > 5 ? -1 : 0;
}

int descant_transpose_key(int key_fifths, int semitones)
{
    return semitones % 12 == 0 ? key_fifths
                               : descant_semitones_to_pitch_class(key_fifths + 7 * semitones + 6) - 6;
}

DescantSpelling descant_transpose_spelling(DescantSpelling spelling, int key_fifths, int semitones)
{
    /* An interval of s semitones and d steps moves the key by 7 s - 12 d fifths. */
    const int step_offset =
        (7 * semitones - (descant_transpose_key(key_fifths, semitones) - key_fifths)) / 12;
    const int steps = MAX(STEP_COUNT * spelling.octave + spelling.step + step_offset, 0);
    DescantSpelling transposed = {.step = (int8_t)(steps % STEP_COUNT),
                                  .octave = (int8_t)(steps / STEP_COUNT)};
    transposed.alter =
        (int8_t)(descant_spelling_to_midi(spelling) + semitones - descant_spelling_to_midi(transposed));
    return transposed;
}
