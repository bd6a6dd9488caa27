/* Tests the blocks that taps receive from virtual devices. */
#include <stdatomic.h>

#include "audio/decoder.h"
#include "engine/live.h"
#include "synth/piano_synth.h"
#include "tests/support/microphone.h"
#include "tests/support/support.h"

constexpr int TIMEOUT_US = 30 * G_USEC_PER_SEC;

#define wait_until(condition)                                                                                \
    for (const gint64 deadline_us = g_get_monotonic_time() + TIMEOUT_US; !(condition); g_usleep(5000))       \
    g_assert_cmpint(g_get_monotonic_time(), <, deadline_us)

static bool is_capturing(DescantLive *live)
{
    return descant_live_get_status(live).state == DESCANT_LIVE_CAPTURING;
}

/* Each click is one sample, whose amplitude encodes its index in the file. */
constexpr int CLICK_COUNT = 20;
constexpr int CLICK_INTERVAL_SAMPLES = DESCANT_RATE_HZ / 5;
constexpr int STABLE_CLICK_COUNT = 8;

static float get_click_amplitude(int click_index)
{
    return 0.3f + 0.02f * (float)click_index;
}

/* Returns -1 if @sample is not a click. */
static int decode_click_index(float sample)
{
    const long index = lroundf((sample - get_click_amplitude(0)) / 0.02f);
    return index >= 0 && index < CLICK_COUNT ? (int)index : -1;
}

typedef struct {
    gint64 reference_indices[CLICK_COUNT];
    gint64 offset;
    atomic_int equal_offset_count; /* of consecutive clicks */
    atomic_int position_match_count;
} ClickDetector;

static void detect_clicks(void *data, const DescantLiveBlock *block)
{
    ClickDetector *detector = data;
    for (size_t i = 0; i < block->sample_count && detector->equal_offset_count < STABLE_CLICK_COUNT; i++) {
        const gint64 sample_index = block->first_sample_index + (gint64)i;
        const int played_click = decode_click_index(block->playback[i]),
                  captured_click = decode_click_index(block->mono[i]);
        if (played_click >= 0) {
            detector->reference_indices[played_click] = sample_index;
            const double position = block->source_position_s * DESCANT_RATE_HZ + (double)i;
            detector->position_match_count +=
                fabs(position - (played_click + 0.5) * CLICK_INTERVAL_SAMPLES) < 0.5;
        }
        if (captured_click >= 0) {
            const gint64 offset = sample_index - detector->reference_indices[captured_click];
            g_debug("click %d: offset %" G_GINT64_FORMAT, captured_click, offset);
            detector->equal_offset_count = offset == detector->offset ? detector->equal_offset_count + 1 : 1;
            detector->offset = offset;
        }
    }
}

static DescantSource *open_click_file(void)
{
    g_autoptr(GArray) samples =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(float)), CLICK_COUNT * CLICK_INTERVAL_SAMPLES);
    for (int i = 0; i < CLICK_COUNT; i++)
        g_array_index(samples, float, i *CLICK_INTERVAL_SAMPLES + CLICK_INTERVAL_SAMPLES / 2) =
            get_click_amplitude(i);
    g_autofree char *path = test_save_audio("clicks.wav", samples);
    DescantSource *source = descant_decoder_open(path, nullptr);
    g_assert_nonnull(source);
    return source;
}

static void count_frame(void *frame_count, [[maybe_unused]] const DescantAnalysisFrame *frame)
{
    ++*(guint *)frame_count;
}

static void test_looped_back_click_has_stable_offset(void)
{
    if (!test_microphone_require_server())
        return;
    g_autoptr(TestMicrophone) microphone = test_microphone_start(DESCANT_RATE_HZ, 1);
    test_microphone_enable_loopback(microphone);
    ClickDetector detector = {};
    g_autoptr(DescantLive) live = descant_live_new();
    descant_live_add_tap(live, detect_clicks, &detector);
    descant_live_start_capture(live, nullptr, DESCANT_ANY_CHANNEL);
    wait_until(descant_live_get_status(live).clock_s > 0.1);
    descant_live_play_accompaniment(live, open_click_file(), 0);
    descant_live_set_loop(live, (DescantSpan){0, 10});

    guint frame_count = 0;
    const DescantSink sink = {.on_frame = count_frame, .data = &frame_count};
    wait_until((descant_live_poll(live, &sink), detector.equal_offset_count == STABLE_CLICK_COUNT));
    descant_live_remove_tap(live, detect_clicks, &detector);
    g_test_message("the echo follows the reference by %" G_GINT64_FORMAT " samples", detector.offset);
    g_assert_cmpint(detector.offset, >=, 0);
    g_assert_cmpint(detector.offset, <, DESCANT_RATE_HZ / 4);
    g_assert_cmpint(detector.position_match_count, >=, STABLE_CLICK_COUNT - 1);
    g_assert_cmpuint(frame_count, >, 100);
    g_assert_true(is_capturing(live) && descant_live_get_status(live).source_playing);

    descant_live_set_paused(live, true);
    g_assert_true(is_capturing(live) && !descant_live_get_status(live).source_playing);
}

