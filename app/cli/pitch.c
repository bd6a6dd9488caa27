#include <stdio.h>

#include "analysis/pipeline/analyzer.h"
#include "app/cli/commands.h"
#include "app/cli/pitch_voices.h"
#include "audio/echo_source.h"
#include "base/csv.h"

static void print_frame(void *data, const DescantAnalysisFrame *frame)
{
    GString *line = g_string_truncate(data, 0);
    descant_csv_append_number(line, descant_frame_index_to_seconds(frame->index), 2);
    g_string_append_c(line, ',');
    descant_csv_append_number(line, frame->f0_hz, frame->f0_hz > 0 ? 3 : 0);
    puts(line->str);
}

CliStatus cli_run_pitch(int argc, char **argv)
{
    int voice_count = 1;
    g_autofree char *reference_path = nullptr;
    const GOptionEntry options[] = {{"reference", 0, 0, G_OPTION_ARG_FILENAME, &reference_path,
                                     N_("First remove the echo of this file, which played during FILE"),
                                     N_("PLAYED")},
                                    {"voices", 0, 0, G_OPTION_ARG_INT, &voice_count,
                                     N_("Find up to this many pitches at once, 1 to 4"), N_("N")},
                                    G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("FILE"), N_("Prints the pitch in Hz every 10 ms as CSV; 0 means none."), nullptr, options, 1, 1};
    g_auto(GStrv) paths = cli_parse_arguments(argc, argv, &syntax);
    if (!paths)
        return CLI_USAGE_ERROR;
    if (voice_count < 1 || voice_count > CLI_MAX_VOICES)
        return cli_report_usage_error(_("--voices must be from 1 to %d"), CLI_MAX_VOICES);
    if (voice_count > 1 && reference_path)
        return cli_report_usage_error(_("--reference cannot be combined with --voices"));
    if (voice_count > 1)
        return cli_print_voice_pitches(paths[0], voice_count);
    [[maybe_unused]] g_autoptr(DescantPreload) preload = descant_preload_start(DESCANT_STAGE_PITCH);
    g_autoptr(DescantSource) recording = cli_open_recording(paths[0]);
    if (!recording)
        return CLI_FAILED;
    g_autoptr(DescantSource) played = reference_path ? cli_open_recording(reference_path) : nullptr;
    if (reference_path && !played)
        return CLI_FAILED;
    g_autoptr(DescantSource) canceled = played ? descant_echo_source_new(recording, played) : nullptr;

    g_autoptr(GString) line = g_string_new(nullptr);
    const DescantAnalyzerOptions analyzer_options = {.stages = DESCANT_STAGE_PITCH,
                                                     .sink = {.on_frame = print_frame, .data = line}};
    puts("time_s,f0_hz");
    descant_analyze_source(canceled ? canceled : recording, &analyzer_options, nullptr);
    cli_warn_if_corrupt(paths[0], recording);
    if (played)
        cli_warn_if_corrupt(reference_path, played);
    return CLI_OK;
}
