#include "app/cli/commands.h"
#include "app/cli/train_on_clip_set.h"
#include "train/pitch/pitch_training.h"

CliStatus cli_train_pitch(int argc, char **argv)
{
    return cli_train_on_clip_set(argc, argv, N_("Fits the pitch tracker, and writes pitch.json."),
                                 descant_train_pitch, "pitch.json");
}