static void count_matching_frame(void *frame_count, const DescantAnalysisFrame *frame)
{
    g_assert_false(fabsf(frame->f0_hz - 330) < 5);
    *(guint *)frame_count += fabsf(frame->f0_hz - 220) < 1;
}

static void test_microphone_is_analyzed_instead_of_accompaniment(void)
{
    if (!test_microphone_require_server())
        return;
    const DescantVoice sung_voice = descant_voice_get_default(220),
                       played_voice = descant_voice_get_default(330);
    g_autoptr(GArray) sung = descant_synthesize_note(&sung_voice, 3, 1),
                      played = descant_synthesize_note(&played_voice, 1, 1);
    g_autoptr(TestMicrophone) microphone = test_microphone_start(DESCANT_RATE_HZ, 1);
    g_autoptr(DescantLive) live = descant_live_new();
    descant_live_set_headphones(live, true);
    descant_live_start_capture(live, nullptr, DESCANT_ANY_CHANNEL);
    descant_live_play_accompaniment(live, descant_source_new_for_samples(played), 0);
    descant_live_set_loop(live, (DescantSpan){0, 1});
    wait_until(is_capturing(live) && descant_live_get_status(live).position_s > 0.2);
    test_microphone_play_samples(microphone, sung);
    guint frame_count = 0;
    const DescantSink sink = {.on_frame = count_matching_frame, .data = &frame_count};
    wait_until((descant_live_poll(live, &sink), frame_count > 30));
    g_assert_true(descant_live_get_status(live).source_playing);
}

/* Decaying notes of seeded pitches from C5 to B5. */
static DescantSource *create_piano_source(void)
{
    constexpr int note_count = 24;
    constexpr int note_samples = DESCANT_RATE_HZ / 4;
    g_autoptr(GArray) samples =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(float)), note_count * note_samples);
    for (int i = 0; i < note_count; i++)
        descant_piano_add_note(&g_array_index(samples, float, i *note_samples),
                               (size_t)(note_count - i) * note_samples, descant_midi_to_hz(72 + i * 5 % 12),
                               0.25, -20);
    return descant_source_new_for_samples(samples);
}

typedef struct {
    guint sung_count, other_count;
} PitchCounts;

static void count_pitched_frame(void *data, const DescantAnalysisFrame *frame)
{
    PitchCounts *counts = data;
    const bool is_sung = fabsf(frame->f0_hz - 220) < 5;
    counts->sung_count += is_sung;
    counts->other_count += frame->f0_hz > 0 && !is_sung;
}

static void test_singer_is_analyzed_through_loudspeaker_echo(void)
{
    if (!test_microphone_require_server())
        return;
    g_autoptr(TestMicrophone) microphone = test_microphone_start(DESCANT_RATE_HZ, 1);
    test_microphone_enable_loopback(microphone);
    g_autoptr(DescantLive) live = descant_live_new();
    PitchCounts counts = {};
    const DescantSink sink = {.on_frame = count_pitched_frame, .data = &counts};
    descant_live_start_capture(live, nullptr, DESCANT_ANY_CHANNEL);
    wait_until(descant_live_get_status(live).clock_s > 0.1);
    g_assert_true(isnan(descant_live_get_status(live).round_trip_s));
    descant_live_play_accompaniment(live, create_piano_source(), 0);
    descant_live_set_loop(live, (DescantSpan){0, 6});
    double round_trip_s;
    wait_until((descant_live_poll(live, &sink), round_trip_s = descant_live_get_status(live).round_trip_s) >
               0);
    g_test_message("round_trip_s is %.4f", round_trip_s);
    g_assert_cmpfloat(round_trip_s, <, 0.25);
    const double end_s = descant_live_get_status(live).clock_s + 3;
    wait_until((descant_live_poll(live, &sink), descant_live_get_status(live).clock_s > end_s));
    g_test_message("%u frames of the echo have a pitch", counts.other_count);
    /* A loaded server drops samples, and each delay jump can leak a few frames. */
    g_assert_cmpuint(counts.sung_count + counts.other_count, <, 15);

    const DescantVoice voice = descant_voice_get_default(220);
    g_autoptr(GArray) sung = descant_synthesize_note(&voice, 6, 1);
    test_microphone_play_samples(microphone, sung);
    wait_until((descant_live_poll(live, &sink), counts.sung_count > 100));
    g_assert_true(descant_live_get_status(live).source_playing);
}

