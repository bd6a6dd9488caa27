#include "tests/support/support.h"

#include <locale.h>
#include <sys/wait.h>

#include "audio/encoder.h"
#include "base/leaks.h"
#include "tests/support/microphone.h"

typedef struct {
    GTestDataFunc func;
    const void *data;
} TestCase;

static void run_test_case(const void *data)
{
    const TestCase *test_case = data;
    /* GTK stores its recent files list in this directory and requires it to exist. */
    g_mkdir_with_parents(g_get_user_data_dir(), 0700);
    descant_set_leak_detection(true);
    test_case->func(test_case->data);
    descant_set_leak_detection(false);
}

void test_add_case(const char *path, const void *data, GTestDataFunc func)
{
    g_test_add_data_func_full(path, g_memdup2(&(TestCase){func, data}, sizeof(TestCase)), run_test_case,
                              g_free);
}

static void disable_leak_detection(void)
{
    descant_set_leak_detection(false);
}

/* Runs before GLib's constructor, whose quark table GLib leaks by design when the table grows. */
[[gnu::used,
  gnu::section(".preinit_array")]] static void (*const preinit_func)(void) = disable_leak_detection;

void test_init(int *argc, char ***argv)
{
    setlocale(LC_ALL, "C.UTF-8");
    test_microphone_set_environment();
    g_test_init(argc, argv, G_TEST_OPTION_ISOLATE_DIRS, nullptr);
}

char *test_build_path(const char *name)
{
    g_autofree char *path = g_build_filename(g_get_user_cache_dir(), "files", name, nullptr);
    g_autofree char *directory = g_path_get_dirname(path);
    g_assert_cmpint(g_mkdir_with_parents(directory, 0700), ==, 0);
    return g_steal_pointer(&path);
}

char *test_save_audio(const char *name, const GArray *samples)
{
    g_autoptr(GError) error = nullptr;
    char *path = test_build_path(name);
    (void)descant_encode_file(path, samples, &error);
    g_assert_no_error(error);
    return path;
}

char *test_save_text(const char *name, const char *text)
{
    char *path = test_build_path(name);
    g_assert_true(g_file_set_contents(path, text, -1, nullptr));
    return path;
}

char *test_build_corpus_path(const char *name)
{
    const char *directory = g_getenv("DESCANT_CORPUS");
    if (directory && *directory)
        return g_build_filename(directory, name, nullptr);
    g_test_skip("DESCANT_CORPUS is not set");
    return nullptr;
}

void test_process_result_clear(TestProcessResult *result)
{
    g_clear_pointer(&result->out, g_free);
    g_clear_pointer(&result->err, g_free);
}

TestProcessResult test_run_process(const char *const *argv)
{
    g_autoptr(GError) error = nullptr;
    TestProcessResult result = {};
    g_spawn_sync(nullptr, (char **)argv, nullptr, G_SPAWN_SEARCH_PATH, nullptr, nullptr, &result.out,
                 &result.err, &result.status, &error);
    g_assert_no_error(error);
    if (!WIFEXITED(result.status))
        g_error("%s crashed: %s", argv[0], result.err);
    result.status = WEXITSTATUS(result.status);
    return result;
}

double test_get_resident_mb(void)
{
    g_autofree char *status = nullptr;
    g_assert_true(g_file_get_contents("/proc/self/status", &status, nullptr, nullptr));
    return g_ascii_strtod(strstr(status, "VmRSS:") + strlen("VmRSS:"), nullptr) / 1024;
}
