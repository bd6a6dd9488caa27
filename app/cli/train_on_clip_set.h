/* Shared implementation of `train pitch` and `train gate`. */
#pragma once

#include "app/cli/cli.h"
#include "base/json.h"
#include "train/data/clip_bank.h"

typedef JsonObject *(*CliTrainFunc)(const DescantClipBank *clip_set, double training_scale,
                                    const DescantProgress *progress);

/* Parses the command line, runs @train_model on the corpus and saves its model as @file_name. */
CliStatus cli_train_on_clip_set(int argc, char **argv, const char *summary, CliTrainFunc train_model,
                                const char *file_name);

/* The --effort option, which scales the amount of training data, and its range check, which reports a
 * usage error. */
GOptionEntry cli_create_training_scale_option(double *training_scale);
bool cli_check_training_scale(double training_scale);
