#include "audio/stream.h"

#include <pa_linux_alsa.h>
#include <pthread.h>
#include <stdatomic.h>

#include "audio/alsa_route.h"
#include "audio/portaudio_library.h"
#include "base/ring_buffer.h"
#include "base/wait.h"

constexpr int RING_BUFFER_S = 4;
/* A Bluetooth headset takes several seconds to switch to its microphone profile. */
constexpr int OPEN_TIMEOUT_US = 6000000;
constexpr int STALL_TIMEOUT_US = 2500000;
constexpr int POLL_INTERVAL_US = 4000;
/* A poll can yield a partial transfer in addition to the full ones. */
constexpr size_t MAX_QUEUED_TRANSFERS =
    RING_BUFFER_S * (DESCANT_TRANSFERS_PER_S + G_USEC_PER_SEC / POLL_INTERVAL_US);
/* The server buffers the input, so a low latency cannot cause overruns. */
constexpr double server_input_latency_s = 0.02;
constexpr double output_buffer_s = 0.05;

struct DescantStream {
    bool is_input;
    int rate_hz, channel_count;
    PaStreamParameters parameters;
    DescantAlsaRoute routes[DESCANT_MAX_ALSA_ROUTES];
    size_t route_count; /* 0 without a sound server */

    /* Each DescantTransfer in @transfers describes the next items of @transferred_items, which are captured
     * sample frames or played DescantOutputBlocks. */
    DescantRingBuffer *transfers, *transferred_items;
    size_t item_capacity;
    DescantRingBuffer *output_queue; /* (nullable) (element-type DescantOutputBlock) */

    sem_t closed;
    _Atomic DescantStreamState state;
    _Atomic double output_latency_s;
    atomic_bool closing;
    atomic_uint block_count, overrun_count;

    /* Accessed only by the stream thread. */
    const DescantAlsaRoute *route; /* (nullable): the open route */
    DescantTransfer next_transfer; /* accumulates the losses since the last queued transfer */
    float *device_frames, *input_frames;

    /* For descant_stream_poll_state(). */
    unsigned last_block_count;
    gint64 deadline_us;
};

/* Serializes opening and closing, which modify PortAudio's global stream list, and the starting of sound
 * server streams, which reads the environment. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;

/* Never destroyed, because an abandoned stream thread may still post it. */
static sem_t transfer_semaphore;
static pthread_once_t transfer_semaphore_once = PTHREAD_ONCE_INIT;

static void init_transfer_semaphore(void)
{
    sem_init(&transfer_semaphore, false, 0);
}

void descant_streams_wait(double timeout_s)
{
    pthread_once(&transfer_semaphore_once, init_transfer_semaphore);
    descant_semaphore_wait(&transfer_semaphore, timeout_s);
}

void descant_streams_wake(void)
{
    pthread_once(&transfer_semaphore_once, init_transfer_semaphore);
    sem_post(&transfer_semaphore);
}

/* Queues @item_count @items that hold @sample_count samples per channel, or records them as a gap.
 * @end_offset_s: the time of the last sample, relative to now. */
static void enqueue_transfer(DescantStream *stream, const void *items, size_t item_count, size_t sample_count,
                             double end_offset_s)
{
    DescantTransfer *transfer = &stream->next_transfer;
    if (descant_ring_buffer_get_count(stream->transferred_items) + item_count > stream->item_capacity ||
        descant_ring_buffer_get_count(stream->transfers) == MAX_QUEUED_TRANSFERS) {
        stream->overrun_count += transfer->gap_sample_count == 0;
        transfer->gap_sample_count += sample_count;
        return;
    }
    transfer->sample_count = sample_count;
    transfer->end_time_us = g_get_monotonic_time() + llround(end_offset_s * G_USEC_PER_SEC);
    descant_ring_buffer_write(stream->transferred_items, items, item_count);
    descant_ring_buffer_write(stream->transfers, transfer, 1);
    *transfer = (DescantTransfer){};
}

/* Returns: (transfer none): @frame_count sample frames with the input's channels in the input's order. */
static const float *select_input_channels(DescantStream *stream, size_t frame_count)
{
    const DescantAlsaRoute *route = stream->route;
    if (!route)
        return stream->device_frames;
    float *destination = stream->input_frames;
    for (size_t frame = 0; frame < frame_count; frame++) {
        const float *source = stream->device_frames + frame * (size_t)route->channel_count;
        for (int channel = 0; channel < stream->channel_count; channel++)
            *destination++ =
                route->channel_indices[channel] < 0 ? 0 : source[route->channel_indices[channel]];
    }
    return stream->input_frames;
}

/* read_available() and write_available() transfer without blocking, and return the number of sample frames
 * or a negative PaError. */

