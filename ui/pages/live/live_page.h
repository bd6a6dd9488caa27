/* The Live page: tuner, pitch trace, spectrum and predictions. */
#pragma once

#include "ui/services/services.h"

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_live_page_new(const DescantServices *services);
