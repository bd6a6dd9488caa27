#include "audio/inputs.h"

#include "audio/format_converter.h"
#include "audio/portaudio_library.h"
#include "audio/sound_server.h"

static void input_free(void *data)
{
    DescantInput *input = data;
    g_free(input->name);
    g_free(input->label);
    g_free(input);
}

GPtrArray *descant_inputs_new(void)
{
    return g_ptr_array_new_with_free_func(input_free);
}

void descant_inputs_add(GPtrArray *inputs, DescantInput input)
{
    input.name = g_strdup(input.name);
    input.label = g_utf8_make_valid(input.label ? input.label : input.name, -1);
    input.rate_hz = CLAMP(input.rate_hz, DESCANT_MIN_RATE_HZ, DESCANT_MAX_RATE_HZ);
    input.channel_count = MIN(input.channel_count, DESCANT_MAX_CHANNELS);
    g_ptr_array_add(inputs, g_memdup2(&input, sizeof input));
}

const DescantInput *descant_inputs_select(const GPtrArray *inputs, const char *name)
{
    g_return_val_if_fail(inputs != nullptr, nullptr);
    const DescantInput *fallback = nullptr;
    for (guint i = 0; i < inputs->len; i++) {
        const DescantInput *input = inputs->pdata[i];
        if (g_strcmp0(input->name, name) == 0)
            return input;
        if (!fallback || input->is_default)
            fallback = input;
    }
    return fallback;
}

GPtrArray *descant_list_inputs(void)
{
    bool timed_out;
    g_autoptr(DescantSoundServer) server = descant_sound_server_connect(&timed_out);
    if (server || timed_out)
        return server ? descant_sound_server_list_inputs(server) : nullptr;
    descant_portaudio_acquire();
    GPtrArray *inputs = descant_portaudio_list_inputs();
    descant_portaudio_release();
    return inputs;
}
