#include "report/export/report.h"

#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "app/cli/scoring_options.h"
#include "audio/decoder.h"
#include "engine/file_analysis.h"
#include "engine/rehearsal.h"

static CliStatus save_rehearsal_report(const DescantReport *report, const char *path)
{
    g_autoptr(DescantSource) recording = cli_open_recording(path);
    if (!recording)
        return CLI_FAILED;
    g_autoptr(DescantRehearsalSummary) summary = descant_summarize_rehearsal(
        recording, &(DescantRehearsalOptions){.a4_hz = report->text_options.notation.a4_hz},
        cli_get_progress(), nullptr);
    cli_clear_progress();
    cli_warn_if_corrupt(path, recording);
    g_autofree char *title = g_filename_display_basename(path);
    g_autoptr(GError) error = nullptr;
    return descant_report_save_rehearsal(report, summary, title, descant_decoder_get_warning(recording),
                                         &error)
               ? CLI_OK
               : cli_report_error(report->path, error);
}

/* Returns: (transfer full) (nullable) */
static DescantPerformance *load_performance(const char *path, const CliScoringOptions *scoring)
{
    const DescantAnalysisOptions options = {
        .tuning = scoring->tuning, .user_model = scoring->model, .progress = cli_get_progress()};
    g_autoptr(GError) error = nullptr;
    DescantPerformance *performance = descant_performance_load(path, nullptr, &options, &error);
    cli_clear_progress();
    if (performance)
        cli_print_analysis_warnings(path, performance->analysis);
    else
        cli_report_error(path, error);
    return performance;
}

static CliStatus save_performance_report(const DescantReport *report, GStrv paths,
                                         const CliScoringOptions *scoring)
{
    g_autoptr(DescantPerformance) first = load_performance(paths[0], scoring);
    g_autoptr(DescantPerformance) second = paths[1] ? load_performance(paths[1], scoring) : nullptr;
    if (!first || (paths[1] && !second))
        return CLI_FAILED;
    g_autoptr(GError) error = nullptr;
    return descant_report_save_performances(report, first, second, &error)
               ? CLI_OK
               : cli_report_error(report->path, error);
}

CliStatus cli_run_report(int argc, char **argv)
{
    g_auto(CliScoringOptions) scoring = {};
    g_auto(CliOutput) output = {};
    gboolean rehearsal = FALSE, use_just_tuning = FALSE, spectrum = FALSE, hide_voice_scores = FALSE;
    const GOptionEntry options[] = {
        CLI_OUTPUT_OPTIONS(&output, N_("Where to save it: a .pdf, .csv, .png or .svg"), N_("FILE")),
        {"rehearsal", 0, 0, G_OPTION_ARG_NONE, &rehearsal, N_("The recording is of a choir"), nullptr},
        {"just", 0, 0, G_OPTION_ARG_NONE, &use_just_tuning,
         N_("Measure a rehearsal’s chords against just, not equal, tuning"), nullptr},
        {"spectrum", 0, 0, G_OPTION_ARG_NONE, &spectrum, N_("Make the picture of the average spectrum"),
         nullptr},
        {"no-voice-scores", 0, 0, G_OPTION_ARG_NONE, &hide_voice_scores,
         N_("Leave out the Singer and male/female scores"), nullptr},
        CLI_SCORING_OPTIONS(&scoring),
        G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("FILE [SECOND-FILE]"),
        N_("Saves a report of a take, a comparison of two, or a choir’s rehearsal."),
        N_("A PDF is the whole report, and a CSV its measurements. A PNG or SVG is a picture of\n"
           "the pitch, or of a rehearsal’s drift."),
        options,
        1,
        2};
    g_auto(GStrv) paths = cli_parse_arguments(argc, argv, &syntax);
    const CliStatus status = paths ? cli_scoring_options_resolve(&scoring) : CLI_USAGE_ERROR;
    if (status != CLI_OK)
        return status;
    if (!output.path || descant_path_to_format(output.path) == DESCANT_FORMAT_COUNT)
        return cli_report_usage_error(_("--output must name a .pdf, .csv, .png or .svg file"));
    if (rehearsal && (paths[1] || spectrum))
        return cli_report_usage_error(_("--rehearsal takes one file, and no --spectrum"));
    if (!cli_check_output_path(output.path, output.force))
        return CLI_FAILED;

    const DescantReport report = {
        .path = output.path,
        .format = descant_path_to_format(output.path),
        .view = spectrum ? DESCANT_REPORT_VIEW_SPECTRUM : DESCANT_REPORT_VIEW_PITCH,
        .text_options = {scoring.notation, scoring.model,
                         descant_prediction_policy_create(false, !hide_voice_scores)},
        .temperament = use_just_tuning ? DESCANT_TEMPERAMENT_JUST : DESCANT_TEMPERAMENT_EQUAL,
    };
    return rehearsal ? save_rehearsal_report(&report, paths[0])
                     : save_performance_report(&report, paths, &scoring);
}
