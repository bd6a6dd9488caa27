/* The list of takes and the details of the selected take. */
#pragma once

#include "ui/services/services.h"

#define DESCANT_TYPE_TAKES_VIEW (descant_takes_view_get_type())
G_DECLARE_FINAL_TYPE(DescantTakesView, descant_takes_view, DESCANT, TAKES_VIEW, AdwBin)

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_takes_view_new(const DescantServices *services);
