#include "ui/pages/library/singer_switcher.h"

#include <glib/gi18n.h>

#include "ui/widgets/actions.h"
#include "ui/widgets/file_dialog.h"
#include "ui/widgets/shortcuts.h"

struct _DescantSingerSwitcher {
    AdwBin parent_instance;
    DescantProfile *profile;
    DescantLibrary *library; /* (unowned) */
    GSimpleAction *select_action;
    GtkWidget *singer_button;
    AdwAvatar *avatar;
    GMenu *singers;
};

G_DEFINE_FINAL_TYPE(DescantSingerSwitcher, descant_singer_switcher, ADW_TYPE_BIN)

static const DescantShortcut shortcuts[] = {
    {"<Control>u", "singer.next", N_("Next singer")},
    {"<Control>z", "singer.undo", N_("Undo deleting a take or a singer")},
};

static void update_singer_menu(DescantSingerSwitcher *self)
{
    const DescantSinger *current = descant_library_get_singer(self->library);
    const GPtrArray *singers = descant_library_get_singers(self->library);
    g_menu_remove_all(self->singers);
    for (guint i = 0; i < singers->len; i++) {
        const DescantSinger *singer = singers->pdata[i];
        g_autoptr(GString) label = g_string_new(singer->name);
        g_string_replace(label, "_", "__", 0);
        g_autoptr(GMenuItem) item = g_menu_item_new(label->str, nullptr);
        g_menu_item_set_action_and_target_value(item, "singer.select", g_variant_new_bytestring(singer->id));
        g_menu_append_item(self->singers, item);
    }
    g_simple_action_set_state(self->select_action, g_variant_new_bytestring(current->id ? current->id : ""));
    g_autofree char *name = g_strdup_printf(_("Singer: %s"), current->name);
    adw_avatar_set_text(self->avatar, current->name);
    gtk_widget_set_tooltip_text(self->singer_button, name);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->singer_button), GTK_ACCESSIBLE_PROPERTY_LABEL, name,
                                   -1);
}

static void on_singer_selected(DescantSingerSwitcher *self, GVariant *id)
{
    descant_library_select_singer(self->library, g_variant_get_bytestring(id));
}

static void select_next_singer(DescantSingerSwitcher *self)
{
    const GPtrArray *singers = descant_library_get_singers(self->library);
    guint index;
    if (!g_ptr_array_find((GPtrArray *)singers, descant_library_get_singer(self->library), &index))
        return;
    const DescantSinger *next = singers->pdata[(index + 1) % singers->len];
    descant_library_select_singer(self->library, next->id);
}

static void undo_deletion(DescantSingerSwitcher *self)
{
    descant_profile_undo_deletion(self->profile);
}

static void on_name_changed(AdwMessageDialog *dialog, [[maybe_unused]] GParamSpec *pspec, GtkEditable *name)
{
    g_autofree char *stripped = g_strstrip(g_strdup(gtk_editable_get_text(name)));
    adw_message_dialog_set_response_enabled(dialog, "save", *stripped != '\0');
}

static void save_profile(DescantSingerSwitcher *self, [[maybe_unused]] const char *response, GObject *dialog)
{
    const char *name = gtk_editable_get_text(g_object_get_data(dialog, "name"));
    const bool is_child = gtk_check_button_get_active(g_object_get_data(dialog, "child"));
    (g_object_get_data(dialog, "is-new") ? descant_library_add_singer
                                         : descant_library_edit_singer)(self->library, name, is_child);
}

