/* The Library page: the current singer's takes, and their progress. */
#pragma once

#include "ui/services/services.h"

#define DESCANT_TYPE_LIBRARY_PAGE (descant_library_page_get_type())
G_DECLARE_FINAL_TYPE(DescantLibraryPage, descant_library_page, DESCANT, LIBRARY_PAGE, AdwBin)

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_library_page_new(const DescantServices *services);
