#include <errno.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "audio/decoder.h"
#include "audio/encoder.h"
#include "audio/flac_repair.h"
#include "library/recorder.h"
#include "library/take_list.h"
#include "tests/support/history.h"
#include "tests/support/support.h"

constexpr int BLOCK_SAMPLES = DESCANT_RATE_HZ / 100;

/* Deterministic noise: a hash of @index, exactly representable in 24 bits. */
static float generate_sample(guint64 index)
{
    return (float)((index * 0x9e3779b97f4a7c15u >> 20) * index >> 40 & 0xffff) / 0x20000 - 0.25f;
}

static void push_samples(DescantRecorder *recorder, guint64 *position, double seconds)
{
    for (long block = lround(seconds * 100); block > 0; block--) {
        float samples[BLOCK_SAMPLES];
        for (size_t i = 0; i < BLOCK_SAMPLES; i++)
            samples[i] = generate_sample((*position)++);
        descant_recorder_push_block(recorder,
                                    &(DescantLiveBlock){.sample_count = BLOCK_SAMPLES, .mono = samples});
    }
}

static void assert_samples_from(const GArray *samples, guint64 first_index)
{
    for (guint i = 0; i < samples->len; i++)
        g_assert_cmpfloat(descant_samples_get_data(samples)[i], ==, generate_sample(first_index + i));
}

static void assert_audio_is_intact(const DescantTake *take, guint64 first_index)
{
    g_autofree char *path = descant_take_dup_audio_path(take);
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, nullptr);
    g_autoptr(GArray) samples = descant_source_read_all(decoder, 60);
    g_assert_null(descant_decoder_get_warning(decoder));
    g_assert_cmpfloat_with_epsilon(decoder->length_s, take->length_s, 0.001);
    g_assert_cmpfloat_with_epsilon(descant_samples_to_seconds(samples->len), take->length_s, 0.001);
    assert_samples_from(samples, first_index);
}

typedef struct {
    guint callback_count;
    double saved_s;
    char message[200];
} RecordingResult;

static void on_recorded(void *data, double saved_s, const GError *error)
{
    RecordingResult *result = data;
    result->callback_count++;
    result->saved_s = saved_s;
    g_strlcpy(result->message, error ? error->message : "", sizeof result->message);
}

/* Pushes samples in real time. */
G_GNUC_NORETURN static void record_until_killed(const char *directory, atomic_uint_fast64_t *pushed_count)
{
    RecordingResult result = {};
    DescantRecorder *recorder = descant_recorder_new(on_recorded, &result);
    descant_recorder_start(recorder, descant_take_new(directory));
    for (guint64 position = 0; position < 60 * DESCANT_RATE_HZ; g_usleep(10000)) {
        push_samples(recorder, &position, 0.01);
        atomic_store(pushed_count, position);
    }
    _exit(1);
}

static double verify_recovered_take(const char *directory, guint64 pushed_count)
{
    g_autoptr(GPtrArray) takes = descant_list_takes(directory, nullptr);
    g_assert_cmpuint(takes->len, ==, 1);
    const DescantTake *take = takes->pdata[0];
    g_assert_cmpint(take->origin, ==, DESCANT_ORIGIN_RECOVERED);
    assert_audio_is_intact(take, 0);
    return descant_samples_to_seconds(pushed_count) - take->length_s;
}

