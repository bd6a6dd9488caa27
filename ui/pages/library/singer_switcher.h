/* Shows the current singer, with a menu to select, add, edit, export and delete singers. */
#pragma once

#include "ui/services/profile.h"

#define DESCANT_TYPE_SINGER_SWITCHER (descant_singer_switcher_get_type())
G_DECLARE_FINAL_TYPE(DescantSingerSwitcher, descant_singer_switcher, DESCANT, SINGER_SWITCHER, AdwBin)

/* Returns: (transfer floating) */
[[nodiscard]] GtkWidget *descant_singer_switcher_new(DescantProfile *profile);
