#include "ui/widgets/actions.h"

void descant_add_actions_to_map(GActionMap *map, GtkWidget *widget, const DescantAction *actions,
                                size_t action_count)
{
    for (size_t i = 0; i < action_count; i++) {
        g_autoptr(GSimpleAction) action = g_simple_action_new(actions[i].name, nullptr);
        g_signal_connect_object(action, "activate", actions[i].activate, widget, G_CONNECT_SWAPPED);
        g_action_map_add_action(map, G_ACTION(action));
    }
}

GActionMap *descant_add_action_group(GtkWidget *widget, const char *prefix, const DescantAction *actions,
                                     size_t action_count)
{
    g_autoptr(GSimpleActionGroup) group = g_simple_action_group_new();
    descant_add_actions_to_map(G_ACTION_MAP(group), widget, actions, action_count);
    gtk_widget_insert_action_group(widget, prefix, G_ACTION_GROUP(group));
    return G_ACTION_MAP(group);
}

void descant_set_action_enabled(GActionMap *map, const char *name, gboolean enabled)
{
    g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(map, name)), enabled);
}
