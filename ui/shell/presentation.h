/* Presentation mode: an overlay that shows one view of the current page at full window size. The page
 * stays mapped, so its shortcuts remain active. */
#pragma once

#include <adwaita.h>

#define DESCANT_TYPE_PRESENTATION (descant_presentation_get_type())
G_DECLARE_FINAL_TYPE(DescantPresentation, descant_presentation, DESCANT, PRESENTATION, GtkBox)

/* Separate from construction, so that the window controls the order of the shortcut groups. */
void descant_presentation_add_shortcuts(DescantPresentation *self);

/* Returns: (transfer none) */
AdwToastOverlay *descant_presentation_get_toast_overlay(DescantPresentation *self);

/* Starts with the largest mapped view under @pages, or ends the presentation. Returns false if there is no
 * view. */
bool descant_presentation_toggle_active(DescantPresentation *self, GtkWidget *pages);
