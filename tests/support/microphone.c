#include "tests/support/microphone.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <glob.h>
#include <signal.h>
#include <sys/prctl.h>

#include "tests/support/support.h"

struct TestMicrophone {
    GSubprocess *server, *session_manager, *player;
    guint next_file_index;
};

static char runtime_directory[64], socket_path[80];
static bool is_server_installed = true;

TestServerKind test_microphone_get_server_kind(void)
{
    const char *name = g_getenv("DESCANT_TEST_SERVER");
    return g_strcmp0(name, "pipewire") == 0        ? TEST_SERVER_PIPEWIRE
           : g_strcmp0(name, "pipewire-alsa") == 0 ? TEST_SERVER_PIPEWIRE_ALSA
                                                   : TEST_SERVER_PULSEAUDIO;
}

/* Replaces ALSA's configuration with one that defines pcm.pipewire and no pcm.pulse. */
static bool select_pipewire_plugin(void)
{
    const char *root = g_getenv("DESCANT_TEST_PIPEWIRE_ALSA_ROOT");
    g_autofree char *configuration =
        g_strdup_printf("%s/usr/share/alsa/alsa.conf.d/50-pipewire.conf:%s/support/alsa.conf",
                        root ? root : "", g_getenv("G_TEST_SRCDIR"));
    g_autofree char *pattern =
        g_strdup_printf("%s/usr/lib*{,/*}/alsa-lib/libasound_module_pcm_pipewire.so", root ? root : "");
    glob_t matches;
    if (glob(pattern, GLOB_BRACE, nullptr, &matches) != 0)
        return false;
    g_autofree char *plugin_directory = g_path_get_dirname(matches.gl_pathv[0]);
    globfree(&matches);
    return g_setenv("ALSA_CONFIG_PATH", configuration, TRUE) &&
           g_setenv("ALSA_PLUGIN_DIR", plugin_directory, TRUE);
}

void test_microphone_set_environment(void)
{
    /* The test's directory path exceeds the length limit of a Unix socket path. */
    g_snprintf(runtime_directory, sizeof runtime_directory, "/tmp/descant-test-%08x%08x", g_random_int(),
               (guint)getpid());
    g_snprintf(socket_path, sizeof socket_path, "%s/native", runtime_directory);
    g_autofree char *address = g_strconcat("unix:", socket_path, nullptr);
    g_setenv("PULSE_SERVER", address, TRUE);
    g_setenv("PULSE_COOKIE", "/dev/zero", TRUE);
    g_setenv("PIPEWIRE_RUNTIME_DIR", runtime_directory, TRUE);
    g_autofree char *pipewire_socket = g_build_filename(runtime_directory, "pipewire-0", nullptr);
    g_setenv("PIPEWIRE_REMOTE", pipewire_socket, TRUE);
    if (test_microphone_get_server_kind() == TEST_SERVER_PIPEWIRE_ALSA)
        is_server_installed = select_pipewire_plugin();
}

bool test_microphone_require_server(void)
{
    if (!is_server_installed)
        g_test_skip("ALSA's PipeWire plug-in was not found; see DESCANT_TEST_PIPEWIRE_ALSA_ROOT");
    return is_server_installed;
}

static void set_parent_death_signal([[maybe_unused]] void *data)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static GSubprocess *spawn_process(const char *const *argv)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDERR_SILENCE);
    g_autofree char *home = test_build_path("pulse");
    const char *const directory_variables[] = {"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME",
                                               "PULSE_RUNTIME_PATH", "PULSE_STATE_PATH"};
    g_mkdir(home, 0700);
    for (size_t i = 0; i < G_N_ELEMENTS(directory_variables); i++)
        g_subprocess_launcher_setenv(launcher, directory_variables[i], home, TRUE);
    g_subprocess_launcher_setenv(launcher, "DBUS_SESSION_BUS_ADDRESS", "disabled:", TRUE);
    g_subprocess_launcher_setenv(launcher, "DBUS_SYSTEM_BUS_ADDRESS", "disabled:", TRUE);
    g_subprocess_launcher_set_child_setup(launcher, set_parent_death_signal, nullptr, nullptr);
    GSubprocess *process = g_subprocess_launcher_spawnv(launcher, argv, &error);
    g_assert_no_error(error);
    return process;
}

