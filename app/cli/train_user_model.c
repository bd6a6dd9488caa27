#include <stdio.h>

#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "report/text/classifier_text.h"
#include "train/classifiers/user_model.h"

constexpr int MIN_RELIABLE_PERSON_COUNT = 5;

static void print_result(const DescantUserModelResult *result)
{
    const DescantModel *model = result->model;
    const guint class_count = descant_model_get_class_count(model);
    guint min_person_count = G_MAXUINT;
    printf("%8s %8s %8s  %s\n", _("people"), _("seconds"), _("right"), _("class"));
    for (guint c = 0; c < class_count; c++) {
        printf("%8u %8.0f %6.0f %%  %s\n", result->person_counts[c], result->voiced_s[c],
               100.0 * result->counts.correct_count[c] / result->counts.sequence_count[c],
               descant_model_get_class_name(model, c));
        min_person_count = MIN(min_person_count, result->person_counts[c]);
    }
    const double accuracy = descant_compute_balanced_accuracy(&result->counts),
                 baseline_accuracy = 1.0 / class_count;
    printf(_("\nAccuracy: %.0f %% for a second of singing by people left out of the fit; guessing gives %.0f "
             "%%.\n"),
           100 * accuracy, 100 * baseline_accuracy);
    if (accuracy < baseline_accuracy + 0.25 * (1 - baseline_accuracy))
        puts(_("That is little better than guessing: these classes do not differ in a way that the model can "
               "hear."));
    if (min_person_count < MIN_RELIABLE_PERSON_COUNT)
        printf(_("With only %u people in a class that figure is rough, and may be far lower for others.\n"),
               min_person_count);
    g_autofree char *inputs =
        descant_classifier_format_inputs(&model->classifier, descant_model_get_axis(model));
    printf(_("It reads: %s\n"), inputs);
}

/* Returns: (transfer full): the base name of @path without its extension. */
static char *path_to_title(const char *path)
{
    char *name = g_filename_display_basename(path), *dot = strrchr(name, '.');
    if (dot && dot > name)
        *dot = 0;
    return name;
}

CliStatus cli_train_user_model(int argc, char **argv)
{
    g_auto(CliOutput) output = {};
    g_autofree char *title = nullptr;
    int input_count = DESCANT_USER_MODEL_DEFAULT_INPUTS;
    const GOptionEntry options[] = {CLI_OUTPUT_OPTIONS(&output, N_("The model’s file"), N_("FILE")),
                                    {"title", 0, 0, G_OPTION_ARG_FILENAME, &title,
                                     N_("The title of its card; by default the file’s name"), N_("TEXT")},
                                    {"inputs", 0, 0, G_OPTION_ARG_INT, &input_count,
                                     N_("How many frequencies it reads, pitch and vibrato included (8)"),
                                     "N"},
                                    G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {N_("FOLDER|LIST.csv"),
                              N_("Fits a model to classes of your own, and measures it on people left out."),
                              N_("FOLDER has a subfolder for each class. In it, each person has a subfolder, "
                                 "or their files start with\n"
                                 "their name: alto/anna/1.wav or alto/anna-1.wav. LIST.csv has the columns "
                                 "file, class and person.\n"
                                 "Use the model with “analyze --model FILE”, or open it in the window."),
                              options,
                              1,
                              1};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    if (!operands || !cli_output_check_path_set(&output))
        return CLI_USAGE_ERROR;
    if (input_count < 1 || input_count > DESCANT_MAX_INPUTS)
        return cli_report_usage_error(_("--inputs must be from 1 to %d"), DESCANT_MAX_INPUTS);
    if (!title)
        title = path_to_title(output.path);
    g_autofree char *normalized_title = descant_normalize_name(title);
    if (!*normalized_title)
        return cli_report_usage_error(_("--title must not be empty"));
    /* A mistyped --output must not overwrite the CSV list or a recording. */
    if (g_file_test(output.path, G_FILE_TEST_EXISTS) && !g_str_has_suffix(output.path, ".json"))
        return cli_report_usage_error(_("%s exists, and only a .json file is replaced"), output.path);
    if (!cli_check_output_path(output.path, output.force))
        return CLI_FAILED;

    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantManifest) listing = descant_manifest_load(operands[0], &error);
    if (!listing)
        return cli_report_error(operands[0], error);
    for (guint i = 0; i < listing->skipped_paths->len; i++)
        cli_print_warning(listing->skipped_paths->pdata[i], _("left out, as it cannot be read as sound"));
    g_autoptr(DescantUserModelResult) result =
        descant_train_user_model(listing, normalized_title, (guint)input_count, cli_get_progress(), &error);
    cli_clear_progress();
    if (!result)
        return cli_report_error(nullptr, error);
    for (guint i = 0; i < result->unvoiced_paths->len; i++)
        cli_print_warning(result->unvoiced_paths->pdata[i], _("left out, as it has no singing"));
    if (!descant_model_save(result->model, output.path, &error))
        return cli_report_error(output.path, error);
    print_result(result);
    return CLI_OK;
}
