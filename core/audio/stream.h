/* PortAudio streams. Each has a dedicated thread that only copies between the device and a ring buffer.
 * One thread makes all calls on a stream, and no call blocks on it; a blocked stream thread is abandoned.
 *
 * The threads poll for available samples instead of using PortAudio's callbacks: if a device or the sound
 * server disappears while PortAudio 19.6 is waiting for it, its callback thread can enter a busy loop that
 * floods stderr and cannot be canceled. */
#pragma once

#include "audio/inputs.h"
#include "audio/transfer.h"

typedef struct DescantStream DescantStream;

/* If @use_server, @input names a sound server source. Returns: (transfer full) */
[[nodiscard]] DescantStream *descant_stream_open_input(const DescantInput *input, bool use_server);
/* Mono at DESCANT_RATE_HZ, to the default output. Returns: (transfer full) */
[[nodiscard]] DescantStream *descant_stream_open_output(bool use_server);
void descant_stream_close(DescantStream *stream);

typedef enum {
    DESCANT_STREAM_OPENING,
    DESCANT_STREAM_RUNNING,
    DESCANT_STREAM_FAILED,
} DescantStreamState;

/* Call periodically: a stream whose device was removed may stall without reporting an error. */
DescantStreamState descant_stream_poll_state(DescantStream *stream);

/* The functions below may be called from one other thread. */

/* Dequeues the oldest transfer of an input stream, at the device's rate. @sample_frames receives at most
 * 1 / DESCANT_TRANSFERS_PER_S s of interleaved samples. Returns false if none is queued. */
bool descant_stream_read_input(DescantStream *stream, DescantTransfer *transfer, float *sample_frames);
void descant_stream_write_output(DescantStream *stream, const DescantOutputBlock *block);
/* Dequeues the oldest block that an output stream has passed to its device, including the silence that it
 * inserted. Returns false if none is queued. */
bool descant_stream_read_played(DescantStream *stream, DescantTransfer *transfer, DescantOutputBlock *block);

/* The functions below may be called from any thread. */

/* The number of output samples that have not been passed to the device. */
size_t descant_stream_get_queued_sample_count(const DescantStream *stream);
guint descant_stream_get_overrun_count(const DescantStream *stream);
/* The duration of PortAudio's buffer, which excludes the sound server's latency. */
double descant_stream_get_output_latency_s(const DescantStream *stream);

/* Blocks until any stream transfers samples, descant_streams_wake() is called, or @timeout_s elapses. */
void descant_streams_wait(double timeout_s);
void descant_streams_wake(void);
