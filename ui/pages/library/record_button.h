/* The header bar's record button, which can also save the last 30 s of input. Owns the recorder. */
#pragma once

#include "ui/services/messages.h"
#include "ui/services/playback.h"
#include "ui/services/profile.h"
#include "ui/services/shutdown.h"

#define DESCANT_TYPE_RECORD_BUTTON (descant_record_button_get_type())
G_DECLARE_FINAL_TYPE(DescantRecordButton, descant_record_button, DESCANT, RECORD_BUTTON, AdwBin)

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_record_button_new(DescantMessages *messages, DescantShutdown *shutdown,
                                                   DescantPlayback *playback, DescantProfile *profile);