static long read_available(DescantStream *stream, PaStream *handle, long max_count)
{
    /* This call too reports an overflow, after which the stream is still usable. */
    const long available_count = Pa_GetStreamReadAvailable(handle), count = MIN(available_count, max_count);
    if (count <= 0)
        return count == paInputOverflowed ? 0 : count;
    const PaError error = Pa_ReadStream(handle, stream->device_frames, (unsigned long)count);
    if (error == paInputOverflowed) {
        stream->overrun_count++;
        stream->next_transfer.is_discontinuous = true;
    } else if (error != paNoError) {
        return error;
    }
    enqueue_transfer(stream, select_input_channels(stream, (size_t)count), (size_t)count, (size_t)count,
                     (double)(count - available_count) / stream->rate_hz);
    return count;
}

static long write_available(DescantStream *stream, PaStream *handle, long count)
{
    const long available_count = Pa_GetStreamWriteAvailable(handle);
    if (available_count < count)
        return MIN(available_count, 0);
    DescantOutputBlock block = {.source_position_s = NAN};
    descant_ring_buffer_read(stream->output_queue, &block, 1);
    const PaError error = Pa_WriteStream(handle, block.samples, (unsigned long)count);
    if (error == paOutputUnderflowed)
        stream->next_transfer.is_discontinuous = true;
    else if (error != paNoError)
        return error;
    enqueue_transfer(stream, &block, 1, (size_t)count,
                     stream->output_latency_s + (double)(count - available_count) / stream->rate_hz);
    return count;
}

static void run_transfer_loop(DescantStream *stream, PaStream *handle)
{
    const long max_count = stream->rate_hz / DESCANT_TRANSFERS_PER_S;
    g_autofree float *device_frames = stream->device_frames =
        g_new(float, (size_t)max_count *DESCANT_MAX_CHANNELS);
    g_autofree float *input_frames = stream->input_frames =
        g_new(float, (size_t)(max_count * stream->channel_count));
    long transferred_count = 0;
    while (!stream->closing && transferred_count >= 0) {
        transferred_count = (stream->is_input ? read_available : write_available)(stream, handle, max_count);
        if (transferred_count > 0) {
            stream->block_count++;
            descant_streams_wake();
        }
        if (transferred_count < max_count)
            g_usleep(POLL_INTERVAL_US);
    }
    if (transferred_count < 0)
        g_info("audio stream failed: %s", Pa_GetErrorText((PaError)transferred_count));
}

static void close_handle(PaStream *handle)
{
    Pa_AbortStream(handle);
    pthread_mutex_lock(&list_lock);
    Pa_CloseStream(handle);
    pthread_mutex_unlock(&list_lock);
}

/* @route: (nullable): overrides the device in the stream's parameters. Returns: (transfer full) (nullable) */
static PaStream *start_handle(DescantStream *stream, const DescantAlsaRoute *route)
{
    PaStreamParameters parameters = stream->parameters;
    PaAlsaStreamInfo alsa_info;
    if (route) {
        PaAlsa_InitializeStreamInfo(&alsa_info);
        alsa_info.deviceString = route->device;
        parameters.device = paUseHostApiSpecificDeviceSpecification;
        parameters.hostApiSpecificStreamInfo = &alsa_info;
        parameters.channelCount = route->channel_count;
    }
    const bool is_remix_disabled = route && route->is_remix_disabled;
    PaStream *handle = nullptr;
    pthread_mutex_lock(&list_lock);
    if (is_remix_disabled)
        descant_set_remix_disabled(true);
    PaError error = paDeviceUnavailable;
    if (!stream->closing && parameters.device != paNoDevice)
        error = Pa_OpenStream(&handle, stream->is_input ? &parameters : nullptr,
                              stream->is_input ? nullptr : &parameters, stream->rate_hz,
                              (unsigned long)stream->rate_hz / DESCANT_TRANSFERS_PER_S, paNoFlag, nullptr,
                              nullptr);
    const bool is_open = error == paNoError;
    if (is_open && route)
        error = Pa_StartStream(handle);
    if (is_remix_disabled)
        descant_set_remix_disabled(false);
    pthread_mutex_unlock(&list_lock);
    /* Starting a sound card can block indefinitely, which must not affect the other streams. */
    if (is_open && !route)
        error = Pa_StartStream(handle);

    g_debug("starting %s on %s with %d channels: %s", stream->is_input ? "input" : "output",
            route ? route->device : "a sound card", parameters.channelCount, Pa_GetErrorText(error));
    if (is_open && error != paNoError)
        close_handle(handle);
    stream->route = route;
    return error == paNoError ? handle : nullptr;
}

