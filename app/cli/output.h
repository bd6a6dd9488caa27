/* Output paths. An existing file is replaced only with --force, and an unwritable path is rejected before
 * processing starts. */
#pragma once

#include "app/cli/cli.h"

/* Must be zero-initialized. */
typedef struct {
    char *path; /* (nullable): the --output argument */
    gboolean force;
} CliOutput;

void cli_output_clear(CliOutput *output);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CliOutput, cli_output_clear)

/* Initializers for a GOptionEntry array. */
/* clang-format off */
#define CLI_FORCE_OPTION(force)                                                                              \
    {"force", 0, 0, G_OPTION_ARG_NONE, force, N_("Replace a file that exists"), nullptr}
#define CLI_OUTPUT_OPTIONS(output, description, placeholder)                                                 \
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &(output)->path, description, placeholder},                    \
    CLI_FORCE_OPTION(&(output)->force)
/* clang-format on */

/* Each function prints the reason for a failure on stderr. */

/* Reports a usage error and returns false if --output is missing. */
bool cli_output_check_path_set(const CliOutput *output);

bool cli_check_output_path(const char *path, bool force);

/* Creates the --output directory. Returns: (transfer full) (nullable): the path of @name in it. */
char *cli_output_prepare(const CliOutput *output, const char *name);

/* Creates the --output directory for files whose names are not yet known. It must be empty unless --force
 * is set. */
bool cli_output_prepare_empty(const CliOutput *output);
