/* Tests segmentation on syllables, slides, runs, small steps and interference, independently of the gate. */
#include "analysis/pipeline/analyzer.h"
#include "tests/support/support.h"

typedef struct {
    float midi;
    DescantVowel vowel;
} Variant;

static const Variant variants[] = {{49.2f, DESCANT_VOWEL_O}, {58, DESCANT_VOWEL_A}, {66.6f, DESCANT_VOWEL_E}};

static DescantVoice make_voice(const Variant *variant, float vibrato_cents)
{
    DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(variant->midi));
    descant_voice_set_vowel(&voice, variant->vowel);
    voice.vibrato_cents = vibrato_cents;
    voice.pitch_noise_cents = 4;
    voice.glide_s = 0.012f;
    return voice;
}

static void append_note(void *notes, const DescantSungNote *note)
{
    g_array_append_vals(notes, note, 1);
}

/* Returns: (transfer full): the notes of @samples, which are logged relative to @midi. */
static GArray *find_notes(const GArray *samples, float midi)
{
    GArray *notes = g_array_new(FALSE, FALSE, sizeof(DescantSungNote));
    descant_analyze_samples(
        samples,
        &(DescantAnalyzerOptions){DESCANT_STAGE_NOTES, 1, .sink = {.on_note = append_note, .data = notes}});
    for (guint i = 0; i < notes->len; i++) {
        const DescantSungNote *note = &g_array_index(notes, DescantSungNote, i);
        g_test_message("%.2f to %.2f s: %+.2f semitones", note->start_s, note->end_s, note->midi - midi);
    }
    return notes;
}

/* Asserts that @samples contain @count notes, at @semitones above @midi. Returns: (transfer full): the notes.
 */
static GArray *find_expected_notes(const GArray *samples, float midi, const float *semitones, guint count)
{
    GArray *notes = find_notes(samples, midi);
    g_assert_cmpuint(notes->len, ==, count);
    for (guint i = 0; i < count; i++)
        g_assert_cmpfloat_with_epsilon(g_array_index(notes, DescantSungNote, i).midi, midi + semitones[i],
                                       0.15);
    return notes;
}

/* As find_expected_notes(), but returns the first note. */
static DescantSungNote assert_notes(const GArray *samples, float midi, const float *semitones, guint count)
{
    g_autoptr(GArray) notes = find_expected_notes(samples, midi, semitones, count);
    return g_array_index(notes, DescantSungNote, 0);
}

static DescantSungNote assert_single_note(const GArray *samples, float midi)
{
    return assert_notes(samples, midi, (const float[]){0}, 1);
}

static void assert_melody(const Variant *variant, const DescantVoice *voice, const float *semitones,
                          guint count, float note_s, float rest_s)
{
    g_autofree DescantMelodyNote *melody = g_new(DescantMelodyNote, 2 * count);
    size_t length = 0;
    for (guint i = 0; i < count; i++) {
        melody[length++] = (DescantMelodyNote){variant->midi + semitones[i], note_s};
        if (rest_s > 0)
            melody[length++] = (DescantMelodyNote){0, rest_s};
    }
    g_autoptr(GArray) samples = descant_synthesize_melody(voice, melody, length, 1);
    assert_notes(samples, variant->midi, semitones, count);
}

