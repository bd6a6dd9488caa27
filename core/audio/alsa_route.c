#include "audio/alsa_route.h"

#include <alsa/asoundlib.h>
#include <pulse/channelmap.h>
#include <stdlib.h>

/* The largest ALSA channel map without AUX positions. */
constexpr int MAX_SURROUND_CHANNELS = 8;

static const char pulse_variable[] = "PULSE_PROP_stream.dont-remix", pipewire_variable[] = "PIPEWIRE_PROPS";
static const char *initial_pulse_value, *initial_pipewire_value;

/* Adding a variable reallocates the environment, which races with getenv(); replacing a value does not. So
 * the variables are added before any thread starts. */
[[gnu::constructor]] static void reserve_environment_variables(void)
{
    setenv(pulse_variable, "false", false);
    setenv(pipewire_variable, "{}", false);
    initial_pulse_value = getenv(pulse_variable);
    initial_pipewire_value = getenv(pipewire_variable);
}

void descant_set_remix_disabled(bool disabled)
{
    setenv(pulse_variable, disabled ? "true" : initial_pulse_value, true);
    setenv(pipewire_variable, disabled ? "{stream.dont-remix=true}" : initial_pipewire_value, true);
}

/* Maps the input's channels to the first @channel_count opened channels, in order.
 * @argument, @value: (nullable): the PCM argument that selects the device. */
static DescantAlsaRoute create_route(const char *plugin, const char *argument, const char *value,
                                     int channel_count)
{
    DescantAlsaRoute route = {.plugin = plugin, .channel_count = channel_count};
    g_autofree char *escaped_value = value ? g_strescape(value, nullptr) : nullptr;
    if (value)
        g_snprintf(route.device, sizeof route.device, "%s:%s=\"%s\"", plugin, argument, escaped_value);
    else
        g_strlcpy(route.device, plugin, sizeof route.device);
    for (int channel = 0; channel < DESCANT_MAX_CHANNELS; channel++)
        route.channel_indices[channel] = channel < channel_count ? channel : -1;
    return route;
}

/* Sets @route to open the smallest of the plug-ins' channel maps that contains the most positions of @input.
 * Leaves it unchanged if no map contains any. @include_aux: also tries the maps in which AUX0 to AUXn follow
 * the surround positions. */
static void match_channel_positions(const DescantInput *input, bool include_aux, DescantAlsaRoute *route)
{
    int best_match_count = 0;
    for (int map_size = input->channel_count; map_size <= DESCANT_MAX_CHANNELS; map_size++) {
        pa_channel_map map;
        if (include_aux)
            pa_channel_map_init_extend(&map, (unsigned)map_size, PA_CHANNEL_MAP_ALSA);
        else if (!pa_channel_map_init_auto(&map, (unsigned)MIN(map_size, MAX_SURROUND_CHANNELS),
                                           PA_CHANNEL_MAP_ALSA))
            continue;
        int indices[DESCANT_MAX_CHANNELS] = {}, match_count = 0;
        for (int channel = 0; channel < input->channel_count; channel++) {
            int index = map.channels - 1;
            while (index >= 0 && map.map[index] != input->channel_positions[channel])
                index--;
            indices[channel] = index;
            match_count += index >= 0;
        }
        if (match_count > best_match_count) {
            best_match_count = match_count;
            route->channel_count = map.channels;
            memcpy(route->channel_indices, indices, sizeof indices);
        }
    }
}

/* With remixing disabled, PipeWire links channels by position, or in order if no position matches. It drops
 * the AUX channels of a map that also has surround positions, so the PulseAudio plug-in opens surround maps
 * only. */
static size_t list_pipewire_routes(const DescantInput *input, DescantAlsaRoute *routes)
{
    pa_channel_map map;
    int surround_count = MIN(input->channel_count, MAX_SURROUND_CHANNELS);
    while (!pa_channel_map_init_auto(&map, (unsigned)surround_count, PA_CHANNEL_MAP_ALSA))
        surround_count++;
    /* Unlike the source name, the serial also identifies the node of a monitor source. */
    g_autofree char *serial = g_strdup_printf("%" G_GUINT64_FORMAT, input->pipewire_serial);
    const bool prefers_pulse = input->channel_count <= MAX_SURROUND_CHANNELS;
    routes[prefers_pulse ? 0 : 1] = create_route("pulse", "DEVICE", input->name, surround_count);
    routes[prefers_pulse ? 1 : 0] = create_route("pipewire", "NODE", serial, input->channel_count);
    for (size_t i = 0; i < DESCANT_MAX_ALSA_ROUTES; i++) {
        routes[i].is_remix_disabled = true;
        match_channel_positions(input, false, &routes[i]);
    }
    return DESCANT_MAX_ALSA_ROUTES;
}

size_t descant_list_alsa_routes(const DescantInput *input, DescantAlsaRoute routes[DESCANT_MAX_ALSA_ROUTES])
{
    g_return_val_if_fail(routes != nullptr && (!input || input->channel_count > 0), 0);
    if (!input) {
        routes[0] = create_route("pulse", nullptr, nullptr, 1);
        routes[1] = create_route("pipewire", nullptr, nullptr, 1);
        return 2;
    }
    if (input->pipewire_serial > 0)
        return list_pipewire_routes(input, routes);
    /* PulseAudio copies a channel only to the same position. */
    routes[0] = create_route("pulse", "DEVICE", input->name, input->channel_count);
    match_channel_positions(input, true, &routes[0]);
    return 1;
}

bool descant_alsa_route_is_available(const DescantAlsaRoute *route)
{
    g_return_val_if_fail(route != nullptr, false);
    snd_config_t *configuration, *definition;
    if (snd_config_update_ref(&configuration) < 0)
        return false;
    const bool is_defined =
        snd_config_searchv(configuration, &definition, "pcm", route->plugin, nullptr) >= 0;
    snd_config_unref(configuration);
    return is_defined;
}
