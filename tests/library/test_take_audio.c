/* Tests that recorded, imported and exported takes keep every sample of every channel. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

#include "audio/transcode.h"
#include "library/record.h"
#include "library/recorder.h"
#include "library/take_import.h"
#include "library/take_list.h"
#include "library/take_writer.h"
#include "library/transfer.h"
#include "tests/support/support.h"

constexpr size_t SAMPLE_COUNT = DESCANT_RATE_HZ;

typedef struct {
    int channel_count;
    float peak; /* a power of two, reached only in the second half */
    DescantTakeContainer container;
} Layout;

static const Layout layouts[] = {
    {2, 1, DESCANT_TAKE_CONTAINER_FLAC},      {8, 1, DESCANT_TAKE_CONTAINER_FLAC},
    {1, 8, DESCANT_TAKE_CONTAINER_MATROSKA},  {2, 8, DESCANT_TAKE_CONTAINER_MATROSKA},
    {9, 8, DESCANT_TAKE_CONTAINER_MATROSKA},  {28, 1, DESCANT_TAKE_CONTAINER_MATROSKA},
    {32, 8, DESCANT_TAKE_CONTAINER_MATROSKA},
};

static float samples[DESCANT_MAX_CHANNELS][SAMPLE_COUNT];
static const float *channels[DESCANT_MAX_CHANNELS];

static void generate_samples(const Layout *layout)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int c = 0; c < layout->channel_count; c++) {
        channels[c] = samples[c];
        for (size_t i = 0; i < SAMPLE_COUNT; i++)
            samples[c][i] = (float)g_rand_int_range(random, -0x7fff, 0x8000) / 0x8000 *
                            (i < SAMPLE_COUNT / 2 ? 0.5f : layout->peak);
    }
}

/* Returns the number of samples in @path, all of which equal the generated ones. */
static size_t verify_file(const char *path, const Layout *layout)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantSource) decoder = descant_decoder_open_multichannel(path, DESCANT_DEFAULT_TRACK, &error);
    g_assert_no_error(error);
    size_t position = 0;
    for (DescantChannelBlock block; descant_decoder_read_channels(decoder, &block);
         position += block.sample_count) {
        const size_t byte_count = block.sample_count * sizeof(float);
        g_assert_cmpint(block.channel_count, ==, layout->channel_count);
        g_assert_cmpuint(position + block.sample_count, <=, SAMPLE_COUNT);
        for (int c = 0; c < block.channel_count; c++)
            g_assert_cmpmem(block.channels[c], byte_count, samples[c] + position, byte_count);
    }
    return position;
}

/* Returns: (transfer full) */
static DescantTake *load_only_take(const char *directory)
{
    g_autoptr(GPtrArray) takes = descant_list_takes(directory, nullptr);
    g_assert_cmpuint(takes->len, ==, 1);
    return g_object_ref(takes->pdata[0]);
}

static guint count_files(const DescantTake *take)
{
    g_autoptr(GPtrArray) names = descant_list_directory(take->directory, nullptr);
    return names->len;
}

static void on_recorded([[maybe_unused]] void *data, double saved_s, const GError *error)
{
    g_assert_no_error(error);
    g_assert_cmpfloat(saved_s, ==, 1);
}

static void test_record_export_import(const void *data)
{
    const Layout *layout = data;
    generate_samples(layout);
    g_autofree char *directory = test_build_path("singer"), *other_directory = test_build_path("other");
    g_autoptr(DescantRecorder) recorder = descant_recorder_new(on_recorded, nullptr);
    g_autoptr(DescantTake) new_take = descant_take_new(directory);
    descant_recorder_select_channel(recorder, layout->channel_count - 1);
    descant_recorder_start(recorder, new_take);
    descant_recorder_push_block(
        recorder, &(DescantLiveBlock){.sample_count = SAMPLE_COUNT,
                                      .mono = channels[0],
                                      .inputs = &(DescantBlockInput){.channel_count = layout->channel_count,
                                                                     .channels = channels},
                                      .input_count = 1});
    descant_recorder_finish(recorder);

    g_autoptr(DescantTake) take = load_only_take(directory);
    g_assert_cmpint(take->container, ==, layout->container);
    g_assert_cmpuint(count_files(take), ==, 2);
    g_autofree char *path = descant_take_dup_audio_path(take), *wav_path = test_build_path("export.wav");
    g_assert_cmpuint(verify_file(path, layout), ==, SAMPLE_COUNT);
    g_autoptr(GArray) mono = descant_decode_file(path, 2, nullptr);
    g_assert_cmpmem(mono->data, mono->len * sizeof(float), samples[layout->channel_count - 1],
                    sizeof samples[0]);

    g_assert_true(descant_take_export(take, wav_path, nullptr));
    g_autoptr(DescantTake) new_import = descant_take_new(other_directory);
    g_autofree char *warning = nullptr;
    g_assert_true(descant_take_import(new_import, wav_path, &warning, nullptr));
    g_assert_null(warning);
    g_autoptr(DescantTake) imported = load_only_take(other_directory);
    g_autofree char *imported_path = descant_take_dup_audio_path(imported);
    g_assert_cmpuint(verify_file(imported_path, layout), ==, SAMPLE_COUNT);
    g_assert_true(descant_take_delete(imported, nullptr));
    g_assert_cmpuint(count_files(imported), ==, 0);
}

