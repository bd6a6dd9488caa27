#include "audio/devices.h"

#include <pthread.h>

#include "audio/format_converter.h"
#include "audio/portaudio_library.h"
#include "audio/sound_server.h"
#include "audio/stream.h"
#include "base/wait.h"
#include "dsp/units.h"

constexpr int RETRY_INTERVAL_US = 500000;
constexpr int CARD_SCAN_INTERVAL_US = 1500000;
constexpr double poll_interval_s = 0.2;
constexpr double opening_poll_interval_s = 0.005;
constexpr double shutdown_timeout_s = 2;

typedef struct {
    char name[256]; /* empty for the default input */
    int channel;
    bool is_required;
} InputRequest;

typedef struct {
    bool quit, output_enabled;
    InputRequest inputs[DESCANT_MAX_INPUT_DEVICES];
    size_t input_count;
} Request;

/* Only the device thread modifies a slot; it holds the lock to modify @stream and @converter. */
typedef struct {
    DescantStream *stream; /* (nullable) */
    DescantFormatConverter *converter;
    char *name;
    int channel, rate_hz, channel_count;
    gint64 next_open_us;
} InputSlot;

/* Accessed only by the device thread. */
typedef struct {
    DescantSoundServer *server;
    bool server_exists; /* a server has accepted a connection, even if it is unavailable now */
    bool has_portaudio, is_latency_measured;
    gint64 next_connect_us, next_scan_us, next_output_us;
} DeviceThreadState;

struct DescantDevices {
    pthread_t thread;
    sem_t request_changed;
    DeviceThreadState thread_state;

    /* Protects the fields below. Never held across a device call. */
    pthread_mutex_t lock;
    Request request;
    DescantDeviceStatus status;
    GPtrArray *inputs;
    InputSlot slots[DESCANT_MAX_INPUT_DEVICES];
    DescantStream *playback;
    double server_latency_s;
    float sample_frames[DESCANT_MAX_RATE_HZ / DESCANT_TRANSFERS_PER_S * DESCANT_MAX_CHANNELS];
};

/* Returns whether the time @next_us has been reached, and if so reschedules it @interval_us from now. */
static bool is_due(gint64 *next_us, gint64 interval_us)
{
    const gint64 now_us = g_get_monotonic_time();
    if (now_us < *next_us)
        return false;
    *next_us = now_us + interval_us;
    return true;
}

static void connect_to_server(DeviceThreadState *thread_state)
{
    bool timed_out;
    thread_state->server = descant_sound_server_connect(&timed_out);
    thread_state->server_exists |= thread_state->server || timed_out;
    if (thread_state->server || timed_out)
        g_info("sound server connection %s", timed_out ? "timed out" : "established");
    /* PortAudio's initialization opens the ALSA plug-ins, which block on an unresponsive server. */
    if (!timed_out && !thread_state->has_portaudio) {
        descant_portaudio_acquire();
        thread_state->has_portaudio = true;
    }
}

/* Returns: (transfer full) (nullable): the inputs, if they may have changed. */
static GPtrArray *poll_inputs(DescantDevices *devices)
{
    DeviceThreadState *thread_state = &devices->thread_state;
    if (!thread_state->server && is_due(&thread_state->next_connect_us, RETRY_INTERVAL_US))
        connect_to_server(thread_state);
    if (thread_state->server) {
        if (!descant_sound_server_has_changes(thread_state->server))
            return nullptr;
        thread_state->is_latency_measured = false; /* the default sink may have changed */
        GPtrArray *inputs = descant_sound_server_list_inputs(thread_state->server);
        if (inputs)
            return inputs;
        g_info("sound server connection lost");
        g_clear_pointer(&thread_state->server, descant_sound_server_free);
        return descant_inputs_new();
    }
    /* Opening a sound card while the server restarts would prevent the server from acquiring it. */
    if (thread_state->server_exists || devices->slots[0].stream || devices->playback ||
        !is_due(&thread_state->next_scan_us, CARD_SCAN_INTERVAL_US))
        return nullptr;
    descant_portaudio_restart();
    return descant_portaudio_list_inputs();
}

static void update_inputs(DescantDevices *devices)
{
    GPtrArray *inputs = poll_inputs(devices);
    if (!inputs)
        return;
    pthread_mutex_lock(&devices->lock);
    devices->status.inputs_serial += inputs->len > 0 || devices->inputs->len > 0;
    g_ptr_array_unref(devices->inputs);
    devices->inputs = inputs;
    pthread_mutex_unlock(&devices->lock);
}

static DescantStreamState poll_stream_state(DescantStream *stream)
{
    return stream ? descant_stream_poll_state(stream) : DESCANT_STREAM_FAILED;
}

