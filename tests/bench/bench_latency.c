/* Measures the latency from a note's first sample at the virtual microphone to the display of its name. A
 * second recorder timestamps the input; the name counts as displayed once the X server has received the
 * frame. Usage: tests/on-virtual-screen bench-latency */
#include <stdio.h>

#include "tests/support/microphone.h"
#include "tests/ui/support/ui_driver.h"

constexpr int NOTE_COUNT = 60;
constexpr int NOTES_PER_PHRASE = 2;
constexpr int NOTE_SAMPLES = DESCANT_RATE_HZ * 47 / 100 + 97; /* not aligned with any block or hop size */

typedef struct {
    DescantCanvas *tuner;
    int midi[NOTE_COUNT];
    size_t start_sample[NOTE_COUNT]; /* relative to the first note's onset */
    gint64 input_us[NOTE_COUNT], display_us[NOTE_COUNT];
    int displayed_count;
    GInputStream *recording;
} LatencyBenchmark;

/* Pairs of notes between A2 and B5: an onset after a rest, then a legato step of 2 to 7 semitones. */
static GArray *synthesize_notes(LatencyBenchmark *benchmark)
{
    g_autoptr(DescantVoiceSynth) synth = descant_voice_synth_new(1);
    const size_t sample_count = NOTE_SAMPLES * (NOTE_COUNT / NOTES_PER_PHRASE * (NOTES_PER_PHRASE + 1));
    GArray *samples = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(float)), sample_count);
    for (int i = 0; i < NOTE_COUNT; i++) {
        const int phrase = i / NOTES_PER_PHRASE, step = (2 + phrase % 6) * (phrase % 4 < 2 ? 1 : -1);
        benchmark->midi[i] = i % NOTES_PER_PHRASE ? benchmark->midi[i - 1] + step : 52 + phrase * 11 % 24;
        benchmark->start_sample[i] = (size_t)(i + phrase) * NOTE_SAMPLES;
        DescantVoice voice = descant_voice_get_default((float)descant_midi_to_hz(benchmark->midi[i]));
        voice.glide_s = 0.001f; /* gives each note a well-defined first sample */
        float *note = &g_array_index(samples, float, benchmark->start_sample[i]);
        descant_voice_synth_render(synth, &voice, note, NOTE_SAMPLES);
        voice.f0_hz = 0;
        if (i % NOTES_PER_PHRASE == NOTES_PER_PHRASE - 1)
            descant_voice_synth_render(synth, &voice, note + NOTE_SAMPLES, NOTE_SAMPLES);
    }
    return samples;
}

/* A block's arrival time is used as the time of its last sample, as with a sound card. */
static void *record_onset_times(void *data)
{
    LatencyBenchmark *benchmark = data;
    size_t samples_since_onset = 0;
    float block[4096];
    for (int note = 0; note < NOTE_COUNT;) {
        const gssize byte_count =
            g_input_stream_read(benchmark->recording, block, sizeof block, nullptr, nullptr);
        const gint64 now_us = g_get_monotonic_time();
        g_assert_true(byte_count > 0 && byte_count % sizeof(float) == 0);
        for (size_t i = 0; i < (size_t)byte_count / sizeof(float); i++)
            samples_since_onset += samples_since_onset > 0 || block[i] != 0;
        for (; note < NOTE_COUNT && samples_since_onset > benchmark->start_sample[note]; note++)
            benchmark->input_us[note] =
                now_us - (gint64)(1e6 * descant_samples_to_seconds(samples_since_onset -
                                                                   benchmark->start_sample[note]));
    }
    return nullptr;
}

static void on_after_paint(LatencyBenchmark *benchmark)
{
    if (benchmark->displayed_count == NOTE_COUNT)
        return;
    const char *value = descant_canvas_get_accessible_value(benchmark->tuner);
    const DescantNoteName name =
        descant_format_note_name(&DESCANT_NOTATION_DEFAULT, benchmark->midi[benchmark->displayed_count]);
    if (g_str_has_prefix(value, name.text) && !strstr(value, "ended")) {
        gdk_display_sync(gdk_display_get_default());
        benchmark->display_us[benchmark->displayed_count++] = g_get_monotonic_time();
    }
}

static void print_latencies(const LatencyBenchmark *benchmark, const char *title, int first_note)
{
    g_autoptr(GArray) delays_ms = g_array_new(FALSE, FALSE, sizeof(double));
    for (int i = first_note; i < NOTE_COUNT; i += NOTES_PER_PHRASE)
        g_array_append_vals(delays_ms,
                            &(double){(double)(benchmark->display_us[i] - benchmark->input_us[i]) / 1000}, 1);
    g_print("%-22s median %3.0f ms, 90th percentile %3.0f ms, worst %3.0f ms (%u notes)\n", title,
            test_compute_percentile(delays_ms, 50), test_compute_percentile(delays_ms, 90),
            test_compute_percentile(delays_ms, 100), delays_ms->len);
}

static void measure_latency(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(DESCANT_RATE_HZ, 1);
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    test_wait_until(descant_playback_get_status(descant_window_get_services(window)->playback)->clock_s >
                    2.5);

    g_autoptr(GSubprocess) recorder =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE, nullptr, "parec", "--device=mic.monitor",
                         "--format=float32ne", "--rate=48000", "--channels=1", "--latency-msec=10", nullptr);
    LatencyBenchmark benchmark = {test_find_canvas(window, "Note"),
                                  .recording = g_subprocess_get_stdout_pipe(recorder)};
    g_autoptr(GArray) samples = synthesize_notes(&benchmark);
    GThread *thread = g_thread_new("onset-recorder", record_onset_times, &benchmark);
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(window));
    const gulong handler =
        g_signal_connect_swapped(clock, "after-paint", G_CALLBACK(on_after_paint), &benchmark);
    test_run_main_loop(0.5);
    test_microphone_play_samples(microphone, samples);
    test_run_main_loop(descant_samples_to_seconds(samples->len));
    test_wait_until(benchmark.displayed_count == NOTE_COUNT);
    g_signal_handler_disconnect(clock, handler);
    g_thread_join(thread);
    g_subprocess_force_exit(recorder);

    print_latencies(&benchmark, "After a rest:", 0);
    print_latencies(&benchmark, "Legato:", 1);
}

int main(int argc, char **argv)
{
    test_ui_init(&argc, &argv);
    g_test_add_func("/latency", measure_latency);
    return g_test_run();
}
