/* Plays one seekable source, and mixes it with one cue. Independent of devices and threads. */
#pragma once

#include "analysis/analysis_frame.h"
#include "audio/source.h"
#include "audio/transfer.h"

typedef struct {
    bool paused, audible; /* these apply to the source, not to the cue */
    DescantSpan loop;     /* empty to disable looping */
} DescantTransportControls;

/* Zero-initialize. */
typedef struct {
    DescantTransportControls controls;
    DescantSource *source, *cue; /* (owned) (nullable) */
    double position_s;
    bool ended;
} DescantTransport;

void descant_transport_clear(DescantTransport *transport);

/* @source, @cue: (transfer full) (nullable) */
void descant_transport_set_source(DescantTransport *transport, DescantSource *source);
void descant_transport_set_cue(DescantTransport *transport, DescantSource *cue);
void descant_transport_seek(DescantTransport *transport, double position_s);
bool descant_transport_is_source_running(const DescantTransport *transport);

/* Renders the next block into @mix, and the source alone, even if it is not audible, into @source_samples.
 * Returns the number of samples that the source supplied. */
size_t descant_transport_render(DescantTransport *transport, DescantOutputBlock *mix,
                                float source_samples[DESCANT_OUTPUT_BLOCK_SAMPLES]);