/* @has_failed: the previous stream failed, so @stream_state describes a retry. */
static DescantDeviceState compute_next_state(DescantDeviceState state, DescantStreamState stream_state,
                                             bool has_failed)
{
    if (stream_state == DESCANT_STREAM_RUNNING)
        return DESCANT_DEVICE_OPEN;
    if (stream_state == DESCANT_STREAM_OPENING && !has_failed)
        return state == DESCANT_DEVICE_OPEN ? DESCANT_DEVICE_OPENING : state;
    return state == DESCANT_DEVICE_OPEN || state == DESCANT_DEVICE_LOST ? DESCANT_DEVICE_LOST
                                                                        : DESCANT_DEVICE_MISSING;
}

static void close_stream(DescantDevices *devices, DescantStream **stream)
{
    pthread_mutex_lock(&devices->lock);
    DescantStream *closed_stream = g_steal_pointer(stream);
    if (stream == &devices->slots[0].stream)
        devices->status.overrun_count += descant_stream_get_overrun_count(closed_stream);
    pthread_mutex_unlock(&devices->lock);
    descant_stream_close(closed_stream);
}

static void open_input(DescantDevices *devices, InputSlot *slot, const DescantInput *input, int channel)
{
    g_info("opening input %s: %d Hz, %d channels", input->name, input->rate_hz, input->channel_count);
    const InputSlot previous = *slot,
                    opened = {
                        .stream = descant_stream_open_input(input, devices->thread_state.server),
                        .converter = descant_format_converter_new_multichannel(
                            (DescantAudioFormat){AV_SAMPLE_FMT_FLT, input->rate_hz, input->channel_count},
                            channel, nullptr),
                        .name = g_strdup(input->name),
                        .channel = channel,
                        .rate_hz = input->rate_hz,
                        .channel_count = input->channel_count,
                        .next_open_us = slot->next_open_us,
                    };
    g_autofree char *label = g_utf8_make_valid(
        input->label, (gssize)strnlen(input->label, sizeof devices->status.input_label - 4));

    pthread_mutex_lock(&devices->lock);
    *slot = opened;
    if (slot == devices->slots) {
        devices->status.input_rate_hz = input->rate_hz;
        devices->status.input_channel_count = input->channel_count;
        g_strlcpy(devices->status.input_label, label, sizeof devices->status.input_label);
    }
    pthread_mutex_unlock(&devices->lock);
    if (previous.converter)
        descant_format_converter_free(previous.converter);
    g_free(previous.name);
}

static void update_input_stream(DescantDevices *devices, const Request *request, size_t index)
{
    InputSlot *slot = &devices->slots[index];
    const InputRequest *input_request = &request->inputs[index];
    const DescantInput *input =
        index < request->input_count ? descant_inputs_select(devices->inputs, input_request->name) : nullptr;
    const bool is_fallback = input && *input_request->name && !g_str_equal(input->name, input_request->name);
    if (is_fallback && (input_request->is_required || index > 0))
        input = nullptr;
    /* The requested channel index is valid only for the requested device. */
    const int channel = is_fallback ? DESCANT_ANY_CHANNEL : input_request->channel;

    const bool has_changed =
        slot->stream && (!input || !g_str_equal(input->name, slot->name) || channel != slot->channel ||
                         input->channel_count != slot->channel_count);
    const bool has_failed =
        slot->stream && !has_changed && poll_stream_state(slot->stream) == DESCANT_STREAM_FAILED;
    if (has_changed || has_failed) {
        g_info("closing input %s: %s", slot->name, has_failed ? "stream failed" : "selection changed");
        close_stream(devices, &slot->stream);
    }
    if (has_changed)
        slot->next_open_us = 0;
    if (input && !slot->stream && is_due(&slot->next_open_us, RETRY_INTERVAL_US))
        open_input(devices, slot, input, channel);
    /* Until a server first responds, it is not known whether the input is missing. */
    if (index > 0 || !devices->thread_state.has_portaudio)
        return;

    pthread_mutex_lock(&devices->lock);
    devices->status.input_is_fallback = input && is_fallback;
    if (devices->request.input_count > 0 && request->input_count > 0)
        devices->status.input =
            compute_next_state(devices->status.input, poll_stream_state(slot->stream), has_failed);
    pthread_mutex_unlock(&devices->lock);
}

