#include "ui/widgets/shortcuts.h"

#include <adwaita.h>
#include <glib/gi18n.h>

typedef struct {
    const char *title;
    const DescantShortcut *shortcuts;
    size_t shortcut_count;
} ShortcutGroup;

typedef struct {
    GtkWidget *widget;
    ShortcutGroup group;
    GtkEventController *controller; /* (nullable): attached to the window while the widget is mapped */
} Binding;

static GArray *groups;

static void register_group(ShortcutGroup group)
{
    if (!groups)
        groups = g_array_new(FALSE, FALSE, sizeof(ShortcutGroup));
    for (guint i = 0; i < groups->len; i++)
        if (g_array_index(groups, ShortcutGroup, i).shortcuts == group.shortcuts)
            return;
    g_array_append_val(groups, group);
}

/* Switches and rows do not handle Space themselves; the window's key binding activates them. */
static bool is_focus_activation_key(GtkWidget *window, GdkEvent *event)
{
    GtkWidget *focus = gtk_root_get_focus(GTK_ROOT(window));
    const bool has_control_modifier = gdk_event_get_modifier_state(event) & GDK_CONTROL_MASK;
    return focus && gtk_widget_class_get_activate_signal(GTK_WIDGET_GET_CLASS(focus)) &&
           gdk_key_event_get_keyval(event) == GDK_KEY_space && !has_control_modifier;
}

static gboolean on_shortcut_activated(GtkWidget *window, GVariant *index, void *data)
{
    const Binding *binding = data;
    const DescantShortcut *shortcut = &binding->group.shortcuts[g_variant_get_uint32(index)];
    g_autofree char *name = nullptr;
    g_autoptr(GVariant) target = nullptr;
    return !is_focus_activation_key(window, gtk_event_controller_get_current_event(binding->controller)) &&
           g_action_parse_detailed_name(shortcut->action, &name, &target, nullptr) &&
           gtk_widget_activate_action_variant(binding->widget, name, target);
}

/* Avoids GTK_SHORTCUT_SCOPE_GLOBAL, where the window's built-in bindings for Space and the arrow keys take
 * precedence. */
static void attach_controller(Binding *binding)
{
    binding->controller = gtk_shortcut_controller_new();
    for (guint i = 0; i < binding->group.shortcut_count; i++) {
        const DescantShortcut *shortcut = &binding->group.shortcuts[i];
        if (shortcut->action)
            gtk_shortcut_controller_add_shortcut(
                GTK_SHORTCUT_CONTROLLER(binding->controller),
                gtk_shortcut_new_with_arguments(
                    gtk_shortcut_trigger_parse_string(shortcut->keys),
                    gtk_callback_action_new(on_shortcut_activated, binding, nullptr), "u", i));
    }
    gtk_widget_add_controller(GTK_WIDGET(gtk_widget_get_root(binding->widget)), binding->controller);
}

static void detach_controller(Binding *binding)
{
    GtkEventController *controller = g_steal_pointer(&binding->controller);
    if (controller)
        gtk_widget_remove_controller(gtk_event_controller_get_widget(controller), controller);
}

void descant_add_shortcuts(GtkWidget *widget, const char *group, const DescantShortcut *shortcuts,
                           size_t shortcut_count)
{
    Binding *binding = g_new(Binding, 1);
    *binding = (Binding){widget, {group, shortcuts, shortcut_count}, nullptr};
    register_group(binding->group);
    g_signal_connect_swapped(widget, "map", G_CALLBACK(attach_controller), binding);
    g_signal_connect_swapped(widget, "unmap", G_CALLBACK(detach_controller), binding);
    g_autofree char *key = g_strdup_printf("shortcuts-%p", (const void *)shortcuts);
    g_object_set_data_full(G_OBJECT(widget), key, binding, g_free);
}

static GtkWidget *create_row(const DescantShortcut *shortcut)
{
    GtkWidget *row = g_object_new(ADW_TYPE_ACTION_ROW, "use-markup", FALSE, nullptr);
    adw_preferences_row_set_title(ADW_PREFERENCES_ROW(row), _(shortcut->title));
    g_auto(GStrv) alternatives = g_strsplit(shortcut->keys, "|", -1);
    for (char **keys = alternatives; *keys; keys++) {
        guint key;
        GdkModifierType modifiers;
        gtk_accelerator_parse(*keys, &key, &modifiers);
        g_autofree char *text = gtk_accelerator_get_label(key, modifiers);
        GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", text, "valign", GTK_ALIGN_CENTER, nullptr);
        gtk_widget_add_css_class(label, "key");
        adw_action_row_add_suffix(ADW_ACTION_ROW(row), label);
    }
    return row;
}

/* GtkShortcutsWindow is too wide for a small screen, and is deprecated. */
void descant_show_shortcuts(GtkWindow *parent)
{
    AdwPreferencesPage *page = ADW_PREFERENCES_PAGE(adw_preferences_page_new());
    for (guint i = 0; i < groups->len; i++) {
        const ShortcutGroup *group = &g_array_index(groups, ShortcutGroup, i);
        AdwPreferencesGroup *list =
            g_object_new(ADW_TYPE_PREFERENCES_GROUP, "title", _(group->title), nullptr);
        for (size_t j = 0; j < group->shortcut_count; j++)
            adw_preferences_group_add(list, create_row(&group->shortcuts[j]));
        adw_preferences_page_add(page, list);
    }
    GtkWindow *window =
        g_object_new(ADW_TYPE_PREFERENCES_WINDOW, "title", _("Keyboard Shortcuts"), "transient-for", parent,
                     "destroy-with-parent", TRUE, "default-width", 560, "default-height", 640, nullptr);
    gtk_widget_add_css_class(GTK_WIDGET(window), "shortcut-list");
    adw_preferences_window_add(ADW_PREFERENCES_WINDOW(window), page);
    gtk_window_present(window);
}
