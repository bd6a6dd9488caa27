/* Tests decoding of common file formats. The ffmpeg program generates each file from one reference
 * recording. */
#include <glib/gstdio.h>

#include "audio/decoder.h"
#include "base/error.h"
#include "engine/analysis.h"
#include "tests/support/support.h"
#include "train/data/augment.h"

static const DescantMelodyNote melody[] = {{0, 0.3f}, {52, 0.9f}, {55, 0.9f},
                                           {0, 0.3f}, {57, 0.9f}, {0, 0.3f}};

/* Includes low-level noise instead of digital silence. Returns: (transfer full): the file's path. */
static char *save_reference_file(void)
{
    DescantVoice voice = descant_voice_get_default(165);
    voice.vibrato_cents = 30;
    voice.pitch_noise_cents = 4;
    voice.breathiness = 0.2f;
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, melody, G_N_ELEMENTS(melody), 1);
    DescantRandom random = {1};
    g_autoptr(GArray) noise = descant_synthesize_noise(&random, samples->len, 300);
    descant_mix_interference(samples, noise, 50, &random);
    return test_save_audio("clean.wav", samples);
}

/* @arguments are inserted between ffmpeg's input and output. Returns: (transfer full): the output path. */
static char *convert_file(const char *reference_path, const char *name, const char *arguments)
{
    char *path = test_build_path(name);
    g_autofree char *command =
        g_strdup_printf("ffmpeg -nostdin -v error -y -i '%s' %s 'file:%s'", reference_path, arguments, path);
    g_auto(GStrv) argv = nullptr;
    g_assert_true(g_shell_parse_argv(command, nullptr, &argv, nullptr));
    g_auto(TestProcessResult) run = test_run_process((const char *const *)argv);
    g_assert_cmpstr(run.err, ==, "");
    return path;
}

static DescantAnalysis *analyze_file(const char *path)
{
    g_autoptr(GError) error = nullptr;
    DescantAnalysis *analysis = descant_analysis_new_from_file(path, nullptr, &error);
    g_assert_no_error(error);
    return analysis;
}

static void assert_same_notes(const DescantAnalysis *reference, const DescantAnalysis *actual)
{
    g_assert_cmpuint(reference->notes->len, ==, 3);
    g_assert_cmpuint(actual->notes->len, ==, 3);
    for (guint i = 0; i < 3; i++) {
        g_assert_cmpfloat_with_epsilon(descant_analysis_get_note(actual, i)->midi,
                                       descant_analysis_get_note(reference, i)->midi, 0.02);
        g_assert_cmpfloat_with_epsilon(descant_analysis_get_note(actual, i)->start_s,
                                       descant_analysis_get_note(reference, i)->start_s, 0.045);
    }
}

static void assert_same_prediction(const DescantAnalysis *reference, const DescantAnalysis *actual,
                                   DescantPredictionKind kind)
{
    g_assert_cmpint(descant_prediction_mean_get_rejection_reason(&reference->predictions[kind]), ==,
                    DESCANT_REJECTION_NONE);
    for (guint i = 0; i < reference->predictions[kind].class_count; i++)
        g_assert_cmpfloat_with_epsilon(
            descant_prediction_mean_get_posterior(&actual->predictions[kind], i),
            descant_prediction_mean_get_posterior(&reference->predictions[kind], i), 0.05);
}

#define VIDEO_INPUT "-f lavfi -i color=red:s=32x32:d=3.6 "
#define WITH_SECOND_CHANNEL(other) "-f lavfi -i " other " -filter_complex [1][0]amerge"

