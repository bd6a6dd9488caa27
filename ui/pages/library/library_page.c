#include "ui/pages/library/library_page.h"

#include <glib/gi18n.h>

#include "ui/pages/library/progress_view.h"
#include "ui/pages/library/takes_view.h"
#include "ui/widgets/actions.h"
#include "ui/widgets/file_dialog.h"
#include "ui/widgets/shortcuts.h"

struct _DescantLibraryPage {
    AdwBin parent_instance;
    DescantServices services;
    DescantLibrary *library; /* (unowned) */
    GtkStack *views;
    GtkBox *singers;
    GtkSpinner *spinner;
};

G_DEFINE_FINAL_TYPE(DescantLibraryPage, descant_library_page, ADW_TYPE_BIN)

static const DescantShortcut shortcuts[] = {
    {"<Control>t", "library.toggle-view", N_("Switch between takes and progress")},
    {"<Control><Shift>o", "library.import", N_("Import a recording")},
};

static void import_file(void *data, const char *path)
{
    DescantLibraryPage *self = data;
    descant_library_import(self->library, path);
    gtk_stack_set_visible_child_name(self->views, "takes");
}

static void show_import_dialog(DescantLibraryPage *self)
{
    descant_show_file_dialog(
        GTK_WIDGET(self),
        &(DescantFileDialog){.title = _("Import a Recording"), .filter = descant_create_media_file_filter()},
        import_file);
}

static gboolean on_files_dropped(DescantLibraryPage *self, const GValue *value)
{
    for (const GSList *file = g_value_get_boxed(value); file; file = file->next) {
        if (g_file_peek_path(file->data))
            import_file(self, g_file_peek_path(file->data));
        else
            descant_messages_show_toast(self->services.messages,
                                        _("Only files on this computer can be opened"));
    }
    return TRUE;
}

static void update_spinner(DescantLibraryPage *self)
{
    gtk_spinner_set_spinning(self->spinner, descant_library_is_busy(self->library));
}

static void toggle_view(DescantLibraryPage *self)
{
    const bool takes_visible = g_str_equal(gtk_stack_get_visible_child_name(self->views), "takes");
    gtk_stack_set_visible_child_name(self->views, takes_visible ? "progress" : "takes");
}

static void update_singer_buttons(DescantLibraryPage *self);

static void on_singer_clicked(DescantLibraryPage *self, GObject *button)
{
    g_autofree char *id = g_strdup(g_object_get_data(button, "singer-id"));
    descant_library_select_singer(self->library, id);
    update_singer_buttons(self);
}

/* One button per singer. Buttons are reused, which preserves the keyboard focus. */
static void update_singer_buttons(DescantLibraryPage *self)
{
    const GPtrArray *singers = descant_library_get_singers(self->library);
    GtkWidget *button = gtk_widget_get_first_child(GTK_WIDGET(self->singers));
    for (guint i = 0; i < singers->len; i++, button = gtk_widget_get_next_sibling(button)) {
        const DescantSinger *singer = singers->pdata[i];
        if (!button) {
            button =
                g_object_new(GTK_TYPE_TOGGLE_BUTTON, "has-frame", FALSE, "focus-on-click", FALSE, nullptr);
            g_signal_connect_data(button, "clicked", G_CALLBACK(on_singer_clicked), self, nullptr,
                                  G_CONNECT_SWAPPED | G_CONNECT_AFTER);
            gtk_box_append(self->singers, button);
        }
        g_object_set(button, "label", singer->name, "active",
                     singer == descant_library_get_singer(self->library), nullptr);
        g_object_set_data_full(G_OBJECT(button), "singer-id", g_strdup(singer->id), g_free);
    }
    while (button) {
        GtkWidget *unused_button = button;
        button = gtk_widget_get_next_sibling(unused_button);
        gtk_box_remove(self->singers, unused_button);
    }
    gtk_widget_set_visible(GTK_WIDGET(self->singers), singers->len > 1);
}

static void descant_library_page_dispose(GObject *object)
{
    G_OBJECT_CLASS(descant_library_page_parent_class)->dispose(object);
    descant_services_clear(&DESCANT_LIBRARY_PAGE(object)->services);
}

static void descant_library_page_class_init(DescantLibraryPageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = descant_library_page_dispose;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                "/io/github/descant/Descant/ui/library/library_page.ui");
    gtk_widget_class_bind_template_child(widget_class, DescantLibraryPage, views);
    gtk_widget_class_bind_template_child(widget_class, DescantLibraryPage, singers);
    gtk_widget_class_bind_template_child(widget_class, DescantLibraryPage, spinner);
}

static void descant_library_page_init(DescantLibraryPage *self)
{
    static const DescantAction actions[] = {{"import", G_CALLBACK(show_import_dialog)},
                                            {"toggle-view", G_CALLBACK(toggle_view)}};
    gtk_widget_init_template(GTK_WIDGET(self));
    descant_add_action_group(GTK_WIDGET(self), "library", actions, G_N_ELEMENTS(actions));
    descant_add_shortcuts(GTK_WIDGET(self), N_("Library"), shortcuts, G_N_ELEMENTS(shortcuts));
    GtkDropTarget *drop_target = gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);
    g_signal_connect_swapped(drop_target, "drop", G_CALLBACK(on_files_dropped), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drop_target));
}

GtkWidget *descant_library_page_new(const DescantServices *services)
{
    DescantLibraryPage *self = g_object_new(DESCANT_TYPE_LIBRARY_PAGE, nullptr);
    self->services = descant_services_copy(services);
    self->library = descant_profile_get_library(services->profile);
    gtk_stack_add_titled(self->views, descant_takes_view_new(services), "takes", _("Takes"));
    gtk_stack_add_titled(self->views, descant_progress_view_new(services->settings, services->profile),
                         "progress", _("Progress"));
    g_signal_connect_object(self->library, "singer-changed", G_CALLBACK(update_singer_buttons), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->library, "busy-changed", G_CALLBACK(update_spinner), self,
                            G_CONNECT_SWAPPED);
    update_singer_buttons(self);
    return GTK_WIDGET(self);
}
