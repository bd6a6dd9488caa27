/* Tests lengths, warnings, seeking and tracks of files that the ffmpeg program generates. */
#include "audio/decoder.h"
#include "base/error.h"
#include "dsp/vector.h"
#include "tests/support/history.h"
#include "tests/support/support.h"

#define FFMPEG "ffmpeg -nostdin -v error -y "
#define SWEEP(start_hz) "-f lavfi -i 'aevalsrc=0.3*sin(2*PI*(" #start_hz "+20*t)*t):d=3:s=48000' "
#define PICTURE(seconds) "-f lavfi -i color=red:s=32x32:r=5:d=" #seconds " "

/* Runs the shell @script in the test's directory. Returns: (transfer full): the path of @name. */
static char *generate_file(const char *name, const char *script)
{
    char *path = test_build_path(name);
    g_autofree char *command = g_strconcat("set -e; cd \"${1%/*}\"; ", script, nullptr);
    g_auto(TestProcessResult) run =
        test_run_process((const char *const[]){"sh", "-c", command, "sh", path, nullptr});
    g_assert_cmpstr(run.err, ==, "");
    g_assert_cmpint(run.status, ==, 0);
    return path;
}

typedef struct {
    const char *name;
    double length_s;
    const char *script;
} CompleteFile;

static const CompleteFile complete_files[] = {
    {"longer-picture.mkv", 3, FFMPEG SWEEP(200) PICTURE(6) "-c:v mpeg4 -c:a flac \"$1\""},
    {"earlier-picture.webm", 3,
     FFMPEG "-itsoffset 2 " SWEEP(200) PICTURE(5) "-c:v libvpx -c:a libopus \"$1\""},
    {"piped.wav", 3, FFMPEG SWEEP(200) "-f wav - | cat >\"$1\""},
    {"piped.flac", 3, FFMPEG SWEEP(200) "-f flac - | cat >\"$1\""},
    {"piped.webm", 3, FFMPEG SWEEP(200) "-f webm - | cat >\"$1\""},
    {"id3v1.flac", 3, FFMPEG SWEEP(200) "\"$1\"; printf 'TAG%125s' title >>\"$1\""},
    {"chained.ogg", 6, FFMPEG SWEEP(200) "a.ogg; " FFMPEG SWEEP(400) "b.ogg; cat a.ogg b.ogg >\"$1\""},
    {"chained.opus", 6, FFMPEG SWEEP(200) "a.opus; " FFMPEG SWEEP(400) "b.opus; cat a.opus b.opus >\"$1\""},
    {"gap.webm", 5, FFMPEG SWEEP(200) "-af 'asetpts=PTS+gte(T\\,1)*2/TB' -c:a libopus \"$1\""},
};

/* Matroska's timestamps are rounded to milliseconds, so the excerpt may be shifted by that much. */
static float find_min_error_power(const GArray *excerpt, const float *expected)
{
    constexpr int MAX_SHIFT = 48;
    float min_power = INFINITY;
    for (int shift = -MAX_SHIFT; shift <= MAX_SHIFT; shift++) {
        g_autoptr(GArray) difference = g_array_copy((GArray *)excerpt);
        descant_add_scaled(descant_samples_get_data(difference), expected + shift, -1, excerpt->len);
        min_power =
            fminf(min_power, descant_compute_mean_power(descant_samples_get_data(difference), excerpt->len));
    }
    return min_power;
}

static void test_complete_file(const void *data)
{
    const CompleteFile *file = data;
    g_autofree char *path = generate_file(file->name, file->script);
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, nullptr);
    g_assert_nonnull(decoder);
    g_autoptr(GArray) samples = descant_source_read_all(decoder, 10);
    g_assert_cmpstr(descant_decoder_get_warning(decoder), ==, nullptr);
    g_assert_cmpfloat_with_epsilon(descant_samples_to_seconds(samples->len), file->length_s, 0.06);
    g_assert_cmpfloat_with_epsilon(decoder->length_s, file->length_s, 0.06);
    const double fractions[] = {0.8, 0.1, 0.4, 0.7};
    for (size_t i = 0; i < G_N_ELEMENTS(fractions); i++) {
        const double time_s = fractions[i] * file->length_s;
        decoder->seek(decoder, time_s);
        g_autoptr(GArray) excerpt = descant_source_read_all(decoder, 0.2);
        g_assert_cmpuint(excerpt->len, ==, descant_seconds_to_samples(0.2));
        g_assert_cmpfloat(find_min_error_power(excerpt, descant_samples_get_data(samples) +
                                                            descant_seconds_to_samples(time_s)),
                          <, 0.001);
    }
}

