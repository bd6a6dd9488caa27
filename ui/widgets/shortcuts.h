/* Keyboard shortcuts. One table defines both the key bindings and the rows of the shortcuts window. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
    const char *keys;   /* "space", "<Control>r" */
    const char *action; /* (nullable): "choir.add-bookmark", "win.page::live"; nullptr only lists keys handled
                           elsewhere */
    const char *title;  /* marked with N_() */
} DescantShortcut;

/* The shortcuts are active while @widget is mapped, unless the focused widget consumes the key. @group is
 * marked with N_(); @group and @shortcuts must have static storage duration. */
void descant_add_shortcuts(GtkWidget *widget, const char *group, const DescantShortcut *shortcuts,
                           size_t shortcut_count);

void descant_show_shortcuts(GtkWindow *parent);