static void kill_process(GSubprocess *process)
{
    g_subprocess_force_exit(process);
    g_subprocess_wait(process, nullptr, nullptr);
    g_object_unref(process);
}

#define run_pactl(...) test_run_process((const char *const[]){"pactl", __VA_ARGS__, nullptr})

/* Sleeps before the next attempt, and fails the test after 30 s of them. */
static void wait_before_retry(int *attempt_count)
{
    g_assert_cmpint(++*attempt_count, <, 3000);
    g_usleep(10000);
}

static void wait_for_socket(void)
{
    for (int attempt_count = 0; !g_file_test(socket_path, G_FILE_TEST_EXISTS);)
        wait_before_retry(&attempt_count);
}

/* PipeWire applies a default asynchronously. @direction: "sink" or "source". */
static void set_default_device(const char *direction, const char *name)
{
    g_autofree char *setter = g_strconcat("set-default-", direction, nullptr),
                    *getter = g_strconcat("get-default-", direction, nullptr);
    for (int attempt_count = 0;; wait_before_retry(&attempt_count)) {
        g_auto(TestProcessResult) set_run = run_pactl(setter, name), get_run = run_pactl(getter);
        if (set_run.status == 0 && g_str_equal(g_strchomp(get_run.out), name))
            return;
    }
}

/* @layout: the module arguments that describe the channels. */
static char *format_sink_arguments(const char *name, int rate_hz, const char *layout)
{
    return g_strdup_printf(
        "sink_name=%s sink_properties=device.description=%s format=float32le rate=%d %s %s", name, name,
        rate_hz, layout, test_microphone_get_server_kind() == TEST_SERVER_PULSEAUDIO ? "norewinds=1" : "");
}

static guint load_module(const char *module, const char *arguments)
{
    g_auto(TestProcessResult) run = run_pactl("load-module", module, arguments);
    g_assert_cmpint(run.status, ==, 0);
    return (guint)g_ascii_strtoull(run.out, nullptr, 10);
}

static void start_pulseaudio(TestMicrophone *microphone, const char *input_arguments,
                             const char *output_arguments)
{
    g_autofree char *commands =
        g_strdup_printf("load-module module-null-sink %s\n"
                        "load-module module-null-sink %s\n"
                        "set-default-source mic.monitor\n"
                        "set-default-sink speakers\n"
                        "load-module module-native-protocol-unix auth-anonymous=1 socket=%s\n",
                        input_arguments, output_arguments, socket_path);
    g_autofree char *script = test_save_text("server.pa", commands);
    microphone->server =
        spawn_process((const char *const[]){"pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1",
                                            "--use-pid-file=no", "--disable-shm", "-F", script, nullptr});
    wait_for_socket();
}

/* One daemon serves both protocols, so that a signal affects both. The configurations load no hardware
 * monitor and do not use D-Bus. */
static void start_pipewire(TestMicrophone *microphone, const char *input_arguments,
                           const char *output_arguments)
{
    g_autofree char *server_configuration =
                        g_test_build_filename(G_TEST_DIST, "support", "pipewire.conf", nullptr),
                    *manager_configuration =
                        g_test_build_filename(G_TEST_DIST, "support", "wireplumber.conf", nullptr),
                    *runtime_variable = g_strconcat("PULSE_RUNTIME_PATH=", runtime_directory, nullptr);
    microphone->server = spawn_process(
        (const char *const[]){"env", runtime_variable, "pipewire", "-c", server_configuration, nullptr});
    wait_for_socket();
    microphone->session_manager =
        spawn_process((const char *const[]){"wireplumber", "-c", manager_configuration, nullptr});
    load_module("module-null-sink", input_arguments);
    load_module("module-null-sink", output_arguments);
    set_default_device("source", "mic.monitor");
    set_default_device("sink", "speakers");
}

TestMicrophone *test_microphone_start(int rate_hz, int channel_count)
{
    g_autofree char *layout = g_strdup_printf("channels=%d", channel_count),
                    *input_arguments = format_sink_arguments("mic", rate_hz, layout),
                    *output_arguments = format_sink_arguments("speakers", DESCANT_RATE_HZ, "channels=2");
    g_assert_cmpint(g_mkdir(runtime_directory, 0700), ==, 0);
    TestMicrophone *microphone = g_new0(TestMicrophone, 1);
    (test_microphone_get_server_kind() == TEST_SERVER_PULSEAUDIO ? start_pulseaudio : start_pipewire)(
        microphone, input_arguments, output_arguments);
    return microphone;
}

