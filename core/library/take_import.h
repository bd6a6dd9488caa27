/* Imports an audio file as a take. Blocks on disk I/O. */
#pragma once

#include "library/take.h"

/* Saves every channel of @path as the audio of the new @take. Each further audio track becomes another take.
 * @warning: (out) (transfer full) (nullable): why the file was only partly decoded. */
[[nodiscard]] bool descant_take_import(const DescantTake *take, const char *path, char **warning,
                                       GError **error);
