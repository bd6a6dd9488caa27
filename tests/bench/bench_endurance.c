/* Runs the application window on live input for a long time with all cores loaded, and compares each
 * sample that reaches the analyzer with the source. Usage: bench-endurance [MINUTES [BUSY_THREADS]] */
#include <stdatomic.h>
#include <stdio.h>

#include "audio/encoder.h"
#include "audio/synth_source.h"
#include "tests/support/microphone.h"
#include "tests/ui/support/ui_driver.h"

static double duration_minutes = 30;
static guint load_thread_count;
static atomic_bool finished;

typedef struct {
    const GArray *phrase;
    size_t start_offset; /* index in phrase of the first compared sample */
    atomic_size_t received_count, mismatch_count;
    _Atomic double worker_cpu_s;
} SampleVerifier;

static size_t count_mismatches(const GArray *phrase, size_t offset, const float *samples, size_t sample_count)
{
    size_t mismatch_count = 0;
    for (size_t i = 0; i < sample_count; i++)
        mismatch_count +=
            fabsf(samples[i] - descant_samples_get_data(phrase)[(offset + i) % phrase->len]) > 1e-4f;
    return mismatch_count;
}

static void on_input_samples(void *data, const DescantLiveBlock *block)
{
    const float *samples = block->mono;
    const size_t sample_count = block->sample_count;
    constexpr int SYNC_SAMPLES = 64;
    SampleVerifier *verifier = data;
    if (verifier->received_count == 0) {
        /* Synchronize only once, so that any later dropout misaligns all following samples. */
        if (sample_count < SYNC_SAMPLES || fabsf(samples[0]) < 0.05f)
            return;
        while (count_mismatches(verifier->phrase, verifier->start_offset, samples, SYNC_SAMPLES) > 0)
            g_assert_cmpuint(++verifier->start_offset, <, verifier->phrase->len);
    }
    verifier->mismatch_count += count_mismatches(
        verifier->phrase, verifier->start_offset + verifier->received_count, samples, sample_count);
    verifier->received_count += sample_count;
    struct timespec cpu_time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu_time);
    verifier->worker_cpu_s = (double)cpu_time.tv_sec + 1e-9 * (double)cpu_time.tv_nsec;
}

static void *run_busy_loop([[maybe_unused]] void *data)
{
    while (!finished)
        continue;
    return nullptr;
}

static char *save_repeated_phrase(const GArray *phrase, double seconds)
{
    char *path = test_build_path("long.wav");
    g_autoptr(DescantEncoder) encoder = descant_encoder_open(path, nullptr);
    for (size_t written_count = 0; written_count < descant_seconds_to_samples(seconds);
         written_count += phrase->len)
        g_assert_true(descant_encoder_write(encoder, descant_samples_get_data(phrase), phrase->len, nullptr));
    g_assert_true(descant_encoder_finish(encoder, nullptr));
    return path;
}

static void run_endurance_benchmark(void)
{
    constexpr int REPORT_COUNT = 6;
    const DescantVoice voice = descant_get_demo_voice();
    g_autoptr(DescantSynthControl) control = descant_synth_control_new(&voice);
    g_autoptr(DescantSource) scale = descant_synth_source_new_scale(control);
    g_autoptr(GArray) phrase = descant_source_read_all(scale, 18);
    g_autofree char *path = save_repeated_phrase(phrase, 60 * duration_minutes + 30);
    SampleVerifier verifier = {.phrase = phrase};

    g_autoptr(TestMicrophone) microphone = test_microphone_start(DESCANT_RATE_HZ, 1);
    g_autoptr(TestWindow) window = test_window_open(1280, 800);
    const DescantServices *services = descant_window_get_services(window);
    test_wait_until(descant_playback_get_status(services->playback)->state == DESCANT_LIVE_CAPTURING);
    descant_live_add_tap(descant_playback_get_engine(services->playback), on_input_samples, &verifier);
    for (guint i = 0; i < load_thread_count; i++)
        g_thread_unref(g_thread_new("busy", run_busy_loop, nullptr));
    test_microphone_play_file(microphone, path);

    for (int report_index = 0; report_index < REPORT_COUNT; report_index++) {
        test_run_main_loop(60 * duration_minutes / REPORT_COUNT);
        const double received_s = descant_samples_to_seconds(verifier.received_count);
        printf("# %6.1f s received, %zu mismatched samples, %u overruns, worker %.2f %% of a core, %.1f MB\n",
               received_s, (size_t)verifier.mismatch_count,
               descant_playback_get_status(services->playback)->overrun_count,
               100 * verifier.worker_cpu_s / received_s, test_get_resident_mb());
        fflush(stdout);
    }
    finished = true;
    descant_live_remove_tap(descant_playback_get_engine(services->playback), on_input_samples, &verifier);
}

int main(int argc, char **argv)
{
    test_ui_init(&argc, &argv);
    duration_minutes = argc > 1 ? g_ascii_strtod(argv[1], nullptr) : duration_minutes;
    load_thread_count = argc > 2 ? (guint)g_ascii_strtoull(argv[2], nullptr, 10) : g_get_num_processors();
    g_test_add_func("/bench/endurance", run_endurance_benchmark);
    return g_test_run();
}
