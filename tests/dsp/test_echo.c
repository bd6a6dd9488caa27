/* Tests the echo canceller on a simulated loudspeaker and room. */
#include "analysis/pipeline/analyzer.h"
#include "audio/echo_source.h"
#include "dsp/echo_canceller.h"
#include "dsp/random.h"
#include "dsp/samples.h"
#include "dsp/vector.h"
#include "practice/cue.h"
#include "tests/support/support.h"

constexpr int RATE_HZ = DESCANT_RATE_HZ;
constexpr int BLOCK_SAMPLES = 480;

typedef struct {
    double delay_s, skew;
    double change_time_s, delay_change_s; /* from change_time_s on, the delay and the gain differ */
    float gain, changed_gain;
} EchoPath;

static GArray *create_silence(double length_s)
{
    return g_array_set_size(g_array_new(FALSE, TRUE, sizeof(float)),
                            (guint)descant_seconds_to_samples(length_s));
}

/* A seeded melody of @kind from C4 to B5, over piano bass notes. */
static GArray *synthesize_music(DescantToneKind kind, double length_s)
{
    constexpr double note_s = 0.4;
    DescantRandom random = {1};
    g_autoptr(GArray) tones = g_array_new(FALSE, FALSE, sizeof(DescantTone));
    for (int i = 0; i * note_s < length_s; i++) {
        const double midi = 60 + (double)descant_random_draw_index(&random, 24);
        g_array_append_vals(tones, &(DescantTone){kind, i * note_s, note_s, midi, midi}, 1);
        if (i % 2 == 0)
            g_array_append_vals(tones, &(DescantTone){DESCANT_TONE_PIANO, i * note_s, note_s, midi - 17, 0},
                                1);
    }
    g_autoptr(DescantSource) source = descant_cue_new((const DescantTone *)(void *)tones->data, tones->len);
    return descant_source_read_all(source, length_s);
}

/* The direct sound, 24 reflections within 0.25 s, and noise at -80 dBFS. */
static GArray *simulate_microphone(const GArray *reference, EchoPath path)
{
    const size_t count = reference->len;
    const float *played = descant_samples_get_data(reference);
    g_autofree float *direct = g_new0(float, count);
    GArray *microphone = create_silence(descant_samples_to_seconds(count));
    float *samples = &g_array_index(microphone, float, 0);
    DescantRandom random = {2};
    for (size_t i = 0; i < count; i++) {
        const bool is_changed = path.change_time_s > 0 && (double)i >= path.change_time_s * RATE_HZ;
        const double position =
            (double)i * (1 - path.skew) - (path.delay_s + is_changed * path.delay_change_s) * RATE_HZ;
        if (position >= 0) {
            const size_t index = (size_t)position;
            const float fraction = (float)(position - (double)index);
            direct[i] = (is_changed ? path.changed_gain : path.gain) *
                        ((1 - fraction) * played[index] + fraction * played[MIN(index + 1, count - 1)]);
        }
        samples[i] = direct[i] + 1e-4f * descant_random_draw_normal(&random);
    }
    for (size_t i = 1; i <= 24; i++) {
        const size_t offset = i * 480 + descant_random_draw_index(&random, 400);
        descant_add_scaled(samples + offset, direct, (i % 2 ? 0.25f : -0.25f) * powf(0.85f, (float)i),
                           count - offset);
    }
    return microphone;
}

/* Adds a voice at @f0_hz from @start_s to the end, 6 dB under the rest of the signal. */
static void add_voice(GArray *microphone, float f0_hz, double start_s)
{
    const DescantVoice voice = descant_voice_get_default(f0_hz);
    const size_t start_index = descant_seconds_to_samples(start_s), count = microphone->len - start_index;
    g_autoptr(GArray) sung = descant_synthesize_note(&voice, descant_samples_to_seconds(count), 1);
    const float echo_power = MAX(
                    descant_compute_mean_power(descant_samples_get_data(microphone), microphone->len), 1e-3f),
                sung_power = descant_compute_mean_power(descant_samples_get_data(sung), sung->len);
    descant_add_scaled(&g_array_index(microphone, float, start_index), descant_samples_get_data(sung),
                       0.5f * sqrtf(echo_power / sung_power), MIN(count, sung->len));
}

typedef struct {
    GArray *samples;
    GArray *pitches_hz; /* (element-type float): one for each 10 ms */
    double delay_s;
    size_t max_lag_samples;
} Result;

static void clear_result(Result *result)
{
    g_array_unref(result->samples);
    g_array_unref(result->pitches_hz);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Result, clear_result)

static void append_pitch(void *pitches_hz, const DescantAnalysisFrame *frame)
{
    g_array_append_vals(pitches_hz, &frame->f0_hz, 1);
}

