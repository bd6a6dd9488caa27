#include "app/cli/scoring_options.h"

/* The same range as in the preferences dialog. */
constexpr int MIN_A4_HZ = 390;
constexpr int MAX_A4_HZ = 470;

void cli_scoring_options_clear(CliScoringOptions *scoring)
{
    g_free(scoring->a4_text);
    g_free(scoring->key_text);
    g_free(scoring->model_path);
    g_clear_pointer(&scoring->model, descant_model_free);
}

CliStatus cli_scoring_options_resolve(CliScoringOptions *scoring)
{
    DescantTuning tuning = DESCANT_TUNING_DEFAULT;
    if (scoring->a4_text) {
        char *end;
        tuning.a4_hz = g_ascii_strtod(g_strdelimit(scoring->a4_text, ",", '.'), &end);
        if (*end || !(tuning.a4_hz >= MIN_A4_HZ && tuning.a4_hz <= MAX_A4_HZ))
            return cli_report_usage_error(_("--a4 must be a number from %d to %d"), MIN_A4_HZ, MAX_A4_HZ);
    }
    if (scoring->key_text && !descant_parse_pitch_class(scoring->key_text, &tuning.tonic))
        return cli_report_usage_error(_("--key must be a note, such as C, F# or Bb"));
    scoring->tuning = tuning;
    scoring->notation = (DescantNotation){tuning.a4_hz, tuning.tonic, DESCANT_NAMING_LETTERS};

    g_autoptr(GError) error = nullptr;
    if (scoring->model_path && !(scoring->model = descant_model_load(scoring->model_path, &error)))
        return cli_report_error(scoring->model_path, error);
    return CLI_OK;
}

void cli_print_analysis_warnings(const char *path, const DescantAnalysis *analysis)
{
    cli_offer_tracks(path, analysis->track_info);
    g_auto(GStrv) warnings = descant_analysis_dup_warnings(analysis);
    for (char **warning = warnings; *warning; warning++)
        cli_print_warning(path, *warning);
}