static void write_and_kill(const DescantTake *take, const Layout *layout, bool is_atomic)
{
    generate_samples(layout);
    const pid_t child = fork();
    if (child == 0) {
        const DescantTakeWriterOptions options = {layout->channel_count, DESCANT_ANY_CHANNEL, false,
                                                  is_atomic};
        if (descant_take_writer_append_channels(descant_take_writer_open_full(take, options, nullptr),
                                                channels, SAMPLE_COUNT, nullptr))
            raise(SIGKILL);
        _exit(1);
    }
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_true(WIFSIGNALED(status));
}

static void test_killed_recording(const void *data)
{
    g_autofree char *directory = test_build_path("singer");
    g_autoptr(DescantTake) new_take = descant_take_new(directory);
    write_and_kill(new_take, data, false);
    g_autoptr(DescantTake) take = load_only_take(directory);
    g_autofree char *path = descant_take_dup_audio_path(take);
    g_assert_cmpint(take->origin, ==, DESCANT_ORIGIN_RECOVERED);
    g_assert_cmpfloat(take->length_s, >, 0.55);
    g_assert_cmpfloat_with_epsilon(descant_samples_to_seconds(verify_file(path, data)), take->length_s,
                                   0.001);
}

static void test_killed_import(void)
{
    g_autofree char *directory = test_build_path("singer");
    g_autoptr(DescantTake) take = descant_take_new(directory);
    write_and_kill(take, &layouts[0], true);
    g_assert_cmpuint(count_files(take), ==, 1);
    g_autoptr(GPtrArray) takes = descant_list_takes(directory, nullptr);
    g_assert_cmpuint(takes->len, ==, 0);
    g_assert_cmpuint(count_files(take), ==, 0);
}

static void test_import_keeps_every_track(void)
{
    g_autofree char *directory = test_build_path("singer"), *path = test_build_path("tracks.mka");
    g_auto(TestProcessResult) run = test_run_process(
        (const char *const[]){"ffmpeg", "-nostdin", "-f", "lavfi", "-i", "sine=d=1", "-f", "lavfi", "-i",
                              "sine=d=2", "-map", "0", "-map", "1", "-c:a", "flac", path, nullptr});
    g_autoptr(DescantTake) take = descant_take_new(directory);
    g_autofree char *warning = nullptr;
    g_assert_true(descant_take_import(take, path, &warning, nullptr));
    g_autoptr(GPtrArray) takes = descant_list_takes(directory, nullptr);
    g_assert_cmpuint(takes->len, ==, 2);
    g_assert_cmpfloat_with_epsilon(
        DESCANT_TAKE(takes->pdata[0])->length_s + DESCANT_TAKE(takes->pdata[1])->length_s, 3, 0.01);
}

/* Mounts a small tmpfs in a private mount namespace. */
static void test_synth_on_full_disk(void)
{
    static const char script[] =
        "mount -t tmpfs -o size=64k tmpfs \"$1\" && cd \"$1\" || exit; echo mounted; echo old >a.wav;"
        "\"$DESCANT_CLI\" synth --force a.wav A3; echo $?; cat a.wav; ls -A";
    g_autofree char *directory = test_build_path("mount");
    g_assert_cmpint(g_mkdir(directory, 0700), ==, 0);
    g_auto(TestProcessResult) run = test_run_process(
        (const char *const[]){"unshare", "-Urm", "sh", "-c", script, "sh", directory, nullptr});
    if (!g_str_has_prefix(run.out, "mounted")) {
        g_test_skip("mount namespaces are not available");
        return;
    }
    g_assert_cmpstr(run.out, ==, "mounted\n1\nold\na.wav\n");
    assert_contains(run.err, "No space left");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    /* Must run first, because they fork. */
    g_test_add_data_func("/take-audio/killed/stereo", &layouts[0], test_killed_recording);
    g_test_add_data_func("/take-audio/killed/8-channels", &layouts[1], test_killed_recording);
    g_test_add_data_func("/take-audio/killed/9-channels", &layouts[4], test_killed_recording);
    g_test_add_data_func("/take-audio/killed/32-channels", &layouts[6], test_killed_recording);
    g_test_add_func("/take-audio/killed/import", test_killed_import);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autofree char *name = g_strdup_printf("/take-audio/round-trip/%d-channels-peak-%g",
                                                layouts[i].channel_count, layouts[i].peak);
        g_test_add_data_func(name, &layouts[i], test_record_export_import);
    }
    g_test_add_func("/take-audio/files/import-keeps-every-track", test_import_keeps_every_track);
    g_test_add_func("/take-audio/files/synth-on-full-disk", test_synth_on_full_disk);
    return g_test_run();
}
