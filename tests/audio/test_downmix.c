#include "audio/downmix.h"
#include "dsp/vector.h"
#include "tests/support/support.h"

constexpr size_t SAMPLE_COUNT = 6 * DESCANT_RATE_HZ;

/* Sings @midi from @start_s for @length_s. Returns: (transfer full) */
static GArray *synthesize_voice(float midi, float start_s, float length_s)
{
    DescantVoice voice = descant_voice_get_default(0);
    voice.vibrato_cents = 0;
    voice.pitch_noise_cents = 8;
    const DescantMelodyNote notes[] = {{0, start_s}, {midi, length_s}};
    return g_array_set_size(descant_synthesize_melody(&voice, notes, G_N_ELEMENTS(notes), (guint)midi),
                            SAMPLE_COUNT);
}

/* Strikes a triad every second. Returns: (transfer full) */
static GArray *synthesize_keyboard(double decay_per_s)
{
    GArray *samples = descant_samples_new(SAMPLE_COUNT);
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        const double time_s = descant_samples_to_seconds(i), phase = 2 * G_PI * time_s;
        descant_samples_get_data(samples)[i] =
            (float)(0.2 * exp(-decay_per_s * fmod(time_s, 1)) *
                    (sin(262 * phase) + sin(330 * phase) + sin(392 * phase)));
    }
    return samples;
}

/* Returns: (transfer full) */
static GArray *downmix_channels(GArray *const *channels, int channel_count, int selected_channel,
                                size_t block_count)
{
    g_autoptr(DescantDownmix) downmix = descant_downmix_new(DESCANT_RATE_HZ, channel_count, selected_channel);
    GArray *mono = descant_samples_new(SAMPLE_COUNT);
    for (size_t offset = 0; offset < SAMPLE_COUNT; offset += block_count) {
        const float *planes[DESCANT_MAX_CHANNELS];
        for (int c = 0; c < channel_count; c++)
            planes[c] = descant_samples_get_data(channels[c]) + offset;
        descant_downmix_process(downmix, planes, MIN(block_count, SAMPLE_COUNT - offset),
                                descant_samples_get_data(mono) + offset);
    }
    return mono;
}

/* The magnitude of the regression coefficient of @mono on @channel. */
static float measure_gain(const GArray *mono, const GArray *channel, double start_s, double end_s)
{
    const size_t start = descant_seconds_to_samples(start_s),
                 count = descant_seconds_to_samples(end_s - start_s);
    const float *samples = descant_samples_get_data(channel) + start;
    return fabsf(descant_compute_dot_product(descant_samples_get_data(mono) + start, samples, count) /
                 descant_compute_dot_product(samples, samples, count));
}

static void test_alternating_duet(void)
{
    g_autoptr(GArray) left = synthesize_voice(57, 0.1f, 2.9f);
    g_autoptr(GArray) right = synthesize_voice(64, 3, 3);
    const size_t block_counts[] = {5, 256, 4608};
    for (size_t i = 0; i < G_N_ELEMENTS(block_counts); i++) {
        g_autoptr(GArray) mono =
            downmix_channels((GArray *[]){left, right}, 2, DESCANT_ANY_CHANNEL, block_counts[i]);
        g_assert_cmpfloat_with_epsilon(measure_gain(mono, left, 0.1, 3), 1, 0.05);
        g_assert_cmpfloat_with_epsilon(measure_gain(mono, right, 3, 3.2), 1, 0.05);
        g_assert_cmpfloat_with_epsilon(measure_gain(mono, right, 3.2, 6), 1, 0.05);
    }
}

static void test_section_on_each_channel(void)
{
    g_autoptr(GPtrArray) channels = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    const float pitches[] = {47, 54, 63, 71};
    for (size_t i = 0; i < G_N_ELEMENTS(pitches); i++) {
        GArray *section = synthesize_voice(pitches[i], 0.1f, 5.9f);
        descant_scale_values(descant_samples_get_data(section), 1 - 0.2f * (float)i, SAMPLE_COUNT);
        g_ptr_array_add(channels, section);
        g_ptr_array_add(channels, descant_samples_new(SAMPLE_COUNT));
    }
    g_autoptr(GArray) mono = downmix_channels((GArray **)channels->pdata, 8, DESCANT_ANY_CHANNEL, 480);
    for (guint c = 0; c < channels->len; c += 2)
        g_assert_cmpfloat_with_epsilon(measure_gain(mono, channels->pdata[c], 0.1, 6), 1, 0.1);
}

static void test_copies_keep_their_level(void)
{
    const float gains[] = {1, -1, -0.5f, 0.03f};
    g_autoptr(GArray) voice = synthesize_voice(57, 0.1f, 5.9f);
    for (size_t i = 0; i < G_N_ELEMENTS(gains); i++) {
        g_autoptr(GArray) copy = g_array_copy(voice);
        descant_scale_values(descant_samples_get_data(copy), gains[i], SAMPLE_COUNT);
        g_autoptr(GArray) mono = downmix_channels((GArray *[]){copy, voice}, 2, DESCANT_ANY_CHANNEL, 480);
        g_assert_cmpfloat_with_epsilon(measure_gain(mono, voice, 0.1, 6), 1, 0.01);
    }
}

static void test_keyboard_is_excluded(void)
{
    g_autoptr(GArray) voice = synthesize_voice(57, 1, 5);
    for (int decay_per_s = 0; decay_per_s <= 2; decay_per_s += 2) {
        g_autoptr(GArray) keyboard = synthesize_keyboard(decay_per_s);
        GArray *const channels[] = {keyboard, voice};
        g_autoptr(GArray) mono = downmix_channels(channels, 2, DESCANT_ANY_CHANNEL, 480);
        g_assert_cmpfloat_with_epsilon(measure_gain(mono, voice, 1.5, 6), 1, 0.05);
        g_assert_cmpfloat(measure_gain(mono, keyboard, 1.5, 6), <, 0.02);
        g_autoptr(GArray) selected = downmix_channels(channels, 2, 0, 480);
        g_assert_cmpmem(selected->data, SAMPLE_COUNT * sizeof(float), keyboard->data,
                        SAMPLE_COUNT * sizeof(float));
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/downmix/alternating-duet", test_alternating_duet);
    g_test_add_func("/downmix/section-on-each-channel", test_section_on_each_channel);
    g_test_add_func("/downmix/copies-keep-their-level", test_copies_keep_their_level);
    g_test_add_func("/downmix/keyboard-is-excluded", test_keyboard_is_excluded);
    return g_test_run();
}
