/* Monitors the inputs of a PulseAudio or PipeWire-Pulse server. Not thread-safe. */
#pragma once

#include "audio/inputs.h"

typedef struct DescantSoundServer DescantSoundServer;

/* Never spawns a server. @timed_out: (out): whether a server exists but did not respond.
 * Returns: (transfer full) (nullable): nullptr if no server responds. */
[[nodiscard]] DescantSoundServer *descant_sound_server_connect(bool *timed_out);
void descant_sound_server_free(DescantSoundServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DescantSoundServer, descant_sound_server_free)

/* Whether the inputs may have changed, or the connection was lost, since the last listing. Does not block. */
bool descant_sound_server_has_changes(DescantSoundServer *server);

/* Returns: (transfer full) (nullable) (element-type DescantInput): nullptr if the connection was lost. */
[[nodiscard]] GPtrArray *descant_sound_server_list_inputs(DescantSoundServer *server);

/* The delay between the server's reading of a sample from a playback stream and its output by the default
 * sink, such as a Bluetooth link's. Blocks for up to a few seconds. Returns: NAN on failure. */
double descant_sound_server_measure_output_latency_s(DescantSoundServer *server);
