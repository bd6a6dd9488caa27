#include "base/csv.h"
#include "dsp/vector.h"
#include "engine/rehearsal.h"
#include "tests/support/support.h"

constexpr double LENGTH_S = 3;

typedef struct {
    size_t count;
    float midi[DESCANT_MAX_VOICES]; /* ascending */
    float vibrato_cents, vibrato_hz;
    DescantVowel vowel;
} ChordCase;

/* Each part has its own vibrato rate and phase. Returns: (transfer full) */
static GArray *synthesize_part(const ChordCase *chord, size_t part)
{
    DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(chord->midi[part]));
    descant_voice_set_vowel(&voice, chord->vowel);
    voice.level_db = -26;
    voice.pitch_noise_cents = 5;
    voice.vibrato_cents = chord->vibrato_cents;
    voice.vibrato_hz = chord->vibrato_hz + 0.4f * (float)part;
    return descant_synthesize_note(&voice, LENGTH_S, part + 1);
}

/* Returns: (transfer full) */
static GArray *synthesize_chord(const ChordCase *chord)
{
    GArray *mix = synthesize_part(chord, 0);
    for (size_t part = 1; part < chord->count; part++) {
        g_autoptr(GArray) samples = synthesize_part(chord, part);
        descant_add_scaled(descant_samples_get_data(mix), descant_samples_get_data(samples), 1, mix->len);
    }
    return mix;
}

/* Requires that 90 % of the frames of @path have exactly the pitches of @chord, each within 50 cents. */
static void assert_pitches(const char *path, const ChordCase *chord)
{
    constexpr guint margin_row_count = 30;
    g_auto(TestProcessResult) run = test_run_cli("pitch", "--voices", "4", path);
    g_autoptr(GPtrArray) rows = descant_csv_parse(run.out, ',', nullptr);
    g_assert_cmpuint(rows->len, >=, LENGTH_S * DESCANT_FRAMES_PER_S);
    guint correct_count = 0;
    for (guint row = margin_row_count; row < rows->len - margin_row_count; row++) {
        char *const *cells = rows->pdata[row];
        bool is_correct = true;
        for (size_t i = 0; i < DESCANT_MAX_VOICES; i++) {
            const double hz = g_ascii_strtod(cells[i + 1], nullptr);
            is_correct &=
                i < chord->count ? hz > 0 && fabs(descant_hz_to_midi(hz) - chord->midi[i]) < 0.5 : hz == 0;
        }
        correct_count += is_correct;
    }
    const double correct_fraction = (double)correct_count / (rows->len - 2 * margin_row_count);
    g_test_message("%.2f of frames correct", correct_fraction);
    g_assert_cmpfloat(correct_fraction, >=, 0.9);
}

static const ChordCase wide_vibrato_chords[] = {
    {3, {57, 65, 72}, 70, 5.4f, DESCANT_VOWEL_A},
    {3, {52, 60, 67}, 60, 4.8f, DESCANT_VOWEL_E},
    {2, {65, 69}, 90, 5.8f, DESCANT_VOWEL_O},
    {4, {50, 60, 65, 71}, 60, 5.2f, DESCANT_VOWEL_A},
};

static void test_wide_vibrato_has_one_pitch_per_voice(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wide_vibrato_chords); i++) {
        g_autoptr(GArray) samples = synthesize_chord(&wide_vibrato_chords[i]);
        g_autofree char *name = g_strdup_printf("%zu.wav", i), *path = test_save_audio(name, samples);
        assert_pitches(path, &wide_vibrato_chords[i]);
    }
}

static void test_wide_vibrato_is_one_chord(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wide_vibrato_chords); i++) {
        const ChordCase *expected = &wide_vibrato_chords[i];
        g_autoptr(GArray) samples = synthesize_chord(expected);
        g_autoptr(DescantSource) source = descant_source_new_for_samples(samples);
        g_autoptr(DescantRehearsalSummary) summary =
            descant_summarize_rehearsal(source, &(DescantRehearsalOptions){}, nullptr, nullptr);
        g_assert_cmpuint(summary->chords->len, ==, 1);
        const DescantChord *actual = descant_rehearsal_find_chord_at(summary, LENGTH_S / 2);
        g_assert_nonnull(actual);
        g_assert_cmpuint(actual->count, ==, expected->count);
        for (size_t part = 0; part < expected->count; part++)
            g_assert_cmpfloat_with_epsilon(actual->midi[part], expected->midi[part], 0.2);
    }
}

static void test_stereo_duet_has_both_pitches(void)
{
    const ChordCase duets[] = {{2, {57, 66}, 0, 0, DESCANT_VOWEL_A}, {2, {54, 63}, 0, 0, DESCANT_VOWEL_I}};
    for (size_t i = 0; i < G_N_ELEMENTS(duets); i++) {
        g_autoptr(GArray) left = synthesize_part(&duets[i], 0), right = synthesize_part(&duets[i], 1);
        descant_scale_values(descant_samples_get_data(right), 0.7f, right->len);
        g_autofree char *left_path = test_save_audio("left.wav", left),
                        *right_path = test_save_audio("right.wav", right),
                        *path = test_build_path("duet.wav");
        g_auto(TestProcessResult) merge =
            test_run_process((const char *const[]){"ffmpeg", "-nostdin", "-y", "-i", left_path, "-i",
                                                   right_path, "-filter_complex", "amerge", path, nullptr});
        g_assert_cmpint(merge.status, ==, 0);
        assert_pitches(path, &duets[i]);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/pitch-voices/stereo-duet", test_stereo_duet_has_both_pitches);
    g_test_add_func("/pitch-voices/wide-vibrato", test_wide_vibrato_has_one_pitch_per_voice);
    g_test_add_func("/pitch-voices/wide-vibrato-chord", test_wide_vibrato_is_one_chord);
    return g_test_run();
}
