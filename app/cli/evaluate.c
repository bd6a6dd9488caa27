#include "app/cli/commands.h"

static const CliCommand subcommands[] = {
    {"accuracy", cli_evaluate_accuracy, N_("The built-in models, against a corpus’s labels")},
    {"voices", cli_evaluate_voices, N_("Yoshida and Shinomoto’s study of voice quality")},
    {"songs", cli_evaluate_songs, N_("Khine, Nwe and Li’s study of co-training")},
    {"gate", cli_evaluate_gate, N_("The live singing gate, on sounds left out of its fit")},
};

CliStatus cli_run_evaluate(int argc, char **argv)
{
    return cli_dispatch_command(argc, argv, N_("Measures a model or a method on a corpus."), subcommands,
                                G_N_ELEMENTS(subcommands));
}
