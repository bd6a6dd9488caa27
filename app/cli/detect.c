#include <stdio.h>

#include "analysis/detect/song_map.h"
#include "app/cli/commands.h"

CliStatus cli_run_detect(int argc, char **argv)
{
    g_autofree char *model_path = nullptr, *method = nullptr;
    const GOptionEntry options[] = {
        {"method", 0, 0, G_OPTION_ARG_STRING, &method,
         N_("“network” (the default), or “paper” for Khine, Nwe and Li’s hidden Markov models"), N_("NAME")},
        {"model", 0, 0, G_OPTION_ARG_FILENAME, &model_path, N_("A detector from “descant-cli train songs”"),
         N_("FILE")},
        G_OPTION_ENTRY_NULL};
    const CliSyntax syntax = {
        N_("FILE"),
        N_("Prints where a song or a rehearsal is sung."),
        N_("Each line has a start and an end in seconds and “sing” or “nosing”, separated by tabs.\n"
           "Audacity imports that as a label track."),
        options,
        1,
        1};
    g_auto(GStrv) paths = cli_parse_arguments(argc, argv, &syntax);
    if (!paths)
        return CLI_USAGE_ERROR;
    const bool use_paper_method = g_strcmp0(method, "paper") == 0;
    if (method && !use_paper_method && !g_str_equal(method, "network"))
        return cli_report_usage_error(_("--method must be “network” or “paper”"));

    g_autoptr(GError) error = nullptr;
    g_autoptr(DescantSongModel) model =
        model_path ? descant_song_model_load(model_path, &error) : descant_song_model_load_builtin();
    if (!model)
        return cli_report_error(model_path, error);
    g_autoptr(DescantSource) recording = cli_open_recording(paths[0]);
    if (!recording)
        return CLI_FAILED;

    g_autoptr(DescantSongMap) map = descant_map_song(
        recording, model, use_paper_method ? DESCANT_SONG_METHOD_HMM : DESCANT_SONG_METHOD_NETWORK,
        cli_get_progress());
    cli_clear_progress();
    g_autofree char *label_track = descant_label_track_format(map->sung, map->length_s);
    fputs(label_track, stdout);
    cli_warn_if_corrupt(paths[0], recording);
    return CLI_OK;
}
