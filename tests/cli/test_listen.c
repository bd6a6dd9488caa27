/* Tests `listen` and `devices` while the input or the sound server is unavailable. */
#include <gio/gio.h>

#include "tests/support/microphone.h"
#include "tests/support/support.h"

constexpr int RECONNECT_TIMEOUT_US = 10 * G_USEC_PER_SEC;

typedef struct {
    GSubprocess *process;
    GDataInputStream *output; /* stdout and stderr */
} Listener;

static void clear_listener(Listener *listener)
{
    g_subprocess_send_signal(listener->process, SIGTERM);
    g_object_unref(listener->output);
    g_object_unref(listener->process);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listener, clear_listener)

/* timeout(1) turns a hang into a test failure. */
static Listener start_listener(const char *input_name)
{
    GSubprocess *process =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE, nullptr, "timeout",
                         "60", g_getenv("DESCANT_CLI"), "listen", "--json", "--input", input_name, nullptr);
    return (Listener){process, g_data_input_stream_new(g_subprocess_get_stdout_pipe(process))};
}

static void wait_for_line(const Listener *listener, const char *expected_text)
{
    for (;;) {
        g_autofree char *line = g_data_input_stream_read_line(listener->output, nullptr, nullptr, nullptr);
        if (!line)
            g_error("listen exited without printing \"%s\"", expected_text);
        if (strstr(line, expected_text))
            return;
    }
}

static void assert_listener_fails(const Listener *listener, const char *expected_text)
{
    wait_for_line(listener, expected_text);
    g_assert_true(g_subprocess_wait(listener->process, nullptr, nullptr));
    g_assert_cmpint(g_subprocess_get_exit_status(listener->process), ==, 1);
}

/* The default input stays available, and must not be used. */
static void test_waits_for_unplugged_input(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    guint module_index = test_microphone_add_input(microphone, "headset", 48000, 1);
    g_auto(Listener) listener = start_listener("headset.monitor");
    wait_for_line(&listener, "\"time\"");
    test_microphone_remove_input(microphone, module_index);
    wait_for_line(&listener, "waiting for it");
    module_index = test_microphone_add_input(microphone, "headset", 16000, 2);
    wait_for_line(&listener, "s of sound was lost");
    wait_for_line(&listener, "\"time\"");

    const gint64 unplug_time_us = g_get_monotonic_time();
    test_microphone_remove_input(microphone, module_index);
    assert_listener_fails(&listener, "did not come back");
    g_assert_cmpint(g_get_monotonic_time() - unplug_time_us, >, RECONNECT_TIMEOUT_US * 9 / 10);
}

static void test_suspended_server_times_out(void)
{
    g_autoptr(TestMicrophone) microphone = test_microphone_start(48000, 1);
    g_auto(Listener) running_listener = start_listener("mic.monitor");
    wait_for_line(&running_listener, "\"time\"");
    test_microphone_set_suspended(microphone, true);

    g_auto(Listener) new_listener = start_listener("mic.monitor");
    g_auto(TestProcessResult) devices_run = test_run_cli("devices");
    g_assert_cmpint(devices_run.status, ==, 1);
    assert_contains(devices_run.err, "the sound server does not respond");
    assert_listener_fails(&new_listener, "the sound server does not respond");
    wait_for_line(&running_listener, "waiting for it");
    assert_listener_fails(&running_listener, "did not come back");
}

int main(int argc, char **argv)
{
    test_init(&argc, &argv);
    g_test_add_func("/listen/unplugged-input", test_waits_for_unplugged_input);
    g_test_add_func("/listen/suspended-server", test_suspended_server_times_out);
    return g_test_run();
}