static void test_recovers_after_sigkill(void)
{
    constexpr int BATCH_COUNT = 5;
    constexpr int PROCESS_COUNT = 10;
    atomic_uint_fast64_t *pushed_counts = mmap(nullptr, PROCESS_COUNT * sizeof *pushed_counts,
                                               PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    double max_loss_s = 0;
    for (int batch = 0; batch < BATCH_COUNT; batch++) {
        char *directories[PROCESS_COUNT];
        pid_t children[PROCESS_COUNT];
        guint64 kill_positions[PROCESS_COUNT];
        for (int i = 0; i < PROCESS_COUNT; i++) {
            g_autofree char *name = g_strdup_printf("singer-%d-%d", batch, i);
            directories[i] = test_build_path(name);
            kill_positions[i] = descant_seconds_to_samples(g_test_rand_double_range(1, 2));
            atomic_store(&pushed_counts[i], 0);
            children[i] = fork();
            g_assert_cmpint(children[i], >=, 0);
            if (children[i] == 0)
                record_until_killed(directories[i], &pushed_counts[i]);
        }
        for (int running_count = PROCESS_COUNT; running_count > 0;
             g_usleep((gulong)g_test_rand_int_range(0, 10000)))
            for (int i = 0; i < PROCESS_COUNT; i++)
                if (children[i] && atomic_load(&pushed_counts[i]) >= kill_positions[i]) {
                    kill(children[i], SIGKILL);
                    waitpid(children[i], nullptr, 0);
                    children[i] = 0;
                    running_count--;
                }
        for (int i = 0; i < PROCESS_COUNT; i++) {
            max_loss_s =
                fmax(max_loss_s, verify_recovered_take(directories[i], atomic_load(&pushed_counts[i])));
            g_free(directories[i]);
        }
    }
    munmap(pushed_counts, PROCESS_COUNT * sizeof *pushed_counts);
    g_test_message("maximum loss over %d kills: %.2f s", BATCH_COUNT * PROCESS_COUNT, max_loss_s);
    g_assert_cmpfloat(max_loss_s, <, 1);
}

static void assert_recent_audio(DescantRecorder *recorder, const char *singer_id, guint64 first_index,
                                double expected_s)
{
    g_autofree char *directory = test_build_path(singer_id);
    g_autoptr(DescantTake) take = descant_take_new(directory);
    g_assert_true(descant_recorder_save_recent(recorder, take));
    descant_recorder_finish(recorder);
    take->length_s = expected_s;
    assert_audio_is_intact(take, first_index);
}

static void test_records_exact_range(void)
{
    RecordingResult result = {};
    g_autofree char *directory = test_build_path("singer");
    g_autoptr(DescantRecorder) recorder = descant_recorder_new(on_recorded, &result);
    guint64 position = 0;
    push_samples(recorder, &position, 2);
    assert_recent_audio(recorder, "early", 0, 2);
    push_samples(recorder, &position, 41);
    g_assert_false(g_file_test(directory, G_FILE_TEST_EXISTS));

    g_autoptr(DescantTake) take = descant_take_new(directory);
    descant_recorder_start(recorder, take);
    push_samples(recorder, &position, 1.5);
    g_assert_cmpfloat(descant_recorder_get_duration_s(recorder), ==, 1.5);
    g_autoptr(GPtrArray) takes_while_recording = descant_list_takes(directory, nullptr);
    g_assert_cmpuint(takes_while_recording->len, ==, 0);
    descant_recorder_stop(recorder);
    push_samples(recorder, &position, 1);
    descant_recorder_finish(recorder);
    g_assert_cmpstr(result.message, ==, "");
    g_assert_cmpfloat(result.saved_s, ==, 1.5);
    g_autoptr(GPtrArray) takes = descant_list_takes(directory, nullptr);
    g_assert_cmpuint(takes->len, ==, 1);
    assert_audio_is_intact(takes->pdata[0], 43 * DESCANT_RATE_HZ);

    assert_recent_audio(recorder, "late", position - DESCANT_RECENT_S * DESCANT_RATE_HZ, DESCANT_RECENT_S);

    g_autoptr(DescantTake) empty_take = descant_take_new(directory);
    descant_recorder_start(recorder, empty_take);
    descant_recorder_finish(recorder);
    g_autofree char *empty_path = descant_take_dup_audio_path(empty_take);
    g_assert_cmpfloat(result.saved_s, ==, 0);
    g_assert_false(g_file_test(empty_path, G_FILE_TEST_EXISTS));
}

static void test_full_disk(void)
{
    RecordingResult result = {};
    g_autofree char *directory = test_build_path("singer");
    g_autoptr(DescantRecorder) recorder = descant_recorder_new(on_recorded, &result);
    g_autoptr(DescantTake) take = descant_take_new(directory);
    guint64 position = 0;
    test_limit_file_size(200000);
    descant_recorder_start(recorder, take);
    push_samples(recorder, &position, 5);
    while (result.callback_count == 0)
        g_main_context_iteration(nullptr, TRUE);
    g_assert_false(descant_recorder_is_recording(recorder));
    assert_contains(result.message, g_strerror(EFBIG));
    g_assert_cmpfloat(result.saved_s, >, 1.9);

    /* The take is listed even if there is no space to write its record. */
    g_autofree char *record_path = descant_take_dup_record_path(take);
    g_assert_cmpint(g_unlink(record_path), ==, 0);
    test_limit_file_size(40);
    g_autoptr(GPtrArray) takes = descant_list_takes(directory, nullptr);
    test_limit_file_size(0);
    g_assert_false(g_file_test(record_path, G_FILE_TEST_EXISTS));
    g_assert_cmpuint(takes->len, ==, 1);
    g_assert_cmpfloat(DESCANT_TAKE(takes->pdata[0])->length_s, ==, result.saved_s);
    assert_audio_is_intact(takes->pdata[0], 0);
}

/* Returns the file size after each FLAC frame. */
static GArray *write_unfinalized_flac(const char *path, guint frame_count)
{
    GArray *frame_end_offsets = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(DescantEncoder) encoder = descant_encoder_open(path, nullptr);
    for (guint frame = 0; frame < frame_count; frame++) {
        float samples[DESCANT_ENCODER_FRAME_SAMPLES];
        for (size_t i = 0; i < G_N_ELEMENTS(samples); i++)
            samples[i] = frame % 8 ? 0 : generate_sample(frame * G_N_ELEMENTS(samples) + i);
        g_assert_true(descant_encoder_write(encoder, samples, G_N_ELEMENTS(samples), nullptr));
        GStatBuf status;
        g_assert_cmpint(g_stat(path, &status), ==, 0);
        g_array_append_vals(frame_end_offsets, &(size_t){(size_t)status.st_size}, 1);
    }
    return frame_end_offsets;
}

/* Simulates a full copy-on-write file system, where even the in-place header update fails. */
static void test_repair_is_retried_after_full_disk(void)
{
    g_autofree char *path = test_build_path("singer/takes/cut.flac"), *directory = test_build_path("singer");
    g_array_unref(write_unfinalized_flac(path, 10));
    test_limit_file_size(1);
    g_autoptr(GPtrArray) takes_while_full = descant_list_takes(directory, nullptr);
    test_limit_file_size(0);
    g_assert_cmpuint(takes_while_full->len, ==, 1);
    g_assert_cmpfloat(DESCANT_TAKE(takes_while_full->pdata[0])->length_s, ==, 0.96);

    g_autoptr(GPtrArray) takes_after_retry = descant_list_takes(directory, nullptr);
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, nullptr);
    g_assert_cmpfloat_with_epsilon(decoder->length_s, 0.96, 1e-6);
}

