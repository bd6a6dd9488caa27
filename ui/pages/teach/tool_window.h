/* Behavior shared by the Compare and Voice Lab windows. */
#pragma once

#include "ui/services/messages.h"
#include "ui/services/profile.h"
#include "ui/services/shutdown.h"

/* Presents @window as a non-modal transient of @parent. It closes with @parent or on Escape. */
void descant_present_tool_window(void *window, GtkWindow *parent, DescantShutdown *shutdown,
                                 DescantProfile *profile);
/* Shows plain @text in @window if its content is an AdwToastOverlay, otherwise in the main window. */
void descant_show_tool_window_toast(void *window, DescantMessages *messages, const char *text);