static void test_slides(const Variant *variant)
{
    /* In semitones below the note, and in frames; the last pair of slides is longer than the sustain. */
    static const struct {
        float scoop, fall;
        int scoop_frames, sustain_frames, fall_frames;
    } cases[] = {{2.5f, 0, 35, 100, 0}, {0, 5, 0, 100, 60}, {-3, -2, 25, 100, 30}, {4, 8, 45, 60, 60}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        DescantMelodyNote melody[200];
        size_t count = 0;
        for (int frame = cases[i].scoop_frames; frame > 0; frame--)
            melody[count++] = (DescantMelodyNote){
                variant->midi - cases[i].scoop * (float)frame / (float)cases[i].scoop_frames, 0.01f};
        melody[count++] = (DescantMelodyNote){variant->midi, 0.01f * (float)cases[i].sustain_frames};
        for (int frame = 1; frame <= cases[i].fall_frames; frame++)
            melody[count++] = (DescantMelodyNote){
                variant->midi - cases[i].fall * (float)frame / (float)cases[i].fall_frames, 0.01f};
        const DescantVoice voice = make_voice(variant, 0);
        g_autoptr(GArray) samples = descant_synthesize_melody(&voice, melody, count, i);
        const DescantSungNote note = assert_single_note(samples, variant->midi);
        g_assert_cmpfloat(note.start_s, <, 0.05);
        g_assert_cmpfloat_with_epsilon(note.scoop_cents, 100 * cases[i].scoop, 60);
        g_assert_cmpfloat_with_epsilon(note.fall_cents, 100 * cases[i].fall, 70);
        g_assert_cmpfloat(fabsf(note.drift_cents), <, 20);
    }
}

static void test_fast_run(const Variant *variant)
{
    static const float semitones[] = {7, 5, 3, 2, 0, 2, 3, 5, 7, 8, 7, 5, 3};
    const DescantVoice voice = make_voice(variant, 0);
    assert_melody(variant, &voice, semitones, G_N_ELEMENTS(semitones), 0.11f, 0);
}

static void test_staccato(const Variant *variant)
{
    static const float semitones[] = {0, 0, 3, 7, 7, 3};
    const DescantVoice voice = make_voice(variant, 0);
    assert_melody(variant, &voice, semitones, G_N_ELEMENTS(semitones), 0.1f, 0.2f);
}

static void test_slow_wide_vibrato(const Variant *variant)
{
    DescantVoice voice = make_voice(variant, 100);
    voice.vibrato_hz = 3.4f;
    g_autoptr(GArray) samples = descant_synthesize_note(&voice, 2.5, 1);
    const DescantSungNote note = assert_single_note(samples, variant->midi);
    g_assert_cmpfloat_with_epsilon(note.vibrato_hz, 3.4, 0.1);
    g_assert_cmpfloat_with_epsilon(note.vibrato_cents, 100, 8);
}

static void test_quarter_tones(const Variant *variant)
{
    static const float semitones[] = {0, 0.5f, 1, 2.5f, 2};
    const DescantVoice voice = make_voice(variant, 12);
    assert_melody(variant, &voice, semitones, G_N_ELEMENTS(semitones), 0.7f, 0);
}

typedef struct {
    float duration_s;
    float start_semitones, end_semitones; /* relative to the variant's pitch */
    float gain_db;
    bool is_nasal; /* low-pass filtered, as an "m" is */
} Phone;

static GArray *synthesize_phones(const Variant *variant, DescantVoice voice, const Phone *phones,
                                 size_t count)
{
    constexpr float filter_coefficient = 0.15f;     /* a pole near 1.2 kHz */
    constexpr float crossfade_coefficient = 0.003f; /* a time constant of 7 ms */
    g_autoptr(DescantVoiceSynth) synth = descant_voice_synth_new(1);
    GArray *samples = g_array_new(FALSE, TRUE, sizeof(float));
    float filter_states[2] = {}, nasality = 0, gain = 1;
    for (const Phone *phone = phones; phone < phones + count; phone++) {
        const long frame_count = lroundf(phone->duration_s * DESCANT_FRAMES_PER_S);
        const float target_gain = powf(10, phone->gain_db / 20);
        for (long frame = 0; frame < frame_count; frame++) {
            float block[DESCANT_RATE_HZ / DESCANT_FRAMES_PER_S];
            voice.f0_hz = (float)descant_midi_to_hz(variant->midi + phone->start_semitones +
                                                    (phone->end_semitones - phone->start_semitones) *
                                                        (float)frame / (float)frame_count);
            descant_voice_synth_render(synth, &voice, block, G_N_ELEMENTS(block));
            for (size_t i = 0; i < G_N_ELEMENTS(block); i++) {
                filter_states[0] += filter_coefficient * (block[i] - filter_states[0]);
                filter_states[1] += filter_coefficient * (filter_states[0] - filter_states[1]);
                nasality += crossfade_coefficient * ((float)phone->is_nasal - nasality);
                gain += crossfade_coefficient * (target_gain - gain);
                block[i] = gain * (block[i] + nasality * (filter_states[1] - block[i]));
            }
            g_array_append_vals(samples, block, G_N_ELEMENTS(block));
        }
    }
    return samples;
}

