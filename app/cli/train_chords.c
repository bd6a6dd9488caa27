#include <stdio.h>

#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "train/chords/chord_training.h"
#include "train/data/corpus.h"

CliStatus cli_train_chords(int argc, char **argv)
{
    g_auto(CliOutput) output = {};
    int minutes = DESCANT_CHORD_TRAINING_MINUTES;
    const GOptionEntry options[] = {
        CLI_OUTPUT_OPTIONS(&output, N_("The folder for chords.json"), N_("FOLDER")),
        {"minutes", 0, 0, G_OPTION_ARG_INT, &minutes, N_("Mix this much sound, from 1 to 1000 minutes"), "N"},
        G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {N_("CORPUS"),
                              N_("Fits the chord finder on choirs mixed from the corpus’s training voices."),
                              nullptr,
                              options,
                              1,
                              1};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    if (!operands || !cli_output_check_path_set(&output))
        return CLI_USAGE_ERROR;
    if (minutes < 1 || minutes > 1000)
        return cli_report_usage_error(_("--minutes must be from 1 to 1000"));

    g_autoptr(GError) error = nullptr;
    g_autoptr(GPtrArray) corpus = descant_corpus_load(operands[0], &error);
    if (!corpus)
        return cli_report_error(nullptr, error);
    g_autofree char *path = cli_output_prepare(&output, "chords.json");
    if (!path)
        return CLI_FAILED;
    DescantChordMetrics metrics;
    g_autoptr(JsonObject) model =
        descant_train_chords(corpus, (guint)minutes, cli_get_progress(), &metrics, &error);
    if (!model)
        return cli_report_error(nullptr, error);
    if (!descant_json_save(model, path, &error))
        return cli_report_error(path, error);

    cli_clear_progress();
    printf(_("On choirs mixed from people left out of the fit:\n"
             "  F1 of all pitches                %.3f\n"
             "  F1 of sung pitches               %.3f\n"
             "  F1 of unaccompanied chords       %.3f\n"
             "  F1 of those with wide vibrato    %.3f\n"
             "  Talk or piano taken for singing  %.3f of frames\n"
             "  Mean error of a sung pitch       %.1f cents\n"),
           metrics.f1, metrics.sung_f1, metrics.unaccompanied_f1, metrics.wide_vibrato_f1,
           metrics.false_singing_rate, metrics.error_cents);
    return CLI_OK;
}
