/* A parameterless action. Its handler receives only the widget. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
    const char *name;
    GCallback activate; /* void (*)(GtkWidget *) */
} DescantAction;

void descant_add_actions_to_map(GActionMap *map, GtkWidget *widget, const DescantAction *actions,
                                size_t action_count);

/* Returns: (transfer none): the new action group, inserted into @widget under @prefix. */
GActionMap *descant_add_action_group(GtkWidget *widget, const char *prefix, const DescantAction *actions,
                                     size_t action_count);

void descant_set_action_enabled(GActionMap *map, const char *name, gboolean enabled);
