/* Runs the sound check step by step and lists the detected input faults. */
#pragma once

#include "ui/services/playback.h"
#include "ui/services/results.h"

void descant_show_sound_check_dialog(GtkWindow *parent, DescantPlayback *playback, DescantResults *results);
