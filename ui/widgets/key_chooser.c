#include "ui/widgets/key_chooser.h"

#include <glib/gi18n.h>
#include <gtk/gtk.h>

/* Unbinds the "tonic" setting temporarily, because replacing the model changes the selection. */
static void update_key_list(void *chooser, const char *key [[maybe_unused]], GSettings *gsettings)
{
    g_settings_unbind(chooser, "selected");
    DescantNotation notation = {.naming = g_settings_get_enum(gsettings, "note-names")};
    g_autoptr(GtkStringList) keys = gtk_string_list_new(nullptr);
    for (notation.tonic = 0; notation.tonic < 12; notation.tonic++)
        gtk_string_list_take(keys, g_strdup_printf(_("%s major"), descant_format_key_name(&notation).text));
    g_object_set(chooser, "model", keys, nullptr);
    g_settings_bind(gsettings, "tonic", chooser, "selected", G_SETTINGS_BIND_DEFAULT);
}

void descant_bind_key_chooser(void *chooser, DescantSettings *settings)
{
    GSettings *gsettings = descant_settings_get_gsettings(settings);
    g_signal_connect_object(gsettings, "changed::note-names", G_CALLBACK(update_key_list), chooser,
                            G_CONNECT_SWAPPED);
    update_key_list(chooser, nullptr, gsettings);
}
