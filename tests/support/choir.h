/* A synthetic choir with known pitches. Arrays are (element-type float). */
#pragma once

#include "tests/support/support.h"

typedef struct {
    int singer_count;   /* per part; 0 means 1 */
    float spread_cents; /* standard deviation of pitch between singers */
    float vibrato_cents;
    float chord_s;              /* 0 means 1 s */
    float from_cents, to_cents; /* tuning offset, interpolated linearly */
    int transposition_semitones;
    bool abrupt_drift; /* confines the tuning change to the middle three chords */
} TestChoir;

/* Synthesizes @count simultaneous pitches. Returns: (transfer full) */
[[nodiscard]] GArray *test_synthesize_chord(TestChoir choir, const float *midi, size_t count,
                                            double length_s);

/* Synthesizes @chord_count chords of a hymn in C major. Returns: (transfer full) */
[[nodiscard]] GArray *test_synthesize_hymn(TestChoir choir, size_t chord_count);

/* Mixes the same hymn on an in-tune piano into @samples, from sample 0. */
void test_add_piano_hymn(GArray *samples, size_t chord_count, float level_db);

/* Speech-like syllables with continuously gliding pitch. Returns: (transfer full) */
[[nodiscard]] GArray *test_synthesize_speech(double length_s);

/* Appends @suffix (transfer full) to @samples. */
void test_append_samples(GArray *samples, GArray *suffix);
