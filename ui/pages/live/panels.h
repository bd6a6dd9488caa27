/* The panels of the Live page. Each holds a reference to @monitor. Returns: (transfer floating) */
#pragma once

#include "ui/pages/live/monitor.h"

/* The tuner and the prediction cards. */
[[nodiscard]] GtkWidget *descant_card_column_new(DescantMonitor *monitor, DescantSettings *settings,
                                                 DescantMessages *messages);
/* Toggles the mode in which the next sustained note sets the tonic. */
void descant_card_column_toggle_tonic_detection(GtkWidget *column);
/* The pitch trace, the last note, and the page's buttons. */
[[nodiscard]] GtkWidget *descant_pitch_panel_new(DescantMonitor *monitor, DescantSettings *settings,
                                                 DescantPlayback *playback, DescantResults *results);
/* The spectrum or the spectrogram, and the explanation of the selected prediction. */
[[nodiscard]] GtkWidget *descant_frequency_panel_new(DescantMonitor *monitor, DescantSettings *settings,
                                                     DescantResults *results);
/* The last note's metrics and the vowel chart. */
[[nodiscard]] GtkWidget *descant_details_panel_new(DescantMonitor *monitor, DescantSettings *settings);