/* Channel c of the input under test carries the constant get_channel_level(c). */
typedef struct {
    size_t input_index;
    int channel_count, reachable_channel_count;
    atomic_uint match_count, missing_count; /* in blocks */
} ChannelVerifier;

static float get_channel_level(int channel)
{
    return 0.02f * (float)(channel + 1);
}

static void verify_channels(void *data, const DescantLiveBlock *block)
{
    ChannelVerifier *verifier = data;
    if (verifier->input_index >= block->input_count)
        return;
    const DescantBlockInput *input = &block->inputs[verifier->input_index];
    bool matches = input->channel_count == verifier->channel_count;
    for (int channel = 0; matches && channel < input->channel_count; channel++) {
        const float expected = channel < verifier->reachable_channel_count ? get_channel_level(channel) : 0;
        for (size_t i = 0; i < block->sample_count; i++)
            matches &= fabsf(input->channels[channel][i] - expected) < 1e-4f;
    }
    if (verifier->input_index > 0)
        g_assert_cmpfloat(block->mono[0], ==, 0);
    verifier->match_count += matches;
    verifier->missing_count += input->missing_sample_count == block->sample_count;
}

static void play_channel_levels(TestMicrophone *microphone, const char *channel_map, int channel_count)
{
    g_autoptr(GArray) sample_frames = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(float)),
                                                       (guint)(3 * DESCANT_RATE_HZ * channel_count));
    for (guint i = 0; i < sample_frames->len; i++)
        g_array_index(sample_frames, float, i) = get_channel_level((int)i % channel_count);
    test_microphone_play_channels(microphone, "interface", channel_map, sample_frames);
}

static void test_channels_arrive_unmixed(const void *channel_map)
{
    if (!test_microphone_require_server())
        return;
    g_auto(GStrv) positions = g_strsplit(channel_map, ",", -1);
    const int channel_count = (int)g_strv_length(positions);
    ChannelVerifier verifier = {
        .channel_count = channel_count,
        .reachable_channel_count =
            test_microphone_get_server_kind() == TEST_SERVER_PIPEWIRE ? 8 : channel_count};
    g_autoptr(TestMicrophone) microphone = test_microphone_start(DESCANT_RATE_HZ, 1);
    test_microphone_add_mapped_input(microphone, "interface", channel_map);
    g_autoptr(DescantLive) live = descant_live_new();
    descant_live_add_tap(live, verify_channels, &verifier);
    descant_live_start_capture_from(
        live, &(DescantInputRequest){"interface.monitor", DESCANT_ANY_CHANNEL, true}, 1);
    wait_until(descant_live_get_status(live).clock_s > 0);
    play_channel_levels(microphone, channel_map, channel_count);
    wait_until(verifier.match_count > 10);
}

static void test_second_device_stays_separate(void)
{
    if (!test_microphone_require_server())
        return;
    ChannelVerifier verifier = {.input_index = 1, .channel_count = 2, .reachable_channel_count = 2};
    g_autoptr(TestMicrophone) microphone = test_microphone_start(44100, 1);
    g_autoptr(DescantLive) live = descant_live_new();
    descant_live_add_tap(live, verify_channels, &verifier);
    const DescantInputRequest requests[] = {{"mic.monitor", DESCANT_ANY_CHANNEL, true},
                                            {"interface.monitor", DESCANT_ANY_CHANNEL, true}};
    descant_live_start_capture_from(live, requests, G_N_ELEMENTS(requests));
    wait_until(verifier.missing_count > 10);

    const guint module_index =
        test_microphone_add_mapped_input(microphone, "interface", "front-left,front-right");
    play_channel_levels(microphone, "front-left,front-right", 2);
    wait_until(verifier.match_count > 30);

    test_microphone_play_channels(microphone, "speakers", "mono", &(GArray){});
    test_microphone_remove_input(microphone, module_index);
    const guint missing_count = verifier.missing_count;
    wait_until(verifier.missing_count > missing_count + 30);
    g_assert_true(is_capturing(live));
}

