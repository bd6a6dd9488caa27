#include "analysis/pipeline/analyzer.h"
#include "analysis/voice/note_measurement.h"
#include "dsp/random.h"
#include "dsp/vector.h"
#include "tests/support/support.h"

static void on_frame(void *data, const DescantAnalysisFrame *frame)
{
    g_array_append_vals(data, frame, 1);
}

/* @samples: (transfer full). Returns: (transfer full) (element-type DescantAnalysisFrame) */
static GArray *measure_frames(GArray *samples)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(DescantAnalysisFrame));
    descant_analyze_samples(samples,
                            &(DescantAnalyzerOptions){.stages = DESCANT_STAGE_METRICS,
                                                      .thread_count = 1,
                                                      .sink = {.on_frame = on_frame, .data = frames}});
    g_array_unref(samples);
    return frames;
}

static DescantSungNote measure_note(GArray *samples)
{
    g_autoptr(GArray) frames = measure_frames(samples);
    return descant_measure_note(&g_array_index(frames, DescantAnalysisFrame, 0), frames->len);
}

static void test_formants(void)
{
    static const float pitches_hz[] = {70, 98, 131, 165, 196, 220, 247};
    double max_error = 0;
    for (int voice_variant = 0; voice_variant < 4; voice_variant++) {
        for (DescantVowel vowel = 0; vowel < DESCANT_VOWEL_COUNT; vowel++) {
            for (size_t i = 0; i < G_N_ELEMENTS(pitches_hz); i++) {
                DescantVoice voice = descant_voice_get_default(pitches_hz[i]);
                descant_voice_set_vowel(&voice, vowel);
                voice.tract_scale = voice_variant == 1 ? 1.17f : 1;
                voice.vibrato_cents = voice_variant % 2 ? 50 : 0;
                voice.breathiness = voice_variant == 2 ? 0.3f : 0.1f;
                voice.singers_formant = voice.brightness = voice_variant == 3 ? 0.8f : 0.4f;
                const DescantSungNote note = measure_note(descant_synthesize_note(&voice, 0.6, i));
                for (int k = 0; k < DESCANT_FORMANT_COUNT; k++) {
                    const double error =
                        fabsf(note.formant_hz[k] / (voice.formant_hz[k] * voice.tract_scale) - 1);
                    if (!(error < 0.05))
                        g_test_fail_printf("voice variant %d, vowel %u, %.0f Hz: F%d is %.0f Hz",
                                           voice_variant, vowel, voice.f0_hz, k + 1, note.formant_hz[k]);
                    max_error = MAX(max_error, error);
                }
            }
        }
    }
    g_test_message("maximum formant error: %.1f %%", 100 * max_error);
}

static void test_formants_are_nan_at_high_pitch(void)
{
    const DescantVoice voice = descant_voice_get_default(660);
    const DescantSungNote note = measure_note(descant_synthesize_note(&voice, 0.5, 1));
    g_assert_true(isnan(note.formant_hz[0]) && isnan(note.formant_hz[1]));
    g_assert_true(isfinite(note.ring_db) && isfinite(note.hnr_db));
}

/* Harmonics of equal amplitude below 2 kHz and @ring_db stronger from 2 to 4 kHz, plus noise at @hnr_db
 * and a DC offset. */
static GArray *synthesize_tone(double f0_hz, float ring_db, float hnr_db)
{
    GArray *samples = descant_samples_new(DESCANT_RATE_HZ / 2);
    float *sample_data = descant_samples_get_data(samples);
    for (int k = 1; k * f0_hz < 4000; k++) {
        const double gain = 0.02 * descant_db_to_gain(k * f0_hz < 2000 ? 0 : ring_db);
        for (guint i = 0; i < samples->len; i++)
            sample_data[i] +=
                (float)(gain * sin(2 * G_PI * k * f0_hz * descant_samples_to_seconds(i) + k * k));
    }
    const float noise =
        sqrtf(descant_compute_mean_power(sample_data, samples->len)) * descant_db_to_gain(-hnr_db);
    DescantRandom random = {1};
    for (guint i = 0; i < samples->len; i++)
        sample_data[i] += noise * descant_random_draw_normal(&random) + 0.05f;
    return samples;
}

static void test_ring_and_noise(void)
{
    static const float cases[][3] = {{87, -8, 12}, {147, -6, 20}, {311, -30, 30}, {740, -12, 25}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DescantSungNote note = measure_note(synthesize_tone(cases[i][0], cases[i][1], cases[i][2]));
        g_assert_cmpfloat_with_epsilon(note.hnr_db, cases[i][2], 1);
        g_assert_cmpfloat_with_epsilon(note.ring_db, cases[i][1], 1.5);
    }
}

static void test_vibrato_does_not_lower_hnr(void)
{
    DescantVoice voice = descant_voice_get_default(196);
    voice.breathiness = 0.25f;
    const float straight_db = measure_note(descant_synthesize_note(&voice, 1, 1)).hnr_db;
    voice.vibrato_cents = 50;
    g_assert_cmpfloat_with_epsilon(measure_note(descant_synthesize_note(&voice, 1, 1)).hnr_db, straight_db,
                                   4);
}

static void test_center_line(void)
{
    DescantVoice voice = descant_voice_get_default(220);
    voice.vibrato_cents = 70;
    const DescantMelodyNote melody[] = {{57, 1.5f}, {62, 1.5f}};
    g_autoptr(GArray) frames = measure_frames(descant_synthesize_melody(&voice, melody, 2, 1));
    for (guint i = 0; i < 290; i++) {
        const double midi = descant_hz_to_midi(g_array_index(frames, DescantAnalysisFrame, i).center_hz);
        if (i % 150 >= 25 && i % 150 < 147)
            g_assert_cmpfloat_with_epsilon(midi, melody[i / 150].midi, i % 150 >= 55 ? 0.04 : 0.15);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/voice-meter/formants", test_formants);
    g_test_add_func("/voice-meter/formants-are-nan-at-high-pitch", test_formants_are_nan_at_high_pitch);
    g_test_add_func("/voice-meter/ring-and-noise", test_ring_and_noise);
    g_test_add_func("/voice-meter/vibrato-does-not-lower-hnr", test_vibrato_does_not_lower_hnr);
    g_test_add_func("/voice-meter/centre-line", test_center_line);
    return g_test_run();
}