static void test_truncation_at_any_offset(void)
{
    g_autofree char *path = test_build_path("cut.flac");
    g_autoptr(GArray) frame_end_offsets =
        write_unfinalized_flac(path, 150); /* frame numbers above 127 use two bytes */
    g_autofree char *bytes = nullptr;
    size_t size;
    g_assert_true(g_file_get_contents(path, &bytes, &size, nullptr));
    const size_t *end_offsets = &g_array_index(frame_end_offsets, size_t, 0);
    for (guint frame = 0; frame + 1 < frame_end_offsets->len; frame++) {
        const size_t truncated_sizes[] = {end_offsets[frame], end_offsets[frame] + 1, end_offsets[frame] + 7,
                                          (end_offsets[frame] + end_offsets[frame + 1]) / 2};
        for (size_t i = 0; i < G_N_ELEMENTS(truncated_sizes); i++) {
            const DescantFlacExtent extent = descant_flac_find_extent((guint8 *)bytes, truncated_sizes[i]);
            g_assert_cmpuint(extent.sample_count, ==, (frame + 1) * DESCANT_ENCODER_FRAME_SAMPLES);
            g_assert_cmpuint(extent.valid_bytes, ==, end_offsets[frame]);
        }
    }
    for (size_t truncated_size = 0; truncated_size < end_offsets[0]; truncated_size += 37)
        g_assert_cmpuint(descant_flac_find_extent((guint8 *)bytes, truncated_size).sample_count, ==, 0);

    /* After a power failure, the end of a file can read as zeros. */
    memset(bytes + end_offsets[100], 0, size - end_offsets[100]);
    g_assert_cmpuint(descant_flac_find_extent((guint8 *)bytes, size).valid_bytes, ==, end_offsets[100]);
}

static void test_repair_preserves_complete_file(void)
{
    g_autoptr(GArray) scale = test_synthesize_scale();
    g_autofree char *path = test_save_audio("whole.flac", scale);
    g_autofree char *before = nullptr, *after = nullptr;
    size_t size_before, size_after;
    g_assert_true(g_file_get_contents(path, &before, &size_before, nullptr));
    guint64 sample_count;
    g_assert_true(descant_flac_repair(path, &sample_count, nullptr));
    g_assert_true(g_file_get_contents(path, &after, &size_after, nullptr));
    g_assert_cmpmem(before, size_before, after, size_after);
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    /* Must run first, because it forks. */
    g_test_add_func("/recorder/recovers-after-sigkill", test_recovers_after_sigkill);
    g_test_add_func("/recorder/records-exact-range", test_records_exact_range);
    g_test_add_func("/recorder/full-disk", test_full_disk);
    g_test_add_func("/recorder/repair-is-retried-after-full-disk", test_repair_is_retried_after_full_disk);
    g_test_add_func("/recorder/truncation-at-any-offset", test_truncation_at_any_offset);
    g_test_add_func("/recorder/repair-preserves-complete-file", test_repair_preserves_complete_file);
    return g_test_run();
}
