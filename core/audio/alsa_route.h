/* Selects the ALSA plug-in devices through which PortAudio reaches a sound server.
 *
 * The plug-ins derive a surround channel map from the channel count, and the server remixes to that map. A
 * route avoids the remix, so that each channel of an interface arrives unchanged whatever its name. */
#pragma once

#include "audio/inputs.h"

constexpr int DESCANT_MAX_ALSA_ROUTES = 2;

typedef struct {
    const char *plugin;     /* the ALSA PCM name */
    char device[1024];      /* the PCM name with its arguments */
    int channel_count;      /* the number of channels to open */
    bool is_remix_disabled; /* see descant_set_remix_disabled() */
    /* For each input channel, its index among the opened channels, or -1 if it is unreachable. */
    int channel_indices[DESCANT_MAX_CHANNELS];
} DescantAlsaRoute;

/* Fills @routes in order of preference, and returns their count.
 * @input: (nullable): a sound server source, or nullptr for mono output to the default sink. */
size_t descant_list_alsa_routes(const DescantInput *input, DescantAlsaRoute routes[DESCANT_MAX_ALSA_ROUTES]);

/* Whether ALSA's configuration defines the route's plug-in. May block on the sound server. */
bool descant_alsa_route_is_available(const DescantAlsaRoute *route);

/* Sets PipeWire's stream.dont-remix property for the streams that this process starts next. The plug-ins
 * read it only from the environment, so the caller must serialize all stream starts. */
void descant_set_remix_disabled(bool disabled);