static Result cancel_echo(const GArray *microphone, const GArray *reference, size_t block_samples)
{
    g_autoptr(DescantEchoCanceller) canceller = descant_echo_canceller_new(nullptr);
    Result result = {.samples = create_silence(0), .pitches_hz = create_silence(0)};
    float output[BLOCK_SAMPLES + DESCANT_ECHO_MAX_LAG_SAMPLES];
    for (size_t i = 0; i < microphone->len; i += block_samples) {
        const size_t count = descant_echo_canceller_process(
            canceller, descant_samples_get_data(microphone) + i, descant_samples_get_data(reference) + i,
            MIN(block_samples, microphone->len - i), output);
        g_array_append_vals(result.samples, output, (guint)count);
        result.max_lag_samples =
            MAX(result.max_lag_samples, descant_echo_canceller_get_lag_samples(canceller));
    }
    g_array_append_vals(result.samples, output, (guint)descant_echo_canceller_flush(canceller, output));
    g_assert_cmpuint(result.samples->len, ==, microphone->len);
    result.delay_s = descant_echo_canceller_get_estimate(canceller).delay_s;
    descant_analyze_samples(result.samples, &(DescantAnalyzerOptions){.stages = DESCANT_STAGE_PITCH,
                                                                      .thread_count = 1,
                                                                      .sink = {.on_frame = append_pitch,
                                                                               .data = result.pitches_hz}});
    return result;
}

/* Counts the frames from @start_s to @end_s within 50 cents of @f0_hz, or with any pitch if that is 0. */
static int count_frames(const Result *result, double start_s, double end_s, float f0_hz)
{
    int count = 0;
    for (int i = (int)(100 * start_s); i < (int)(100 * end_s); i++) {
        const float hz = g_array_index(result->pitches_hz, float, i);
        count += hz > 0 && (f0_hz == 0 || fabs(descant_compute_interval_cents(f0_hz, hz)) < 50);
    }
    g_test_message("%d frames from %g to %g s match f0_hz %g", count, start_s, end_s, f0_hz);
    return count;
}

static void assert_unchanged(const Result *result, const GArray *microphone, double start_s)
{
    const size_t start_index = descant_seconds_to_samples(start_s),
                 byte_count = (microphone->len - start_index) * sizeof(float);
    g_assert_cmpmem(descant_samples_get_data(result->samples) + start_index, byte_count,
                    descant_samples_get_data(microphone) + start_index, byte_count);
}

static void test_input_is_unchanged_without_playback(void)
{
    g_autoptr(GArray) reference = create_silence(1), microphone = create_silence(1);
    add_voice(microphone, 220, 0);
    g_auto(Result) result = cancel_echo(microphone, reference, BLOCK_SAMPLES);
    assert_unchanged(&result, microphone, 0);
    g_assert_cmpuint(result.max_lag_samples, ==, 0);
}

static void test_input_is_unchanged_without_echo(void)
{
    g_autoptr(GArray) reference = synthesize_music(DESCANT_TONE_PIANO, 6),
                      microphone = simulate_microphone(reference, (EchoPath){});
    add_voice(microphone, 220, 0);
    g_auto(Result) result = cancel_echo(microphone, reference, BLOCK_SAMPLES);
    assert_unchanged(&result, microphone, 3.6);
    g_assert_true(isnan(result.delay_s));
}

typedef struct {
    DescantToneKind kind;
    EchoPath path;
} EchoCase;

static void test_only_the_singer_has_a_pitch(const void *data)
{
    const EchoCase *echo_case = data;
    g_autoptr(DescantSource) drone = descant_cue_new_drone(55);
    g_autoptr(GArray) reference = echo_case->kind == DESCANT_TONE_DRONE
                                      ? descant_source_read_all(drone, 8)
                                      : synthesize_music(echo_case->kind, 8),
                      microphone = simulate_microphone(reference, echo_case->path);
    add_voice(microphone, 233, 6);
    g_auto(Result) result = cancel_echo(microphone, reference, BLOCK_SAMPLES);
    g_assert_cmpint(count_frames(&result, 0, 5.9, 0), <=, 3);
    g_assert_cmpint(count_frames(&result, 6, 8, 233), >, 170);
    if (echo_case->kind != DESCANT_TONE_DRONE)
        g_assert_cmpfloat_with_epsilon(result.delay_s, echo_case->path.delay_s + 8 * echo_case->path.skew,
                                       3e-4);
    if (echo_case->kind != DESCANT_TONE_DRONE && echo_case->path.delay_s > 0.045)
        g_assert_cmpuint(result.max_lag_samples, <=, RATE_HZ / 100);
}

