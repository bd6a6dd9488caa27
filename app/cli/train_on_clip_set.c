#include "app/cli/train_on_clip_set.h"

#include "app/cli/output.h"

GOptionEntry cli_create_training_scale_option(double *training_scale)
{
    return (GOptionEntry){"effort",
                          0,
                          0,
                          G_OPTION_ARG_DOUBLE,
                          training_scale,
                          N_("Learn from this many times the usual amount of sound, 0.001 to 4"),
                          N_("FACTOR")};
}

bool cli_check_training_scale(double training_scale)
{
    if (training_scale >= 0.001 && training_scale <= 4)
        return true;
    cli_report_usage_error(_("--effort must be from 0.001 to 4"));
    return false;
}

CliStatus cli_train_on_clip_set(int argc, char **argv, const char *summary, CliTrainFunc train_model,
                                const char *file_name)
{
    g_auto(CliOutput) output = {};
    double training_scale = 1;
    const GOptionEntry options[] = {
        CLI_OUTPUT_OPTIONS(&output, N_("The folder to write the model to"), N_("FOLDER")),
        cli_create_training_scale_option(&training_scale), G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("CORPUS"), summary, N_("CORPUS is a folder with an index.csv; only its “train” rows are used."),
        options,      1,       1};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    if (!operands || !cli_check_training_scale(training_scale) || !cli_output_check_path_set(&output))
        return CLI_USAGE_ERROR;

    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantClipBank) clip_set = descant_clip_bank_load(operands[0], &error);
    if (!clip_set)
        return cli_report_error(nullptr, error);
    g_autofree char *path = cli_output_prepare(&output, file_name);
    if (!path)
        return CLI_FAILED;
    g_autoptr(JsonObject) model = train_model(clip_set, training_scale, cli_get_progress());
    cli_clear_progress();
    return descant_json_save(model, path, &error) ? CLI_OK : cli_report_error(path, error);
}
