#include "ui/pages/teach/tool_window.h"

#include <glib/gi18n.h>

#include "ui/widgets/shortcuts.h"

void descant_present_tool_window(void *window, GtkWindow *parent, DescantShutdown *shutdown,
                                 DescantProfile *profile)
{
    static const DescantShortcut shortcuts[] = {
        {"Escape|<Control>w", "window.close", N_("Close Compare or the Voice Lab")}};
    descant_add_shortcuts(window, N_("Teaching"), shortcuts, G_N_ELEMENTS(shortcuts));
    gtk_window_set_transient_for(window, parent);
    g_signal_connect_object(shutdown, "started", G_CALLBACK(gtk_window_close), window, G_CONNECT_SWAPPED);
    g_signal_connect_object(profile, "child-mode-ended", G_CALLBACK(gtk_window_close), window,
                            G_CONNECT_SWAPPED);
    gtk_window_present(window);
}

void descant_show_tool_window_toast(void *window, DescantMessages *messages, const char *text)
{
    GtkWidget *content =
        ADW_IS_WINDOW(window) && gtk_widget_get_mapped(window) ? adw_window_get_content(window) : nullptr;
    if (!ADW_IS_TOAST_OVERLAY(content)) {
        descant_messages_show_toast(messages, "%s", text);
        return;
    }
    adw_toast_overlay_add_toast(ADW_TOAST_OVERLAY(content), descant_plain_toast_new(text));
}