static const char *const variants[][2] = {
    {"8 bit.wav", "-af volume=3 -c:a pcm_u8"},
    {"16-bit.wav", "-ar 44100"},
    {"float.wav", "-c:a pcm_f32le -ar 96000"},
    {"loud float.wav", "-af volume=7dB -c:a pcm_f32le -ar 44100"},
    {"very loud float.wav", "-af volume=20dB -c:a pcm_f32le"},
    {"rf64.wav", "-rf64 always"},
    {"192k.flac", "-ar 192000"},
    {"16k.wav", "-ar 16000"},
    {"22k.aiff", "-ar 22050"},
    {"cover.mp3",
     VIDEO_INPUT "-map 0 -map 1 -frames:v 1 -c:v png -disposition:v attached_pic -ar 44100 -ac 2"},
    {"phone.m4a", "-ar 44100 -b:a 96k"},
    {"vorbis.ogg", "-c:a libvorbis"},
    {"voice.opus", "-b:a 64k"},
    {"video.webm", VIDEO_INPUT "-c:v libvpx -c:a libopus"},
    {"video.mp4", VIDEO_INPUT "-c:v mpeg4 -b:a 128k"},
    {"channel 7 of 8.wav", "-af pan=7.1|c6=c0 -c:a pcm_s24le"},
    {"lfe channel.flac", "-af pan=5.1|LFE=c0"},
    {"opposite phase.wav", "-af pan=stereo|c0=c0|c1=-1*c0"},
    {"noise channel.wav", WITH_SECOND_CHANNEL("anoisesrc=a=0.2:d=3.6:seed=1")},
    {"hum channel.wav", WITH_SECOND_CHANNEL("aevalsrc=0.2*sin(2*PI*50*t):d=3.6:s=48000")},
    {"offset.wav", "-af dcshift=0.3"},
    {"hum 50.wav", "-af aeval=val(0)+0.01*sin(2*PI*50*t)+0.003*sin(2*PI*150*t)"},
    {"hum 60.wav", "-af aeval=val(0)+0.01*sin(2*PI*60*t)+0.003*sin(2*PI*120*t)"},
    {"very quiet.wav", "-af volume=-45dB -c:a pcm_s24le"},
    {"nan.wav", "-af \"aeval='if(mod(n,40000),val(0),0/0)'\" -c:a pcm_f32le"},
    {"http:é 100%d: #1.wav", "-metadata title=é"},
    {"mismatched extension.mp3", "-f flac"},
};

static void test_format_variant(const void *data)
{
    const char *const *variant = data;
    g_autofree char *reference_path = save_reference_file();
    g_autofree char *path = convert_file(reference_path, variant[0], variant[1]);
    g_autoptr(DescantAnalysis) reference = analyze_file(reference_path);
    g_autoptr(DescantAnalysis) actual = analyze_file(path);
    g_auto(GStrv) warnings = descant_analysis_dup_warnings(actual);
    g_assert_cmpstr(warnings[0], ==, nullptr);
    g_assert_cmpfloat_with_epsilon(actual->duration_s, reference->duration_s, 0.05);
    assert_same_notes(reference, actual);
    for (DescantPredictionKind kind = 0; kind <= DESCANT_PREDICTION_SCALE; kind++)
        assert_same_prediction(reference, actual, kind);
}

static void test_telephone_band(void)
{
    g_autofree char *reference_path = save_reference_file();
    g_autofree char *path = convert_file(reference_path, "8k.wav", "-ar 8000");
    g_autoptr(DescantAnalysis) reference = analyze_file(reference_path);
    g_autoptr(DescantAnalysis) narrowband = analyze_file(path);
    assert_same_notes(reference, narrowband);
    assert_same_prediction(reference, narrowband, DESCANT_PREDICTION_SCALE);
    g_assert_cmpint(
        descant_prediction_mean_get_rejection_reason(&narrowband->predictions[DESCANT_PREDICTION_SINGER]), ==,
        DESCANT_REJECTION_NARROW_BAND);
}

static void test_clipping_is_reported(void)
{
    g_autofree char *reference_path = save_reference_file();
    g_autofree char *path = convert_file(reference_path, "loud.wav", "-af volume=20dB -ar 44100");
    g_auto(TestProcessResult) reference = test_run_cli("analyze", reference_path);
    g_auto(TestProcessResult) clipped = test_run_cli("analyze", path);
    g_assert_cmpstr(reference.err, ==, "");
    assert_contains(clipped.err, "clip");
}

static void test_truncated_files(void)
{
    const char *const formats[][2] = {{"cut.wav", ""},
                                      {"cut.flac", ""},
                                      {"cut.mp3", ""},
                                      {"cut.aiff", ""},
                                      {"cut.m4a", "-movflags faststart"},
                                      {"cut.webm", ""},
                                      {"cut.opus", ""}};
    g_autofree char *reference_path = save_reference_file();
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *path = convert_file(reference_path, formats[i][0], formats[i][1]);
        GStatBuf status;
        g_assert_cmpint(g_stat(path, &status), ==, 0);
        g_assert_cmpint(truncate(path, status.st_size * 7 / 10), ==, 0);
        g_autoptr(DescantAnalysis) analysis = analyze_file(path);
        g_test_message("%s", path);
        g_assert_nonnull(analysis->decoder_warning);
        assert_contains(analysis->decoder_warning, "cut off");
        g_assert_cmpfloat_with_epsilon(analysis->duration_s, 2.4, 0.5);
        g_assert_cmpfloat_with_epsilon(descant_analysis_get_note(analysis, 1)->midi, 55, 0.1);
    }
}

