#include "ui/shell/preferences.h"

#include "ui/widgets/key_chooser.h"

#define DESCANT_TYPE_PREFERENCES (descant_preferences_get_type())
G_DECLARE_FINAL_TYPE(DescantPreferences, descant_preferences, DESCANT, PREFERENCES, AdwPreferencesWindow)

struct _DescantPreferences {
    AdwPreferencesWindow parent_instance;
    DescantSettings *settings;
    GtkAdjustment *a4_adjustment;
    AdwComboRow *key, *naming;
    GtkSwitch *voice_predictions_switch, *headphones;
};

G_DEFINE_FINAL_TYPE(DescantPreferences, descant_preferences, ADW_TYPE_PREFERENCES_WINDOW)

static void on_naming_selected(DescantPreferences *self)
{
    g_settings_set_enum(descant_settings_get_gsettings(self->settings), "note-names",
                        (int)adw_combo_row_get_selected(self->naming));
}

static void descant_preferences_finalize(GObject *object)
{
    g_object_unref(DESCANT_PREFERENCES(object)->settings);
    G_OBJECT_CLASS(descant_preferences_parent_class)->finalize(object);
}

static void descant_preferences_class_init(DescantPreferencesClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = descant_preferences_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/preferences.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantPreferences, a4_adjustment);
    gtk_widget_class_bind_template_child(widget_class, DescantPreferences, key);
    gtk_widget_class_bind_template_child(widget_class, DescantPreferences, naming);
    gtk_widget_class_bind_template_child(widget_class, DescantPreferences, voice_predictions_switch);
    gtk_widget_class_bind_template_child(widget_class, DescantPreferences, headphones);
}

static void descant_preferences_init(DescantPreferences *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

void descant_show_preferences(GtkWindow *parent, DescantSettings *settings)
{
    DescantPreferences *self = g_object_new(DESCANT_TYPE_PREFERENCES, "transient-for", parent, nullptr);
    GSettings *gsettings = descant_settings_get_gsettings(settings);
    self->settings = g_object_ref(settings);
    g_settings_bind(gsettings, "a4-hz", self->a4_adjustment, "value", G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(gsettings, "show-voice-scores", self->voice_predictions_switch, "active",
                    G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(gsettings, "headphones", self->headphones, "active", G_SETTINGS_BIND_DEFAULT);
    adw_combo_row_set_selected(self->naming, descant_settings_get_notation(settings).naming);
    g_signal_connect_object(self->naming, "notify::selected", G_CALLBACK(on_naming_selected), self,
                            G_CONNECT_SWAPPED);
    descant_bind_key_chooser(self->key, settings);
    gtk_window_present(GTK_WINDOW(self));
}
