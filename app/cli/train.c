#include "app/cli/commands.h"

static const CliCommand subcommands[] = {
    {"own", cli_train_user_model, N_("A model of your own classes, from a folder or a CSV list")},
    {"songs", cli_train_songs, N_("A detector of singing in songs")},
    {"scores", cli_train_scores, N_("The singer, gender and scale models")},
    {"pitch", cli_train_pitch, N_("The pitch tracker")},
    {"gate", cli_train_gate, N_("The live singing gate")},
    {"chords", cli_train_chords, N_("The chord finder")},
};

CliStatus cli_run_train(int argc, char **argv)
{
    return cli_dispatch_command(argc, argv, N_("Fits a model."), subcommands, G_N_ELEMENTS(subcommands));
}
