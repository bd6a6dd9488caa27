#include "audio/portaudio_library.h"

#include <alsa/asoundlib.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

constexpr int SHUTDOWN_POLL_INTERVAL_US = 4000;
constexpr int MAX_SHUTDOWN_POLLS = 250;

/* Excludes other PortAudio users during a restart. Stream threads never take it, because they can block
 * indefinitely. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;
static guint reference_count;
static atomic_uint stream_count;

static void ignore_jack_error([[maybe_unused]] const char *message)
{
}

static void ignore_alsa_error([[maybe_unused]] const char *file, [[maybe_unused]] int line,
                              [[maybe_unused]] const char *function, [[maybe_unused]] int code,
                              [[maybe_unused]] const char *format, ...)
{
}

static void reinitialize_portaudio(void)
{
    if (stream_count > 0)
        return;
    snd_lib_error_set_handler(ignore_alsa_error);
    /* The symbol exists only if PortAudio was built with JACK. */
    void (*set_jack_handler)(void (*)(const char *)) = dlsym(RTLD_DEFAULT, "jack_set_error_function");
    if (set_jack_handler)
        set_jack_handler(ignore_jack_error);
    Pa_Terminate();
    const PaError error = Pa_Initialize();
    if (error != paNoError)
        g_info("Pa_Initialize() failed: %s", Pa_GetErrorText(error));
}

void descant_portaudio_acquire(void)
{
    pthread_mutex_lock(&library_lock);
    if (reference_count++ == 0)
        reinitialize_portaudio();
    pthread_mutex_unlock(&library_lock);
}

void descant_portaudio_release(void)
{
    pthread_mutex_lock(&library_lock);
    if (--reference_count == 0) {
        for (int poll_count = 0; stream_count > 0 && poll_count < MAX_SHUTDOWN_POLLS; poll_count++)
            g_usleep(SHUTDOWN_POLL_INTERVAL_US);
        if (stream_count == 0)
            Pa_Terminate();
    }
    pthread_mutex_unlock(&library_lock);
}

void descant_portaudio_restart(void)
{
    pthread_mutex_lock(&library_lock);
    reinitialize_portaudio();
    pthread_mutex_unlock(&library_lock);
}

GPtrArray *descant_portaudio_list_inputs(void)
{
    pthread_mutex_lock(&library_lock);
    GPtrArray *inputs = descant_inputs_new();
    for (PaDeviceIndex i = 0; i < Pa_GetDeviceCount(); i++) {
        const PaDeviceInfo *info = Pa_GetDeviceInfo(i);
        /* ALSA's conversion plug-ins report an arbitrarily large channel count. PortAudio appends the ALSA
         * name to the name of a sound card. */
        const bool is_plugin = info->maxInputChannels >= DESCANT_MAX_CHANNELS && !strstr(info->name, "(hw:");
        const int channel_count = is_plugin ? 2 : info->maxInputChannels;
        if (channel_count > 0)
            descant_inputs_add(inputs, (DescantInput){.name = (char *)info->name,
                                                      .rate_hz = (int)info->defaultSampleRate,
                                                      .channel_count = channel_count,
                                                      .is_default = i == Pa_GetDefaultInputDevice()});
    }
    pthread_mutex_unlock(&library_lock);
    return inputs;
}

PaStreamParameters descant_portaudio_register_stream(const DescantInput *input)
{
    pthread_mutex_lock(&library_lock);
    stream_count++;
    PaStreamParameters parameters = {.device = input ? paNoDevice : Pa_GetDefaultOutputDevice(),
                                     .channelCount = input ? input->channel_count : 1,
                                     .sampleFormat = paFloat32};
    for (PaDeviceIndex i = 0; input && i < Pa_GetDeviceCount(); i++) {
        if (g_str_equal(Pa_GetDeviceInfo(i)->name, input->name)) {
            parameters.device = i;
            parameters.suggestedLatency = Pa_GetDeviceInfo(i)->defaultHighInputLatency;
        }
    }
    pthread_mutex_unlock(&library_lock);
    return parameters;
}

void descant_portaudio_unregister_stream(void)
{
    stream_count--;
}
