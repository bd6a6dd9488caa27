/* The banner under the header bar that reports input and output device errors. */
#pragma once

#include "ui/services/messages.h"
#include "ui/services/playback.h"

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_input_banner_new(DescantMessages *messages, DescantPlayback *playback);
