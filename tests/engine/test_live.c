#include "audio/synth_source.h"
#include "engine/live.h"
#include "tests/support/microphone.h"
#include "tests/support/support.h"

constexpr int TIMEOUT_US = 30 * G_USEC_PER_SEC;

typedef struct {
    DescantLive *live;
    DescantLiveStatus status;
    double expected_hz;
    guint frame_count, voiced_frame_count, matching_frame_count;
    gint64 next_index, skipped_frame_count;
} ResultCollector;

static void count_frame(void *data, const DescantAnalysisFrame *frame)
{
    ResultCollector *collector = data;
    g_assert_cmpint(frame->index, >=, collector->next_index);
    collector->skipped_frame_count += frame->index - collector->next_index;
    collector->next_index = frame->index + 1;
    collector->frame_count++;
    collector->voiced_frame_count += frame->f0_hz > 0;
    collector->matching_frame_count +=
        frame->f0_hz > 0 && fabs(descant_compute_interval_cents(collector->expected_hz, frame->f0_hz)) < 3;
}

static void poll_results(ResultCollector *collector)
{
    g_usleep(5000);
    collector->status = descant_live_get_status(collector->live);
    descant_live_poll(collector->live, &(DescantSink){.on_frame = count_frame, .data = collector});
}

#define poll_until(collector, condition)                                                                     \
    G_STMT_START                                                                                             \
    {                                                                                                        \
        const gint64 deadline_us = g_get_monotonic_time() + TIMEOUT_US;                                      \
        do                                                                                                   \
            poll_results(collector);                                                                         \
        while (!(condition) && g_get_monotonic_time() < deadline_us);                                        \
        g_assert_true(condition);                                                                            \
    }                                                                                                        \
    G_STMT_END

static GArray *synthesize_note(float f0_hz, double length_s)
{
    const DescantVoice voice = descant_voice_get_default(f0_hz);
    return descant_synthesize_note(&voice, length_s, 1);
}

static DescantSource *create_note_source(float f0_hz, double length_s)
{
    g_autoptr(GArray) samples = synthesize_note(f0_hz, length_s);
    return descant_source_new_for_samples(samples);
}

static void assert_pitch_is_detected(ResultCollector *collector, TestMicrophone *microphone, float f0_hz)
{
    g_autoptr(GArray) samples = synthesize_note(f0_hz, 1.5);
    poll_until(collector, collector->status.state == DESCANT_LIVE_CAPTURING);
    collector->expected_hz = f0_hz;
    collector->matching_frame_count = 0;
    test_microphone_play_samples(microphone, samples);
    poll_until(collector, collector->matching_frame_count > 25);
}

/* Each server is killed during a note, and its replacement has a different format. */
static void test_reconnects_after_server_crash(void)
{
    static const int formats[][2] = {{16000, 1}, {44100, 2}, {48000, 1}, {96000, 4}};
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(DescantLive) live = descant_live_new();
    ResultCollector collector = {.live = live};
    descant_live_start_capture(live, nullptr, DESCANT_ANY_CHANNEL);
    assert_pitch_is_detected(&collector, microphone, 196);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_clear_pointer(&microphone, test_microphone_free);
        poll_until(&collector, collector.status.state == DESCANT_LIVE_INPUT_LOST);
        microphone = test_microphone_start(formats[i][0], formats[i][1]);
        assert_pitch_is_detected(&collector, microphone, 220 + 50 * (float)i);
        g_assert_cmpint(collector.status.input_rate_hz, ==, formats[i][0]);
        g_assert_cmpint(collector.status.input_channel_count, ==, formats[i][1]);
    }
    /* Each gap ends within a frame at both ends. */
    g_assert_cmpint(collector.skipped_frame_count, >, 0);
    g_assert_cmpfloat_with_epsilon(descant_frame_index_to_seconds(collector.skipped_frame_count),
                                   collector.status.lost_input_s, 0.02 * (int)G_N_ELEMENTS(formats));
}

static guint count_inputs(DescantLive *live)
{
    g_autoptr(GPtrArray) inputs = descant_live_dup_inputs(live);
    return inputs->len;
}