static void *run_stream_thread(void *data)
{
    DescantStream *stream = data;
    PaStream *handle = stream->route_count == 0 ? start_handle(stream, nullptr) : nullptr;
    for (size_t i = 0; !handle && i < stream->route_count; i++)
        if (descant_alsa_route_is_available(&stream->routes[i]))
            handle = start_handle(stream, &stream->routes[i]);
    if (handle) {
        stream->output_latency_s = Pa_GetStreamInfo(handle)->outputLatency;
        stream->state = DESCANT_STREAM_RUNNING;
        run_transfer_loop(stream, handle);
    }
    stream->state = DESCANT_STREAM_FAILED;
    g_clear_pointer(&handle, close_handle);

    while (sem_wait(&stream->closed) != 0)
        continue;
    descant_ring_buffer_free(stream->transfers);
    descant_ring_buffer_free(stream->transferred_items);
    g_clear_pointer(&stream->output_queue, descant_ring_buffer_free);
    g_free(stream);
    descant_portaudio_unregister_stream();
    return nullptr;
}

/* @input: (nullable): nullptr for the default output. */
static DescantStream *open_stream(const DescantInput *input, bool use_server)
{
    DescantStream *stream = g_new0(DescantStream, 1);
    stream->is_input = input != nullptr;
    stream->rate_hz = input ? input->rate_hz : DESCANT_RATE_HZ;
    stream->parameters = descant_portaudio_register_stream(input);
    stream->channel_count = stream->parameters.channelCount;
    if (!input || use_server)
        stream->parameters.suggestedLatency = input ? server_input_latency_s : output_buffer_s;
    stream->route_count = use_server ? descant_list_alsa_routes(input, stream->routes) : 0;

    stream->item_capacity = RING_BUFFER_S * (size_t)(input ? input->rate_hz : DESCANT_TRANSFERS_PER_S);
    stream->transferred_items = descant_ring_buffer_new(input ? sizeof(float) * (size_t)input->channel_count
                                                              : sizeof(DescantOutputBlock),
                                                        stream->item_capacity);
    stream->transfers = descant_ring_buffer_new(sizeof(DescantTransfer), MAX_QUEUED_TRANSFERS);
    if (!input)
        stream->output_queue = descant_ring_buffer_new(sizeof(DescantOutputBlock), DESCANT_TRANSFERS_PER_S);
    stream->next_transfer.is_discontinuous = true;
    stream->deadline_us = g_get_monotonic_time() + OPEN_TIMEOUT_US;
    sem_init(&stream->closed, false, 0);

    pthread_t thread;
    if (pthread_create(&thread, nullptr, run_stream_thread, stream) != 0)
        g_error("pthread_create() failed for the audio stream thread");
    pthread_setname_np(thread, input ? "descant-capture" : "descant-output");
    pthread_detach(thread);
    return stream;
}

DescantStream *descant_stream_open_input(const DescantInput *input, bool use_server)
{
    g_return_val_if_fail(input != nullptr, nullptr);
    return open_stream(input, use_server);
}

DescantStream *descant_stream_open_output(bool use_server)
{
    return open_stream(nullptr, use_server);
}

void descant_stream_close(DescantStream *stream)
{
    g_return_if_fail(stream != nullptr);
    stream->closing = true;
    sem_post(&stream->closed);
}

DescantStreamState descant_stream_poll_state(DescantStream *stream)
{
    g_return_val_if_fail(stream != nullptr, 0);
    const gint64 now_us = g_get_monotonic_time();
    if (stream->block_count != stream->last_block_count) {
        stream->last_block_count = stream->block_count;
        stream->deadline_us = now_us + STALL_TIMEOUT_US;
    }
    return now_us < stream->deadline_us ? stream->state : DESCANT_STREAM_FAILED;
}

bool descant_stream_read_input(DescantStream *stream, DescantTransfer *transfer, float *sample_frames)
{
    g_return_val_if_fail(stream != nullptr && stream->is_input, false);
    return descant_ring_buffer_read(stream->transfers, transfer, 1) &&
           descant_ring_buffer_read(stream->transferred_items, sample_frames, transfer->sample_count);
}

void descant_stream_write_output(DescantStream *stream, const DescantOutputBlock *block)
{
    g_return_if_fail(stream != nullptr && !stream->is_input);
    descant_ring_buffer_write(stream->output_queue, block, 1);
}

bool descant_stream_read_played(DescantStream *stream, DescantTransfer *transfer, DescantOutputBlock *block)
{
    g_return_val_if_fail(stream != nullptr && !stream->is_input, false);
    return descant_ring_buffer_read(stream->transfers, transfer, 1) &&
           descant_ring_buffer_read(stream->transferred_items, block, 1);
}

size_t descant_stream_get_queued_sample_count(const DescantStream *stream)
{
    g_return_val_if_fail(stream != nullptr && !stream->is_input, 0);
    return descant_ring_buffer_get_count(stream->output_queue) * DESCANT_OUTPUT_BLOCK_SAMPLES;
}

guint descant_stream_get_overrun_count(const DescantStream *stream)
{
    g_return_val_if_fail(stream != nullptr, 0);
    return stream->overrun_count;
}

double descant_stream_get_output_latency_s(const DescantStream *stream)
{
    g_return_val_if_fail(stream != nullptr, 0);
    return stream->output_latency_s;
}
