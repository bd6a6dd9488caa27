#include <stdio.h>

#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "report/text/classifier_text.h"
#include "train/classifiers/builtin_evaluation.h"

static void print_model(DescantBuiltinModelId model_id, const DescantCrossValidation *model)
{
    g_autofree char *inputs = descant_classifier_format_inputs(
        &model->full_classifier,
        model_id == DESCANT_BUILTIN_SCALE ? DESCANT_SCALE_AXIS : DESCANT_ENVELOPE_AXIS);
    printf(_("%s: %.1f %% right on people left out\n  reads %s\n"), descant_get_builtin_model_name(model_id),
           100 * descant_compute_balanced_accuracy(&model->counts), inputs);
    printf("  %s", _("claimed, and was right:"));
    for (int bin = 0; bin < DESCANT_CALIBRATION_BINS; bin++) {
        const double example_count = model->counts.calibration[bin].sequence_count;
        if (example_count > 0)
            printf("  %.0f/%.0f %%", 100 * model->counts.calibration[bin].confidence_sum / example_count,
                   100 * model->counts.calibration[bin].correct_count / example_count);
    }
    puts("\n");
}

/* Returns: (transfer full) */
static char *format_percentage(double fraction)
{
    return isnan(fraction) ? g_strdup("–") : g_strdup_printf(_("%.0f %%"), 100 * fraction);
}

static void print_groups(const DescantBuiltinEvaluation *evaluation)
{
    const char *const group_names[DESCANT_GROUP_COUNT] = {_("men"), _("men above A3"), _("women below A3"),
                                                          _("women"), _("women, transposed above G5")};
    puts(_("Recordings of people left out, trained and untrained:"));
    for (DescantVoiceGroup group = 0; group < DESCANT_GROUP_COUNT; group++) {
        const double *tone = evaluation->tone[group], *accuracy = evaluation->gender_accuracy[group];
        g_autofree char *trained_tone = format_percentage(tone[DESCANT_VOICE_TRAINED]),
                        *untrained_tone = format_percentage(tone[DESCANT_VOICE_UNTRAINED]),
                        *trained_accuracy = format_percentage(accuracy[DESCANT_VOICE_TRAINED]),
                        *untrained_accuracy = format_percentage(accuracy[DESCANT_VOICE_UNTRAINED]);
        printf(_("  %s: tone %s and %s; gender right in %s and %s\n"), group_names[group], trained_tone,
               untrained_tone, trained_accuracy, untrained_accuracy);
    }
    printf(
        _("Gender is at least %.0f %% sure of %.0f %% of the recordings, and right in %.1f %% of those.\n"),
        100 * DESCANT_MIN_GENDER_CONFIDENCE, 100 * evaluation->confident_fraction,
        100 * evaluation->confident_accuracy);
}

static void print_singer_scores(const DescantBuiltinEvaluation *evaluation)
{
    const char *const category_names[] = {[DESCANT_VOICE_UNTRAINED] = _("untrained voices"),
                                          [DESCANT_VOICE_AMATEUR_SONG] = _("amateurs singing words")};
    printf(_("Trained singers’ mean singer score is %.0f %%, against:\n"),
           100 * evaluation->singer_score[DESCANT_VOICE_TRAINED]);
    for (size_t category = DESCANT_VOICE_UNTRAINED; category < G_N_ELEMENTS(category_names); category++)
        if (!isnan(evaluation->singer_score[category]))
            printf(_("  %s: %.0f %%, AUC %.3f\n"), category_names[category],
                   100 * evaluation->singer_score[category], evaluation->singer_auc[category]);

    const DescantRoomShift *shift = &evaluation->room_shift;
    printf(ngettext("Change of a recording’s singer score in %u room left out:\n",
                    "Change of a recording’s singer score in %u rooms left out:\n", shift->room_count),
           shift->room_count);
    printf(_("  mean %.1f points (tone alone %.1f); mean in the worst room %.1f points\n"), 100 * shift->mean,
           100 * shift->tone_mean, 100 * shift->worst_room_mean);

    puts(_("Change of one trained singer’s score:"));
    for (const DescantContrast *contrast = evaluation->contrasts;
         contrast < evaluation->contrasts + DESCANT_CONTRAST_COUNT; contrast++)
        if (contrast->person_count > 0)
            printf(ngettext("  %s: %+.0f points, of which tone %+.0f (%u person)\n",
                            "  %s: %+.0f points, of which tone %+.0f (%u people)\n", contrast->person_count),
                   _(contrast->name), 100 * contrast->singer_change, 100 * contrast->tone_change,
                   contrast->person_count);
}

static bool fit_and_save_models(const GArray *clips, const char *directory, GError **error)
{
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func(g_free);
    for (DescantBuiltinModelId model_id = 0; model_id < DESCANT_BUILTIN_MODEL_COUNT; model_id++) {
        descant_progress_report(cli_get_progress(), _("Choosing frequencies"),
                                (double)model_id / DESCANT_BUILTIN_MODEL_COUNT);
        DescantCrossValidation *model = descant_fit_builtin_model(clips, model_id);
        g_ptr_array_add(models, model);
        cli_clear_progress();
        if (!descant_save_builtin_model(model_id, &model->full_classifier, directory, error))
            return false;
        print_model(model_id, model);
    }
    const DescantBuiltinEvaluation evaluation =
        descant_evaluate_builtin_models(clips, (DescantCrossValidation **)models->pdata);
    print_groups(&evaluation);
    print_singer_scores(&evaluation);
    return true;
}

CliStatus cli_train_scores(int argc, char **argv)
{
    g_auto(CliOutput) output = {};
    const GOptionEntry options[] = {
        CLI_OUTPUT_OPTIONS(&output, N_("The folder for the models’ files"), N_("FOLDER")),
        G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("CORPUS"),
        N_("Fits the singer, gender and scale models, and measures them on people left out."),
        N_("CORPUS is a folder with an index.csv. Only its voices, speech and rooms marked “train” are "
           "used."),
        options,
        1,
        1};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    if (!operands || !cli_output_check_path_set(&output))
        return CLI_USAGE_ERROR;

    g_autoptr(GError) error = nullptr;
    g_autoptr(GPtrArray) corpus = descant_corpus_load(operands[0], &error);
    if (!corpus)
        return cli_report_error(nullptr, error);
    for (DescantBuiltinModelId model_id = 0; model_id < DESCANT_BUILTIN_MODEL_COUNT; model_id++) {
        g_autofree char *name = g_strconcat(descant_get_builtin_model_name(model_id), ".json", nullptr);
        g_autofree char *path = cli_output_prepare(&output, name);
        if (!path)
            return CLI_FAILED;
    }
    g_autoptr(GArray) clips = descant_voice_clips_load(corpus, cli_get_progress(), &error);
    return clips && fit_and_save_models(clips, output.path, &error) ? CLI_OK
                                                                    : cli_report_error(nullptr, error);
}
