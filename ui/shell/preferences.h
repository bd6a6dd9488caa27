/* The preferences window. */
#pragma once

#include <gtk/gtk.h>

#include "ui/services/settings.h"

void descant_show_preferences(GtkWindow *parent, DescantSettings *settings);