static void test_requested_input_hotplug(void)
{
    static const int rates_hz[] = {16000, 44100, 48000, 96000};
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(DescantLive) live = descant_live_new();
    ResultCollector collector = {.live = live};
    descant_live_start_capture(live, "headset.monitor", DESCANT_ANY_CHANNEL);
    assert_pitch_is_detected(&collector, microphone, 220);
    g_assert_true(collector.status.input_is_fallback);
    const guint initial_input_count = count_inputs(live);

    for (size_t i = 0; i < G_N_ELEMENTS(rates_hz); i++) {
        const guint module_index = test_microphone_add_input(microphone, "headset", rates_hz[i], 1);
        poll_until(&collector,
                   strstr(collector.status.input_label, "headset") && !collector.status.input_is_fallback);
        g_assert_cmpint(collector.status.input_rate_hz, ==, rates_hz[i]);
        g_assert_cmpuint(count_inputs(live), ==, initial_input_count + 1);
        test_microphone_remove_input(microphone, module_index);
        poll_until(&collector,
                   strstr(collector.status.input_label, "mic") && collector.status.input_is_fallback);
    }
    assert_pitch_is_detected(&collector, microphone, 330);
}

/* A new instance can start while the previous window is still saving a take. */
static void test_capture_after_other_instance_is_freed(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    DescantLive *other_live = descant_live_new();
    g_autoptr(DescantLive) live = descant_live_new();
    ResultCollector collector = {.live = live};
    poll_until(&collector, count_inputs(other_live) > 0 && count_inputs(live) > 0);
    descant_live_free(other_live);
    descant_live_start_capture(live, nullptr, DESCANT_ANY_CHANNEL);
    assert_pitch_is_detected(&collector, microphone, 220);
}

static void test_loudspeaker_playback_is_not_analyzed(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    test_microphone_enable_loopback(microphone);
    g_autoptr(DescantLive) live = descant_live_new();
    ResultCollector collector = {.live = live, .expected_hz = 262};
    descant_live_start_capture(live, nullptr, DESCANT_ANY_CHANNEL);
    poll_until(&collector, collector.frame_count > 10);

    descant_live_play_cue(live, create_note_source(262, 0.6));
    poll_until(&collector, collector.status.echo_expected);
    poll_until(&collector, !collector.status.echo_expected && !collector.status.cue_playing);
    const guint frame_count = collector.frame_count;
    poll_until(&collector, collector.frame_count > frame_count + 30);
    g_assert_cmpuint(collector.voiced_frame_count, ==, 0);

    /* In headphone mode the cue is detected, which shows that the echo canceller caused the silence above. */
    descant_live_set_headphones(live, true);
    descant_live_play_cue(live, create_note_source(262, 1.5));
    poll_until(&collector, collector.matching_frame_count > 20);
}

static void test_muting_includes_server_latency(void)
{
    if (test_microphone_get_server_kind() != TEST_SERVER_PULSEAUDIO) {
        g_test_skip("PipeWire has no virtual sink with a long latency");
        return;
    }
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_autoptr(DescantLive) live = descant_live_new();
    ResultCollector collector = {.live = live, .expected_hz = 262};
    descant_live_start_capture(live, nullptr, DESCANT_ANY_CHANNEL);
    poll_until(&collector, collector.frame_count > 10);
    test_microphone_enable_delayed_loopback(microphone);

    descant_live_play_cue(live, create_note_source(262, 0.6));
    poll_until(&collector, collector.status.echo_expected && collector.status.output_latency_s > 0.5);
    g_assert_cmpfloat(collector.status.output_latency_s, <, 1);
    poll_until(&collector, !collector.status.echo_expected && !collector.status.cue_playing);
    const guint frame_count = collector.frame_count;
    poll_until(&collector, collector.frame_count > frame_count + 50);
    g_assert_cmpuint(collector.voiced_frame_count, ==, 0);

    descant_live_set_headphones(live, true);
    descant_live_play_cue(live, create_note_source(262, 1));
    poll_until(&collector, collector.matching_frame_count > 20);
}

