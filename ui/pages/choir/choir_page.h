/* The Choir page: drift, chord and blend of the microphone input or a recording, and the rehearsal
 * summary. */
#pragma once

#include "ui/services/services.h"

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_choir_page_new(const DescantServices *services);
