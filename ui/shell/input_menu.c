#include "ui/shell/input_menu.h"

#include <glib/gi18n.h>

#include "ui/shell/sound_check_dialog.h"
#include "ui/widgets/shortcuts.h"

#define DESCANT_TYPE_INPUT_MENU (descant_input_menu_get_type())
G_DECLARE_FINAL_TYPE(DescantInputMenu, descant_input_menu, DESCANT, INPUT_MENU, AdwBin)

constexpr float meter_floor_db = -70;
constexpr float meter_step_db = 2.5f;
constexpr float decay_db_per_frame = 0.4f;

struct _DescantInputMenu {
    AdwBin parent_instance;
    DescantSettings *settings; /* (unowned) */
    DescantPlayback *playback; /* (unowned) */
    DescantResults *results;   /* (unowned) */
    GtkMenuButton *button;
    GtkImage *icon;
    GtkLabel *name;
    GtkLevelBar *meter;
    GMenu *inputs, *channels;
    guint inputs_serial;
    int channel_count;
    float level_db;
    guint clip_hold_frame_count;
};

G_DEFINE_FINAL_TYPE(DescantInputMenu, descant_input_menu, ADW_TYPE_BIN)

static const DescantShortcut shortcuts[] = {{"<Control>i", "input.show-menu", N_("Choose the microphone")}};

static void append_menu_item(GMenu *menu, const char *text, const char *action, GVariant *target)
{
    g_autoptr(GString) label = g_string_new(text);
    g_string_replace(label, "_", "__", 0); /* a single underscore marks a mnemonic */
    g_autoptr(GMenuItem) item = g_menu_item_new(label->str, nullptr);
    g_menu_item_set_action_and_target_value(item, action, target);
    g_menu_append_item(menu, item);
}

static void rebuild_input_menu(DescantInputMenu *self)
{
    g_autoptr(GPtrArray) inputs = descant_live_dup_inputs(descant_playback_get_engine(self->playback));
    g_menu_remove_all(self->inputs);
    append_menu_item(self->inputs, _("The Desktop’s Default"), "input.name", g_variant_new_string(""));
    for (guint i = 0; i < inputs->len; i++) {
        const DescantInput *input = inputs->pdata[i];
        if (g_utf8_validate(input->name, -1, nullptr))
            append_menu_item(self->inputs, input->label, "input.name", g_variant_new_string(input->name));
    }
}

static void rebuild_channel_menu(DescantInputMenu *self)
{
    g_menu_remove_all(self->channels);
    if (self->channel_count < 2)
        return;
    g_autoptr(GMenu) submenu = g_menu_new();
    append_menu_item(submenu, _("Find the Voice"), "input.input-channel",
                     g_variant_new_int32(DESCANT_ANY_CHANNEL));
    for (int channel = 0; channel < self->channel_count; channel++) {
        g_autofree char *text = g_strdup_printf(_("Channel %d"), channel + 1);
        append_menu_item(submenu, text, "input.input-channel", g_variant_new_int32(channel));
    }
    g_menu_append_submenu(self->channels, _("_Channel"), G_MENU_MODEL(submenu));
}

static bool is_capturing(DescantInputMenu *self)
{
    return descant_playback_get_status(self->playback)->state == DESCANT_LIVE_CAPTURING;
}

/* Quantizes the level to meter_step_db, so that background noise does not cause continuous redraws. */
static void update_level_meter(DescantInputMenu *self)
{
    if (!is_capturing(self)) {
        self->level_db = meter_floor_db;
        self->clip_hold_frame_count = 0;
    }
    const double displayed_db = meter_floor_db * (1 - gtk_level_bar_get_value(self->meter));
    const double quantized_db = meter_step_db * roundf(self->level_db / meter_step_db);
    if (fabs(self->level_db - displayed_db) > 0.9 * meter_step_db)
        gtk_level_bar_set_value(self->meter, 1 - quantized_db / meter_floor_db);

    const char *icon = !is_capturing(self)           ? "microphone-disabled-symbolic"
                       : self->clip_hold_frame_count ? "dialog-warning-symbolic"
                                                     : "audio-input-microphone-symbolic";
    if (g_strcmp0(icon, gtk_image_get_icon_name(self->icon)) != 0)
        gtk_image_set_from_icon_name(self->icon, icon);
}

static void on_frame(DescantInputMenu *self, const DescantAnalysisFrame *frame)
{
    self->level_db = CLAMP(MAX(frame->level_db, self->level_db - decay_db_per_frame), meter_floor_db, 0);
    if (frame->clipped_fraction > 0)
        self->clip_hold_frame_count = DESCANT_FRAMES_PER_S;
    else if (self->clip_hold_frame_count > 0)
        self->clip_hold_frame_count--;
}

