#include "app/cli/commands.h"
#include "app/cli/train_on_clip_set.h"
#include "train/gate/gate_training.h"

CliStatus cli_train_gate(int argc, char **argv)
{
    return cli_train_on_clip_set(argc, argv, N_("Fits the live singing gate, and writes gate.json."),
                                 descant_train_gate, "gate.json");
}
