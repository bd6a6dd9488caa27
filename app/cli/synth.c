#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "audio/encoder.h"
#include "music/note_names.h"
#include "synth/voice_synth.h"

constexpr int MAX_NOTES = 1000;
constexpr int MAX_DURATION_S = 600;
constexpr int MIN_MIDI = 21;
constexpr int MAX_MIDI = 103;

typedef struct {
    double note_duration_s, vibrato_hz, vibrato_cents, breathiness, singers_formant, tract_scale;
    char *vowel;
    gboolean force;
} SynthOptions;

static CliStatus check_ranges(const SynthOptions *settings, guint note_count)
{
    const struct {
        const char *option;
        double value, min, max;
    } ranges[] = {
        {"--seconds", settings->note_duration_s, 0.05, (double)MAX_DURATION_S / note_count},
        {"--vibrato-hz", settings->vibrato_hz, 1, 12},
        {"--vibrato-cents", settings->vibrato_cents, 0, 200},
        {"--breathiness", settings->breathiness, 0, 1},
        {"--singers-formant", settings->singers_formant, 0, 1},
        {"--tract", settings->tract_scale, 0.8, 1.4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++)
        if (!(ranges[i].value >= ranges[i].min && ranges[i].value <= ranges[i].max))
            return cli_report_usage_error(_("%s must be from %g to %g"), ranges[i].option, ranges[i].min,
                                          ranges[i].max);
    return CLI_OK;
}

static CliStatus synthesize_to_file(const SynthOptions *settings, const char *path, char *const *note_names,
                                    guint note_count)
{
    static const char vowels[] = "aeiou";
    const char *vowel = !settings->vowel               ? vowels
                        : strlen(settings->vowel) == 1 ? strchr(vowels, *settings->vowel)
                                                       : nullptr;
    if (!vowel)
        return cli_report_usage_error(_("--vowel must be a, e, i, o or u"));
    g_autofree DescantMelodyNote *notes = g_new(DescantMelodyNote, note_count);
    for (guint i = 0; i < note_count; i++) {
        int midi = 0;
        if (!g_str_equal(note_names[i], "rest") &&
            !(descant_parse_note(note_names[i], &midi) && midi >= MIN_MIDI && midi <= MAX_MIDI))
            return cli_report_usage_error(_("“%s” is not a note from A0 to G7, or “rest”"), note_names[i]);
        notes[i] = (DescantMelodyNote){(float)midi, (float)settings->note_duration_s};
    }
    g_autofree char *lower_path = g_ascii_strdown(path, -1);
    if (!g_str_has_suffix(lower_path, ".wav") && !g_str_has_suffix(lower_path, ".flac"))
        return cli_report_usage_error(_("the first argument must name a .wav or .flac file"));
    if (!cli_check_output_path(path, settings->force))
        return CLI_FAILED;

    DescantVoice voice = descant_voice_get_default(0);
    descant_voice_set_vowel(&voice, (DescantVowel)(vowel - vowels));
    voice.vibrato_hz = (float)settings->vibrato_hz;
    voice.vibrato_cents = (float)settings->vibrato_cents;
    voice.breathiness = (float)settings->breathiness;
    voice.singers_formant = (float)settings->singers_formant;
    voice.tract_scale = (float)settings->tract_scale;
    g_autoptr(GArray) samples = descant_synthesize_melody(&voice, notes, note_count, 1);
    g_autoptr(GError) error = nullptr;
    return descant_encode_file(path, samples, &error) ? CLI_OK : cli_report_error(path, error);
}

CliStatus cli_run_synth(int argc, char **argv)
{
    SynthOptions settings = {1.5, 5.5, 0, 0.1, 0.3, 1, nullptr, FALSE};
    const GOptionEntry options[] = {
        {"seconds", 0, 0, G_OPTION_ARG_DOUBLE, &settings.note_duration_s, N_("The length of each note (1.5)"),
         "N"},
        {"vowel", 0, 0, G_OPTION_ARG_STRING, &settings.vowel, N_("a, e, i, o or u (a)"), "V"},
        {"vibrato-hz", 0, 0, G_OPTION_ARG_DOUBLE, &settings.vibrato_hz, N_("The vibrato’s rate (5.5)"), "N"},
        {"vibrato-cents", 0, 0, G_OPTION_ARG_DOUBLE, &settings.vibrato_cents,
         N_("Its extent, plus or minus (0)"), "N"},
        {"breathiness", 0, 0, G_OPTION_ARG_DOUBLE, &settings.breathiness, N_("From 0 to 1 (0.1)"), "N"},
        {"singers-formant", 0, 0, G_OPTION_ARG_DOUBLE, &settings.singers_formant, N_("From 0 to 1 (0.3)"),
         "N"},
        {"tract", 0, 0, G_OPTION_ARG_DOUBLE, &settings.tract_scale,
         N_("Scales the formants: 1 for a man, 1.17 for a woman (1)"), "N"},
        CLI_FORCE_OPTION(&settings.force),
        G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("FILE NOTE…"),
        N_("Writes a synthetic voice singing the notes to a WAV or FLAC file."),
        N_("Example: descant-cli synth --vibrato-cents 40 triad.flac C3 E3 G3 rest C4\n"),
        options,
        2,
        MAX_NOTES};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    const guint note_count = operands ? g_strv_length(operands) - 1 : 0;
    CliStatus status = operands ? check_ranges(&settings, note_count) : CLI_USAGE_ERROR;
    if (status == CLI_OK)
        status = synthesize_to_file(&settings, operands[0], operands + 1, note_count);
    g_free(settings.vowel);
    return status;
}