/* The consonant changes only bands that are far weaker than the first formant. */
static void test_repeated_dark_syllables(const Variant *variant)
{
    constexpr guint note_count = 6;
    Phone phones[2 * note_count];
    for (size_t i = 0; i < G_N_ELEMENTS(phones); i++)
        phones[i] = i % 2 ? (Phone){.duration_s = 0.3f} : (Phone){.duration_s = 0.1f, .is_nasal = true};
    /* A stop consonant after the first vowel establishes syllabic singing. */
    phones[2].gain_db = -20;
    DescantVoice voice = make_voice(variant, 0);
    descant_voice_set_vowel(&voice, DESCANT_VOWEL_I);
    voice.brightness = 0;
    g_autoptr(GArray) samples = synthesize_phones(variant, voice, phones, G_N_ELEMENTS(phones));
    g_autoptr(GArray) notes =
        find_expected_notes(samples, variant->midi, (const float[note_count]){}, note_count);
    for (guint i = 1; i < note_count; i++)
        g_assert_cmpfloat_with_epsilon(g_array_index(notes, DescantSungNote, i).start_s, 0.1 + 0.4 * i, 0.03);
}

static void test_trailing_consonant_is_excluded(const Variant *variant)
{
    static const Phone phones[] = {
        {0.16f, 0, 0, 0, false}, {0.16f, -0.5f, -4, -10, true}, {0.5f, -4, -4, 0, false}};
    g_autoptr(GArray) samples =
        synthesize_phones(variant, make_voice(variant, 0), phones, G_N_ELEMENTS(phones));
    const DescantSungNote note = assert_notes(samples, variant->midi, (const float[]){0, -4}, 2);
    g_assert_cmpfloat_with_epsilon(note.end_s, 0.16, 0.035);
}

static void test_long_leading_consonant(const Variant *variant)
{
    static const Phone phones[] = {{0.17f, 0, 0, -8, true}, {0.5f, 0, 0, 0, false}};
    g_autoptr(GArray) samples =
        synthesize_phones(variant, make_voice(variant, 0), phones, G_N_ELEMENTS(phones));
    g_assert_cmpfloat_with_epsilon(assert_single_note(samples, variant->midi).start_s, 0.17, 0.03);
}

/* The scoop reverses direction, so it is briefly stable and is not a slide. */
static void test_long_scoop(const Variant *variant)
{
    static const Phone phones[] = {{0.06f, -0.6f, -1.5f, 0, false},
                                   {0.1f, -1.5f, -1.5f, 0, false},
                                   {0.07f, -1.5f, 0, 0, false},
                                   {0.6f, 0, 0, 0, false}};
    g_autoptr(GArray) samples =
        synthesize_phones(variant, make_voice(variant, 0), phones, G_N_ELEMENTS(phones));
    g_assert_cmpfloat(assert_single_note(samples, variant->midi).start_s, <, 0.05);
}

static void test_short_slurred_note_is_not_scoop(const Variant *variant)
{
    static const Phone phones[] = {{0.18f, 0, 0, 0, false}, {0.05f, 0, 1, 0, false}, {0.6f, 1, 1, 0, false}};
    g_autoptr(GArray) samples =
        synthesize_phones(variant, make_voice(variant, 0), phones, G_N_ELEMENTS(phones));
    assert_notes(samples, variant->midi, (const float[]){0, 1}, 2);
}

static void test_pitch_correction_is_not_step(const Variant *variant)
{
    static const Phone phones[] = {{0.36f, -0.35f, -0.75f, 0, false}, {0.9f, 0, 0, 0, false}};
    g_autoptr(GArray) samples =
        synthesize_phones(variant, make_voice(variant, 0), phones, G_N_ELEMENTS(phones));
    assert_single_note(samples, variant->midi);
}