static void test_path_change_is_followed_within_2_s(const void *data)
{
    const EchoPath *path = data;
    g_autoptr(GArray) reference = synthesize_music(DESCANT_TONE_PIANO, 9),
                      microphone = simulate_microphone(reference, *path);
    add_voice(microphone, 233, path->change_time_s + 2);
    g_auto(Result) result = cancel_echo(microphone, reference, BLOCK_SAMPLES);
    /* The echo passes until the mismatch is detected. */
    g_assert_cmpint(count_frames(&result, 0, path->change_time_s + 1.9, 0), <=, 35);
    g_assert_cmpint(count_frames(&result, path->change_time_s + 2, 9, 233), >, 150);
    if (path->changed_gain > 0)
        g_assert_cmpfloat_with_epsilon(result.delay_s, path->delay_s + path->delay_change_s, 3e-4);
}

static void test_output_is_independent_of_block_size(void)
{
    g_autoptr(GArray) reference = synthesize_music(DESCANT_TONE_PIANO, 4),
                      microphone = simulate_microphone(reference, (EchoPath){.delay_s = 0.06, .gain = 1});
    add_voice(microphone, 233, 2);
    g_auto(Result) first = cancel_echo(microphone, reference, BLOCK_SAMPLES);
    g_auto(Result) second = cancel_echo(microphone, reference, 77);
    g_assert_cmpint(count_frames(&first, 2, 4, 233), >, 50);
    assert_unchanged(&second, first.samples, 0);
}

/* Returns: (transfer full) */
static GArray *read_echo_source(GArray *microphone, GArray *reference)
{
    g_autoptr(DescantSource) recording = descant_source_new_for_samples(microphone),
                             played = descant_source_new_for_samples(reference);
    g_autoptr(DescantSource) source = descant_echo_source_new(recording, played);
    GArray *samples = descant_source_read_all(source, 60);
    g_assert_cmpuint(samples->len, ==, microphone->len);
    return samples;
}

static void test_source_changes_only_a_recording_with_echo(void)
{
    g_autoptr(GArray) reference = synthesize_music(DESCANT_TONE_PIANO, 3),
                      voice = simulate_microphone(reference, (EchoPath){}),
                      echo = simulate_microphone(reference, (EchoPath){.gain = 1});
    add_voice(voice, 220, 0);
    g_autoptr(GArray) unchanged = read_echo_source(voice, reference),
                      canceled = read_echo_source(echo, reference);
    assert_unchanged(&(Result){.samples = unchanged}, voice, 0);
    g_assert_cmpfloat(descant_compute_mean_power(descant_samples_get_data(canceled), canceled->len), <,
                      1e-3f * descant_compute_mean_power(descant_samples_get_data(echo), echo->len));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *path;
        EchoCase echo_case;
    } echo_cases[] = {
        {"/echo/piano", {DESCANT_TONE_PIANO, {.delay_s = 0.06, .skew = 30e-6, .gain = 1}}},
        {"/echo/guide-tone", {DESCANT_TONE_SUSTAINED, {.delay_s = 0.07, .skew = -30e-6, .gain = 0.3f}}},
        {"/echo/drone", {DESCANT_TONE_DRONE, {.delay_s = 0.06, .skew = 30e-6, .gain = 1}}},
        {"/echo/short-delay-inverted", {DESCANT_TONE_PIANO, {.delay_s = 0.015, .gain = -2}}},
        {"/echo/long-delay-large-skew", {DESCANT_TONE_PIANO, {.delay_s = 0.35, .skew = 150e-6, .gain = 1}}},
    };
    static const struct {
        const char *path;
        EchoPath echo_path;
    } change_cases[] = {
        {"/echo/delay-increase", {0.06, 0, 5, 0.032, 1, 1}},
        {"/echo/delay-decrease", {0.08, 0, 5, -256.0 / RATE_HZ, 1, 1}},
        {"/echo/volume-increase", {0.06, 0, 5, 0, 0.4f, 1}},
        {"/echo/headphones-connected", {0.06, 0, 5, 0, 1, 0}},
    };
    test_init(&argc, &argv);
    g_test_add_func("/echo/no-playback", test_input_is_unchanged_without_playback);
    g_test_add_func("/echo/no-echo", test_input_is_unchanged_without_echo);
    g_test_add_func("/echo/source", test_source_changes_only_a_recording_with_echo);
    g_test_add_func("/echo/block-size", test_output_is_independent_of_block_size);
    for (size_t i = 0; i < G_N_ELEMENTS(echo_cases); i++)
        g_test_add_data_func(echo_cases[i].path, &echo_cases[i].echo_case, test_only_the_singer_has_a_pitch);
    for (size_t i = 0; i < G_N_ELEMENTS(change_cases); i++)
        g_test_add_data_func(change_cases[i].path, &change_cases[i].echo_path,
                             test_path_change_is_followed_within_2_s);
    return g_test_run();
}