/* The silent start has a bit rate from which FFmpeg estimates more than 12 hours. */
static void test_variable_bit_rate_length(void)
{
    g_autofree char *path =
        generate_file("vbr.aac", FFMPEG "-f lavfi -i anullsrc=r=8000:cl=mono -t 32 quiet.aac; " FFMPEG
                                        "-f lavfi -i anoisesrc=r=8000 -t 12.672 -b:a 48k loud.aac; "
                                        "cat quiet.aac $(yes loud.aac | head -n 900) >\"$1\"");
    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, &error);
    g_assert_no_error(error);
    g_assert_cmpfloat_with_epsilon(decoder->length_s, 32 + 900 * 12.8, 1);
}

static void test_scripts_are_rejected(void)
{
    g_autofree char *path = generate_file(
        "script.mp3", FFMPEG SWEEP(200) "a.wav; printf 'ffconcat version 1.0\\nfile a.wav\\n' >\"$1\"");
    g_autofree char *fifo_path =
        generate_file("fifo.mp3", "mkfifo b.wav; printf 'ffconcat version 1.0\\nfile b.wav\\n' >\"$1\"");
    g_autofree char *playlist_path = generate_file("list.m3u8", FFMPEG SWEEP(200) "\"$1\"");
    const char *const paths[] = {path, fifo_path, playlist_path};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(GError) error = nullptr;
        g_assert_null(descant_decoder_open(paths[i], &error));
        g_assert_error(error, DESCANT_ERROR, DESCANT_ERROR_FORMAT);
    }
}

static void test_track_and_channel_options(void)
{
    g_autofree char *low_path = test_build_path("low.wav"), *high_path = test_build_path("high.wav");
    g_auto(TestProcessResult) low = test_run_cli("synth", "--seconds", "0.8", low_path, "A3");
    g_auto(TestProcessResult) high = test_run_cli("synth", "--seconds", "0.8", high_path, "E4");
    g_autofree char *path = generate_file(
        "tracks.mkv", FFMPEG
        "-i low.wav -i high.wav " PICTURE(1) "-map 2 -map 0 -map 1 -c:v mpeg4 -c:a flac -metadata:s:a:1 "
                                             "title=Alto -disposition:a:0 default \"$1\"");
    g_autofree char *stereo_path =
        generate_file("stereo.wav", FFMPEG "-i low.wav -i high.wav -filter_complex amerge \"$1\"");
    g_autoptr(DescantSource) decoder = descant_decoder_open(path, nullptr);
    g_assert_cmpstrv(descant_decoder_get_track_names(decoder), ((const char *const[]){"", "Alto", nullptr}));

    g_auto(TestProcessResult) first = test_run_cli("analyze", path);
    assert_contains(first.out, "A3");
    assert_contains(first.err, "track 1 of 2");
    g_auto(TestProcessResult) second = test_run_cli("analyze", "--track", "2", path);
    assert_contains(second.out, "E4");
    g_assert_cmpstr(second.err, ==, "");
    g_auto(TestProcessResult) third = test_run_cli("pitch", "--track", "3", path);
    assert_contains(third.err, "no sound track 3");
    g_auto(TestProcessResult) right = test_run_cli("analyze", "--channel", "2", stereo_path);
    assert_contains(right.out, "E4");
    g_auto(TestProcessResult) missing = test_run_cli("analyze", "--channel", "3", stereo_path);
    assert_contains(missing.err, "no channel 3");
}

static void test_noncharacters_in_report(void)
{
    g_autoptr(GArray) scale = test_synthesize_scale();
    g_autofree char *path = test_save_audio("a\xef\xbf\xbf\xef\xb7\x90\xf0\x9f\xbf\xbez.wav",
                                            g_array_set_size(scale, DESCANT_RATE_HZ));
    g_autofree char *pdf_path = test_build_path("report.pdf");
    g_auto(TestProcessResult) report = test_run_cli("report", path, "-o", pdf_path);
    g_assert_cmpint(report.status, ==, 0);
    g_auto(TestProcessResult) text =
        test_run_process((const char *const[]){"pdftotext", pdf_path, "-", nullptr});
    assert_contains(text.out, "z.wav");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(complete_files); i++) {
        g_autofree char *name = g_strconcat("/containers/complete/", complete_files[i].name, nullptr);
        g_test_add_data_func(name, &complete_files[i], test_complete_file);
    }
    g_test_add_func("/containers/variable-bit-rate-length", test_variable_bit_rate_length);
    g_test_add_func("/containers/scripts-are-rejected", test_scripts_are_rejected);
    g_test_add_func("/containers/track-and-channel-options", test_track_and_channel_options);
    g_test_add_func("/containers/noncharacters-in-report", test_noncharacters_in_report);
    return g_test_run();
}
