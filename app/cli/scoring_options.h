/* Options shared by all commands that classify singing. */
#pragma once

#include "analysis/bayes/model.h"
#include "app/cli/cli.h"
#include "engine/analysis.h"
#include "music/note_names.h"

/* Must be zero-initialized. */
typedef struct {
    char *a4_text, *key_text, *model_path; /* unparsed option arguments */
    DescantTuning tuning;
    DescantNotation notation;
    DescantModel *model; /* (nullable) (owned) */
} CliScoringOptions;

void cli_scoring_options_clear(CliScoringOptions *scoring);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CliScoringOptions, cli_scoring_options_clear)

/* Initializers for a GOptionEntry array. */
/* clang-format off */
#define CLI_A4_OPTION(scoring)                                                                               \
    {"a4", 0, 0, G_OPTION_ARG_STRING, &(scoring)->a4_text,                                                   \
     N_("The pitch of A4, from 390 to 470 (default: 440)"), N_("HZ")}
#define CLI_SCORING_OPTIONS(scoring)                                                                         \
    CLI_A4_OPTION(scoring),                                                                                  \
    {"key", 0, 0, G_OPTION_ARG_STRING, &(scoring)->key_text,                                                 \
     N_("The note that is do, such as F# or Bb (default: C)"), N_("NOTE")},                                  \
    {"model", 0, 0, G_OPTION_ARG_FILENAME, &(scoring)->model_path,                                           \
     N_("Also score with a model of your own"), N_("FILE")}
/* clang-format on */

/* Call after cli_parse_arguments(). Sets the tuning, notation and model from the option arguments, or
 * prints an error. */
CliStatus cli_scoring_options_resolve(CliScoringOptions *scoring);

/* Prints the clipping and file corruption warnings of @analysis on stderr. */
void cli_print_analysis_warnings(const char *path, const DescantAnalysis *analysis);