static void update_output_stream(DescantDevices *devices, const Request *request)
{
    DeviceThreadState *thread_state = &devices->thread_state;
    const bool should_open =
        request->output_enabled && (thread_state->server || !thread_state->server_exists);
    const bool has_failed =
        devices->playback && poll_stream_state(devices->playback) == DESCANT_STREAM_FAILED;
    if (devices->playback && (!should_open || has_failed)) {
        g_info("closing output: %s", has_failed ? "stream failed" : "not needed");
        close_stream(devices, &devices->playback);
    }
    DescantStream *playback = devices->playback;
    if (should_open && !playback && is_due(&thread_state->next_output_us, RETRY_INTERVAL_US)) {
        playback = descant_stream_open_output(thread_state->server);
        thread_state->is_latency_measured = false;
    }

    pthread_mutex_lock(&devices->lock);
    devices->playback = playback;
    if (devices->request.output_enabled && request->output_enabled)
        devices->status.output =
            compute_next_state(devices->status.output, poll_stream_state(playback), has_failed);
    pthread_mutex_unlock(&devices->lock);
}

/* A sink's latency depends on its streams, so it is measured while the output is running. */
static void update_server_latency(DescantDevices *devices)
{
    DeviceThreadState *thread_state = &devices->thread_state;
    if (!thread_state->server || thread_state->is_latency_measured ||
        poll_stream_state(devices->playback) != DESCANT_STREAM_RUNNING)
        return;
    thread_state->is_latency_measured = true;
    const double latency_s = descant_sound_server_measure_output_latency_s(thread_state->server);
    g_debug("sound server output latency: %.3f s", latency_s);
    pthread_mutex_lock(&devices->lock);
    devices->server_latency_s = isnan(latency_s) ? devices->server_latency_s : latency_s;
    pthread_mutex_unlock(&devices->lock);
}

static void *run_device_thread(void *data)
{
    DescantDevices *devices = data;
    for (;;) {
        pthread_mutex_lock(&devices->lock);
        const Request request = devices->request;
        pthread_mutex_unlock(&devices->lock);

        if (!request.quit)
            update_inputs(devices);
        bool is_opening = false;
        for (size_t i = 0; i < DESCANT_MAX_INPUT_DEVICES; i++) {
            update_input_stream(devices, &request, i);
            is_opening |= poll_stream_state(devices->slots[i].stream) == DESCANT_STREAM_OPENING;
        }
        update_output_stream(devices, &request);
        if (request.quit)
            break;
        is_opening |= poll_stream_state(devices->playback) == DESCANT_STREAM_OPENING;
        update_server_latency(devices);
        descant_semaphore_wait(&devices->request_changed,
                               is_opening ? opening_poll_interval_s : poll_interval_s);
    }
    g_clear_pointer(&devices->thread_state.server, descant_sound_server_free);
    if (devices->thread_state.has_portaudio)
        descant_portaudio_release();
    return nullptr;
}

DescantDevices *descant_devices_new(void)
{
    DescantDevices *devices = g_new0(DescantDevices, 1);
    devices->inputs = descant_inputs_new();
    pthread_mutex_init(&devices->lock, nullptr);
    sem_init(&devices->request_changed, false, 0);
    if (pthread_create(&devices->thread, nullptr, run_device_thread, devices) != 0)
        g_error("cannot start the device thread");
    return devices;
}

void descant_devices_free(DescantDevices *devices)
{
    pthread_mutex_lock(&devices->lock);
    devices->request = (Request){.quit = true};
    pthread_mutex_unlock(&devices->lock);
    sem_post(&devices->request_changed);

    const struct timespec deadline = descant_compute_deadline(CLOCK_REALTIME, shutdown_timeout_s);
    if (pthread_timedjoin_np(devices->thread, nullptr, &deadline) != 0) {
        pthread_detach(devices->thread); /* the thread may still access @devices, so it is not freed */
        return;
    }
    for (size_t i = 0; i < DESCANT_MAX_INPUT_DEVICES; i++) {
        g_clear_pointer(&devices->slots[i].converter, descant_format_converter_free);
        g_free(devices->slots[i].name);
    }
    g_ptr_array_unref(devices->inputs);
    g_free(devices);
}

void descant_devices_request_inputs(DescantDevices *devices, const DescantInputRequest *requests,
                                    size_t request_count)
{
    g_return_if_fail(devices != nullptr && request_count <= DESCANT_MAX_INPUT_DEVICES);
    pthread_mutex_lock(&devices->lock);
    for (size_t i = 0; i < request_count; i++) {
        InputRequest *request = &devices->request.inputs[i];
        *request = (InputRequest){.channel = requests[i].channel, .is_required = requests[i].is_required};
        g_strlcpy(request->name, requests[i].name ? requests[i].name : "", sizeof request->name);
    }
    if (request_count == 0 || devices->request.input_count == 0)
        devices->status.input = request_count > 0 ? DESCANT_DEVICE_OPENING : DESCANT_DEVICE_CLOSED;
    devices->request.input_count = request_count;
    pthread_mutex_unlock(&devices->lock);
    sem_post(&devices->request_changed);
}