static void assert_open_fails(char *path, DescantError code, const char *expected_message)
{
    g_autoptr(GError) error = nullptr;
    g_assert_null(descant_decoder_open(path, &error));
    g_assert_error(error, DESCANT_ERROR, (int)code);
    assert_contains(error->message, expected_message);
    g_free(path);
}

static void test_invalid_files_are_rejected(void)
{
    g_autofree char *reference_path = save_reference_file();
    assert_open_fails(test_build_path("missing.wav"), DESCANT_ERROR_FILE, "No such file");
    assert_open_fails(g_path_get_dirname(reference_path), DESCANT_ERROR_FILE, "folder");
    assert_open_fails(test_save_text("empty.wav", ""), DESCANT_ERROR_FORMAT, "empty");
    assert_open_fails(test_save_text("notes.mp3", "Warm up first.\n"), DESCANT_ERROR_FORMAT,
                      "not an audio file");
    assert_open_fails(convert_file(reference_path, "silent.mp4", VIDEO_INPUT "-map 1 -c:v mpeg4"),
                      DESCANT_ERROR_FORMAT, "no sound track");
    assert_open_fails(convert_file(reference_path, "slow.wav", "-ar 4000"), DESCANT_ERROR_LIMIT, "4000 Hz");
    assert_open_fails(convert_file(reference_path, "fast.wav", "-t 0.1 -ar 384000"), DESCANT_ERROR_LIMIT,
                      "384000 Hz");
    assert_open_fails(convert_file(reference_path, "wide.wav", "-t 0.1 -filter_complex asplit=40,amerge=40"),
                      DESCANT_ERROR_LIMIT, "40 channels");

    /* A sparse file with 13 hours of samples and no length in its header. */
    char *oversized_path = convert_file(reference_path, "long.wav", "-ar 8000 -c:a pcm_u8 -seekable 0");
    g_assert_cmpint(truncate(oversized_path, 13L * 3600 * 8000), ==, 0);
    assert_open_fails(oversized_path, DESCANT_ERROR_LIMIT, "12 hours");
}

static void test_seeking(void)
{
    const char *const names[] = {"seek.wav", "seek.flac", "seek.mp3", "seek.m4a", "seek.ogg"};
    const double positions_s[] = {2.75, 0.5, 1.5, 0};
    g_autofree char *reference_path = save_reference_file();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = convert_file(reference_path, names[i], "");
        g_autoptr(DescantSource) source = descant_decoder_open(path, nullptr);
        g_autoptr(GArray) all_samples = descant_source_read_all(source, 10);
        for (size_t k = 0; k < G_N_ELEMENTS(positions_s); k++) {
            source->seek(source, positions_s[k]);
            g_autoptr(GArray) excerpt = descant_source_read_all(source, 0.4);
            const float *expected =
                descant_samples_get_data(all_samples) + descant_seconds_to_samples(positions_s[k]);
            g_test_message("%s at %g s", names[i], positions_s[k]);
            g_assert_cmpuint(excerpt->len, ==, descant_seconds_to_samples(0.4));
            for (guint n = 0; n < excerpt->len; n += 50)
                g_assert_cmpfloat_with_epsilon(descant_samples_get_data(excerpt)[n], expected[n], 0.01);
        }
    }
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_autofree char *name = g_strcanon(g_strconcat("/files/format-variant/", variants[i][0], nullptr),
                                           G_CSET_a_2_z G_CSET_DIGITS "/", '-');
        g_test_add_data_func(name, variants[i], test_format_variant);
    }
    g_test_add_func("/files/telephone", test_telephone_band);
    g_test_add_func("/files/clipping", test_clipping_is_reported);
    g_test_add_func("/files/truncated", test_truncated_files);
    g_test_add_func("/files/invalid", test_invalid_files_are_rejected);
    g_test_add_func("/files/seeking", test_seeking);
    return g_test_run();
}