void test_microphone_free(TestMicrophone *microphone)
{
    kill_process(microphone->server);
    g_clear_pointer(&microphone->session_manager, kill_process);
    g_clear_pointer(&microphone->player, kill_process);
    g_auto(TestProcessResult) run =
        test_run_process((const char *const[]){"rm", "-r", runtime_directory, nullptr});
    g_assert_cmpint(run.status, ==, 0);
    g_free(microphone);
}

void test_microphone_set_suspended(TestMicrophone *microphone, bool suspended)
{
    g_subprocess_send_signal(microphone->server, suspended ? SIGSTOP : SIGCONT);
}

void test_microphone_play_file(TestMicrophone *microphone, const char *path)
{
    g_clear_pointer(&microphone->player, kill_process);
    microphone->player = spawn_process((const char *const[]){"paplay", "--device=mic", path, nullptr});
}

void test_microphone_play_samples(TestMicrophone *microphone, const GArray *samples)
{
    g_autofree char *name = g_strdup_printf("sung-%u.wav", microphone->next_file_index++);
    g_autofree char *path = test_save_audio(name, samples);
    test_microphone_play_file(microphone, path);
}

void test_microphone_play_channels(TestMicrophone *microphone, const char *name, const char *channel_map,
                                   const GArray *sample_frames)
{
    g_autofree char *file_name = g_strdup_printf("channels-%u.raw", microphone->next_file_index++),
                    *path = test_build_path(file_name);
    g_assert_true(g_file_set_contents(path, sample_frames->data, (gssize)(sample_frames->len * sizeof(float)),
                                      nullptr));
    g_auto(GStrv) positions = g_strsplit(channel_map, ",", -1);
    g_autofree char *channel_count = g_strdup_printf("%u", g_strv_length(positions));
    g_clear_pointer(&microphone->player, kill_process);
    microphone->player = spawn_process(
        (const char *const[]){"pacat", "--device", name, "--format=float32ne", "--rate=48000", "--channels",
                              channel_count, "--channel-map", channel_map, "--no-remix", path, nullptr});
}

void test_microphone_enable_loopback([[maybe_unused]] TestMicrophone *microphone)
{
    set_default_device("sink", "mic");
}

void test_microphone_enable_delayed_loopback(TestMicrophone *microphone)
{
    /* The sink keeps the 64 KiB pipe full, and reports its content as latency. */
    g_autofree char *pipe_path = g_build_filename(runtime_directory, "delay", nullptr),
                    *arguments = g_strdup_printf(
                        "sink_name=delayed file=%s format=s16le rate=48000 channels=1", pipe_path);
    load_module("module-pipe-sink", arguments);
    g_clear_pointer(&microphone->player, kill_process);
    microphone->player =
        spawn_process((const char *const[]){"pacat", "--device=mic", "--format=s16le", "--rate=48000",
                                            "--channels=1", "--latency-msec=50", pipe_path, nullptr});
    set_default_device("sink", "delayed");
}

guint test_microphone_add_input([[maybe_unused]] TestMicrophone *microphone, const char *name, int rate_hz,
                                int channel_count)
{
    g_autofree char *layout = g_strdup_printf("channels=%d", channel_count),
                    *arguments = format_sink_arguments(name, rate_hz, layout);
    return load_module("module-null-sink", arguments);
}

guint test_microphone_add_mapped_input([[maybe_unused]] TestMicrophone *microphone, const char *name,
                                       const char *channel_map)
{
    g_auto(GStrv) positions = g_strsplit(channel_map, ",", -1);
    g_autofree char *layout =
                        g_strdup_printf("channels=%u channel_map=%s", g_strv_length(positions), channel_map),
                    *arguments = format_sink_arguments(name, DESCANT_RATE_HZ, layout);
    return load_module("module-null-sink", arguments);
}

void test_microphone_remove_input([[maybe_unused]] TestMicrophone *microphone, guint module_index)
{
    g_autofree char *index_text = g_strdup_printf("%u", module_index);
    g_auto(TestProcessResult) run = run_pactl("unload-module", index_text);
    g_assert_cmpint(run.status, ==, 0);
}
