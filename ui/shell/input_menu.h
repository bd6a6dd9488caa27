/* The header bar's input button: the device name, a level meter, and a menu of devices and channels. */
#pragma once

#include "ui/services/playback.h"
#include "ui/services/results.h"
#include "ui/services/settings.h"

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_input_menu_new(DescantSettings *settings, DescantPlayback *playback,
                                                DescantResults *results);
