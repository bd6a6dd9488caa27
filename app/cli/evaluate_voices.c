#include <stdio.h>

#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "app/cli/train_on_clip_set.h"
#include "base/error.h"
#include "report/export/figure.h"
#include "train/classifiers/voice_study.h"

CliStatus cli_evaluate_voices(int argc, char **argv)
{
    g_auto(CliOutput) output = {};
    g_autofree char *split = nullptr;
    double sampling_scale = 1;
    const GOptionEntry options[] = {
        CLI_OUTPUT_OPTIONS(&output, N_("Also save each figure there, as a table and a plot"), N_("FOLDER")),
        {"use", 0, 0, G_OPTION_ARG_STRING, &split, N_("Only the rows with this word in the column “use”"),
         N_("WORD")},
        {"effort", 0, 0, G_OPTION_ARG_DOUBLE, &sampling_scale,
         N_("Use this many times the usual number of random draws, 0.001 to 4"), N_("FACTOR")},
        G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("CORPUS"),
        N_("Repeats Yoshida and Shinomoto’s study of voice quality, cross-validated by person."),
        N_("CORPUS is a folder with an index.csv of the columns file and person, and any of gender (male, "
           "female),\n"
           "singer (trained, untrained) and rating. Figures for which it lacks the labels are left out."),
        options,
        1,
        1};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    if (!operands || !cli_check_training_scale(sampling_scale))
        return CLI_USAGE_ERROR;

    g_autoptr(GError) error = nullptr;
    g_autoptr(GPtrArray) corpus = descant_corpus_load(operands[0], &error);
    if (!corpus)
        return cli_report_error(nullptr, error);
    if (output.path && !cli_output_prepare_empty(&output))
        return CLI_FAILED;
    g_autoptr(GArray) clips = descant_study_clips_load(corpus, split, cli_get_progress(), &error);
    if (!clips)
        return cli_report_error(nullptr, error);
    g_autoptr(GPtrArray) figures = descant_run_voice_study(clips, sampling_scale, cli_get_progress());
    cli_clear_progress();
    if (figures->len == 0) {
        descant_set_error(
            &error, DESCANT_ERROR_DATA,
            _("too few labelled people: each class needs at least two, with a second of singing in a file"));
        return cli_report_error(operands[0], error);
    }

    printf(ngettext("%u recording\n", "%u recordings\n", clips->len), clips->len);
    for (guint i = 0; i < figures->len; i++) {
        g_autofree char *text = descant_figure_to_text(figures->pdata[i]);
        printf("\n%s", text);
        if (output.path && !descant_figure_save(figures->pdata[i], output.path, &error))
            return cli_report_error(nullptr, error);
    }
    return CLI_OK;
}