static void test_source_plays_seeks_and_loops(void)
{
    g_autoptr(DescantLive) live = descant_live_new();
    ResultCollector collector = {.live = live, .expected_hz = 220};
    descant_live_play_source(live, create_note_source(220, 5), 4.5, false);
    poll_until(&collector, collector.status.state == DESCANT_LIVE_PAUSED && collector.frame_count >= 50);
    g_assert_cmpuint(collector.frame_count, ==, 50);
    g_assert_cmpint(collector.skipped_frame_count, ==, 0);
    g_assert_cmpuint(collector.matching_frame_count, >, 40);
    g_assert_cmpfloat_with_epsilon(collector.status.position_s, 5, 1e-6);

    descant_live_seek(live, 1);
    poll_results(&collector);
    g_assert_cmpint(collector.status.state, ==, DESCANT_LIVE_PAUSED);
    g_assert_cmpfloat(collector.status.position_s, ==, 1);
    descant_live_set_loop(live, (DescantSpan){1, 1.2});
    descant_live_set_paused(live, false);
    poll_until(&collector, collector.frame_count > 120);
    g_assert_cmpfloat_with_epsilon(collector.status.position_s, 1.1, 0.111);
}

static void count_samples(void *data, const DescantLiveBlock *block)
{
    size_t *total = data;
    g_assert_cmpint(block->first_sample_index, ==, (gint64)*total);
    *total += block->sample_count;
}

static void test_taps_and_synth_control(void)
{
    DescantVoice voice = descant_voice_get_default(220);
    g_autoptr(DescantSynthControl) control = descant_synth_control_new(&voice);
    g_autoptr(DescantLive) live = descant_live_new();
    ResultCollector collector = {.live = live, .expected_hz = 330};
    size_t tapped_sample_count = 0;
    descant_live_add_tap(live, count_samples, &tapped_sample_count);
    descant_live_play_source(live, descant_synth_source_new(control), 0, false);
    poll_until(&collector, collector.voiced_frame_count > 10);
    g_assert_cmpuint(collector.matching_frame_count, ==, 0);
    voice.f0_hz = 330;
    descant_synth_control_set_voice(control, &voice);
    poll_until(&collector, collector.matching_frame_count > 10);
    descant_live_remove_tap(live, count_samples, &tapped_sample_count);
    g_assert_cmpuint(tapped_sample_count, >=, (size_t)collector.frame_count * DESCANT_HOP_SAMPLES);
}

static void test_seek_while_paused_is_analyzed(void)
{
    g_autoptr(GArray) samples = descant_samples_new(60 * (size_t)DESCANT_RATE_HZ);
    g_autoptr(GArray) note = synthesize_note(330, 3);
    g_array_append_vals(samples, note->data, note->len);
    g_autoptr(DescantLive) live = descant_live_new();
    ResultCollector collector = {.live = live, .expected_hz = 330};
    descant_live_play_source(live, descant_source_new_for_samples(samples), 0, false);
    poll_until(&collector, collector.frame_count > 0);
    descant_live_set_paused(live, true);
    descant_live_seek(live, 62);
    poll_until(&collector, collector.matching_frame_count > 100);
    g_assert_cmpint(collector.status.state, ==, DESCANT_LIVE_PAUSED);
    g_assert_cmpfloat(collector.status.position_s, ==, 62);

    /* Playback resumes at the position, so exactly 1 s of the source remains. */
    descant_live_set_paused(live, false);
    poll_until(&collector, collector.status.position_s > 62 && collector.status.state == DESCANT_LIVE_PAUSED);
    g_assert_cmpfloat_with_epsilon(collector.status.position_s, 63, 1e-6);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/live/source", test_source_plays_seeks_and_loops);
    g_test_add_func("/live/seek-while-paused", test_seek_while_paused_is_analyzed);
    g_test_add_func("/live/taps", test_taps_and_synth_control);
    g_test_add_func("/live/server-crash", test_reconnects_after_server_crash);
    g_test_add_func("/live/hotplug", test_requested_input_hotplug);
    g_test_add_func("/live/other-instance-freed", test_capture_after_other_instance_is_freed);
    g_test_add_func("/live/loudspeaker-playback-is-not-analyzed", test_loudspeaker_playback_is_not_analyzed);
    g_test_add_func("/live/server-latency", test_muting_includes_server_latency);
    return g_test_run();
}
