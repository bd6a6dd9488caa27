/* A private sound server with a virtual input, "mic.monitor", and a separate virtual output. This process and
 * its children use no other server. $DESCANT_TEST_SERVER selects it:
 *   unset          PulseAudio
 *   pipewire       PipeWire, through ALSA's PulseAudio plug-in
 *   pipewire-alsa  PipeWire, with ALSA's PipeWire plug-in only. Debian's package of it conflicts with
 *                  PulseAudio, so it may be unpacked in the directory $DESCANT_TEST_PIPEWIRE_ALSA_ROOT. */
#pragma once

#include <glib.h>

typedef struct TestMicrophone TestMicrophone;

/* Sets environment variables, so it must run before any thread starts. test_init() calls it. */
void test_microphone_set_environment(void);

typedef enum {
    TEST_SERVER_PULSEAUDIO,
    TEST_SERVER_PIPEWIRE,
    TEST_SERVER_PIPEWIRE_ALSA,
} TestServerKind;

TestServerKind test_microphone_get_server_kind(void);
/* Whether the selected server can be tested. If not, marks the test as skipped. */
bool test_microphone_require_server(void);

/* Returns: (transfer full) */
[[nodiscard]] TestMicrophone *test_microphone_start(int rate_hz, int channel_count);
/* Kills the server, simulating a crash. */
void test_microphone_free(TestMicrophone *microphone);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestMicrophone, test_microphone_free)

/* Starts playing the WAV file @path into the input, replacing the previous playback. Does not block. */
void test_microphone_play_file(TestMicrophone *microphone, const char *path);
/* The same for @samples (element-type float). */
void test_microphone_play_samples(TestMicrophone *microphone, const GArray *samples);

/* Plays interleaved @sample_frames (element-type float) at DESCANT_RATE_HZ into the input @name, unmixed.
 * @channel_map: the input's channel positions, separated by commas. */
void test_microphone_play_channels(TestMicrophone *microphone, const char *name, const char *channel_map,
                                   const GArray *sample_frames);

/* Suspends or resumes the server process, whose socket stays open. */
void test_microphone_set_suspended(TestMicrophone *microphone, bool suspended);

/* Routes the output to the input, simulating acoustic feedback from loudspeakers. */
void test_microphone_enable_loopback(TestMicrophone *microphone);
/* The same through a sink with a latency of about 0.7 s, like a wireless loudspeaker. PulseAudio only. */
void test_microphone_enable_delayed_loopback(TestMicrophone *microphone);

/* Adds the input "@name.monitor". Returns its module index, for test_microphone_remove_input(). */
guint test_microphone_add_input(TestMicrophone *microphone, const char *name, int rate_hz, int channel_count);
/* The same at DESCANT_RATE_HZ, with the channel positions @channel_map. */
guint test_microphone_add_mapped_input(TestMicrophone *microphone, const char *name, const char *channel_map);
void test_microphone_remove_input(TestMicrophone *microphone, guint module_index);