/* No onset follows the consonant, because the second vowel is as quiet. */
static void test_note_before_consonant_is_not_scoop(const Variant *variant)
{
    static const Phone phones[] = {{0.07f, -0.7f, 0, 0, false},
                                   {0.13f, 0, 0, 0, false},
                                   {0.08f, 0, 2, -7, false},
                                   {0.5f, 2, 2, -7, false}};
    g_autoptr(GArray) samples =
        synthesize_phones(variant, make_voice(variant, 0), phones, G_N_ELEMENTS(phones));
    assert_notes(samples, variant->midi, (const float[]){0, 2}, 2);
}

static void test_narrow_step_across_consonant(const Variant *variant)
{
    static const Phone phones[] = {{0.3f, 3, 3, 0, false},
                                   {0.08f, 3, 3, -20, true},
                                   {0.3f, 3, 3, 0, false},
                                   {0.08f, 3, 0, -20, true},
                                   {0.24f, 0, 0, 0, false},
                                   {0.06f, 0, -0.73f, -7, false},
                                   {0.24f, -0.73f, -0.73f, -7, false}};
    g_autoptr(GArray) samples =
        synthesize_phones(variant, make_voice(variant, 0), phones, G_N_ELEMENTS(phones));
    assert_notes(samples, variant->midi, (const float[]){3, 3, 0, -0.73f}, 4);
}

/* The whole syllable is a slow slide. */
static void test_drifting_syllable(const Variant *variant)
{
    static const Phone phones[] = {{0.48f, -0.55f, 0.55f, 0, false}};
    g_autoptr(GArray) samples =
        synthesize_phones(variant, make_voice(variant, 0), phones, G_N_ELEMENTS(phones));
    g_autoptr(GArray) notes = find_notes(samples, variant->midi);
    g_assert_cmpuint(notes->len, ==, 1);
    g_assert_cmpfloat_with_epsilon(g_array_index(notes, DescantSungNote, 0).midi, variant->midi, 0.3);
}

static GArray *synthesize_held_note(const Variant *variant)
{
    const DescantVoice voice = make_voice(variant, 25);
    return descant_synthesize_note(&voice, 2.5, 1);
}

static void test_metronome(const Variant *variant)
{
    g_autoptr(GArray) samples = synthesize_held_note(variant);
    for (guint i = 0; i < samples->len; i++) {
        const double click_s = fmod(descant_samples_to_seconds(i) + 0.2, 0.6);
        descant_samples_get_data(samples)[i] +=
            (float)(0.5 * sin(2 * G_PI * 2000 * click_s) * exp(-click_s / 0.01));
    }
    assert_single_note(samples, variant->midi);
}

static void test_dropouts(const Variant *variant)
{
    g_autoptr(GArray) samples = synthesize_held_note(variant);
    for (int i = 1; i <= 4; i++)
        memset(descant_samples_get_data(samples) + descant_seconds_to_samples(0.5 * i), 0,
               descant_seconds_to_samples(0.011 * i) * sizeof(float));
    assert_single_note(samples, variant->midi);
}

static void test_echo(const Variant *variant)
{
    constexpr size_t delay_samples = DESCANT_RATE_HZ * 23 / 100;
    g_autoptr(GArray) samples = synthesize_held_note(variant);
    descant_samples_extend(samples, 3 * delay_samples);
    float *data = descant_samples_get_data(samples);
    for (size_t i = delay_samples; i < samples->len; i++)
        data[i] += 0.35f * data[i - delay_samples];
    assert_single_note(samples, variant->midi);
}