/* @singer: (nullable): nullptr creates a singer. */
static void show_profile_dialog(DescantSingerSwitcher *self, const DescantSinger *singer)
{
    g_autoptr(GtkBuilder) builder =
        gtk_builder_new_from_resource("/io/github/descant/Descant/ui/library/singer_dialog.ui");
    GObject *dialog = gtk_builder_get_object(builder, "dialog"),
            *name = gtk_builder_get_object(builder, "name");
    GObject *child = gtk_builder_get_object(builder, "child");
    g_object_set_data(dialog, "name", name);
    g_object_set_data(dialog, "child", child);
    g_object_set_data(dialog, "is-new", singer ? nullptr : dialog);
    g_object_set(dialog, "transient-for", gtk_widget_get_root(GTK_WIDGET(self)), "heading",
                 singer ? _("Edit Singer") : _("New Singer"), nullptr);
    if (singer && singer->load_error) {
        g_autofree char *body = g_strdup_printf(_("This profile could not be read: %s. Enter the name, and "
                                                  "tick the box if the singer is a child."),
                                                singer->load_error);
        adw_message_dialog_set_body(ADW_MESSAGE_DIALOG(dialog), body);
    }
    g_signal_connect_object(name, "notify::text", G_CALLBACK(on_name_changed), dialog, G_CONNECT_SWAPPED);
    g_object_set(name, "max-length", DESCANT_MAX_SINGER_NAME_CHARS, "text", singer ? singer->name : "",
                 nullptr);
    gtk_check_button_set_active(GTK_CHECK_BUTTON(child), singer && singer->is_child && !singer->load_error);
    g_signal_connect_object(dialog, "response::save", G_CALLBACK(save_profile), self, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
    gtk_widget_grab_focus(GTK_WIDGET(name));
}

static void add_singer(DescantSingerSwitcher *self)
{
    show_profile_dialog(self, nullptr);
}

static void edit_singer(DescantSingerSwitcher *self)
{
    show_profile_dialog(self, descant_library_get_singer(self->library));
}

static void on_export_directory_selected(void *self, const char *directory)
{
    descant_library_export_singer(DESCANT_SINGER_SWITCHER(self)->library, directory);
}

static void export_singer(DescantSingerSwitcher *self)
{
    descant_show_file_dialog(GTK_WIDGET(self),
                             &(DescantFileDialog){GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                                                  .title = _("Export the Singer to a Folder")},
                             on_export_directory_selected);
}

static void delete_singer(DescantSingerSwitcher *self)
{
    g_autofree char *name = g_strdup(descant_library_get_singer(self->library)->name);
    descant_profile_show_undo_toast(self->profile, descant_library_delete_singer(self->library), name);
}

static void show_delete_dialog(DescantSingerSwitcher *self)
{
    const guint take_count = g_list_model_get_n_items(descant_library_get_takes(self->library));
    AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
        adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), nullptr, nullptr));
    adw_message_dialog_format_heading(dialog, _("Delete “%s”?"),
                                      descant_library_get_singer(self->library)->name);
    adw_message_dialog_format_body(
        dialog,
        ngettext("Their profile, their range and %u take or result will be deleted.",
                 "Their profile, their range and %u takes and results will be deleted.", take_count),
        take_count);
    adw_message_dialog_add_responses(dialog, "close", _("_Cancel"), "delete", _("_Delete"), nullptr);
    adw_message_dialog_set_response_appearance(dialog, "delete", ADW_RESPONSE_DESTRUCTIVE);
    g_signal_connect_object(dialog, "response::delete", G_CALLBACK(delete_singer), self, G_CONNECT_SWAPPED);
    gtk_window_present(GTK_WINDOW(dialog));
}

/* Another instance may have changed the library while this window was inactive. */
static void on_window_active_changed(DescantSingerSwitcher *self, [[maybe_unused]] GParamSpec *pspec,
                                     GtkWindow *window)
{
    if (self->profile && gtk_window_is_active(window))
        descant_library_reload(self->library);
}

static void on_realize(GtkWidget *widget)
{
    g_signal_connect_object(gtk_widget_get_root(widget), "notify::is-active",
                            G_CALLBACK(on_window_active_changed), widget, G_CONNECT_SWAPPED);
}

static void descant_singer_switcher_dispose(GObject *object)
{
    DescantSingerSwitcher *self = DESCANT_SINGER_SWITCHER(object);
    G_OBJECT_CLASS(descant_singer_switcher_parent_class)->dispose(object);
    g_clear_object(&self->select_action);
    g_clear_object(&self->profile);
}

static void descant_singer_switcher_class_init(DescantSingerSwitcherClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_singer_switcher_dispose;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/library/singer_switcher.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantSingerSwitcher, singer_button);
    gtk_widget_class_bind_template_child(widget_class, DescantSingerSwitcher, avatar);
    gtk_widget_class_bind_template_child(widget_class, DescantSingerSwitcher, singers);
}

static void descant_singer_switcher_init(DescantSingerSwitcher *self)
{
    static const DescantAction actions[] = {
        {"next", G_CALLBACK(select_next_singer)}, {"undo", G_CALLBACK(undo_deletion)},
        {"add", G_CALLBACK(add_singer)},          {"edit", G_CALLBACK(edit_singer)},
        {"export", G_CALLBACK(export_singer)},    {"delete", G_CALLBACK(show_delete_dialog)},
    };
    gtk_widget_init_template(GTK_WIDGET(self));
    GActionMap *map = descant_add_action_group(GTK_WIDGET(self), "singer", actions, G_N_ELEMENTS(actions));
    self->select_action =
        g_simple_action_new_stateful("select", G_VARIANT_TYPE_BYTESTRING, g_variant_new_bytestring(""));
    g_signal_connect_object(self->select_action, "activate", G_CALLBACK(on_singer_selected), self,
                            G_CONNECT_SWAPPED);
    g_action_map_add_action(map, G_ACTION(self->select_action));
    descant_add_shortcuts(GTK_WIDGET(self), N_("Singers"), shortcuts, G_N_ELEMENTS(shortcuts));
}

GtkWidget *descant_singer_switcher_new(DescantProfile *profile)
{
    DescantSingerSwitcher *self = g_object_new(DESCANT_TYPE_SINGER_SWITCHER, nullptr);
    self->profile = g_object_ref(profile);
    self->library = descant_profile_get_library(profile);
    g_signal_connect_object(self->library, "singer-changed", G_CALLBACK(update_singer_menu), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect(self, "realize", G_CALLBACK(on_realize), nullptr);
    update_singer_menu(self);
    return GTK_WIDGET(self);
}
