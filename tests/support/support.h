/* Shared test utilities. */
#pragma once

#include <glib-object.h>

#include "dsp/samples.h"
#include "dsp/units.h"
#include "synth/voice_synth.h"

/* g_test_init() with isolated home and XDG directories for each test. */
void test_init(int *argc, char ***argv);

/* GLib intentionally leaks those directories' paths, so leak detection is enabled only inside each test. */
void test_add_case(const char *path, const void *data, GTestDataFunc func);
#define g_test_add_data_func(path, data, func) test_add_case(path, data, func)
#define g_test_add_func(path, func) test_add_case(path, nullptr, (GTestDataFunc)G_CALLBACK(func))

/* The path of @name in a directory that is removed after the test. Returns: (transfer full) */
[[nodiscard]] char *test_build_path(const char *name);

/* Each writes a file in that directory. Returns: (transfer full): its path. */
[[nodiscard]] char *test_save_audio(const char *name, const GArray *samples);
char *test_save_text(const char *name, const char *text);

/* The path of @name under $DESCANT_CORPUS. Skips the test if that variable is unset.
 * Returns: (transfer full) (nullable) */
[[nodiscard]] char *test_build_corpus_path(const char *name);

typedef struct {
    int status;
    char *out, *err; /* (owned) */
} TestProcessResult;

void test_process_result_clear(TestProcessResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TestProcessResult, test_process_result_clear)

/* Runs @argv and waits for it to exit. */
TestProcessResult test_run_process(const char *const *argv);
#define test_run_cli(...)                                                                                    \
    test_run_process((const char *const[]){g_getenv("DESCANT_CLI"), __VA_ARGS__, nullptr})

#define assert_contains(text, part) g_assert_cmpstr(strstr(text, part) ? (part) : (text), ==, part)

/* The current resident set size of this process. */
double test_get_resident_mb(void);
