#include <errno.h>
#include <locale.h>
#include <stdio.h>

#include "app/cli/commands.h"
#include "config.h"

static const CliCommand commands[] = {
    {"analyze", cli_run_analyze, N_("Notes, vibrato, voice measures and scores of recordings")},
    {"listen", cli_run_listen, N_("Pitch and scores from the microphone")},
    {"pitch", cli_run_pitch, N_("The pitch of a recording every 10 ms")},
    {"detect", cli_run_detect, N_("Where a song is sung")},
    {"choir", cli_run_choir, N_("Drift, chords and blend of a rehearsal")},
    {"piece", cli_run_piece, N_("The parts and notes of a MusicXML, MIDI or UltraStar file")},
    {"exercise", cli_run_exercise, N_("Mark a recording of an exercise")},
    {"report", cli_run_report, N_("A report or a picture of a recording")},
    {"train", cli_run_train, N_("Fit a model of your own, or rebuild the shipped ones")},
    {"evaluate", cli_run_evaluate, N_("Measure the models, or repeat the published studies, on a corpus")},
    {"devices", cli_run_devices, N_("List the microphones")},
    {"synth", cli_run_synth, N_("Write a synthetic voice to a file")},
};

/* Bypasses GLib's charset conversion, which prints question marks in --help in the C locale. All other
 * output is UTF-8. */
static void print_utf8(const char *text)
{
    fputs(text, stdout);
}

int main(int argc, char **argv)
{
    setlocale(LC_ALL, "");
    setlocale(LC_NUMERIC, "C");
    bindtextdomain(GETTEXT_PACKAGE, DESCANT_LOCALE_DIR);
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
    g_set_print_handler(print_utf8);

    CliStatus status = CLI_OK;
    if (argc == 2 && g_str_equal(argv[1], "--version"))
        puts("descant-cli " DESCANT_VERSION);
    else
        status = cli_dispatch_command(argc, argv, N_("Descant’s voice analysis on the command line."),
                                      commands, G_N_ELEMENTS(commands));
    if (fflush(stdout) != 0 || ferror(stdout)) {
        cli_print_warning(_("standard output"), g_strerror(errno));
        return CLI_FAILED;
    }
    return (int)status;
}
