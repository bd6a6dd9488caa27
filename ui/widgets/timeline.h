/* The seek bar of the open file: its level, its sung segments, and buttons that seek to or loop a segment.
 * The loop is stored in DescantPlayback, so that other pages can read it. */
#pragma once

#include "ui/services/playback.h"
#include "ui/services/results.h"
#include "ui/services/settings.h"
#include "ui/services/shutdown.h"

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_timeline_new(DescantSettings *settings, DescantShutdown *shutdown,
                                              DescantPlayback *playback, DescantResults *results);
