/* A two-column box that becomes vertical in a narrow window. */
#pragma once

#include <gtk/gtk.h>

/* Orients @columns vertically whenever either of its two children needs over half of the width, which
 * depends on the font size. @columns must be in a GtkScrolledWindow with the horizontal policy
 * GTK_POLICY_EXTERNAL. */
void descant_enable_adaptive_orientation(GtkBox *columns);
