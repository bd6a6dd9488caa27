/* PortAudio's process-wide state: initialization and the device list. */
#pragma once

#include <portaudio.h>

#include "audio/inputs.h"

/* Reference-counted PortAudio initialization. Suppresses the ALSA and JACK messages on stderr. */
void descant_portaudio_acquire(void);
/* Releasing the last reference waits up to about 1 s for closed streams to exit. */
void descant_portaudio_release(void);
/* The only way to refresh PortAudio's device list. No effect while any stream exists. */
void descant_portaudio_restart(void);

/* Returns: (transfer full) (element-type DescantInput) */
[[nodiscard]] GPtrArray *descant_portaudio_list_inputs(void);

/* Prevents restarts until descant_portaudio_unregister_stream(), so that the result stays valid.
 * @input: (nullable): nullptr for the default output.
 * Returns: the parameters for the device; its index is paNoDevice if PortAudio does not list it. */
PaStreamParameters descant_portaudio_register_stream(const DescantInput *input);
void descant_portaudio_unregister_stream(void);