typedef struct {
    gint64 next_sample_index;
    atomic_size_t gap_sample_count;
    atomic_uint block_count;
    _Atomic double
        min_clock_offset_s[2]; /* monotonic time minus the engine's clock, before and after the gap */
} GapDetector;

static void detect_gap(void *data, const DescantLiveBlock *block)
{
    GapDetector *detector = data;
    g_assert_cmpint(block->first_sample_index, ==,
                    detector->next_sample_index + (gint64)block->gap_sample_count);
    detector->next_sample_index = block->first_sample_index + (gint64)block->sample_count;
    detector->gap_sample_count += block->gap_sample_count;
    _Atomic double *min_offset_s = &detector->min_clock_offset_s[detector->gap_sample_count > 0];
    *min_offset_s = fmin(*min_offset_s, (double)g_get_monotonic_time() / G_USEC_PER_SEC -
                                            (double)detector->next_sample_index / DESCANT_RATE_HZ);
    detector->block_count++;
}

/* Stalls the worker until the capture ring buffer has overflowed, and then for 1.5 s. */
static void stall_worker_once(void *data, [[maybe_unused]] const DescantLiveBlock *block)
{
    DescantLive *live = atomic_exchange((DescantLive * _Atomic *)data, nullptr);
    if (!live)
        return;
    wait_until(descant_live_get_status(live).overrun_count > 0);
    g_usleep(3 * G_USEC_PER_SEC / 2);
}

static void test_overflow_is_reported_with_its_length(void)
{
    if (test_microphone_get_server_kind() != TEST_SERVER_PULSEAUDIO) {
        g_test_skip("PipeWire's virtual clock falls behind on a loaded machine");
        return;
    }
    GapDetector detector = {.min_clock_offset_s = {INFINITY, INFINITY}};
    DescantLive *_Atomic stalled_live = nullptr;
    g_autoptr(TestMicrophone) microphone = test_microphone_start(44100, 1);
    g_autoptr(DescantLive) live = descant_live_new();
    descant_live_add_tap(live, detect_gap, &detector);
    descant_live_add_tap(live, stall_worker_once, (void *)&stalled_live);
    descant_live_start_capture(live, nullptr, DESCANT_ANY_CHANNEL);
    wait_until(detector.block_count > 50);
    stalled_live = live;
    wait_until(descant_live_get_status(live).lost_input_s > 0);
    wait_until(fabs(detector.min_clock_offset_s[1] - detector.min_clock_offset_s[0]) < 0.1);
    const DescantLiveStatus status = descant_live_get_status(live);
    g_assert_cmpfloat(status.lost_input_s, >, 1);
    g_assert_cmpfloat(status.lost_input_s, ==, descant_samples_to_seconds(detector.gap_sample_count));
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/duplex/click", test_looped_back_click_has_stable_offset);
    g_test_add_func("/duplex/accompaniment", test_microphone_is_analyzed_instead_of_accompaniment);
    g_test_add_func("/duplex/echo", test_singer_is_analyzed_through_loudspeaker_echo);
    g_test_add_data_func("/duplex/channels/aux-2", "aux0,aux1", test_channels_arrive_unmixed);
    g_test_add_data_func("/duplex/channels/aux-3", "aux0,aux1,aux2", test_channels_arrive_unmixed);
    g_test_add_data_func("/duplex/channels/aux-10", "aux0,aux1,aux2,aux3,aux4,aux5,aux6,aux7,aux8,aux9",
                         test_channels_arrive_unmixed);
    g_test_add_data_func("/duplex/channels/surround-4", "front-left,front-right,front-center,lfe",
                         test_channels_arrive_unmixed);
    g_test_add_func("/duplex/second-device", test_second_device_stays_separate);
    g_test_add_func("/duplex/overflow", test_overflow_is_reported_with_its_length);
    return g_test_run();
}
