/* Drives the application window inside the test process. */
#pragma once

#include "tests/support/support.h"
#include "ui/shell/window.h"
#include "ui/widgets/canvas.h"

/* Calls test_init() and creates the application. */
void test_ui_init(int *argc, char ***argv);

typedef DescantWindow TestWindow;

/* Presents a window that captures the microphone, as at startup. Returns: (transfer full) */
[[nodiscard]] TestWindow *test_window_open(int width, int height);
/* Closes @window with gtk_window_close(), waits until it is destroyed, and resets the main settings. */
void test_window_close(TestWindow *window);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestWindow, test_window_close)

/* Edits the child flag of the current singer. */
void test_set_singer_is_child(TestWindow *window, bool is_child);

/* Runs the main loop for @seconds. */
void test_run_main_loop(double seconds);

constexpr int TEST_TIMEOUT_US = 40 * G_USEC_PER_SEC;
#define test_wait_until(condition)                                                                           \
    for (gint64 deadline_us = g_get_monotonic_time() + TEST_TIMEOUT_US; !(condition);                        \
         test_run_main_loop(0.01))                                                                           \
        if (g_get_monotonic_time() > deadline_us)                                                            \
    g_error("%s: timed out waiting for %s", G_STRLOC, #condition)

/* Each function searches the mapped widgets under @root. Returns: (transfer none) (nullable) */
GtkWidget *test_find_label(void *root, const char *substring);
GtkWidget *test_find_id(void *root, const char *template_id);
DescantCanvas *test_find_canvas(void *root, const char *name);

/* Whether the canvas @name is mapped and its accessible value contains @substring. */
bool test_canvas_contains_text(void *root, const char *name, const char *substring);

/* Sends X11 key events. @keys uses xdotool syntax: "space", "ctrl+o". */
void test_press_keys(void *window, const char *keys);

/* Saves the current rendering of @widget to @path as PNG. */
void test_save_screenshot(void *widget, const char *path);

/* Sorts @values (element-type double) in place. Returns 0 if it is empty. */
double test_compute_percentile(GArray *values, double percent);
