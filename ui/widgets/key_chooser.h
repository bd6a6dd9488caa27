/* A list of the major keys, bound to the "tonic" setting. */
#pragma once

#include <adwaita.h>

#include "ui/services/settings.h"

/* Fills @chooser, a GtkDropDown or an AdwComboRow, with the major keys in the user's note names, and binds it
 * to the setting. */
void descant_bind_key_chooser(void *chooser, DescantSettings *settings);