static void on_status_changed(DescantInputMenu *self)
{
    const DescantLiveStatus *status = descant_playback_get_status(self->playback);
    const char *name = is_capturing(self) ? status->input_label : _("Not listening");
    g_autofree char *tooltip = g_strdup_printf(_("Microphone: %s"), name);
    gtk_label_set_text(self->name, name);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->button), tooltip);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->button), GTK_ACCESSIBLE_PROPERTY_LABEL, tooltip, -1);
    update_level_meter(self);

    if (status->inputs_serial != self->inputs_serial) {
        self->inputs_serial = status->inputs_serial;
        rebuild_input_menu(self);
    }
    if (status->input_channel_count != self->channel_count) {
        self->channel_count = status->input_channel_count;
        rebuild_channel_menu(self);
    }
}

static void on_input_selected(DescantInputMenu *self, GVariant *name)
{
    GSettings *gsettings = descant_settings_get_gsettings(self->settings);
    g_autoptr(GVariant) previous_name = g_settings_get_value(gsettings, "input-name");
    if (!g_variant_equal(previous_name, name)) {
        g_settings_reset(gsettings, "input-channel");
        g_settings_set_value(gsettings, "input-name", name);
    }
    descant_playback_start_capture(self->playback);
}

static void on_setting_changed(GSimpleAction *action, const char *key, GSettings *gsettings)
{
    g_autoptr(GVariant) value = g_settings_get_value(gsettings, key);
    g_simple_action_set_state(action, value);
}

static void add_actions(DescantInputMenu *self)
{
    GSettings *gsettings = descant_settings_get_gsettings(self->settings);
    g_autoptr(GVariant) selected_name = g_settings_get_value(gsettings, "input-name");
    g_autoptr(GSimpleAction) name =
        g_simple_action_new_stateful("name", G_VARIANT_TYPE_STRING, selected_name);
    g_signal_connect_object(name, "activate", G_CALLBACK(on_input_selected), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(gsettings, "changed::input-name", G_CALLBACK(on_setting_changed), name,
                            G_CONNECT_SWAPPED);
    g_autoptr(GAction) channel = g_settings_create_action(gsettings, "input-channel");
    g_autoptr(GAction) headphones = g_settings_create_action(gsettings, "headphones");

    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(name));
    g_action_map_add_action(G_ACTION_MAP(actions), channel);
    g_action_map_add_action(G_ACTION_MAP(actions), headphones);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "input", G_ACTION_GROUP(actions));
    descant_add_shortcuts(GTK_WIDGET(self), N_("General"), shortcuts, G_N_ELEMENTS(shortcuts));
}

static void on_sound_check_action(GtkWidget *widget, [[maybe_unused]] const char *action,
                                  [[maybe_unused]] GVariant *parameter)
{
    descant_show_sound_check_dialog(GTK_WINDOW(gtk_widget_get_root(widget)),
                                    DESCANT_INPUT_MENU(widget)->playback,
                                    DESCANT_INPUT_MENU(widget)->results);
}

static void on_show_menu_action(GtkWidget *widget, [[maybe_unused]] const char *action,
                                [[maybe_unused]] GVariant *parameter)
{
    gtk_menu_button_popup(DESCANT_INPUT_MENU(widget)->button);
}

static void descant_input_menu_class_init(DescantInputMenuClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, "/io/github/descant/Descant/ui/input_menu.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantInputMenu, button);
    gtk_widget_class_bind_template_child(widget_class, DescantInputMenu, icon);
    gtk_widget_class_bind_template_child(widget_class, DescantInputMenu, name);
    gtk_widget_class_bind_template_child(widget_class, DescantInputMenu, meter);
    gtk_widget_class_bind_template_child(widget_class, DescantInputMenu, inputs);
    gtk_widget_class_bind_template_child(widget_class, DescantInputMenu, channels);
    gtk_widget_class_install_action(widget_class, "input.show-sound-check", nullptr, on_sound_check_action);
    gtk_widget_class_install_action(widget_class, "input.show-menu", nullptr, on_show_menu_action);
}

static void descant_input_menu_init(DescantInputMenu *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_level_bar_remove_offset_value(self->meter, GTK_LEVEL_BAR_OFFSET_LOW);
}

GtkWidget *descant_input_menu_new(DescantSettings *settings, DescantPlayback *playback,
                                  DescantResults *results)
{
    DescantInputMenu *self = g_object_new(DESCANT_TYPE_INPUT_MENU, nullptr);
    self->settings = settings;
    self->playback = playback;
    self->results = results;
    add_actions(self);
    rebuild_input_menu(self);
    on_status_changed(self);
    g_signal_connect_object(playback, "status-changed", G_CALLBACK(on_status_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(results, "frame", G_CALLBACK(on_frame), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(playback, "updated", G_CALLBACK(update_level_meter), self, G_CONNECT_SWAPPED);
    return GTK_WIDGET(self);
}
