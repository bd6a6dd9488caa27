/* The title, metrics and notes of one take, and the "take.*" actions. */
#pragma once

#include "library/take.h"
#include "ui/services/messages.h"
#include "ui/services/playback.h"
#include "ui/services/profile.h"
#include "ui/services/settings.h"
#include "ui/services/shutdown.h"

#define DESCANT_TYPE_TAKE_DETAILS (descant_take_details_get_type())
G_DECLARE_FINAL_TYPE(DescantTakeDetails, descant_take_details, DESCANT, TAKE_DETAILS, AdwBin)

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_take_details_new(DescantSettings *settings, DescantMessages *messages,
                                                  DescantShutdown *shutdown, DescantPlayback *playback,
                                                  DescantProfile *profile);

/* Saves pending edits of the previous take. @take: (nullable) */
void descant_take_details_set_take(DescantTakeDetails *self, DescantTake *take);
