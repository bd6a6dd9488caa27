/* Long-term trend charts of the selected exercise. */
#pragma once

#include "ui/services/profile.h"
#include "ui/services/settings.h"

#define DESCANT_TYPE_PROGRESS_VIEW (descant_progress_view_get_type())
G_DECLARE_FINAL_TYPE(DescantProgressView, descant_progress_view, DESCANT, PROGRESS_VIEW, AdwBin)

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_progress_view_new(DescantSettings *settings, DescantProfile *profile);
