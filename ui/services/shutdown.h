/* Coordinates the closing of a window. An operation that must complete, such as an export, inhibits
 * shutdown until it ends. The window is hidden immediately; the process runs until the inhibit count is 0.
 *
 * Signals:
 * - started: stop work and save state
 * - finished: the inhibit count is 0, and the window is destroyed */
#pragma once

#include <glib-object.h>

#define DESCANT_TYPE_SHUTDOWN (descant_shutdown_get_type())
G_DECLARE_FINAL_TYPE(DescantShutdown, descant_shutdown, DESCANT, SHUTDOWN, GObject)

/* Returns: (transfer full) */
[[nodiscard]] DescantShutdown *descant_shutdown_new(void);

void descant_shutdown_inhibit(DescantShutdown *self);
void descant_shutdown_uninhibit(DescantShutdown *self);
/* Emits `started`, then `finished` when the inhibit count is 0. */
void descant_shutdown_start(DescantShutdown *self);
