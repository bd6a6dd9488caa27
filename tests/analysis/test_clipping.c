#include "analysis/clipping.h"
#include "dsp/vector.h"
#include "tests/support/support.h"
#include "train/data/augment.h"

static const float pitches_hz[] = {110, 196, 330, 523, 880};

static GArray *synthesize_normalized_note(float f0_hz, DescantVowel vowel, float peak)
{
    DescantVoice voice = descant_voice_get_default(f0_hz);
    descant_voice_set_vowel(&voice, vowel);
    voice.vibrato_hz = 5.5f;
    voice.vibrato_cents = 30;
    GArray *samples = descant_synthesize_note(&voice, 0.5, 1);
    float *values = descant_samples_get_data(samples), max_amplitude = 0;
    for (guint i = 0; i < samples->len; i++)
        max_amplitude = fmaxf(max_amplitude, fabsf(values[i]));
    descant_scale_values(values, peak / max_amplitude, samples->len);
    return samples;
}

/* Returns the fraction of the 10 ms hops in which any clipping is detected. */
static double measure_detection_rate(const GArray *samples)
{
    guint hop_count = 0, detected_count = 0;
    for (guint center = DESCANT_CLIPPING_RADIUS_SAMPLES;
         center + DESCANT_CLIPPING_RADIUS_SAMPLES <= samples->len;
         center += DESCANT_RATE_HZ / 100, hop_count++)
        detected_count += descant_measure_clipped_fraction(descant_samples_get_data(samples) + center) > 0;
    return (double)detected_count / hop_count;
}

typedef enum {
    OVERLOAD_HARD,
    OVERLOAD_ONE_POLARITY,
    OVERLOAD_SOFT,
    OVERLOAD_AC_COUPLED,
    OVERLOAD_RESAMPLED,
    OVERLOAD_NOISY,
    OVERLOAD_COUNT,
} OverloadKind;

/* Limits @samples to 1, then scales them to @limit. Returns: (transfer full) */
static GArray *apply_overload(const GArray *samples, OverloadKind kind, float limit)
{
    const double rate_ratio = kind == OVERLOAD_RESAMPLED ? DESCANT_RATE_HZ / 44100.0 : 1;
    g_autoptr(GArray) clipped = descant_change_speed(samples, rate_ratio);
    float *values = descant_samples_get_data(clipped);
    DescantRandom random = {1};
    for (guint i = 0; i < clipped->len; i++) {
        const float value = kind == OVERLOAD_SOFT           ? tanhf(2 * values[i])
                            : kind == OVERLOAD_ONE_POLARITY ? fmaxf(values[i], -1)
                                                            : CLAMP(values[i], -1, 1);
        values[i] =
            limit * (value + (kind == OVERLOAD_NOISY ? 0.003f * descant_random_draw_normal(&random) : 0));
    }
    descant_limit_band(clipped, kind == OVERLOAD_AC_COUPLED ? 10 : 0, 0);
    return descant_change_speed(clipped, 1 / rate_ratio);
}

static void test_detects_overload_below_full_scale(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pitches_hz); i++) {
        g_autoptr(GArray) samples = synthesize_normalized_note(pitches_hz[i], (DescantVowel)i, 4);
        for (OverloadKind kind = 0; kind < OVERLOAD_COUNT; kind++) {
            g_autoptr(GArray) clipped = apply_overload(samples, kind, i % 2 ? 0.5f : 0.05f);
            g_test_message("%.0f Hz, overload %d", pitches_hz[i], kind);
            g_assert_cmpfloat(measure_detection_rate(clipped), >, kind == OVERLOAD_SOFT ? 0.2 : 0.9);
        }
    }
}

static void test_accepts_clean_singing_at_any_level(void)
{
    const float peaks[] = {0.05f, 0.9f, 4};
    for (size_t i = 0; i < G_N_ELEMENTS(pitches_hz); i++) {
        for (DescantVowel vowel = 0; vowel < DESCANT_VOWEL_COUNT; vowel++) {
            g_autoptr(GArray) samples =
                synthesize_normalized_note(pitches_hz[i], vowel, peaks[(i + vowel) % G_N_ELEMENTS(peaks)]);
            g_assert_cmpfloat(measure_detection_rate(samples), ==, 0);
        }
    }
}

/* In a falsetto or a hum, a weak second or third harmonic can flatten the peaks of the fundamental. */
static void test_accepts_flat_harmonic_peaks(void)
{
    g_autoptr(GArray) samples = descant_samples_new(4 * DESCANT_CLIPPING_RADIUS_SAMPLES);
    for (int harmonic = 2; harmonic <= 3; harmonic++) {
        for (int percent = 0; percent <= 50; percent++) {
            for (guint i = 0; i < samples->len; i++) {
                const double phase = 2 * G_PI * 300 * i / DESCANT_RATE_HZ;
                descant_samples_get_data(samples)[i] =
                    (float)(0.3 * (cos(phase) - percent / 100.0 * cos(harmonic * phase)));
            }
            g_test_message("harmonic %d at %d %%", harmonic, percent);
            g_assert_cmpfloat(measure_detection_rate(samples), ==, 0);
        }
    }
}

static void test_accepts_quantization_and_dc_offset(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pitches_hz); i++) {
        g_autoptr(GArray) samples = synthesize_normalized_note(pitches_hz[i], DESCANT_VOWEL_U, 0.1f);
        float *values = descant_samples_get_data(samples);
        for (guint k = 0; k < samples->len; k++)
            values[k] = 0.4f + roundf(128 * values[k]) / 128;
        g_assert_cmpfloat(measure_detection_rate(samples), ==, 0);
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/clipping/overload-below-full-scale", test_detects_overload_below_full_scale);
    g_test_add_func("/clipping/clean-singing", test_accepts_clean_singing_at_any_level);
    g_test_add_func("/clipping/flat-harmonic-peaks", test_accepts_flat_harmonic_peaks);
    g_test_add_func("/clipping/quantization-and-dc-offset", test_accepts_quantization_and_dc_offset);
    return g_test_run();
}
