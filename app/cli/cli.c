#include "app/cli/cli.h"

#include <stdio.h>
#include <unistd.h>

/* The command path parsed so far, such as "descant-cli train pitch", for --help. */
static char command_prefix[64] = "descant-cli";

static void print_commands(FILE *stream, const char *summary, const CliCommand *commands,
                           size_t command_count)
{
    fprintf(stream, _("Usage:\n  %s COMMAND [OPTION…]\n\n%s\n\nCommands:\n"), command_prefix, _(summary));
    for (size_t i = 0; i < command_count; i++)
        fprintf(stream, "  %-10s %s\n", commands[i].name, _(commands[i].summary));
    fprintf(stream, _("\n“%s COMMAND --help” describes each.\n"), command_prefix);
}

CliStatus cli_dispatch_command(int argc, char **argv, const char *summary, const CliCommand *commands,
                               size_t command_count)
{
    if (argc < 2 || g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h")) {
        print_commands(argc < 2 ? stderr : stdout, summary, commands, command_count);
        return argc < 2 ? CLI_USAGE_ERROR : CLI_OK;
    }
    for (size_t i = 0; i < command_count; i++) {
        if (g_str_equal(argv[1], commands[i].name)) {
            g_strlcat(command_prefix, " ", sizeof command_prefix);
            g_strlcat(command_prefix, commands[i].name, sizeof command_prefix);
            return commands[i].run(argc - 1, argv + 1);
        }
    }
    return cli_report_usage_error(_("there is no command “%s”"), argv[1]);
}

/* Whether the operands of the current command are recordings, so that it takes --track and --channel. */
static bool reads_recordings(void)
{
    static const char *const names[] = {"analyze", "choir", "detect", "exercise", "pitch", "report", nullptr};
    const char *space = strchr(command_prefix, ' ');
    return space && g_strv_contains(names, space + 1);
}

GStrv cli_parse_arguments(int argc, char **argv, const CliSyntax *syntax)
{
    g_auto(GStrv) operands = nullptr;
    const GOptionEntry remaining[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, nullptr, nullptr},
        G_OPTION_ENTRY_NULL};
    constexpr int UNSET = G_MININT;
    int track = UNSET, channel = UNSET;
    const GOptionEntry selection_options[] = {{"track", 0, 0, G_OPTION_ARG_INT, &track,
                                               N_("Use sound track N, from 1, of a file that has several"),
                                               "N"},
                                              {"channel", 0, 0, G_OPTION_ARG_INT, &channel,
                                               N_("Use channel N, from 1, rather than find the voice"), "N"},
                                              G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) context =
        g_option_context_new(syntax->max_operands ? syntax->operands : nullptr);
    g_set_prgname(command_prefix);
    g_option_context_set_translation_domain(context, GETTEXT_PACKAGE);
    g_option_context_set_summary(context, syntax->summary);
    g_option_context_set_description(context, syntax->details);
    g_option_context_add_main_entries(context, remaining, nullptr);
    if (syntax->options)
        g_option_context_add_main_entries(context, syntax->options, GETTEXT_PACKAGE);
    if (reads_recordings())
        g_option_context_add_main_entries(context, selection_options, GETTEXT_PACKAGE);

    g_autoptr(GError) error = nullptr;
    const bool parsed = g_option_context_parse(context, &argc, &argv, &error);
    const guint operand_count = operands ? g_strv_length(operands) : 0;
    if (!parsed)
        cli_report_usage_error("%s", error->message);
    else if (operand_count < syntax->min_operands)
        cli_report_usage_error(_("it needs %s"), _(syntax->operands));
    else if (operand_count > syntax->max_operands)
        cli_report_usage_error(_("“%s” is one argument too many"), operands[syntax->max_operands]);
    else if ((track != UNSET && track < 1) || (channel != UNSET && channel < 1))
        cli_report_usage_error(_("--track and --channel count from 1"));
    else {
        const DescantFileSelection selection = {track == UNSET ? DESCANT_DEFAULT_TRACK : track - 1,
                                                channel == UNSET ? DESCANT_ANY_CHANNEL : channel - 1};
        for (guint i = 0; i < operand_count; i++)
            descant_set_file_selection(operands[i], selection);
        return operands ? g_steal_pointer(&operands) : g_new0(char *, 1);
    }
    return nullptr;
}

CliStatus cli_report_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, _("descant-cli: %s; see “%s --help”\n"), message, command_prefix);
    return CLI_USAGE_ERROR;
}

void cli_print_warning(const char *path, const char *message)
{
    g_autofree char *name = path ? g_strdelimit(g_filename_display_name(path), "\n\r\033", '?') : nullptr;
    cli_clear_progress();
    fprintf(stderr, "descant-cli: %s%s%s\n", name ? name : "", name ? ": " : "", message);
}

CliStatus cli_report_error(const char *path, const GError *error)
{
    cli_print_warning(path, error->message);
    return CLI_FAILED;
}

DescantSource *cli_open_recording(const char *path)
{
    g_autoptr(GError) error = nullptr;
    DescantSource *recording = descant_decoder_open(path, &error);
    if (!recording)
        cli_report_error(path, error);
    else
        cli_offer_tracks(path, descant_decoder_get_track_info(recording));
    return recording;
}

void cli_offer_tracks(const char *path, DescantTrackInfo info)
{
    if (info.track_count < 2 || descant_get_file_selection(path).track != DESCANT_DEFAULT_TRACK)
        return;
    g_autofree char *message = g_strdup_printf(_("using sound track %d of %d; --track chooses another"),
                                               info.track + 1, info.track_count);
    cli_print_warning(path, message);
}

void cli_warn_if_corrupt(const char *path, const DescantSource *recording)
{
    const char *warning = descant_decoder_get_warning(recording);
    if (warning)
        cli_print_warning(path, warning);
}

int cli_compute_padding(const char *cell, int width)
{
    return MAX(width - (int)g_utf8_strlen(cell, -1), 0);
}

static void on_progress([[maybe_unused]] void *data, const char *task, double fraction)
{
    fprintf(stderr, "\r%s: %3.0f %%\033[K", task, 100 * fraction);
}

const DescantProgress *cli_get_progress(void)
{
    static const DescantProgress terminal_progress = {on_progress, nullptr};
    return isatty(STDERR_FILENO) ? &terminal_progress : nullptr;
}

void cli_clear_progress(void)
{
    if (cli_get_progress())
        fputs("\r\033[K", stderr);
}