/* Mixes in another voice 12 dB lower, which has @rest_s between its syllables. */
static void assert_other_voice_is_ignored(const Variant *variant, float syllable_s, float rest_s,
                                          float glide_s)
{
    static const float pitches[] = {51, 54, 47, 52.5f, 55};
    DescantMelodyNote melody[24];
    for (size_t i = 0; i < G_N_ELEMENTS(melody); i++)
        melody[i] =
            (DescantMelodyNote){i % 2 ? 0 : pitches[i % G_N_ELEMENTS(pitches)], i % 2 ? rest_s : syllable_s};
    DescantVoice voice = descant_voice_get_default(150);
    descant_voice_set_vowel(&voice, DESCANT_VOWEL_I);
    voice.level_db -= 12;
    voice.glide_s = glide_s;
    g_autoptr(GArray) other = descant_synthesize_melody(&voice, melody, G_N_ELEMENTS(melody), 2);
    g_autoptr(GArray) samples = synthesize_held_note(variant);
    for (guint i = 0; i < MIN(samples->len, other->len); i++)
        descant_samples_get_data(samples)[i] += descant_samples_get_data(other)[i];
    assert_single_note(samples, variant->midi);
}

static void test_background_talk(const Variant *variant)
{
    assert_other_voice_is_ignored(variant, 0.14f, 0.1f, 0.1f);
}

static void test_second_voice(const Variant *variant)
{
    assert_other_voice_is_ignored(variant, 0.5f, 0.05f, 0.01f);
}

/* After syllables the onset threshold is low, and the other voice dominates the weak bands. */
static void test_quiet_voice_after_syllables(const Variant *variant)
{
    static const Phone phones[] = {{0.25f, 0, 0, 0, false},
                                   {0.08f, 0, 0, -20, true},
                                   {0.25f, 0, 0, 0, false},
                                   {0.08f, 0, 0, -20, true},
                                   {0.8f, 0, 0, 0, false}};
    DescantVoice voice = make_voice(variant, 0);
    descant_voice_set_vowel(&voice, DESCANT_VOWEL_U);
    voice.brightness = 0;
    g_autoptr(GArray) samples = synthesize_phones(variant, voice, phones, G_N_ELEMENTS(phones));
    DescantVoice other_voice = descant_voice_get_default(173);
    other_voice.level_db -= 17;
    other_voice.brightness = 1;
    g_autoptr(GArray) other = descant_synthesize_note(&other_voice, 0.3, 2);
    for (guint i = 0; i < other->len; i++)
        descant_samples_get_data(samples)[DESCANT_RATE_HZ + i] += descant_samples_get_data(other)[i];
    assert_notes(samples, variant->midi, (const float[]){0, 0, 0}, 3);
}

typedef struct {
    const char *path;
    void (*run)(const Variant *variant);
} TestCase;

static void run_variants(const void *data)
{
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_test_message("MIDI %.1f", variants[i].midi);
        ((const TestCase *)data)->run(&variants[i]);
    }
}

int main(int argc, char **argv)
{
    static const TestCase cases[] = {
        {"/note-boundaries/slides", test_slides},
        {"/note-boundaries/fast-run", test_fast_run},
        {"/note-boundaries/staccato", test_staccato},
        {"/note-boundaries/slow-wide-vibrato", test_slow_wide_vibrato},
        {"/note-boundaries/quarter-tones", test_quarter_tones},
        {"/note-boundaries/repeated-dark-syllables", test_repeated_dark_syllables},
        {"/note-boundaries/trailing-consonant", test_trailing_consonant_is_excluded},
        {"/note-boundaries/long-leading-consonant", test_long_leading_consonant},
        {"/note-boundaries/long-scoop", test_long_scoop},
        {"/note-boundaries/short-slurred-note", test_short_slurred_note_is_not_scoop},
        {"/note-boundaries/pitch-correction", test_pitch_correction_is_not_step},
        {"/note-boundaries/note-before-consonant", test_note_before_consonant_is_not_scoop},
        {"/note-boundaries/narrow-step", test_narrow_step_across_consonant},
        {"/note-boundaries/drifting-syllable", test_drifting_syllable},
        {"/note-boundaries/metronome", test_metronome},
        {"/note-boundaries/dropouts", test_dropouts},
        {"/note-boundaries/echo", test_echo},
        {"/note-boundaries/background-talk", test_background_talk},
        {"/note-boundaries/second-voice", test_second_voice},
        {"/note-boundaries/quiet-voice-after-syllables", test_quiet_voice_after_syllables},
    };
    test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_test_add_data_func(cases[i].path, &cases[i], run_variants);
    return g_test_run();
}
