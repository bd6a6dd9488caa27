#include "ui/services/settings.h"

#include "config.h"
#include "ui/services/service_private.h"

struct _DescantSettings {
    GObject parent_instance;
    GSettings *gsettings;
    DescantNotation notation; /* cached, because every draw reads it */
};

G_DEFINE_FINAL_TYPE(DescantSettings, descant_settings, G_TYPE_OBJECT)

static guint notation_changed_signal;

GSettings *descant_settings_get_gsettings(DescantSettings *self)
{
    g_return_val_if_fail(DESCANT_IS_SETTINGS(self), nullptr);
    return self->gsettings;
}

DescantNotation descant_settings_get_notation(DescantSettings *self)
{
    g_return_val_if_fail(DESCANT_IS_SETTINGS(self), (DescantNotation){});
    return self->notation;
}

DescantTuning descant_settings_get_tuning(DescantSettings *self)
{
    g_return_val_if_fail(DESCANT_IS_SETTINGS(self), (DescantTuning){});
    return (DescantTuning){self->notation.a4_hz, self->notation.tonic};
}

bool descant_settings_get_headphones(DescantSettings *self)
{
    g_return_val_if_fail(DESCANT_IS_SETTINGS(self), false);
    return g_settings_get_boolean(self->gsettings, "headphones");
}

static void read_notation(DescantSettings *self)
{
    self->notation = (DescantNotation){g_settings_get_double(self->gsettings, "a4-hz"),
                                       (int)g_settings_get_uint(self->gsettings, "tonic"),
                                       g_settings_get_enum(self->gsettings, "note-names")};
}

static void on_key_changed(DescantSettings *self, const char *key)
{
    if (!g_strv_contains((const char *const[]){"a4-hz", "tonic", "note-names", nullptr}, key))
        return;
    read_notation(self);
    g_signal_emit(self, notation_changed_signal, 0);
}

static void descant_settings_finalize(GObject *object)
{
    g_object_unref(DESCANT_SETTINGS(object)->gsettings);
    G_OBJECT_CLASS(descant_settings_parent_class)->finalize(object);
}

static void descant_settings_class_init(DescantSettingsClass *class)
{
    G_OBJECT_CLASS(class)->finalize = descant_settings_finalize;
    notation_changed_signal = descant_register_signal(class, "notation-changed", G_TYPE_NONE);
}

static void descant_settings_init(DescantSettings *self)
{
    self->gsettings = g_settings_new(DESCANT_APP_ID);
    g_signal_connect_object(self->gsettings, "changed", G_CALLBACK(on_key_changed), self, G_CONNECT_SWAPPED);
    read_notation(self);
}

DescantSettings *descant_settings_new(void)
{
    return g_object_new(DESCANT_TYPE_SETTINGS, nullptr);
}