void descant_devices_request_output(DescantDevices *devices, bool enabled)
{
    g_return_if_fail(devices != nullptr);
    pthread_mutex_lock(&devices->lock);
    if (devices->request.output_enabled != enabled) {
        devices->request.output_enabled = enabled;
        devices->status.output = enabled ? DESCANT_DEVICE_OPENING : DESCANT_DEVICE_CLOSED;
        sem_post(&devices->request_changed);
    }
    pthread_mutex_unlock(&devices->lock);
}

DescantDeviceStatus descant_devices_get_status(DescantDevices *devices)
{
    g_return_val_if_fail(devices != nullptr, (DescantDeviceStatus){});
    pthread_mutex_lock(&devices->lock);
    DescantDeviceStatus status = devices->status;
    if (devices->slots[0].stream)
        status.overrun_count += descant_stream_get_overrun_count(devices->slots[0].stream);
    if (devices->playback) {
        status.output_queued_samples = descant_stream_get_queued_sample_count(devices->playback);
        status.output_latency_s =
            descant_stream_get_output_latency_s(devices->playback) + devices->server_latency_s;
    } else if (status.output == DESCANT_DEVICE_OPEN) {
        status.output = DESCANT_DEVICE_LOST; /* the stream is being closed */
    }
    pthread_mutex_unlock(&devices->lock);
    return status;
}

GPtrArray *descant_devices_dup_inputs(DescantDevices *devices)
{
    g_return_val_if_fail(devices != nullptr, nullptr);
    pthread_mutex_lock(&devices->lock);
    GPtrArray *inputs = descant_inputs_new();
    for (guint i = 0; i < devices->inputs->len; i++)
        descant_inputs_add(inputs, *(const DescantInput *)devices->inputs->pdata[i]);
    pthread_mutex_unlock(&devices->lock);
    return inputs;
}

/* Converts the sample frames that @block's transfer describes, and rescales the transfer to match. */
static void convert_input(const InputSlot *slot, const float *sample_frames, DescantInputBlock *block)
{
    DescantTransfer *transfer = &block->transfer;
    const uint8_t *plane = (const uint8_t *)sample_frames;
    size_t count;
    const float *mono =
        descant_format_converter_process(slot->converter, &plane, transfer->sample_count, &count);
    transfer->sample_count = MIN(count, (size_t)DESCANT_MAX_INPUT_BLOCK_SAMPLES);
    transfer->gap_sample_count =
        descant_seconds_to_samples((double)transfer->gap_sample_count / slot->rate_hz);
    block->channel_count = slot->channel_count;
    memcpy(block->mono, mono, transfer->sample_count * sizeof(float));
    const float *const *channels = descant_format_converter_get_channels(slot->converter);
    for (int channel = 0; channel < slot->channel_count; channel++)
        memcpy(block->channels[channel], channels[channel], transfer->sample_count * sizeof(float));
}

bool descant_devices_read_input(DescantDevices *devices, size_t input_index, DescantInputBlock *block)
{
    g_return_val_if_fail(devices != nullptr && input_index < DESCANT_MAX_INPUT_DEVICES && block != nullptr,
                         false);
    pthread_mutex_lock(&devices->lock);
    const InputSlot *slot = &devices->slots[input_index];
    const bool has_block =
        slot->stream && descant_stream_read_input(slot->stream, &block->transfer, devices->sample_frames);
    if (has_block)
        convert_input(slot, devices->sample_frames, block);
    pthread_mutex_unlock(&devices->lock);
    return has_block;
}

void descant_devices_write_output(DescantDevices *devices, const DescantOutputBlock *block)
{
    g_return_if_fail(devices != nullptr && block != nullptr);
    pthread_mutex_lock(&devices->lock);
    if (devices->playback)
        descant_stream_write_output(devices->playback, block);
    pthread_mutex_unlock(&devices->lock);
}

bool descant_devices_read_played(DescantDevices *devices, DescantTransfer *transfer,
                                 DescantOutputBlock *block)
{
    g_return_val_if_fail(devices != nullptr && transfer != nullptr && block != nullptr, false);
    pthread_mutex_lock(&devices->lock);
    const bool has_block =
        devices->playback && descant_stream_read_played(devices->playback, transfer, block);
    if (has_block)
        transfer->end_time_us += llround(devices->server_latency_s * G_USEC_PER_SEC);
    pthread_mutex_unlock(&devices->lock);
    return has_block;
}
