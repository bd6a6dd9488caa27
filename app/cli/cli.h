/* Option parsing, messages and exit codes shared by the subcommands. */
#pragma once

#include <glib/gi18n.h>

#include "audio/decoder.h"
#include "base/progress.h"

typedef enum {
    CLI_OK = 0,
    CLI_FAILED = 1,
    CLI_USAGE_ERROR = 2,
} CliStatus;

typedef struct {
    const char *name;
    /* @argv[0] is the subcommand's name. */
    CliStatus (*run)(int argc, char **argv);
    const char *summary; /* marked with N_() */
} CliCommand;

/* Runs the command named by @argv[1]. Without an argument, or for --help, prints @summary and lists
 * @commands. */
CliStatus cli_dispatch_command(int argc, char **argv, const char *summary, const CliCommand *commands,
                               size_t command_count);

/* All strings are marked with N_(). */
typedef struct {
    const char *operands; /* usage placeholder, such as "FILE..." */
    const char *summary;
    const char *details;         /* (nullable): printed after the options */
    const GOptionEntry *options; /* (nullable) */
    guint min_operands, max_operands;
} CliSyntax;

/* Parses the options, including --help, and reports usage errors.
 * Returns: (transfer full) (nullable): the operands, or nullptr after a usage error. */
GStrv cli_parse_arguments(int argc, char **argv, const CliSyntax *syntax);

/* Each function prints one line on stderr; the first two return the corresponding exit code. */
CliStatus cli_report_usage_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* @path: (nullable): the file that caused @error. */
CliStatus cli_report_error(const char *path, const GError *error);
void cli_print_warning(const char *path, const char *message);

/* Opens @path, or prints the error. Returns: (transfer full) (nullable) */
DescantSource *cli_open_recording(const char *path);
/* Prints a note if the file has several audio tracks and none was chosen. */
void cli_offer_tracks(const char *path, DescantTrackInfo info);
/* Prints a warning if @recording is truncated or corrupt. Call after reading it. */
void cli_warn_if_corrupt(const char *path, const DescantSource *recording);

/* Returns the number of spaces that pad @cell to @width characters; printf() widths count bytes. */
int cli_compute_padding(const char *cell, int width);

/* Returns: (transfer none) (nullable): a callback that prints progress on stderr, or nullptr if stderr is not
 * a terminal. */
const DescantProgress *cli_get_progress(void);
/* Erases the progress line. Call before printing results. */
void cli_clear_progress(void);
