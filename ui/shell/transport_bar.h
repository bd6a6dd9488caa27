/* The playback bar under the pages. Visible unless the source is the microphone. */
#pragma once

#include "ui/services/playback.h"
#include "ui/services/results.h"
#include "ui/services/settings.h"
#include "ui/services/shutdown.h"

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_transport_bar_new(DescantSettings *settings, DescantShutdown *shutdown,
                                                   DescantPlayback *playback, DescantResults *results);
