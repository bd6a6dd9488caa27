#include <stdio.h>

#include "app/cli/commands.h"
#include "audio/inputs.h"
#include "base/json_line.h"

static void print_json(const DescantInput *input)
{
    g_autoptr(GString) line = g_string_new("{");
    descant_json_line_add_string(line, "name", input->name);
    descant_json_line_add_string(line, "label", input->label);
    descant_json_line_add_number(line, "rate_hz", input->rate_hz, 0);
    descant_json_line_add_number(line, "channels", input->channel_count, 0);
    descant_json_line_add_raw(line, "default", input->is_default ? "true" : "false");
    printf("%s}\n", line->str);
}

static void print_text(const DescantInput *input)
{
    printf(input->is_default ? _("%s (default)\n") : "%s\n", input->label);
    printf(ngettext("  %s: %d Hz, %d channel\n", "  %s: %d Hz, %d channels\n",
                    (unsigned long)input->channel_count),
           input->name, input->rate_hz, input->channel_count);
}

CliStatus cli_run_devices(int argc, char **argv)
{
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, N_("Print one JSON line a microphone"), nullptr},
        G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {.summary =
                                  N_("Lists the microphones, with the names that “listen --input” takes."),
                              .options = options};
    g_auto(GStrv) operands = cli_parse_arguments(argc, argv, &syntax);
    if (!operands)
        return CLI_USAGE_ERROR;

    g_autoptr(GPtrArray) inputs = descant_list_inputs();
    if (!inputs) {
        cli_print_warning(nullptr, _("the sound server does not respond"));
        return CLI_FAILED;
    }
    for (guint i = 0; i < inputs->len; i++)
        (json ? print_json : print_text)(inputs->pdata[i]);
    if (inputs->len == 0)
        cli_print_warning(nullptr, _("no microphone was found"));
    return CLI_OK;
}
