/* `descant-cli pitch --voices N`, for more than one voice. */
#pragma once

#include "app/cli/cli.h"

constexpr int CLI_MAX_VOICES = 4;

/* Prints the @voice_count (at most CLI_MAX_VOICES) most probable pitches of @path every 10 ms, in
 * ascending order. */
CliStatus cli_print_voice_pitches(const char *path, int voice_count);
