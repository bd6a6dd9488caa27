/* The main window: the header bar, the pages, and the transport bar under them.
 *
 * Pages reach each other only through the window's actions:
 * - win.page (s): the name of a page: live, practice, choir or library
 * - win.compare-recording, win.pin-recording, win.export-recording-report (ays): a path and a title
 * - win.export-report: reports on the open recording; as a rehearsal if the Choir page is visible */
#pragma once

#include "ui/services/services.h"

#define DESCANT_TYPE_WINDOW (descant_window_get_type())
G_DECLARE_FINAL_TYPE(DescantWindow, descant_window, DESCANT, WINDOW, AdwApplicationWindow)

/* Creates a window that owns a new set of services. Returns: (transfer none) */
[[nodiscard]] DescantWindow *descant_window_new(GtkApplication *application);

/* Returns: (transfer none) */
const DescantServices *descant_window_get_services(DescantWindow *self);

/* Plays a recording, adds a piece to the repertoire, or loads @file as the user model if its extension is
 * .json. */
void descant_window_open_file(DescantWindow *self, GFile *file);
