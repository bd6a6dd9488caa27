/* Subcommand entry points, one per source file. */
#pragma once

#include "app/cli/cli.h"

CliStatus cli_run_analyze(int argc, char **argv);
CliStatus cli_run_listen(int argc, char **argv);
CliStatus cli_run_pitch(int argc, char **argv);
CliStatus cli_run_detect(int argc, char **argv);
CliStatus cli_run_choir(int argc, char **argv);
CliStatus cli_run_piece(int argc, char **argv);
CliStatus cli_run_exercise(int argc, char **argv);
CliStatus cli_run_report(int argc, char **argv);
CliStatus cli_run_devices(int argc, char **argv);
CliStatus cli_run_synth(int argc, char **argv);
CliStatus cli_train_user_model(int argc, char **argv);
CliStatus cli_train_scores(int argc, char **argv);
CliStatus cli_train_pitch(int argc, char **argv);
CliStatus cli_train_gate(int argc, char **argv);
CliStatus cli_train_songs(int argc, char **argv);
CliStatus cli_train_chords(int argc, char **argv);
CliStatus cli_evaluate_accuracy(int argc, char **argv);
CliStatus cli_evaluate_voices(int argc, char **argv);
CliStatus cli_evaluate_songs(int argc, char **argv);
CliStatus cli_evaluate_gate(int argc, char **argv);
CliStatus cli_run_train(int argc, char **argv);
CliStatus cli_run_evaluate(int argc, char **argv);
