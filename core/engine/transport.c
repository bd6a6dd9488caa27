#include "engine/transport.h"

#include "dsp/vector.h"

constexpr size_t BLOCK_SAMPLES = DESCANT_OUTPUT_BLOCK_SAMPLES;

void descant_transport_clear(DescantTransport *transport)
{
    descant_transport_set_source(transport, nullptr);
    descant_transport_set_cue(transport, nullptr);
}

void descant_transport_set_source(DescantTransport *transport, DescantSource *source)
{
    g_return_if_fail(transport != nullptr);
    g_clear_pointer(&transport->source, descant_source_free);
    transport->source = source;
    transport->position_s = 0;
    transport->ended = false;
}

void descant_transport_set_cue(DescantTransport *transport, DescantSource *cue)
{
    g_return_if_fail(transport != nullptr);
    g_clear_pointer(&transport->cue, descant_source_free);
    transport->cue = cue;
}

void descant_transport_seek(DescantTransport *transport, double position_s)
{
    g_return_if_fail(transport != nullptr);
    transport->ended = false;
    if (transport->source && transport->source->seek && position_s != transport->position_s) {
        transport->source->seek(transport->source, position_s);
        transport->position_s = position_s;
    }
}

bool descant_transport_is_source_running(const DescantTransport *transport)
{
    g_return_val_if_fail(transport != nullptr, false);
    return transport->source && !transport->controls.paused && !transport->ended;
}

static size_t read_source(DescantTransport *transport, float *samples, double *start_position_s)
{
    const DescantSpan loop = transport->controls.loop;
    const bool is_looping = loop.end_s > loop.start_s && transport->source->seek;
    if (is_looping && transport->position_s >= loop.end_s)
        descant_transport_seek(transport, loop.start_s);

    *start_position_s = transport->position_s;
    const size_t count = transport->source->read(transport->source, samples, BLOCK_SAMPLES);
    transport->position_s += descant_samples_to_seconds(count);
    if (count < BLOCK_SAMPLES && is_looping && transport->position_s > loop.start_s)
        descant_transport_seek(transport, loop.start_s);
    else if (count < BLOCK_SAMPLES)
        transport->ended = true;
    return count;
}

size_t descant_transport_render(DescantTransport *transport, DescantOutputBlock *mix,
                                float source_samples[DESCANT_OUTPUT_BLOCK_SAMPLES])
{
    g_return_val_if_fail(transport != nullptr && mix != nullptr && source_samples != nullptr, 0);
    *mix = (DescantOutputBlock){.source_position_s = NAN};
    const size_t source_count = descant_transport_is_source_running(transport)
                                    ? read_source(transport, source_samples, &mix->source_position_s)
                                    : 0;
    if (transport->controls.audible)
        memcpy(mix->samples, source_samples, source_count * sizeof(float));
    if (transport->cue) {
        float cue_samples[BLOCK_SAMPLES];
        const size_t cue_count = transport->cue->read(transport->cue, cue_samples, BLOCK_SAMPLES);
        descant_add_scaled(mix->samples, cue_samples, 1, cue_count);
        if (cue_count < BLOCK_SAMPLES)
            descant_transport_set_cue(transport, nullptr);
    }
    for (size_t i = 0; i < BLOCK_SAMPLES; i++)
        mix->samples[i] = CLAMP(mix->samples[i], -1, 1);
    return source_count;
}
